package hotspot

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/bench/harness"
)

// worthTuning is the least share of CPU at which a call or a bounds check, a small part of it, is worth a word.
const worthTuning = 0.05

// computation tells of the lines of one function whose time is in their own instructions.
func computation(pass *engine.Pass, story engine.Story) engine.Claim {
	lead, sum, depth := story[0], pass.Sum(story), 0
	for _, n := range lead.Nodes() {
		depth = max(depth, len(n.Loops()))
	}
	where := map[int]string{1: ", in a loop"}[depth]
	if depth > 1 {
		where = fmt.Sprintf(", inside %d nested loops", depth)
	}
	claim := engine.Claim{Cause: "Plain computation in " + symbol.Brief(lead.Function) + where + ".", Advice: noSpecificFix(pass, lead.Function)}
	if pass.Share(story) < worthTuning {
		return claim
	}
	for _, callee := range sum.By(func(p attribute.Part) string { return p.Callee }) {
		if callee.Name != "" && callee.CPU >= worthNaming*sum.CPU {
			claim.Cause += fmt.Sprintf(" %s of it is inside %s.", units.Percent(callee.CPU/sum.CPU), symbol.Brief(callee.Name))
			break
		}
	}
	var caller attribute.Site
	if callers := sum.MainCallers(); len(callers) > 0 && sum.Callers[callers[0]].CPU >= sum.CPU/2 && callers[0].Function != lead.Function {
		caller = callers[0]
	}
	advice, inlining := "", failedInlining(pass, lead.Cost, caller)
	if inlining.IsArtefact {
		inlining.Cause = claim.Cause + " " + inlining.Cause
		return inlining
	}
	for _, found := range []engine.Claim{inlining, boundsChecks(pass, story)} {
		if found.Advice != "" {
			claim.Cause, advice = claim.Cause+" "+found.Cause, advice+found.Advice+" "
			claim.Evidence, claim.Assumes = append(claim.Evidence, found.Evidence...), append(claim.Assumes, found.Assumes...)
		}
	}
	if advice != "" {
		claim.Advice = advice + "Expect a modest gain, and confirm it with hone ab."
	} else if caller.File != "" && !program.IsTest(caller.File) {
		claim.Evidence = []program.Step{caller.Step("%s of it is called from here", units.Percent(sum.Callers[caller].CPU/sum.CPU))}
	}
	return claim
}

// failedInlining speaks up only where the call is a real part of the cost: a short function, with no loop, called directly from one.
func failedInlining(pass *engine.Pass, cost *attribute.Cost, caller attribute.Site) (claim engine.Claim) {
	const nearBudget, shortFunction = 2, 15
	fn := cost.Code().FuncOn(cost.Line)
	// Locking and unlocking alone are over the budget.
	if fn.Name() == "" || caller.File == "" || fn.HasLoop() || fn.All().Any(func(n program.Node) bool { return n.Call().Has(library.Locks) }) {
		return claim
	}
	call := pass.Model.File(caller.File).On(caller.Line).First(func(n program.Node) bool { return n.Call().Target() == fn && len(n.Loops()) > 0 }).Call()
	isHeldBack := pass.UninlinedLoop.File != "" && call.IsInBLoop()
	if isHeldBack && fn.CanBeInlined().IsYes() {
		return harness.NotInlined(call, "Part of this time is the call itself")
	} else if isHeldBack || !call.Exists() || call.Loops()[0].IsBenchmark() {
		return claim
	}
	why, _ := fn.NotInlined()
	var size, budget int
	_, err := fmt.Sscanf(why, "cost %d exceeds budget %d", &size, &budget)
	switch isShort := fn.LastLine()-fn.FirstLine() <= shortFunction; {
	case err == nil && size <= nearBudget*budget:
		claim.Cause = fmt.Sprintf("It is called in a loop, and is not inlined: its cost is %d, against the compiler's budget of %d.", size, budget)
		claim.Advice = fmt.Sprintf("Shorten %s until it fits, by moving what it rarely does into a function of its own; "+
			"or build with a profile (hone export -o default.pgo), which raises the budget for hot calls.", fn.Name())
	case why == "marked go:noinline" && isShort:
		claim.Cause, claim.Advice = "It is called in a loop, and //go:noinline keeps it from being inlined.", "Remove //go:noinline, unless something relies on it."
	case why == "unhandled op DEFER" && isShort:
		claim.Cause, claim.Advice = "It is called in a loop, and its defer keeps it from being inlined.", "Make the deferred call directly, on each way out."
		if safe := fn.Avoids(program.Panics); safe.IsNo() {
			return engine.Claim{}
		} else if !safe.IsYes() {
			claim.Assumes = []string{"nothing in " + fn.Name() + " panics"}
		}
	}
	claim.Evidence = []program.Step{caller.Step("called here"), fn.Step("cannot inline %s: %s", fn.Name(), why)}
	return claim
}

// boundsChecks speaks up only for a short innermost loop that has most of the story's time, and checks that its counter could settle.
func boundsChecks(pass *engine.Pass, story engine.Story) (claim engine.Claim) {
	const shortLoop = 8
	lead := story[0]
	loop := lead.Code().Covering(lead.Line).Where(func(n program.Node) bool { return n.Loop().Exists() && n.Func() == lead.Code().FuncOn(lead.Line) }).Last().Loop()
	if !loop.Exists() || loop.Body().HasLoop() || loop.LastLine()-loop.FirstLine() > shortLoop || pass.Share(slices.DeleteFunc(slices.Clone(story), func(c engine.Claimed) bool {
		return c.File != lead.File || c.Line < loop.FirstLine() || c.Line > loop.LastLine()
	})) < worthTuning {
		return claim
	}
	counter := loop.Counter()
	count, known := loop.Passes()
	for _, index := range slices.Backward(loop.Body().All().Where(program.Is[*ast.IndexExpr])) {
		by, isCounter := index.Y(), func(n program.Node) bool { return n.Variable() == counter }
		isOffset := by.Op() == token.ADD && isCounter(by.X()) != isCounter(by.Y()) && len(counter.UsesIn(by)) == 1
		if !counter.Exists() || counter.IsIn(index.X()) || !isCounter(by) && !isOffset || !index.IsChecked(lead.Frame()[lead.LibraryDepth():]) {
			continue
		}
		claim.Evidence = slices.Insert(claim.Evidence, 0, index.Step("bounds check on %s", index))
		if isCounter(by) && known.IsYes() && !count.Low.Exists() {
			claim.Advice = fmt.Sprintf("Before the loop, put %s[:%s] in a local variable and index that, so that one check serves for all passes.", index.X(), count)
			claim.Assumes = []string{index.X().String() + " is never shorter"}
		} else if claim.Assumes == nil {
			claim.Advice = fmt.Sprintf("Before the loop, slice off just the part of %s that it uses into a local variable, and range over that.", index.X())
		}
	}
	claim.Cause = fmt.Sprintf("The compiler cannot prove that the index is in range, so each pass makes %s.", units.Count(float64(len(claim.Evidence)), "bounds check"))
	return claim
}
