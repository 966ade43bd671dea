package program

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// MayRunBesideOthers asks whether a function, with all of the user's code that it may call, leaves the process and the package variables alone.
// It does not see files, ports or the order of tests.
func (n Node) MayRunBesideOthers() Answer {
	functions := n.file.packageCode().functions
	i := slices.IndexFunc(functions, func(fn *ssa.Function) bool { return n.Exists() && fn.Syntax() == n.Syntax() })
	if i < 0 {
		return n.unsure("hone does not have the types of this code")
	}
	s := &sharing{model: n.file.model, shared: map[any]bool{}, captured: map[ssa.Value]ssa.Value{}}
	for {
		known := len(s.shared)
		s.seen = map[*ssa.Function]bool{}
		if answer := s.ofBody(functions[i]); answer.IsNo() || len(s.shared) == known {
			return answer
		}
	}
}

// sharing follows what package variables refer to through a test, in no order, and looks for writes to it.
type sharing struct {
	model *Model
	seen  map[*ssa.Function]bool
	// shared has the values that lead to such storage, and the slots and results that may hold one.
	shared map[any]bool
	// captured leads from a literal's free variable to the variable itself.
	captured map[ssa.Value]ssa.Value
}

// The keys of sharing.shared, besides values and fields.
type (
	sharedCell    struct{ variable ssa.Value }
	sharedElement struct{ typ string }
	sharedResult  struct{ of *ssa.Function }
)

func (s *sharing) has(v ssa.Value) bool {
	_, isGlobal := v.(*ssa.Global)
	return isGlobal || s.shared[v]
}

// mark leaves out errors, which are shared but not changed.
func (s *sharing) mark(key any, t types.Type, when bool) {
	if when && !s.shared[key] && !IsPlain(t) && !IsError(t) {
		s.shared[key] = true
	}
}

// slotOf tells variables apart, and fields. All else goes by its type.
func (s *sharing) slotOf(address ssa.Value) any {
	for s.captured[address] != nil {
		address = s.captured[address]
	}
	switch a := address.(type) {
	case *ssa.Alloc:
		return sharedCell{a}
	case *ssa.FieldAddr:
		if pointer, ok := a.X.Type().Underlying().(*types.Pointer); ok {
			return fieldSlot(pointer.Elem(), a.Field)
		}
	}
	if pointer, ok := address.Type().Underlying().(*types.Pointer); ok {
		return sharedElement{pointer.Elem().String()}
	}
	return sharedElement{}
}

func fieldSlot(t types.Type, index int) any {
	if fields, ok := t.Underlying().(*types.Struct); ok {
		return fields.Field(index).Origin()
	}
	return sharedElement{}
}

// hold notes that a slot is given a value. The copy of a struct refers to all that the original does.
func (s *sharing) hold(slot any, v ssa.Value) {
	if !s.has(v) {
		return
	}
	s.mark(slot, v.Type(), true)
	anyPart(v.Type(), false, func(part types.Type) bool {
		switch part := part.Underlying().(type) {
		case *types.Struct:
			for field := range part.Fields() {
				s.mark(field.Origin(), field.Type(), true)
			}
		case *types.Array:
			s.mark(sharedElement{part.Elem().String()}, part.Elem(), true)
		}
		return false
	})
}

// follow marks what an instruction other than a call makes of shared values.
func (s *sharing) follow(instruction ssa.Instruction) {
	switch i := instruction.(type) {
	case *ssa.Store:
		// What is printed would otherwise taint every interface.
		if list, ok := storageOf(i.Addr).(*ssa.Alloc); !ok || list.Comment != "varargs" || !types.IsInterface(i.Val.Type()) {
			s.hold(s.slotOf(i.Addr), i.Val)
		}
	case *ssa.MapUpdate:
		s.hold(sharedElement{i.Value.Type().String()}, i.Value)
	case *ssa.Return:
		if slices.ContainsFunc(i.Results, s.has) {
			s.shared[sharedResult{i.Parent()}] = true
		}
	case *ssa.MakeClosure:
		for n, free := range i.Fn.(*ssa.Function).FreeVars {
			if s.mark(free, free.Type(), s.has(i.Bindings[n])); i.Fn.(*ssa.Function).Parent() != nil {
				s.captured[free] = i.Bindings[n]
			}
		}
	case *ssa.UnOp:
		s.mark(i, i.Type(), s.has(i.X) || i.Op == token.MUL && s.shared[s.slotOf(i.X)])
	case *ssa.Field:
		s.mark(i, i.Type(), s.has(i.X) || s.shared[fieldSlot(i.X.Type(), i.Field)])
	case *ssa.Lookup:
		s.mark(i, i.Type(), s.has(i.X) || s.hasSharedValues(i.X))
	case *ssa.Range:
		if s.has(i.X) || s.hasSharedValues(i.X) {
			s.shared[i] = true
		}
	case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Index, *ssa.Slice, *ssa.Next, *ssa.Extract, *ssa.Phi,
		*ssa.ChangeType, *ssa.ChangeInterface, *ssa.MakeInterface, *ssa.TypeAssert, *ssa.SliceToArrayPointer:
		v := i.(ssa.Value)
		s.mark(v, v.Type(), slices.ContainsFunc(i.Operands(nil), func(operand *ssa.Value) bool { return s.has(*operand) }))
	}
}

func (s *sharing) hasSharedValues(v ssa.Value) bool {
	m, ok := v.Type().Underlying().(*types.Map)
	return ok && s.shared[sharedElement{m.Elem().String()}]
}

func (s *sharing) of(instruction ssa.Instruction) Answer {
	s.model.guard.step()
	s.follow(instruction)
	answer := yes
	switch i := instruction.(type) {
	case *ssa.DebugRef:
		return yes
	case *ssa.Store:
		answer = s.ofWrite(i, i.Addr)
	case *ssa.MapUpdate:
		answer = s.ofWrite(i, i.Map)
	case *ssa.MakeInterface:
		answer = s.ofMethods(i)
	case *ssa.Send:
		answer = s.ofExchange(i, i.Chan)
	case *ssa.UnOp:
		if i.Op == token.ARROW {
			answer = s.ofExchange(i, i.X)
		}
	case *ssa.Select:
		answer = Each(i.States, func(state *ssa.SelectState) Answer { return s.ofExchange(i, state.Chan) })
	case ssa.CallInstruction:
		answer = s.ofCall(i)
	}
	// A function that is handed on may be called, unless it is to run only once.
	for _, operand := range instruction.Operands(nil) {
		if fn, ok := (*operand).(*ssa.Function); ok && !isForOnce(instruction) {
			if call, isCall := instruction.(ssa.CallInstruction); !isCall || operand != &call.Common().Value {
				answer = answer.And(s.ofBody(s.model.calleeOf(&ssa.CallCommon{Value: fn}).body))
			}
		}
	}
	return answer
}

func isForOnce(instruction ssa.Instruction) bool {
	if closure, ok := instruction.(*ssa.MakeClosure); ok {
		return slices.ContainsFunc(*closure.Referrers(), isForOnce)
	}
	call, ok := instruction.(*ssa.Call)
	return ok && call.Call.StaticCallee() != nil && call.Call.StaticCallee().String() == "(*sync.Once).Do"
}

// ofBody is for a call with some operands, as far as they are known.
func (s *sharing) ofBody(fn *ssa.Function, operands ...ssa.Value) Answer {
	if fn == nil {
		return yes
	}
	for i, param := range fn.Params[:min(len(fn.Params), len(operands))] {
		s.mark(param, param.Type(), s.has(operands[i]))
	}
	if s.seen[fn] {
		return yes
	}
	s.seen[fn] = true
	return Each(fn.Blocks, func(block *ssa.BasicBlock) Answer { return Each(block.Instrs, s.of) })
}

// ofMethods is for a value that is put in an interface, whose methods any code may then call.
func (s *sharing) ofMethods(boxed *ssa.MakeInterface) Answer {
	wanted, ok := boxed.Type().Underlying().(*types.Interface)
	if !ok {
		return yes
	}
	return Each(slices.Collect(wanted.Methods()), func(abstract *types.Func) Answer {
		found, _, _ := types.LookupFieldOrMethod(boxed.X.Type(), true, abstract.Pkg(), abstract.Name())
		if concrete, ok := found.(*types.Func); ok && !isStandard(concrete) {
			if fn := boxed.Parent().Prog.FuncValue(concrete.Origin()); fn != nil {
				return s.ofBody(s.model.calleeOf(&ssa.CallCommon{Value: fn}).body, boxed.X)
			}
		}
		return yes
	})
}

func (s *sharing) ofWrite(at ssa.Instruction, to ssa.Value) Answer {
	if !s.has(to) {
		return yes
	} else if isShared(to) {
		return s.model.nodeOf(at).no("this changes a package variable")
	}
	return s.model.nodeOf(at).no("this changes what a package variable holds")
}

func (s *sharing) ofExchange(at ssa.Instruction, channel ssa.Value) Answer {
	if !s.has(channel) {
		return yes
	}
	return s.model.nodeOf(at).unsure("this channel is in a package variable")
}
