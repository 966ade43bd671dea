package quadratic

import (
	"fmt"
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/compute"
)

// sortByPairs finds a bubble, insertion or selection sort of a long list: two loops that compare its elements, and only move them about.
func sortByPairs(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	const long, part = 64, 8
	loops := compute.LoopsAround(pass, line)
	for i := 1; i < len(loops); i++ {
		inner, outer := pass.Counts.Of(loops[i-1].Node), pass.Counts.Of(loops[i].Node)
		list, isOnlyMoved := rearranged(loops[i])
		// Far fewer rounds than elements only pick the first few.
		isSquare := part*inner.MeanPasses() >= outer.MeanPasses() && inner.MeanPasses() <= 2*outer.MeanPasses()
		if outer.MeanPasses() < long || !isSquare || !isOnlyMoved || !comparesElements(loops[i-1], loops[i], list) {
			continue
		}
		return engine.Claim{
			Subject: fmt.Sprint("sort of ", list, " ", line.File, ":", loops[i].FirstLine()), At: loops[i].Node, IsMoved: true, Region: loops[i].Node, Removes: engine.Everything,
			Cause: fmt.Sprintf("These loops put %s in order by comparing pair after pair: %s, of %s each. %s",
				list, units.Count(outer.MeanPasses(), "round"), units.Count(inner.MeanPasses(), "comparison"), squared),
			Advice: "Use slices.Sort or slices.SortFunc; or slices.SortStableFunc, if equal elements have to keep their order.",
		}, true
	}
	return claim, false
}

// rearranged returns the one slice whose elements a loop assigns, if it gives them only values that came from there, and has no other result.
func rearranged(loop program.Loop) (list program.Node, ok bool) {
	targets := loop.Body().All().Where(func(n program.Node) bool {
		return n.IsIn(edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.ExprStmt_X) && (!program.Is[*ast.Ident](n) || !n.Variable().IsLocal() || compute.Outlasts(n.Variable(), loop))
	})
	list = targets.At(0).X()
	isElement := func(n program.Node) bool { return program.Is[*ast.IndexExpr](n) && n.X().IsSame(list) }
	return list, len(targets) > 1 && program.IsSlice(list.Type()) && targets.Every(func(target program.Node) bool {
		value := target.Parent().Values().At(target.Index())
		return isElement(target) && target.Parent().Op() == token.ASSIGN && (isElement(value) || isElement(value.Declaration().Value))
	})
}

// comparesElements reports whether the inner loop tests which of two elements comes first, in the same way in every round.
func comparesElements(inner, outer program.Loop, list program.Node) bool {
	elementsIn := func(n program.Node) program.Nodes {
		return n.All().Where(func(part program.Node) bool { return program.Is[*ast.IndexExpr](part) && part.X().IsSame(list) })
	}
	isKey := func(side program.Node) bool {
		elements := elementsIn(side)
		return !side.IsConstant() && elements.Every(elements.At(0).IsSame) && outer.Counter().UsesIn(side).Every(func(use program.Node) bool {
			return elements.Any(func(element program.Node) bool { return element.Contains(use) })
		})
	}
	return inner.All().Any(func(n program.Node) bool {
		sides := n.Call().Args()
		if n.IsOrdering() {
			sides = program.Nodes{n.X(), n.Y()}
		} else if n.Parent().IsOrdering() && !n.Parent().Y().IsZero() {
			return false
		}
		isTest := n.Around().Any(func(around program.Node) bool { return around.IsIn(edge.IfStmt_Cond, edge.ForStmt_Cond) })
		return isTest && len(sides) == 2 && sides.Every(isKey) && len(elementsIn(n)) > 0
	})
}
