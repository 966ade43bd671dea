package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ssa"

	"github.com/hone/hone/internal/program/library"
)

// LeavesNoTrace asks whether a call or a conversion does nothing but give its result. Unlike Avoids(Writes), it lets
// the callee hand its own new objects to functions that fill them in.
func (n Node) LeavesNoTrace() Answer {
	call := n.Call()
	if !call.Exists() {
		return Each(n.All().Calls(), Call.LeavesNoTrace)
	}
	answer := n.Avoids(UsesState)
	if answer.IsNo() || n.IsInert() {
		return answer
	}
	return answer.And(Each(append(call.Args(), call.Receiver()), func(operand Node) Answer {
		if !operand.Exists() || IsPlain(operand.Type()) || operand.IsNil() {
			return yes
		} else if operand.IsAddressed() && operand.Base().Variable().Exists() {
			return operand.Base().Variable().AddressFlow().Within(n).Avoids(Changed | Stored)
		}
		return operand.DeepFlow().Within(n).Avoids(Changed | Stored | Appended | Lent)
	}))
}

// ofState is summary.of for UsesState.
func (s *summary) ofState(instruction ssa.Instruction) Answer {
	at := func() Node { return s.model.nodeOf(instruction) }
	var written ssa.Value
	switch i := instruction.(type) {
	case *ssa.Go:
		return at().no("it starts a goroutine")
	case *ssa.MakeClosure:
		return s.ofBody(i.Fn.(*ssa.Function))
	case *ssa.Store:
		written = i.Addr
	case *ssa.MapUpdate:
		written = i.Map
	case ssa.CallInstruction:
		if name := builtinOf(i.Common()); name == "" {
			return s.ofStateInCall(i)
		} else if slices.Contains([]string{"copy", "clear", "delete", "close"}, name) {
			written = i.Common().Args[0]
		}
	}
	if usesChannel(instruction) {
		return at().no("it uses a channel")
	} else if isShared(written) && s.depth > 0 {
		return at().no("it changes a package variable")
	}
	return yes
}

func (s *summary) ofStateInCall(instruction ssa.CallInstruction) Answer {
	common, at := instruction.Common(), s.model.nodeOf(instruction)
	target, answer := s.model.calleeOf(common), yes
	traits := traitsOf(target.object)
	switch {
	case traits.Has(library.Locks | library.Unlocks), target.object != nil && library.Matches(nameOf(target.object), "sync.(*Pool).*", "error.Error"):
		return yes
	case traits.Has(library.Stateful | library.Waits | library.Logs):
		return at.no("it calls %s", nameOf(target.object))
	case slices.ContainsFunc(target.operands, func(v ssa.Value) bool { return isShared(v) && !IsPlain(v.Type()) }):
		answer = (&summary{model: s.model, effect: Writes, region: s.region, seen: map[*ssa.Function]bool{}, depth: 1}).ofCall(instruction)
	}
	if traits.Has(library.Reads|library.Writes) && common.IsInvoke() {
		return at.no("it uses a stream")
	} else if target.body != nil {
		return answer.And(s.ofBody(target.body))
	} else if target.object == nil || !isStandard(target.object) || common.IsInvoke() && target.object.Pkg().Path() != "reflect" {
		return answer.And(at.unsure("hone cannot see what this call does"))
	}
	return answer
}

// isShared reports whether a value is, or is reached from, a package variable.
func isShared(v ssa.Value) bool {
	_, isGlobal := originOf(v).(*ssa.Global)
	return isGlobal
}

// originOf follows a value back through fields, elements and pointers.
func originOf(v ssa.Value) ssa.Value {
	for {
		switch part := storageOf(v).(type) {
		case *ssa.UnOp:
			v = part.X
		case *ssa.Lookup:
			v = part.X
		default:
			return part
		}
	}
}

// Reach returns a node, and the user's functions that it may call in so many steps.
func (n Node) Reach(steps int) Nodes {
	const most = 200
	reach := Nodes{n}
	for from := 0; steps > 0 && from < len(reach) && len(reach) < most; steps-- {
		callers := reach[from:]
		from = len(reach)
		for _, call := range callers.each().Calls() {
			for _, fn := range append(call.Implementations(), call.Target()) {
				if fn.IsOwn() && !slices.Contains(reach, fn.Node) {
					reach = append(reach, fn.Node)
				}
			}
		}
	}
	return reach
}

// SeesNoChangeBy asks whether some other code writes none of the package variables that a call reads; and with
// deep, none of the fields and elements either. It tells those apart only by their names and types.
func (n Node) SeesNoChangeBy(others Nodes, deep bool) Answer {
	const steps = 6
	own, read := n.Reach(steps), map[string]bool{}
	for _, part := range own.each() {
		if v := part.Variable(); v.Is(types.PackageVar) || deep && v.Is(types.FieldVar) {
			read[v.ID()] = true
		} else if deep && part.IsIn(edge.IndexExpr_X, edge.RangeStmt_X, edge.StarExpr_X, edge.CallExpr_Args) {
			read[part.Type().String()] = true
		}
	}
	for _, write := range others.Where(func(other Node) bool { return !slices.Contains(own, other) }).each() {
		if n.Contains(write) || !write.IsIn(edge.AssignStmt_Lhs, edge.IncDecStmt_X) && (write != write.Parent().Call().Arg(0) || !write.Parent().Call().changesFirst()) {
			continue
		}
		v, holder := write.Base().Variable(), write
		if write.IsIn(edge.AssignStmt_Lhs, edge.IncDecStmt_X) {
			holder = write.X()
		}
		if v.IsLocal() && holder.Exists() && !v.Declaration().Value.IsMade() && read[holder.Type().String()] || !v.IsLocal() && read[v.ID()] {
			return write.no("this changes what it reads")
		}
	}
	return yes
}

// IsTheSameAt asks whether an expression would give the same further down its function. It is No for a snapshot of
// what then changes, and Unknown where a plain variable changes, a lock is released, or a call gets what it reads.
func (n Node) IsTheSameAt(later Node) Answer {
	const steps = 3
	end := later.Pos()
	for _, loop := range later.Loops() {
		if !loop.Contains(n) {
			end = loop.End()
		}
	}
	isRead := func(other Node) bool { return other.Root().Exists() && other.Root().IsIn(n) }
	isShared := func(other Node) bool { return isRead(other) && !IsPlain(other.Type()) }
	return Each(n.Func().All().Where(func(other Node) bool { return other.Pos() >= n.End() && other.End() <= end }), func(other Node) Answer {
		switch call := other.Call(); {
		case len(other.Targets()) > 0 && other.Op() != token.DEFINE:
			answer := n.SeesNoChangeBy(Nodes{other}, true)
			for _, target := range other.Targets().Where(isRead) {
				if Is[*ast.IndexExpr](target) && target.Base().Variable().IsIn(n) {
					return target.no("this changes what it reads")
				} else if target.isOwnStorage() || !answer.IsYes() && IsPlain(target.Type()) && target.Variable().IsIn(n) {
					answer = target.unsure("%s changes here", target)
				}
			}
			return answer
		case !call.Exists() || call.IsDelayed():
		case call.Has(library.Unlocks) && !n.All().Every(func(part Node) bool { return !part.Variable().Exists() || part.IsSettled() && IsPlain(part.Type()) }):
			return other.unsure("the lock is released here")
		case call.changesFirst() && call.Arg(0).Base().Variable().IsIn(n):
			return other.no("this changes what it reads")
		case append(call.Args(), call.Receiver()).Any(isShared) && !other.IsInert():
			return n.SeesNoChangeBy(other.Reach(steps), true).And(other.unsure("this may change what it reads"))
		case call.Target().IsOwn():
			return n.SeesNoChangeBy(other.Reach(steps), false)
		}
		return yes
	})
}

func (c Call) changesFirst() bool { return c.Is("copy", "clear", "delete") || c.Has(library.Changes) }

// Keeps reports whether a loop assigns to nothing that an expression mentions.
func (l Loop) Keeps(n Node) bool {
	w := sweep{region: l.Node, isElement: func(name Node) bool {
		return Is[*ast.Ident](name) && l.Contains(name.Definition()) && name.Definition().IsIn(edge.RangeStmt_Key, edge.RangeStmt_Value)
	}}
	return !w.hasElement(n) && !w.varies(n) && !w.parts(n).Any(func(part Node) bool { return part.Op() == token.ARROW })
}

// Inputs returns the variables from outside that a loop's body depends on, apart from its collection and from results that start anew with each entry.
func (l Loop) Inputs() Nodes {
	collection, home := l.Collection(), l.Func().Body()
	if outer := l.Loops(); len(outer) > 0 {
		home = outer[0].Body()
	}
	return l.Body().All().Where(func(name Node) bool {
		v, d := name.Variable(), name.Declaration()
		if !Is[*ast.Ident](name) || !v.Exists() || v.Is(types.FieldVar) || l.Contains(v.Definition()) || name.Around().Any(collection.IsSame) {
			return false
		}
		startsAnew := v.Is(types.ResultVar) && len(l.Loops()) == 0 || home.Contains(d.Statement) && d.Value.All().Every(func(n Node) bool {
			return !n.Variable().Exists() || n.Around().Any(collection.IsSame) && (!n.Whole().IsIn(edge.IndexExpr_X) || v.UsesIn(l.Node).Any(Node.IsWritten))
		})
		return !startsAnew || v.UsesIn(home).Any(func(use Node) bool { return use.IsWritten() && use.Pos() < l.Pos() })
	})
}

// OnlyComputes reports whether a loop's only effect is on variables that are declared in some region around it.
func (l Loop) OnlyComputes(region Node) bool {
	isInside := func(n Node) bool { return region.Contains(n.Root().Definition()) }
	return l.Body().All().Every(func(n Node) bool {
		if n.IsIn(edge.AssignStmt_Lhs, edge.IncDecStmt_X) {
			return n.IsBlank() || isInside(n) && (n.isOwnStorage() || n.Root().Declaration().Value.IsMade())
		} else if n.Call().Has(library.Builds) {
			return isInside(n.Call().Receiver())
		}
		return !Is[*ast.CallExpr](n) || !n.Call().Exists() || n.Call().Is("append") || n.LeavesNoTrace().IsYes()
	}) && l.Body().Avoids(UsesState).IsYes()
}

// isOwnStorage reports whether an expression is a local variable, or a part of one that is behind no pointer.
func (n Node) isOwnStorage() bool {
	return n.All().Any(func(name Node) bool { return Is[*ast.Ident](name) && name.Variable().IsLocal() && name.widest() == n })
}
