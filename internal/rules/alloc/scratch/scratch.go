// Package scratch finds working storage that a function makes, uses and drops, call after call.
package scratch

import (
	"cmp"
	"fmt"
	"go/ast"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/alloc"
)

// Rule is the kind scratch.
var Rule = engine.Rule{Kind: finding.Scratch, Needs: append([]attribute.Op{attribute.OpGrowSlice, attribute.OpLibraryAlloc}, alloc.Making...), Run: run, Join: join}

// leastScratch is the size from which keeping a buffer is a better cure than closing its way to the heap.
const leastScratch = 1 << 10

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	const fewCalls = 10
	if cost.Function == "" || cost.Allocs < fewCalls && (!pass.PerUnit || cost.Allocs < 0.5) {
		return claim, false
	}
	o := alloc.Made(cost)
	claim.Subject, claim.Chain = "scratch in "+cost.Function, o.Chain
	var flow program.Flow
	switch call, made := cost.Call(), cost.Nodes().CallOf("make"); {
	case cost.Op == attribute.OpGrowSlice && symbol.Package(cost.Callee) == "bytes", cost.Callee == "bytes.(*Buffer).Grow",
		cost.Op == attribute.OpLibraryAlloc && symbol.Package(cost.Callee) == "fmt" && cost.Where(isOutsideBytes) == attribute.Weight{}:
		if claim.At = cmp.Or(call.Receiver(), call.Arg(0)).Base(); !claim.At.Variable().IsEmptyBuffer() {
			return claim, false
		}
		flow = claim.At.Variable().DeepFlow()
	case call.Has(library.Resets):
		claim.At, flow = call.Node, call.DeepFlow()
	case cost.Callee != "" || !made.Exists():
		return claim, false
	// The profile does not tell the makes of one line apart.
	case len(makesOn(cost)) > 1 && !makesOn(cost).Every(func(n program.Node) bool { return n.Flow().Trusting(program.Lent).Stays().IsYes() }):
		return claim, false
	case o.Kind == finding.VariableSize && (cost.Op == attribute.OpMakeMap || cost.Largest() > alloc.LargestAdvisedBuffer):
		claim.At = made.Node
		// The compiler has shown that it stays, but perhaps only in the caller that this function is inlined into.
		return claim, !made.Flow().Stays().IsNo()
	case o.Kind == finding.Escape && o.At != nil && cost.Largest() >= leastScratch && o.Chain.End != program.EndOuterVariable && o.Chain.End != program.EndRecursiveCall:
		claim.At, flow = made.Node, made.Flow()
	default:
		return claim, false
	}
	// One that a loop carries from pass to pass, or that goes out of sight, may well be kept.
	if !flow.Trusting(program.Lent).Stays().IsYes() {
		return claim, false
	}
	claim.Assume(flow.Stays(), "no reader or writer keeps the bytes, which io forbids")
	return claim, true
}

func makesOn(cost *attribute.Cost) program.Nodes {
	return cost.Nodes().Where(func(n program.Node) bool { return program.Is[*ast.CallExpr](n) && n.Call().Is("make") })
}

func isOutsideBytes(p attribute.Part) bool { return symbol.Package(p.Inner.Function) != "bytes" }

func join(pass *engine.Pass, story engine.Story) (engine.Claim, bool) {
	claim, sum, reset := engine.Claim{At: story[0].Claim.At}, pass.Sum(story), ""
	isGathered := false
	names, count := story.Names(func(c engine.Claimed) (names []string) {
		storage := program.Nodes{c.Claim.At}
		if c.Claim.At.Call().Is("make") {
			storage = makesOn(c.Cost)
		} else {
			reset = " or Reset"
		}
		for _, n := range storage {
			isGathered = isGathered || n.OutlivesItsPass()
			names = append(names, cmp.Or(n.Assignee(), n.Parent().Child(edge.KeyValueExpr_Key), n).String())
		}
		if c.Claim.Assumes != nil {
			claim.Assumes, claim.Evidence = c.Claim.Assumes, c.Claim.Evidence
		}
		return names
	})
	claim.Cause = fmt.Sprintf("%s %s working storage, made on every call of %s and dropped by its end. The largest allocation took %s.",
		names, engine.Agree(count, "is", "are"), symbol.Brief(story[0].Function), units.Bytes(float64(sum.Largest())))
	claim.Advice = fmt.Sprintf("Keep %s between calls, in a struct that the caller reuses or in a sync.Pool, and clear%s %[1]s before each use.", engine.Agree(count, "it", "them"), reset)
	if isGathered {
		claim.Advice += " What the loop makes is in use all at once, so each pass needs a part of its own: cut them from one array."
	}
	if pass.Total.CPU > 0 && sum.GC/pass.Total.CPU >= 0.005 {
		claim.Advice += fmt.Sprintf(" That would also spare the collection that %s, %s of CPU.", engine.Agree(count, "it causes", "they cause"), units.Percent(sum.GC/pass.Total.CPU))
	}
	claim.Advice += " Concurrent or recursive calls must not share one: give each its own, as a sync.Pool does."
	return claim, true
}
