package program

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/hone/hone/internal/program/library"
)

// Sections returns all that the package runs with the mutex of a call held, if hone can see where each ends.
func (c Call) Sections() []Section {
	mutex, _ := c.Mutex()
	if !mutex.Exists() {
		return nil
	}
	sections, _ := mutex.sections()
	return slices.DeleteFunc(sections, func(s Section) bool { return !s.Lock.Has(library.Locks) })
}

func (s Section) all() (nodes Nodes) {
	for _, statement := range s.Statements {
		nodes = append(nodes, statement.All()...)
	}
	return nodes
}

// Writes returns the places in a section that may change what other goroutines see. If hone cannot tell where it ends, that is the lock itself.
func (s Section) Writes() (writes Nodes) {
	if !s.Unlock.Exists() && !s.all().Any(func(n Node) bool { return n.Call().Has(library.Unlocks) }) {
		return Nodes{s.Lock.Node}
	}
	for _, statement := range s.Statements {
		writes = append(writes, statement.writes()...)
	}
	return writes
}

// writes returns the places in a node that may change anything but the variables of its function. Of the
// standard library it counts only the calls that are given something to change, and no use of a lock or an atomic.
func (n Node) writes() (places Nodes) {
	instructions, known := n.instructions()
	if !known {
		return Nodes{n}
	}
	for _, instruction := range instructions {
		if store, ok := instruction.(*ssa.Store); ok && isFresh(storageOf(store.Addr)) {
			continue
		}
		s := &summary{model: n.file.model, effect: Writes, region: n, seen: map[*ssa.Function]bool{}, onlyGuarded: true}
		if !s.of(instruction).IsYes() {
			places = append(places, n.file.model.nodeOf(instruction))
		}
	}
	return places
}

// leavesGuardedAlone reports whether a function of the standard library can change nothing that needs a lock.
func leavesGuardedAlone(target callee) bool {
	if target.object == nil || target.object.Pkg() == nil || !isStandard(target.object) {
		return false
	}
	// A lock may be there to keep two goroutines from using a file at once.
	pkg, traits := target.object.Pkg().Path(), traitsOf(target.object)
	return pkg == "sync/atomic" || traits.Has(library.Locks|library.Unlocks) || pkg != "os" && pkg != "syscall" && !traits.Has(library.Waits) &&
		!slices.ContainsFunc(target.operands, func(operand ssa.Value) bool { return !IsPlain(operand.Type()) && !IsNamed(operand.Type(), "time.Time") })
}

// IsBrief reports whether a section has no loop, and calls nothing but built-in functions.
func (s Section) IsBrief() bool {
	return !s.all().Any(func(n Node) bool {
		call := n.Call()
		return n.Loop().Exists() || call.Exists() && !call.IsBuiltin() && !call.Has(library.Unlocks) || len(Nodes{n}.Exchanges()) > 0
	})
}

// Word returns the one number, flag or pointer that some brief sections change, if they change nothing else and all use it.
func Word(sections []Section) (word Node) {
	for _, s := range sections {
		for _, write := range s.Writes() {
			shared := write.Statement().Targets().Where(func(target Node) bool { return !target.Variable().IsPrivate() && !target.IsBlank() })
			if len(shared) != 1 || !shared[0].Variable().Exists() || word.Exists() && shared[0].Variable() != word.Variable() {
				return Node{}
			}
			word = shared[0]
		}
	}
	if t := word.Type(); !IsPointer(t) && !Has(t, types.IsInteger|types.IsFloat|types.IsBoolean) || slices.ContainsFunc(sections, func(s Section) bool {
		_, holder := s.Lock.Mutex()
		uses := s.Statements.usesOf(word.Variable())
		return !s.IsBrief() || len(uses) == 0 || uses.Any(func(use Node) bool { return use.Whole().IsField() && !use.Whole().root().IsSame(holder.root()) })
	}) {
		return Node{}
	}
	return word
}

func (all Nodes) usesOf(v Variable) (uses Nodes) {
	for _, n := range all {
		uses = append(uses, v.UsesIn(n)...)
	}
	return uses
}

// Entry returns the m[key] of a section that uses one entry of a map, and changes nothing but that entry or what it points to.
func (s Section) Entry() (table, key Node) {
	inside := s.all()
	for _, n := range inside {
		var m, k Node
		switch call := n.Call(); {
		case n.IsMapUse():
			m, k = n.X(), n.Y()
		case call.Is("delete"):
			m, k = call.Arg(0), call.Arg(1)
		case IsMap(n.X().Type()) && n.Loop().Exists(), call.Is("len", "clear") && IsMap(call.Arg(0).Type()):
			return Node{}, Node{}
		default:
			continue
		}
		if k.IsConstant() || table.Exists() && (!table.IsSame(m) || !key.IsSame(k)) {
			return Node{}, Node{}
		}
		table, key = m, k
	}
	isOfEntry := func(n Node) bool {
		for !n.IsMapUse() && (n.IsField() || Is[*ast.IndexExpr](n) || Is[*ast.StarExpr](n)) {
			n = n.X()
		}
		return n.IsMapUse() || n.Definition().Statement().Values().At(0).IsMapUse() && slices.Contains(inside, n.Definition())
	}
	if !s.Writes().Every(func(write Node) bool {
		call := write.Around().First(Is[*ast.CallExpr]).Call()
		if call.Exists() && write.Statement().Contains(call.Node) {
			return call.Is("delete") || call.Is("append") && isOfEntry(call.Arg(0))
		}
		return len(write.Statement().Targets()) > 0 && write.Statement().Targets().Every(isOfEntry)
	}) {
		return Node{}, Node{}
	}
	return table, key
}

// IsOneOfMany reports whether the package has a slice, an array or a map of a mutex, or of the struct that has it as a field.
func (v Variable) IsOneOfMany() bool {
	holdsIt := func(part types.Type) bool {
		fields, ok := part.Underlying().(*types.Struct)
		return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool { return f.Origin() == v.Var })
	}
	for _, object := range v.pkg.Info.Defs {
		if other, ok := object.(*types.Var); ok && (IsSlice(other.Type()) || IsArray(other.Type()) || IsMap(other.Type())) {
			if other == v.Var || anyPart(Elem(other.Type()), true, holdsIt) {
				return true
			}
		}
	}
	return v.IsLocal() && IsPointer(v.Type())
}
