package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
)

// copyOperands copies what a branch prints or puts into an error. A string can always be
// copied. A slice or a struct can be if it is only printed, which keeps nothing.
func (s *site) copyOperands() error {
	var operands []ast.Expr
	call, name := s.callOf(s.at.Node())
	isPrinted := call == s.at.Node() && prints(s.funcOf(call)) && !call.Ellipsis.IsValid()
	switch literal, _ := s.at.Node().(*ast.CompositeLit); {
	case isPrinted:
		operands = call.Args[min(s.funcOf(call).Signature().Params().Len()-1, len(call.Args)):]
	case call == s.at.Node() && oneOf(name, "errors.New panic"):
		operands = call.Args
	case literal != nil && is[*types.Struct](s.typeOf(literal)):
		for _, element := range literal.Elts {
			if field, ok := element.(*ast.KeyValueExpr); ok {
				element = field.Value
			}
			operands = append(operands, element)
		}
	}
	var names []string
	for _, operand := range operands {
		root := operand
		for slice, ok := root.(*ast.SliceExpr); ok; slice, ok = root.(*ast.SliceExpr) {
			root = slice.X
		}
		if v := s.varOf(root); s.isLocal(v) && s.branchAround(s.at, v).Valid() && s.copyOperand(operand, v, isPrinted) {
			names = append(names, v.Name())
		}
	}
	if names == nil {
		return errNoMatch
	}
	s.propose("give the branch a copy of %s, so that the original need not escape", strings.Join(names, " and "))
	if isDelayed(s.at) || !all(operands, func(operand ast.Expr) bool { return s.isInert(operand) }) {
		return errors.New("the original might change between the copy and its use")
	}
	if isPrinted && strings.HasSuffix(name, "f") {
		format := s.Info.Types[call.Args[len(call.Args)-len(operands)-1]].Value
		if format == nil || regexp.MustCompile(`%[^a-zA-Z%]*[#p]`).MatchString(constant.StringVal(format)) {
			return errors.New("the format may show an address, or tell nil from empty")
		}
	}
	return nil
}

func (s *site) copyOperand(operand ast.Expr, v *types.Var, isPrinted bool) bool {
	t := s.typeOf(operand)
	slice, _ := t.(*types.Slice)
	pointer, _ := t.(*types.Pointer)
	switch {
	case isKind(t, types.String) && s.since("go1.18"):
		s.replace(operand, s.pkg("strings")+".Clone("+s.text(operand)+")")
	case isKind(t, types.String):
		s.replace(operand, "string([]byte("+s.text(operand)+"))")
	case !isPrinted || s.hasMethods(t):
		return false
	case slice != nil && is[*types.Basic](slice.Elem()) && typeName(slice.Elem()) == "":
		s.replace(operand, fmt.Sprintf("append(%s{}, %s...)", t, s.text(operand)))
	case pointer != nil && is[*types.Struct](pointer.Elem()) && s.isNotNil(v, s.branchAround(s.at, v)):
		first := statementsOf(s.branchAround(s.at, v).Node())[0]
		if _, isSimple := first.(*ast.ReturnStmt); !within(first, operand.Pos()) || !isSimple && s.at.Parent().Node() != first ||
			has(first, func(call *ast.CallExpr) bool { return !within(call, operand.Pos()) && !s.isInertCall(call) }) {
			return false // the struct might change between the copy and the printing
		}
		name := s.local(v.Name() + "Copy")
		s.insertBefore(first, fmt.Sprintf("%s := *%s // only this copy moves to the heap", name, v.Name()))
		s.replace(operand, "&"+name)
	default:
		return false
	}
	return true
}

// isNotNil reports whether a pointer was made here, or has been followed to reach a branch.
func (s *site) isNotNil(v *types.Var, branch inspector.Cursor) bool {
	if !s.isFixed(v) {
		return false
	}
	if s.isMadeHere(v) {
		return true
	}
	choice, ok := branch.Parent().Node().(*ast.IfStmt)
	if !ok {
		return false
	}
	first := choice.Cond
	for logical, ok := first.(*ast.BinaryExpr); ok && (logical.Op == token.LAND || logical.Op == token.LOR); logical, ok = first.(*ast.BinaryExpr) {
		first = logical.X
	}
	isCertain := !has(first, func(b *ast.BinaryExpr) bool { return b.Op == token.LAND || b.Op == token.LOR }) && !has[*ast.FuncLit](first, nil)
	return isCertain && slices.ContainsFunc(s.usesIn(v, first), func(use inspector.Cursor) bool {
		selector, ok := use.Parent().Node().(*ast.SelectorExpr)
		return ok && s.Info.Selections[selector].Kind() == types.FieldVal && is[*types.Basic](s.typeOf(selector))
	})
}
