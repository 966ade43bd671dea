package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program/library"
)

// Mutex returns the variable or field that a call locks or unlocks, and the struct that it is a field of.
func (c Call) Mutex() (mutex Variable, holder Node) {
	if !c.Has(library.Locks|library.Unlocks) || !c.Receiver().Exists() {
		return Variable{}, Node{}
	}
	if !c.Fun().IsPromoted() {
		return c.Receiver().Base().Variable(), c.Receiver().holder()
	}
	t, path := c.Receiver().Type(), c.Fun().selection().Index()
	for _, i := range path[:len(path)-1] {
		if IsPointer(t) {
			t = Elem(t)
		}
		fields, ok := t.Underlying().(*types.Struct)
		if !ok {
			return Variable{}, Node{}
		}
		mutex, t = Variable{fields.Field(i).Origin(), c.file.Package()}, fields.Field(i).Type()
	}
	return mutex, c.Receiver()
}

// holder returns the x of x.field.
func (n Node) holder() Node {
	if !n.IsField() {
		return Node{}
	}
	return n.X()
}

// Section is the statements that run with a mutex held.
type Section struct {
	Lock, Unlock Call
	Statements   Nodes
}

// Section asks whether a call of Lock is released once, in the same block, and returns what runs in between.
func (c Call) Section() (s Section, paired Answer) {
	s.Lock = c
	statement := c.Parent()
	for i := 1; c.Has(library.Locks) && statement.Sibling(i).Exists(); i++ {
		next := statement.Sibling(i)
		unlock := next.Child(edge.ExprStmt_X, edge.DeferStmt_Call).Call()
		switch {
		case !unlock.Has(library.Unlocks) || unlock.Has(library.Shares) != c.Has(library.Shares) || !unlock.Receiver().IsSame(c.Receiver()):
			s.Statements = append(s.Statements, next)
		case !unlock.IsDelayed():
			s.Unlock = unlock
			return s, yes
		case statement.Parent() == c.Func().Body():
			s.Unlock = unlock
		}
	}
	if !s.Unlock.Exists() {
		return s, c.no("the lock is not released once, in the same block")
	}
	return s, yes
}

// AtomicStep is a critical section that comes to one atomic operation: a write, a read, or one of each in a row.
type AtomicStep struct {
	Section
	// Write is a statement that gives Target the Operand by the Operator. The Operand does not exist for ++ and --.
	Write, Target, Operand, Read Node
	Operator                     token.Token
}

// Counter is a mutex that guards one integer and nothing else.
type Counter struct {
	Mutex, Guarded Variable
	Steps          []AtomicStep
}

// Counter asks whether the mutex of a call guards only one integer, with a single atomic operation in each critical section.
// It is Unknown where code that hone cannot see might use either.
func (c Call) Counter() (counter Counter, only Answer) {
	counter.Mutex, _ = c.Mutex()
	if !counter.Mutex.Exists() || !IsNamed(counter.Mutex.Type(), "sync.Mutex", "sync.RWMutex") {
		return counter, c.no("hone cannot tell which mutex this is")
	}
	sections, only := counter.Mutex.sections()
	for _, s := range sections {
		for _, statement := range s.Statements {
			if v := statement.Targets().At(0).Variable(); !counter.Guarded.Exists() && v.Exists() && !v.IsPrivate() && !statement.spans(v.Pos()) {
				counter.Guarded = v
			}
		}
	}
	guarded := counter.Guarded
	if !guarded.Exists() || !IsInteger(guarded.Type()) || named(guarded.Type()) != nil {
		return counter, only.And(c.no("it guards something other than one plain integer"))
	}
	for _, s := range sections {
		step, isOne := s.atomicStep(guarded)
		counter.Steps, only = append(counter.Steps, step), only.And(isOne)
	}
	return counter, only.And(counter.Mutex.isHidden()).And(guarded.isHidden())
}

func (v Variable) sections() (sections []Section, paired Answer) {
	paired = yes
	var calls []Call
	for _, root := range v.pkg.Roots() {
		for _, call := range root.All().Where(func(n Node) bool { return n.IsIn(edge.CallExpr_Fun) && n.IsMethod() }) {
			if mutex, _ := call.Parent().Call().Mutex(); mutex == v {
				calls = append(calls, call.Parent().Call())
			}
		}
	}
	for _, call := range calls {
		if !slices.ContainsFunc(sections, func(s Section) bool { return s.Unlock == call }) {
			s, isPaired := call.Section()
			sections, paired = append(sections, s), paired.And(isPaired)
		}
	}
	return sections, paired.And(Each(v.Uses(), func(use Node) Answer {
		if !slices.ContainsFunc(calls, func(call Call) bool { return call.Receiver() == use.Whole() }) {
			return use.unsure("the mutex is used other than to lock it")
		}
		return yes
	}))
}

// atomicStep allows a section to change the integer once and read it once, and apart from that to touch only what no other goroutine can see.
func (s Section) atomicStep(guarded Variable) (step AtomicStep, isOne Answer) {
	step.Section = s
	tooMuch := s.Lock.no("the section does more than one atomic operation can")
	var reader Node
	for _, statement := range s.Statements {
		if target := statement.Targets().At(0); len(statement.Targets()) == 1 && target.Variable() == guarded {
			if step.Write.Exists() {
				return step, tooMuch
			}
			step.Write, step.Target, step.Operator, step.Operand = statement, target, statement.Op(), statement.Values().At(0)
			if sum := step.Operand; step.Operator == token.ASSIGN && sum.Op() == token.ADD && sum.X().IsSame(target) {
				step.Operator, step.Operand = token.ADD_ASSIGN, sum.Y()
			}
			continue
		}
		reads := guarded.UsesIn(statement)
		if len(reads) > 0 && reader.Exists() || len(reads) > 1 || !Is[*ast.ReturnStmt](statement) && !Is[*ast.AssignStmt](statement) ||
			!statement.Values().Every(func(value Node) bool { return value.isUnshared(reads.At(0).Whole()) }) ||
			!statement.Targets().Every(func(name Node) bool { return name.Variable().IsPrivate() || name.Definition() == name }) {
			return step, tooMuch
		} else if len(reads) > 0 {
			reader, step.Read = statement, reads[0].Whole()
		}
	}
	readsFirst, isSum := step.Write.Exists() && step.Write == reader.Sibling(1), !slices.Contains([]token.Token{token.ILLEGAL, token.ASSIGN}, step.Operator)
	_, holder := s.Lock.Mutex()
	switch {
	case step.Operand.Exists() && !step.Operand.isUnshared(Node{}), !step.Write.Exists() && !reader.Exists(),
		isSum && !slices.Contains([]token.Token{token.INC, token.DEC, token.ADD_ASSIGN, token.SUB_ASSIGN}, step.Operator),
		step.Write.Exists() && reader.Exists() && !readsFirst && (!isSum || reader != step.Write.Sibling(1)),
		// The operand is evaluated where the read is, so that statement must not be what gives it its value.
		readsFirst && (Is[*ast.ReturnStmt](reader) || reader.Targets().Any(func(name Node) bool { return step.Operand.HasName(name.Text()) })):
		return step, tooMuch
	case step.Write.Exists() && s.Lock.Has(library.Shares):
		return step, s.Lock.no("the section writes under a read lock")
	case holder.Exists() && (Nodes{step.Target, step.Read}).Any(func(n Node) bool { return n.Exists() && (!n.holder().IsSame(holder) || !holder.isSameThroughout()) }):
		return step, s.Lock.no("the section may lock one struct and change another")
	}
	return step, yes
}

// isSameThroughout reports whether an expression names the same struct wherever it stands.
func (n Node) isSameThroughout() bool {
	if n.IsField() {
		return !IsPointer(n.Type()) && n.X().isSameThroughout()
	}
	v := n.Variable()
	return v.Exists() && (!IsPointer(v.Type()) || !v.Uses().Any(Node.IsWritten) && !v.Uses().Any(Node.IsAddressed))
}

// isUnshared reports whether an expression is made only of constants, the function's own variables and the
// one read, which it always evaluates. It cannot panic, since the write may have moved into it.
func (n Node) isUnshared(read Node) bool {
	n = n.Unparen()
	isBasic := func(operand Node) bool {
		return IsBasic(operand.Type()) && operand.PrintsPlainly().IsYes() && operand.isUnshared(read)
	}
	switch call := n.Call(); {
	case n == read || n.IsConstant() || n.IsNil():
		return true
	case Is[*ast.BinaryExpr](n):
		return !n.HasOp(token.LAND, token.LOR) && (!n.HasOp(token.QUO, token.REM, token.SHL, token.SHR) || n.Y().IsConstant()) && isBasic(n.X()) && isBasic(n.Y())
	case call.Is("len"):
		return !IsMap(call.Arg(0).Type()) && !IsChan(call.Arg(0).Type()) && call.Arg(0).isUnshared(read)
	case call.Exists():
		return call.Has(library.Total) && !call.Receiver().Exists() && call.Args().Every(isBasic)
	case n.Converted().Exists():
		return isBasic(n.Converted())
	}
	return Is[*ast.Ident](n) && (n.Variable().IsPrivate() || n.Variable().IsFixed())
}

// isHidden asks whether no code can use a variable or field but that which the package's types show.
func (v Variable) isHidden() Answer {
	name := v.Definition()
	switch {
	case v.Pkg() != v.pkg.Types || v.Exported() && !v.Embedded() && !v.IsLocal():
		return name.unsure("%s is exported", v.Name())
	case IsPointer(v.Type()):
		return name.unsure("%s is a pointer, so others may share it", v.Name())
	case v.IsLocal() && !v.Declaration().Statement.Exists():
		return name.unsure("%s is a parameter or a result", v.Name())
	case v.Embedded() && !v.isEmbeddedPrivately():
		return name.unsure("the mutex is embedded, so whoever has the struct can lock it")
	case !v.IsLocal() && !v.Embedded() && v.pkg.IsUnbuiltName(v.Name()):
		return name.unsure("a file for another system or build tag may use %s", v.Name())
	}
	return yes
}

// isEmbeddedPrivately reports whether no other package can get hold of the struct that embeds a mutex, and so of its Lock method.
func (v Variable) isEmbeddedPrivately() bool {
	spec := v.Definition().Around().First(Is[*ast.StructType]).Parent()
	names := spec.Children(edge.ValueSpec_Names, edge.TypeSpec_Name)
	if len(names) == 0 || names.Any(func(name Node) bool { return name.Object().Exported() || v.pkg.IsUnbuiltName(name.Text()) }) {
		return false
	} else if Is[*ast.ValueSpec](spec) {
		return names.Every(func(name Node) bool {
			return name.Uses().Every(func(use Node) bool { return use.IsIn(edge.SelectorExpr_X) })
		})
	}
	for _, object := range v.pkg.Info.Defs {
		field, _ := object.(*types.Var)
		if object != nil && object != v.Var && (object.Exported() && v.pkg.Name != "main" || field != nil && field.Embedded()) && mentionsType(object.Type(), names[0].Type()) {
			return false
		}
	}
	return v.IsNeverBoxed().IsYes()
}

func mentionsType(t, wanted types.Type) bool {
	return anyPart(t, true, func(part types.Type) bool {
		if signature, ok := part.(*types.Signature); ok {
			return signature.Results().Len() > 0 && mentionsType(signature.Results(), wanted)
		}
		return named(part) != nil && named(wanted) != nil && named(part).Origin() == named(wanted)
	})
}

// IsNeverBoxed asks whether the package gives no interface a struct that has this field. Printing and reflection see its shape, and an assertion its methods.
func (v Variable) IsNeverBoxed() Answer {
	hasField := func(t types.Type) bool {
		return anyPart(t, true, func(part types.Type) bool {
			fields, ok := part.Underlying().(*types.Struct)
			return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool { return f.Origin() == v.Var })
		})
	}
	for _, boxed := range v.pkg.ssa().boxes() {
		if hasField(boxed.X.Type()) && !v.pkg.model.isForPool(boxed) && (boxed.Type().Underlying().(*types.Interface).Empty() || method(boxed.Type(), "Lock") != nil) {
			return v.pkg.model.nodeOf(boxed).unsure("what gets it as an interface could see that the struct has changed")
		}
	}
	for name, instance := range v.pkg.Info.Instances {
		if generic := v.pkg.Info.Uses[name]; (!isStandard(generic) || generic.Pkg().Path() == "reflect") && slices.ContainsFunc(slices.Collect(instance.TypeArgs.Types()), hasField) {
			return v.Definition().unsure("generic code could see that the struct has changed")
		}
	}
	return yes
}
