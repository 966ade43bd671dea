package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// presize gives an empty slice or map the size that the loop which fills it will need.
func presize(s *site) error {
	target, isMap := s.filled(s.at.Node())
	switch field, isField := target.(*ast.SelectorExpr); {
	case len(loopsAround(s.at)) == 0:
		return errNoMatch
	case target == nil:
		return s.growBuilder(loopsAround(s.at)[0])
	case isField && !isMap && s.Info.Selections[field] != nil:
		return s.presizeField(field, loopsAround(s.at)[0])
	}
	v, loop := s.varOf(target), loopsAround(s.at)[0]
	if s.isLocal(v) && within(loop.Node(), v.Pos()) {
		return errNoMatch
	}
	start, isEmpty := s.emptyStart(v)
	if !isEmpty && isMap || s.isSized(v) {
		return errNoMatch
	}
	s.propose("size %s before the loop", s.brief(target))
	if !isEmpty || s.owner(v) != enclosingFunc(s.at) {
		return errors.New("it is not a local variable that starts empty, so others may share its spare room")
	}
	s.subject = s.defs[v].Node()
	if err := s.isUntouchedBefore(v, loop); err != nil {
		return err
	}
	count, err := s.countOf(loop)
	if err != nil {
		return err
	}
	each := 1
	if isMap {
		err = s.mayHintMap(v, loop)
	} else {
		each, err = s.appendsPerPass(v, v, loop, count)
	}
	if err != nil {
		return err
	}
	return s.makeSized(v, start, loop, count.times(each), isMap)
}

// filled returns the x of "x = append(x, …)" or of "x[key] = …" for a map, or nil.
func (s *site) filled(node ast.Node) (target ast.Expr, isMap bool) {
	switch node := node.(type) {
	case *ast.IncDecStmt:
		target = node.X
	case *ast.AssignStmt:
		if call, name := s.callOf(node.Rhs[0]); len(node.Lhs) != 1 {
			return nil, false
		} else if name == "append" && node.Tok == token.ASSIGN && s.text(call.Args[0]) == s.text(node.Lhs[0]) {
			return node.Lhs[0], false
		}
		target = node.Lhs[0]
	}
	if index, ok := target.(*ast.IndexExpr); ok && is[*types.Map](s.typeOf(index.X)) {
		return index.X, true
	}
	return nil, false
}

// start is how an empty slice or map is declared.
type start struct {
	typ ast.Expr
	// value is nil for a variable that starts as nil.
	value ast.Expr
}

func (s *site) emptyStart(v *types.Var) (start, bool) {
	if !s.isLocal(v) {
		return start{}, false
	}
	if v.Kind() == types.ResultVar {
		return start{typ: s.defs[v].Parent().Node().(*ast.Field).Type}, is[*types.Slice](v.Type())
	}
	d, ok := s.declarationOf(v)
	if !ok || d.value == nil || s.Info.Types[d.value].IsNil() {
		return start{typ: d.typ}, ok && is[*types.Slice](v.Type())
	}
	if literal, ok := d.value.(*ast.CompositeLit); ok {
		return start{literal.Type, literal}, len(literal.Elts) == 0
	}
	if call, name := s.callOf(d.value); name == "make" {
		return start{call.Args[0], call}, all(call.Args[1:], s.isZero)
	}
	return start{}, false
}

func (u *unit) isZero(expr ast.Expr) bool {
	return u.isConstant(expr) && u.Info.Types[expr].Value.ExactString() == "0"
}

// isSized reports whether a capacity has been chosen already.
func (s *site) isSized(v *types.Var) bool {
	return v != nil && slices.ContainsFunc(slices.Collect(topLevel(s.at).Preorder((*ast.CallExpr)(nil))), func(c inspector.Cursor) bool {
		call, name := s.callOf(c.Node())
		return name == "make" && s.varOf(assignee(c)) == v && !all(call.Args[1:], s.isZero)
	})
}

func (s *site) isUntouchedBefore(v *types.Var, loop inspector.Cursor) error {
	if err := isOnlyLoop(loop, v); err != nil {
		return err
	}
	for _, use := range s.uses[v] {
		switch {
		case use.Node().Pos() > loop.Node().End():
		case s.isAddressed(use) || enclosingFunc(use) != s.owner(v):
			return errors.New("a closure or a pointer refers to it")
		case use.Node().Pos() < bodyOfLoop(loop).Pos() && use.ParentEdgeKind() != edge.ReturnStmt_Results:
			return fmt.Errorf("line %d uses it before the loop", s.line(use.Node().Pos()))
		}
	}
	return nil
}

// isOnlyLoop checks that a loop runs at most once in a variable's life.
func isOnlyLoop(loop inspector.Cursor, v *types.Var) error {
	if !all(loopsAround(loop), func(outer inspector.Cursor) bool { return within(outer.Node(), v.Pos()) }) {
		return errors.New("nested loops fill it, so no one loop gives the count")
	}
	if hasGoto(enclosingFunc(loop)) {
		return errors.New("the function uses goto")
	}
	return nil
}

// mayHintMap accepts any map that dies with the call. One that outlives it must get a new key on each pass, or it may keep much empty room.
func (s *site) mayHintMap(v *types.Var, loop inspector.Cursor) error {
	assign, ok := s.at.Node().(*ast.AssignStmt)
	if _, branches := s.jumpsOf(s.cursor(bodyOfLoop(loop))); ok && assign.Tok == token.ASSIGN && s.at.Parent().Node() == bodyOfLoop(loop) &&
		len(branches) == 0 && !s.mentions(assign.Rhs[0], v) {
		return nil
	}
	if !all(s.uses[v], func(use inspector.Cursor) bool {
		_, name := s.callOf(use.Parent().Node())
		return use.ParentEdgeKind() == edge.IndexExpr_X || use.ParentEdgeKind() == edge.RangeStmt_X || name == "len" || name == "delete"
	}) {
		return errors.New("not every pass adds a key, so the code does not give the count, and the map outlives the call")
	}
	return nil
}

func (s *site) makeSized(v *types.Var, from start, loop inspector.Cursor, n count, isMap bool) error {
	sized := fmt.Sprintf("make(%s, 0, %s)", s.text(from.typ), n.size)
	if isMap {
		sized = fmt.Sprintf("make(%s, %s)", s.text(from.typ), n.size)
	}
	statement := withLabel(loop).Node()
	if !s.meansTheSameAt(from.typ, statement.Pos()) {
		return errors.New("the name of its type means something else at the loop")
	}
	d, _ := s.declarationOf(v)
	if from.value != nil && !n.mayBeNegative && inList(d.statement) && s.uses[v][0].Node().Pos() > statement.Pos() {
		previous, _ := withLabel(loop).PrevSibling()
		if isNext := previous == d.statement && d.alone; isNext || n.isFixed && s.meansTheSameAt(n.source, d.statement.Node().Pos()) && d.statement.Parent() == withLabel(loop).Parent() {
			if n.prelude != "" {
				s.insertBefore(d.statement.Node(), n.prelude)
			}
			s.replace(from.value, sized)
			return nil
		}
	}
	text := v.Name() + " = " + sized
	if from.value == nil && !n.isPositive || n.mayBeNegative {
		// With no passes, a nil slice must stay nil.
		text = fmt.Sprintf("if %s {\n%s\n}", n.condition, text)
	}
	s.insertBefore(statement, strings.TrimSpace(n.prelude+"\n"+text))
	return nil
}
