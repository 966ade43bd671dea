package harness

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
)

const (
	// emptyLoop is the most nanoseconds that a pass of an empty loop takes, on a slow and busy machine.
	emptyLoop = 2.0
	// noLoop is less than any pass can take: a fifth of a cycle.
	noLoop = 0.04
	// enoughIterations keeps the cost of starting the timer from passing for the loop's.
	enoughIterations = 100_000
)

// Hollowness says why a benchmark measures nothing, or is "".
func Hollowness(t *run.Target, model *program.Model) string {
	if t.Per != run.PerOp || len(t.Samples) == 0 {
		return ""
	}
	// A function with no prologue begins at its first statement.
	file := model.File(t.File)
	fn := program.Func{Node: cmp.Or(file.On(t.Line).First(func(n program.Node) bool { return stateOf(program.Func{Node: n}).Exists() }), file.FuncOn(t.Line).Node)}
	perOp, timed := t.Measured[run.UnitTime]
	timed = timed && t.Samples[0].Iterations >= enoughIterations
	if ignoresN(fn) || timed && perOp < noLoop {
		return "This benchmark measures nothing: it ignores b.N, so it does the same work however many iterations are asked for, " +
			"and its figures per op are that work divided by an arbitrary number. Put the work inside for b.Loop() { … }."
	}
	if !timed || perOp >= emptyLoop || t.Measured[run.UnitAllocs] >= 0.5 {
		return ""
	}
	for _, n := range fn.All() {
		if why := deadWork(n.Loop()); why != "" {
			return fmt.Sprintf("This benchmark probably measures nothing: %s per op is the speed of an empty loop, and %s. "+
				"Write the loop as for b.Loop(), which keeps calls and their arguments from being optimised away.", units.Duration(perOp), why)
		}
	}
	return ""
}

// stateOf returns the field of a function's one parameter, if that is a benchmark's b or pb.
func stateOf(fn program.Func) program.Node {
	params := fn.Child(edge.FuncDecl_Type, edge.FuncLit_Type).Child(edge.FuncType_Params).Children()
	if len(params) != 1 || !params[0].Child(edge.Field_Type).IsBenchmarkState() {
		return program.Node{}
	}
	return params[0]
}

// ignoresN reports whether a function neither repeats its work, nor hands b to something that may, nor reports figures of its own.
func ignoresN(fn program.Func) bool {
	return stateOf(fn).Exists() && !fn.Body().All().Any(func(n program.Node) bool {
		return program.Is[*ast.Ident](n) && n.IsBenchmarkState() && (!n.IsIn(edge.SelectorExpr_X) ||
			slices.Contains([]string{"N", "Loop", "Next", "RunParallel", "Run", "ReportMetric"}, n.Parent().Y().Text()))
	})
}

// deadWork says why the compiler is free to drop all that a benchmark's loop does, or is "".
func deadWork(loop program.Loop) string {
	switch {
	case !loop.IsBenchmark():
		return ""
	case len(loop.Body().Statements()) == 0:
		return "its loop is empty"
	case loop.Child(edge.ForStmt_Cond).Call().Is("testing.(*B).Loop"):
		return ""
	}
	why := "nothing uses the results, so the compiler may have optimised the work away"
	for _, statement := range loop.Body().Statements() {
		value := cmp.Or(statement.Child(edge.ExprStmt_X), statement.Values().At(0))
		call, isKept := value.Call(), statement.Targets().Any(isRead)
		switch {
		case !program.Is[*ast.ExprStmt](statement) && !program.Is[*ast.AssignStmt](statement), value.Avoids(program.Writes).IsNo(), call.Receiver().IsAddressed(), program.IsPointer(call.Receiver().Type()):
			return ""
		case isKept && call.Callee != nil && !call.Receiver().Exists() && len(call.Args()) > 0 && call.Args().Every(program.Node.IsConstant):
			why = "its inputs are constants, so the compiler may have worked out the result and optimised the work away"
		case isKept, !value.IsInert() && !call.Args().Every(func(arg program.Node) bool { return program.IsPlain(arg.Type()) }):
			return ""
		}
	}
	return why
}

// isRead reports whether what is assigned to a target could be seen by anything.
func isRead(target program.Node) bool {
	return !target.IsBlank() && (!target.Variable().Is(types.LocalVar) || target.Uses().Any(func(use program.Node) bool { return !use.IsWritten() && !use.Assignee().IsBlank() }))
}
