package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/hone/hone/internal/program/library"
)

// footprint is the memory that some code may read and write, in it or in anything that it calls.
// Whatever hone cannot see into, and whatever lets another goroutine have its turn, may write all that other code can reach.
type footprint struct {
	model         *Model
	reads, writes []cell
	// steady is whether equal memory gives an equal result, and ends whether the code cannot go on for ever.
	// brief is whether no loop of a callee counts up to a number that may be huge.
	steady, ends, brief Answer
	// running holds the callees that have been entered, and is true until they are left.
	running map[*ssa.Function]bool
	depth   int
	// isOpen is set once a call may have done anything, so that no other callee can add to that.
	isOpen bool
}

// mostCallees keeps a question about a loop from reading half of the program.
const mostCallees = 64

// footprintOf leaves out the code of some nodes in the region.
func footprintOf(region Nodes, except ...Node) *footprint {
	f := &footprint{steady: yes, ends: yes, brief: yes, running: map[*ssa.Function]bool{}}
	for _, n := range region.Where(Node.Exists) {
		steps, known := n.steps(except)
		if f.model = n.file.model; !known {
			f.steady = n.unsure("hone does not have the types of this code")
			f.ends, f.reads, f.writes = f.steady, append(f.reads, cell{}), append(f.writes, cell{})
		}
		for _, instruction := range steps {
			f.add(instruction)
		}
	}
	return f
}

// steps adds to a node's instructions those that have no position, such as following a pointer to call a method of its value.
func (n Node) steps(except Nodes) (instructions []ssa.Instruction, known bool) {
	instructions, known = n.instructions()
	isThere := map[ssa.Value]bool{}
	for _, instruction := range instructions {
		if ref, ok := instruction.(*ssa.DebugRef); ok {
			_, isName := ref.Expr.(*ast.Ident)
			isThere[ref.X] = isThere[ref.X] || isName && isLocal(ref.Object()) || except.Any(func(part Node) bool { return part.spans(ref.Pos()) })
		}
	}
	instructions = slices.DeleteFunc(instructions, func(i ssa.Instruction) bool {
		return except.Any(func(part Node) bool { return part.spans(posOf(i)) })
	})
	for i := 0; i < len(instructions); i++ {
		for _, operand := range instructions[i].Operands(nil) {
			_, isPhi := (*operand).(*ssa.Phi)
			if step, ok := (*operand).(ssa.Instruction); ok && !isPhi && !step.Pos().IsValid() && !isThere[*operand] {
				isThere[*operand], instructions = true, append(instructions, step)
			}
		}
	}
	return instructions, known
}

func isLocal(object types.Object) bool {
	v, _ := object.(*types.Var)
	return Variable{Var: v}.IsLocal()
}

func (f *footprint) note(list *[]cell, by ssa.Instruction, cells ...cell) {
	for _, c := range cells {
		if c.by = by; f.depth > 0 {
			// What a callee makes was not there before, and its parameters may be anything.
			c.roots = slices.DeleteFunc(slices.Clone(c.roots), isMadeHere)
			for i, root := range c.roots {
				if _, ok := root.(*ssa.Parameter); ok {
					c.roots[i] = nil
				}
			}
		}
		if len(c.roots) > 0 {
			*list = append(*list, c)
		}
	}
}

func anything() cell { return cell{roots: []ssa.Value{nil}} }

func (f *footprint) add(instruction ssa.Instruction) {
	f.model.guard.step()
	contents := func(v ssa.Value) cell { return contentsOf(v.Type(), rootsOf(v)) }
	if usesChannel(instruction) {
		f.note(&f.writes, instruction, anything())
	}
	switch i := instruction.(type) {
	case *ssa.UnOp:
		if global, _ := storageOf(i.X).(*ssa.Global); i.Op == token.MUL && !f.isConstant(global) {
			f.note(&f.reads, i, cellAt(i.X))
		}
	case *ssa.Store:
		f.note(&f.writes, i, cellAt(i.Addr))
	case *ssa.MapUpdate:
		f.note(&f.writes, i, contents(i.Map))
	case *ssa.Lookup:
		f.note(&f.reads, i, contents(i.X))
	case *ssa.Range:
		if !IsString(i.X.Type()) {
			f.note(&f.reads, i, contents(i.X))
			f.steady = f.steady.And(f.model.nodeOf(i).no("it ranges over a map, whose order varies"))
		}
	case *ssa.Convert, *ssa.MultiConvert:
		if from := *i.Operands(nil)[0]; !IsPlain(from.Type()) {
			f.note(&f.reads, i, contents(from))
		}
	case ssa.CallInstruction:
		f.addCall(i)
	}
}

// isConstant reports whether a package variable keeps its first value.
func (f *footprint) isConstant(global *ssa.Global) bool {
	if global == nil || global.Object() == nil || global.Object().Exported() {
		return false
	}
	v := f.model.nodeAt(global.Pos()).Variable()
	return v.Exists() && !v.pkg.IsUnbuiltName(v.Name()) && v.Definition().IsOwn() && !v.Uses().Any(func(use Node) bool { return use.IsWritten() || use.IsAddressed() })
}

func (f *footprint) addCall(i ssa.CallInstruction) {
	target, name := f.model.calleeOf(i.Common()), builtinOf(i.Common())
	if f.isOpen && f.depth > 0 {
		return
	}
	traits, call := traitsOf(target.object), f.model.nodeOf(i).Around().First(Is[*ast.CallExpr]).Call()
	switch _, isGo := i.(*ssa.Go); {
	case name != "" && !isGo && slices.Contains([]string{"append", "copy", "clear", "delete", "len", "cap", "min", "max", "real", "imag", "complex", "ssa:wrapnilchk"}, name):
		for at, operand := range target.operands {
			if t := operand.Type(); at == 0 && slices.Contains([]string{"append", "copy", "clear", "delete"}, name) {
				f.note(&f.writes, i, contentsOf(t, rootsOf(operand)))
				f.note(&f.reads, i, contentsOf(t, rootsOf(operand)))
			} else if !IsPlain(t) && (!IsSlice(t) || name != "len" && name != "cap") {
				f.note(&f.reads, i, contentsOf(t, rootsOf(operand)))
				if IsChan(t) {
					f.steady = f.steady.And(call.no("it looks at a channel"))
				}
			}
		}
	case target.body != nil && !isGo && !f.isOpen && len(f.running) < mostCallees && f.model.isSameInEveryBuild(target.body, call.Node).IsYes():
		f.enter(target.body, call)
	case (traits.Has(library.Pure) || call.Is("fmt.Errorf")) && !isGo && !i.Common().IsInvoke() && call.Exists() && !call.Args().Any(Node.mayRunCode) && !slices.ContainsFunc(target.operands, isFunction):
		if library.Matches(nameOf(target.object), "maps.*") {
			f.steady = f.steady.And(call.no("it ranges over a map, whose order varies"))
		}
		if !call.Receiver().Exists() && call.Args().Every(func(arg Node) bool { return IsPlain(arg.Type()) }) {
			return
		}
		for _, operand := range target.operands {
			if f.note(&f.reads, i, reachedFrom(operand)...); traits.Has(library.Changes | library.Fills | library.Appends) {
				f.note(&f.writes, i, reachedFrom(operand)...)
			}
		}
	case !f.isOpen:
		f.isOpen = true
		f.note(&f.reads, i, anything())
		f.note(&f.writes, i, anything())
		f.steady = f.steady.And(f.model.nodeOf(i).unsure("hone cannot see what %s does", call.Fun()))
		f.ends = f.ends.And(f.steady)
	}
}

func isFunction(v ssa.Value) bool { return IsFunc(v.Type()) }

func (f *footprint) enter(fn *ssa.Function, call Call) {
	if isRunning, isSeen := f.running[fn]; isRunning {
		f.ends = f.ends.And(call.unsure("%s is recursive", fn.Name()))
	} else if !isSeen {
		f.running[fn] = true
		f.depth++
		if fn.Syntax() != nil {
			code := f.model.nodeAt(fn.Pos()).Around().First(func(n Node) bool { return n.Syntax() == fn.Syntax() }).All()
			f.ends, f.brief = f.ends.And(Each(code, Node.comesToAnEnd)), f.brief.And(Each(code, Node.isBrief))
		}
		for _, block := range fn.Blocks {
			for _, instruction := range block.Instrs {
				f.add(instruction)
			}
		}
		f.depth--
		f.running[fn] = false
	}
}

// comesToAnEnd looks at one node, and not into it.
func (n Node) comesToAnEnd() Answer {
	if Is[*ast.ForStmt](n) {
		if count, known := n.Loop().Passes(); !known.IsYes() || count.IsInclusive || !count.Parts().Every(Node.IsSettled) {
			return n.unsure("the loop may not end")
		}
	} else if n.Op() == token.GOTO {
		return n.unsure("it uses goto")
	}
	return yes
}

// isBrief looks at one node too.
func (n Node) isBrief() Answer {
	if loop := n.Loop(); loop.Exists() {
		if count, known := loop.Passes(); !known.IsYes() || !count.IsAffordable(1) {
			return n.unsure("the loop may take very long")
		}
	}
	return yes
}

// spares asks whether the writes leave some cells alone.
func (f *footprint) spares(cells []cell, what Node) Answer {
	for _, write := range f.writes {
		if f.model.guard.step(); slices.ContainsFunc(cells, write.overlaps) {
			at := what
			if write.by != nil {
				at = f.model.nodeOf(write.by)
			}
			return at.unsure("this may change what %s reads", what)
		}
	}
	return yes
}
