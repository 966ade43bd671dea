package rewrite

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/inspector"
)

// count is how many passes a loop makes, as code that can stand just before it.
type count struct {
	// prelude, if not empty, is a statement that the rest needs. condition holds if there is a pass at all.
	prelude, size, condition string
	// source is the part of the loop that the count comes from.
	source ast.Node
	// isFixed is set if the count is the same wherever it is computed.
	isInt, isFixed, isPositive, mayBeNegative bool
}

func (c count) times(n int) count {
	switch {
	case n > 1 && c.mayBeNegative:
		c.size = fmt.Sprintf("%d*(%s)", n, c.size)
	case n > 1:
		c.size = fmt.Sprintf("%d*%s", n, c.size)
	}
	return c
}

func bodyOfLoop(loop inspector.Cursor) *ast.BlockStmt {
	if ranged, ok := loop.Node().(*ast.RangeStmt); ok {
		return ranged.Body
	}
	return loop.Node().(*ast.ForStmt).Body
}

var errNoCount = errors.New("the code does not say how many passes the loop makes")

func (s *site) countOf(loop inspector.Cursor) (count, error) {
	ranged, ok := loop.Node().(*ast.RangeStmt)
	if !ok {
		return s.countOfFor(loop)
	}
	t := s.typeOf(ranged.X)
	switch {
	case isBasic(t, types.IsInteger):
		return s.countUpTo(loop, ranged.X)
	case !is[*types.Slice](t) && !is[*types.Map](t) && !is[*types.Array](t) && !isKind(t, types.String):
		return count{}, errNoCount
	}
	c := count{source: ranged.X, isInt: true, isFixed: s.isFixed(s.varOf(ranged.X)) && !is[*types.Map](t)}
	collection := s.text(ranged.X)
	// The expression may be costly or have effects, so it must still be evaluated just once.
	if has[*ast.CallExpr](ranged.X, nil) || has[*ast.CompositeLit](ranged.X, nil) || !s.isInert(ranged.X) {
		collection = s.local("items")
		c.prelude = collection + " := " + s.text(ranged.X)
		s.replace(ranged.X, collection)
	}
	c.size, c.condition = "len("+collection+")", "len("+collection+") > 0"
	if isKind(t, types.String) {
		c.size = s.pkg("unicode/utf8") + ".RuneCountInString(" + collection + ")"
	}
	return c, nil
}

// countOfFor takes loops that count up or down by one.
func (s *site) countOfFor(loop inspector.Cursor) (count, error) {
	header := loop.Node().(*ast.ForStmt)
	init, hasInit := header.Init.(*ast.AssignStmt)
	condition, hasCondition := header.Cond.(*ast.BinaryExpr)
	step, hasStep := header.Post.(*ast.IncDecStmt)
	if !hasInit || !hasCondition || !hasStep || init.Tok != token.DEFINE || len(init.Lhs) != 1 {
		return count{}, errNoCount
	}
	i, low, high := s.varOf(init.Lhs[0]), init.Rhs[0], condition.Y
	isInclusive := condition.Op == token.LEQ || condition.Op == token.GEQ
	isUp := step.Tok == token.INC && (condition.Op == token.LSS || condition.Op == token.LEQ)
	isDown := step.Tok == token.DEC && (condition.Op == token.GTR || condition.Op == token.GEQ)
	if s.varOf(condition.X) != i || s.varOf(step.X) != i || !isBasic(i.Type(), types.IsInteger) || !isUp && !isDown ||
		s.mentions(high, i) || s.changesIn(header.Body, condition) || !s.isStable(i) {
		return count{}, errNoCount
	}
	if isDown {
		low, high = high, low
	}
	if last, ok := high.(*ast.BinaryExpr); ok && isInclusive && last.Op == token.SUB && s.text(last.Y) == "1" && isKind(i.Type(), types.Int) {
		high, isInclusive = last.X, false
	}
	if s.isZero(low) && !isInclusive || isInclusive && s.text(low) == "1" {
		return s.countUpTo(loop, high)
	}
	if !isKind(i.Type(), types.Int) || !s.isInert(low) || !s.isInert(high) {
		return count{}, errNoCount
	}
	c := count{source: condition, isInt: true, mayBeNegative: true}
	c.size, c.condition = s.text(high)+"-"+s.operand(low), s.text(low)+" < "+s.text(high)
	if s.isZero(low) {
		c.size = s.text(high)
	}
	if isInclusive {
		c.size, c.condition = c.size+"+1", s.text(low)+" <= "+s.text(high)
	}
	return c, s.runsToItsEnd(loop, high)
}

func (s *site) countUpTo(loop inspector.Cursor, limit ast.Expr) (count, error) {
	if !s.isInert(limit) {
		return count{}, errNoCount
	}
	c := count{size: s.text(limit), condition: s.text(limit) + " > 0", source: limit, isInt: isKind(s.typeOf(limit), types.Int), mayBeNegative: true}
	if call, name := s.callOf(limit); name == "len" {
		c.mayBeNegative, c.isFixed = false, s.isFixed(s.varOf(call.Args[0])) && s.isSettled(limit)
	} else if value := s.Info.Types[limit].Value; value != nil && constant.Sign(value) > 0 {
		c.size, c.mayBeNegative, c.isFixed, c.isPositive = s.operand(limit), false, true, true
	}
	return c, s.runsToItsEnd(loop, limit)
}

// changesIn reports whether a body assigns to anything that a condition reads.
func (s *site) changesIn(body ast.Node, condition ast.Expr) bool {
	return has(condition, func(name *ast.Ident) bool {
		v := s.varOf(name)
		return v != nil && slices.ContainsFunc(s.usesIn(v.Origin(), body), s.isWritten)
	})
}

// isBounded reports whether a number is small, or no larger than something that is in memory already.
func (s *site) isBounded(limit ast.Expr) bool {
	const small = 1 << 16
	if value := s.Info.Types[limit].Value; value != nil {
		return constant.Compare(value, token.LEQ, constant.MakeInt64(small))
	}
	switch limit := ast.Unparen(limit).(type) {
	case *ast.BinaryExpr:
		return s.isBounded(limit.X) && (limit.Op == token.ADD && s.isBounded(limit.Y) || oneOf(limit.Op.String(), "- /") && s.isConstant(limit.Y))
	case *ast.Ident:
		d, ok := s.declarationOf(s.varOf(limit))
		return ok && d.value != nil && s.isFixed(s.varOf(limit)) && s.isBounded(d.value)
	}
	call, name := s.callOf(limit)
	return name == "len" || name == "min" && slices.ContainsFunc(call.Args, s.isBounded)
}

// runsToItsEnd guards against a count that comes from input. A decoder that is told of a
// billion items stops at the first that is missing, and must not make room for them all.
func (s *site) runsToItsEnd(loop inspector.Cursor, limit ast.Expr) error {
	if s.isBounded(limit) {
		return nil
	}
	body := bodyOfLoop(loop)
	panics := func(node ast.Node) bool {
		return has(node, func(statement *ast.ExprStmt) bool { return s.leaves(statement) })
	}
	returns, branches := s.jumpsOf(s.cursor(body))
	mayStop := len(returns)+len(branches) > 0 || panics(body)
	for callee := range s.reach(false, body) {
		mayStop = mayStop || panics(callee)
	}
	// An index out of range stops it too. That is a plan where panics are recovered, and likely where the count has a wire's type.
	isPlanned := !isKind(s.typeOf(limit), types.Int) || len(s.uses[types.Universe.Lookup("recover")]) > 0
	mayStop = mayStop || isPlanned && (has[*ast.IndexExpr](body, nil) || has[*ast.SliceExpr](body, nil) || has(body, s.isRealCall))
	if mayStop {
		return fmt.Errorf("the loop can stop early, so %s may be far more than it ever needs", s.brief(limit))
	}
	return nil
}
