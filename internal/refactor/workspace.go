// Package refactor offers the claims of findings to the rewrites, and turns their edits into files. docs/fix.md lists their conditions.
package refactor

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/evidence"
	"github.com/hone/hone/internal/refactor/edit"
	"github.com/hone/hone/internal/refactor/patch"
	"github.com/hone/hone/internal/refactor/rewrites/ascii"
	"github.com/hone/hone/internal/refactor/rewrites/batch"
	"github.com/hone/hone/internal/refactor/rewrites/builder"
	"github.com/hone/hone/internal/refactor/rewrites/cache"
	"github.com/hone/hone/internal/refactor/rewrites/coldcopy"
	"github.com/hone/hone/internal/refactor/rewrites/counter"
	"github.com/hone/hone/internal/refactor/rewrites/dense"
	"github.com/hone/hone/internal/refactor/rewrites/direct"
	"github.com/hone/hone/internal/refactor/rewrites/hoist"
	"github.com/hone/hone/internal/refactor/rewrites/index"
	"github.com/hone/hone/internal/refactor/rewrites/lift"
	"github.com/hone/hone/internal/refactor/rewrites/nocopy"
	"github.com/hone/hone/internal/refactor/rewrites/pointer"
	"github.com/hone/hone/internal/refactor/rewrites/pool"
	"github.com/hone/hone/internal/refactor/rewrites/presize"
	"github.com/hone/hone/internal/refactor/rewrites/printing"
	"github.com/hone/hone/internal/refactor/rewrites/reuse"
	"github.com/hone/hone/internal/refactor/rewrites/shortset"
	"github.com/hone/hone/internal/refactor/rewrites/sink"
	"github.com/hone/hone/internal/refactor/rewrites/split"
	"github.com/hone/hone/internal/refactor/rewrites/stackbuffer"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Rules are the rewrites. Of two for one node, the less intrusive comes first.
var Rules = []patch.Rule{
	hoist.Rule, direct.Rule, sink.Rule, lift.Rule, pointer.Rule, ascii.Rule,
	builder.Rule, presize.Rule, batch.Rule, printing.Rule, nocopy.Rule, split.Rule, coldcopy.Rule, stackbuffer.Rule, pool.Rule, counter.Rule,
	dense.Rule, shortset.Rule, reuse.Rule, index.Rule, cache.Rule,
}

// Proposal is one rule's answer for one piece of code.
type Proposal struct {
	Rule, Summary string
	// Refusal is why the rule made no patch, and otherwise Files holds the new content of each file that changes.
	Refusal string
	Files   map[string]string
	// OnlyAllocation is set if the rewrite can save time only by saving allocation.
	OnlyAllocation bool
	// IsDraft is set if the edit is right only while Assumes holds.
	IsDraft bool
	Assumes []string
	// Key is the same for the same proposal, also after edits elsewhere.
	Key string
}

// Workspace is the user's code, with the proposals that were accepted so far.
type Workspace struct {
	g     *toolchain.Go
	graph *toolchain.Graph
	// original holds each file as it was first read, and edited those that have changed since.
	original, edited map[string]string
	// current is the model of the code with those edits, and trial that of a proposal on top of them.
	current, trial *version
}

// Open reads the user's files in a graph, which should have their tests.
func Open(ctx context.Context, g *toolchain.Go, graph *toolchain.Graph) (*Workspace, error) {
	if err := g.Include(ctx, graph, "bytes", "encoding/hex", "fmt", "slices", "strconv", "strings", "sync", "sync/atomic", "unicode/utf8"); err != nil {
		return nil, err
	}
	build := evidence.NewBuild(ctx, toolchain.NewCompiler(g, graph))
	w := &Workspace{g, graph, map[string]string{}, map[string]string{}, newVersion(build), newVersion(build)}
	for _, file := range graph.EditableFiles() {
		if content, ok := build.Source(file); ok {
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
	w.current.become(w.edited)
}

// version is a model of the build with some files changed.
type version struct {
	*evidence.Build
	model   *program.Model
	changed map[string]string
}

func newVersion(build *evidence.Build) *version {
	v := &version{Build: build}
	v.model = program.New(v)
	return v
}

// Source gives files as gofmt would read them, so that edits need not mind line endings.
func (v *version) Source(file string) ([]byte, bool) {
	if text, ok := v.changed[file]; ok {
		return []byte(edit.Plain(text)), true
	}
	content, ok := v.Build.Source(file)
	return []byte(edit.Plain(string(content))), ok
}

func (v *version) become(changed map[string]string) {
	v.model.Revise(slices.AppendSeq(slices.Collect(maps.Keys(v.changed)), maps.Keys(changed))...)
	v.changed = changed
}

// Propose yields what the rules make of a claim on a line of the current code. The workspace must not change meanwhile.
func (w *Workspace) Propose(claim finding.Claim) iter.Seq[Proposal] {
	return func(yield func(Proposal) bool) {
		if _, known := w.original[claim.Path]; !known {
			return
		}
		file := w.current.model.File(claim.Path)
		if pkg := file.Package(); pkg.Err != nil {
			yield(Proposal{Rule: "none", Summary: "rewrite " + pkg.Path, Refusal: "hone cannot check its types: " + pkg.Err.Error(), Key: pkg.Path})
			return
		}
		fn := file.FuncOn(claim.Line)
		for _, n := range file.Covering(claim.Line).Where(fn.Contains) {
			for _, rule := range Rules {
				if !slices.Contains(rule.Kinds, claim.Kind) || claim.OnTrail && !rule.FollowsTrail {
					continue
				}
				if proposal, ok := w.try(rule, patch.New(w.current.model, claim, n), n); ok && !yield(proposal) {
					return
				}
			}
		}
	}
}

func (w *Workspace) try(rule patch.Rule, p *patch.Patch, n program.Node) (Proposal, bool) {
	var refusal error
	// A fault in one rule must not cost the fixes that are already proved.
	if err := p.Model.Guard(func() { refusal = rule.Apply(p, n) }); err != nil {
		return Proposal{Rule: rule.Name, Summary: "rewrite the line", Refusal: fmt.Sprint("the rule failed, which is a fault in hone: ", err), IsDraft: rule.IsDraft, Key: rule.Name + p.Claim.Path}, true
	} else if p.Summary == "" {
		return Proposal{}, false
	}
	proposal := Proposal{
		Rule: rule.Name, Summary: p.Summary, OnlyAllocation: !rule.SavesWork, IsDraft: rule.IsDraft, Assumes: p.Assumes,
		Key: fmt.Sprint(rule.Name, p.Claim.Path, identity(p.Subject)),
	}
	if refusal == nil {
		if err := w.trial.model.Guard(func() { proposal.Files, refusal = w.realize(p, n) }); err != nil {
			refusal = fmt.Errorf("its edits failed, which is a fault in hone: %w", err)
		}
	}
	if refusal != nil {
		proposal.Files, proposal.Refusal = nil, refusal.Error()
	}
	return proposal, true
}

// identity tells a node from others in its file, in terms that survive a shift of lines.
func identity(n program.Node) string {
	twins := n.Top().All().Where(func(other program.Node) bool { return other.Pos() > n.Pos() && other.Text() == n.Text() })
	heading, _, _ := strings.Cut(n.Top().Text(), "\n")
	return fmt.Sprint(heading, n.Text(), len(twins))
}
