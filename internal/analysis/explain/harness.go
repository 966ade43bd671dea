package explain

import (
	"go/ast"
	"slices"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// asHarness relabels a cost that belongs to the benchmark rather than to the code under test.
//
// Where all the code is in test files there is nothing to tell apart. And an
// allocation that the code under test forces on its callers is a real cost.
func (e *explainer) asHarness(g *group, v verdict) verdict {
	if v.kind == finding.Harness || v.kind.IsWaiting() || g.file == "" {
		return v
	}
	callees, _ := ranked(g, func(p part) string { return p.callee })
	if symbol.Package(callees[0]) == "net/http/httptest" {
		v.kind = finding.Harness
		v.cause = symbol.Brief(callees[0]) + " stands in for a real connection. Its cost is timed here, but a server would not have it in this form."
		v.advice = "Make the request once, before the loop, and use a small ResponseWriter of your own that discards what it is given."
		return v
	}
	forced := slices.ContainsFunc(v.files, func(file string) bool { return !isTestFile(file) && e.Owns("", file) })
	if !isTestFile(g.file) || forced || !e.hasSubject && !e.callsSubject(g) && symbol.Package(callees[0]) != "testing" {
		return v
	}
	v.kind = finding.Harness
	if g.op.isWork() {
		v.cause = "The benchmark's own work, timed along with the code under test."
		if callees[0] != "" {
			v.cause = "The benchmark's own call of " + symbol.Brief(callees[0]) + ", timed along with the code under test."
		}
		v.advice, v.evidence = "Prepare what you can before the loop. What is left is part of every figure from this benchmark.", nil
		return v
	}
	v.cause = "The benchmark's own work, timed along with the code under test. " + v.cause
	v.advice = "Unless real callers do the same, prepare it once before the loop and reuse it." + whenReusing
	return v
}

// callsSubject finds code under test that is too quick to have been sampled.
func (e *explainer) callsSubject(g *group) bool {
	file := e.Code.File(g.file)
	function, ok := first[*ast.FuncDecl](file.Enclosing(file.Pos(g.line, 1)))
	if !ok {
		return false
	}
	for node := range ast.Preorder(function) {
		if call, ok := node.(*ast.CallExpr); ok && len(loopsAround(file, call)) > 0 {
			if callee := file.Callee(call); callee.Name != "" && callee.DeclFile != "" && !isTestFile(callee.DeclFile) && e.Owns("", callee.DeclFile) {
				return true
			}
		}
	}
	return false
}

func (e *explainer) beforeLoop() verdict {
	return verdict{
		kind:   finding.Harness,
		cause:  "This runs once, before the benchmark's loop, but the timer is already on. Its cost is spread over the iterations.",
		advice: "Call b.ResetTimer() just before the loop, or write the loop as for b.Loop().",
	}
}

// setupCall returns the benchmark function's frame, if it stands before the function's b.N loop.
func (a *attribution) setupCall(calls []profile.Call) (profile.Call, bool) {
	for i := len(calls) - 1; i > 0 && i > len(calls)-4; i-- {
		if calls[i].Function != "testing.(*B).runN" {
			continue
		}
		call := calls[i-1]
		before, known := a.beforeLoop[call]
		if !known {
			before = a.owns(call) && isBeforeLoop(a.Code.File(call.File), call.Line)
			a.beforeLoop[call] = before
		}
		return call, before
	}
	return profile.Call{}, false
}

func isBeforeLoop(file *code.File, line int) bool {
	nodes := slices.Collect(file.On(line))
	if len(nodes) == 0 {
		return false
	}
	body := bodyAround(append(nodes[:1:1], file.Parents(nodes[0])...))
	if body == nil {
		return false
	}
	// The first statement that uses b.N is where the measured work may begin.
	for _, statement := range body.List {
		for node := range ast.Preorder(statement) {
			if selector, ok := node.(*ast.SelectorExpr); ok && selector.Sel.Name == "N" && file.Fact(selector.X).Type == "*testing.B" {
				return line < file.LineOf(statement.Pos())
			}
		}
	}
	return false
}
