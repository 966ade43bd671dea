package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ssa"
)

// IsPure asks whether an expression does nothing but give a value, and gives an equal one while nothing that it reads changes. It may panic.
func (n Node) IsPure() Answer {
	if literal := n.All().First(Is[*ast.FuncLit]); literal.Exists() {
		return literal.unsure("it makes a function")
	}
	if steady := footprintOf(Nodes{n}).steady; !steady.IsYes() {
		return steady
	}
	return n.Avoids(Writes).And(n.Avoids(SeesFrames))
}

// ends asks whether an expression can neither panic nor go on for ever, once some of its operands are given.
// Where it stays behind the code that leads to it, the checks which that has made count too.
func (n Node) ends(staysBehind bool, given Nodes) Answer {
	steps, _ := n.steps(given)
	s := &summary{model: n.file.model, effect: Panics, region: n, seen: map[*ssa.Function]bool{}}
	return footprintOf(Nodes{n}, given...).ends.And(Each(steps, func(step ssa.Instruction) Answer {
		if staysBehind && s.model.isCheckedAlready(step) {
			return yes
		}
		return s.of(step)
	}))
}

// IsHarmless asks whether a pure expression could be evaluated where nothing asked for it. It must always give a value,
// in a time that its operands' size bounds, and read no memory that another goroutine could be writing.
func (n Node) IsHarmless() Answer {
	f := footprintOf(Nodes{n})
	if slices.ContainsFunc(f.reads, anything().overlaps) {
		return n.unsure("%s reads memory that other code can reach", n)
	}
	return n.ends(false, nil).And(f.brief)
}

// MayWaitFor asks whether a pure expression could be evaluated after some code, or not at all. The given operands keep their place.
func (n Node) MayWaitFor(between Nodes, given ...Node) Answer {
	return n.ends(true, given).And(n.isUnchangedBy(between, given))
}

// IsUnchangedBy asks whether other code of its function leaves alone all that an expression reads, under whatever name.
func (n Node) IsUnchangedBy(region ...Node) Answer { return n.isUnchangedBy(region, nil) }

func (n Node) isUnchangedBy(region, given Nodes) Answer {
	isIn := func(all Nodes) func(Node) bool {
		return func(other Node) bool { return all.Any(func(part Node) bool { return part.Contains(other) }) }
	}
	parts := n.All().Where(func(part Node) bool { return !isIn(given)(part) })
	for _, name := range parts.Where(Is[*ast.Ident]) {
		if v := name.Variable(); v.IsLocal() {
			// The variable of a type switch has no name that declares it.
			if !n.spans(v.Pos()) && region.Any(func(part Node) bool { return part.spans(v.Pos()) }) {
				return name.no("%s is new each time", name)
			} else if write := v.Uses().Where(isIn(region)).First(Node.IsWritten); write.Exists() {
				return write.no("%s changes", name)
			}
		}
	}
	reads := footprintOf(Nodes{n}, given...).reads
	// A string from package unsafe may be made of bytes that change.
	if n.All().Any(func(part Node) bool {
		return Is[ast.Expr](part) && holdsText(part.Type()) && !part.HasOwnBytes().IsYes()
	}) {
		reads = append(reads, contentsOf(types.NewSlice(types.Typ[types.Byte]), nil))
	}
	if len(reads) == 0 {
		return yes
	}
	return footprintOf(region, n).spares(reads, n)
}

func holdsText(t types.Type) bool {
	return anyPart(t, true, func(part types.Type) bool { return IsString(part) || IsInterface(part) })
}

// IsAlwaysEvaluatedIn reports whether a node is evaluated whenever an expression or a simple statement around it is.
func (n Node) IsAlwaysEvaluatedIn(outer Node) bool {
	return outer.Contains(n) && !n.Around().Any(func(part Node) bool {
		return part != outer.Unparen() && outer.Contains(part) && (Is[*ast.FuncLit](part) || part.IsIn(edge.BinaryExpr_Y) && part.Parent().HasOp(token.LAND, token.LOR))
	})
}

// IsForLengthOnly reports whether a node is a part of an array of which only the length is needed. Go evaluates that only if it holds a call.
func (n Node) IsForLengthOnly() bool {
	return n.Around().Any(func(whole Node) bool {
		value := whole.Parent().Child(edge.RangeStmt_Value)
		isMeasured := whole.IsIn(edge.RangeStmt_X) && (!value.Exists() || value.IsBlank()) || whole.Parent().Call().Is("len", "cap")
		return isMeasured && (IsArray(whole.Type()) || IsPointer(whole.Type()))
	})
}

// MayGoFirst asks whether an expression could be evaluated just before its statement, which it returns, and nothing be different.
// Of two operands that would both panic, the other may then be the first.
func (n Node) MayGoFirst() (statement Node, same Answer) {
	statement = n.Around().First(Is[ast.Stmt])
	whole := statement
	switch {
	case Is[*ast.IfStmt](statement), Is[*ast.SwitchStmt](statement):
		if whole = statement.Child(edge.IfStmt_Cond, edge.SwitchStmt_Tag); statement.Child(edge.IfStmt_Init, edge.SwitchStmt_Init).Exists() {
			whole = Node{}
		}
	case Is[*ast.RangeStmt](statement):
		whole = statement.X()
	case statement.IsIn(edge.IfStmt_Init, edge.SwitchStmt_Init):
		statement = statement.Parent()
	case Is[*ast.ForStmt](statement), Is[*ast.CaseClause](statement), Is[*ast.DeclStmt](statement) && len(statement.Children()[0].Children(edge.GenDecl_Specs)) > 1:
		whole = Node{}
	}
	if !statement.IsListed() || !n.IsAlwaysEvaluatedIn(whole) {
		return statement, n.no("no statement can stand just before %s is evaluated", n)
	}
	isInert := n.IsInert()
	return statement, Each(n.Around(), func(part Node) Answer {
		if part == whole.Unparen() || !whole.Contains(part) {
			return yes
		}
		return Each(part.Parent().Children().Where(func(other Node) bool { return Is[ast.Expr](other) && !other.Contains(n) }), func(other Node) Answer {
			isEarlier, conflict := other.Pos() < n.Pos(), other.no("%s, in the same statement, may have to come first", other)
			switch {
			case other.IsIn(edge.AssignStmt_Lhs, edge.ValueSpec_Names) && Is[*ast.Ident](other):
			// Only calls are made from left to right. Anything else may wait for them, and so may its panic.
			case !other.IsInert() && (isEarlier || !n.IsUnchangedBy(other).IsYes() || n.Call().Callee == nil && !n.ends(true, nil).IsYes()),
				!isInert && (!other.IsUnchangedBy(n).IsYes() || isEarlier && !other.IsIn(edge.AssignStmt_Lhs) && !other.ends(true, nil).IsYes()),
				!isInert && other.IsIn(edge.AssignStmt_Lhs) && len(other.All().Calls()) > 0:
				return conflict
			}
			return yes
		})
	})
}

// CodeSince returns all that may run between an earlier statement and this one, if it lies in the same block or in a branch of that.
func (n Node) CodeSince(earlier Node) (between Nodes, ok bool) {
	for part := n; part.Exists() && !part.Loop().Exists() && !Is[*ast.FuncLit](part) || part == n; part = part.Parent() {
		for _, other := range part.Parent().Children() {
			if other.Pos() >= earlier.End() && other.End() <= part.Pos() {
				between = append(between, other)
			} else if other.Pos() >= part.End() {
				// Every case is tested before the default one runs.
				between = append(between, other.Children(edge.CaseClause_List, edge.CommClause_Comm)...)
			}
		}
		if selection := part.Parent().Parent(); Is[*ast.SelectStmt](selection) {
			between = append(between, selection)
		}
		if part.Parent() == earlier.Parent() {
			return between, part.Pos() >= earlier.End() && !n.Func().HasGoto()
		}
	}
	return nil, false
}

// isCheckedAlready reports whether an instruction that could panic cannot, since the code has got as far as it.
func (m *Model) isCheckedAlready(instruction ssa.Instruction) bool {
	switch i := instruction.(type) {
	case *ssa.FieldAddr:
		return i.X.Referrers() != nil && slices.ContainsFunc(*i.X.Referrers(), func(use ssa.Instruction) bool {
			_, isField := use.(*ssa.FieldAddr)
			return isField && use != instruction && use.Block().Dominates(i.Block()) &&
				(use.Block() != i.Block() || slices.Index(i.Block().Instrs, use) < slices.Index(i.Block().Instrs, instruction)) && !m.nodeOf(use).IsForLengthOnly()
		})
	case *ssa.IndexAddr:
		// The index of a range loop, on the slice that it ranges over.
		index, ok := i.Index.(*ssa.BinOp)
		return ok && index.Block().Comment == "rangeindex.loop" && index.Block().Succs[0].Dominates(i.Block()) && slices.ContainsFunc(index.Block().Instrs, func(step ssa.Instruction) bool {
			test, ok := step.(*ssa.BinOp)
			if !ok || test.Op != token.LSS || test.X != index {
				return false
			}
			length, ok := test.Y.(*ssa.Call)
			return ok && IsSlice(i.X.Type()) && length.Call.Args[0] == i.X
		})
	}
	return false
}

// MayBeMeasuredAt asks whether the length of what a loop ranges over could be taken in an earlier statement of the loop's block,
// which makes a map, and be the same.
func (n Node) MayBeMeasuredAt(earlier, table Node) Answer {
	loop := n.Around().First(func(outer Node) bool { return outer.Parent() == earlier.Parent() })
	between, ok := loop.CodeSince(earlier)
	if !ok || !n.MeansTheSameAt(earlier) || len(n.All().Where(Is[*ast.CallExpr])) > 0 {
		return n.no("%s is not known there", n)
	}
	between = append(between, earlier)
	same := n.IsUnchangedBy(between...)
	if n.IsHarmless().IsYes() && !IsMap(n.Type()) {
		return same
	}
	isTotal := n.ends(false, nil).IsYes()
	return same.And(Each(between.each(), func(other Node) Answer {
		// A test in between may guard against nil, and a call may do that or take a lock.
		if call := other.Call(); call.Exists() && (!other.IsInert() || !isTotal && !call.IsBuiltin() && !other.Avoids(Panics).IsYes()) ||
			Is[*ast.ReturnStmt](other) || Is[*ast.BranchStmt](other) || call.Is("panic") || len(Nodes{other}.Exchanges()) > 0 {
			return other.unsure("this may be what makes it safe to read %s", n)
		}
		if isTotal || !other.IsIn(edge.AssignStmt_Lhs, edge.IncDecStmt_X) {
			return yes
		}
		// If it panics, nothing that can be seen must have come first, unless that follows the same pointer.
		root := other.Root()
		isInRoot := Is[*ast.Ident](other) || other.IsMapUse() && other.X().IsSame(table) || other.IsField() && Is[*ast.Ident](other.X()) && !other.IsPromoted()
		if isInRoot && root.Exists() && earlier.Contains(root.Definition()) && !n.Func().HasDefer() ||
			n.IsField() && Is[*ast.Ident](n.X()) && !n.IsPromoted() && root == n.X().Variable() && !Is[*ast.Ident](other) {
			return yes
		}
		return n.unsure("%s may panic", n)
	}))
}
