package compute

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
)

// ScanAt finds a search whose test is no plain comparison with a key: one for the least element, for those in some
// state, or for where a running total passes a mark. The claim lacks the start of its cause.
func ScanAt(pass *engine.Pass, line attribute.Line) (claim engine.Claim, grows, ok bool) {
	const long, often = 32, 16
	for _, loop := range LoopsAround(pass, line) {
		site := pass.Counts.Of(loop.Node)
		if site.MeanPasses() < long || pass.Counts.PerOperation(site.Times) < often && !isEviction(loop) || IsText(loop.Collection()) {
			continue
		}
		if search, isSearch := loop.Search(); isSearch && !search.Key.IsConstant() {
			continue
		}
		scan, isScan := pass.Counts.Scan(loop)
		if !isScan || !slices.ContainsFunc(scan.Busy, func(n program.Node) bool { return n.Place() == line.Place() }) && line.Line != loop.FirstLine() {
			continue
		}
		collection, stopsEarly := site.Operand(0), 2*site.Early >= site.Times || loop.Child(edge.ForStmt_Cond).Op() == token.LAND
		isSame := IsSame(collection) || isEviction(loop)
		if len(site.Operands) == 0 {
			outer := loop.Loops()
			isSame = len(outer) > 0 && !loop.Collection().Exists() && loop.Inputs().Every(func(name program.Node) bool { return !outer[0].Contains(name.Definition()) })
		}
		grows = collection.Size.Accumulates() && isSame || !stopsEarly && (site.Each.Accumulates() || site.Each.Drains())
		if !isSame && (!grows || !loop.Link().Exists()) || !grows && !startsAtAnEnd(loop) || !dependsOnlyOnKeys(pass, loop, scan) ||
			isRewritten(pass, loop.Node, loop.Collection(), scan.Busy, site.Passes) {
			continue
		}
		what, purpose := describe(loop), "to find the few that pass its test"
		claim = engine.Claim{Subject: fmt.Sprint("scan of ", what, " ", line.File, ":", loop.FirstLine()), At: loop.Node, IsMoved: true, Removes: engine.Everything}
		claim.Advice = "Keep those in a list or a map of their own, or keep a count of them, and update that where elements change."
		switch {
		case len(scan.Carried) > 0 && (!stopsEarly || grows || collection.Each() < often && !IsSteady(collection)):
			continue
		case len(scan.Carried) > 0:
			purpose = "working out " + scan.Carried[0].Name() + " from the start, to find where to stop"
			claim.Advice = "Work out those running values once, into a table, and use a binary search on that."
			claim.Assumes = []string{"the test that stops it would stop it at every later element too"}
		case len(loop.Exits()) == 0 && slices.ContainsFunc(scan.Kept, func(v program.Variable) bool {
			return scan.Busy.Any(func(n program.Node) bool { return n.Variable() == v })
		}):
			purpose, claim.Advice = "to pick the best one", "Keep them in a heap, or sort them once, so that the best is at hand."
		case !scan.Busy.Any(func(n program.Node) bool { return n.IsIn(edge.IfStmt_Cond, edge.CaseClause_List) }):
			if !loop.Link().Exists() || stopsEarly {
				continue
			}
			purpose, claim.Advice = "to reach the end", "Keep a pointer to the last one."
		}
		if pass.Counts.PerOperation(site.Times) < often {
			claim.Assumes = append(claim.Assumes, "few entries change from one scan to the next")
		}
		claim.Cause = fmt.Sprintf("this loop looks at %s of %s on average, %s.", units.Count(site.MeanPasses(), "element"), what, purpose)
		return claim, grows, true
	}
	return claim, false, false
}

// Outlasts reports whether what a loop leaves in a variable may be read afterwards.
func Outlasts(v program.Variable, loop program.Loop) bool {
	return !loop.Contains(v.Definition()) && (!v.Is(types.LocalVar, types.ParamVar) || v.Uses().Any(func(use program.Node) bool { return use.Pos() >= loop.End() }))
}

// isEviction reports whether a function deletes what a loop has picked from a map, which therefore lasts and is walked again.
func isEviction(loop program.Loop) bool {
	return slices.ContainsFunc(loop.Func().All().Calls(), func(call program.Call) bool {
		return call.Is("delete") && call.Pos() > loop.End() && call.Arg(0).IsSame(loop.Collection()) && !call.Arg(0).Root().Is(types.LocalVar) &&
			call.Arg(1).Root().UsesIn(loop.Node).Any(program.Node.IsWritten)
	})
}

// dependsOnlyOnKeys is false for work on pairs, which joins each element with a value from outside.
func dependsOnlyOnKeys(pass *engine.Pass, loop program.Loop, scan program.Scan) bool {
	operators := []token.Token{token.EQL, token.NEQ}
	if len(scan.Carried) > 0 {
		operators = append(operators, token.LSS, token.LEQ, token.GTR, token.GEQ)
	}
	return loop.Inputs().Every(func(name program.Node) bool {
		v, whole := name.Variable(), name
		for whole.Parent().IsField() {
			whole = whole.Parent()
		}
		isParallel := whole.IsIn(edge.IndexExpr_X) && loop.Counter().Exists() && whole.Parent().Y().Variable() == loop.Counter() && isLasting(pass, loop, name)
		return !slices.Contains(scan.Busy, name) || v == loop.Collection().Root() || v.Is(types.PackageVar) || v.Is(types.RecvVar) && name.Parent().IsMethod() && loop.Link().Exists() ||
			slices.Contains(scan.Carried, v) || slices.Contains(scan.Kept, v) || v == loop.Link() || isParallel || name.IsCompared(operators...)
	})
}

// isLasting reports whether a variable holds the same list from one scan to the next.
func isLasting(pass *engine.Pass, loop program.Loop, name program.Node) bool {
	if outer := loop.Loops(); len(outer) > 0 && !outer[0].Contains(name.Definition()) {
		return true
	} else if position := slices.Index(loop.Func().Params(), name.Definition()); position >= 0 {
		return IsSame(pass.Counts.Of(loop.Func().Node).Operand(position))
	}
	value := name.Declaration().Value
	return !name.Variable().Is(types.LocalVar) || value.IsField() && isLasting(pass, loop, value.X())
}
