// Package rewrite holds the rules of hone fix. A rule is safe by its own conditions, whatever
// the tests cover, and refuses when in doubt. docs/fix.md lists the conditions.
package rewrite

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"iter"
	"maps"
	"path/filepath"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/sys/toolchain"
)

// A rule looks at one node. It returns errNoMatch if the node is none of its business,
// and any other error to refuse. Otherwise it has left its edits in the site.
type rule struct {
	name  string
	apply func(*site) error
	saves saving
}

type saving int

const (
	savesAllocation saving = iota
	savesWork
)

// Of two rules for one node, the less intrusive comes first.
func rules() []rule {
	return []rule{
		{"hoist", hoistSetup, savesWork},
		{"builder", useBuilder, savesAllocation},
		{"presize", presize, savesAllocation},
		{"format", cheapenFormatting, savesWork},
		{"copy", dropCopy, savesAllocation},
		{"split", splitLazily, savesAllocation},
		{"cold-copy", copyOnColdPath, savesAllocation},
		{"stack-buffer", useStackBuffer, savesAllocation},
		{"pool", usePool, savesAllocation},
		{"atomic", useAtomic, savesWork},
	}
}

var errNoMatch = errors.New("the rule does not apply")

// Place is a line of a file, whose path has slashes.
type Place struct {
	File string
	Line int
}

// Hint is what a profile says of a line. It decides what is worth trying, never what is safe.
type Hint struct {
	Place
	// Largest is the largest allocation seen, in bytes.
	Largest int64
	// Escapes is set if the compiler says that something on the line escapes.
	Escapes bool
	// OnTrail is set if the line has no cost of its own, but is a step in the escape of a value that has.
	OnTrail bool
}

// Proposal is one rule's answer for one piece of code.
type Proposal struct {
	Rule, Summary string
	// Refusal is why the rule made no patch, and otherwise Files holds the new content of each file that changes.
	Refusal string
	Files   map[string]string
	// OnlyAllocation is set if the rewrite can save time only by saving allocation.
	OnlyAllocation bool
	// Key is the same for the same proposal, also after edits elsewhere.
	Key string
}

// Workspace is the user's code, with the proposals that were accepted so far.
type Workspace struct {
	g     *toolchain.Go
	graph *toolchain.Graph
	typer *code.Typer
	// original holds each file as it was first read, and edited those that have changed since.
	original, edited map[string]string
	units            map[*toolchain.Package]*unit
}

// Open reads the user's files in a graph, which should have their tests.
func Open(ctx context.Context, g *toolchain.Go, graph *toolchain.Graph) (*Workspace, error) {
	if err := g.Include(ctx, graph, "bytes", "encoding/hex", "fmt", "strconv", "strings", "sync", "sync/atomic", "unicode/utf8"); err != nil {
		return nil, err
	}
	w := &Workspace{g, graph, code.NewTyper(g, graph), map[string]string{}, map[string]string{}, map[*toolchain.Package]*unit{}}
	for _, file := range graph.EditableFiles() {
		if content, err := g.ReadFile(file); err == nil {
			w.original[file] = string(content)
		}
	}
	return w, nil
}

// Original returns a file as it was when the workspace was opened.
func (w *Workspace) Original(file string) string { return w.original[file] }

// Current returns a file with the accepted proposals in it.
func (w *Workspace) Current(file string) string {
	if content, ok := w.edited[file]; ok {
		return content
	}
	return w.original[file]
}

// Edited returns the files that differ from the originals.
func (w *Workspace) Edited() map[string]string { return maps.Clone(w.edited) }

// SetEdited makes later proposals build on these files.
func (w *Workspace) SetEdited(files map[string]string) {
	w.edited = maps.Clone(files)
	clear(w.units)
}

// Propose yields what the rules make of a line of the current code. The workspace must not change meanwhile.
func (w *Workspace) Propose(hint Hint) iter.Seq[Proposal] {
	return func(yield func(Proposal) bool) {
		p := w.graph.PackageOf(hint.File)
		if _, known := w.original[hint.File]; p == nil || !known {
			return
		}
		u, err := w.unitOf(p)
		if err != nil {
			yield(Proposal{Rule: "none", Summary: "rewrite " + p.Path(), Refusal: "hone cannot check its types: " + err.Error(), Key: p.Path()})
			return
		}
		for _, node := range u.nodesOn(hint.Place) {
			for _, r := range rules() {
				if hint.OnTrail && r.name != "cold-copy" {
					continue
				}
				if proposal, ok := w.try(r, &site{unit: u, Hint: hint, at: node}); ok && !yield(proposal) {
					return
				}
			}
		}
	}
}

func (w *Workspace) try(r rule, s *site) (proposal Proposal, matched bool) {
	// A fault in one rule must not cost the fixes that are already proved.
	defer func() {
		if fault := recover(); fault != nil {
			proposal, matched = Proposal{Rule: r.name, Summary: "rewrite the line", Refusal: fmt.Sprint("the rule failed, which is a fault in hone: ", fault), Key: r.name + s.File}, true
		}
	}()
	err := r.apply(s)
	if errors.Is(err, errNoMatch) {
		return Proposal{}, false
	}
	proposal = Proposal{Rule: r.name, Summary: s.summary, OnlyAllocation: r.saves == savesAllocation, Key: fmt.Sprint(r.name, s.File, s.identity())}
	if err == nil {
		proposal.Files, err = w.realize(s)
	}
	if err != nil {
		proposal.Refusal = err.Error()
	}
	return proposal, true
}

// nodesOn returns the nodes that cover a line inside the innermost function there, outermost first.
func (u *unit) nodesOn(at Place) (nodes []inspector.Cursor) {
	for file := range u.root.Children() {
		if filepath.ToSlash(u.Fset.File(file.Node().Pos()).Name()) != at.File {
			continue
		}
		file.Inspect(nil, func(c inspector.Cursor) bool {
			first, last := u.line(c.Node().Pos()), u.line(c.Node().End())
			if first > at.Line || last < at.Line {
				return false
			}
			if body, ok := c.Node().(*ast.BlockStmt); ok && first < at.Line && body == bodyOf(c.Parent().Node()) {
				nodes = nil
			}
			if enclosingFunc(c).Valid() {
				nodes = append(nodes, c)
			}
			return true
		})
	}
	return nodes
}
