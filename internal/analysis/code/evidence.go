// Package code answers questions about the profiled code: its text, syntax and
// types, and what the compiler decided about it. The answers come from a build, or
// from a recording of one that is stored with a run.
package code

import (
	"github.com/hone/hone/internal/model/reason"
)

// Evidence is where answers come from. Files are named as the profile names them.
type Evidence interface {
	Source(file string) ([]byte, bool)
	Reasons(file string) ([]reason.Diagnostic, bool)
	// Types returns the facts about the top-level declaration between two byte offsets.
	Types(file string, start, end int) ([]Fact, bool)
}

// Fact is what the type checker knows about one expression.
type Fact struct {
	Start int `json:"start"`
	End   int `json:"end"`

	Type string `json:"type,omitempty"`
	// Kind is the underlying kind: one of the Kind constants, or "" for any other.
	Kind string `json:"kind,omitempty"`
	// Size is the size of a value. ElemSize is that of a slice's element, of what a
	// pointer points to, or of a map's key and value together.
	Size     int64 `json:"size,omitempty"`
	ElemSize int64 `json:"elem_size,omitempty"`
	// Value is a constant's value, shortened.
	Value string `json:"value,omitempty"`

	// These describe m[key] on a map. IsSet means that the values are bool or empty. For an integer
	// key, Spread is Serial, Bounded, Sparse or "". For a pointer, Index names the field that numbers its struct.
	IsSet  bool   `json:"is_set,omitempty"`
	Spread string `json:"spread,omitempty"`
	Index  string `json:"index,omitempty"`

	// Object is what a name refers to: one of the Object constants.
	Object string `json:"object,omitempty"`
	// Name is a function's name as a profile would have it.
	Name     string `json:"name,omitempty"`
	DeclFile string `json:"decl_file,omitempty"`
	DeclLine int    `json:"decl_line,omitempty"`
}

// Kinds of type.
const (
	KindInteger   = "integer"
	KindFloat     = "float"
	KindBool      = "bool"
	KindString    = "string"
	KindSlice     = "slice"
	KindArray     = "array"
	KindMap       = "map"
	KindPointer   = "pointer"
	KindStruct    = "struct"
	KindInterface = "interface"
	KindFunc      = "func"
	KindChan      = "chan"
)

// Things that a name can refer to.
const (
	ObjectLocal           = "local"
	ObjectParameter       = "parameter"
	ObjectGlobal          = "global"
	ObjectField           = "field"
	ObjectFunc            = "func"
	ObjectMethod          = "method"
	ObjectInterfaceMethod = "interface-method"
	ObjectType            = "type"
	ObjectBuiltin         = "builtin"
)

// Recording is the evidence that was asked for, apart from source. Its JSON is stored with a run.
type Recording struct {
	Diagnostics map[string][]reason.Diagnostic `json:"reasons"`
	// Facts is indexed by file, and then by the offset of a declaration.
	Facts map[string]map[int][]Fact `json:"types"`
}

// Recorder passes questions on, and keeps the answers.
type Recorder struct {
	Recording
	Sources map[string][]byte
	from    Evidence
}

// NewRecorder records the answers of from.
func NewRecorder(from Evidence) *Recorder {
	return &Recorder{Recording{map[string][]reason.Diagnostic{}, map[string]map[int][]Fact{}}, map[string][]byte{}, from}
}

// Source implements Evidence.
func (r *Recorder) Source(file string) ([]byte, bool) {
	if content, ok := r.Sources[file]; ok {
		return content, true
	}
	content, ok := r.from.Source(file)
	if ok {
		r.Sources[file] = content
	}
	return content, ok
}

// Reasons implements Evidence.
func (r *Recorder) Reasons(file string) ([]reason.Diagnostic, bool) {
	diagnostics, ok := r.from.Reasons(file)
	if ok {
		r.Diagnostics[file] = diagnostics
	}
	return diagnostics, ok
}

// Types implements Evidence.
func (r *Recorder) Types(file string, start, end int) ([]Fact, bool) {
	facts, ok := r.from.Types(file, start, end)
	if ok {
		if r.Facts[file] == nil {
			r.Facts[file] = map[int][]Fact{}
		}
		r.Facts[file][start] = facts
	}
	return facts, ok
}

// Replay answers from a recording.
type Replay struct {
	Recording
	ReadSource func(file string) ([]byte, bool)
}

// Source implements Evidence.
func (r *Replay) Source(file string) ([]byte, bool) { return r.ReadSource(file) }

// Reasons implements Evidence.
func (r *Replay) Reasons(file string) ([]reason.Diagnostic, bool) {
	diagnostics, ok := r.Diagnostics[file]
	// An imported recording is untrusted, and every place must have a position.
	for _, d := range diagnostics {
		ok = ok && len(d.At) > 0
		for _, flow := range d.Flows {
			for _, step := range flow.Steps {
				ok = ok && len(step.At) > 0
			}
		}
	}
	if !ok {
		return nil, false
	}
	return diagnostics, true
}

// Types implements Evidence.
func (r *Replay) Types(file string, start, _ int) ([]Fact, bool) {
	facts, ok := r.Facts[file][start]
	return facts, ok
}
