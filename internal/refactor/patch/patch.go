// Package patch is what a rewrite sees of the engine: a claim to start from, and the edits that it makes.
package patch

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/edit"
)

// Rule is one rewrite.
type Rule struct {
	Name string
	// Kinds are those of the claims that it starts from.
	Kinds []finding.Kind
	// SavesWork is set if it can save time other than by saving allocation, and FollowsTrail if it also looks at the steps of an escape.
	SavesWork, FollowsTrail bool
	// IsDraft is set if its edits are right only under what it gives to Assume.
	IsDraft bool
	// Apply looks at one node of the claim's line. It has matched once it calls Propose, and then an error is its refusal.
	// The claim decides what is worth trying, never what is safe: that takes a Yes from the model.
	Apply func(p *Patch, n program.Node) error
}

// Patch gathers the edits of one rewrite.
type Patch struct {
	Claim finding.Claim
	Model *program.Model

	// Summary says what it would do, and Subject is the node that it is about.
	Summary string
	Subject program.Node
	Edits   []Edit
	// Imports holds what each file now needs. Names are those that the edits declare, and Declares is set if any is the package's.
	Imports  map[*program.File][]edit.Import
	Names    []string
	Declares bool
	// Assumes is what a draft takes on trust.
	Assumes []string

	at program.Node
}

// Edit replaces the text between two positions of the file that a node is in.
type Edit struct {
	In       program.Node
	From, To token.Pos
	Text     string
}

// New starts a patch at a node.
func New(model *program.Model, claim finding.Claim, at program.Node) *Patch {
	return &Patch{Claim: claim, Model: model, Subject: at, Imports: map[*program.File][]edit.Import{}, at: at}
}

// Propose says what the rewrite would do.
func (p *Patch) Propose(format string, args ...any) { p.Summary = fmt.Sprintf(format, args...) }

// Assume notes what must hold for a draft to be right, in words that a user can check. The rule also says so in a comment.
func (p *Patch) Assume(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(p.Assumes, text) {
		p.Assumes = append(p.Assumes, text)
	}
}

// Since reports whether the module's go line allows what came with a release.
func (p *Patch) Since(release string) bool { return p.at.File().Package().Since(release) }

// Splice replaces text in the file of the node that the patch started at.
func (p *Patch) Splice(from, to token.Pos, text string) {
	p.Edits = append(p.Edits, Edit{p.at, from, to, text})
}

// Replace replaces a node of any file.
func (p *Patch) Replace(n program.Node, text string) {
	p.Edits = append(p.Edits, Edit{n, n.Pos(), n.End(), text})
}

// beside returns what stands before and after some text on its lines.
func beside(n program.Node, from, to token.Pos) (before, after string) {
	file := program.As[*ast.File](n.File().Root())
	before = n.File().Between(file.FileStart, from)
	after, _, _ = strings.Cut(n.File().Between(to, file.FileEnd), "\n")
	return before[strings.LastIndexByte(before, '\n')+1:], after
}

// Remove deletes a node, and its line if nothing else is there.
func (p *Patch) Remove(n program.Node) { p.RemoveBetween(n, n.Pos(), n.End()) }

// RemoveBetween is Remove for a node with some text around it.
func (p *Patch) RemoveBetween(n program.Node, from, to token.Pos) {
	if before, after := beside(n, from, to); strings.TrimSpace(before+after) == "" {
		from, to = from-token.Pos(len(before)), to+token.Pos(len(after)+1)
	} else if strings.HasPrefix(after, ";") {
		to++
	}
	p.Edits = append(p.Edits, Edit{n, from, to, ""})
}

// InsertBefore puts code before a statement or declaration, and before the comment on the lines above it.
func (p *Patch) InsertBefore(n program.Node, text string) {
	pos, _ := WithComments(n)
	p.Splice(pos, pos, text+"\n")
}

// InsertAfter puts statements after one, and after the comment that ends its line.
func (p *Patch) InsertAfter(statement program.Node, text string) {
	_, pos := WithComments(statement)
	p.Splice(pos, pos, "\n"+text)
}

// Declare adds declarations to the package, just before the one that is being changed.
func (p *Patch) Declare(format string, args ...any) {
	p.Declares = true
	p.InsertBefore(p.at.Top(), fmt.Sprintf(format, args...)+"\n")
}

// PackageLevel is a place in the file where no function's names are in scope.
func (p *Patch) PackageLevel() program.Node { return p.at.File().Root().Child(edge.File_Name) }
