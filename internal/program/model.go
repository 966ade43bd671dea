// Package program is the one model of the user's code: syntax, types, SSA, calls and the compiler's reasons.
// Findings and rewrites ask it their questions, and do no analysis of their own.
//
// Everything is loaded when it is first asked for. Where source or types are missing, a question
// gets a zero value or Unknown, never a panic. A Model is for one goroutine at a time.
package program

import (
	"cmp"
	"go/token"
	"go/types"

	"github.com/hone/hone/internal/model/reason"
)

// Evidence is where a model's code comes from: a build on this machine, or a stored run.
type Evidence interface {
	// Source returns the text of a file. If that is not at hand, it may return one that serves for the declarations.
	Source(file string) (text []byte, isWhole bool)
	Reasons(file string) ([]reason.Diagnostic, bool)
	Listing() *Listing
}

// Listing says which files make up which package. Its JSON is stored with a run.
type Listing struct {
	Arch  string  `json:"arch"`
	Units []*Unit `json:"packages"`
	// Declarations is filled in by Snapshot, for the files whose source is not kept.
	Declarations map[string]string `json:"declarations,omitempty"`
}

// Unit is one package of a build. A package that is compiled again for a test has another ID.
type Unit struct {
	ID        string `json:"id"`
	Path      string `json:"path"`
	Name      string `json:"name"`
	GoVersion string `json:"go,omitempty"`
	// Own is set for the user's code.
	Own bool `json:"own,omitempty"`
	// Unbuilt are the Go files for other systems and build tags.
	Files   []string `json:"files"`
	Unbuilt []string `json:"unbuilt,omitempty"`
	// Directed are those of the user's Files that have line directives.
	Directed []string `json:"directed,omitempty"`
	// Imports maps an import's path to an ID.
	Imports map[string]string `json:"imports,omitempty"`
}

// Model is one version of a program.
type Model struct {
	evidence Evidence
	fset     *token.FileSet
	files    map[string]*File

	listing  *Listing
	sizes    types.Sizes
	units    map[string]*Unit
	unitOf   map[string]*Unit
	imported map[*Unit]*types.Package
	// packages is keyed by the Unit for the user's own, and by the File for a library.
	packages map[any]*Package
	// sampled holds the places that profiles have had for lines under directives.
	sampled map[Place]Directive

	guard guard
}

// New returns the model of some evidence, which may be nil.
func New(evidence Evidence) *Model {
	return &Model{
		evidence: cmp.Or[Evidence](evidence, nothing{}), fset: token.NewFileSet(), files: map[string]*File{}, sampled: map[Place]Directive{},
		units: map[string]*Unit{}, unitOf: map[string]*Unit{}, imported: map[*Unit]*types.Package{}, packages: map[any]*Package{},
	}
}

type nothing struct{}

func (nothing) Source(string) ([]byte, bool)               { return nil, false }
func (nothing) Reasons(string) ([]reason.Diagnostic, bool) { return nil, false }
func (nothing) Listing() *Listing                          { return nil }

// unit returns the package that compiles a file, or nil.
func (m *Model) unit(file string) *Unit {
	if m.listing != nil {
		return m.unitOf[file]
	}
	defer m.guard.loading()()
	m.listing = cmp.Or(m.evidence.Listing(), &Listing{})
	m.sizes = cmp.Or(types.SizesFor("gc", m.listing.Arch), types.SizesFor("gc", "amd64"))
	for _, u := range m.listing.Units {
		if u == nil || len(u.Files) == 0 {
			continue
		}
		m.units[u.ID] = u
		for _, name := range u.Files {
			// A package's own test variant has all of its files and more, so it serves for each.
			if other := m.unitOf[name]; other == nil || len(u.Files) > len(other.Files) {
				m.unitOf[name] = u
			}
		}
	}
	return m.unitOf[file]
}

// Owns reports whether a file is compiled into one of the user's packages.
func (m *Model) Owns(file string) bool { return m.unit(file) != nil && m.unit(file).Own }

// Revise tells the model that files of the user's have changed. What it knows of other people's packages is kept.
func (m *Model) Revise(files ...string) {
	for _, name := range files {
		delete(m.files, name)
	}
	for _, u := range m.units {
		if u.Own {
			delete(m.imported, u)
			delete(m.packages, u)
		}
	}
}

// nodeAt returns the innermost node at a position of any file.
func (m *Model) nodeAt(pos token.Pos) Node {
	if tokens := m.fset.File(pos); tokens != nil {
		if f := m.files[tokens.Name()]; f != nil && f.tokens == tokens {
			return f.nodeAt(pos)
		}
	}
	return Node{}
}
