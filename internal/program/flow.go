package program

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ssa"
)

// Event is something that may happen to a reference to some storage.
type Event int

// The events. A set of them is their sum.
const (
	Returned Event = 1 << iota
	// Stored is for a place that outlives the call: a package variable, what a parameter points to, a channel.
	Stored
	// Lent is for an io.Reader or io.Writer that hone cannot see into. Its contract forbids it to keep the bytes.
	Lent
	// Lost is for a place where hone can follow no further, so that anything may happen.
	Lost
	Changed
	// Compared tells one pointer from another, and Tested tells nil from empty.
	Compared
	Tested
	// Measured is for code that depends on the room past a slice's length.
	Measured
	// Appended writes to that room, as "x = append(x, …)" does, without being able to tell.
	Appended
	// Boxed is for a library that gets it in an interface and keeps nothing, although the compiler assumes that it does.
	Boxed

	Kept = Returned | Stored
)

// Use is one event, at its place.
type Use struct {
	Event Event
	Step
	// At is where it happens, which may be in a callee. From is where the value's own function sets it on its way there.
	At, From Node
	// isLoose is set if what is used is only known to be derived from the storage, as a buffer's bytes are from the buffer.
	isLoose bool
}

// Flow is all that may happen to some storage through any reference to it, whatever the order.
type Flow struct {
	Uses []Use
	// names are the mentions of variables that may hold a reference.
	names Nodes
}

// Flow follows the storage that a slice, map or pointer refers to.
func (n Node) Flow() Flow { return follow(n, direct, Nodes{n}) }

// DeepFlow also follows all that can be reached from that storage.
func (n Node) DeepFlow() Flow { return follow(n, deep, Nodes{n}) }

// Flow follows whatever a local variable holds at any time.
func (v Variable) Flow() Flow {
	return follow(v.Definition(), direct, append(Nodes{v.Definition()}, v.Uses()...))
}

// FlowIn follows whatever a variable or a field holds where a function uses it.
func (v Variable) FlowIn(fn Func) Flow { return follow(fn.Body(), direct, v.UsesIn(fn.Node)) }

// DeepFlow is to Flow as that of a Node is.
func (v Variable) DeepFlow() Flow {
	return follow(v.Definition(), deep, append(Nodes{v.Definition()}, v.Uses()...))
}

// AddressFlow follows the variable's own storage, and not what it refers to.
func (v Variable) AddressFlow() Flow { return follow(v.Definition(), address, v.Uses()) }

func follow(subject Node, how route, expressions Nodes) Flow {
	instructions, known := subject.Top().instructions()
	if !known {
		return Flow{Uses: []Use{{Lost, subject.Step("hone does not have the types of this code"), subject, subject, false}}}
	}
	w := &walk{model: subject.file.model, subject: subject, seen: map[holder]bool{}, returns: map[*ssa.Function][]holder{}, callers: map[*ssa.Function][]holder{}}
	wanted := map[ast.Node]bool{}
	for _, n := range expressions {
		wanted[n.Unparen().Syntax()], wanted[n.Whole().Syntax()] = true, true
	}
	found := false
	for _, instruction := range instructions {
		ref, ok := instruction.(*ssa.DebugRef)
		if !ok || !wanted[ref.Expr] {
			continue
		}
		if found = true; w.home == nil || ref.Pos() == subject.Pos() {
			w.home = ref.Parent()
		}
		switch {
		case how == address && ref.IsAddr:
			w.track(holder{value: ref.X, route: direct})
		case how == address:
		case ref.IsAddr && how == direct:
			w.track(holder{value: ref.X, route: pointee})
		default:
			w.track(holder{value: ref.X, route: how})
		}
	}
	if !found {
		w.flow.Uses = append(w.flow.Uses, Use{Lost, subject.Step("hone cannot follow it"), subject, subject, false})
	}
	// A literal fills in its own storage.
	if w.run(); Is[*ast.CompositeLit](subject.Base()) {
		w.flow = w.flow.where(func(use Use) bool { return use.Event != Changed || !subject.Contains(use.At) })
	}
	slices.SortStableFunc(w.flow.Uses, func(a, b Use) int { return int(a.From.Pos() - b.From.Pos()) })
	return w.flow
}

// First returns the first use that is one of these events.
func (f Flow) First(events Event) (Use, bool) {
	if i := slices.IndexFunc(f.Uses, func(use Use) bool { return use.Event&events != 0 }); i >= 0 {
		return f.Uses[i], true
	}
	return Use{}, false
}

// Avoids asks whether none of these events can happen.
func (f Flow) Avoids(events Event) Answer {
	if use, ok := f.First(events); ok {
		return Answer{No, use.Step}
	}
	if use, ok := f.First(Lost | Lent); ok {
		return Answer{Unknown, use.Step}
	}
	return yes
}

// Stays asks whether no reference is left when the function returns.
func (f Flow) Stays() Answer { return f.Avoids(Kept) }

// IsOnlyRead asks whether calls could share the storage without any of them being able to tell.
func (f Flow) IsOnlyRead() Answer { return f.Avoids(Kept | Changed | Compared | Appended) }

// Trusting leaves out some events. Whoever calls it takes something on trust, and must say what.
func (f Flow) Trusting(events Event) Flow {
	return f.where(func(use Use) bool { return use.Event&events == 0 })
}

// Within leaves out what does not start in a region.
func (f Flow) Within(region Node) Flow {
	f.names = f.names.Where(region.Contains)
	return f.where(func(use Use) bool { return region.Contains(use.From) })
}

func (f Flow) where(test func(Use) bool) Flow {
	f.Uses = slices.DeleteFunc(slices.Clone(f.Uses), func(use Use) bool { return !test(use) })
	return f
}

// Aliases returns the mentions of variables that may hold a reference.
func (f Flow) Aliases() Nodes { return f.names }

// Holder returns the variable or field that a use of the kind Stored puts the reference in, if the code names one.
func (use Use) Holder() Node {
	if target := use.At.Statement().Targets().At(0); target.Base().Variable().Exists() {
		return target.Base()
	}
	return Node{}
}

// isWithinLength reports whether a slice expression cannot reach into the room past its operand's length.
func (n Node) isWithinLength() bool {
	high := n.Child(edge.SliceExpr_High).Unparen()
	isLength := func(bound Node) bool { return bound.Call().Is("len") && bound.Call().Arg(0).IsSame(n.X()) }
	// The first thing in "if len(x) > high {".
	statement := n.Statement()
	test := statement.Parent().Parent().Child(edge.IfStmt_Cond)
	isGuarded := statement.IsListed() && statement.Index() == 0 && statement.Parent().IsIn(edge.IfStmt_Body) && n.X().IsSettled() && high.IsSettled() &&
		len(statement.Children().Where(Is[ast.Stmt])) == 0 &&
		(test.HasOp(token.GTR, token.GEQ) && isLength(test.X()) && test.Y().IsSame(high) || test.HasOp(token.LSS, token.LEQ) && isLength(test.Y()) && test.X().IsSame(high))
	if by, ok := high.Y().Int(); ok && by >= 0 && high.HasOp(token.SUB, token.QUO) {
		high = high.X()
	}
	return !n.Child(edge.SliceExpr_Max).Exists() && (!high.Exists() || high.IsZero() || isGuarded || isLength(high) || high.Call().Is("min") && high.Call().Args().Any(isLength))
}
