package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// results holds the variables and fields that a call's results have reached. A struct that has such a field is false.
type results struct {
	in   map[Variable]bool
	call Call
	// loop is set if the question is about its passes.
	loop Loop
	// isWary also counts what a call may leave behind it, and may read from there.
	isWary bool
}

// doubting answers by what is certain. If only what is possible stands in the way, the answer is unknown.
func (c Call) doubting(loop Loop, ask func(results) Answer) Answer {
	answer := ask(results{map[Variable]bool{}, c, loop, false})
	if !answer.IsYes() {
		return answer
	} else if answer = ask(results{map[Variable]bool{}, c, loop, true}); answer.IsNo() {
		return Answer{Witness: answer.Witness}
	}
	return answer
}

// targetsOf returns what a statement assigns to, or takes the address of.
func targetsOf(statement Node) Nodes {
	if Is[*ast.RangeStmt](statement) {
		return statement.Children(edge.RangeStmt_Key, edge.RangeStmt_Value)
	}
	targets := statement.Targets()
	for _, address := range statement.All() {
		if Is[*ast.UnaryExpr](address) && address.Op() == token.AND && !Is[*ast.ForStmt](statement) {
			targets = append(targets, address.X())
		}
	}
	return targets
}

// fill adds what a statement sets. An error only says whether to go on.
func (r results) fill(statement Node) {
	for _, target := range targetsOf(statement) {
		if IsError(target.Type()) || r.isOwnElement(target) || !target.Base().Variable().Exists() {
			continue
		}
		r.in[target.Base().Variable()] = true
		for outer := target.Base().X(); outer.Exists(); outer = outer.X() {
			if v := outer.Variable(); v.Exists() && !r.in[v] {
				r.in[v] = false
			}
		}
	}
	if r.isWary && !statement.Loop().Exists() {
		for _, call := range statement.All().Calls() {
			for _, left := range call.leaves() {
				if v := left.Base().Variable(); v.Exists() && !IsError(left.Type()) && !r.isOwnElement(left) {
					r.in[v] = true
				}
			}
		}
	}
}

// isOwnElement reports whether a target is an element that only one pass of the loop touches.
func (r results) isOwnElement(target Node) bool {
	element := target.All().First(Is[*ast.IndexExpr])
	index := element.Child(edge.IndexExpr_Index)
	return r.loop.Contains(element) && !index.IsConstant() && !r.loop.All().Any(func(other Node) bool {
		return Is[*ast.IndexExpr](other) && other.X().IsSame(element.X()) && !other.Child(edge.IndexExpr_Index).IsSame(index)
	})
}

// callees returns the user's functions that the calls in a node may run, and those that they call.
func (n Node) callees() (functions Nodes) {
	const steps = 3
	for _, call := range n.All().Calls() {
		if call.Callee == nil {
			for _, literal := range call.Fun().Origins().Where(Is[*ast.FuncLit]) {
				functions = append(functions, literal.Reach(steps-1)...)
			}
		}
	}
	return append(functions, n.Reach(steps)[1:]...)
}

// leaves returns what a call may set besides its results: what it is given to fill, and what its callees share with others.
func (c Call) leaves() (left Nodes) {
	fills := func(i int) bool {
		// A library fills what it takes as any, as Scan and Decode do.
		if c.Callee != nil && !c.Target().IsOwn() {
			params := c.Callee.Signature().Params()
			return params.Len() > 0 && IsPointer(c.Arg(i).Type()) && len(c.Operands()) == 0 && isAny(params.At(min(i, params.Len()-1)).Type())
		}
		param := c.Target().Params().At(i).Variable()
		return param.Exists() && param.UsesIn(c.Target().Node).Any(func(use Node) bool {
			return use.IsIn(edge.IndexExpr_X, edge.StarExpr_X) && use.Parent().IsWritten() ||
				use.IsIn(edge.CallExpr_Args) && !use.Parent().Call().Target().IsOwn() && slices.Contains(use.Parent().Call().leaves(), use)
		})
	}
	for i, arg := range c.Args() {
		if fills(i) || isAny(arg.Type()) && c.Callee != nil && !c.Target().IsOwn() && len(c.Operands()) == 0 {
			left = append(left, arg)
		}
	}
	if c.Callee != nil && !c.Target().IsOwn() && !c.IsDynamic() {
		return left
	}
	for _, fn := range c.callees() {
		for _, statement := range fn.All().Where(func(n Node) bool { return Is[*ast.AssignStmt](n) || Is[*ast.CallExpr](n) }) {
			left = append(left, targetsOf(statement).Where(func(target Node) bool {
				root := target.Root()
				isFresh := fn.Contains(root.Definition()) && (root.Is(types.LocalVar, types.ResultVar) || !target.Base().IsField())
				return !isFresh && statement.Op() != token.ADD_ASSIGN
			})...)
		}
	}
	return left
}

func isAny(t types.Type) bool {
	if list, ok := t.(*types.Slice); ok {
		t = list.Elem()
	}
	face, ok := t.Underlying().(*types.Interface)
	return ok && face.Empty()
}

// usedIn returns the first name in a node that holds a result.
func (r results) usedIn(n Node) Node {
	names := n.All()
	if r.isWary && n.Exists() {
		names = append(names, n.callees().each().Where(func(name Node) bool { return !name.IsWritten() && !name.IsIn(edge.KeyValueExpr_Key) })...)
	}
	return names.First(func(name Node) bool {
		isWhole, has := r.in[name.Variable()]
		return has && Is[*ast.Ident](name) && (isWhole || !name.Whole().IsIn(edge.SelectorExpr_X) && !name.Whole().Parent().IsField())
	})
}

// spread follows the results through the statements of a region that begin between two positions.
func (r results) spread(region Node, from, to token.Pos) {
	for _, n := range region.All() {
		source := n
		if Is[*ast.RangeStmt](n) {
			source = n.X()
		} else if !Is[*ast.AssignStmt](n) && !Is[*ast.ValueSpec](n) && !Is[*ast.ExprStmt](n) {
			continue
		}
		if n.Pos() >= from && n.Pos() < to && (r.usedIn(source).Exists() || r.decides(n, region).Exists()) {
			r.fill(n)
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
		} else if test.Contains(r.call.Node) && !test.Contains(n) && !IsError(r.call.Type()) {
			return r.call.Node
		}
	}
	return Node{}
}

// NeedsNothingOf asks whether a call could be made without the results of an earlier one in its function.
// It follows variables and fields, and is unknown if one may reach it through a callee, or may end the function
// first. It does not know what the two do to the world outside.
func (c Call) NeedsNothingOf(earlier Call) Answer {
	if !c.Exists() || !earlier.Exists() || c.Func() != earlier.Func() {
		return Answer{}
	}
	body, first, line := c.Func().Body(), earlier.Statement(), earlier.Place().Line
	returns, _ := body.Jumps()
	returns = returns.Where(func(exit Node) bool { return exit.Pos() >= earlier.End() && exit.End() <= c.Pos() })
	if earlier.isTested(c.Node, token.NEQ) || returns.Any(func(exit Node) bool { return earlier.isTested(exit, token.EQL) }) {
		return Answer{No, c.Step("depends on whether line %d fails", line)}
	}
	return earlier.doubting(Loop{}, func(r results) Answer {
		r.fill(first)
		r.spread(body, earlier.End(), c.Statement().Pos())
		// A call that gives only an error is there for what it checks or does.
		guard := returns.First(func(exit Node) bool {
			return r.decides(exit, body).Exists() || IsError(earlier.Type()) && len(targetsOf(first)) < 2 && earlier.isTested(exit, token.NEQ)
		})
		if r.isWary && guard.Exists() {
			return Answer{No, c.Step("is made only if line %d allows it", line)}
		}
		return r.spare(c, body, "line %d", line)
	})
}

// isTested reports whether a node is in the body of an if that compares the call's error with nil, in one way.
func (c Call) isTested(n Node, operator token.Token) bool {
	failure := c.Statement().Targets().Last()
	return n.Around().Any(func(block Node) bool {
		return block.IsIn(edge.IfStmt_Body) && block.Pos() > c.Pos() && block.Parent().Child(edge.IfStmt_Cond).All().Any(func(test Node) bool {
			return test.Op() == operator && test.Y().IsNil() && IsError(test.X().Type()) && (test.X().IsSame(failure) || test.X().Contains(c.Node))
		})
	})
}

func (r results) spare(c Call, within Node, format string, args ...any) Answer {
	needs, depends := "needs", "depends on"
	if r.isWary {
		needs, depends = "may need", "may depend on"
	}
	if used := r.usedIn(c.Node); used.Exists() {
		at := used
		if !c.Contains(used) {
			at = c.Node
		}
		return Answer{No, at.Step(needs+" %s, from "+format, append([]any{used.Whole()}, args...)...)}
	} else if used := r.decides(c.Node, within); used.Exists() {
		return Answer{No, used.Step(depends+" %s, from "+format, append([]any{used.Whole()}, args...)...)}
	}
	return Answer{Truth: Yes}
}

// NeedsNoEarlierPass is NeedsNothingOf for the same call in the earlier passes of a loop.
func (c Call) NeedsNoEarlierPass(loop Loop) Answer {
	const goesOn = "the result decides whether there is another pass"
	if !c.Exists() || !loop.Contains(c.Node) {
		return Answer{}
	} else if loop.Child(edge.ForStmt_Cond).Contains(c.Node) {
		return Answer{No, c.Step(goesOn)}
	}
	return c.doubting(loop, func(r results) Answer {
		exit, unchained := r.acrossPasses()
		if exit.Exists() && unchained.IsYes() {
			return Answer{No, exit.Step(goesOn)}
		}
		return unchained
	})
}

// IsRetriedBy reports whether a loop makes the same call until its result is good.
func (c Call) IsRetriedBy(loop Loop) bool {
	exit, unchained := results{in: map[Variable]bool{}, call: c, loop: loop}.acrossPasses()
	varying := results{in: map[Variable]bool{}}
	varying.fill(loop.Node)
	varying.fill(loop.Child(edge.ForStmt_Init))
	varying.spread(loop.Body(), 0, c.Statement().Pos())
	return exit.Exists() && unchained.IsYes() && !varying.usedIn(c.Node).Exists()
}

// acrossPasses returns where the call's result ends the loop, and whether the next pass does without it otherwise.
func (r results) acrossPasses() (exit Node, unchained Answer) {
	c, loop, body := r.call, r.loop, r.loop.Body()
	r.fill(c.Statement())
	r.spread(body, c.End(), body.End())
	r.spread(loop.Child(edge.ForStmt_Post), 0, body.End())
	exit = r.endsLoop(loop)
	maps.DeleteFunc(r.in, func(v Variable, _ bool) bool {
		return body.Contains(v.Definition()) || Is[*ast.RangeStmt](loop.Node) && loop.Contains(v.Definition())
	})
	r.spread(body, body.Pos(), c.Statement().Pos())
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
		isBare := Is[*ast.ReturnStmt](exit) && !last.Exists() && !r.isWary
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
