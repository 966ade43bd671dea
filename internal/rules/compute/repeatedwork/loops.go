package repeatedwork

import (
	"fmt"
	"go/token"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/compute"
)

// loopOf returns the innermost loop that runs a node on each pass.
func loopOf(n program.Node) program.Loop {
	return n.Around().First(func(outer program.Node) bool {
		return outer.IsIn(edge.ForStmt_Body, edge.ForStmt_Cond, edge.ForStmt_Post, edge.RangeStmt_Body, edge.FuncLit_Body)
	}).Parent().Loop()
}

// invariant finds a call in a loop that gets the same operands on every pass.
func invariant(pass *engine.Pass, n program.Node, each compute.Cost) (claim engine.Claim, ok bool) {
	loop, site := loopOf(n), pass.Counts.Of(n)
	entries := pass.Counts.Of(loop.Node).Times
	if entries == 0 || loop.IsBenchmark() || site.Times < often*entries || !operands(n).Every(loop.Keeps) || isSetup(n) && n.IsInvariant().IsYes() {
		return claim, false
	}
	// Probes see what the code does not show: a change through another name.
	if site.Inputs.Each() < often || !isReusable(pass, n, loop.Reach(steps), &claim) {
		return claim, false
	}
	claim.Removes = engine.Everything
	claim.Cause = fmt.Sprintf("Nothing that goes into %s changes in the loop, yet it is worked out %s for each run of that loop, at %s each.",
		n, units.Count(float64(site.Times)/float64(entries), "time"), units.Duration(each.Nanoseconds))
	claim.Advice = "Work it out once, before the loop."
	if isGuarded(n, loop) && !n.Avoids(program.Panics).IsYes() {
		claim.Advice = "Work it out once: before the loop if it is safe without the tests that lead to it, or else in the first pass that needs it."
	}
	claim.Evidence = append([]program.Step{loop.Step("the loop")}, claim.Evidence...)
	return claim, true
}

// isGuarded reports whether a pass of a loop may leave a node out.
func isGuarded(n program.Node, loop program.Loop) bool {
	returns, branches := loop.Body().Jumps()
	return len(n.Branches(loop.Node)) > 0 || append(returns, branches...).Any(func(jump program.Node) bool { return jump.Pos() < n.Pos() }) ||
		n.Around().Any(func(outer program.Node) bool {
			return outer.IsIn(edge.BinaryExpr_Y) && outer.Parent().HasOp(token.LAND, token.LOR)
		})
}

// invariantLoop finds an inner loop that goes over the same collection for the same result, on each pass of an outer one.
func invariantLoop(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	for _, loop := range compute.LoopsAround(pass, line) {
		outer, site := loopOf(loop.Node), pass.Counts.Of(loop.Node)
		entries := pass.Counts.Of(outer.Node).Times
		if entries == 0 || outer.IsBenchmark() || site.Times < often*entries || site.MeanPasses() < often || site.Operand(0).Each() < often || site.Each.Min != site.Each.Max && !compute.IsSteady(site.Operand(0)) {
			continue
		}
		header := loop.Children().Where(func(part program.Node) bool { return part != loop.Body() })
		isKept := func(name program.Node) bool {
			return !name.Variable().Exists() || loop.Contains(name.Definition()) || outer.Keeps(name)
		}
		if !loop.Inputs().Every(outer.Keeps) || !header.Every(func(part program.Node) bool { return part.All().Every(isKept) }) || !loop.OnlyComputes(outer.Body()) ||
			loop.SeesNoChangeBy(outer.Reach(steps), true).IsNo() || pass.ShareBeneath(attribute.ScopeOf(loop.Node)) < compute.Worth {
			continue
		}
		claim = engine.Claim{
			Subject: fmt.Sprint("loop over ", loop.Collection(), " ", line.File, ":", loop.FirstLine()), At: loop.Node, IsMoved: true, Region: loop.Node, Removes: engine.Everything,
			Cause: fmt.Sprintf("This loop depends on nothing that the one around it changes, yet it goes through the %s of %s %s for each run of that.",
				units.Count(site.MeanPasses(), "element"), loop.Collection(), units.Count(float64(site.Times)/float64(entries), "time")),
			Advice: "Run it once, before the outer loop, and keep its result.", Evidence: []program.Step{outer.Step("the outer loop")},
		}
		if loop.Body().All().Any(func(n program.Node) bool {
			return n.IsIn(edge.AssignStmt_Lhs, edge.IncDecStmt_X) && n.Root().Exists() && !program.IsPlain(n.Root().Type()) && !loop.Contains(n.Root().Definition())
		}) {
			claim.Assumes = []string{"no pass needs a result of its own, to change or to keep"}
		}
		return claim, true
	}
	return claim, false
}
