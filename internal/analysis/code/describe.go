package code

import (
	"go/ast"
	"go/types"
	"path/filepath"
	"strings"
)

func (c *checker) describe(in *checked, expr ast.Expr) Fact {
	var fact Fact
	value := in.info.Types[expr]
	if t := in.info.TypeOf(expr); t != nil && t != types.Typ[types.Invalid] && !value.IsBuiltin() {
		c.describeType(&fact, t, in.pkg)
	}
	if value.Value != nil {
		fact.Value = value.Value.String()
	}
	name, _ := expr.(*ast.Ident)
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	if name != nil {
		c.describeObject(&fact, in.info.ObjectOf(name))
	}
	if value.IsType() {
		fact.Object = ObjectType
	}
	if index, ok := expr.(*ast.IndexExpr); ok && in.info.TypeOf(index.X) != nil {
		if m, ok := in.info.TypeOf(index.X).Underlying().(*types.Map); ok {
			c.describeKeys(&fact, in, m, index.Index)
		}
	}
	return fact
}

func (c *checker) describeKeys(fact *Fact, in *checked, m *types.Map, key ast.Expr) {
	empty, isStruct := m.Elem().Underlying().(*types.Struct)
	fact.IsSet = kindOf(m.Elem()) == KindBool || isStruct && empty.NumFields() == 0
	if pointer, ok := m.Key().Underlying().(*types.Pointer); ok {
		if s, ok := pointer.Elem().Underlying().(*types.Struct); ok {
			fact.Index = in.traceNumbers().indexField(s, in.pkg)
		}
	} else if kindOf(m.Key()) == KindInteger {
		fact.Spread = in.traceNumbers().spreadOf(key)
	}
}

// kindOf returns the kind of a basic type, and "" for any other.
func kindOf(t types.Type) string {
	basic, ok := t.Underlying().(*types.Basic)
	for flag, kind := range map[types.BasicInfo]string{
		types.IsInteger: KindInteger, types.IsFloat: KindFloat, types.IsBoolean: KindBool, types.IsString: KindString,
	} {
		if ok && basic.Info()&flag != 0 {
			return kind
		}
	}
	return ""
}

func (c *checker) describeType(fact *Fact, t types.Type, from *types.Package) {
	if _, ok := t.(*types.Tuple); ok {
		return
	}
	t = types.Default(t)
	fact.Type = types.TypeString(t, func(p *types.Package) string {
		if p == from {
			return ""
		}
		return p.Name()
	})
	if _, generic := types.Unalias(t).(*types.TypeParam); generic {
		return
	}
	fact.Size = c.sizeOf(t)
	switch u := t.Underlying().(type) {
	case *types.Basic:
		fact.Kind = kindOf(u)
	case *types.Slice:
		fact.Kind, fact.ElemSize = KindSlice, c.sizeOf(u.Elem())
	case *types.Array:
		fact.Kind, fact.ElemSize = KindArray, c.sizeOf(u.Elem())
	case *types.Pointer:
		fact.Kind, fact.ElemSize = KindPointer, c.sizeOf(u.Elem())
	case *types.Map:
		slot := []*types.Var{types.NewField(0, nil, "key", u.Key(), false), types.NewField(0, nil, "value", u.Elem(), false)}
		fact.Kind, fact.ElemSize = KindMap, c.sizeOf(types.NewStruct(slot, nil))
	case *types.Struct:
		fact.Kind = KindStruct
	case *types.Interface:
		fact.Kind = KindInterface
	case *types.Signature:
		fact.Kind = KindFunc
	case *types.Chan:
		fact.Kind = KindChan
	}
}

// sizeOf returns 0 where the size is not known, since Sizeof would panic.
func (c *checker) sizeOf(t types.Type) int64 {
	if !hasSize(t) {
		return 0
	}
	return max(c.sizes.Sizeof(t), 0)
}

func hasSize(t types.Type) bool {
	if _, generic := types.Unalias(t).(*types.TypeParam); generic {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() != types.Invalid && u.Info()&types.IsUntyped == 0
	case *types.Union:
		return false
	case *types.Array:
		return hasSize(u.Elem())
	case *types.Struct:
		for field := range u.Fields() {
			if !hasSize(field.Type()) {
				return false
			}
		}
	}
	return true
}

func (c *checker) describeObject(fact *Fact, object types.Object) {
	switch object := object.(type) {
	case *types.Builtin:
		fact.Object, fact.Name = ObjectBuiltin, object.Name()
		return
	case *types.Var:
		switch object.Kind() {
		case types.PackageVar:
			fact.Object = ObjectGlobal
		case types.FieldVar:
			fact.Object = ObjectField
		case types.ParamVar, types.RecvVar:
			fact.Object = ObjectParameter
		default:
			fact.Object = ObjectLocal
		}
	case *types.Func:
		fact.Object, fact.Name = describeFunc(object)
	default:
		return
	}
	if at := c.fset.PositionFor(object.Pos(), false); at.IsValid() {
		fact.DeclFile, fact.DeclLine = filepath.ToSlash(at.Filename), at.Line
	}
}

func describeFunc(fn *types.Func) (object, name string) {
	prefix := ""
	if fn.Pkg() != nil {
		dir, last := filepath.Split(fn.Pkg().Path())
		prefix = dir + strings.ReplaceAll(last, ".", "%2e") + "."
	}
	receiver := fn.Signature().Recv()
	if receiver == nil {
		return ObjectFunc, prefix + fn.Name()
	}
	object = ObjectMethod
	t := types.Unalias(receiver.Type())
	if types.IsInterface(t) {
		object = ObjectInterfaceMethod
	}
	before, after := "", "."
	if pointer, ok := t.(*types.Pointer); ok {
		t, before, after = types.Unalias(pointer.Elem()), "(*", ")."
	}
	if named, ok := t.(*types.Named); ok {
		prefix += before + named.Obj().Name() + after
	}
	return object, prefix + fn.Name()
}
