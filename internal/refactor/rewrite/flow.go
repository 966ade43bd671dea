package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// flow follows a reference to some storage through variables and calls, to show that none is left
// when the function returns. Whatever it does not understand counts as a way out.
type flow struct {
	*unit
	// home is the declaration in which the storage is made.
	home ast.Node
	// readOnly also forbids changing the storage.
	readOnly bool
	// trustsWriters takes io.Writer at its word, that Write keeps nothing.
	trustsWriters bool
	// forCompiler also counts printing as a way out, as escape analysis does.
	forCompiler bool
	// isBuffer is set for a bytes.Buffer, whose bytes are nil when it is new, and have more room when it is not.
	isBuffer bool
	// holders are the variables that may refer to the storage.
	holders []*types.Var
	// callees are the package's functions that the reference was passed to, and whether each may return it.
	callees map[ast.Node]bool
	// active holds the callees that are being followed.
	active []ast.Node
}

func (s *site) newFlow(readOnly bool) *flow {
	return &flow{unit: s.unit, home: topLevel(s.at).Node(), readOnly: readOnly, callees: map[ast.Node]bool{}}
}

func (f *flow) lost(c inspector.Cursor, how string, args ...any) error {
	pos := c.Node().Pos()
	return fmt.Errorf("%s (%s:%d)", fmt.Sprintf(how, args...), filepath.Base(f.path(pos)), f.line(pos))
}

// variable follows each use of a variable that holds the reference.
func (f *flow) variable(v *types.Var) error {
	if slices.Contains(f.holders, v) {
		return nil
	}
	f.holders = append(f.holders, v)
	for _, use := range f.uses[v] {
		if err := f.staysInCall(use, v); err != nil {
			return err
		}
		if outside(use).ParentEdgeKind() == edge.AssignStmt_Lhs {
			continue
		}
		if err := f.value(use); err != nil {
			return err
		}
	}
	return nil
}

// staysInCall refuses a use in a closure that might run later.
func (f *flow) staysInCall(use inspector.Cursor, v *types.Var) error {
	for fn := enclosingFunc(use); fn != f.owner(v); fn = enclosingFunc(fn) {
		call, name := f.callOf(outside(fn).Parent().Node())
		if call == nil || isDelayed(outside(fn).Parent()) || ast.Unparen(call.Fun) != fn.Node() && !sorts(name) {
			return f.lost(use, "a closure captures it")
		}
	}
	return nil
}

func sorts(name string) bool {
	return strings.HasPrefix(name, "sort.S") || strings.HasPrefix(name, "slices.") && strings.HasSuffix(name, "Func")
}

// value follows an expression whose value is the reference.
func (f *flow) value(c inspector.Cursor) error {
	c = outside(c)
	parent := c.Parent()
	switch c.ParentEdgeKind() {
	case edge.ExprStmt_X, edge.RangeStmt_X:
		return nil
	case edge.SliceExpr_X:
		return f.value(parent)
	case edge.IndexExpr_X:
		return f.storage(parent)
	case edge.StarExpr_X:
		if !isPlainData(f.typeOf(parent.Node().(ast.Expr))) {
			return f.lost(c, "it is dereferenced")
		}
		return f.storage(parent)
	case edge.SelectorExpr_X:
		if f.Info.Selections[parent.Node().(*ast.SelectorExpr)].Kind() == types.FieldVal {
			return f.storage(parent)
		}
		return f.method(parent)
	case edge.CallExpr_Args:
		return f.argument(c)
	case edge.ReturnStmt_Results:
		fn := enclosingFunc(c).Node()
		if _, isCallee := f.callees[fn]; isCallee && len(parent.Node().(*ast.ReturnStmt).Results) == 1 {
			f.callees[fn] = true
			return nil
		}
		return f.lost(c, "it is returned")
	case edge.BinaryExpr_X, edge.BinaryExpr_Y:
		return f.lost(c, "it is compared")
	}
	target := assignee(c)
	if target != nil && isBlank(target) {
		return nil
	}
	if v := f.varOf(target); f.isLocal(v) && f.owner(v) == enclosingFunc(c) && types.Identical(v.Type(), f.typeOf(c.Node().(ast.Expr))) {
		if v.Kind() == types.ResultVar {
			return f.lost(c, "it is returned")
		}
		return f.variable(v)
	}
	return f.lost(c, "it is stored")
}

// storage follows an expression that names the storage itself, or a part of it.
func (f *flow) storage(c inspector.Cursor) error {
	address, isAddressed := f.addressOf(c)
	switch {
	case f.readOnly && f.isWritten(c):
		return f.lost(c, "it is changed")
	case f.readOnly && !isPlainData(f.Info.TypeOf(c.Node().(ast.Expr))) && !is[*types.Tuple](f.Info.TypeOf(c.Node().(ast.Expr))):
		return f.lost(c, "a part of it could be changed")
	case !isAddressed:
		return nil
	}
	if _, isMethod := address.Node().(*ast.SelectorExpr); isMethod {
		return f.method(address)
	}
	return f.value(address)
}

func (f *flow) method(selector inspector.Cursor) error {
	selector = outside(selector)
	if selector.ParentEdgeKind() != edge.CallExpr_Fun {
		return f.lost(selector, "a method value holds it")
	}
	return f.call(selector.Parent(), -1)
}

func (f *flow) argument(c inspector.Cursor) error {
	call, name := f.callOf(c.Parent().Node())
	_, i := c.ParentEdge()
	switch isSource := i == 1 && (name == "copy" || name == "append" && call.Ellipsis != token.NoPos); {
	case isDelayed(c.Parent()):
		return f.lost(c, "a go or defer statement holds it")
	case f.converted(call) != nil && isBasic(f.typeOf(call), types.IsString), name == "len", name == "cap" && !f.isBuffer, isSource:
		return nil
	case f.readOnly && !f.isRealCall(call):
		return f.lost(c, "it may be changed by %s", f.brief(call.Fun))
	case name == "copy", name == "clear":
		return nil
	case name == "append" && i == 0, f.converted(call) != nil && is[*types.Slice](f.typeOf(call)):
		return f.value(c.Parent())
	case !f.isRealCall(call):
		return f.lost(c, "it is stored")
	}
	return f.call(c.Parent(), i)
}

// call follows the reference into a callee, as an argument or, if that is negative, as the receiver.
func (f *flow) call(c inspector.Cursor, argument int) error {
	call := c.Node().(*ast.CallExpr)
	fn := f.funcOf(call)
	unknown := f.lost(c, "it is passed to %s, which may keep it", f.brief(call.Fun))
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); fn == nil || isDelayed(c) ||
		ok && f.Info.Selections[selector] != nil && f.Info.Selections[selector].Kind() == types.MethodExpr {
		return unknown
	}
	decl := f.declOf(fn)
	if decl == nil {
		if isKnown, returnsIt := f.library(call, fn, argument); !isKnown {
			return unknown
		} else if returnsIt {
			return f.value(c)
		}
		return nil
	}
	parameter, signature := fn.Signature().Recv(), fn.Signature()
	if argument >= 0 {
		if signature.Variadic() && argument >= signature.Params().Len()-1 {
			return unknown
		}
		parameter = signature.Params().At(argument)
	}
	if _, isGeneric := parameter.Type().(*types.TypeParam); isGeneric || decl == f.home {
		return unknown
	}
	if is[*types.Struct](parameter.Type()) || is[*types.Array](parameter.Type()) || is[*types.Basic](parameter.Type()) {
		return nil // a method that gets a copy
	}
	if _, seen := f.callees[decl]; !seen {
		f.callees[decl] = false
	}
	isRecursive := slices.Contains(f.active, ast.Node(decl))
	f.active = append(f.active, decl)
	err := f.variable(parameter)
	f.active = f.active[:len(f.active)-1]
	if err == nil && (f.callees[decl] || isRecursive && signature.Results().Len() == 1 && !isPlainResult(signature.Results().At(0).Type())) {
		return f.value(c)
	}
	return err
}

// isPlainResult reports whether a library's result of this type cannot refer to an argument.
func isPlainResult(t types.Type) bool {
	return isPlainData(t) || types.Identical(t, types.Universe.Lookup("error").Type())
}
