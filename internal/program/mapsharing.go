package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// Avoids asks whether running a region cannot do any of these operations to a map of the family.
func (f MapFamily) Avoids(ops MapOp, region Node) Answer {
	const steps = 16
	reach := region.Reach(steps)
	// A call that hone cannot follow may lead to any function, and to any closure.
	isOpen := slices.ContainsFunc(reach.each().Calls(), func(call Call) bool {
		return call.IsDynamic() || !call.IsBuiltin() && !call.Target().IsOwn() && call.Args().Any(func(arg Node) bool { return IsFunc(arg.Type()) || hasForeignMethods(arg.Type()) })
	})
	return Each(f.Doing(ops), func(use Node) Answer {
		if reach.Any(func(code Node) bool { return code.Contains(use) }) {
			return use.no("%s changes meanwhile", use)
		} else if isOpen && (use.Func() != region.Func() || !use.Root().IsLocal() || use.IsField() || Is[*ast.FuncLit](use.Func().Node)) {
			return use.unsure("%s may change meanwhile", use)
		}
		return yes
	})
}

// IsUnshared asks whether a map never changes while two places refer to it, so that a value that is copied could stand for it.
func (f MapFamily) IsUnshared() Answer {
	if !f.Does(MapChange) {
		return yes
	}
	return Each(f.Uses, func(use MapUse) Answer {
		switch v, call := use.Variable(), use.Parent().Call(); {
		case use.Key().Exists() && !use.Key().IsInert():
			return f.Avoids(MapChange, use.Key())
		case use.Does == MapCopy && use.IsIn(edge.RangeStmt_Value) && use.Definition() == use.Node:
			return f.Avoids(MapChange, use.Parent().Child(edge.RangeStmt_Body)).And(f.onlyLooksAt(v))
		case use.Does == MapCopy && use.Parent().Values().At(0).Call().Exists(), use.Does == MapPass && (use.Call().Exists() || use.isLastUseOfNew()):
			return yes
		case use.Does == MapPass && use.IsIn(edge.CallExpr_Args) && call.Target().Exists() && !call.IsDelayed():
			return Each(append(call.Args(), call.Target().Body()), func(code Node) Answer { return f.Avoids(MapChange, code) }).And(f.onlyLooksAt(call.Target().Params().At(use.Index()).Variable()))
		case use.Does == MapPass && use.Assignee().Definition() == use.Assignee() && use.Statement().IsListed():
			return Each(use.Statement().Parent().Statements()[use.Statement().Index()+1:], func(later Node) Answer { return f.Avoids(MapChange, later) }).And(f.onlyLooksAt(use.Assignee().Variable()))
		case use.Does&(MapCopy|MapPass) != 0:
			return use.unsure("two places may refer to %s while it changes", use)
		}
		return yes
	}).And(Each(f.Holders, Variable.isNeverCopied)).And(f.Spellings[0].file.Package().copiesNoList(func(list Node) bool {
		return f.areElements && slices.Contains(f.Holders, list.Base().Variable()) && !types.Identical(list.Type(), f.Uses[0].Type())
	}))
}

func (f MapFamily) onlyLooksAt(v Variable) Answer {
	if v.Exists() && !v.IsPrivate() {
		return v.Definition().unsure("%s may be kept", v.Name())
	}
	return yes
}

// isLastUseOfNew reports whether a node names a variable that was given a new map, and that nothing uses afterwards.
func (n Node) isLastUseOfNew() bool {
	v := n.Variable()
	return v.IsFixed() && v.IsPrivate() && v.Declaration().Value.IsMade() && !v.Owner().HasGoto() && len(v.UsesIn(n.Statement())) == 1 &&
		(n.IsIn(edge.ReturnStmt_Results) || v.Uses().Last() == n && len(v.LoopsAround(n)) == 0)
}

// isNeverCopied asks whether the package copies no struct that has a field, and a variable is no array or receiver, which are copied unseen.
func (v Variable) isNeverCopied() Answer {
	if IsArray(v.Type()) {
		return v.Definition().unsure("%s may be copied", v.Name())
	} else if v.Is(types.RecvVar) && !IsPointer(v.Type()) {
		return v.Definition().unsure("the receiver %s is a copy", v.Name())
	} else if !v.IsField() {
		return yes
	}
	return Each(v.pkg.Roots().each(), func(n Node) Answer {
		isRead := n.value().IsValue() && !Is[*ast.CompositeLit](n) && !Is[*ast.CallExpr](n) && !Is[*ast.ParenExpr](n) && !n.IsIn(edge.AssignStmt_Lhs, edge.UnaryExpr_X, edge.IndexExpr_X, edge.SelectorExpr_X)
		isGiven := n.IsIn(edge.RangeStmt_Value) && !n.IsBlank() || n.IsIn(edge.Field_Names) && n.Variable().Is(types.RecvVar)
		if (isRead || isGiven) && anyPart(n.Type(), false, v.isFieldOf) {
			return n.unsure("%s is a copy, which shares %s with the original", n, v.Name())
		}
		return yes
	}).And(v.pkg.copiesNoList(func(list Node) bool { return anyPart(Elem(list.Type()), false, v.isFieldOf) }))
}

// copiesNoList asks whether the elements of some slices and maps are never copied while the originals can still be used.
func (p *Package) copiesNoList(isMeant func(list Node) bool) Answer {
	all := p.Roots().each()
	isList := func(n Node) bool { return (IsSlice(n.Type()) || IsMap(n.Type())) && isMeant(n) }
	isPointedInto := all.Any(func(n Node) bool {
		return Is[*ast.IndexExpr](n) && isList(n.X()) && Is[*ast.UnaryExpr](n.Address())
	})
	return Each(all.Calls(), func(call Call) Answer {
		list := call.Args().First(isList)
		isMoved := call.Parent().Grown().Node == call.Node && !call.IsSpread() && !list.Variable().Is(types.ParamVar) && !isPointedInto
		if list.Exists() && !isMoved && !call.Is("len", "cap", "make", "clear", "delete", "sort.Slice", "sort.SliceStable", "slices.SortFunc", "slices.SortStableFunc") &&
			(!call.Target().IsOwn() || call.Target().Signature().TypeParams() != nil) && !call.IsDynamic() {
			return call.unsure("%s copies elements that may still be in use", call)
		}
		return yes
	})
}

// ExportedOwner returns the name of the type that declares a field, if other packages can name it and so copy its values.
func (v Variable) ExportedOwner() Node {
	name := v.Definition().Around().First(Is[*ast.TypeSpec]).Child(edge.TypeSpec_Name)
	if !v.IsField() || !name.Exists() || !name.isInternal().IsNo() {
		return Node{}
	}
	return name
}

// LaterCalls returns the calls with an effect that follow an expression in its statement. Go orders them
// after the calls in that expression, but does not say when the variables and entries in it are read.
func (n Node) LaterCalls() []Call {
	statement := n.Statement()
	return slices.DeleteFunc(statement.All().Calls(), func(call Call) bool {
		return call.Pos() < n.End() || call.Statement() != statement || call.IsInert() || call.Around().Any(func(outer Node) bool {
			return outer.HasOp(token.LAND, token.LOR) && outer.X().Contains(n) && outer.Y().Contains(call.Node)
		})
	})
}

// OpenOrder returns each read of a map with a later call in its statement that may change the map or the key.
func (f MapFamily) OpenOrder() iter.Seq2[Node, Call] {
	return func(yield func(Node, Call) bool) {
		for _, use := range f.Uses {
			if use.Does&(MapRead|MapLen) == 0 && (use.Does != MapWrite || use.Statement().Op() == token.ASSIGN) {
				continue
			}
			for _, call := range use.Parent().LaterCalls() {
				if (use.Key().Exists() && !use.Key().IsSettled() || !f.Avoids(MapChange, call.Node).IsYes()) && !yield(use.Parent(), call) {
					return
				}
			}
		}
	}
}

// MayBeSplit reports whether an assignment to several places would do the same as one statement for each, from left to right.
func (n Node) MayBeSplit() bool {
	targets, values := n.Targets(), n.Values()
	for i, earlier := range targets {
		for _, later := range slices.Concat(targets[i+1:], values[i+1:]).each() {
			isTarget := slices.ContainsFunc(targets, func(target Node) bool { return target.IsMapUse() && (later == target || later == target.X()) })
			mayBeIt := later.Variable().Exists() && later.Variable() == earlier.Variable() || earlier.X().Exists() && types.Identical(later.Type(), earlier.X().Type()) ||
				later.Call().Exists() && !later.Call().IsBuiltin()
			if mayBeIt && !isTarget && !later.IsIn(edge.SelectorExpr_Sel) {
				return false
			}
		}
	}
	return values.Every(Node.IsInert)
}
