package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program/library"
)

// IsPerType reports whether a call's result follows from a reflect.Type alone, so that it could be kept for each type.
// settings are the fields and package variables that go into it too.
func (c Call) IsPerType() (settings Nodes, ok bool) {
	t := &typeTrace{seen: map[Variable]bool{}}
	ok = t.ofCall(c) && t.hasType
	return t.settings, ok
}

// GathersPerType reports whether a statement appends to a local slice what follows from a type alone, in a loop whose course does too.
func (n Node) GathersPerType() bool {
	t, call := &typeTrace{seen: map[Variable]bool{}}, n.Grown()
	list := call.Arg(0).Variable()
	loops := list.LoopsAround(n)
	if !call.Is("append") || !list.Is(types.LocalVar, types.ResultVar) || len(loops) == 0 || !call.Args()[1:].Every(t.of) || !t.hasType {
		return false
	}
	return loops[len(loops)-1].All().Every(func(inner Node) bool {
		switch {
		case inner.IsIn(edge.ForStmt_Cond):
			return inner.IsOrdering() && t.of(inner.Y())
		case inner.IsIn(edge.RangeStmt_X, edge.IfStmt_Cond, edge.SwitchStmt_Tag, edge.CaseClause_List):
			return t.of(inner)
		}
		return !Is[*ast.TypeSwitchStmt](inner) && (!Is[*ast.ForStmt](inner) || inner.Child(edge.ForStmt_Cond).Exists())
	})
}

// CacheByType returns where a function stores something under a reflect.Type, if it does.
func (f Func) CacheByType() Node {
	return f.All().First(func(n Node) bool {
		call := n.Call()
		return n.IsMapWrite() && isDescription(n.Y().Type()) && !IsKind(n.Type(), types.Bool) ||
			call.Is("sync.(*Map).Store", "sync.(*Map).LoadOrStore") && isDescription(call.Arg(0).Type())
	})
}

func isDescription(t types.Type) bool {
	if IsSlice(t) {
		t = Elem(t)
	}
	return IsNamed(t, "reflect.Type", "reflect.StructField", "reflect.StructTag", "reflect.Method")
}

// holdsValues reports whether a type is a way to carry any value of the program's, which is then no part of a description.
func holdsValues(t types.Type) bool {
	return anyPart(t, true, func(part types.Type) bool {
		return !isDescription(part) && (IsNamed(part, "reflect.Value") || IsKind(part, types.UnsafePointer))
	}) || IsInterface(t) && t.Underlying().(*types.Interface).Empty()
}

// typeTrace follows an expression back to what it is made from.
type typeTrace struct {
	seen     map[Variable]bool
	hasType  bool
	settings Nodes
}

func (t *typeTrace) of(n Node) bool {
	n = n.Unparen()
	_, isFunction := n.Object().(*types.Func)
	switch v := n.Variable(); {
	case !n.Exists(), n.IsConstant(), n.IsNil(), n.value().IsType(), isFunction && !n.IsMethod(), t.seen[v]:
		return true
	case isDescription(n.Type()):
		t.hasType = true
		return true
	case n.Call().Exists():
		return t.ofCall(n.Call())
	case v.Is(types.PackageVar), n.IsField() && IsBasic(n.Type()) && n.root().Variable().Is(types.RecvVar, types.PackageVar):
		if IsBasic(n.Type()) && !t.settings.Any(n.IsSame) {
			t.settings = append(t.settings, n)
		}
		return true
	case n.IsField():
		return t.of(n.X())
	case v.Is(types.LocalVar):
		t.seen[v] = true
		return !v.Uses().Any(Node.IsAddressed) && append(v.Uses().Where(Node.IsWritten), v.Definition()).Every(t.ofAssigned)
	case Is[*ast.BinaryExpr](n), Is[*ast.IndexExpr](n), Is[*ast.SliceExpr](n), Is[*ast.CompositeLit](n), n.Op() == token.NOT, n.Converted().Exists():
		return n.Children().Every(t.of)
	case Is[*ast.KeyValueExpr](n):
		return t.of(n.Child(edge.KeyValueExpr_Value))
	}
	return false
}

// ofAssigned follows what a name is given, where it is declared or written.
func (t *typeTrace) ofAssigned(name Node) bool {
	statement := name.Statement()
	switch {
	case Is[*ast.RangeStmt](statement):
		return t.of(statement.X())
	case statement.IsIn(edge.TypeSwitchStmt_Assign):
		return false
	case len(statement.Values()) == len(statement.Targets()):
		return t.of(statement.Values().At(name.widest().Index()))
	}
	return statement.Values().Every(t.of)
}

// root returns the x of x.a.b.
func (n Node) root() Node {
	for n.IsField() {
		n = n.X()
	}
	return n
}

func (t *typeTrace) ofCall(c Call) bool {
	target := c.Target()
	switch {
	// A type has only so many fields and methods, and a tag so many keys, whichever of them is asked for.
	case c.Callee != nil && isDescription(c.Receiver().Type()):
		t.hasType = true
		return IsNamed(c.Receiver().Type(), "reflect.StructTag") || c.Args().Every(func(arg Node) bool { return IsInteger(arg.Type()) || t.of(arg) })
	case c.Is("reflect.Value.NumField"):
		return true
	case c.Is("len"), c.Has(library.Pure) && !c.Has(library.Changes|library.Fills|library.Appends):
		return append(c.Args(), c.Receiver()).Every(t.of)
	case c.Is("reflect.VisibleFields", "reflect.PointerTo", "reflect.PtrTo", "reflect.SliceOf"):
		return c.Args().Every(t.of)
	case !target.IsOwn() || target.Signature() == nil || c.IsSpread() || !target.givesDescription():
		return false
	}
	for i, arg := range c.Args() {
		if target.Params().At(i).Variable().givesOnlyItsType() {
			t.hasType = true
		} else if !t.of(arg) {
			return false
		}
	}
	// A receiver that holds no value to work on is taken for settings.
	if receiver := c.Receiver(); receiver.Exists() && !t.of(receiver) {
		if holdsValues(receiver.Type()) || !slices.ContainsFunc(c.Args(), func(arg Node) bool { return isDescription(arg.Type()) }) {
			return false
		}
		t.settings = append(t.settings, receiver)
	}
	return !target.Body().writes().Any(func(write Node) bool { return write.Statement().Targets().Any(Node.isOutside) })
}

// givesDescription reports whether a function returns something, other than an error, that holds no value of the program's.
func (f Func) givesDescription() bool {
	results := slices.Collect(f.Signature().Results().Variables())
	return slices.ContainsFunc(results, func(r *types.Var) bool { return !IsError(r.Type()) }) &&
		!slices.ContainsFunc(results, func(r *types.Var) bool { return holdsValues(r.Type()) })
}

// isOutside reports whether an expression is a part of a receiver, a parameter or a package variable.
func (n Node) isOutside() bool {
	whole := n
	for whole.IsField() || whole.Base() != whole {
		whole = whole.root().Base()
	}
	return whole.Variable().Is(types.PackageVar) || whole != n && whole.Variable().Is(types.RecvVar, types.ParamVar)
}

// givesOnlyItsType reports whether a parameter is used for nothing but reflect.TypeOf or its Type method.
func (v Variable) givesOnlyItsType() bool {
	return len(v.Uses()) > 0 && v.Uses().Every(func(use Node) bool {
		return use.Parent().Call().Is("reflect.TypeOf") || use.Parent().Parent().Call().Is("reflect.Value.Type")
	})
}
