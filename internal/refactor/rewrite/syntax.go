package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// enclosingFunc returns the innermost function around c, which is not valid at the package's level.
func enclosingFunc(c inspector.Cursor) inspector.Cursor {
	for fn := range c.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		if fn != c {
			return fn
		}
	}
	return inspector.Cursor{}
}

// topLevel returns the declaration of the file that holds c.
func topLevel(c inspector.Cursor) inspector.Cursor {
	for c.ParentEdgeKind() != edge.File_Decls {
		c = c.Parent()
	}
	return c
}

func bodyOf(fn ast.Node) *ast.BlockStmt {
	switch fn := fn.(type) {
	case *ast.FuncDecl:
		return fn.Body
	case *ast.FuncLit:
		return fn.Body
	}
	return nil
}

// loopsAround returns the loops of c's function whose bodies hold it, innermost first.
func loopsAround(c inspector.Cursor) (loops []inspector.Cursor) {
	for fn := enclosingFunc(c); c != fn; c = c.Parent() {
		if kind := c.ParentEdgeKind(); kind == edge.ForStmt_Body || kind == edge.RangeStmt_Body {
			loops = append(loops, c.Parent())
		}
	}
	return loops
}

// outside returns c with the parentheses around it.
func outside(c inspector.Cursor) inspector.Cursor {
	for c.ParentEdgeKind() == edge.ParenExpr_X {
		c = c.Parent()
	}
	return c
}

// qualified turns the name of a field into the whole selector.
func qualified(c inspector.Cursor) inspector.Cursor {
	if c.ParentEdgeKind() == edge.SelectorExpr_Sel {
		return c.Parent()
	}
	return c
}

// withLabel returns a statement with its labels.
func withLabel(c inspector.Cursor) inspector.Cursor {
	for c.ParentEdgeKind() == edge.LabeledStmt_Stmt {
		c = c.Parent()
	}
	return c
}

// inList reports whether c is a statement beside which others can stand.
func inList(c inspector.Cursor) bool {
	return slices.Contains([]edge.Kind{edge.BlockStmt_List, edge.CaseClause_Body, edge.CommClause_Body}, c.ParentEdgeKind())
}

func statementsOf(block ast.Node) []ast.Stmt {
	switch block := block.(type) {
	case *ast.BlockStmt:
		return block.List
	case *ast.CaseClause:
		return block.Body
	case *ast.CommClause:
		return block.Body
	}
	return nil
}

// isDelayed reports whether a call is the one of a go or defer statement.
func isDelayed(call inspector.Cursor) bool {
	kind := outside(call).ParentEdgeKind()
	return kind == edge.GoStmt_Call || kind == edge.DeferStmt_Call
}

func within(node ast.Node, pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() }

// has reports whether any node of type T under root satisfies match.
func has[T ast.Node](root ast.Node, match func(T) bool) bool {
	for node := range ast.Preorder(root) {
		if node, ok := node.(T); ok && (match == nil || match(node)) {
			return true
		}
	}
	return false
}

func hasGoto(fn inspector.Cursor) bool {
	return has(fn.Node(), func(b *ast.BranchStmt) bool { return b.Tok == token.GOTO })
}

func hasName(root ast.Node, name string) bool {
	return has(root, func(id *ast.Ident) bool { return id.Name == name })
}

// jumpsOf returns the return statements in a region, and the branches that lead out of it.
func (u *unit) jumpsOf(region inspector.Cursor) (returns []*ast.ReturnStmt, branches []*ast.BranchStmt) {
	region.Inspect(nil, func(c inspector.Cursor) bool {
		switch node := c.Node().(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt:
			returns = append(returns, node)
		case *ast.BranchStmt:
			if target := u.targetOf(c); !region.Contains(target) {
				branches = append(branches, node)
			}
		}
		return true
	})
	return returns, branches
}

// targetOf returns the statement that a branch refers to.
func (u *unit) targetOf(c inspector.Cursor) inspector.Cursor {
	branch := c.Node().(*ast.BranchStmt)
	if branch.Label != nil {
		return u.defs[u.Info.Uses[branch.Label]].Parent()
	}
	kinds := []ast.Node{(*ast.ForStmt)(nil), (*ast.RangeStmt)(nil)}
	if branch.Tok != token.CONTINUE {
		kinds = append(kinds, (*ast.SwitchStmt)(nil), (*ast.TypeSwitchStmt)(nil), (*ast.SelectStmt)(nil))
	}
	for target := range c.Enclosing(kinds...) {
		return target
	}
	return c
}

// operand returns an expression's text as it can stand before a dot or a bracket.
func (u *unit) operand(expr ast.Expr) string {
	switch expr.(type) {
	case *ast.BinaryExpr, *ast.UnaryExpr, *ast.StarExpr:
		return "(" + u.text(expr) + ")"
	}
	return u.text(expr)
}

func isBasic(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

func isKind(t types.Type, kind types.BasicKind) bool { return types.Identical(t, types.Typ[kind]) }

func isByteSlice(t types.Type) bool { return types.Identical(t, types.NewSlice(types.Typ[types.Byte])) }

// is reports whether the type under t is a T. A type parameter is an interface.
func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// typeName returns a name such as "bytes.Buffer" for that type or a pointer to it, and "" for one with no name.
func typeName(t types.Type) string {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil {
		return named.Obj().Pkg().Path() + "." + named.Obj().Name()
	}
	return ""
}

// madeOf reports whether each value that is stored in a t, through arrays and structs, satisfies leaf.
func madeOf(t types.Type, leaf func(types.Type) bool) bool {
	switch under := t.Underlying().(type) {
	case *types.Array:
		return madeOf(under.Elem(), leaf)
	case *types.Struct:
		for field := range under.Fields() {
			if !madeOf(field.Type(), leaf) {
				return false
			}
		}
		return true
	}
	return leaf(t)
}

// isPlainData reports whether a copy of a t shares nothing that can change with the original.
func isPlainData(t types.Type) bool {
	return madeOf(t, func(t types.Type) bool { return isBasic(t, types.IsConstType) })
}

func capitalized(name string) string {
	runes := []rune(name)
	return strings.ToUpper(string(runes[:1])) + string(runes[1:])
}

// uncapitalized turns "Parse" into "parse" and "URLPath" into "urlPath".
func uncapitalized(name string) string {
	runes, end := []rune(name), 1
	isUpper := func(i int) bool { return i >= len(runes) || token.IsExported(string(runes[i])) }
	for end < len(runes) && isUpper(end) && isUpper(end+1) {
		end++
	}
	return strings.ToLower(string(runes[:end])) + string(runes[end:])
}

func isLiteral(expr ast.Expr) bool {
	_, ok := expr.(*ast.CompositeLit)
	return ok
}
