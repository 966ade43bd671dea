package quadratic

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/compute"
)

// moves finds a slice that is copied whole, or shifted, to add or remove a little. The line may also be the one that makes room.
func moves(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	fn := pass.Model.File(line.File).FuncOn(line.Line)
	for _, call := range fn.All().Calls() {
		if !call.Is("copy", "append", "slices.Insert", "slices.Delete", "slices.Concat", "slices.Clone") || call.Func() != fn {
			continue
		}
		room := call.Arg(0).Base().Declaration().Value
		isHere := call.Statement().FirstLine() <= line.Line && line.Line <= call.Statement().LastLine()
		if !isHere && (!room.Call().Is("make") || room.Place() != line.Place()) {
			continue
		}
		for _, v := range pass.Counts.Of(call.Node).Operands {
			if claim, ok = moved(pass, call, v); ok {
				claim.Subject, claim.At, claim.Removes = fmt.Sprint("moves in ", fn.Name(), " ", line.File, ":", fn.FirstLine()), call.Node, engine.Everything
				return claim, true
			}
		}
	}
	return claim, false
}

func moved(pass *engine.Pass, call program.Call, v count.Value) (claim engine.Claim, ok bool) {
	const many, often = 64, 32
	source, site := call.Arg(v.Position), pass.Counts.Of(call.Node)
	isSource := v.Position == 1 && call.Is("copy", "append") || v.Position == 0 && !call.IsBuiltin() || call.Is("slices.Concat")
	if !isSource || v.Size.Mean() < many || !program.IsSlice(source.Type()) {
		return claim, false
	}
	amount := fmt.Sprintf("%s, of %s on average", compute.Times(pass, site.Times, "time"), units.Count(v.Size.Mean(), compute.Units(v)))
	isFrequent := pass.Counts.PerOperation(site.Times) >= often
	switch list := sliced(source); {
	case isFrequent && shiftsInPlace(pass, call, source):
		claim.Cause = fmt.Sprintf("To add or remove one element of %s, all those after it are moved: %s.", list, amount)
		// A window keeps its length, however long the input.
		if v.Size.Accumulates() || v.Size.Drains() {
			claim.Cause += " " + squared
		}
		claim.Assumes = []string{"nothing needs the elements in their places between the steps"}
		claim.Advice = "Add at the end and reverse or sort once, or keep a heap or a tree. To take from the front, slice it off or keep a ring; to remove several, use slices.DeleteFunc, which makes one pass."
	case !v.Size.Accumulates() && !v.Size.Drains() || call.Is("slices.Insert", "slices.Delete") || !isReplaced(call, list) || isKept(call, list):
		return claim, false
	case v.Size.Accumulates() && 2*v.SameStart < v.Size.N:
		// A copy that lands at the start begins anew because its elements are changed.
		if call.Is("slices.Clone") || call.Is("copy") && !call.Arg(0).Child(edge.SliceExpr_Low).Exists() {
			return claim, false
		}
		claim.Cause = fmt.Sprintf("To put a little in front of %s, all of it is copied: %s. %s", list, amount, squared)
		claim.Advice = "Add at the end with append, and reverse or sort once when it is complete."
	case v.Size.Accumulates():
		claim.Cause = fmt.Sprintf("%s gets only a little more room each time, so all of it is copied again and again: %s. %s", list, amount, squared)
		claim.Advice = "Grow it with append or slices.Grow, which multiply the room, so that each element is copied only a few times."
		claim.Assumes = []string{"nothing relies on the old copy being apart from the new"}
	default:
		claim.Cause = fmt.Sprintf("To take a little from %s, all the rest is copied: %s. %s", list, amount, squared)
		claim.Advice = "Slice it in place, or keep a position in it."
		claim.Assumes = []string{"nothing relies on the old copy being apart from the new"}
	}
	return claim, true
}

func sliced(n program.Node) program.Node {
	for n = n.Unparen(); program.Is[*ast.SliceExpr](n); {
		n = n.X()
	}
	return n
}

// shiftsInPlace reports whether a call moves the rest of a slice along by a fixed few places.
func shiftsInPlace(pass *engine.Pass, call program.Call, source program.Node) bool {
	if call.Is("slices.Insert", "slices.Delete") {
		const long, slowestAtEnd = 64, 100
		site := pass.Counts.Of(call.Node)
		at, isConstant := call.Arg(1).Int()
		// The counts give only the range of the places, but the time may show that they are not at the end.
		if places := site.Operand(1).Size; !isConstant && compute.CostOf(pass, call.Node).Nanoseconds > slowestAtEnd && places.Falls > 2*site.Operand(0).Size.Falls {
			at = places.Max / 4
		} else if !isConstant {
			at = places.Max / 2
		}
		return site.Operand(0).Size.Mean()-float64(at) >= long && (call.Is("slices.Insert") && !call.IsSpread() || isBeside(call.Arg(1), call.Arg(2)))
	}
	to := call.Arg(0).Child(edge.SliceExpr_Low)
	if call.Is("append") {
		to = call.Arg(0).Child(edge.SliceExpr_High)
	}
	return call.IsBuiltin() && sliced(call.Arg(0)).IsSame(sliced(source)) && !call.Arg(0).Child(edge.SliceExpr_Max).Exists() && isBeside(to, source.Child(edge.SliceExpr_Low))
}

// isBeside reports whether two positions are one apart. One that is not written is 0.
func isBeside(a, b program.Node) bool {
	follows := func(first, second program.Node) bool {
		step, _ := second.Y().Int()
		at, _ := second.Int()
		return second.Op() == token.ADD && step == 1 && second.X().IsSame(first) || at == 1 && (!first.Exists() || first.IsZero())
	}
	return follows(a, b) || follows(b, a)
}

// isReplaced reports whether the copy takes the place of what it was copied from, in its function or by being returned.
func isReplaced(call program.Call, list program.Node) bool {
	isCopy := func(value program.Node) bool {
		if call.Is("copy") {
			return sliced(value).IsSame(sliced(call.Arg(0))) || value.Call().Is("append") && sliced(value.Call().Arg(0)).IsSame(sliced(call.Arg(0)))
		}
		return value.Contains(call.Node) && program.IsSlice(value.Type()) || call.Assignee().IsSame(sliced(value))
	}
	return call.Func().Body().All().Any(func(value program.Node) bool {
		isReturned := value.IsIn(edge.ReturnStmt_Results) && list.Variable().IsLocal()
		return (isReturned || value.Assignee().IsSame(list)) && value.End() >= call.End() && isCopy(value)
	})
}

// isKept reports whether each copy is also put into a list of them.
func isKept(call program.Call, list program.Node) bool {
	return len(call.Loops()) > 0 && list.Variable().UsesIn(call.Loops()[0].Node).Any(func(use program.Node) bool {
		use = use.Whole()
		return use.Parent().Call().Is("append") && use.Index() > 0 && !use.Parent().Call().IsSpread() || program.Is[*ast.IndexExpr](use.Assignee())
	})
}

// joined finds a function that adds a little to a string, and is called again with the result. In a loop, that is string-build.
func joined(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	for _, n := range line.Nodes().Where(program.Node.IsConcatenation) {
		position := slices.IndexFunc(n.Func().Params(), func(param program.Node) bool { return param.Variable() == n.X().Variable() })
		site := pass.Counts.Of(n.Func().Node)
		if v := site.Operand(position); position >= 0 && v.Size.Accumulates() && isRedone(v) && n.IsIn(edge.ReturnStmt_Results) {
			return engine.Claim{
				At: n, Through: compute.Through(n), Removes: engine.Everything,
				Cause: fmt.Sprintf("%s is the result so far, and all of it is copied to add a little: in %s, at up to %s. %s",
					n.X(), compute.Times(pass, site.Times, "call"), units.Count(float64(v.Size.Max), "byte"), squared),
				Advice: "Have the caller gather the pieces in a strings.Builder.",
			}, true
		}
	}
	return claim, false
}
