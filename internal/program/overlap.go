package program

import (
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// cell is memory that code may read or write. Two cells are told apart by their types, by the fields that lead to them, and by where they were made.
type cell struct {
	// types has the cell's own, and then those of what it lies in. It is nil for any memory at all.
	// steps says how each lies in the next: as a field of that name, or as an element.
	types []types.Type
	steps []string
	// roots are what it may be a part of. A nil among them is anything that other code can reach, and no root at all is anything.
	roots []ssa.Value
	by    ssa.Instruction
}

const elementStep, entriesStep = "[]", "{}"

// cellAt returns what an address points to.
func cellAt(address ssa.Value) cell {
	c := cell{types: []types.Type{Elem(address.Type())}, roots: rootsOf(address)}
	for {
		switch part := address.(type) {
		case *ssa.FieldAddr:
			whole, ok := Elem(part.X.Type()).Underlying().(*types.Struct)
			if !ok {
				return cell{roots: c.roots}
			}
			c.types, c.steps, address = append(c.types, whole), append(c.steps, whole.Field(part.Field).Name()), part.X
		case *ssa.IndexAddr:
			if c.steps = append(c.steps, elementStep); !IsPointer(part.X.Type()) {
				return c
			}
			c.types, address = append(c.types, Elem(part.X.Type())), part.X
		default:
			return c
		}
	}
}

// contentsOf returns what a pointer, slice or map refers to.
func contentsOf(t types.Type, roots []ssa.Value) cell {
	switch {
	case IsPointer(t):
		return cell{types: []types.Type{Elem(t)}, roots: roots}
	case IsSlice(t):
		return cell{types: []types.Type{Elem(t)}, steps: []string{elementStep}, roots: roots}
	case IsMap(t):
		return cell{types: []types.Type{t}, steps: []string{entriesStep}, roots: roots}
	}
	return cell{roots: roots}
}

// reachedFrom returns all the memory that a value leads to.
func reachedFrom(v ssa.Value) (cells []cell) {
	// A builder lends its bytes to nothing that could change them, and changes none that it has given out.
	if IsNamed(v.Type(), "strings.Builder") {
		return []cell{contentsOf(v.Type(), rootsOf(v))}
	}
	isEndless := anyPart(v.Type(), true, func(part types.Type) bool {
		if part == v.Type() && !IsPlain(part) {
			cells = append(cells, contentsOf(part, rootsOf(v)))
		}
		if !IsPlain(part) && !IsStruct(part) && !IsArray(part) && (part != v.Type() || !IsPlain(Elem(part))) {
			cells = append(cells, contentsOf(part, []ssa.Value{nil}))
		}
		return false
	})
	if isEndless {
		return append(cells, anything())
	}
	return cells
}

// rootsOf follows an address, a slice or a map back to where it may come from.
func rootsOf(v ssa.Value) (roots []ssa.Value) {
	seen := map[ssa.Value]bool{}
	var visit func(ssa.Value)
	visit = func(v ssa.Value) {
		if v = storageOf(v); seen[v] {
			return
		}
		seen[v] = true
		switch root := v.(type) {
		case *ssa.Phi:
			for _, way := range root.Edges {
				visit(way)
			}
		case *ssa.Const, *ssa.Global, *ssa.Parameter:
			roots = append(roots, v)
		default:
			if isAppend(v) {
				visit(v.(*ssa.Call).Call.Args[0])
			} else if !isFresh(v) {
				v = nil
			}
			roots = append(roots, v)
		}
	}
	visit(v)
	return roots
}

func isAppend(v ssa.Value) bool {
	call, ok := v.(*ssa.Call)
	return ok && builtinOf(&call.Call) == "append"
}

func isMadeHere(root ssa.Value) bool { return isFresh(root) || isAppend(root) }

// isConfined reports whether new storage is reached only through values that rootsOf follows back to it.
func isConfined(v ssa.Value, seen map[ssa.Value]bool) bool {
	if seen[v] {
		return true
	}
	seen[v] = true
	return !slices.ContainsFunc(*v.Referrers(), func(use ssa.Instruction) bool {
		switch use := use.(type) {
		case *ssa.DebugRef, *ssa.UnOp, *ssa.Return, *ssa.Lookup, *ssa.Range:
			return false
		case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Slice, *ssa.Phi:
			return !isConfined(use.(ssa.Value), seen)
		case *ssa.Store:
			return use.Val == v
		case *ssa.MapUpdate:
			return use.Key == v || use.Value == v
		case *ssa.Call:
			return !slices.Contains([]string{"len", "cap", "copy", "append"}, builtinOf(&use.Call)) || isAppend(use) && !isConfined(use, seen)
		}
		return true
	})
}

func mayBeOne(a, b ssa.Value) bool {
	_, isNil := a.(*ssa.Const)
	_, isGlobal := a.(*ssa.Global)
	switch other := b.(type) {
	case *ssa.Const:
		return false
	case *ssa.Global:
		// Each package has its own values for the variables that it imports.
		if isGlobal {
			return a.Name() == other.Name()
		}
	case *ssa.Parameter:
		if isMadeHere(a) && a.Parent() == other.Parent() {
			return false
		}
	}
	if isMadeHere(a) {
		_, isGlobal := b.(*ssa.Global)
		return a == b || !isMadeHere(b) && !isGlobal && !isConfined(a, map[ssa.Value]bool{})
	}
	return !isNil && (!isMadeHere(b) || mayBeOne(b, a))
}

func (c cell) overlaps(other cell) bool {
	shareRoot := c.roots == nil || other.roots == nil || slices.ContainsFunc(c.roots, func(a ssa.Value) bool {
		return slices.ContainsFunc(other.roots, func(b ssa.Value) bool { return mayBeOne(a, b) })
	})
	return shareRoot && (c.isVague() || other.isVague() || c.mayLieIn(other) || other.mayLieIn(c))
}

// isVague reports whether a cell's types tell nothing: a type parameter may stand for any.
func (c cell) isVague() bool {
	return c.types == nil || slices.ContainsFunc(c.types, func(t types.Type) bool {
		return anyPart(t, true, func(part types.Type) bool {
			_, isParameter := types.Unalias(part).(*types.TypeParam)
			return isParameter || IsKind(part.Underlying(), types.Invalid)
		})
	})
}

// mayLieIn reports whether a cell may be another, or a part of it.
func (c cell) mayLieIn(outer cell) bool {
	// Pointers convert between types that differ only in name, and a slice to a pointer to an array of any length.
	isAlike := func(a, b types.Type) bool {
		for IsArray(a) && IsArray(b) {
			a, b = Elem(a), Elem(b)
		}
		return mayBeIdentical(a.Underlying(), b.Underlying())
	}
	for i, t := range c.types {
		own := c.steps[min(i, len(c.steps)):]
		if shared := min(len(own), len(outer.steps)); isAlike(t, outer.types[0]) && slices.Equal(own[:shared], outer.steps[:shared]) {
			return true
		}
	}
	// What the code shows it to lie in may itself be a part of something.
	last, isElement := c.types[len(c.types)-1], len(c.steps) == len(c.types)
	if IsArray(last) && !isElement {
		last, isElement = Elem(last), true
	}
	return anyPart(outer.types[0], false, func(part types.Type) bool {
		if isElement {
			return IsArray(part) && isAlike(Elem(part), last)
		}
		return part != outer.types[0] && isAlike(part, last)
	})
}

// mayBeIdentical compares types that may come from the code of two packages. Each has its own objects for the types that it imports,
// so names are what counts. Tags do not, nor does what is in a function, an interface or a channel.
func mayBeIdentical(a, b types.Type) bool {
	a, b = types.Unalias(a), types.Unalias(b)
	if reflect.TypeOf(a) != reflect.TypeOf(b) {
		return false
	}
	switch a := a.(type) {
	case *types.Basic:
		return types.Identical(a, b)
	case *types.Named:
		return a.Obj().Name() == named(b).Obj().Name()
	case *types.Struct:
		return slices.EqualFunc(slices.Collect(a.Fields()), slices.Collect(b.(*types.Struct).Fields()), func(x, y *types.Var) bool {
			return x.Name() == y.Name() && mayBeIdentical(x.Type(), y.Type())
		})
	case *types.Map:
		return mayBeIdentical(a.Key(), b.(*types.Map).Key()) && mayBeIdentical(a.Elem(), Elem(b))
	case *types.Pointer, *types.Slice, *types.Array:
		return mayBeIdentical(Elem(a), Elem(b))
	}
	return true
}
