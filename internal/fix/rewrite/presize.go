package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// presize gives an empty slice or map the size that the loop which fills it will need.
func presize(s *site) error {
	target, isMap := s.filled(s.at.Node())
	if target == nil || len(loopsAround(s.at)) == 0 {
		return errNoMatch
	}
	v, loop := s.varOf(target), loopsAround(s.at)[0]
	if s.isLocal(v) && within(loop.Node(), v.Pos()) {
		return errNoMatch
	}
	start, isEmpty := s.emptyStart(v)
	if !isEmpty && (isMap || s.isSized(v)) {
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
		each, err = s.appendsPerPass(v, loop, count)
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

// isSized reports whether the author has already chosen a capacity.
func (s *site) isSized(v *types.Var) bool {
	d, _ := s.declarationOf(v)
	_, name := s.callOf(d.value)
	return name == "make"
}

func (s *site) isUntouchedBefore(v *types.Var, loop inspector.Cursor) error {
	for _, outer := range loopsAround(loop) {
		if !within(outer.Node(), v.Pos()) {
			return errors.New("nested loops fill it, so no one loop gives the count")
		}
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

// appendsPerPass returns how many elements each pass adds. The slice then ends exactly full, so it shares no room with a later append.
func (s *site) appendsPerPass(v *types.Var, loop inspector.Cursor, count count) (int, error) {
	body := bodyOfLoop(loop)
	returns, branches := s.jumpsOf(s.cursor(body))
	each, isKnown := s.appendsIn(v, body.List)
	isResult := v.Kind() == types.ResultVar
	switch {
	case !isKnown || each == 0 || len(branches) > 0:
		return 0, errors.New("not every pass appends the same number of elements, so the code does not give the count")
	case each > 1 && !count.isInt:
		return 0, errors.New("the count might overflow its type")
	case slices.ContainsFunc(returns, func(r *ast.ReturnStmt) bool { return s.mentions(r, v) || isResult && isBare(r) }),
		isResult && has[*ast.DeferStmt](enclosingFunc(loop).Node(), nil):
		return 0, errors.New("the loop can return it early, when it would be empty instead of nil, or have room to spare")
	}
	for _, use := range s.uses[v] {
		call, name := s.callOf(use.Parent().Node())
		target, _ := s.filled(use.Parent().Node())
		if name == "append" {
			target, _ = s.filled(use.Parent().Parent().Node())
		}
		isOwnAppend := target != nil && s.varOf(target) == v
		slice, _ := use.Parent().Node().(*ast.SliceExpr)
		switch {
		case within(body, use.Node().Pos()) && !isOwnAppend && name != "len" && use.ParentEdgeKind() != edge.IndexExpr_X:
			return 0, fmt.Errorf("line %d lets other code see it while it is being filled", s.line(use.Node().Pos()))
		case name == "cap", slice != nil && slice.High != nil && !s.isShortOfLength(slice.High, v), s.pointsIntoIt(use, body),
			name == "append" && call.Args[0] == use.Node() && !isOwnAppend && use.Parent().ParentEdgeKind() != edge.ReturnStmt_Results:
			return 0, fmt.Errorf("line %d depends on its capacity", s.line(use.Node().Pos()))
		}
	}
	return each, nil
}

// pointsIntoIt reports whether a use takes the address of an element that growing would have left behind.
func (s *site) pointsIntoIt(use inspector.Cursor, body ast.Node) bool {
	return within(body, use.Node().Pos()) && use.ParentEdgeKind() == edge.IndexExpr_X && s.isAddressed(use.Parent())
}

// isShortOfLength matches len(v)-n.
func (s *site) isShortOfLength(expr ast.Expr, v *types.Var) bool {
	difference, ok := expr.(*ast.BinaryExpr)
	return ok && difference.Op == token.SUB && s.text(difference.X) == "len("+v.Name()+")" && s.isConstant(difference.Y)
}

// appendsIn counts the elements that statements append, if that is the same on every path to their end.
func (s *site) appendsIn(v *types.Var, statements []ast.Stmt) (total int, isKnown bool) {
	for _, statement := range statements {
		if !slices.ContainsFunc(s.usesIn(v, statement), func(use inspector.Cursor) bool { return s.isWritten(use) }) {
			continue
		}
		var paths [][]ast.Stmt
		switch statement := statement.(type) {
		case *ast.AssignStmt:
			call, _ := s.callOf(statement.Rhs[0])
			if target, _ := s.filled(statement); target == nil || call.Ellipsis.IsValid() {
				return 0, false
			}
			total += len(call.Args) - 1
			continue
		case *ast.BlockStmt:
			paths = [][]ast.Stmt{statement.List}
		case *ast.IfStmt:
			if statement.Else != nil && (statement.Init == nil || !s.mentions(statement.Init, v)) {
				paths = [][]ast.Stmt{statement.Body.List, {statement.Else}}
			}
		case *ast.SwitchStmt:
			paths = s.clausesOf(statement.Body, statement.Init, v)
		case *ast.TypeSwitchStmt:
			paths = s.clausesOf(statement.Body, statement.Init, v)
		}
		counts := map[int]bool{}
		for _, path := range paths {
			n, ok := s.appendsIn(v, path)
			if !ok {
				return 0, false
			}
			if len(path) == 0 || !s.leaves(path[len(path)-1]) {
				counts[n] = true
			}
		}
		if len(counts) != 1 {
			return 0, false
		}
		for n := range counts {
			total += n
		}
	}
	return total, true
}

// clausesOf returns the paths through a switch, or nil if there are others.
func (s *site) clausesOf(body *ast.BlockStmt, init ast.Stmt, v *types.Var) (paths [][]ast.Stmt) {
	hasDefault := false
	for _, clause := range body.List {
		paths, hasDefault = append(paths, statementsOf(clause)), hasDefault || clause.(*ast.CaseClause).List == nil
	}
	if !hasDefault || has[*ast.BranchStmt](body, nil) || init != nil && s.mentions(init, v) {
		return nil
	}
	return paths
}

// leaves reports whether a statement ends the call.
func (u *unit) leaves(statement ast.Stmt) bool {
	if expr, ok := statement.(*ast.ExprStmt); ok {
		_, name := u.callOf(expr.X)
		return oneOf(name, "panic os.Exit log.Fatal log.Fatalf log.Fatalln log.Panic log.Panicf log.Panicln")
	}
	_, isReturn := statement.(*ast.ReturnStmt)
	return isReturn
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
	if n.prelude != "" {
		text = n.prelude + "\n" + text
	}
	s.insertBefore(statement, text)
	return nil
}
