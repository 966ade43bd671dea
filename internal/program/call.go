package program

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program/library"
)

// Call is a call of a function, a method or a built-in function. A conversion is none.
type Call struct {
	Node
	// Callee is the function or method that it names, perhaps an interface's. Name is what a
	// profile would call that, less any type arguments; or a built-in function's own name, or "" for a function value.
	Callee *types.Func
	Name   string
}

// Call returns the node as a call, which exists only if the node is one.
func (n Node) Call() Call {
	n = n.Unparen()
	if !Is[*ast.CallExpr](n) || n.Converted().Exists() {
		return Call{}
	}
	switch callee := typeutil.Callee(n.info(), As[*ast.CallExpr](n)).(type) {
	case *types.Func:
		return Call{n, callee.Origin(), nameOf(callee)}
	case *types.Builtin:
		if callee.Pkg() != nil {
			return Call{Node: n, Name: "unsafe." + callee.Name()}
		}
		return Call{Node: n, Name: callee.Name()}
	}
	// The name of a package's function is plain to see even where the package is missing.
	if fun := n.Child(edge.CallExpr_Fun); fun.Object() == nil {
		if imported, ok := fun.X().Object().(*types.PkgName); ok {
			return Call{Node: n, Name: imported.Imported().Path() + "." + fun.Y().Text()}
		}
	}
	return Call{Node: n}
}

// nameOf returns the name that the linker gives to a function, without type arguments. It tells the function from all others.
func nameOf(fn *types.Func) string {
	name := fn.Name()
	if receiver := fn.Signature().Recv(); receiver != nil && named(receiver.Type()) != nil {
		if owner := named(receiver.Type()).Obj().Name(); IsPointer(receiver.Type()) {
			name = "(*" + owner + ")." + name
		} else {
			name = owner + "." + name
		}
	}
	if fn.Pkg() == nil {
		return name
	}
	dir, last := path.Split(fn.Pkg().Path())
	return dir + strings.ReplaceAll(last, ".", "%2e") + "." + name
}

// Calls returns the nodes that are calls.
func (all Nodes) Calls() (calls []Call) {
	for _, n := range all.Where(Is[*ast.CallExpr]) {
		if call := n.Call(); call.Exists() {
			calls = append(calls, call)
		}
	}
	return calls
}

// CallOf returns the first call of a built-in function, or of one that a profile names. It may go through an interface.
func (all Nodes) CallOf(function string) Call {
	calls := all.Calls()
	i := slices.IndexFunc(calls, func(c Call) bool { return symbol.Brief(c.Name) == symbol.Brief(function) && function != "" })
	if i < 0 {
		i = slices.IndexFunc(calls, func(c Call) bool {
			return c.IsDynamic() && c.Callee != nil && strings.HasSuffix(function, "."+c.Callee.Name())
		})
	}
	if i < 0 {
		return Call{}
	}
	return calls[i]
}

// Is reports whether the call is of one of these functions.
func (c Call) Is(names ...string) bool { return c.Name != "" && slices.Contains(names, c.Name) }

// Has reports whether the callee has any of these traits.
func (c Call) Has(traits library.Traits) bool { return traitsOf(c.Callee).Has(traits) }

// traitsOf adds what io promises to the table: it holds for any method that has the signature of one of io's.
func traitsOf(fn *types.Func) library.Traits {
	if fn == nil {
		return 0
	}
	traits, signature := library.Of(nameOf(fn)), fn.Signature()
	if signature.Recv() != nil && signature.Params().Len() > 0 && IsBytes(signature.Params().At(0).Type()) && signature.Results().Len() == 2 && IsError(signature.Results().At(1).Type()) {
		traits |= library.Contracts[fn.Name()]
	}
	return traits
}

// Fun is the expression that is called.
func (c Call) Fun() Node { return c.Child(edge.CallExpr_Fun).Unparen() }

// Args returns the arguments.
func (c Call) Args() Nodes { return c.Children(edge.CallExpr_Args) }

// Arg returns one argument, or nothing.
func (c Call) Arg(i int) Node { return c.Args().At(i) }

// Receiver returns the x of x.Method().
func (c Call) Receiver() Node {
	if !c.Fun().IsMethod() {
		return Node{}
	}
	return c.Fun().X()
}

// IsSpread reports whether the arguments are not written one by one: f(list...) or f(g()).
func (c Call) IsSpread() bool {
	return c.Exists() && (As[*ast.CallExpr](c.Node).Ellipsis.IsValid() || IsTuple(c.Arg(0).Type()))
}

// IsBuiltin reports whether the call is of a built-in function.
func (c Call) IsBuiltin() bool { return c.Fun().value().IsBuiltin() }

// IsDynamic reports whether the call goes through an interface or a function value.
func (c Call) IsDynamic() bool {
	if c.Callee == nil {
		return c.Exists() && c.Name == ""
	}
	return c.Callee.Signature().Recv() != nil && IsInterface(c.Callee.Signature().Recv().Type())
}

// IsDelayed reports whether the call is that of a go or defer statement.
func (c Call) IsDelayed() bool { return c.IsIn(edge.GoStmt_Call, edge.DeferStmt_Call) }

// Target returns the declaration of the function that is called, if that is known.
func (c Call) Target() Func {
	if c.Callee == nil || c.IsDynamic() {
		return Func{}
	}
	return c.file.model.declarationOf(c.Callee)
}

func (m *Model) declarationOf(fn *types.Func) Func {
	if name := m.nodeAt(fn.Origin().Pos()); name.IsIn(edge.FuncDecl_Name) {
		return Func{name.Parent()}
	}
	return Func{}
}
