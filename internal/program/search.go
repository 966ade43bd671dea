package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program/library"
)

// Collection returns what a loop walks, as its header names it: what it ranges over, the x of len(x), or the head of a linked list.
func (l Loop) Collection() Node {
	if Is[*ast.RangeStmt](l.Node) && !IsInteger(l.X().Type()) {
		return l.X()
	}
	if link := l.Link(); link.Exists() {
		start := l.Child(edge.ForStmt_Init)
		return start.Values().First(func(value Node) bool { return value.Assignee().Variable() == link })
	}
	for _, part := range l.Children(edge.RangeStmt_X, edge.ForStmt_Cond, edge.ForStmt_Init) {
		if length := part.All().CallOf("len"); length.Exists() && !length.IsConstant() {
			return length.Arg(0)
		}
	}
	return Node{}
}

// Link returns the pointer that a loop moves along a linked list, as in p = p.next.
func (l Loop) Link() Variable {
	for _, step := range append(l.Children(edge.ForStmt_Post), l.Body().Statements()...) {
		for _, value := range step.Values() {
			v, from := value.Assignee().Variable(), value.X()
			if call := value.Call(); len(call.Args()) == 0 && call.Exists() {
				from = call.Receiver()
			} else if !value.IsField() {
				continue
			}
			if Is[*ast.ForStmt](l.Node) && step.Op() == token.ASSIGN && v.IsLocal() && (IsPointer(v.Type()) || IsInterface(v.Type())) && from.Variable() == v && Is[*ast.Ident](from) {
				return v
			}
		}
	}
	return Variable{}
}

// Search is a test of each element of a collection against one key. The elements that fail it are passed over.
type Search struct {
	// Element is the side of the Test that comes from the collection, and Key the other.
	Test, Element, Key Node
	// Found is what runs for an element that passes. It does not exist where the test ends the loop from its header.
	Found Node
	// IsOrdering is set if the test is < or its kin, and not one for equality.
	IsOrdering bool
	// IsNarrowed is set if an element has to pass other tests too, and IsWidened if it may pass another instead.
	IsNarrowed, IsWidened bool
}

// vagueness ranks the tests of one condition by how little an index on them would narrow the search.
func (s Search) vagueness() int {
	if s.Key.IsConstant() {
		return 2
	} else if s.IsOrdering {
		return 1
	}
	return 0
}

// Search returns the search that a loop is, if it does nothing else.
func (l Loop) Search() (s Search, ok bool) {
	w := sweep{region: l.Node, isElement: l.IsElement}
	s, ok = w.test(l.Child(edge.ForStmt_Cond), false, true)
	var conditions Nodes
	skipsSome := false
	for _, statement := range l.Body().Statements() {
		condition, branch := statement.Child(edge.IfStmt_Cond), statement.Child(edge.IfStmt_Body)
		skips := len(branch.Statements()) == 1 && branch.Statements()[0].Op() == token.CONTINUE && branch.Statements()[0].target() == l.Node
		if !skips && w.hasElement(condition) {
			conditions = append(conditions, condition)
		}
		switch found, isTest := w.test(condition, !skips, false); {
		case statement.Child(edge.IfStmt_Else).Exists():
			return Search{}, false
		case skips && (found.Key.IsConstant() || found.IsOrdering && !ok && len(l.Exits()) == 0):
			skipsSome = true
		case isTest && skips:
			found.Found, found.IsNarrowed = statement.Sibling(1), found.IsNarrowed || skipsSome || !l.Body().LeavesLoop()
			return found, true
		case isTest && (!ok || s.Key.IsConstant() && s.Found.LeavesLoop()):
			s, s.Found, ok = found, branch, true
			s.IsNarrowed = s.IsNarrowed || skipsSome || !branch.LeavesLoop() && len(l.Exits().Where(branch.Contains)) > 0
		case !isTest && !skips && !l.isStep(statement) && (!branch.LeavesLoop() || statement.HasLoop()):
			return Search{}, false
		}
	}
	return s, ok && conditions.Every(func(condition Node) bool { return condition.Contains(s.Test) || w.isNeedless(condition, s) })
}

// isNeedless reports whether another test of each element only cuts a search short, so that an index could do without it.
func (w sweep) isNeedless(condition Node, s Search) bool {
	if !condition.Parent().Child(edge.IfStmt_Body).LeavesLoop() {
		return false
	} else if other, isTest := w.test(condition, true, false); isTest && other.Key.IsSame(s.Key) {
		return true
	}
	return !s.IsOrdering && !w.parts(condition).Any(w.isFromOutside)
}

// isFromOutside reports whether a node is a variable of the function that stands by itself, and not for the collection.
func (w sweep) isFromOutside(n Node) bool {
	v := n.Variable()
	return Is[*ast.Ident](n) && v.Is(types.LocalVar, types.ParamVar) && !w.region.Contains(v.Definition()) && !n.Around().Any(w.isElement)
}

// isMixed reports whether an expression works a value from outside into the element, so that no index can be made beforehand.
// A sum can be undone.
func (w sweep) isMixed(n Node) bool {
	return w.parts(n).Any(func(part Node) bool {
		isOperand := part.IsIn(edge.CallExpr_Args) || Is[*ast.BinaryExpr](part.Parent()) && !part.Parent().HasOp(token.ADD, token.SUB)
		return isOperand && w.hasElement(part.Parent()) && !w.hasElement(part) && w.parts(part).Any(w.isFromOutside)
	})
}

// LeavesLoop reports whether a block ends in a break, or in the end of the call.
func (n Node) LeavesLoop() bool {
	return n.EndsTheCall() || n.Statements().Last().Op() == token.BREAK
}

// isStep reports whether a statement of a loop only names the element, or moves on to the next.
func (l Loop) isStep(statement Node) bool {
	switch {
	case statement.Op() == token.DEFINE:
		return !statement.HasLoop()
	case statement.HasOp(token.INC, token.DEC, token.ASSIGN):
		return statement.Targets().Every(func(n Node) bool { return Is[*ast.Ident](n) && n.Variable().IsLocal() }) &&
			statement.Values().Every(func(n Node) bool {
				return Is[*ast.Ident](n) || l.Link().Exists() && n.Assignee().Variable() == l.Link()
			})
	}
	return false
}

// IsElement reports whether a node names the element of the pass.
func (l Loop) IsElement(n Node) bool {
	if v := n.Variable(); Is[*ast.Ident](n) && v.Exists() {
		return v == l.Link() || v == l.Child(edge.RangeStmt_Value).Variable() || IsMap(l.X().Type()) && v == l.Child(edge.RangeStmt_Key).Variable()
	}
	index := n.Y()
	if call := n.Call(); call.Receiver().Exists() && len(call.Args()) == 1 {
		index = call.Arg(0)
	} else if !Is[*ast.IndexExpr](n) {
		return false
	}
	counter := l.Counter()
	if step := l.Body().Statements().Last(); !counter.Exists() && step.HasOp(token.INC, token.DEC) {
		counter = step.Targets()[0].Variable()
	}
	return counter.Exists() && index.Variable() == counter
}

// Search returns the search that a call of slices.Contains or its kin makes. With a function, that has to compare with one key.
func (c Call) Search() (s Search, ok bool) {
	if !c.Has(library.Searches) && !c.Target().findsByTest() {
		return s, false
	} else if !IsFunc(c.Arg(1).Type()) {
		return Search{Test: c.Node, Element: c.Arg(0), Key: c.Arg(1)}, true
	}
	fn := Func{c.Arg(1).Unparen()}
	w := sweep{region: fn.Node, isElement: func(n Node) bool { return n.Variable().Exists() && n.Variable() == fn.Params().At(0).Variable() }}
	return w.test(fn.onlyResult(), true, false)
}

// findsByTest reports whether a function is kin to slices.IndexFunc: it only walks its first parameter until its second gives true.
func (f Func) findsByTest() bool {
	params, loops := f.Params(), f.Body().All().Where(func(n Node) bool { return n.Loop().Exists() })
	if len(params) != 2 || len(loops) != 1 || !IsFunc(params[1].Type()) {
		return false
	}
	loop := loops[0].Loop()
	only := loop.Body().Statements().At(0)
	test := only.Child(edge.IfStmt_Cond).Call()
	callsMore := slices.ContainsFunc(f.Body().All().Calls(), func(call Call) bool { return call.Node != test.Node && !call.Is("len", "new") })
	return !callsMore && loop.Collection().Variable() == params[0].Variable() && len(loop.Body().Statements()) == 1 && !only.Child(edge.IfStmt_Else).Exists() &&
		test.Fun().Variable() == params[1].Variable() && loop.IsElement(test.Arg(0)) && only.Child(edge.IfStmt_Body).LeavesLoop()
}

// onlyResult returns the x of a function that is just "return x".
func (f Func) onlyResult() Node {
	if statements := f.Body().Statements(); len(statements) == 1 && Is[*ast.ReturnStmt](statements[0]) {
		return statements[0].Values().At(0)
	}
	return Node{}
}

// sweep is code that runs for each element.
type sweep struct {
	region    Node
	isElement func(Node) bool
}

// test finds a comparison that an element must pass for a condition to have some value. With inHeader, the end of the collection may give that value too.
func (w sweep) test(condition Node, value, inHeader bool) (s Search, ok bool) {
	condition = condition.Unparen()
	x, y := condition.X(), condition.Y()
	switch call := condition.Call(); {
	case condition.Op() == token.NOT:
		return w.test(x, !value, inHeader)
	case condition.HasOp(token.LAND, token.LOR):
		first, isFirst := w.test(x, value, inHeader)
		second, isSecond := w.test(y, value, inHeader)
		if isFirst && (!isSecond || first.vagueness() <= second.vagueness()) {
			first, second = second, first
		}
		needsBoth := value == (condition.Op() == token.LAND)
		second.IsWidened = second.IsWidened || !needsBoth && isFirst && isSecond
		if needsBoth && w.hasElement(x) && w.hasElement(y) {
			// Order helps with the two ends of a range, but not with another property.
			if second.IsNarrowed = true; second.IsOrdering && (!isFirst || !isSecond || !first.Key.IsSame(second.Key) && !first.Element.IsSame(second.Element)) {
				return s, false
			}
		}
		return second, isFirst && isSecond || (isFirst || isSecond) && (inHeader || needsBoth)
	case condition.IsOrdering():
		s.IsOrdering = true
	case condition.HasOp(token.EQL, token.NEQ) && value == (condition.Op() == token.EQL):
	case value && call.comparesForEquality():
		operands := append(Nodes{call.Receiver()}.Where(Node.Exists), call.Args()...)
		x, y = operands.At(0), operands.At(1)
	default:
		return s, false
	}
	if !w.hasElement(x) {
		x, y = y, x
	}
	s.Test, s.Element, s.Key = condition, x, y
	return s, w.hasElement(x) && y.Exists() && !y.IsNil() && !w.hasElement(y) && !w.varies(y) && !w.isMixed(x)
}

// comparesForEquality reports whether a call can give true only if two operands, or like parts of them, are equal.
func (c Call) comparesForEquality() bool {
	if c.Has(library.Equates) {
		return true
	}
	result := c.Target().onlyResult().Unparen()
	for result.Op() == token.LAND {
		result = result.X()
	}
	x, y := result.X(), result.Y()
	if call := result.Call(); call.Has(library.Equates) {
		x, y = call.Arg(0), call.Arg(1)
	} else if result.Op() != token.EQL {
		return false
	}
	return x.IsField() && x.Object() == y.Object() || x.Variable().IsLocal() && y.Variable().IsLocal()
}

// parts returns the nodes of an expression, and of the values that the region gives to the names in it.
func (w sweep) parts(n Node) Nodes {
	all := n.All()
	for i := 0; i < len(all); i++ {
		if name := all[i].Definition(); Is[*ast.Ident](all[i]) && w.region.Contains(name) && !name.Parent().IsIn(edge.ForStmt_Init) {
			all = append(all, name.Parent().Values().Where(func(value Node) bool { return !slices.Contains(all, value) }).each()...)
		}
	}
	return all
}

func (all Nodes) each() (nodes Nodes) {
	for _, n := range all {
		nodes = append(nodes, n.All()...)
	}
	return nodes
}

func (w sweep) hasElement(n Node) bool { return w.parts(n).Any(w.isElement) }

// varies reports whether an expression mentions something that changes from one pass to the next.
func (w sweep) varies(n Node) bool {
	return w.parts(n).Any(func(part Node) bool {
		v := part.Variable()
		return v.Exists() && (v == w.region.Loop().Counter() || v.UsesIn(w.region).Any(Node.IsWritten))
	})
}
