package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"math/bits"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// The compiler itself keeps up to 32 bytes on the stack. Far above that, clearing the buffer costs small calls too much.
const smallestStackBuffer, largestStackBuffer = 64, 8 << 10

// madeSlice is a statement that gives a local variable a slice from make.
type madeSlice struct {
	statement inspector.Cursor
	v         *types.Var
	call      *ast.CallExpr
	element   types.Type
	// length is nil if it is the capacity.
	length, capacity ast.Expr
	// declares is set if the statement declares the variable, and shared if it assigns others too.
	declares, shared bool
}

// madeSlice matches the site's node as the make of such a statement.
func (s *site) madeSlice() (m madeSlice, ok bool) {
	call, name := s.callOf(s.at.Node())
	if call != s.at.Node() || name != "make" || len(call.Args) < 2 || !s.isLocal(s.varOf(assignee(s.at))) {
		return m, false
	}
	slice, ok := s.typeOf(call).Underlying().(*types.Slice)
	if !ok {
		return m, false
	}
	m = madeSlice{statement: s.at.Parent(), v: s.varOf(assignee(s.at)), call: call, element: slice.Elem(), capacity: call.Args[len(call.Args)-1]}
	if len(call.Args) == 3 && s.text(call.Args[1]) != s.text(m.capacity) || len(call.Args) == 3 && !s.isInert(m.capacity) {
		m.length = call.Args[1]
	}
	m.declares = s.defs[m.v].Node() == assignee(s.at)
	if assign, ok := m.statement.Node().(*ast.AssignStmt); ok {
		m.shared = len(assign.Lhs) > 1
	} else if d, _ := s.declarationOf(m.v); d.alone {
		m.statement = d.statement
	}
	return m, inList(m.statement) && types.Identical(m.v.Type(), s.typeOf(call))
}

// sizeOf is 0 where a type parameter decides it.
func (s *site) sizeOf(element types.Type) int64 {
	if !madeOf(element, func(t types.Type) bool {
		_, isParameter := types.Unalias(t).(*types.TypeParam)
		return !isParameter && !isKind(t, types.Invalid)
	}) {
		return 0
	}
	return s.Sizes.Sizeof(element)
}

// useStackBuffer cuts a slice of variable size from one of constant size, with the same length and capacity.
// Nothing depends on where that is: if the slice does escape, the compiler puts it on the heap.
func useStackBuffer(s *site) error {
	m, ok := s.madeSlice()
	if !ok {
		return s.startOnStack()
	} else if s.isConstant(m.capacity) || s.Escapes || s.Largest == 0 || s.Largest > largestStackBuffer || s.isFallback(m) {
		return errNoMatch
	}
	s.propose("keep %s on the stack while it is small", m.v.Name())
	size := s.sizeOf(m.element)
	switch {
	case size == 0:
		return errors.New("the size of its elements is not known")
	case m.length != nil && !s.isConstant(m.length):
		return errors.New("both its length and its capacity vary")
	case m.declares && s.shadows(m):
		return fmt.Errorf("the statement uses another %s", m.v.Name())
	case s.mayRecurse():
		return errRecursive
	}
	limit := s.stackCapacity(size)
	init, n := s.once(m.capacity, "size")
	length, condition := n, fmt.Sprintf("%s <= %d", n, limit)
	if m.length != nil {
		length = s.text(m.length)
	}
	// Sizes that make refuses are left to it, so that it panics as before.
	if m.length != nil && !s.isZero(m.length) {
		condition = length + " <= " + n + " && " + condition
	} else if _, name := s.callOf(m.capacity); name != "len" && !isBasic(s.typeOf(m.capacity), types.IsUnsigned) {
		condition = "0 <= " + n + " && " + condition
	}
	typ, sizes := s.text(m.call.Args[0]), n
	if m.length != nil {
		sizes = length + ", " + n
	}
	if init != "" {
		condition = init + "; " + condition
	}
	text := fmt.Sprintf("if %s {\n%s = make(%s, %d)[:%s:%s] // a constant size stays on the stack\n} else {\n%[2]s = make(%[3]s, %[7]s)\n}",
		condition, m.v.Name(), typ, limit, length, n, sizes)
	if m.declares {
		text = fmt.Sprintf("var %s %s\n%s", m.v.Name(), typ, text)
	}
	return s.replaceMake(m, text)
}

// shadows reports whether the statement that declares a variable uses another of the same name.
func (s *site) shadows(m madeSlice) bool {
	return has(m.statement.Node(), func(name *ast.Ident) bool {
		used := s.Info.Uses[name]
		return name.Name == m.v.Name() && used != nil && used.Parent() != nil
	})
}

// replaceMake puts statements in the place of the one that makes the slice, or of its part in "a, b := make(…), make(…)".
func (s *site) replaceMake(m madeSlice, text string) error {
	if !m.shared {
		s.replace(m.statement.Node(), text)
		return nil
	}
	assign := m.statement.Node().(*ast.AssignStmt)
	isNew := func(name ast.Expr) bool { return assign.Tok == token.DEFINE && s.Info.Defs[name.(*ast.Ident)] != nil }
	if !all(assign.Lhs, isNew) || !all(assign.Rhs, func(value ast.Expr) bool { return s.isInert(value) }) {
		return errors.New("the statement does other things at the same moment")
	}
	s.insertBefore(assign, text)
	_, i := s.at.ParentEdge()
	for _, list := range [][]ast.Expr{assign.Lhs, assign.Rhs} {
		if i == 0 {
			s.splice(list[0].Pos(), list[1].Pos(), "")
		} else {
			s.splice(list[i-1].End(), list[i].End(), "")
		}
	}
	return nil
}

// isFallback reports whether a make is the branch for sizes that the other branch has no room for.
func (s *site) isFallback(m madeSlice) bool {
	block := m.statement.Parent()
	if kind := block.ParentEdgeKind(); kind != edge.IfStmt_Else && kind != edge.IfStmt_Body || m.declares {
		return false
	}
	choice := block.Parent().Node().(*ast.IfStmt)
	return has(choice.Cond, func(operand ast.Expr) bool { return s.text(operand) == s.text(m.capacity) }) &&
		has(choice.Cond, func(c *ast.BinaryExpr) bool { return c.Op == token.LEQ || c.Op == token.GTR || c.Op == token.LSS })
}

// stackCapacity is the room for the largest size seen, rounded up to a power of two.
func (s *site) stackCapacity(elementSize int64) int64 {
	return max(int64(1)<<bits.Len64(uint64(max(s.Largest, smallestStackBuffer)-1))/elementSize, 1)
}

var errRecursive = errors.New("the function may call itself, and larger frames would overflow the stack sooner")

func (s *site) mayRecurse() bool {
	top := topLevel(s.at).Node()
	if body := bodyOf(top); body != nil && s.reach(false, body)[top] {
		return true
	}
	// A function value that a closure calls may be the closure itself.
	closure, ok := enclosingFunc(s.at).Node().(*ast.FuncLit)
	return ok && has(closure, func(call *ast.CallExpr) bool { return s.isRealCall(call) && s.funcOf(call) == nil })
}
