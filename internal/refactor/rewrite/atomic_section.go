package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// makeAtomic rewrites one critical section. It may change the integer once and read it once, in
// either order, and apart from that touch only what no other goroutine can see.
func (s *site) makeAtomic(held section, guarded *types.Var, atomicType string) error {
	tooMuch := fmt.Errorf("the section on line %d does more than one atomic operation can", s.line(held.lock.Node().Pos()))
	var write ast.Stmt
	var target, operand, read ast.Expr
	operator, writeAt, readAt := token.ILLEGAL, -1, -1
	for i, statement := range held.statements {
		changed, op, by := s.change(statement)
		if v, _ := s.accessed(changed); v == guarded {
			if write != nil || by != nil && !s.isUnshared(by, nil) {
				return tooMuch
			}
			write, target, operator, operand, writeAt = statement, changed, op, by, i
			continue
		}
		var access ast.Expr
		for _, use := range s.usesIn(guarded, statement) {
			if read != nil {
				return tooMuch
			}
			read, readAt = qualified(use).Node().(ast.Expr), i
			access = read
		}
		if !s.isPrivateStatement(statement, access) {
			return tooMuch
		}
	}
	for _, access := range []ast.Expr{target, read} {
		if _, holder := s.accessed(access); access != nil && held.holder != nil && (s.text(holder) != s.text(held.holder) || !s.isSameThroughout(holder)) {
			return fmt.Errorf("the section on line %d may lock one struct and change another", s.line(held.lock.Node().Pos()))
		}
	}
	if write == nil && read == nil || write != nil && read != nil && writeAt != readAt+1 && writeAt != readAt-1 {
		return tooMuch
	}
	if _, name := s.callOf(held.lock.Node().(*ast.ExprStmt).X); write != nil && lockMethod(name) == "RLock" {
		return fmt.Errorf("the section on line %d writes under a read lock", s.line(held.lock.Node().Pos()))
	}
	if _, returns := held.statements[max(readAt, 0)].(*ast.ReturnStmt); returns && readAt < writeAt {
		return tooMuch
	}
	// The operand is evaluated where the read is, so that statement must not be what gives it its value.
	if assign, ok := held.statements[max(readAt, 0)].(*ast.AssignStmt); ok && read != nil && operand != nil && readAt < writeAt &&
		slices.ContainsFunc(assign.Lhs, func(name ast.Expr) bool { return hasName(operand, s.text(name)) }) {
		return tooMuch
	}
	text, ok := s.atomicOperation(target, operator, operand, read, readAt < writeAt, guarded.Type(), atomicType)
	if !ok {
		return tooMuch
	}
	s.remove(held.lock.Node())
	s.remove(held.unlock.Node())
	if read == nil {
		s.replace(write, text)
		return nil
	}
	if write != nil {
		s.remove(write)
	}
	s.replace(read, text)
	return nil
}

// atomicOperation returns the call that does the write, as an expression with the value that the read saw.
func (s *site) atomicOperation(target ast.Expr, operator token.Token, operand, read ast.Expr, readsFirst bool, t types.Type, atomicType string) (string, bool) {
	convert := func(to, text string) string {
		if t.String() == strings.ToLower(atomicType) {
			return text
		}
		return to + "(" + text + ")"
	}
	amount := "1"
	if operand != nil {
		if amount = s.text(operand); !s.isConstant(operand) || has[*ast.Ident](operand, nil) {
			amount = convert(strings.ToLower(atomicType), amount)
		}
	}
	isSum, undo := oneOf(operator.String(), "++ += -- -="), " - "
	delta := amount
	if operator == token.DEC || operator == token.SUB_ASSIGN {
		if delta, undo = "-"+amount, " + "; strings.ContainsAny(amount, " +-*/") {
			delta = "-(" + amount + ")"
		}
		if isBasic(t, types.IsUnsigned) {
			delta = fmt.Sprintf("^%s(%s - 1)", strings.ToLower(atomicType), amount)
		}
	}
	switch {
	case target == nil:
		return convert(t.String(), s.text(read)+".Load()"), true
	case operator == token.ASSIGN && read == nil:
		return s.text(target) + ".Store(" + amount + ")", true
	case operator == token.ASSIGN && readsFirst:
		return convert(t.String(), s.text(target)+".Swap("+amount+")"), true
	case !isSum:
		return "", false
	}
	text := s.text(target) + ".Add(" + delta + ")"
	if read == nil {
		return text, true
	}
	if readsFirst {
		if strings.ContainsAny(amount, " +-*/") {
			amount = "(" + amount + ")"
		}
		text += undo + amount
		if _, isOperand := s.cursor(read).Parent().Node().(ast.Expr); isOperand && convert("", text) == text {
			text = "(" + text + ")"
		}
	}
	return convert(t.String(), text), true
}

// isSameThroughout reports whether an expression names the same struct all through a section.
func (s *site) isSameThroughout(holder ast.Expr) bool {
	if selector, ok := holder.(*ast.SelectorExpr); ok {
		return !is[*types.Pointer](s.typeOf(holder)) && s.isSameThroughout(selector.X)
	}
	v := s.varOf(holder)
	return v != nil && (!is[*types.Pointer](v.Type()) || !slices.ContainsFunc(s.uses[v], s.isWritten) && !slices.ContainsFunc(s.uses[v], s.isAddressed))
}

// isPrivateStatement matches a return, or an assignment to the function's own variables, of values that are unshared.
func (s *site) isPrivateStatement(statement ast.Stmt, read ast.Expr) bool {
	unshared := func(expr ast.Expr) bool { return s.isUnshared(expr, read) }
	switch statement := statement.(type) {
	case *ast.ReturnStmt:
		return all(statement.Results, unshared)
	case *ast.AssignStmt:
		return all(statement.Rhs, unshared) && all(statement.Lhs, func(name ast.Expr) bool { return s.isPrivate(s.varOf(name)) || s.Info.Defs[asIdent(name)] != nil })
	}
	return false
}

func asIdent(expr ast.Expr) *ast.Ident {
	name, _ := expr.(*ast.Ident)
	return name
}

// isUnshared reports whether an expression is made only of constants, the function's own variables, and the
// one read, which it always evaluates. It cannot panic, since the write may have moved into it.
func (s *site) isUnshared(expr, read ast.Expr) bool {
	if expr == read || s.isConstant(expr) || s.Info.Types[expr].IsNil() {
		return true
	}
	switch expr := expr.(type) {
	case *ast.Ident:
		return s.isPrivate(s.varOf(expr)) || s.isFixed(s.varOf(expr))
	case *ast.ParenExpr:
		return s.isUnshared(expr.X, read)
	case *ast.BinaryExpr:
		if oneOf(expr.Op.String(), "/ % << >>") && !s.isConstant(expr.Y) || oneOf(expr.Op.String(), "&& ||") || !is[*types.Basic](s.typeOf(expr.X)) {
			return false
		}
		return s.isUnshared(expr.X, read) && s.isUnshared(expr.Y, read)
	case *ast.CallExpr:
		_, name := s.callOf(expr)
		return (s.converted(expr) != nil || oneOf(name, "len fmt.Sprint fmt.Sprintf strconv.Itoa")) && all(expr.Args, func(arg ast.Expr) bool {
			t := s.typeOf(arg)
			return (is[*types.Basic](t) && !s.hasMethods(t) || name == "len" && is[*types.Slice](t)) && s.isUnshared(arg, read)
		})
	}
	return false
}

// change returns the parts of a statement that assigns to one variable.
func (s *site) change(statement ast.Stmt) (target ast.Expr, operator token.Token, operand ast.Expr) {
	switch statement := statement.(type) {
	case *ast.IncDecStmt:
		target, operator = statement.X, statement.Tok
	case *ast.AssignStmt:
		if len(statement.Lhs) == 1 {
			target, operator, operand = statement.Lhs[0], statement.Tok, statement.Rhs[0]
		}
		if sum, ok := operand.(*ast.BinaryExpr); ok && operator == token.ASSIGN && sum.Op == token.ADD && s.text(sum.X) == s.text(target) {
			operator, operand = token.ADD_ASSIGN, sum.Y
		}
	}
	return target, operator, operand
}
