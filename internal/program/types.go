package program

import (
	"go/types"
	"slices"

	"github.com/hone/hone/internal/model/symbol"
)

func under[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// These report what kind of type is under a type. That of a type parameter is an interface.
var (
	IsBasic     = under[*types.Basic]
	IsSlice     = under[*types.Slice]
	IsArray     = under[*types.Array]
	IsMap       = under[*types.Map]
	IsPointer   = under[*types.Pointer]
	IsStruct    = under[*types.Struct]
	IsChan      = under[*types.Chan]
	IsInterface = under[*types.Interface]
	IsTuple     = under[*types.Tuple]
	IsFunc      = under[*types.Signature]
)

// Has reports whether a basic type with any of these properties is under a type.
func Has(t types.Type, info types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

// IsString reports whether a string is under a type.
func IsString(t types.Type) bool { return Has(t, types.IsString) }

// IsInteger reports whether an integer is under a type.
func IsInteger(t types.Type) bool { return Has(t, types.IsInteger) }

// IsKind reports whether a type is that basic type itself.
func IsKind(t types.Type, kind types.BasicKind) bool { return types.Identical(t, types.Typ[kind]) }

// IsBytes reports whether a type is []byte itself.
func IsBytes(t types.Type) bool { return types.Identical(t, types.NewSlice(types.Typ[types.Byte])) }

// IsError reports whether a type is error itself.
func IsError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// Elem returns what a slice, array, map, pointer or channel holds. For any other type it is invalid.
func Elem(t types.Type) types.Type {
	if holder, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return holder.Elem()
	}
	return types.Typ[types.Invalid]
}

func named(t types.Type) *types.Named {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	found, _ := types.Unalias(t).(*types.Named)
	return found
}

// IsNamed reports whether a type is, or points to, one of these, each given with its import path, as "bytes.Buffer".
func IsNamed(t types.Type, names ...string) bool {
	found := named(t)
	return found != nil && found.Obj().Pkg() != nil && slices.Contains(names, found.Obj().Pkg().Path()+"."+found.Obj().Name())
}

func isStandard(object types.Object) bool {
	return object.Pkg() == nil || symbol.IsStandard(object.Pkg().Path())
}

// anyPart reports whether a type passes a test, or that of anything stored in it: directly, or also behind references.
func anyPart(t types.Type, behindReferences bool, test func(types.Type) bool) bool {
	seen := map[types.Type]bool{}
	var visit func(types.Type) bool
	visit = func(t types.Type) bool {
		// Generic types can nest without end.
		const most = 1000
		if seen[t] || len(seen) > most {
			return len(seen) > most
		}
		if seen[t] = true; test(t) {
			return true
		}
		switch inner := t.Underlying().(type) {
		case *types.Struct:
			return slices.ContainsFunc(slices.Collect(inner.Fields()), func(field *types.Var) bool { return visit(field.Type()) })
		case *types.Tuple:
			return slices.ContainsFunc(slices.Collect(inner.Variables()), func(result *types.Var) bool { return visit(result.Type()) })
		case *types.Array:
			return visit(inner.Elem())
		case *types.Map:
			return behindReferences && (visit(inner.Key()) || visit(inner.Elem()))
		case *types.Slice, *types.Pointer:
			return behindReferences && visit(Elem(t))
		}
		return false
	}
	return visit(t)
}

// IsPlain reports whether a copy of a value shares nothing that can change with the original.
func IsPlain(t types.Type) bool {
	return !anyPart(t, false, func(part types.Type) bool {
		return !Has(part, types.IsConstType) && !IsStruct(part) && !IsArray(part) && !IsTuple(part)
	})
}

// IsCopyable is false for locks, and for what knows its own address.
func IsCopyable(t types.Type) bool {
	return !anyPart(t, false, func(part types.Type) bool {
		// As go vet has it: a pointer can lock and the value cannot.
		return !IsPointer(part) && (IsNamed(part, "strings.Builder") || method(types.NewPointer(part), "Lock") != nil && method(part, "Lock") == nil)
	})
}

func method(t types.Type, name string) *types.Func {
	if found := types.NewMethodSet(t).Lookup(nil, name); found != nil {
		return found.Obj().(*types.Func)
	}
	return nil
}

// hasForeignMethods reports whether a library that is given a value could call code outside the standard library through it.
func hasForeignMethods(t types.Type) bool {
	return anyPart(t, true, func(part types.Type) bool {
		found := named(part)
		return found != nil && !isStandard(found.Obj()) &&
			slices.ContainsFunc(slices.Collect(types.NewMethodSet(types.NewPointer(found)).Methods()), func(m *types.Selection) bool { return m.Obj().Exported() })
	})
}

// mayTakeBytes reports whether a library that is given a value could hand bytes to code outside the standard library through it.
func mayTakeBytes(t types.Type) bool {
	return anyPart(t, true, func(part types.Type) bool {
		found := named(part)
		return IsInterface(part) || found != nil && !isStandard(found.Obj()) &&
			slices.ContainsFunc(slices.Collect(types.NewMethodSet(types.NewPointer(found)).Methods()), func(m *types.Selection) bool {
				params := m.Obj().(*types.Func).Signature().Params()
				return m.Obj().Exported() && params.Len() > 0 && IsBytes(params.At(0).Type())
			})
	})
}

// SizeOf is 0 where a type parameter or a missing type decides the size.
func (m *Model) SizeOf(t types.Type) int64 {
	if m.sizes == nil || IsTuple(t) || anyPart(t, false, func(part types.Type) bool {
		_, isParameter := types.Unalias(part).(*types.TypeParam)
		return isParameter || IsKind(part.Underlying(), types.Invalid) || Has(part, types.IsUntyped)
	}) {
		return 0
	}
	return max(m.sizes.Sizeof(t), 0)
}

// ElemSize is the size of a slice's element, of what a pointer points to, or of a map's key and value together.
func (m *Model) ElemSize(t types.Type) int64 {
	if table, ok := t.Underlying().(*types.Map); ok {
		return m.SizeOf(types.NewStruct([]*types.Var{types.NewField(0, nil, "key", table.Key(), false), types.NewField(0, nil, "value", table.Elem(), false)}, nil))
	}
	return m.SizeOf(Elem(t))
}
