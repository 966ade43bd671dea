package explain

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/reason"
)

// addCertainWay looks for a second way to the heap. The compiler reports only the first
// that it finds, and advice to close that one is false if the value is also returned or stored.
func (t *tracer) addCertainWay(d reason.Diagnostic, isHolder bool) {
	subject, byAddress := unqualified(d.Subject()), t.shapeOf(d) == shapeVariable
	var holders []string
	for _, flow := range d.Flows {
		// Past a dereference or a field, a variable holds something other than the value itself.
		if slices.ContainsFunc(flow.Steps, func(s reason.Step) bool { return s.Why == whyCall || strings.HasSuffix(s.Why, "element") }) {
			break
		}
		holders = append(holders, unqualified(flow.To))
	}
	for depth, at := range d.At {
		file := t.Code.File(at.File)
		isValue := func(expr ast.Expr) bool {
			if address, ok := expr.(*ast.UnaryExpr); ok && address.Op == token.AND && byAddress {
				name, ok := address.X.(*ast.Ident)
				return ok && name.Name == subject && depth == len(d.At)-1
			}
			// A string that is converted to a string is still itself.
			if call, ok := expr.(*ast.CallExpr); ok && len(call.Args) == 1 && file.Fact(call.Fun).Object == code.ObjectType && file.Fact(call).Kind == file.Fact(call.Args[0]).Kind {
				expr = call.Args[0]
			}
			name, ok := expr.(*ast.Ident)
			return ok && slices.Contains(holders, name.Name) && isReference(file.Fact(name))
		}
		for _, use := range references(file, at, func(expr ast.Expr) bool { return carries(expr, isValue) }) {
			place := reason.Place{positionOf(at.File, file, use)}
			before := t.chain
			switch use := use.(type) {
			case *ast.ReturnStmt:
				if depth > 0 {
					continue
				}
				t.chain = chain{depth: 1}
				t.returned(reason.Step{At: place})
			case *ast.AssignStmt:
				if call, ok := file.Builtin(use.Rhs[0], "append"); ok {
					t.chain = chain{depth: depth + 1}
					t.intoBuiltin(place[0], file, call, "append")
					break
				}
				if kind := storeKind(file, use.Lhs[0]); kind == endThroughPointer && !isThroughPointer(file, use.Lhs[0]) {
					continue
				}
				t.chain = chain{depth: depth + 1}
				t.stored(reason.Step{Why: "assign", At: place})
			}
			if isHolder {
				t.depth, t.steps = before.depth, append([]finding.Evidence{t.evidenceAt(at.File, at.Line, "held by %s", t.nameOf(d))}, t.steps...)
				t.files = append([]string{at.File}, t.files...)
			} else if len(before.steps) > 0 {
				other := before.steps[0]
				other.Text = "also " + other.Text + ", which alone would put it on the heap"
				t.steps, t.files = append(t.steps, other), append(t.files, before.files...)
			}
			return
		}
	}
}

// carries reports whether an expression is the value, a slice of it, or a literal that holds it.
func carries(expr ast.Expr, isValue func(ast.Expr) bool) bool {
	if isValue(expr) {
		return true
	}
	switch expr := expr.(type) {
	case *ast.SliceExpr:
		return carries(expr.X, isValue)
	case *ast.KeyValueExpr:
		return carries(expr.Value, isValue)
	case *ast.CallExpr:
		name, ok := expr.Fun.(*ast.Ident)
		return ok && name.Name == "append" && !expr.Ellipsis.IsValid() && slices.ContainsFunc(expr.Args[1:], func(arg ast.Expr) bool { return carries(arg, isValue) })
	case *ast.UnaryExpr:
		_, isLiteral := expr.X.(*ast.CompositeLit)
		return isLiteral && carries(expr.X, isValue)
	case *ast.CompositeLit:
		return slices.ContainsFunc(expr.Elts, func(element ast.Expr) bool { return carries(element, isValue) })
	}
	return false
}

func isReference(fact code.Fact) bool {
	return slices.Contains([]string{code.KindPointer, code.KindSlice, code.KindMap, code.KindInterface, code.KindFunc, code.KindString}, fact.Kind)
}

// isThroughPointer tells p.field, where p is a pointer that was passed in, from a field of a local struct.
func isThroughPointer(file *code.File, target ast.Expr) bool {
	selector, ok := target.(*ast.SelectorExpr)
	return ok && file.Fact(selector.X).Kind == code.KindPointer && file.Fact(selector.X).Object == code.ObjectParameter
}

// references returns the statements after a position, in its function, that return or assign a matching expression.
func references(file *code.File, at reason.Position, matches func(ast.Expr) bool) (uses []ast.Stmt) {
	pos := file.Pos(at.Line, at.Column)
	body := bodyAround(file.Enclosing(pos))
	if body == nil {
		return nil
	}
	var namedResults []ast.Expr
	if results := resultsOf(file, body); results != nil {
		for _, field := range results.List {
			for _, name := range field.Names {
				namedResults = append(namedResults, name)
			}
		}
	}
	ast.Inspect(body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt:
			if node.Pos() > pos && (slices.ContainsFunc(node.Results, matches) || node.Results == nil && slices.ContainsFunc(namedResults, matches)) {
				uses = append(uses, node)
			}
		case *ast.AssignStmt:
			if node.Pos() > pos && len(node.Lhs) == 1 && matches(node.Rhs[0]) {
				uses = append(uses, node)
			}
		}
		return true
	})
	return uses
}

// nextReturn returns the first statement after a position that returns a matching expression, or nil.
func nextReturn(file *code.File, at reason.Position, matches func(ast.Expr) bool) *ast.ReturnStmt {
	for _, use := range references(file, at, matches) {
		if exit, ok := use.(*ast.ReturnStmt); ok {
			return exit
		}
	}
	return nil
}

func positionOf(path string, file *code.File, node ast.Node) reason.Position {
	return reason.Position{File: path, Line: file.LineOf(node.Pos()), Column: file.ColumnOf(node.Pos())}
}

func resultsOf(file *code.File, body *ast.BlockStmt) *ast.FieldList {
	switch function := file.Parents(body)[0].(type) {
	case *ast.FuncDecl:
		return function.Type.Results
	case *ast.FuncLit:
		return function.Type.Results
	}
	return nil
}

func (t *tracer) inSameFunction(a, b reason.Position) bool {
	file := t.Code.File(a.File)
	body := bodyAround(file.Enclosing(file.Pos(a.Line, a.Column)))
	return a.File == b.File && body != nil && body == bodyAround(file.Enclosing(file.Pos(b.Line, b.Column)))
}
