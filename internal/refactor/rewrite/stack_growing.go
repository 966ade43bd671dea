package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// largestStackStart is lower than largestStackBuffer, since every call clears this one.
const largestStackStart = 2 << 10

// startOnStack gives a slice that grows by append, and that no other code sees, a constant capacity to begin with.
// Past that, append moves it to the heap as before.
func (s *site) startOnStack() error {
	v := s.grown(s.at.Node())
	d, ok := s.declarationOf(v)
	if !ok || !d.alone || !s.isPrivate(v) || s.Largest == 0 || s.Largest > largestStackStart {
		return errNoMatch
	}
	size := s.sizeOf(v.Type().Underlying().(*types.Slice).Elem())
	from, isEmpty := s.emptyStart(v)
	if size == 0 || !isEmpty && !s.startsSmall(d.value, s.stackCapacity(size)) || !all(s.uses[v], s.hidesCapacity) {
		return errNoMatch
	}
	s.propose("start %s with room on the stack", v.Name())
	s.subject = s.defs[v].Node()
	if s.mayRecurse() {
		return errRecursive
	}
	for _, use := range s.uses[v] {
		if use.ParentEdgeKind() == edge.RangeStmt_X && slices.ContainsFunc(s.usesIn(v, use.Parent().Node()), s.isWritten) {
			return errors.New("a loop changes it as it ranges over it, and what that sees depends on when it grows")
		}
	}
	s.replace(d.statement.Node(), fmt.Sprintf("%s := make(%s, 0, %d)", v.Name(), s.text(from.typ), s.stackCapacity(size)))
	return nil
}

// grown returns the x of "x = append(x, …)" or "x = strconv.AppendInt(x, …)", or nil.
func (s *site) grown(node ast.Node) *types.Var {
	assign, ok := node.(*ast.AssignStmt)
	if !ok || len(assign.Lhs) != 1 || assign.Tok != token.ASSIGN {
		return nil
	}
	call, name := s.callOf(assign.Rhs[0])
	v := s.varOf(assign.Lhs[0])
	if name != "append" && !strings.HasPrefix(name, "strconv.Append") && name != "unicode/utf8.AppendRune" ||
		v == nil || s.varOf(call.Args[0]) != v || !is[*types.Slice](v.Type()) {
		return nil
	}
	return v
}

// startsSmall matches make([]T, 0, n), with a constant n below the limit.
func (s *site) startsSmall(value ast.Expr, limit int64) bool {
	call, name := s.callOf(value)
	return name == "make" && len(call.Args) == 3 && s.isZero(call.Args[1]) && s.isConstant(call.Args[2]) &&
		constant.Compare(s.Info.Types[call.Args[2]].Value, token.LSS, constant.MakeInt64(limit))
}

// hidesCapacity reports whether a use of a slice gives the same whatever its capacity, and whether or not it is nil.
func (s *site) hidesCapacity(use inspector.Cursor) bool {
	v, parent := s.varOf(use.Node().(ast.Expr)), use.Parent()
	isShortened := func(node ast.Node) bool {
		assign, ok := node.(*ast.AssignStmt)
		if !ok || len(assign.Lhs) != 1 || s.varOf(assign.Lhs[0]) != v {
			return false
		}
		slice, ok := assign.Rhs[0].(*ast.SliceExpr)
		return ok && s.varOf(slice.X) == v && (slice.High == nil || s.isShortOfLength(slice))
	}
	switch use.ParentEdgeKind() {
	case edge.AssignStmt_Lhs:
		return s.grown(parent.Node()) == v || isShortened(parent.Node())
	case edge.SliceExpr_X:
		return isShortened(parent.Parent().Node())
	case edge.IndexExpr_X:
		return !s.isAddressed(parent)
	case edge.RangeStmt_X:
		return true
	case edge.CallExpr_Args:
		call, name := s.callOf(parent.Node())
		if s.grown(parent.Parent().Node()) == v && call.Args[0] == use.Node() || name == "len" {
			return true
		}
		// A callee that only reads must not hand it back, or reach past its length.
		f := s.newFlow(!oneOf(name, "sort.Ints sort.Strings sort.Float64s slices.Sort slices.Reverse copy"))
		isSource := name == "append" && call.Args[0] != use.Node()
		return name != "cap" && (isSource || !is[*types.Slice](s.typeOf(call))) && f.value(use) == nil && all(f.holders, func(holder *types.Var) bool {
			return all(s.uses[holder], func(use inspector.Cursor) bool {
				_, name := s.callOf(use.Parent().Node())
				return name != "cap" && use.ParentEdgeKind() != edge.SliceExpr_X
			})
		})
	}
	return false
}
