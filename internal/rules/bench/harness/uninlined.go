package harness

import (
	"fmt"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/alloc"
)

// NotInlined blames the toolchain for what follows from a call in a b.Loop loop, which Go 1.24 and 1.25 never inline.
func NotInlined(call program.Call, effect string) engine.Claim {
	claim := engine.Claim{
		Cause:      fmt.Sprintf("%s, and the toolchain is the cause: %s is not inlined, because this Go release inlines no call that is written in a b.Loop loop.", effect, call.Fun()),
		Advice:     "Leave the code as it is. Measure with Go 1.26 or later, or with a loop over b.N, to see what its other callers pay.",
		Evidence:   []program.Step{call.Step("called here")},
		IsArtefact: true,
	}
	claim.Assume(call.Target().CanBeInlined(), call.Fun().String()+" is short enough to be inlined elsewhere")
	return claim
}

// uninlinedCall returns the call in the benchmark's loop whose inlining would keep what a cost allocates on the stack.
func uninlinedCall(pass *engine.Pass, cost *attribute.Cost, chain program.Chain) program.Call {
	if pass.UninlinedLoop.File == "" || !fitsOnStack(cost) {
		return program.Call{}
	}
	file := pass.Model.File(pass.UninlinedLoop.File)
	calls := file.FuncOn(pass.UninlinedLoop.Line).Top().All().Where(program.Node.IsInBLoop).Calls()
	if calls == nil {
		calls = file.Root().All().Where(program.Node.IsInBLoop).Calls() // the loop is in a helper
	}
	for _, call := range calls {
		target, isRangedOver := call.Target(), call.IsIn(edge.RangeStmt_X) && program.IsFunc(call.Type())
		makesResult := chain.End == program.EndReturned && target.Exists() && chain.Last.Func() == target ||
			call == cost.Call() && program.IsPointer(call.Type()) && cost.Routine() == "" && len(cost.Sizes) == 1 &&
				cost.Where(func(p attribute.Part) bool { return p.Inner.Function != cost.Callee }).Allocs == 0
		switch {
		case call.Callee == nil || call.IsDynamic() || target.CanBeInlined().IsNo():
		case makesResult && (isRangedOver || call.Flow().Avoids(program.Kept|program.Boxed).IsYes()),
			chain.End == program.EndIterator && isRangedOver && chain.Last.Around().Any(func(n program.Node) bool { return n == call.Parent() }),
			// Inlined, the function would see what its interface holds.
			chain.End == program.EndInterfaceCall && chain.Via == call && chain.IsInterface && chain.Last.Func() == target:
			return call
		}
	}
	return program.Call{}
}

func fitsOnStack(cost *attribute.Cost) bool {
	if cost.Nodes().Any(func(n program.Node) bool {
		return n.IsCopy() || n.IsConcatenation() || n.Call().Is("make") && len(n.Call().Args()) > 1 && !n.Call().Args().Last().IsConstant()
	}) {
		return cost.Largest() <= alloc.StackBuffer
	}
	return cost.Largest() <= alloc.LargestStackObject
}
