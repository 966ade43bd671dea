package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/reason"
)

// CopyRole is why a value is copied.
type CopyRole int

// The roles. A RangedArray is copied whole before its loop begins, and an Element is given to a new variable.
const (
	RangeVariable CopyRole = iota
	RangedArray
	Element
	Argument
	Receiver
	MapValue
)

// Copy is a copy of a large value, in whose place a pointer could stand.
type Copy struct {
	Role CopyRole
	// From is the value or the collection, and To the name of the variable that gets the copy, if there is one.
	From, To Node
	// Typed is a node that has the value's type.
	Typed Node
	Size  int64
}

// Copies returns those that the compiler kept on the innermost line of a physical frame, the largest first.
func (m *Model) Copies(frame []profile.Call) (copies []Copy) {
	if len(frame) == 0 {
		return nil
	}
	var kept []int64
	diagnostics, _ := m.File(frame[len(frame)-1].File).Reasons(frame[len(frame)-1].Line)
	for _, d := range diagnostics {
		if d.Code == reason.Copies && isSameFrame(d.At, frame) && d.At.Innermost().Line == frame[0].Line {
			kept = append(kept, d.Size())
		}
	}
	if kept == nil {
		return nil
	}
	for _, n := range m.File(frame[0].File).On(frame[0].Line) {
		for _, c := range n.copies() {
			// The compiler may move the odd bytes at the start apart from the rest.
			const odd = 16
			if c.Size = m.SizeOf(c.Typed.Type()); slices.ContainsFunc(kept, func(size int64) bool { return size <= c.Size && c.Size < size+odd }) {
				copies = append(copies, c)
			}
		}
	}
	slices.SortStableFunc(copies, func(a, b Copy) int { return int(b.Size - a.Size) })
	return copies
}

// copies lists what the language copies at a node. The compiler removes many of them.
func (n Node) copies() (copies []Copy) {
	switch value, call := n.Child(edge.RangeStmt_Value), n.Call(); {
	case value.Exists() && !value.IsBlank() && IsMap(n.X().Type()):
		return []Copy{{Role: MapValue, From: n.X(), Typed: value}}
	case value.Exists() && !value.IsBlank() && !IsFunc(n.X().Type()):
		if copies = []Copy{{Role: RangeVariable, From: n.X(), To: value, Typed: value}}; IsArray(n.X().Type()) && n.X().isStored() {
			copies = append(copies, Copy{Role: RangedArray, From: n.X(), Typed: n.X()})
		}
	case n.Op() == token.ASSIGN && len(n.Values()) == 1:
		for _, c := range n.Values()[0].Variable().origins() {
			if c.StoredBack() == n {
				copies = append(copies, c)
			}
		}
	case n.IsMapUse():
		return []Copy{{Role: MapValue, From: n.X(), Typed: n.mapValue()}}
	case (Is[*ast.IndexExpr](n) || n.IsField()) && n.isStored() && n.Assignee().Exists() && n.Assignee().Definition() == n.Assignee():
		return []Copy{{Role: Element, From: n, To: n.Assignee(), Typed: n}}
	case call.Target().IsOwn() && !call.IsDelayed():
		if c, ok := call.Target().ValueReceiver(); ok && call.Receiver().Exists() && !call.Receiver().IsMapUse() {
			c.From = call.Receiver()
			copies = append(copies, c)
		}
		for i, param := range call.Target().Params() {
			if arg := call.Arg(i); !call.IsSpread() && arg.isStored() && call.Fun().value().IsValue() && types.Identical(arg.Type(), call.paramType(i)) {
				copies = append(copies, Copy{Role: Argument, From: arg, To: param, Typed: arg})
			}
		}
	}
	return copies
}

// origins returns the copies that give a local variable its first value.
func (v Variable) origins() []Copy {
	if statement := v.Definition().Parent(); statement.Loop().Exists() {
		return statement.copies()
	}
	return v.Declaration().Value.copies()
}

// StoredBack returns the statement that always puts a copy back where it came from, as the last use of it.
func (c Copy) StoredBack() Node {
	last := c.To.Variable().Uses().Last()
	statement, loop := last.Parent(), c.To.Parent().Loop()
	switch target := last.Assignee(); {
	case c.Role == RangeVariable && statement.Parent() == loop.Body() && Is[*ast.IndexExpr](target) && target.X().IsSame(c.From) && target.Y().IsSame(loop.Child(edge.RangeStmt_Key)),
		c.Role == Element && statement.Parent() == c.To.Statement().Parent() && target.IsSame(c.From):
		if returns, branches := statement.Parent().Jumps(); len(returns)+len(branches) == 0 {
			return statement
		}
	}
	return Node{}
}

// paramType is that of a parameter as the call sees it, with any type arguments filled in.
func (c Call) paramType(i int) types.Type {
	if signature, ok := c.Fun().Type().(*types.Signature); ok && i < signature.Params().Len() {
		return signature.Params().At(i).Type()
	}
	return types.Typ[types.Invalid]
}

// mapValue returns a node with the type of a map's values. In "v, ok := m[k]" the use itself has two.
func (n Node) mapValue() Node {
	if IsTuple(n.Type()) {
		return n.Parent().Targets().At(0)
	}
	return n
}

// isStored reports whether an expression has an address, so that a pointer to it costs nothing.
func (n Node) isStored() bool { return n.Unparen().value().Addressable() }

// ValueReceiver returns the copy that each call of a method makes of its receiver, unless that is a pointer.
func (f Func) ValueReceiver() (c Copy, ok bool) {
	typed := f.Child(edge.FuncDecl_Recv).Child(edge.FieldList_List).Child(edge.Field_Type)
	if !typed.Exists() || IsPointer(typed.Type()) {
		return c, false
	}
	return Copy{Role: Receiver, To: f.fields(edge.FuncDecl_Recv).At(0), Typed: typed, Size: f.file.model.SizeOf(typed.Type())}, true
}

// IsNeedless asks whether the original would do: the variable that gets the copy is never changed, or is stored back, and no pointer to it is kept.
func (c Copy) IsNeedless() Answer {
	v := c.To.Variable()
	if c.StoredBack().Exists() {
		return v.AddressFlow().Avoids(Kept)
	} else if write := v.Uses().First(Node.IsWritten); write.Exists() {
		return write.no("%s is changed", c.To)
	} else if !v.Uses().Any(Node.IsAddressed) {
		return yes
	}
	return v.AddressFlow().Avoids(Changed | Kept)
}
