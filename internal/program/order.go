package program

import (
	"go/ast"
	"go/token"
	"maps"

	"golang.org/x/tools/go/ast/edge"
)

// results holds the variables and fields that a call's results have reached. A struct that has such a field is false.
type results map[Variable]bool

// fill adds what a statement assigns to, or takes the address of. An error only says whether to go on.
func (r results) fill(statement Node, skipsElements bool) {
	targets := statement.Targets()
	if Is[*ast.RangeStmt](statement) {
		targets = statement.Children(edge.RangeStmt_Key, edge.RangeStmt_Value)
	} else if !Is[*ast.ForStmt](statement) {
		for _, address := range statement.All().Where(func(n Node) bool { return Is[*ast.UnaryExpr](n) && n.Op() == token.AND }) {
			targets = append(targets, address.X())
		}
	}
	for _, target := range targets {
		if IsError(target.Type()) || skipsElements && target.All().Any(Is[*ast.IndexExpr]) || !target.Base().Variable().Exists() {
			continue
		}
		r[target.Base().Variable()] = true
		for outer := target.Base().X(); outer.Exists(); outer = outer.X() {
			if v := outer.Variable(); v.Exists() && !r[v] {
				r[v] = false
			}
		}
	}
}

// usedIn returns the first name in a node that holds a result.
func (r results) usedIn(n Node) Node {
	return n.All().First(func(name Node) bool {
		isWhole, has := r[name.Variable()]
		return has && Is[*ast.Ident](name) && (isWhole || !name.Whole().IsIn(edge.SelectorExpr_X) && !name.Whole().Parent().IsField())
	})
}

// spread follows the results through the statements of a region that begin between two positions.
func (r results) spread(region Node, from, to token.Pos, skipsElements bool) {
	for _, n := range region.All() {
		source := n
		if Is[*ast.RangeStmt](n) {
			source = n.X()
		} else if !Is[*ast.AssignStmt](n) && !Is[*ast.ValueSpec](n) && !Is[*ast.ExprStmt](n) {
			continue
		}
		if n.Pos() >= from && n.Pos() < to && (r.usedIn(source).Exists() || r.decides(n, region).Exists()) {
			r.fill(n, skipsElements)
		}
	}
}

// decides returns a result that decides whether a node runs.
func (r results) decides(n, within Node) Node {
	for _, around := range n.Around() {
		if around.Syntax() == within.Syntax() {
			break
		}
		if test := around.Child(edge.IfStmt_Cond, edge.SwitchStmt_Tag, edge.ForStmt_Cond); r.usedIn(test).Exists() && !test.Contains(n) {
			return r.usedIn(test)
		}
	}
	return Node{}
}

// NeedsNothingOf asks whether a call could be made without the results of an earlier one in its function.
// It follows variables and fields. It does not know what the two do to the world outside, or through pointers.
func (c Call) NeedsNothingOf(earlier Call) Answer {
	if !c.Exists() || !earlier.Exists() || c.Func() != earlier.Func() {
		return Answer{}
	}
	r, body := results{}, c.Func().Body()
	r.fill(earlier.Statement(), false)
	r.spread(body, earlier.Statement().End(), c.Statement().Pos(), false)
	return r.spare(c, body, "line %d", earlier.Place().Line)
}

func (r results) spare(c Call, within Node, format string, args ...any) Answer {
	if used := r.usedIn(c.Node); used.Exists() {
		return Answer{No, used.Step("needs %s, from "+format, append([]any{used.Whole()}, args...)...)}
	} else if used := r.decides(c.Node, within); used.Exists() {
		return Answer{No, used.Step("depends on %s, from "+format, append([]any{used.Whole()}, args...)...)}
	}
	return Answer{Truth: Yes}
}

// NeedsNoEarlierPass is NeedsNothingOf for the same call in the earlier passes of a loop.
func (c Call) NeedsNoEarlierPass(loop Loop) Answer {
	if !c.Exists() || !loop.Contains(c.Node) {
		return Answer{}
	}
	exit, unchained := c.acrossPasses(loop)
	if exit.Exists() && unchained.IsYes() {
		return Answer{No, exit.Step("the result decides whether there is another pass")}
	}
	return unchained
}

// IsRetriedBy reports whether a loop makes the same call until its result is good.
func (c Call) IsRetriedBy(loop Loop) bool {
	exit, unchained := c.acrossPasses(loop)
	varying := results{}
	varying.fill(loop.Node, false)
	varying.fill(loop.Child(edge.ForStmt_Init), false)
	varying.spread(loop.Body(), 0, c.Statement().Pos(), false)
	return exit.Exists() && unchained.IsYes() && !varying.usedIn(c.Node).Exists()
}

// acrossPasses returns where a call's result ends a loop, and whether the next pass does without it otherwise.
func (c Call) acrossPasses(loop Loop) (exit Node, unchained Answer) {
	r, body := results{}, loop.Body()
	r.fill(c.Statement(), true)
	r.spread(body, c.Statement().End(), body.End(), true)
	r.spread(loop.Child(edge.ForStmt_Post), 0, body.End(), true)
	exit = r.endsLoop(loop)
	maps.DeleteFunc(r, func(v Variable, _ bool) bool {
		return body.Contains(v.Definition()) || Is[*ast.RangeStmt](loop.Node) && loop.Contains(v.Definition())
	})
	r.spread(body, body.Pos(), c.Statement().Pos(), true)
	return exit, r.spare(c, loop.Parent(), "the pass before")
}

// endsLoop returns a statement that leaves a loop once the results are good. Giving up on a failure is no such thing.
func (r results) endsLoop(loop Loop) Node {
	returns, branches := loop.Body().Jumps()
	return append(returns, branches...).First(func(exit Node) bool {
		last := exit.Values().Last()
		if Is[*ast.BranchStmt](exit) && exit.Op() != token.BREAK || Is[*ast.ReturnStmt](exit) && IsError(last.Type()) && !last.IsNil() {
			return false
		}
		succeeded := exit.Around().Any(func(n Node) bool {
			return loop.Contains(n) && n.Child(edge.IfStmt_Cond).All().Any(func(test Node) bool { return test.Op() == token.EQL && IsError(test.X().Type()) && test.Y().IsNil() })
		})
		isBare := Is[*ast.ReturnStmt](exit) && !last.Exists()
		return succeeded || len(exit.Branches(loop.Body())) == 0 || !isBare && r.decides(exit, loop.Node).Exists()
	})
}

// ReadsBody asks whether the function reads the body of the response that a call gives, to its end. It is No if
// the response stays in the function, which at most closes the body.
func (c Call) ReadsBody() Answer {
	response := c.Statement().Targets().At(0)
	if !IsNamed(response.Type(), "net/http.Response") || !response.Variable().IsLocal() {
		return Answer{}
	}
	answer := Answer{No, c.Step("nothing reads %s.Body", response)}
	for _, use := range response.Variable().UsesIn(c.Func().Node) {
		switch field := use.Parent(); {
		case use.IsWritten() || field.IsField() && (field.Y().Text() != "Body" || field.Parent().Y().Text() == "Close"):
		case field.Parent().Call().Is("io.ReadAll", "io.Copy", "io/ioutil.ReadAll"):
			return Answer{Truth: Yes}
		default:
			answer = Answer{}
		}
	}
	return answer
}
