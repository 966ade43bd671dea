// Package profile is the columnar model of a profile, with filters and merging.
//
// Samples and frames are rows of flat arrays, never objects: a profile of ten
// million frames is a handful of allocations, which the collector need not scan.
// A Profile is not changed once built, so derived ones share its tables.
package profile

import (
	"path"

	"github.com/hone/hone/internal/model/wall"
)

// MaxStackDepth is the most locations that one stack may hold.
const MaxStackDepth = 100_000

// Profile is a set of stacks, each with a value for every metric.
type Profile struct {
	Metrics       []Metric
	DefaultMetric string
	// Values[m][s] is the value of sample s for metric m.
	Values [][]int64
	// Stacks holds indexes into Locations, leaf first.
	Stacks Rows[uint32]
	Labels Rows[Label]

	Locations []Location
	// Frames has a row for each location: inlined calls first, then the function that holds them.
	Frames    Rows[Frame]
	Functions []Function
	Mappings  []Mapping
	// Strings holds the keys, values and units of labels. Entry 0 is empty.
	Strings []string

	// Base is the "before" of a file that holds both sides of a comparison.
	Base *Profile
	// Warnings say what the reader skipped.
	Warnings []string
	// recorded is the profiles that DividedBy and Merge made this one from.
	recorded []*Profile

	Info
}

// Info describes the recording as a whole.
type Info struct {
	PeriodType    Metric
	Period        int64
	TimeNanos     int64
	DurationNanos int64
	Comments      []string
	DocURL        string
	// AddsUpSnapshots marks a sum over many moments, of something that is true at one moment only.
	AddsUpSnapshots bool
	// Wall is set for a profile of elapsed time that came from a trace. pprof's format has no place for it.
	Wall *wall.Summary
	// DropFrames and KeepFrames are patterns for Prune. They are kept for names that a binary supplies later.
	DropFrames, KeepFrames string
}

// Rows is a list of variable-length rows in one array.
type Rows[T any] struct {
	Items []T
	// Ends[i] is the index in Items at which row i ends.
	Ends []uint32
}

// Len returns the number of rows.
func (r *Rows[T]) Len() int { return len(r.Ends) }

// Row returns row i, which the caller must not change.
func (r *Rows[T]) Row(i int) []T {
	if i == 0 {
		return r.Items[:r.Ends[0]]
	}
	return r.Items[r.Ends[i-1]:r.Ends[i]]
}

// Add appends a row: whatever was appended to Items since the last one, and then items.
func (r *Rows[T]) Add(items ...T) {
	r.Items = append(r.Items, items...)
	r.Ends = append(r.Ends, uint32(len(r.Items)))
}

// Location is one machine instruction.
type Location struct {
	Address uint64
	// Mapping is an index into Mappings, or NoMapping.
	Mapping int32
	Folded  bool
}

// NoMapping marks a location whose binary is unknown.
const NoMapping = -1

// Frame is a position in a function.
type Frame struct {
	Function     uint32
	Line, Column int32
}

// Function is a function of the profiled program.
type Function struct {
	Name, SystemName, File string
	StartLine              int32
}

// Mapping is a binary or shared library in memory.
type Mapping struct {
	Start, Limit, Offset uint64
	File, BuildID        string

	HasFunctions, HasFilenames, HasLineNumbers, HasInlineFrames bool
}

// Label is a sample's tag. Key, Text and Unit index Strings; with no Text it is numeric.
type Label struct {
	Key, Text, Unit uint32
	Number          int64
}

// Len returns the number of samples.
func (p *Profile) Len() int { return p.Stacks.Len() }

// Label returns the first label of a sample with the given key.
func (p *Profile) Label(sample int, key string) (text string, number int64, ok bool) {
	for _, label := range p.Labels.Row(sample) {
		if p.Strings[label.Key] == key {
			return p.Strings[label.Text], label.Number, true
		}
	}
	return "", 0, false
}

// Unsymbolized names a location that has no function, as pprof does.
func (p *Profile) Unsymbolized(location int) string {
	if m := p.Locations[location].Mapping; m != NoMapping && p.Mappings[m].File != "" {
		return "[" + path.Base(p.Mappings[m].File) + "]"
	}
	return "<unknown>"
}

// Call is a frame with its names filled in.
type Call struct {
	Function, File string
	Line           int
	// Inlined is true if the compiler inlined this function into the next call of the stack.
	Inlined bool
}

// AppendCalls appends a sample's stack to calls, leaf first.
func (p *Profile) AppendCalls(calls []Call, sample int) []Call {
	return p.appendCallsAt(calls, p.Stacks.Row(sample))
}

func (p *Profile) appendCallsAt(calls []Call, stack []uint32) []Call {
	for _, location := range stack {
		frames := p.Frames.Row(int(location))
		if len(frames) == 0 {
			calls = append(calls, Call{Function: p.Unsymbolized(int(location))})
		}
		for i, frame := range frames {
			function := &p.Functions[frame.Function]
			calls = append(calls, Call{function.Name, function.File, int(frame.Line), i < len(frames)-1})
		}
	}
	return calls
}
