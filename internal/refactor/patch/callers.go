package patch

import (
	"go/ast"

	"github.com/hone/hone/internal/program"
)

// HereOrAtCallers lets a rule for calls start from a cost inside the function that is called, which is where a profile puts it.
// For a function it takes the first call in the package for which the rule makes a patch, up to two calls away.
func (p *Patch) HereOrAtCallers(n program.Node, apply func(*Patch, program.Node) error) error {
	if !program.Is[*ast.FuncDecl](n) {
		return apply(p, n)
	}
	calls := callsOf(n)
	for _, call := range callsOf(n) {
		calls = append(calls, callsOf(call.Top())...)
	}
	const most = 40
	for _, call := range calls[:min(len(calls), most)] {
		if trial := New(p.Model, p.Claim, call); apply(trial, call) == nil && trial.Summary != "" {
			*p = *trial
			p.Summary += ", in " + program.Func{Node: call.Top()}.Name()
			break
		}
	}
	return nil
}

func callsOf(decl program.Node) program.Nodes {
	if !program.Is[*ast.FuncDecl](decl) {
		return nil
	}
	return program.Func{Node: decl}.Mentions().Where(func(n program.Node) bool {
		return n.Call().Target().Node == decl && program.Is[*ast.FuncDecl](n.Top()) && !program.IsTest(n.File().Name)
	})
}
