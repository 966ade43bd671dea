package explain

import (
	"fmt"
	"go/ast"
	"math/bits"
	"slices"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/model/units"
)

const (
	// stackBuffer is the room that the compiler keeps on the stack for a value whose size it does not know.
	stackBuffer = 32
	// The compiler's limits for a variable, and for what new, make or &T{} makes.
	largestStackVariable = 128 << 10
	largestStackObject   = 64 << 10
	// largestAdvisedBuffer keeps advice from making every call clear a huge array.
	largestAdvisedBuffer = 4 << 10
)

func (e *explainer) hasVariableSize(g *group) bool {
	file := e.Code.File(g.file)
	call := builtinOn(file, g.line, "make")
	if call == nil || len(call.Args) < 2 {
		return false
	}
	size := file.Fact(call.Args[len(call.Args)-1])
	return size.Type != "" && size.Value == ""
}

// variableSize explains a make that allocates although the compiler reports no escape.
func (e *explainer) variableSize(g *group) verdict {
	file := e.Code.File(g.file)
	call := builtinOn(file, g.line, "make")
	if call == nil || len(call.Args) < 2 {
		return e.unexplainedObject(g, true)
	}
	size := file.Text(call.Args[len(call.Args)-1])
	if g.op == opMakeMap {
		return verdict{
			kind: finding.VariableSize, column: file.ColumnOf(call.Lparen),
			cause:  fmt.Sprintf("The map does not escape, but only a map of up to 8 entries fits on the stack, and this one is sized for %s.", size),
			advice: "Keep one map and clear it between uses, if no two uses overlap.",
		}
	}
	if !e.hasVariableSize(g) {
		return e.unexplainedObject(g, true)
	}
	v := verdict{kind: finding.VariableSize, column: file.ColumnOf(call.Lparen)}
	v.cause = fmt.Sprintf("The slice does not escape, but its size, %s, is not known when compiling. Above %d bytes such a slice goes on the heap.", size, stackBuffer)
	v.advice = "Keep one buffer and reuse it between calls, if no two overlap."
	largest, fact := g.largest(), file.Fact(call)
	if largest > 0 {
		v.cause += fmt.Sprintf(" The largest seen took %s.", units.Bytes(float64(largest)))
	}
	if largest > 0 && largest <= largestAdvisedBuffer && fact.ElemSize > 0 {
		capacity := 1 << bits.Len64(uint64(max(largest/fact.ElemSize, 1)-1))
		v.advice = fmt.Sprintf("Start from a constant capacity, make(%s, 0, %d), which stays on the stack, and allocate only when %s is larger.",
			file.Text(call.Args[0]), capacity, size)
	}
	return v
}

func (e *explainer) tooLarge(g *group, d reason.Diagnostic, of shape) verdict {
	limit := largestStackObject
	if of == shapeVariable {
		limit = largestStackVariable
	}
	size := ""
	if g.largest() > 0 {
		size = "at " + units.Bytes(float64(g.largest())) + " "
	}
	v := verdict{
		kind:   finding.TooLarge,
		cause:  fmt.Sprintf("%s is on the heap for its size: %sit is over the stack's limit of %s.", e.nameOf(d), size, units.Bytes(float64(limit))),
		advice: "Make it smaller than that; or, if nothing keeps it, reuse one between calls and clear it before each use. Concurrent calls must not share it: give each its own, as a sync.Pool does.",
	}
	// The compiler looks no further than the size.
	if of != shapeVariable && isReturned(e.Code.File(d.At.Innermost().File), d.At.Innermost()) {
		v.cause += " The function also returns it, so a smaller one might not stay on the stack either."
		v.advice = "Let callers keep one and reset it, or pass in the storage to fill." + whenReusing
	}
	return v
}

// isReturned reports whether the function returns the value that is made at a position, directly or from its variable.
func isReturned(file *code.File, at reason.Position) bool {
	statement, _ := first[ast.Stmt](file.Enclosing(file.Pos(at.Line, at.Column)))
	isHere := func(expr ast.Expr) bool { return code.Anchor(expr) == file.Pos(at.Line, at.Column) }
	switch statement := statement.(type) {
	case *ast.ReturnStmt:
		return slices.ContainsFunc(statement.Results, func(result ast.Expr) bool { return carries(result, isHere) })
	case *ast.AssignStmt:
		i := slices.IndexFunc(statement.Rhs, isHere)
		isHolder := func(expr ast.Expr) bool { return file.Text(expr) == file.Text(statement.Lhs[i]) }
		return i >= 0 && nextReturn(file, at, func(expr ast.Expr) bool { return carries(expr, isHolder) }) != nil
	}
	return false
}
