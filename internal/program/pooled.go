package program

import (
	"go/ast"
	"slices"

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

// poolOf returns the package's own sync.Pool that a call of one of its methods uses, or nil.
func poolOf(call Call, method string) any {
	if v := call.Receiver().Variable(); call.Is("sync.(*Pool)."+method) && v.Exists() && !v.IsLocal() && !IsPointer(v.Type()) && v.Definition().isInternal().IsYes() {
		return v.Var
	}
	return nil
}
