package explain

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/symbol"
)

// callOn finds the call on a line to a function that the profile names.
func callOn(file *code.File, line int, callee string) *ast.CallExpr {
	for node := range file.On(line) {
		if call, ok := node.(*ast.CallExpr); ok && symbol.Brief(file.Callee(call).Name) == symbol.Brief(callee) {
			return call
		}
	}
	return nil
}

// receiverOf returns x in x.f(), or nil.
func receiverOf(call *ast.CallExpr) ast.Expr {
	if call != nil {
		if method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
			return method.X
		}
	}
	return nil
}

// variableOf returns the variable or field that an expression is, points to, or takes an element of.
func variableOf(expr ast.Expr) ast.Expr {
	for {
		switch outer := expr.(type) {
		case *ast.ParenExpr:
			expr = outer.X
		case *ast.StarExpr:
			expr = outer.X
		case *ast.UnaryExpr:
			expr = outer.X
		case *ast.IndexExpr:
			expr = outer.X
		case *ast.SliceExpr:
			expr = outer.X
		default:
			return expr
		}
	}
}

// identityOf is the same for every use of a variable or field, and "" for anything else.
func identityOf(file *code.File, expr ast.Expr) string {
	expr = variableOf(expr)
	name, _ := expr.(*ast.Ident)
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	if fact := file.Fact(expr); name != nil && fact.DeclFile != "" {
		return fmt.Sprint(name.Name, " ", fact.DeclFile, ":", fact.DeclLine)
	}
	return ""
}

// definitionOf returns the value that a variable or field is declared with, and the file that has it.
func (e *explainer) definitionOf(file *code.File, variable ast.Expr) (*code.File, ast.Expr) {
	name, isName := variable.(*ast.Ident)
	fact := file.Fact(variable)
	if !isName || fact.Object != code.ObjectLocal && fact.Object != code.ObjectGlobal {
		return file, nil
	}
	if fact.Object == code.ObjectGlobal {
		file = e.Code.File(fact.DeclFile)
	}
	for node := range file.On(fact.DeclLine) {
		if declared, ok := node.(*ast.Ident); ok && declared.Name == name.Name {
			switch parent := file.Parents(declared)[0].(type) {
			case *ast.AssignStmt:
				if i := slices.Index(parent.Lhs, ast.Expr(declared)); i >= 0 && i < len(parent.Rhs) {
					return file, parent.Rhs[i]
				}
			case *ast.ValueSpec:
				if i := slices.Index(parent.Names, declared); i >= 0 && i < len(parent.Values) {
					return file, parent.Values[i]
				}
			}
		}
	}
	return file, nil
}

// bodyOn returns the body of the innermost function that holds a line, or nil.
func bodyOn(file *code.File, line int) *ast.BlockStmt {
	for _, node := range file.Enclosing(file.Pos(line, 1)) {
		switch function := node.(type) {
		case *ast.FuncDecl:
			return function.Body
		case *ast.FuncLit:
			return function.Body
		}
	}
	return nil
}

// builtinOn finds the first call on a line to a built-in function.
func builtinOn(file *code.File, line int, name string) *ast.CallExpr {
	for node := range file.On(line) {
		if call, ok := file.Builtin(node, name); ok {
			return call
		}
	}
	return nil
}

// loopsAround returns the loops whose bodies hold node within its function, innermost first.
func loopsAround(file *code.File, node ast.Node) (loops []ast.Stmt) {
	for _, parent := range file.Parents(node) {
		switch parent := parent.(type) {
		case *ast.FuncLit:
			return loops
		case *ast.ForStmt:
			if parent.Body.Pos() <= node.Pos() {
				loops = append(loops, parent)
			}
		case *ast.RangeStmt:
			if parent.Body.Pos() <= node.Pos() {
				loops = append(loops, parent)
			}
		}
	}
	return loops
}

// loopsSince returns the loops around node that begin after a variable's declaration.
func loopsSince(file *code.File, node ast.Node, variable code.Fact) (loops []ast.Stmt) {
	for _, loop := range loopsAround(file, node) {
		if file.LineOf(loop.Pos()) > variable.DeclLine {
			loops = append(loops, loop)
		}
	}
	return loops
}

// tripCount returns an expression for how often a loop runs, or "" if the code does not show it.
func tripCount(file *code.File, loop ast.Stmt) string {
	switch loop := loop.(type) {
	case *ast.RangeStmt:
		if _, isCall := ast.Unparen(loop.X).(*ast.CallExpr); isCall && file.Fact(loop.X).Kind != code.KindInteger {
			return ""
		}
		switch file.Fact(loop.X).Kind {
		case code.KindInteger:
			return file.Text(loop.X)
		case code.KindSlice, code.KindArray, code.KindMap, code.KindString:
			return "len(" + file.Text(loop.X) + ")"
		}
	case *ast.ForStmt:
		start, hasStart := loop.Init.(*ast.AssignStmt)
		condition, hasCondition := loop.Cond.(*ast.BinaryExpr)
		step, hasStep := loop.Post.(*ast.IncDecStmt)
		if hasStart && hasCondition && hasStep && condition.Op == token.LSS && step.Tok == token.INC &&
			file.Fact(start.Rhs[0]).Value == "0" && file.Text(condition.X) == file.Text(start.Lhs[0]) {
			return file.Text(condition.Y)
		}
	}
	return ""
}

// isConditional reports whether node is in a branch within the given ancestor, or within its function if that is nil.
func isConditional(file *code.File, node, within ast.Node) bool {
	for _, parent := range file.Parents(node) {
		if parent == within {
			break
		}
		switch parent := parent.(type) {
		case *ast.FuncLit:
			return false
		case *ast.CaseClause, *ast.CommClause:
			return true
		case *ast.IfStmt:
			if parent.Body.Pos() <= node.Pos() {
				return true
			}
		}
	}
	return false
}

// first returns the first node of a type.
func first[T ast.Node](nodes []ast.Node) (found T, ok bool) {
	for _, node := range nodes {
		if found, ok = node.(T); ok {
			break
		}
	}
	return found, ok
}

// statementLines returns the lines of the outermost expression or simple statement on a line.
func statementLines(file *code.File, line int) (firstLine, lastLine int) {
	firstLine, lastLine = line, line
	for node := range file.On(line) {
		for _, around := range append([]ast.Node{node}, file.Parents(node)...) {
			switch around.(type) {
			case ast.Expr, *ast.AssignStmt, *ast.ReturnStmt, *ast.SendStmt, *ast.ValueSpec:
				firstLine, lastLine = min(firstLine, file.LineOf(around.Pos())), max(lastLine, file.LineOf(around.End()))
				continue
			}
			break
		}
	}
	return firstLine, lastLine
}

// mapWriteOn finds the map that a line assigns to.
func mapWriteOn(file *code.File, line int) *ast.IndexExpr {
	for node := range file.On(line) {
		index, ok := node.(*ast.IndexExpr)
		if !ok || file.Fact(index.X).Kind != code.KindMap {
			continue
		}
		switch parent := file.Parents(index)[0].(type) {
		case *ast.IncDecStmt:
			return index
		case *ast.AssignStmt:
			if index.Pos() < parent.TokPos {
				return index
			}
		}
	}
	return nil
}

// concatenationOn finds the outermost joining of strings on a line: a + expression or a += statement.
func concatenationOn(file *code.File, line int) ast.Node {
	for node := range file.On(line) {
		switch node := node.(type) {
		case *ast.AssignStmt:
			if node.Tok == token.ADD_ASSIGN && file.Fact(node.Lhs[0]).Kind == code.KindString {
				return node
			}
		case *ast.BinaryExpr:
			if fact := file.Fact(node); node.Op == token.ADD && fact.Kind == code.KindString && fact.Value == "" {
				return node
			}
		}
	}
	return nil
}

// conversionsOn finds the conversions to and from string on a line.
func conversionsOn(file *code.File, line int) (found []*ast.CallExpr) {
	for node := range file.On(line) {
		call, ok := node.(*ast.CallExpr)
		if !ok || len(call.Args) != 1 || file.Fact(call.Fun).Object != code.ObjectType || file.Fact(call).Value != "" {
			continue
		}
		to, from := file.Fact(call).Kind, file.Fact(call.Args[0]).Kind
		if to == code.KindString && (from == code.KindSlice || from == code.KindInteger) || to == code.KindSlice && from == code.KindString {
			found = append(found, call)
		}
	}
	return found
}

// bodyAround returns the body of the innermost function among a node's parents, or nil.
func bodyAround(parents []ast.Node) *ast.BlockStmt {
	for i, node := range parents {
		switch function := node.(type) {
		case *ast.FuncDecl:
			return function.Body
		case *ast.FuncLit:
			// The position of a function literal itself is in the function around it.
			if i > 1 || function.Body.Pos() < parents[0].Pos() {
				return function.Body
			}
		}
	}
	return nil
}
