package program

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
)

// mapLinks joins the slots of a package between which maps of one type pass. A slot is a *types.Var, or the Node that makes
// a value. A slice, an array, a map or a pointer has one slot with the maps in it.
type mapLinks struct {
	pkg   *Package
	table types.Type
	// handsOver is set if the return of a local variable joins nothing.
	handsOver bool
	leader    map[any]any
	variables map[*types.Var]bool
	notes     []mapNote
}

// mapNote is one thing that is known of a slot: a use, a place where its type is written, or what stands in the way.
type mapNote struct {
	slot      any
	use       MapUse
	spelling  Node
	isElement bool
	obstacle  Answer
}

func linkMaps(p *Package, table types.Type, handsOver bool) *mapLinks {
	l := &mapLinks{pkg: p, table: table, handsOver: handsOver, leader: map[any]any{}, variables: map[*types.Var]bool{}}
	for _, n := range p.Roots().each() {
		switch {
		case n.IsIn(edge.TypeSpec_Type) && types.Identical(n.Parent().Child(edge.TypeSpec_Name).Type(), table) && l.isNamed():
			l.notes = append(l.notes, mapNote{slot: n, spelling: n, obstacle: n.Parent().Child(edge.TypeSpec_Name).isInternal()})
		case n.value().IsType() && types.Identical(n.Type(), table) && (Is[*ast.MapType](n) || l.isNamed()):
			l.spelled(n)
		case !Is[ast.Expr](n) || Is[*ast.ParenExpr](n) || n.IsIn(edge.SelectorExpr_Sel, edge.TypeSpec_Name) || n.value().IsType() || n.value().IsBuiltin():
		case n.IsNil():
			if to, t := l.destination(n); to != nil && l.holds(t) {
				l.notes = append(l.notes, mapNote{slot: to, use: MapUse{n, MapNil}, obstacle: yes})
			}
		case l.holds(firstType(n)):
			l.value(n)
		default:
			l.function(n)
		}
	}
	return l
}

// firstType is the type of a value, also where a second result says whether it was there.
func firstType(n Node) types.Type {
	if results, ok := n.Type().(*types.Tuple); ok && !Is[*ast.CallExpr](n) {
		return results.At(0).Type()
	}
	return n.Type()
}

func (l *mapLinks) holds(t types.Type) bool {
	switch types.Unalias(t).(type) {
	case *types.Map, *types.Slice, *types.Array, *types.Pointer:
		return types.Identical(t, l.table) || l.holds(Elem(t))
	}
	return types.Identical(t, l.table)
}

// isNamed reports whether the type is a declared one. All of its maps are then one family.
func (l *mapLinks) isNamed() bool { return named(l.table) != nil }

func (l *mapLinks) find(slot any) any {
	if l.isNamed() {
		return l.table
	}
	for l.leader[slot] != nil {
		slot = l.leader[slot]
	}
	return slot
}

// join makes one family of two slots. Where one is not known, the other cannot change.
func (l *mapLinks) join(at Node, a, b any) {
	if a == nil || b == nil {
		l.require(cmp.Or(a, b), at.unsure("hone cannot follow %s", at))
	} else if a, b = l.find(a), l.find(b); a != b {
		l.leader[a] = b
	}
}

func (l *mapLinks) require(slot any, answer Answer) {
	l.notes = append(l.notes, mapNote{slot: slot, obstacle: answer})
}

func (l *mapLinks) slotOfVar(v *types.Var) any {
	if v == nil || v.Pkg() != l.pkg.Types || !l.holds(v.Origin().Type()) {
		return nil
	}
	l.variables[v.Origin()] = true
	return v.Origin()
}

func signatureOf(n Node) *types.Signature {
	signature, _ := n.Type().Underlying().(*types.Signature)
	return signature
}

// slotOf returns where a value comes from, or nil.
func (l *mapLinks) slotOf(n Node) any {
	n = n.Unparen()
	switch call := n.Call(); {
	case !l.holds(firstType(n)):
	case n.Variable().Exists():
		return l.slotOfVar(n.Variable().Var)
	case n.IsMade() || call.Is("new"):
		return n
	case Is[*ast.TypeAssertExpr](n):
		return poolOf(n.Child(edge.TypeAssertExpr_X).Call(), "Get")
	case call.Is("append"):
		return l.slotOf(call.Arg(0))
	case call.Exists() && !call.IsBuiltin():
		return l.slotOfVar(signatureOf(call.Fun()).Results().At(0))
	case n.X().Exists():
		return l.slotOf(n.X())
	}
	return nil
}

// destination returns where a value is put, or nil, and the type that it has there.
func (l *mapLinks) destination(n Node) (any, types.Type) {
	parent, literal := n.Parent(), n.Parent()
	if n.IsIn(edge.KeyValueExpr_Value) {
		literal = parent.Parent()
	}
	var to *types.Var
	switch call := parent.Call(); {
	case n.Assignee().Exists():
		return l.slotOf(n.Assignee()), n.Assignee().Type()
	case n.IsIn(edge.ReturnStmt_Results):
		to = n.Func().Signature().Results().At(n.Index())
	case poolOf(call, "Put") != nil:
		return poolOf(call, "Put"), n.Type()
	case call.Is("append") && !call.IsSpread():
		return l.slotOf(call.Arg(0)), Elem(call.Type())
	case n.IsIn(edge.CallExpr_Args) && call.Exists() && !call.IsBuiltin() && signatureOf(call.Fun()) != nil:
		if params := signatureOf(call.Fun()).Params(); n.Index() < params.Len() {
			to = params.At(n.Index())
		}
	case !n.IsIn(edge.KeyValueExpr_Value, edge.CompositeLit_Elts):
	case l.holds(literal.Type()):
		return literal, Elem(literal.Type())
	case literal != parent:
		to = parent.Child(edge.KeyValueExpr_Key).Variable().Var
	case IsStruct(literal.Type()):
		to = literal.Type().Underlying().(*types.Struct).Field(n.Index())
	}
	if to == nil {
		return nil, types.Typ[types.Invalid]
	}
	return l.slotOfVar(to), to.Type()
}

// value notes what becomes of an expression that is a map, or holds some.
func (l *mapLinks) value(n Node) {
	slot, parent, call := l.slotOf(n), n.Parent(), n.Parent().Call()
	note := func(op MapOp) {
		if types.Identical(firstType(n), l.table) {
			l.notes = append(l.notes, mapNote{slot: slot, use: MapUse{n, op}, obstacle: yes})
		}
	}
	if n.IsMade() {
		note(MapMake)
	}
	switch v := n.Variable(); {
	case n.IsIn(edge.IndexExpr_X) && parent.IsWritten():
		note(MapWrite)
	case n.IsIn(edge.IndexExpr_X) && IsTuple(parent.Type()):
		note(MapLookup)
	case n.IsIn(edge.IndexExpr_X):
		note(MapRead)
	case parent.IsMethod() && parent.IsIn(edge.CallExpr_Fun):
		note(MapPass)
	case n.IsIn(edge.RangeStmt_X):
		note(MapRange)
	case call.Is("len", "delete", "clear") && n == call.Arg(0).Unparen():
		note(map[string]MapOp{"len": MapLen, "delete": MapDelete, "clear": MapClear}[call.Name])
	case Is[*ast.BinaryExpr](parent):
		note(MapNilTest)
	case n.IsIn(edge.RangeStmt_Value, edge.RangeStmt_Key):
		l.join(n, slot, l.slotOf(parent.X()))
		note(MapCopy)
	case n.IsIn(edge.AssignStmt_Lhs, edge.ValueSpec_Names) && IsTuple(parent.Values().At(0).Type()):
		if from := parent.Values()[0]; from.Call().Exists() {
			l.join(n, slot, l.slotOfVar(signatureOf(from.Call().Fun()).Results().At(n.Index())))
		} else {
			l.join(n, slot, l.slotOf(from))
		}
		note(MapCopy)
	case n.IsIn(edge.AssignStmt_Lhs, edge.ValueSpec_Names, edge.Field_Names, edge.KeyValueExpr_Key, edge.SliceExpr_X, edge.StarExpr_X, edge.UnaryExpr_X, edge.ExprStmt_X),
		IsTuple(n.Type()), n.Assignee().IsBlank(), call.Is("cap", "append") && n == call.Arg(0):
	case l.handsOver && n.IsIn(edge.ReturnStmt_Results) && v.Is(types.LocalVar) && v.Declaration().Value.IsMade() && types.Identical(n.Type(), l.table):
		note(MapHandover)
	default:
		to, t := l.destination(n)
		if !types.Identical(t, n.Type()) {
			to = nil
		}
		if l.join(parent, slot, to); !n.IsMade() {
			note(MapPass)
		}
	}
}

// function notes what fixes the signature of a function that takes or gives such maps.
func (l *mapLinks) function(n Node) {
	slots := func(t types.Type) (all []any) {
		lists := []types.Type{t}
		if signature, ok := t.Underlying().(*types.Signature); ok {
			lists = []types.Type{signature.Params(), signature.Results()}
		}
		for _, list := range lists {
			if variables, ok := list.(*types.Tuple); ok {
				for v := range variables.Variables() {
					all = append(all, l.slotOfVar(v))
				}
			}
		}
		return all
	}
	own, to := slots(n.Type()), n.Assignee()
	if n.IsIn(edge.CallExpr_Fun, edge.FuncDecl_Name, edge.AssignStmt_Lhs, edge.ValueSpec_Names, edge.ExprStmt_X) || IsTuple(n.Type()) && n.IsIn(edge.AssignStmt_Rhs, edge.ValueSpec_Values) {
		return
	}
	for i, slot := range own {
		if slot != nil && to.Variable().Is(types.LocalVar) && IsFunc(to.Type()) {
			l.join(n, slot, slots(to.Type())[i])
		} else if slot != nil {
			l.join(n, slot, nil)
		}
	}
}

// spelled gives a place where the type is written to the slots that it declares.
func (l *mapLinks) spelled(spelling Node) {
	whole := spelling
	for whole.IsIn(edge.ArrayType_Elt, edge.MapType_Value, edge.StarExpr_X) {
		whole = whole.Parent()
	}
	owner := whole.Parent()
	slots := []any{owner}
	if Is[*ast.TypeAssertExpr](owner) {
		slots = []any{l.slotOf(owner)}
	} else if Is[*ast.Field](owner) || Is[*ast.ValueSpec](owner) {
		unnamed, _ := l.pkg.Info.Implicits[owner.Syntax()].(*types.Var)
		slots = []any{l.slotOfVar(unnamed)}
		for _, name := range owner.Children(edge.Field_Names, edge.ValueSpec_Names) {
			slots = append(slots, l.slotOf(name))
		}
	}
	for _, slot := range slices.DeleteFunc(slots, func(slot any) bool { return slot == nil }) {
		l.join(spelling, spelling, slot)
	}
	note := mapNote{slot: spelling, isElement: spelling.IsIn(edge.ArrayType_Elt, edge.MapType_Value), obstacle: owner.mayChangeSignature()}
	if !l.isNamed() {
		note.spelling = spelling
	} else if Is[*ast.TypeSpec](owner) {
		note.obstacle = owner.unsure("another type is made from %s", spelling)
	}
	l.notes = append(l.notes, note)
}

// mayChangeSignature asks whether all that depends on the type of a parameter or a result is in sight.
func (n Node) mayChangeSignature() Answer {
	owner := n.Parent().Parent().Parent()
	name := owner.Child(edge.FuncDecl_Name, edge.Field_Names)
	switch {
	case !Is[*ast.Field](n) || !Is[*ast.FuncType](n.Parent().Parent()) || Is[*ast.FuncLit](owner) || Is[*ast.ValueSpec](owner) && owner.Func().Exists():
		return yes
	case !Is[*ast.FuncDecl](owner):
		return n.unsure("it is a part of a function type or an interface")
	case owner.Child(edge.FuncDecl_Recv).Exists() && n.file.Package().Roots().each().Any(func(method Node) bool {
		return method.IsIn(edge.Field_Names) && method.Parent().Parent().IsIn(edge.InterfaceType_Methods) && method.Text() == name.Text()
	}):
		return n.unsure("an interface may need the method %s as it is", name)
	}
	return name.isInternal()
}

// isInternal asks whether only the files of this build of its package can use a declared name.
func (n Node) isInternal() Answer {
	if p := n.file.Package(); token.IsExported(n.Text()) && p.Name != "main" {
		return n.no("other packages can use %s", n)
	} else if p.IsUnbuiltName(n.Text()) {
		return n.unsure("a file for another build may use %s", n)
	}
	return yes
}
