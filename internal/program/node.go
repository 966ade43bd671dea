package program

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// Node is a piece of syntax in its place. The zero Node is nothing, and all that is asked of it is nothing too.
type Node struct {
	file   *File
	cursor inspector.Cursor
}

// Nodes are in the order of the source, the outermost first.
type Nodes []Node

// Where returns the nodes that pass a test.
func (all Nodes) Where(test func(Node) bool) Nodes {
	return slices.DeleteFunc(slices.Clone(all), func(n Node) bool { return !test(n) })
}

// First returns the first node that passes a test.
func (all Nodes) First(test func(Node) bool) Node { return all.At(slices.IndexFunc(all, test)) }

// Any reports whether a node passes a test.
func (all Nodes) Any(test func(Node) bool) bool { return slices.ContainsFunc(all, test) }

// Every reports whether all nodes pass a test.
func (all Nodes) Every(test func(Node) bool) bool {
	return !all.Any(func(n Node) bool { return !test(n) })
}

// At returns a node by its index, or nothing.
func (all Nodes) At(i int) Node {
	if i < 0 || i >= len(all) {
		return Node{}
	}
	return all[i]
}

// Last returns the last node, or nothing.
func (all Nodes) Last() Node { return all.At(len(all) - 1) }

// As returns a node's syntax if that is a T, and otherwise nil.
func As[T ast.Node](n Node) T {
	syntax, _ := n.Syntax().(T)
	return syntax
}

// Is reports whether a node's syntax is a T.
func Is[T ast.Node](n Node) bool {
	_, ok := n.Syntax().(T)
	return ok
}

// Exists is false for the zero Node.
func (n Node) Exists() bool { return n.file != nil }

// File returns the file that the node is in.
func (n Node) File() *File { return n.file }

// Syntax is nil for the zero Node.
func (n Node) Syntax() ast.Node {
	if !n.Exists() {
		return nil
	}
	n.file.model.guard.step()
	return n.cursor.Node()
}

// Pos is where the node begins.
func (n Node) Pos() token.Pos {
	if !n.Exists() {
		return token.NoPos
	}
	return n.cursor.Node().Pos()
}

// End is just past the node.
func (n Node) End() token.Pos {
	if !n.Exists() {
		return token.NoPos
	}
	return n.cursor.Node().End()
}

// anchor is the position that the compiler gives to a node: its operator or opening bracket.
func (n Node) anchor() token.Position {
	pos := n.Pos()
	switch syntax := n.Syntax().(type) {
	case nil:
		return token.Position{}
	case *ast.CallExpr:
		pos = syntax.Lparen
	case *ast.BinaryExpr:
		pos = syntax.OpPos
	case *ast.AssignStmt:
		pos = syntax.TokPos
	case *ast.IndexExpr:
		pos = syntax.Lbrack
	case *ast.CompositeLit:
		pos = syntax.Lbrace
	}
	return n.file.tokens.PositionFor(pos, false)
}

// Place is the line that the compiler gives to the node's code.
func (n Node) Place() Place { return Place{n.anchor().Filename, n.anchor().Line} }

// Column goes with Place.
func (n Node) Column() int { return n.anchor().Column }

// FirstLine is the line on which the node begins.
func (n Node) FirstLine() int { return n.lineOf(n.Pos()) }

// LastLine is the line on which the node ends.
func (n Node) LastLine() int { return n.lineOf(n.End()) }

func (n Node) lineOf(pos token.Pos) int {
	if !n.Exists() {
		return 0
	}
	return n.file.LineOf(pos)
}

// Text is the node's source, exactly.
func (n Node) Text() string {
	if !n.Exists() {
		return ""
	}
	return n.file.Between(n.Pos(), n.End())
}

// Operand is the node's source as it can stand before a dot or beside an operator.
func (n Node) Operand() string {
	if Is[*ast.BinaryExpr](n) || Is[*ast.UnaryExpr](n) || Is[*ast.StarExpr](n) {
		return "(" + n.Text() + ")"
	}
	return n.Text()
}

// String is the node's source as it can stand in a sentence: on one line, and cut short. It is never code to paste.
func (n Node) String() string {
	lines := strings.Split(n.Text(), "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return shortened(strings.Join(lines, " "))
}

func shortened(text string) string {
	const longest = 60
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return text
}

// Parent returns the node around this one, parentheses apart.
func (n Node) Parent() Node {
	if !n.Exists() || Is[*ast.File](n) {
		return Node{}
	}
	return Node{n.file, n.cursor.UnparenEnclosing().Parent()}
}

// IsIn reports whether the node is one of the given fields of its parent.
func (n Node) IsIn(fields ...edge.Kind) bool {
	return n.Exists() && slices.Contains(fields, n.cursor.UnparenEnclosing().ParentEdgeKind())
}

// Index is the node's place in its parent's list.
func (n Node) Index() int { return n.cursor.UnparenEnclosing().ParentEdgeIndex() }

// Children returns the nodes directly in this one, or only those in the given fields.
func (n Node) Children(fields ...edge.Kind) (children Nodes) {
	if n.Exists() {
		for c := range n.cursor.Children() {
			if fields == nil || slices.Contains(fields, c.ParentEdgeKind()) {
				children = append(children, Node{n.file, c})
			}
		}
	}
	return children
}

// Child returns the first node in any of the given fields.
func (n Node) Child(fields ...edge.Kind) Node { return n.Children(fields...).At(0) }

// X returns what a selector, index, slice, operator or range works on.
func (n Node) X() Node {
	return n.Child(edge.SelectorExpr_X, edge.IndexExpr_X, edge.SliceExpr_X, edge.StarExpr_X, edge.UnaryExpr_X, edge.BinaryExpr_X, edge.RangeStmt_X).Unparen()
}

// Y returns a selector's name, an index, or a right operand.
func (n Node) Y() Node {
	return n.Child(edge.SelectorExpr_Sel, edge.IndexExpr_Index, edge.BinaryExpr_Y).Unparen()
}

// Unparen returns the node without its parentheses.
func (n Node) Unparen() Node {
	if Is[*ast.ParenExpr](n) {
		n.cursor = n.cursor.Unparen()
	}
	return n
}

// Op returns the operator of an expression or statement, or token.ILLEGAL.
func (n Node) Op() token.Token {
	switch syntax := n.Syntax().(type) {
	case *ast.BinaryExpr:
		return syntax.Op
	case *ast.UnaryExpr:
		return syntax.Op
	case *ast.AssignStmt:
		return syntax.Tok
	case *ast.IncDecStmt:
		return syntax.Tok
	case *ast.BranchStmt:
		return syntax.Tok
	}
	return token.ILLEGAL
}

// HasOp reports whether the node's operator is one of these.
func (n Node) HasOp(operators ...token.Token) bool { return slices.Contains(operators, n.Op()) }

// All returns the node and all that is in it.
func (n Node) All() (nodes Nodes) {
	if n.Exists() {
		for c := range n.cursor.Preorder() {
			nodes = append(nodes, Node{n.file, c})
		}
	}
	return nodes
}

// Around returns the node and all that it is in, innermost first.
func (n Node) Around() (nodes Nodes) {
	for ; n.Exists(); n = n.Parent() {
		nodes = append(nodes, n)
	}
	return nodes
}

// Contains reports whether another node is this one or lies in it.
func (n Node) Contains(other Node) bool {
	return n.Exists() && n.file == other.file && n.cursor.Contains(other.cursor)
}

func (n Node) spans(pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// Top returns the declaration of the file that holds the node.
func (n Node) Top() Node {
	return n.Around().First(func(outer Node) bool { return outer.IsIn(edge.File_Decls) })
}
