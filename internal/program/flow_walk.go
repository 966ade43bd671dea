package program

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// route leads from a value to the reference: through "*" for what it points to, and ".3;" for a field. Arrays are left out.
type route string

const (
	direct  route = ""
	pointee route = "*"
	// deep stands for the storage and anything that can be reached from it.
	deep route = "~"
	// captured is that of a closure which holds the reference.
	captured route = "f"
	// address asks follow for a variable's own storage.
	address route = "&"
)

func field(index int) route { return route(fmt.Sprint(".", index, ";")) }

// past returns the rest of a route after a step, if it takes that step.
func (p route) past(step route) (route, bool) {
	rest, ok := strings.CutPrefix(string(p), string(step))
	return route(rest), ok || p == deep
}

func (p route) isReference() bool { return p == direct || p == deep }

// holder is a value through which the storage can be reached.
type holder struct {
	value ssa.Value
	route route
	// from is the first instruction on the way there.
	from ssa.Instruction
	// isForeign is set for an interface with methods that a library could call, and that hone does not follow.
	isForeign bool
}

// walk follows references forwards through SSA, into the user's own callees. Whatever it does not understand is Lost.
type walk struct {
	model   *Model
	subject Node
	home    *ssa.Function
	flow    Flow

	seen  map[holder]bool
	queue []holder
	// returns holds what each callee may give back, and callers the calls that gave it the reference.
	returns, callers map[*ssa.Function][]holder
}

func (w *walk) track(h holder) {
	if !w.seen[h] && h.value != nil && h.value.Referrers() != nil {
		w.seen[h], w.queue = true, append(w.queue, h)
	}
}

// move tracks a value that is derived from a holder, if its type can hold a reference.
func (w *walk) move(h holder, to ssa.Value, by route) {
	if t := to.Type(); !by.isReference() || by == direct && IsString(t) || !IsPlain(t) {
		h.value, h.route = to, by
		w.track(h)
	}
}

func (w *walk) note(h holder, at ssa.Instruction, event Event, format string, args ...any) {
	node := cmp.Or(w.model.nodeOf(at), w.subject)
	w.flow.Uses = append(w.flow.Uses, Use{event, node.Step(format, args...), node, w.model.nodeOf(h.from), strings.Contains(string(h.route), string(deep))})
}

func (w *walk) run() {
	const mostHolders, longestRoute = 20_000, 40
	for len(w.queue) > 0 {
		w.model.guard.step()
		next := w.queue[0]
		w.queue = w.queue[1:]
		for _, use := range *next.value.Referrers() {
			h := next
			if h.from = cmp.Or(h.from, use); len(w.seen) > mostHolders || len(h.route) > longestRoute {
				w.note(h, use, Lost, "it goes further than hone follows")
			} else {
				w.visit(h, use)
			}
		}
	}
}

func (w *walk) visit(h holder, instruction ssa.Instruction) {
	switch use := instruction.(type) {
	case *ssa.DebugRef:
		if name := w.model.nodeAt(use.Pos()); Is[*ast.Ident](name) && name.Syntax() == use.Expr && name.Variable().IsLocal() {
			w.flow.names = append(w.flow.names, name)
		}
	case *ssa.Phi, *ssa.ChangeType, *ssa.ChangeInterface, *ssa.SliceToArrayPointer, *ssa.IndexAddr, *ssa.Range:
		w.move(h, use.(ssa.Value), h.route)
	case *ssa.Index:
		if !IsString(use.X.Type()) {
			w.move(h, use, h.route)
		}
	case *ssa.MakeInterface:
		h.isForeign = h.isForeign || hasForeignMethods(use.X.Type())
		w.move(h, use, h.route)
	case *ssa.TypeAssert:
		w.move(h, use, h.route.inTuple(use.CommaOk, 0))
	case *ssa.Slice:
		if h.route.isReference() && !IsPointer(use.X.Type()) && !IsString(use.X.Type()) && (use.High != nil || use.Max != nil) && !w.model.nodeOf(use).isWithinLength() {
			w.note(h, use, Measured, "slicing it so depends on its capacity")
		}
		w.move(h, use, h.route)
	case *ssa.FieldAddr:
		if rest, ok := h.route.past(pointee + field(use.Field)); h.route.isReference() {
			w.move(h, use, h.route)
		} else if ok {
			w.move(h, use, pointee+rest)
		}
	case *ssa.Field:
		w.step(h, use, field(use.Field))
	case *ssa.Extract:
		// The error that a library returns beside a value holds no part of it.
		if call, ok := use.Tuple.(*ssa.Call); !ok || !IsError(use.Type()) || w.model.calleeOf(&call.Call).body != nil {
			w.step(h, use, field(use.Index))
		}
	case *ssa.UnOp:
		w.step(h, use, pointee)
	case *ssa.Lookup, *ssa.Next:
		if lookup, ok := use.(*ssa.Lookup); ok && lookup.Index == h.value {
			w.key(h, use)
		}
		// What is put in a map is not followed further, so only a deep reference leads out of one.
		if h.route == deep {
			w.move(h, use.(ssa.Value), deep)
		}
	case *ssa.BinOp:
		event := Compared
		if slices.ContainsFunc(use.Operands(nil), func(operand *ssa.Value) bool { return isConstant(*operand) }) {
			event = Tested
		}
		if !IsString(use.X.Type()) && h.route != captured {
			w.note(h, use, event, "it is compared")
		}
	case *ssa.Convert, *ssa.MultiConvert:
		if to := use.(ssa.Value).Type(); !IsString(to) && !IsString(h.value.Type()) {
			w.note(h, use, Lost, "it is converted to %s", to)
		}
	case *ssa.Store:
		if use.Addr == h.value && h.route.isReference() {
			w.note(h, use, Changed, "it is changed")
			if t := use.Val.Type(); IsNamed(t, "bytes.Buffer") && !IsPointer(t) && !isConstant(use.Val) {
				w.note(h, use, Lost, "it takes over other storage")
			}
		}
		if use.Val == h.value {
			w.store(h, use, use.Addr, pointee+h.route, map[ssa.Value]bool{})
		}
	case *ssa.MapUpdate:
		if use.Map == h.value {
			w.note(h, use, Changed, "it is changed")
		} else {
			w.keep(h, use, use.Map)
		}
	case *ssa.MakeClosure:
		for i, bound := range use.Bindings {
			if bound == h.value {
				w.move(h, use.Fn.(*ssa.Function).FreeVars[i], h.route)
			}
		}
		// An iterator cannot run the body of a loop once that has ended.
		if !isLoopBody(use) {
			w.move(h, use, captured)
		}
	case *ssa.Return:
		w.giveBack(h, use)
	case *ssa.Send:
		w.note(h, use, Stored, "it is sent on a channel")
	case *ssa.Go:
		w.note(h, use, Stored, "a new goroutine has it")
	case *ssa.Call:
		w.call(h, use)
	default:
		w.note(h, use, Lost, "a defer, a panic or a select holds it")
	}
}

// key notes that a map compares a value with its keys.
func (w *walk) key(h holder, at ssa.Instruction) {
	if !IsPlain(h.value.Type()) {
		w.note(h, at, Compared, "it is compared with the keys of a map")
	}
}

func (p route) inTuple(isTuple bool, index int) route {
	if isTuple && p != deep {
		return field(index) + p
	}
	return p
}

func (w *walk) step(h holder, to ssa.Value, step route) {
	if rest, ok := h.route.past(step); ok {
		w.move(h, to, rest)
	}
}

// store notes that the reference can now be reached from a value by a route, and so from all that the value is a part of.
func (w *walk) store(h holder, at ssa.Instruction, into ssa.Value, by route, seen map[ssa.Value]bool) {
	if seen[into] {
		return
	}
	seen[into] = true
	switch whole := into.(type) {
	case *ssa.Const:
	case *ssa.FieldAddr:
		w.store(h, at, whole.X, pointee+field(whole.Field)+by[len(pointee):], seen)
	case *ssa.IndexAddr:
		w.store(h, at, whole.X, by, seen)
	case *ssa.Slice:
		w.store(h, at, whole.X, by, seen)
	case *ssa.Phi:
		for _, edge := range whole.Edges {
			w.store(h, at, edge, by, seen)
		}
	case *ssa.Alloc, *ssa.MakeSlice:
		w.move(h, whole, by)
	case *ssa.FreeVar:
		// The variable of a function around the value's own outlives it.
		if fn := whole.Parent(); fn == w.home {
			w.note(h, at, Stored, "it is stored")
		} else {
			for _, closure := range closuresOf(fn) {
				w.store(h, at, closure.Bindings[slices.Index(fn.FreeVars, whole)], by, seen)
			}
		}
	default:
		if call, ok := into.(*ssa.Call); ok && builtinOf(&call.Call) == "append" {
			w.move(h, call, by)
			w.store(h, at, call.Call.Args[0], by, seen)
		} else if already := (holder{into, by, h.from, h.isForeign}); !w.seen[already] {
			w.keep(h, at, into)
		}
	}
}

// keep notes a store into something that the walk does not follow.
func (w *walk) keep(h holder, at ssa.Instruction, into ssa.Value) {
	const deepest = 20
	for range deepest {
		switch outer := storageOf(into).(type) {
		case *ssa.UnOp:
			into = outer.X
			continue
		case *ssa.Extract:
			into = outer.Tuple
			continue
		case *ssa.Next:
			into = outer.Iter.(*ssa.Range).X
			continue
		case *ssa.Lookup:
			into = outer.X
			continue
		case *ssa.Global, *ssa.FreeVar:
			w.note(h, at, Stored, "it is stored")
			return
		case *ssa.Parameter:
			if outer.Parent() == w.home {
				w.note(h, at, Stored, "it is stored")
				return
			}
		}
		break
	}
	w.note(h, at, Lost, "it is stored where hone does not follow it")
}

func (w *walk) giveBack(h holder, exit *ssa.Return) {
	fn := exit.Parent()
	for i, result := range exit.Results {
		if result != h.value {
			continue
		}
		back := holder{nil, h.route.inTuple(len(exit.Results) > 1, i), h.from, h.isForeign}
		w.returns[fn] = append(w.returns[fn], back)
		for _, call := range w.callers[fn] {
			if call.from == h.from {
				w.move(back, call.value, back.route)
			}
		}
		if fn == w.home {
			w.note(h, exit, Returned, "it is returned")
		} else if fn.Parent() != nil || len(fn.FreeVars) > 0 {
			w.note(h, exit, Lost, "a closure returns it")
		}
	}
}

// isOwnAppend reports whether a call's result takes the place of the slice that it extends, so that no two slices share the room.
func (w *walk) isOwnAppend(call *ssa.Call) bool {
	n := w.model.nodeOf(call)
	return n.Parent().Grown().Node == n || Is[*ast.ReturnStmt](n.Parent()) || call.Pos() == token.NoPos
}
