package program

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ssa"

	"github.com/hone/hone/internal/program/library"
)

// Effect is something that running code may do, besides giving a value.
type Effect int

// The effects.
const (
	// Writes is any change that other code could see.
	Writes Effect = iota
	Panics
	// SeesFrames is for code whose result depends on the functions on the stack.
	SeesFrames
	// Waits is for a timer, a channel, a file or the network.
	Waits
	// UsesState is for changing a package variable, and for the clock, chance, channels, goroutines and the world outside.
	UsesState
)

// Avoids asks whether running a node cannot have an effect, in it or in anything that it calls.
func (n Node) Avoids(effect Effect) Answer { return n.avoids(&summary{effect: effect}) }

// KeepsBytes asks whether running a node changes no bytes outside it. A string from package unsafe could be made of them.
func (n Node) KeepsBytes() Answer { return n.avoids(&summary{effect: Writes, onlyBytes: true}) }

func (n Node) avoids(s *summary) Answer {
	instructions, known := n.instructions()
	if !known {
		return n.unsure("hone does not have the types of this code")
	}
	s.model, s.region, s.seen = n.file.model, n, map[*ssa.Function]bool{}
	return Each(instructions, s.of)
}

// IsInert reports whether running a node changes nothing outside it. It may still panic.
func (n Node) IsInert() bool { return n.Avoids(Writes).IsYes() }

type summary struct {
	model  *Model
	effect Effect
	region Node
	seen   map[*ssa.Function]bool
	// depth counts the calls that lead from the region to the instruction at hand.
	depth int
	// onlyBytes and onlyGuarded narrow Writes: to bytes, and to what would need a lock.
	onlyBytes, onlyGuarded bool
}

// isCalled reports whether a function's frame is one that the region makes. With recursion, the region's own function has both kinds.
func (s *summary) isCalled(fn *ssa.Function) bool {
	return s.seen[fn] && (s.depth > 0 || s.region.spans(fn.Pos()))
}

func (s *summary) of(instruction ssa.Instruction) Answer {
	if s.model.guard.step(); s.effect == UsesState {
		return s.ofState(instruction)
	}
	at := func() Node { return s.model.nodeOf(instruction) }
	switch i := instruction.(type) {
	case *ssa.Go:
		if s.effect == Writes {
			return at().no("it starts a goroutine")
		}
	case ssa.CallInstruction:
		return s.ofCall(i)
	case *ssa.MakeClosure:
		return s.ofBody(i.Fn.(*ssa.Function))
	}
	switch {
	case s.effect == Panics && mayPanic(instruction) && (s.depth == 0 || !s.model.isCheckedAlready(instruction)):
		return at().unsure("it may panic")
	case (s.effect == Writes || s.effect == Waits) && usesChannel(instruction):
		return at().no("it uses a channel")
	// An expression itself stores only into the literal or the list of arguments that it is, or is a part of.
	case s.effect != Writes || Is[ast.Expr](s.region) && !s.isCalled(instruction.Parent()):
		return yes
	}
	switch i := instruction.(type) {
	case *ssa.Store:
		return s.ofWrite(i, i.Addr)
	case *ssa.MapUpdate:
		return s.ofWrite(i, i.Map)
	}
	return yes
}

// ofWrite allows storage that the region makes, or that a function which it calls does.
func (s *summary) ofWrite(at ssa.Instruction, to ssa.Value) Answer {
	storage := storageOf(to)
	if s.onlyBytes && !anyPart(to.Type(), true, func(part types.Type) bool { return IsKind(part.Underlying(), types.Byte) || IsInterface(part) }) {
		return yes
	}
	if _, isNil := storage.(*ssa.Const); isNil || isFresh(storage) && (s.isCalled(storage.Parent()) || s.region.spans(storage.Pos()) || !storage.Pos().IsValid()) {
		return yes
	}
	return s.model.nodeOf(at).no("it changes what other code can see")
}

func (s *summary) ofBody(fn *ssa.Function) Answer {
	if s.seen[fn] {
		return yes
	}
	s.seen[fn] = true
	s.depth++
	defer func() { s.depth-- }()
	return Each(fn.Blocks, func(block *ssa.BasicBlock) Answer { return Each(block.Instrs, s.of) })
}

func (s *summary) ofCall(instruction ssa.CallInstruction) Answer {
	common := instruction.Common()
	target, call := s.model.calleeOf(common), s.model.nodeOf(instruction).Around().First(Is[*ast.CallExpr]).Call()
	traits := traitsOf(target.object)
	// An iterator of the standard library does no more than the function that makes it is said to.
	if maker, ok := common.Value.(*ssa.Call); ok && loopBodyOf(common) != nil {
		if object := s.model.calleeOf(&maker.Call).object; object != nil && isStandard(object) {
			return s.ofCall(maker)
		}
	}
	switch name := builtinOf(common); {
	case name == "recover" && (s.effect == Writes || s.effect == SeesFrames && !s.isCalled(instruction.Parent())):
		return call.no("it calls recover")
	case s.effect == Writes && slices.Contains([]string{"append", "copy", "clear", "delete", "close"}, name):
		return s.ofWrite(instruction, common.Args[0])
	case s.effect == Panics && name == "close":
		return call.unsure("it may panic")
	case name != "", s.onlyGuarded && leavesGuardedAlone(target):
		return yes
	case s.effect == SeesFrames && traits.Has(library.SeesFrames), s.effect == Panics && traits.Has(library.Exits), s.effect == Waits && traits.Has(library.Waits):
		return call.no("it calls %s", call.Fun())
	case target.body != nil && !traits.Has(library.Pure):
		return s.model.isSameInEveryBuild(target.body, call.Node).And(s.ofBody(target.body))
	case target.object == nil || common.IsInvoke() || !isStandard(target.object):
		return s.model.nodeOf(instruction).unsure("hone cannot see what %s does", call.Fun())
	}
	// The standard library runs the user's code only if it is given some.
	answer := Each(target.operands, func(operand ssa.Value) Answer {
		if fn, ok := operand.(*ssa.Function); ok && len(fn.Blocks) > 0 {
			return s.ofBody(fn)
		}
		return yes
	})
	// An error that the library prints or unwraps is trusted not to look at the frames below the library's own.
	if arg := call.Args().First(func(arg Node) bool {
		return arg.mayRunCode() && (s.effect != SeesFrames || !IsError(arg.Type()))
	}); arg.Exists() {
		answer = answer.And(arg.unsure("%s may call a method of %s", call.Fun(), arg))
	}
	switch {
	case s.effect == SeesFrames:
	case !traits.Has(library.Pure), s.effect == Panics && !traits.Has(library.Total):
		return call.unsure("hone does not know all that %s does", call.Fun())
	case s.effect == Writes && traits.Has(library.Changes|library.Fills|library.Appends):
		return answer.And(Each(target.operands, func(operand ssa.Value) Answer {
			if IsPlain(operand.Type()) {
				return yes
			}
			return s.ofWrite(instruction, operand)
		}))
	}
	return answer
}

// mayRunCode reports whether a library that is given a value could call code through it which the summary has not seen.
func (n Node) mayRunCode() bool {
	_, isFunction := n.Object().(*types.Func)
	return !Is[*ast.FuncLit](n) && (!isFunction || n.IsMethod()) && !n.IsNil() && (hasForeignMethods(n.Type()) || anyPart(n.Type(), true, func(part types.Type) bool {
		return (IsInterface(part) || IsFunc(part)) && (named(n.Type()) == nil || IsInterface(n.Type()) || !isStandard(named(n.Type()).Obj()))
	}))
}

func usesChannel(instruction ssa.Instruction) bool {
	switch i := instruction.(type) {
	case *ssa.Send, *ssa.Select:
		return true
	case *ssa.UnOp:
		return i.Op == token.ARROW
	}
	return false
}

func isConstant(v ssa.Value) bool { _, ok := v.(*ssa.Const); return ok || v == nil }

func mayPanic(instruction ssa.Instruction) bool {
	isThere := func(v ssa.Value) bool {
		switch v.(type) {
		case *ssa.Alloc, *ssa.Global, *ssa.FreeVar, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.MakeMap:
			return true
		}
		return false
	}
	switch i := instruction.(type) {
	case *ssa.Panic, *ssa.Index, *ssa.Send, *ssa.SliceToArrayPointer, *ssa.MakeChan:
		return true
	case *ssa.IndexAddr:
		return !isThere(i.X) || !isInBounds(i.X, 1, i.Index)
	case *ssa.Slice:
		return !isThere(i.X) || !isInBounds(i.X, 0, i.Low, i.High, i.Max)
	case *ssa.MakeSlice:
		return !isConstant(i.Len) || !isConstant(i.Cap)
	case *ssa.FieldAddr:
		return !isThere(i.X)
	case *ssa.UnOp:
		return i.Op == token.MUL && !isThere(i.X)
	case *ssa.Store:
		return !isThere(i.Addr)
	case *ssa.MapUpdate:
		return !isThere(i.Map) || anyPart(i.Key.Type(), false, IsInterface)
	case *ssa.Lookup:
		return anyPart(i.Index.Type(), false, IsInterface)
	case *ssa.TypeAssert:
		return !i.CommaOk
	case *ssa.BinOp:
		y, isKnown := i.Y.(*ssa.Const)
		switch isNumber := isKnown && y.Value != nil; {
		case (i.Op == token.QUO || i.Op == token.REM) && IsInteger(i.Y.Type()):
			return !isNumber || constant.Sign(y.Value) == 0
		case i.Op == token.SHL || i.Op == token.SHR:
			return !isNumber || constant.Sign(y.Value) < 0
		}
		return anyPart(i.X.Type(), false, IsInterface) && !isKnown
	}
	return false
}

// isInBounds reports whether indices are constants in order, with some room after the last. SSA also makes a
// constant of a variable that keeps its first value, which the compiler has not checked.
func isInBounds(array ssa.Value, room int64, indices ...ssa.Value) bool {
	t, isArray := Elem(array.Type()).Underlying().(*types.Array)
	last := int64(0)
	for _, index := range indices {
		if c, ok := index.(*ssa.Const); ok && c.Int64() >= last {
			last = c.Int64()
		} else if index != nil {
			return false
		}
	}
	return isArray && last <= t.Len()-room
}

// IsSettled reports whether an expression has no effects, and a value that no call can change.
func (n Node) IsSettled() bool {
	n = n.Unparen()
	isBasic := func(operand Node) bool { return IsBasic(operand.Type()) && operand.IsSettled() }
	switch call := n.Call(); {
	case n.IsConstant():
		return true
	case Is[*ast.BinaryExpr](n):
		return isBasic(n.X()) && isBasic(n.Y())
	case Is[*ast.UnaryExpr](n):
		return n.Op() != token.ARROW && n.X().IsSettled()
	case n.IsField():
		return !n.selection().Indirect() && n.X().IsSettled()
	case call.Is("len"):
		return (IsSlice(call.Arg(0).Type()) || IsString(call.Arg(0).Type())) && call.Arg(0).IsSettled()
	case call.Exists():
		return call.Has(library.Pure) && !call.Receiver().Exists() && call.Args().Every(isBasic) && n.IsInert()
	case n.Converted().Exists():
		return isBasic(n.Converted())
	}
	// While a closure makes a call, the function around it may go on, in a loop's body or in another goroutine.
	v := n.Variable()
	return v.IsStable() && (v.Owner() == n.Func() || v.IsFixed())
}

// KeepOrder asks whether operands give the same values however they are combined. Go makes calls
// from left to right, but when it reads a variable between them depends on the expression.
func (all Nodes) KeepOrder() Answer {
	if len(all) == 1 || all.Every(Node.IsInert) {
		return yes
	}
	return Each(all, func(n Node) Answer {
		if !IsBasic(n.Type()) || !n.IsSettled() && n.Call().Callee == nil {
			return n.no("a call among its arguments might change another")
		}
		return yes
	})
}

// MayBeCopiedEarly asks whether a string among some operands has the same bytes before the others are evaluated as after.
func (all Nodes) MayBeCopiedEarly(operand Node) Answer {
	if !IsString(operand.Type()) || operand.HasOwnBytes().IsYes() || all.Every(func(n Node) bool { return n.Pos() <= operand.Pos() || n.KeepsBytes().IsYes() }) {
		return yes
	}
	return operand.HasOwnBytes()
}

// MayMove asks whether an operand inside a node gives the same if it is evaluated after the rest of the whole statement.
// The arguments of a call are read before the calls that follow it; the operands of + may be read after them.
func (n Node) MayMove(operand Node) Answer {
	hasFixedBytes := !IsBytes(operand.Type()) && (!IsString(operand.Type()) || operand.HasOwnBytes().IsYes())
	if hasFixedBytes && (operand.IsSettled() && operand.Avoids(Panics).IsYes() || operand.Call().Callee != nil) {
		return yes
	}
	whole := n.Around().First(func(outer Node) bool { return Is[ast.Stmt](outer.Parent()) || Is[*ast.ValueSpec](outer.Parent()) })
	expressions := whole.Parent().Children().Where(Is[ast.Expr])
	if whole.IsIn(edge.CaseClause_List) {
		expressions = Nodes{whole}
	}
	return Each(expressions, func(expression Node) Answer {
		return Each(expression.All(), func(other Node) Answer {
			if (other.Call().Exists() || other.Op() == token.ARROW) && other.Pos() >= n.End() && other.Func() == n.Func() && !other.IsInert() {
				return other.no("%s, in the same statement, might change %s", other, operand)
			}
			return yes
		})
	})
}

// IsInvariant asks whether an expression is made from the same things on every call of its function. It is Unknown if a package variable is one of them.
func (n Node) IsInvariant() Answer { return n.isInvariant(map[Variable]bool{}) }

func (n Node) isInvariant(seen map[Variable]bool) Answer {
	each := func(parts Nodes) Answer { return Each(parts, func(part Node) Answer { return part.isInvariant(seen) }) }
	_, isFunction := n.Object().(*types.Func)
	switch v, call := n.Variable(), n.Call(); {
	case !n.Exists(), n.IsConstant(), n.IsNil(), n.value().IsType(), seen[v], isFunction && !n.IsMethod(), n.IsIn(edge.KeyValueExpr_Key) && v.Is(types.FieldVar):
		return yes
	case v.Is(types.PackageVar) && v.Uses().Any(func(use Node) bool { return use.IsWritten() && !IsTest(use.file.Name) }):
		return n.no("%s", n)
	case v.Is(types.PackageVar):
		return n.unsure("%s", n)
	case Is[*ast.FuncLit](n) && len(Func{n}.Captures()) == 0:
		return yes
	case Is[*ast.FuncLit](n):
		return n.no("a function that captures %s", Func{n}.Captures()[0])
	case v.IsFixed() && n.Declaration().Value.Exists():
		// Whatever is done to it, or put in it, is a part of how it is made.
		seen[v] = true
		answer := n.Declaration().Value.isInvariant(seen)
		for _, use := range v.Uses().Where(func(use Node) bool { return use.Pos() < n.Pos() }) {
			if use.Parent().IsMethod() {
				answer = answer.And(each(use.Parent().Parent().Call().Args()))
			} else if use.Parent().IsWritten() {
				answer = answer.And(each(use.Statement().Values()))
			}
		}
		if IsPlain(v.Type()) {
			return answer
		}
		// So is what is done to it under another name, or later.
		for _, use := range v.DeepFlow().Uses {
			if at := use.From.Around().First(func(outer Node) bool { return outer.Call().Exists() || Is[ast.Stmt](outer) }); use.Event == Changed && !n.Declaration().Statement.Contains(at) {
				if answer = answer.And(each(append(at.Call().Args(), at.Values()...))); len(at.Branches(Node{})) > len(n.Branches(Node{})) {
					answer = answer.And(at.no("%s", n))
				}
			}
		}
		return answer
	case call.Callee != nil && isStandard(call.Callee) && (call.Has(library.Pure) || IsNamed(call.Type(), "text/template.Template", "html/template.Template")):
		return each(append(call.Args(), call.Receiver()))
	case Is[*ast.CompositeLit](n), Is[*ast.KeyValueExpr](n), Is[*ast.BinaryExpr](n), Is[*ast.ParenExpr](n), n.Converted().Exists():
		return each(n.Children())
	}
	return n.no("%s", n)
}
