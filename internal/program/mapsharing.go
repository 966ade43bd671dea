package program

import (
	"go/ast"
	"go/token"
	"go/types"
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
		case use.Does == MapCopy && use.IsIn(edge.RangeStmt_Value) && use.Definition() == use.Node:
			return f.Avoids(MapChange, use.Parent().Child(edge.RangeStmt_Body)).And(f.onlyLooksAt(v))
		case use.Does == MapCopy && use.Parent().Values().At(0).Call().Exists(), use.Does == MapPass && (use.Call().Exists() || use.isLastUseOfNew()):
			return yes
		case use.Does == MapPass && use.IsIn(edge.CallExpr_Args) && call.Target().Exists() && !call.IsDelayed():
			return f.Avoids(MapChange, call.Target().Body()).And(f.onlyLooksAt(call.Target().Params().At(use.Index()).Variable()))
		case use.Does == MapPass && use.Assignee().Definition() == use.Assignee() && use.Statement().IsListed():
			return Each(use.Statement().Parent().Statements()[use.Statement().Index()+1:], func(later Node) Answer { return f.Avoids(MapChange, later) }).And(f.onlyLooksAt(use.Assignee().Variable()))
		case use.Does&(MapCopy|MapPass) != 0:
			return use.unsure("two places may refer to %s while it changes", use)
		}
		return yes
	}).And(Each(f.Holders, Variable.isNeverCopied))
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

// isNeverCopied asks whether the package copies no struct that has a field, and no array that a variable is.
func (v Variable) isNeverCopied() Answer {
	if IsArray(v.Type()) {
		return v.Definition().unsure("%s may be copied", v.Name())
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
	})
}

// OpenOrder returns a call that may change a map, in a statement that also reads it. Go does not say which of the two comes first.
func (f MapFamily) OpenOrder() (read Node, call Call) {
	for _, use := range f.Uses {
		statement := use.Statement()
		if use.Does&(MapRead|MapLen) == 0 && (use.Does != MapWrite || statement.Op() == token.ASSIGN) {
			continue
		}
		for _, call := range statement.All().Calls() {
			isLater := call.Pos() >= use.Parent().End() && call.Statement() == statement && !call.Around().Any(func(outer Node) bool {
				return outer.HasOp(token.LAND, token.LOR) && outer.X().Contains(use.Node) && outer.Y().Contains(call.Node)
			})
			if isLater && !call.IsInert() && !f.Avoids(MapChange, call.Node).IsYes() {
				return use.Parent(), call
			}
		}
	}
	return Node{}, Call{}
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
