package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// isLocal reports whether v belongs to one call of a function.
func (u *unit) isLocal(v *types.Var) bool {
	_, declared := u.defs[v]
	return v != nil && declared && !v.IsField() && v.Kind() != types.PackageVar
}

func (u *unit) owner(v *types.Var) inspector.Cursor { return enclosingFunc(u.defs[v]) }

// widest climbs from a variable to the last expression that still names its own storage, as a.b[1] does.
func (u *unit) widest(c inspector.Cursor) inspector.Cursor {
	c = qualified(c)
	for {
		c = outside(c)
		t := u.typeOf(c.Node().(ast.Expr))
		selector, _ := c.Parent().Node().(*ast.SelectorExpr)
		field := u.Info.Selections[selector]
		isElement := c.ParentEdgeKind() == edge.IndexExpr_X && (is[*types.Array](t) || is[*types.Interface](t))
		isField := c.ParentEdgeKind() == edge.SelectorExpr_X && field != nil && field.Kind() == types.FieldVal && !field.Indirect()
		if !isElement && !isField {
			return c
		}
		c = c.Parent()
	}
}

// isWritten reports whether the storage that c names, or part of it, is assigned to.
func (u *unit) isWritten(c inspector.Cursor) bool {
	return slices.Contains([]edge.Kind{edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value}, u.widest(c).ParentEdgeKind())
}

// addressOf returns the expression that takes the address of the storage that c names: &c, c[:] or c.Method.
func (u *unit) addressOf(c inspector.Cursor) (inspector.Cursor, bool) {
	c = u.widest(c)
	t := u.typeOf(c.Node().(ast.Expr))
	switch parent := c.Parent().Node().(type) {
	case *ast.UnaryExpr:
		return c.Parent(), parent.Op == token.AND
	case *ast.SliceExpr:
		return c.Parent(), parent.X == c.Node() && (is[*types.Array](t) || is[*types.Interface](t))
	case *ast.SelectorExpr:
		method := u.Info.Selections[parent]
		return c.Parent(), method != nil && method.Kind() == types.MethodVal && !is[*types.Pointer](t) &&
			is[*types.Pointer](method.Obj().(*types.Func).Signature().Recv().Type())
	}
	return c, false
}

func (u *unit) isAddressed(c inspector.Cursor) bool {
	_, ok := u.addressOf(c)
	return ok
}

// isPrivate reports whether only the statements of v's own function can see it: no pointer and no closure does.
func (u *unit) isPrivate(v *types.Var) bool {
	return u.isLocal(v) && !slices.ContainsFunc(u.uses[v], func(c inspector.Cursor) bool { return u.isAddressed(c) || enclosingFunc(c) != u.owner(v) })
}

// isStable reports whether no call can change v.
func (u *unit) isStable(v *types.Var) bool {
	return u.isLocal(v) && !slices.ContainsFunc(u.uses[v], func(c inspector.Cursor) bool {
		return u.isAddressed(c) || u.isWritten(c) && enclosingFunc(c) != u.owner(v)
	})
}

// isFixed reports whether v keeps the value with which it was declared.
func (u *unit) isFixed(v *types.Var) bool {
	return u.isStable(v) && v.Kind() != types.ResultVar && !slices.ContainsFunc(u.uses[v], u.isWritten)
}

// usesIn returns the uses of an object that lie in a node.
func (u *unit) usesIn(object types.Object, node ast.Node) []inspector.Cursor {
	return slices.DeleteFunc(slices.Clone(u.uses[object]), func(c inspector.Cursor) bool { return !within(node, c.Node().Pos()) })
}

func (u *unit) mentions(node ast.Node, object types.Object) bool {
	return len(u.usesIn(object, node)) > 0
}

// declaration is where a local variable or constant comes from.
type declaration struct {
	statement inspector.Cursor
	// typ and value are nil where they are not written.
	typ, value ast.Expr
	// alone is set if the statement declares nothing else, and others can stand beside it.
	alone bool
}

// declarationOf is false for a parameter, and for a variable that gets one of the results of a call.
func (u *unit) declarationOf(object types.Object) (d declaration, ok bool) {
	name, ok := u.defs[object]
	if !ok {
		return d, false
	}
	kind, i := name.ParentEdge()
	switch parent := name.Parent().Node().(type) {
	case *ast.AssignStmt:
		if len(parent.Lhs) != len(parent.Rhs) {
			return d, false
		}
		return declaration{name.Parent(), nil, parent.Rhs[i], len(parent.Lhs) == 1 && inList(name.Parent())}, true
	case *ast.ValueSpec:
		gen := name.Parent().Parent()
		if kind != edge.ValueSpec_Names || gen.ParentEdgeKind() != edge.DeclStmt_Decl || parent.Values != nil && len(parent.Values) != len(parent.Names) {
			return d, false
		}
		d = declaration{gen.Parent(), parent.Type, nil, len(parent.Names) == 1 && len(gen.Node().(*ast.GenDecl).Specs) == 1 && inList(gen.Parent())}
		if parent.Values != nil {
			d.value = parent.Values[i]
		}
		return d, true
	}
	return d, false
}

// assignee returns the expression that an assignment or declaration gives c's value to, or nil.
func assignee(c inspector.Cursor) ast.Expr {
	c = outside(c)
	kind, i := c.ParentEdge()
	switch parent := c.Parent().Node().(type) {
	case *ast.AssignStmt:
		if kind == edge.AssignStmt_Rhs && len(parent.Lhs) == len(parent.Rhs) && (parent.Tok == token.DEFINE || parent.Tok == token.ASSIGN) {
			return parent.Lhs[i]
		}
	case *ast.ValueSpec:
		if kind == edge.ValueSpec_Values && len(parent.Names) == len(parent.Values) {
			return parent.Names[i]
		}
	}
	return nil
}

func isBlank(expr ast.Expr) bool {
	name, ok := expr.(*ast.Ident)
	return ok && name.Name == "_"
}

// meansTheSameAt reports whether the names in a node would refer to the same things if it stood at pos.
func (u *unit) meansTheSameAt(node ast.Node, pos token.Pos) bool {
	return !has(node, func(name *ast.Ident) bool {
		object := u.Info.Uses[name]
		if object == nil || object.Parent() == nil || within(node, object.Pos()) || object.Pkg() != nil && object.Pkg() != u.Types {
			return false // a field, a method, the node's own, or qualified by its package
		}
		return u.lookUp(name.Name, pos) != object
	})
}

// lookUp returns what a name means at pos, or nil.
func (u *unit) lookUp(name string, pos token.Pos) types.Object {
	_, object := u.Types.Scope().Innermost(pos).LookupParent(name, pos)
	return object
}

// isMadeHere reports whether a pointer is declared with &T{…} or new.
func (u *unit) isMadeHere(v *types.Var) bool {
	d, _ := u.declarationOf(v)
	address, _ := d.value.(*ast.UnaryExpr)
	_, name := u.callOf(d.value)
	return name == "new" || address != nil && address.Op == token.AND && isLiteral(address.X)
}
