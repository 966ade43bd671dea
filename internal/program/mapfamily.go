package program

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// MapOp is something that code does with a map.
type MapOp int

// The operations. A set of them is their sum.
const (
	MapMake MapOp = 1 << iota
	MapRead
	// MapLookup also asks whether the key is there.
	MapLookup
	MapWrite
	MapLen
	MapDelete
	MapClear
	MapRange
	MapNilTest
	// MapNil is a nil that stands for a map.
	MapNil
	// MapPass is a map that is assigned, passed or returned. MapCopy is a variable that gets one from a range, or as one of several results.
	MapPass
	MapCopy
	// MapHandover is the return of a local map to callers that are not of its family. Nothing else refers to it then.
	MapHandover

	MapChange = MapWrite | MapDelete | MapClear
)

// MapUse is an expression that is a map, and what is done with it.
type MapUse struct {
	Node
	Does MapOp
}

// Key returns the key that is read, written or deleted.
func (u MapUse) Key() Node {
	if u.Does == MapDelete {
		return u.Parent().Call().Arg(1)
	} else if u.IsIn(edge.IndexExpr_X) {
		return u.Parent().Y()
	}
	return Node{}
}

// MapFamily is some maps and all that they pass through. Their type can change only in all of those places at once.
type MapFamily struct {
	// Spellings are where the type is written, and Holders the named variables and fields, both in the order of the source.
	Spellings Nodes
	Holders   []Variable
	Uses      []MapUse
	// Name is that of their type, if it is declared. Its declaration then has the only spelling.
	Name Node

	areElements bool
}

// MapFamily asks whether every use of the maps that an expression may be is in sight, so that another type could take their place.
func (n Node) MapFamily() (MapFamily, Answer) { return n.mapFamily(false) }

// LocalMapFamily is MapFamily, but ends where a function returns the map that it has made.
func (n Node) LocalMapFamily() (MapFamily, Answer) {
	f, answer := n.mapFamily(true)
	return f, answer.And(Each(f.Doing(MapHandover), func(use Node) Answer {
		fn, v := use.Func(), use.Variable()
		isShared := func(result Node) bool {
			t := result.Type()
			// The map is filled before the other results are worked out.
			return result != use && (!IsPlain(t) && !IsError(t) && !IsMap(t) && !IsSlice(t) || slices.Contains(f.Doing(MapPass), result) ||
				len(result.All().Calls()) > 0 && !result.IsInert() && !f.Avoids(MapChange, result).IsYes())
		}
		if f.Name.Exists() || fn.HasDefer() || !v.IsFixed() || v.Owner() != fn || use.Parent().Values().Any(isShared) || len(v.UsesIn(use.Parent())) > 1 ||
			slices.ContainsFunc(f.Holders, func(holder Variable) bool { return !holder.IsLocal() }) {
			return use.unsure("something else may refer to %s after it is returned", use)
		}
		return v.Flow().Avoids(Stored)
	}))
}

func (n Node) mapFamily(handsOver bool) (f MapFamily, known Answer) {
	if !IsMap(firstType(n)) || n.file.Package().Err != nil {
		return f, n.unsure("hone does not have the types of this code")
	} else if t := named(firstType(n)); t != nil && (t.TypeArgs() != nil || t.Obj().Pkg() != n.file.Package().Types) {
		return f, n.unsure("the type of %s is generic, or another package's", n)
	}
	l := linkMaps(n.file.Package(), firstType(n), handsOver)
	family := l.find(l.slotOf(n))
	if family == nil {
		return f, n.unsure("hone cannot follow %s", n)
	}
	known = yes
	for _, note := range l.notes {
		if l.find(note.slot) != family {
			continue
		}
		f.areElements = f.areElements || note.isElement
		if known = known.And(note.obstacle); note.spelling.Exists() {
			f.Spellings = append(f.Spellings, note.spelling)
		} else if note.use.Exists() {
			f.Uses = append(f.Uses, note.use)
		}
	}
	for v := range l.variables {
		if v.Name() != "" && l.find(v) == family {
			f.Holders = append(f.Holders, Variable{v, l.pkg})
		}
	}
	slices.SortFunc(f.Holders, func(a, b Variable) int { return cmp.Compare(a.Pos(), b.Pos()) })
	f.Name = f.Spellings.At(0).Parent().Child(edge.TypeSpec_Name)
	if !Is[*ast.MapType](f.Spellings.At(0)) || !l.isNamed() && f.Doing(MapMake).Any(func(made Node) bool {
		written := cmp.Or(made.Call().Arg(0), made.Child(edge.CompositeLit_Type))
		return written.Exists() && !Is[*ast.MapType](written)
	}) {
		known = known.And(n.unsure("%s has a type that is declared elsewhere", n))
	}
	return f, known.And(Each(f.Holders, func(v Variable) Answer {
		switch name := v.Definition(); {
		case name.Parent().IsIn(edge.TypeSwitchStmt_Assign):
			return name.unsure("%s comes out of an interface", name)
		case v.IsLocal():
			return yes
		case v.IsField():
			return name.isInternal().And(v.IsNeverBoxed())
		default:
			return name.isInternal()
		}
	}))
}

// Doing returns the maps in the uses that are any of these operations.
func (f MapFamily) Doing(ops MapOp) (found Nodes) {
	for _, use := range f.Uses {
		if use.Does&ops != 0 {
			found = append(found, use.Node)
		}
	}
	return found
}

// Does reports whether any use is one of these operations.
func (f MapFamily) Does(ops MapOp) bool { return len(f.Doing(ops)) > 0 }

// Keys returns all that is used as a key.
func (f MapFamily) Keys() (keys Nodes) {
	for _, use := range f.Uses {
		keys = append(keys, use.Key())
	}
	return keys.Where(Node.Exists)
}

// AreMany reports whether the maps are the elements of a collection, or fields of those.
func (f MapFamily) AreMany() bool {
	return f.areElements ||
		slices.ContainsFunc(f.Holders, func(v Variable) bool {
			return v.IsField() && slices.ContainsFunc(slices.Collect(maps.Values(v.pkg.Info.Defs)), func(other types.Object) bool {
				return other != nil && (IsSlice(other.Type()) || IsMap(other.Type())) && (v.isFieldOf(Elem(other.Type())) || IsPointer(Elem(other.Type())) && v.isFieldOf(Elem(Elem(other.Type()))))
			})
		})
}

func (v Variable) isFieldOf(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool { return field.Origin() == v.Var })
}

// MayBeNil reports whether a variable or a field of the family starts without a map.
func (f MapFamily) MayBeNil() bool {
	return slices.ContainsFunc(f.Holders, func(v Variable) bool {
		d := v.Declaration()
		return v.Is(types.FieldVar, types.ResultVar) || d.Statement.Exists() && !d.Value.Exists()
	})
}

// IsSet reports whether the maps hold nothing but their keys: each value is true, or an empty struct that no code looks at.
func (f MapFamily) IsSet() bool {
	value := Elem(f.Spellings[0].Type())
	empty, isStruct := value.Underlying().(*types.Struct)
	isMark := func(n Node) bool {
		return n.IsConstant() && n.Constant().String() == "true" && n.IsPortable().IsYes() || isStruct && (n.IsZero() || n.Variable().Exists() && Is[*ast.Ident](n))
	}
	isIgnored := func(n Node) bool { return !n.Exists() || n.IsBlank() }
	return (IsKind(value, types.Bool) || isStruct && empty.NumFields() == 0) && !slices.ContainsFunc(f.Uses, func(use MapUse) bool {
		switch statement := use.Parent().Parent(); use.Does {
		case MapWrite:
			return len(statement.Targets()) != 1 || !isMark(statement.Values().At(0))
		case MapRead:
			return isStruct
		case MapLookup:
			return !Is[*ast.AssignStmt](statement) || !statement.Targets()[0].IsBlank() || statement.Targets()[1].IsBlank()
		case MapRange:
			return !isIgnored(use.Parent().Child(edge.RangeStmt_Value))
		case MapMake:
			return !use.Children(edge.CompositeLit_Elts).Every(func(entry Node) bool { return isMark(entry.Child(edge.KeyValueExpr_Value)) })
		}
		return false
	})
}
