package rewrite

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// isInert reports whether running a node changes nothing outside it. It may still panic.
func (u *unit) isInert(root ast.Node) bool {
	isOwn := func(expr ast.Expr) bool {
		return expr == nil || isBlank(expr) || u.varOf(expr) != nil && within(root, u.varOf(expr).Pos())
	}
	return !has(root, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr:
			return !u.isInertCall(node)
		case *ast.UnaryExpr:
			return node.Op == token.ARROW
		case *ast.AssignStmt:
			return !all(node.Lhs, isOwn)
		case *ast.IncDecStmt:
			return !isOwn(node.X)
		case *ast.RangeStmt:
			t := u.typeOf(node.X)
			return !isOwn(node.Key) || !isOwn(node.Value) || is[*types.Chan](t) || is[*types.Signature](t) || is[*types.Interface](t)
		case *ast.SendStmt, *ast.GoStmt, *ast.SelectStmt:
			return true
		}
		return false
	})
}

func (u *unit) isInertCall(call *ast.CallExpr) bool {
	_, name := u.callOf(call)
	if u.converted(call) != nil || slices.Contains(strings.Fields("len cap min max make new real imag complex"), name) {
		return true
	}
	fn := u.funcOf(call)
	if fn == nil {
		return false
	}
	if decl := u.declOf(fn); decl != nil {
		if _, known := u.inertFuncs[fn]; !known {
			u.inertFuncs[fn] = false // for a function that calls itself
			u.inertFuncs[fn] = u.isInert(decl)
		}
		return u.inertFuncs[fn]
	}
	return u.computesFromArguments(call)
}

// computesFromArguments reports whether a call is of the standard library, and only turns numbers and strings into a result.
func (u *unit) computesFromArguments(call *ast.CallExpr) bool {
	fn := u.funcOf(call)
	if fn == nil || fn.Pkg() == nil || fn.Signature().Recv() != nil {
		return false
	}
	isText := fn.Pkg().Path() == "fmt" && strings.HasPrefix(fn.Name(), "Sprint")
	return (isText || slices.Contains(strings.Fields("strings strconv math math/bits unicode unicode/utf8 path html"), fn.Pkg().Path())) &&
		all(call.Args, func(arg ast.Expr) bool {
			t := u.typeOf(arg)
			if slice, ok := t.(*types.Slice); ok && fn.Name() == "Join" {
				t = slice.Elem()
			}
			_, unnamed := t.(*types.Basic)
			return unnamed && isBasic(t, types.IsConstType)
		})
}

// isSettled reports whether an expression has no effects, and a value that no call can change.
func (u *unit) isSettled(expr ast.Expr) bool {
	if u.isConstant(expr) {
		return true
	}
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return u.isStable(u.varOf(expr))
	case *ast.BinaryExpr:
		return is[*types.Basic](u.typeOf(expr.X)) && u.isSettled(expr.X) && u.isSettled(expr.Y)
	case *ast.UnaryExpr:
		return expr.Op != token.ARROW && u.isSettled(expr.X)
	case *ast.SelectorExpr:
		field := u.Info.Selections[expr]
		return field != nil && field.Kind() == types.FieldVal && !field.Indirect() && u.isSettled(expr.X)
	case *ast.CallExpr:
		if _, name := u.callOf(expr); name == "len" {
			t := u.typeOf(expr.Args[0])
			return (is[*types.Slice](t) || is[*types.Basic](t)) && u.isSettled(expr.Args[0])
		}
		return (u.converted(expr) != nil || u.computesFromArguments(expr)) &&
			all(expr.Args, func(arg ast.Expr) bool { return is[*types.Basic](u.typeOf(arg)) && u.isSettled(arg) })
	}
	return false
}

// keepsItsOrder reports whether operands give the same values however they are combined. Go makes
// calls from left to right, but when it reads a variable between them depends on the expression.
func (u *unit) keepsItsOrder(operands []ast.Expr) bool {
	if len(operands) == 1 || all(operands, func(expr ast.Expr) bool { return u.isInert(expr) }) {
		return true
	}
	return all(operands, func(expr ast.Expr) bool {
		call, _ := u.callOf(expr)
		return is[*types.Basic](u.typeOf(expr)) && (u.isSettled(expr) || call != nil && u.funcOf(call) != nil && u.isRealCall(call))
	})
}

// isRealCall tells a call from a conversion or a built-in function, which have no fixed place in the order.
func (u *unit) isRealCall(call *ast.CallExpr) bool {
	callee := u.Info.Types[call.Fun]
	return !callee.IsType() && !callee.IsBuiltin()
}

func all[T any](items []T, ok func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !ok(item) })
}

// leaves reports whether a statement ends the call.
func (u *unit) leaves(statement ast.Stmt) bool {
	if expr, ok := statement.(*ast.ExprStmt); ok {
		_, name := u.callOf(expr.X)
		return oneOf(name, "panic os.Exit log.Fatal log.Fatalf log.Fatalln log.Panic log.Panicf log.Panicln")
	}
	_, isReturn := statement.(*ast.ReturnStmt)
	return isReturn
}
