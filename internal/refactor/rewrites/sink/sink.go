// Package sink moves a pure computation down to the branch that uses its result, or past the tests that leave without it.
package sink

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite sink.
var Rule = patch.Rule{
	Name: "sink", Apply: apply, SavesWork: true,
	Kinds: []finding.Kind{
		finding.WastedWork, finding.RepeatedWork, finding.FastPath,
		finding.HotSpot, finding.LibraryAlloc, finding.Formatting, finding.Conversion, finding.StringBuild, finding.Boxing, finding.Escape,
	},
}

func apply(p *patch.Patch, n program.Node) error { return p.HereOrAtCallers(n, move) }

func move(p *patch.Patch, n program.Node) error {
	v := n.Assignee().Variable()
	d := v.Declaration()
	isWork := n.Call().Callee != nil || n.IsCopy() || n.IsConcatenation()
	if !isWork || !v.Is(types.LocalVar) || d.Value != n || !d.IsAlone || len(v.Uses()) == 0 {
		return nil
	}
	place, between := latestPlace(v, d.Statement)
	if !place.Exists() {
		return nil
	}
	// Only this claim says that the result is seldom used. For any other, a refusal would be noise.
	isBlamed, pure := p.Claim.Kind == finding.WastedWork, n.IsPure()
	if !pure.IsYes() && !isBlamed {
		return nil
	}
	// An operand that may panic or change is still read in its old place.
	early := n.Call().Args().Where(func(arg program.Node) bool {
		return program.IsPlain(arg.Type()) && !program.IsTuple(arg.Type()) && arg.Base().Variable().Exists() && len(arg.All().Calls()) == 0 && !arg.MayWaitFor(between).IsYes()
	})
	err := pure.And(n.MayWaitFor(between, early...)).Err()
	if err == nil && (!d.Statement.MeansTheSameAt(place) || place.Parent() != d.Statement.Parent() && !patch.IsFree(v, place)) {
		err = errors.New("its names mean something else where it is used")
	}
	if err == nil || isBlamed {
		p.Propose("work out %s only where it is used", n)
	}
	if err != nil {
		return err
	}
	from, to := patch.WithComments(d.Statement)
	var moved strings.Builder
	var names, values []string
	at := from
	for _, arg := range early {
		stem := patch.NameAfter(arg)
		if program.Is[*ast.Ident](arg) {
			stem = "earlier" + patch.Capitalized(stem)
		} else if arg.IsField() {
			stem = patch.NameAfter(arg.X()) + patch.Capitalized(arg.Y().Text())
		} else {
			stem += "Item"
		}
		names, values = append(names, p.Local(stem)), append(values, arg.Text())
		moved.WriteString(n.File().Between(at, arg.Pos()) + names[len(names)-1])
		at = arg.End()
	}
	p.InsertBefore(place, moved.String()+n.File().Between(at, to))
	if names == nil {
		p.RemoveBetween(d.Statement, from, to)
	} else {
		p.Splice(from, to, fmt.Sprintf("%s := %s", strings.Join(names, ", "), strings.Join(values, ", ")))
	}
	return nil
}

// latestPlace returns the last statement that comes before all uses of a variable, if a branch or a jump can keep the code from getting there.
func latestPlace(v program.Variable, declaration program.Node) (place program.Node, between program.Nodes) {
	for _, statement := range v.Uses()[0].Around().Where(program.Node.IsListed) {
		// The clauses of a switch are listed in its block, though nothing can stand between them.
		if program.Is[*ast.CaseClause](statement) || program.Is[*ast.CommClause](statement) || !v.Uses().Every(statement.Parent().Contains) {
			continue
		}
		between, ok := statement.CodeSince(declaration)
		if !ok {
			continue
		}
		mayLeave := between.Any(func(n program.Node) bool {
			returns, branches := n.Jumps()
			return len(returns)+len(branches) > 0
		})
		if isInBranch := statement.Around().Any(func(n program.Node) bool {
			return n.Parent().Pos() > declaration.Pos() && n.IsIn(edge.IfStmt_Body, edge.IfStmt_Else, edge.CaseClause_Body, edge.CommClause_Body)
		}); isInBranch || mayLeave {
			return statement, between
		}
		break
	}
	return place, nil
}
