package explain

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/symbol"
)

// usesOf returns every mention of a variable or field within a node, in order.
func usesOf(file *code.File, within *ast.BlockStmt, variable ast.Expr) (uses []ast.Expr) {
	identity := identityOf(file, variable)
	if within == nil || identity == "" {
		return nil
	}
	ast.Inspect(within, func(node ast.Node) bool {
		switch expr := node.(type) {
		case *ast.Ident, *ast.SelectorExpr:
			if identityOf(file, expr.(ast.Expr)) == identity {
				uses = append(uses, expr.(ast.Expr))
				return false
			}
		}
		return true
	})
	return uses
}

// isMade reports whether an expression is a call of make or a literal.
func isMade(file *code.File, expr ast.Expr) bool {
	_, isLiteral := expr.(*ast.CompositeLit)
	_, isMake := file.Builtin(expr, "make")
	return isLiteral || isMake
}

// holderOf returns the variable, element or field that a value is put in, or nil.
func holderOf(file *code.File, value ast.Expr) ast.Expr {
	switch parent := file.Parents(value)[0].(type) {
	case *ast.AssignStmt:
		if i := slices.Index(parent.Rhs, value); i >= 0 {
			return parent.Lhs[i]
		}
	case *ast.ValueSpec:
		if i := slices.Index(parent.Values, value); i >= 0 {
			return parent.Names[i]
		}
	case *ast.KeyValueExpr:
		return parent.Key
	}
	return nil
}

// whenReusing goes with advice to reuse storage, wherever hone has not shown that to be safe.
const whenReusing = " Reuse is safe only if nothing keeps the earlier contents, and no two uses overlap."

// orReuse offers reuse as a second way, unless the code shows that a variable's contents are kept.
func orReuse(file *code.File, variable ast.Expr, how string) string {
	if _, isName := variable.(*ast.Ident); isName && file.Fact(variable).Object == code.ObjectLocal && !isDropped(file, variable, nil) {
		return "."
	}
	return "; or keep it between uses, and " + how + "." + whenReusing
}

// lifetime follows a value through the syntax of one function.
type lifetime struct {
	file *code.File
	body *ast.BlockStmt
	seen map[string]bool
	// lends says whether a call may be given the value, or nil if any may.
	lends func(*ast.CallExpr) bool
}

// isDropped reports whether a function neither returns nor stores a value that it has.
func isDropped(file *code.File, value ast.Expr, lends func(*ast.CallExpr) bool) bool {
	l := lifetime{file, bodyAround(file.Parents(value)), map[string]bool{}, lends}
	if _, isName := value.(*ast.Ident); isName {
		return l.body != nil && l.variableStays(value)
	}
	return l.body != nil && l.stays(value)
}

func (l lifetime) variableStays(variable ast.Expr) bool {
	fact, identity := l.file.Fact(variable), identityOf(l.file, variable)
	if name, ok := variable.(*ast.Ident); ok && name.Name == "_" || l.seen[identity] {
		return true
	}
	l.seen[identity] = true
	// A variable of an outer function, or a named result, outlives this body.
	uses := usesOf(l.file, l.body, variable)
	return fact.Object == code.ObjectLocal && len(uses) > 0 && l.file.LineOf(uses[0].Pos()) == fact.DeclLine &&
		!slices.ContainsFunc(uses, func(use ast.Expr) bool { return !l.stays(use) })
}

// stays reports whether one use of the value leaves it within the function.
func (l lifetime) stays(use ast.Expr) bool {
	parents := l.file.Parents(use)
	if _, isGo := first[*ast.GoStmt](parents); isGo || bodyAround(parents) != l.body && !isCalledAtOnce(parents) {
		return false
	}
	switch parent := parents[0].(type) {
	case *ast.IndexExpr:
		address, isAddress := parents[1].(*ast.UnaryExpr)
		return parent.X == use && (!isAddress || address.Op != token.AND || l.stays(address))
	case *ast.SelectorExpr:
		if call, ok := parents[1].(*ast.CallExpr); ok && call.Fun == parent {
			return l.resultStays(call)
		}
		return !mayShare(l.file.Fact(parent)) || l.stays(parent)
	case *ast.ParenExpr, *ast.SliceExpr, *ast.UnaryExpr, *ast.StarExpr, *ast.KeyValueExpr, *ast.CompositeLit:
		return l.stays(parent.(ast.Expr))
	case *ast.CallExpr:
		return l.staysInCall(parent, use)
	case *ast.AssignStmt, *ast.ValueSpec:
		holder := holderOf(l.file, use)
		if selector, ok := holder.(*ast.SelectorExpr); ok {
			holder = selector.X
		}
		_, isName := holder.(*ast.Ident)
		return holder == nil || isName && l.variableStays(holder)
	case *ast.RangeStmt, *ast.BinaryExpr, *ast.ExprStmt, *ast.DeferStmt:
		return true
	}
	return false
}

func (l lifetime) staysInCall(call *ast.CallExpr, use ast.Expr) bool {
	switch callee := l.file.Callee(call); {
	case callee.Object == code.ObjectBuiltin && callee.Name == "append":
		return call.Args[0] == use && l.stays(call) || call.Args[0] != use && call.Ellipsis.IsValid()
	case callee.Object == code.ObjectBuiltin:
		return true
	case callee.Object == code.ObjectType:
		return l.file.Fact(call).Kind == code.KindString || l.stays(call)
	}
	return (l.lends == nil || l.lends(call)) && l.resultStays(call)
}

// resultStays follows what a call returns, since that may be a part of what it was given.
func (l lifetime) resultStays(call *ast.CallExpr) bool {
	result := l.file.Fact(call)
	if assignment, ok := l.file.Parents(call)[0].(*ast.AssignStmt); ok && len(assignment.Lhs) > len(assignment.Rhs) {
		return !slices.ContainsFunc(assignment.Lhs, func(target ast.Expr) bool {
			return mayShare(l.file.Fact(target)) && !copiesResult(l.file.Callee(call).Name) && !l.variableStays(target)
		})
	}
	_, isReturned := l.file.Parents(call)[0].(*ast.ReturnStmt)
	if isReturned && result.Type == "" {
		return slices.Contains([]string{"io", "fmt"}, symbol.Package(l.file.Callee(call).Name)) || isIOMethod(l.file.Callee(call).Name)
	}
	return !mayShare(result) || copiesResult(l.file.Callee(call).Name) || l.stays(call)
}

func copiesResult(function string) bool {
	return slices.Contains([]string{"bytes.Clone", "slices.Clone", "maps.Clone", "io.ReadAll", "bufio.(*Reader).ReadBytes"}, function)
}

// mayShare reports whether a value of this type could point into another's storage.
func mayShare(fact code.Fact) bool {
	return fact.Type != "" && fact.Type != "error" &&
		!slices.Contains([]string{code.KindInteger, code.KindFloat, code.KindBool, code.KindString, code.KindArray}, fact.Kind)
}

func isCalledAtOnce(parents []ast.Node) bool {
	i := slices.IndexFunc(parents, func(node ast.Node) bool {
		_, ok := node.(*ast.FuncLit)
		return ok
	})
	if i < 0 {
		return false
	}
	call, ok := parents[i+1].(*ast.CallExpr)
	return ok && call.Fun == parents[i]
}
