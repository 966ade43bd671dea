package program

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ssa"
)

// isForPool reports whether a value becomes an interface only to be put in a sync.Pool, which does not look at it.
func (m *Model) isForPool(boxed *ssa.MakeInterface) bool {
	return !slices.ContainsFunc(*boxed.Referrers(), func(use ssa.Instruction) bool {
		switch use := use.(type) {
		case *ssa.DebugRef:
			return false
		case *ssa.Return:
			fn := m.nodeAt(use.Parent().Pos()).Around().First(Is[*ast.FuncLit])
			return !IsNamed(fn.Parent().Parent().Type(), "sync.Pool")
		case ssa.CallInstruction:
			callee := m.calleeOf(use.Common()).object
			return callee == nil || nameOf(callee) != "sync.(*Pool).Put"
		}
		return true
	})
}

// HidesItsGrowth asks whether a local slice's function cannot tell at which append it moves to a new array.
// That takes a second reference to the old one, and an element that is overwritten.
func (v Variable) HidesItsGrowth() Answer {
	flow := v.Flow()
	_, isChanged := flow.First(Changed)
	if !isChanged && v.Uses().Where(Node.IsWritten).Every(func(write Node) bool { return write.Parent().Grown().Exists() }) {
		return yes
	}
	return Each(slices.Concat(v.Uses(), flow.Aliases().Where(v.Owner().Contains)), func(use Node) Answer {
		isOld := use.IsIn(edge.RangeStmt_X) && v.UsesIn(use.Parent()).Any(Node.IsWritten)
		if use.Variable() != v || isOld || use.IsIn(edge.IndexExpr_X) && Is[*ast.UnaryExpr](use.Parent().Address()) {
			return use.no("what %s refers to depends on when %s grows", use, v.Name())
		}
		return yes
	})
}

// EqualsItself reports whether every value of a type does, so that it can be deleted as a key. A NaN does not.
func EqualsItself(t types.Type) bool {
	return !anyPart(t, false, func(part types.Type) bool { return Has(part, types.IsFloat|types.IsComplex) || IsInterface(part) })
}

// poolOf returns the package's own sync.Pool that a call of one of its methods uses, or nil.
func poolOf(call Call, method string) any {
	if v := call.Receiver().Variable(); call.Is("sync.(*Pool)."+method) && v.Exists() && !v.IsLocal() && !IsPointer(v.Type()) && v.Definition().isInternal().IsYes() {
		return v.Var
	}
	return nil
}
