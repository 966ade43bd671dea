// Package slicegrowth explains slices, builders and buffers that run out of room.
package slicegrowth

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"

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

// Rule is the kind slice-growth.
var Rule = engine.Rule{Kind: finding.SliceGrowth, Needs: []attribute.Op{attribute.OpGrowSlice}, Run: run, Join: join}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	if cost.Callee != "" {
		return ofBuffer(cost), true
	}
	call := cost.Nodes().CallOf("append")
	target := call.Arg(0).Unparen()
	v, size := target.Variable(), finalSize(cost, pass.Model.ElemSize(target.Type()))
	switch claim.At = call.Node; {
	case !call.Exists():
		claim.Cause = "A slice runs out of room, and append copies it into a larger one" + size
		claim.Advice = "Give it its capacity where it is made, with make([]T, 0, n)."
		return claim, true
	case !target.Base().Variable().Exists() || program.Is[*ast.SliceExpr](target):
		claim.Cause = fmt.Sprintf("%s has no room, so append copies it into a new slice%s", target, size)
		claim.Advice = "Append to a slice that already has the capacity."
		if call.IsSpread() && call.Assignee().IsSame(call.Arg(1)) {
			claim.Advice = fmt.Sprintf("This copies all of %s to put something in front. If that is done many times, append at the end and reverse it once.", call.Arg(1))
		} else if call.IsSpread() && !program.Is[*ast.SliceExpr](target) {
			claim.Advice = "This makes a copy, in one allocation. Copy less often, or share the original if nothing changes it."
		}
		return claim, true
	// Where the result does not take the slice's place, spare room would be shared by all results.
	case !call.Assignee().IsSame(target) && (!v.IsLocal() || len(v.LoopsAround(call.Node)) > 0 && !call.Statement().EndsTheCall()):
		claim.Cause = fmt.Sprintf("%s has no room, so append copies it into a new slice%s", target, size)
		claim.Advice = fmt.Sprintf("With spare room in %s, all these results would share one array. If each is dropped before the next is made, build them in one buffer; otherwise make fewer.", target)
		return claim, true
	case !call.Assignee().IsSame(target) && v.Is(types.ParamVar, types.RecvVar) && !call.IsIn(edge.ReturnStmt_Results):
		claim.Assumes = []string{fmt.Sprintf("no two slices that are made from %s are in use at once", target)}
	}
	claim.Subject = engine.About("growth of", target)
	claim.Cause = fmt.Sprintf("%s runs out of room, and append copies it into a larger array%s", target, size)
	reuse := alloc.OrReuse(target, "empty it with [:0]")
	claim.Advice = fmt.Sprintf("Give %s its capacity where it is made%s", target, reuse)
	if v.Is(types.ParamVar) {
		claim.Advice = fmt.Sprintf("Have the caller pass %s with enough capacity.", target)
	} else if v.IsLocal() {
		claim.Evidence = []program.Step{v.Definition().Step("%s starts here", target)}
	}
	start := v.Declaration().Value
	if room := start.Call().Arg(2); v.IsLocal() && start.Call().Is("make") && room.Exists() {
		claim.Evidence[0].Text += fmt.Sprint(", with room for ", room)
		claim.Advice = fmt.Sprintf("Make %s with more capacity%s", target, reuse)
	} else if v.IsLocal() && program.Is[*ast.SliceExpr](start) && program.IsArray(start.X().Type()) {
		claim.Advice = fmt.Sprintf("It has outgrown %s. If that is common, make that larger%s", start.X(), reuse)
	} else if loop, count, ok := alloc.Filling(v, call.Node); ok && len(call.Args()) == 2 && !call.IsSpread() {
		room := count.String()
		if count.High.Exists() && !program.IsKind(count.High.Type(), types.Int) {
			room = "int(" + room + ")"
		}
		claim.Advice = fmt.Sprintf("Reserve room before the loop: %s = slices.Grow(%[1]s, %s), or make it with that capacity.", target, room)
		if _, same := loop.AppendsPerPass(v); !same.IsYes() {
			claim.Advice += " That is an upper bound, and worth it only if most passes add one."
		}
		if !count.IsAffordable(pass.Model.ElemSize(target.Type())) && !loop.RunsToItsEnd().IsYes() {
			claim.Assumes = []string{fmt.Sprintf("%s is never far more than the loop gets through, as it could be if it comes from input", count)}
		}
		if count.Low.Exists() || count.High.Exists() && !count.High.IsConstant() && !count.High.Call().Is("len") && !program.Has(count.High.Type(), types.IsUnsigned) {
			claim.Assumes = append(claim.Assumes, fmt.Sprintf("%s is never negative", count))
		}
	}
	return claim, true
}

func ofBuffer(cost *attribute.Cost) (claim engine.Claim) {
	write := cost.Call()
	claim.Cause = fmt.Sprintf("%s runs out of room, and copies its buffer into a larger one%s", symbol.Brief(cost.Callee), finalSize(cost, 0))
	if library.Of(cost.Callee).Has(library.Appends) {
		claim.Advice = "Give the slice enough capacity where it is made."
		return claim
	}
	claim.Subject, claim.Advice = engine.About("growth of", write.Receiver()), "Call Grow with the expected size before writing."
	if symbol.Package(cost.Callee) == "bytes" {
		claim.Advice = "Call Grow with the expected size before writing" + alloc.OrReuse(write.Receiver(), "Reset it")
	}
	for _, grow := range write.Func().All().Calls() {
		if grow.Is("strings.(*Builder).Grow", "bytes.(*Buffer).Grow") && grow.Pos() < write.Pos() && grow.Receiver().IsSame(write.Receiver()) {
			claim.Evidence, claim.Advice = []program.Step{grow.Step("%s reserves less than is written", grow)}, "Reserve more: leave room for what is written beyond that estimate."
		}
	}
	return claim
}

// join does not advise a size for what is allocated once already, at the size that it ends with.
func join(pass *engine.Pass, story engine.Story) (engine.Claim, bool) {
	claim, lead := story[0].Claim, story[0].Cost
	target := cmp.Or(lead.Nodes().CallOf("append").Arg(0), lead.Call().Receiver())
	v := target.Variable()
	_, startsEmpty := v.StartsEmpty()
	d := v.Declaration()
	isFirst := lead.Largest() > alloc.StackBuffer*2 && v.IsLocal() && (startsEmpty || v.IsEmptyBuffer() || d.Statement.Exists() && !d.Value.Exists())
	holdsOne := program.IsSlice(target.Type()) && lead.Largest() < 2*pass.Model.ElemSize(target.Type())
	if len(pass.Sum(story).Sizes) == 1 && pass.HeapRate == 1 && (isFirst || holdsOne) {
		claim.Cause = fmt.Sprintf("%s starts with no room, so the first addition allocates its array%s It is never copied, so a size up front would save nothing.", target, finalSize(lead, 0))
		claim.Advice, claim.Assumes = "Make fewer of them"+alloc.OrReuse(target, "empty it"), nil
	}
	return claim, true
}

func finalSize(cost *attribute.Cost, elemSize int64) string {
	switch largest := cost.Largest(); {
	case largest == 0:
		return "."
	case elemSize <= 1:
		return ". It reached " + units.Bytes(float64(largest)) + "."
	default:
		return fmt.Sprintf(". It reached room for %s (%s).", units.Count(float64(largest/elemSize), "element"), units.Bytes(float64(largest)))
	}
}
