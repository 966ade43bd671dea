package program

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
)

func (n Node) info() *types.Info { return n.file.Package().Info }

func (n Node) value() types.TypeAndValue {
	if expr := As[ast.Expr](n); expr != nil {
		return n.info().Types[expr]
	}
	return types.TypeAndValue{}
}

// Type is never nil: what does not check, and what cgo provides, has an invalid type.
func (n Node) Type() types.Type {
	if expr := As[ast.Expr](n); expr != nil {
		if t := n.info().TypeOf(expr); t != nil {
			return types.Unalias(types.Default(t))
		}
	}
	return types.Typ[types.Invalid]
}

// TypeName is the type as the node's package would write it, or "" if it is not known.
func (n Node) TypeName() string {
	if IsKind(n.Type(), types.Invalid) {
		return ""
	}
	return types.TypeString(n.Type(), func(p *types.Package) string {
		if p.Path() == n.file.Package().Path {
			return ""
		}
		return p.Name()
	})
}

// Constant returns the expression's value, or nil.
func (n Node) Constant() constant.Value { return n.value().Value }

// IsConstant reports whether the compiler knows the expression's value.
func (n Node) IsConstant() bool { return n.Constant() != nil }

// Int returns the value of a constant integer.
func (n Node) Int() (int64, bool) {
	if !n.IsConstant() || constant.ToInt(n.Constant()).Kind() != constant.Int {
		return 0, false
	}
	return constant.Int64Val(constant.ToInt(n.Constant()))
}

// IsNil reports whether the expression is Go's nil.
func (n Node) IsNil() bool { return n.value().IsNil() }

// IsZero reports whether an expression is 0, "" or a literal with nothing in it, in every build.
func (n Node) IsZero() bool {
	if literal := As[*ast.CompositeLit](n); literal != nil {
		return len(literal.Elts) == 0
	}
	return n.IsConstant() && (n.Constant().ExactString() == "0" || n.Constant().ExactString() == `""`) && n.IsPortable().IsYes()
}

// Object returns what a name or a selector refers to, or nil.
func (n Node) Object() types.Object {
	if n = n.Unparen(); Is[*ast.SelectorExpr](n) {
		n = n.Y()
	}
	if !Is[*ast.Ident](n) {
		return nil
	}
	switch object := n.info().ObjectOf(As[*ast.Ident](n)).(type) {
	case *types.Var:
		return object.Origin()
	case *types.Func:
		return object.Origin()
	default:
		return object
	}
}

// Definition returns the name that declares what a name or a selector refers to, in whichever package that is.
func (n Node) Definition() Node {
	if object := n.Object(); object != nil {
		return n.file.model.nodeAt(object.Pos())
	}
	return Node{}
}

func (n Node) selection() *types.Selection {
	if selector := As[*ast.SelectorExpr](n); selector != nil {
		return n.info().Selections[selector]
	}
	return nil
}

// IsField reports whether the node selects a field.
func (n Node) IsField() bool { return n.selection() != nil && n.selection().Kind() == types.FieldVal }

// IsMethod reports whether the node selects a method of a value.
func (n Node) IsMethod() bool { return n.selection() != nil && n.selection().Kind() == types.MethodVal }

// IsPromoted reports whether a selector reaches its field or method through an embedded one.
func (n Node) IsPromoted() bool { return n.selection() != nil && len(n.selection().Index()) > 1 }

// IsSame reports whether two expressions of one scope are written alike, and name the same things.
func (n Node) IsSame(other Node) bool {
	return n.Exists() && n.Unparen().Text() == other.Unparen().Text() && n.Object() == other.Object()
}

// Base returns the variable or field that an expression is, points to, or takes a part of.
func (n Node) Base() Node {
	for n = n.Unparen(); Is[*ast.StarExpr](n) || Is[*ast.UnaryExpr](n) || Is[*ast.IndexExpr](n) || Is[*ast.SliceExpr](n); {
		n = n.X()
	}
	return n
}

// Converted returns the operand of a conversion.
func (n Node) Converted() Node {
	if n = n.Unparen(); n.Child(edge.CallExpr_Fun).value().IsType() {
		return n.Child(edge.CallExpr_Args)
	}
	return Node{}
}

// IsCopy reports whether the node converts to a string or from one, which copies.
func (n Node) IsCopy() bool {
	from := n.Converted()
	return from.Exists() && !n.IsConstant() && !Is[*ast.ParenExpr](n) &&
		(IsString(n.Type()) && (IsSlice(from.Type()) || IsInteger(from.Type())) || IsSlice(n.Type()) && IsString(from.Type()))
}

// IsConcatenation reports whether the node joins strings at run time, with + or +=.
func (n Node) IsConcatenation() bool {
	return n.Op() == token.ADD && IsString(n.Type()) && !n.IsConstant() || n.Op() == token.ADD_ASSIGN && IsString(n.Targets()[0].Type())
}

// IsMapUse reports whether the node is m[key] on a map.
func (n Node) IsMapUse() bool { return Is[*ast.IndexExpr](n) && IsMap(n.X().Type()) }

// IsMapWrite reports whether the node is an m[key] that is assigned to.
func (n Node) IsMapWrite() bool { return n.IsMapUse() && n.IsWritten() }

// IsMade reports whether the node is a literal or a call of make.
func (n Node) IsMade() bool { return Is[*ast.CompositeLit](n) || n.Call().Is("make") }

// IsNew reports whether the node makes a value and gives its address.
func (n Node) IsNew() bool {
	return n.Op() == token.AND && Is[*ast.UnaryExpr](n) && Is[*ast.CompositeLit](n.X()) || n.Call().Is("new")
}

// Whole returns the selector around the name of a field, and any other node itself.
func (n Node) Whole() Node {
	if n.IsIn(edge.SelectorExpr_Sel) {
		return n.Parent()
	}
	return n
}

// widest climbs from a variable to the last expression that still names its own storage, as a.b[1] does.
func (n Node) widest() Node {
	for n = n.Whole(); ; n = n.Parent() {
		isElement := n.IsIn(edge.IndexExpr_X) && (IsArray(n.Type()) || IsInterface(n.Type()))
		if !isElement && (!n.IsIn(edge.SelectorExpr_X) || !n.Parent().IsField() || n.Parent().selection().Indirect()) {
			return n
		}
	}
}

// IsWritten reports whether the storage that the node names, or a part of it, is assigned to.
func (n Node) IsWritten() bool {
	return n.widest().IsIn(edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value)
}

// Address returns the expression that takes the address of the storage that the node names: &n, n[:] or n.Method.
func (n Node) Address() Node {
	n = n.widest()
	switch t, parent := n.Type(), n.Parent(); {
	case Is[*ast.UnaryExpr](parent) && parent.Op() == token.AND, n.IsIn(edge.SliceExpr_X) && (IsArray(t) || IsInterface(t)),
		parent.IsMethod() && !IsPointer(t) && IsPointer(parent.Object().(*types.Func).Signature().Recv().Type()):
		return parent
	}
	return Node{}
}

// IsAddressed reports whether Address exists.
func (n Node) IsAddressed() bool { return n.Address().Exists() }

// LookUp returns what a name means at a position, or nil.
func (f *File) LookUp(name string, pos token.Pos) (object types.Object) {
	if pkg := f.Package().Types; pkg != nil {
		_, object = pkg.Scope().Innermost(pos).LookupParent(name, pos)
	}
	return object
}

// MeansTheSameAt reports whether the node's names would refer to the same things if it stood where another does.
func (n Node) MeansTheSameAt(other Node) bool {
	return !n.All().Any(func(name Node) bool {
		object := name.Object()
		isOwnOrSelected := object == nil || object.Parent() == nil || n.spans(object.Pos()) || name.IsIn(edge.SelectorExpr_Sel)
		return Is[*ast.Ident](name) && !isOwnOrSelected && other.file.LookUp(name.Text(), other.Pos()) != object
	})
}

// HasName reports whether any identifier in the node is spelled so, whatever it means.
func (n Node) HasName(name string) bool {
	return n.All().Any(func(inner Node) bool { return Is[*ast.Ident](inner) && As[*ast.Ident](inner).Name == name })
}
