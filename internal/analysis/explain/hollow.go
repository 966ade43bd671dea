package explain

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

const (
	// emptyLoop is the most nanoseconds that a pass of an empty loop takes, on a slow and busy machine.
	emptyLoop = 2.0
	// noLoop is less than any pass can take: a fifth of a cycle.
	noLoop = 0.04
	// enoughIterations keeps the cost of starting the timer from passing for the loop's.
	enoughIterations = 100_000
)

// hollowness says why a benchmark measures nothing, or is "".
func hollowness(t *run.Target, c *code.Code) string {
	if t.Per != run.PerOp || len(t.Samples) == 0 || c == nil {
		return ""
	}
	file := c.File(t.File)
	body := benchmarkBody(file, t.Line)
	perOp, timed := t.Measured[run.UnitTime]
	timed = timed && t.Samples[0].Iterations >= enoughIterations
	// A benchmark that reports its own figures may have no use for b.N.
	if body != nil && !repeats(file, body) && !mentions(body, "ReportMetric") || timed && perOp < noLoop {
		return "This benchmark measures nothing: it ignores b.N, so it does the same work however many iterations are asked for, " +
			"and its figures per op are that work divided by an arbitrary number. Put the work inside for b.Loop() { … }."
	}
	if !timed || perOp >= emptyLoop || t.Measured[run.UnitAllocs] >= 0.5 || body == nil {
		return ""
	}
	for node := range ast.Preorder(body) {
		if loop, ok := node.(ast.Stmt); ok && isBenchmarkLoop(file, loop) {
			if why := deadWork(file, body, loop); why != "" {
				return fmt.Sprintf("This benchmark probably measures nothing: %s per op is the speed of an empty loop, and %s. "+
					"Write the loop as for b.Loop(), which keeps calls and their arguments from being optimised away.", units.Duration(perOp), why)
			}
		}
	}
	return ""
}

// benchmarkBody finds the function that begins on a line. One with no prologue begins at its first statement.
func benchmarkBody(file *code.File, line int) *ast.BlockStmt {
	for node := range file.On(line) {
		if function, ok := node.(*ast.FuncLit); ok && function.Type.Params.NumFields() == 1 && isBenchmark(file, function.Type.Params.List[0].Type) {
			return function.Body
		}
	}
	return bodyOn(file, line)
}

func isBenchmark(file *code.File, expr ast.Expr) bool {
	return slices.Contains([]string{"*testing.B", "*testing.PB"}, file.Fact(expr).Type)
}

// repeats reports whether a body reads b.N, loops by b.Loop or RunParallel, or hands b to something that may. It is true if types are unknown.
func repeats(file *code.File, body *ast.BlockStmt) bool {
	var params *ast.FieldList
	switch function := file.Parents(body)[0].(type) {
	case *ast.FuncDecl:
		params = function.Type.Params
	case *ast.FuncLit:
		params = function.Type.Params
	}
	if len(params.List) != 1 || !isBenchmark(file, params.List[0].Type) {
		return true
	}
	for node := range ast.Preorder(body) {
		if name, ok := node.(*ast.Ident); ok && isBenchmark(file, name) {
			selector, isSelector := file.Parents(name)[0].(*ast.SelectorExpr)
			if !isSelector || slices.Contains([]string{"N", "Loop", "RunParallel", "Run"}, selector.Sel.Name) {
				return true
			}
		}
	}
	return false
}

// isBenchmarkLoop reports whether a statement is the loop over b.N, b.Loop or pb.Next.
func isBenchmarkLoop(file *code.File, statement ast.Stmt) bool {
	var header ast.Node
	switch loop := statement.(type) {
	case *ast.RangeStmt:
		header = loop.X
	case *ast.ForStmt:
		if loop.Cond != nil {
			header = loop.Cond
		}
	}
	if header == nil {
		return false
	}
	for node := range ast.Preorder(header) {
		if selector, ok := node.(*ast.SelectorExpr); ok && isBenchmark(file, selector.X) {
			return true
		}
	}
	return false
}

func holdsBenchmarkLoop(file *code.File, body *ast.BlockStmt) bool {
	for node := range ast.Preorder(body) {
		if loop, ok := node.(ast.Stmt); ok && isBenchmarkLoop(file, loop) {
			return true
		}
	}
	return false
}

// deadWork says why the compiler is free to drop all that a benchmark's loop does, or is "".
func deadWork(file *code.File, function *ast.BlockStmt, loop ast.Stmt) string {
	_, body := innermostLoopOn(file, file.LineOf(loop.Pos()))
	if body == nil || len(body.List) == 0 {
		return "its loop is empty"
	}
	if header, ok := loop.(*ast.ForStmt); ok && mentions(header.Cond, "Loop") {
		return ""
	}
	why := "nothing uses the results, so the compiler may have optimised the work away"
	for _, statement := range body.List {
		var values, targets []ast.Expr
		switch statement := statement.(type) {
		case *ast.ExprStmt:
			values = []ast.Expr{statement.X}
		case *ast.AssignStmt:
			values, targets = statement.Rhs, statement.Lhs
		default:
			return ""
		}
		isKept := slices.ContainsFunc(targets, func(target ast.Expr) bool { return isRead(file, function, target) })
		switch {
		case isKept && len(values) == 1 && hasConstantArguments(file, values[0]):
			why = "its inputs are constants, so the compiler may have worked out the result and optimised the work away"
		case isKept, targets == nil && !isForResult(file, values[0]):
			return ""
		}
	}
	return why
}

// isForResult tells a function, which is called for what it returns, from a method, which may be called for what it changes.
func isForResult(file *code.File, expr ast.Expr) bool {
	call, ok := expr.(*ast.CallExpr)
	if !ok || file.Fact(call).Type == "" || strings.HasPrefix(file.Callee(call).Name, "sync/atomic.") {
		return false
	}
	return file.Callee(call).Object == code.ObjectFunc || file.Callee(call).Object == code.ObjectMethod && !strings.Contains(file.Callee(call).Name, "(*")
}

func hasConstantArguments(file *code.File, expr ast.Expr) bool {
	call, ok := expr.(*ast.CallExpr)
	return ok && file.Callee(call).Object == code.ObjectFunc && len(call.Args) > 0 &&
		!slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return file.Fact(arg).Value == "" })
}

// isRead reports whether what is assigned to a target could be seen by anything.
func isRead(file *code.File, function *ast.BlockStmt, target ast.Expr) bool {
	if name, ok := target.(*ast.Ident); !ok || name.Name == "_" || file.Fact(name).Object != code.ObjectLocal {
		return !ok || name.Name != "_"
	}
	return slices.ContainsFunc(usesOf(file, function, target), func(use ast.Expr) bool {
		switch parent := file.Parents(use)[0].(type) {
		case *ast.AssignStmt:
			return use.Pos() > parent.TokPos && file.Text(parent.Lhs[0]) != "_"
		case *ast.ValueSpec:
			return slices.Contains(parent.Values, use)
		}
		return true
	})
}
