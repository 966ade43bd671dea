package program

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program/library"
)

// Statement returns the innermost statement or declaration of variables that holds the node.
func (n Node) Statement() Node {
	return n.Around().First(func(outer Node) bool { return Is[ast.Stmt](outer) || Is[*ast.ValueSpec](outer) })
}

// Statements returns those of a block or a clause.
func (n Node) Statements() Nodes {
	return n.Children(edge.BlockStmt_List, edge.CaseClause_Body, edge.CommClause_Body)
}

// IsListed reports whether the node is a statement beside which others can stand.
func (n Node) IsListed() bool {
	return n.IsIn(edge.BlockStmt_List, edge.CaseClause_Body, edge.CommClause_Body)
}

// Sibling returns the statement that stands so many places after this one.
func (n Node) Sibling(distance int) Node {
	if !n.IsListed() {
		return Node{}
	}
	return n.Parent().Statements().At(n.Index() + distance)
}

// WithLabel returns a statement with its labels.
func (n Node) WithLabel() Node {
	for n.IsIn(edge.LabeledStmt_Stmt) {
		n = n.Parent()
	}
	return n
}

// Targets returns what a statement assigns to or declares.
func (n Node) Targets() Nodes {
	return n.Children(edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.ValueSpec_Names)
}

// Values returns what a statement assigns or returns.
func (n Node) Values() Nodes {
	return n.Children(edge.AssignStmt_Rhs, edge.ValueSpec_Values, edge.ReturnStmt_Results)
}

// Assignee returns the expression that a plain assignment or a declaration gives this value to.
func (n Node) Assignee() Node {
	parent := n.Parent()
	if !n.IsIn(edge.ValueSpec_Values) && (!n.IsIn(edge.AssignStmt_Rhs) || !parent.HasOp(token.ASSIGN, token.DEFINE)) || len(parent.Targets()) != len(parent.Values()) {
		return Node{}
	}
	return parent.Targets()[n.Index()]
}

// IsBlank reports whether the node is the name _.
func (n Node) IsBlank() bool { return Is[*ast.Ident](n) && n.Text() == "_" }

// Added returns the operands that "s += a + b" or "s = s + a + b" puts at the end of a string.
func (n Node) Added() (operands Nodes) {
	if len(n.Targets()) != 1 || len(n.Values()) != 1 || !IsString(n.Targets()[0].Type()) {
		return nil
	}
	rest := n.Values()[0]
	for ; Is[*ast.BinaryExpr](rest) && !rest.IsConstant(); rest = rest.Child(edge.BinaryExpr_X) {
		operands = append(Nodes{rest.Child(edge.BinaryExpr_Y)}, operands...)
	}
	switch {
	case n.Op() == token.ADD_ASSIGN:
		return append(Nodes{rest}, operands...)
	case n.Op() == token.ASSIGN && rest.IsSame(n.Targets()[0]):
		return operands
	}
	return nil
}

// Grown returns the call in "x = append(x, …)", or in the same with a function such as strconv.AppendInt.
func (n Node) Grown() Call {
	call := n.Values().At(0).Call()
	if n.Op() == token.ASSIGN && len(n.Targets()) == 1 && (call.Is("append") || call.Has(library.Appends)) && call.Arg(0).IsSame(n.Targets()[0]) {
		return call
	}
	return Call{}
}

// Branches returns the blocks and clauses around the node that run only sometimes, innermost first, out to the given node or its function.
func (n Node) Branches(within Node) (branches Nodes) {
	for inner := n; inner.Exists() && inner != within && !Is[*ast.FuncLit](inner.Parent()); inner = inner.Parent() {
		if inner.IsIn(edge.IfStmt_Body, edge.IfStmt_Else) && Is[*ast.BlockStmt](inner) {
			branches = append(branches, inner)
		} else if inner.IsIn(edge.CaseClause_Body, edge.CommClause_Body) {
			branches = append(branches, inner.Parent())
		}
	}
	return branches
}

// Jumps returns the return statements in a region, and the branch statements that lead out of it.
func (n Node) Jumps() (returns, branches Nodes) {
	home := n.Func()
	for _, jump := range n.All() {
		if Is[*ast.ReturnStmt](jump) && jump.Func() == home {
			returns = append(returns, jump)
		} else if Is[*ast.BranchStmt](jump) && !n.Contains(jump.target()) {
			branches = append(branches, jump)
		}
	}
	return returns, branches
}

// target returns the statement that a branch statement refers to.
func (n Node) target() Node {
	if label := n.Child(edge.BranchStmt_Label); label.Exists() {
		return label.Definition().Parent()
	}
	return n.Around().First(func(outer Node) bool {
		return outer.Loop().Exists() || n.Op() != token.CONTINUE && (Is[*ast.SwitchStmt](outer) || Is[*ast.TypeSwitchStmt](outer) || Is[*ast.SelectStmt](outer))
	})
}

// EndsTheCall reports whether nothing of its function runs after a statement, a block or a clause, apart from what was deferred.
func (n Node) EndsTheCall() bool {
	if last := n.Statements().Last(); last.Exists() {
		_, branches := n.Jumps()
		return len(branches) == 0 && last.EndsTheCall()
	}
	call := n.Child(edge.ExprStmt_X).Call()
	return Is[*ast.ReturnStmt](n) || call.Is("panic") || call.Has(library.Exits)
}

// Exchange is one send or receive.
type Exchange struct {
	Node
	Channel Node
	Sends   bool
}

// Exchanges returns the sends and receives among some nodes, and those of any select statement among them.
func (all Nodes) Exchanges() (found []Exchange) {
	for _, n := range all {
		switch {
		case Is[*ast.SendStmt](n):
			found = append(found, Exchange{n, n.Child(edge.SendStmt_Chan), true})
		case n.Op() == token.ARROW, Is[*ast.RangeStmt](n) && IsChan(n.X().Type()):
			found = append(found, Exchange{n, n.X(), false})
		case Is[*ast.SelectStmt](n):
			for _, clause := range n.Child(edge.SelectStmt_Body).Statements() {
				found = append(found, clause.Child(edge.CommClause_Comm).All().Exchanges()...)
			}
		}
	}
	return found
}

// AwaitsWork reports whether a receive heads a loop with no end of its own, as a worker's does. One that follows a send awaits an answer.
func (x Exchange) AwaitsWork() bool {
	if x.Sends || Is[*ast.RangeStmt](x.Node) || len(x.Loops()) == 0 {
		return Is[*ast.RangeStmt](x.Node)
	}
	loop := x.Loops()[0]
	return Is[*ast.ForStmt](loop.Node) && !loop.Child(edge.ForStmt_Post).Exists() && !loop.IsBenchmark() && !loop.Body().All().Any(func(n Node) bool {
		return Is[*ast.SendStmt](n) && n.End() < x.Pos() && len(n.Branches(loop.Node)) == 0
	})
}
