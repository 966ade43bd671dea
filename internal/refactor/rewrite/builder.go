package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// useBuilder turns += on a string in a loop into a strings.Builder. A builder only ever appends,
// so String gives the variable's value at any moment, at no cost.
func useBuilder(s *site) error {
	assign, ok := s.at.Node().(*ast.AssignStmt)
	if !ok || s.appended(assign) == nil || len(loopsAround(s.at)) == 0 {
		return errNoMatch
	}
	v := s.varOf(assign.Lhs[0])
	loops := slices.DeleteFunc(loopsAround(s.at), func(loop inspector.Cursor) bool { return s.isLocal(v) && within(loop.Node(), v.Pos()) })
	if len(loops) == 0 {
		return errNoMatch
	}
	loop := loops[len(loops)-1]
	s.propose("build %s in a strings.Builder", s.brief(assign.Lhs[0]))
	switch {
	case !s.isLocal(v):
		return errors.New("it is not a local variable, so other code may read it while the loop runs")
	case !s.isPrivate(v):
		return errors.New("a closure or a pointer refers to it")
	case !isKind(v.Type(), types.String):
		return errors.New("its type is not string itself")
	case hasGoto(enclosingFunc(s.at)):
		return errors.New("the function uses goto")
	}
	s.subject = s.defs[v].Node()
	if d, ok := s.declarationOf(v); ok && d.alone && s.becomeBuilder(v, d) == nil {
		return nil
	}
	s.edits = nil
	return s.buildInLoop(v, loop)
}

// appended returns what "s += a + b" or "s = s + a + b" adds to a string, or nil.
func (s *site) appended(assign *ast.AssignStmt) []ast.Expr {
	if len(assign.Lhs) != 1 || !isBasic(s.typeOf(assign.Lhs[0]), types.IsString) {
		return nil
	}
	var operands []ast.Expr
	rest := assign.Rhs[0]
	for sum, ok := rest.(*ast.BinaryExpr); ok && !s.isConstant(sum); sum, ok = rest.(*ast.BinaryExpr) {
		operands, rest = slices.Insert(operands, 0, sum.Y), sum.X
	}
	switch {
	case assign.Tok == token.ADD_ASSIGN:
		return slices.Insert(operands, 0, rest)
	case assign.Tok == token.ASSIGN && s.text(rest) == s.text(assign.Lhs[0]):
		return operands
	}
	return nil
}

// becomeBuilder changes the variable's type, which reads best.
func (s *site) becomeBuilder(v *types.Var, d declaration) error {
	text := fmt.Sprintf("var %s %s.Builder", v.Name(), s.pkg("strings"))
	switch {
	case d.value == nil || s.isEmptyString(d.value):
		s.replace(d.statement.Node(), text)
	case hasName(d.value, v.Name()):
		return errors.New("its first value is that of another variable of the same name")
	default:
		s.splice(d.statement.Node().Pos(), d.value.Pos(), text+"\n"+v.Name()+".WriteString(")
		s.splice(d.value.End(), d.statement.Node().End(), ")")
	}
	return s.redirect(v, v.Name(), s.uses[v])
}

func (s *site) isEmptyString(expr ast.Expr) bool {
	_, ok := expr.(*ast.BasicLit)
	return ok && len(s.text(expr)) == len(`""`)
}

// buildInLoop keeps the variable, and lets a builder stand in for it while the loop runs.
func (s *site) buildInLoop(v *types.Var, loop inspector.Cursor) error {
	fn, labelled := enclosingFunc(loop), withLabel(loop)
	returns, branches := s.jumpsOf(labelled)
	isResult := v.Kind() == types.ResultVar
	switch {
	case len(branches) > 0:
		return errors.New("a jump out of the loop would miss the end of it")
	case isResult && (has[*ast.DeferStmt](fn.Node(), nil) || slices.ContainsFunc(returns, isBare)):
		return errors.New("it is a named result, which a bare return or a recovered panic would show half built")
	}
	name := s.local("builder")
	s.insertBefore(labelled.Node(), fmt.Sprintf("var %s %s.Builder\n%[1]s.WriteString(%[3]s)", name, s.pkg("strings"), v.Name()))
	body := bodyOf(fn.Node()).List
	isUsedLater := isResult || slices.ContainsFunc(s.uses[v], func(use inspector.Cursor) bool { return use.Node().Pos() > loop.Node().End() })
	if isUsedLater && body[len(body)-1] != labelled.Node() {
		s.insertAfter(loop.Node(), fmt.Sprintf("%s = %s.String()", v.Name(), name))
	}
	return s.redirect(v, name, s.usesIn(v, loop.Node()))
}

func isBare(r *ast.ReturnStmt) bool { return len(r.Results) == 0 }

// redirect rewrites uses of the string as uses of the builder.
func (s *site) redirect(v *types.Var, builder string, uses []inspector.Cursor) error {
	var rewritten token.Pos
	for _, use := range uses {
		if use.Node().Pos() < rewritten {
			continue // the second s of s = s + x
		}
		if !s.isWritten(use) {
			if call, name := s.callOf(use.Parent().Node()); name == "len" {
				s.replace(call, builder+".Len()")
			} else {
				s.replace(use.Node(), builder+".String()")
			}
			continue
		}
		assign, ok := use.Parent().Node().(*ast.AssignStmt)
		if !ok || len(assign.Lhs) != 1 || !inList(use.Parent()) {
			return fmt.Errorf("line %d assigns it in a way that a builder cannot", s.line(use.Node().Pos()))
		}
		switch operands, value := s.appended(assign), assign.Rhs[0]; {
		case operands != nil:
			s.write(assign, v, builder, operands)
			rewritten = operands[0].Pos()
		case s.mentions(value, v):
			return fmt.Errorf("line %d changes it other than by appending", s.line(assign.Pos()))
		case s.isEmptyString(value):
			s.replace(assign, builder+".Reset()")
		default:
			s.splice(assign.Pos(), value.Pos(), builder+".Reset()\n"+builder+".WriteString(")
			s.splice(value.End(), value.End(), ")")
		}
	}
	return nil
}

// write edits only the text between the operands, which may have edits of their own.
func (s *site) write(assign *ast.AssignStmt, v *types.Var, builder string, operands []ast.Expr) {
	if !s.keepsItsOrder(operands) || len(operands) > 1 && slices.ContainsFunc(operands, func(e ast.Expr) bool { return s.mentions(e, v) }) {
		s.splice(assign.Pos(), operands[0].Pos(), builder+".WriteString(")
		s.splice(assign.End(), assign.End(), ")")
		return
	}
	from, closing := assign.Pos(), ""
	for _, operand := range operands {
		method, inner, end := ".WriteString(", operand, ")"
		if source := s.converted(operand); source != nil && !s.isConstant(operand) {
			switch t := s.typeOf(source); {
			case isKind(t, types.Rune):
				method, inner = ".WriteRune(", source
			case isKind(t, types.Byte):
				// string(b) is the UTF-8 of that code point, which above 127 is not the byte.
				method, inner, end = ".WriteRune(rune(", source, "))"
			case isByteSlice(t):
				method, inner = ".Write(", source
			}
		}
		s.splice(from, inner.Pos(), closing+builder+method)
		from, closing = inner.End(), end+"\n"
	}
	s.splice(from, assign.End(), closing[:len(closing)-1])
}
