package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// testMethodIn returns a call of one of some methods of testing.T, by a node or by the user's code near it.
func (n Node) testMethodIn(methods ...string) Call {
	const steps = 3
	for _, call := range n.Reach(steps).each().Calls() {
		if call.Callee != nil && call.Callee.Pkg() != nil && call.Callee.Pkg().Path() == "testing" && slices.Contains(methods, call.Callee.Name()) {
			return call
		}
	}
	return Call{}
}

// OutlivesItsTest asks whether what a setup makes would still be there after the test that called it.
func (c Call) OutlivesItsTest() Answer {
	if call := c.testMethodIn("Cleanup", "TempDir", "Context", "Setenv", "Chdir"); call.Exists() {
		return call.no("t.%s ties this to one test", call.Callee.Name())
	}
	return yes
}

// AsksForDeadline reports whether a test of the package may call t.Deadline, which panics under testing/synctest.
func (p *Package) AsksForDeadline(test string) bool {
	return p.Roots().Any(func(root Node) bool {
		return root.Children(edge.File_Decls).Any(func(n Node) bool {
			return Is[*ast.FuncDecl](n) && Func{n}.Name() == test && n.testMethodIn("Deadline").Exists()
		})
	})
}

// SubtestsStandAlone returns a test's one call of t.Run, and asks whether its subtests could go on after the test function has returned, side by side.
func (f Func) SubtestsStandAlone() (Call, Answer) {
	runs := slices.DeleteFunc(f.All().Calls(), func(c Call) bool { return !c.Is("testing.(*T).Run") })
	if len(runs) != 1 || !Is[*ast.FuncLit](runs[0].Arg(1)) || len(runs[0].Loops()) == 0 || runs[0].Func() != f {
		return Call{}, f.unsure("its subtests are not those of one table")
	}
	run, loops := runs[0], runs[0].Loops()
	body, innermost := run.Arg(1), loops[0]
	isFollowed := run.Around().Any(func(n Node) bool {
		return n.Func() == f && n.Sibling(1).Exists() && !Is[*ast.CaseClause](n)
	})
	switch deferred := f.All().First(func(n Node) bool { return Is[*ast.DeferStmt](n) && n.Func() == f }); {
	case deferred.Exists():
		return run, deferred.no("this would run before the subtests")
	case isFollowed, !run.IsIn(edge.ExprStmt_X):
		return run, run.no("what follows this would run before the subtests")
	case !f.file.Package().Since("go1.22"):
		return run, run.no("before Go 1.22 the subtests would share the loop's variables")
	}
	return run, Each(f.Body().All().Where(Is[*ast.Ident]), func(n Node) Answer {
		switch v := n.Variable(); {
		case !v.IsLocal() || innermost.spans(v.Pos()) || v.IsFixed() && (IsPlain(v.Type()) || IsString(v.Type())):
		case body.Contains(n):
			return n.no("the subtests share %s", n)
		case v.Owner() == f && !isTestState(n) && (innermost.Body().Contains(n) || n.Around().Any(Is[*ast.CompositeLit])):
			return n.unsure("the rows may share %s", n)
		}
		return yes
	}).And(body.MayRunBesideOthers())
}

// AsSetup returns a name that is the same for the calls, in any test, that prepare the same thing. It is "" for a call whose
// operands may differ, and for one that looks like a test's subject or its last check.
func (c Call) AsSetup() string {
	if c.Callee == nil || c.IsDynamic() || c.IsDelayed() || c.Callee.Pkg() == nil || c.Callee.Pkg().Path() == "testing" {
		return ""
	}
	const opening = 3
	results := slices.Collect(c.Callee.Signature().Results().Variables())
	isHelper := IsTest(c.file.model.fset.PositionFor(c.Callee.Pos(), false).Filename) || c.Args().Any(isTestState)
	switch statement := c.Statement(); {
	case c.IsIn(edge.ExprStmt_X):
		if !isHelper || statement.Index() >= opening || !statement.Sibling(1).Exists() {
			return ""
		}
	case !slices.ContainsFunc(results, func(v *types.Var) bool {
		return !IsError(v.Type()) && !IsKind(v.Type(), types.Bool) && (isHelper || !IsBasic(v.Type()))
	}):
		return ""
	}
	name := c.Name
	for _, operand := range append(c.Args(), c.Receiver()) {
		switch {
		case !operand.Exists(), isTestState(operand), IsNamed(operand.Type(), "context.Context"):
		case operand.IsConstant():
			name += " " + operand.Constant().ExactString()
		case operand.All().Any(func(n Node) bool { return n.Variable().IsLocal() }), operand.IsInvariant().IsNo() && !isLiteralAddress(operand):
			return ""
		default:
			name += " " + operand.Text()
		}
	}
	return name
}

func isTestState(n Node) bool { return IsNamed(n.Type(), "testing.T", "testing.TB", "testing.F") }

func isLiteralAddress(n Node) bool {
	return n.Op() == token.AND && Is[*ast.CompositeLit](n.X()) && !n.X().IsInvariant().IsNo()
}
