package repeatedwork

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/program"
)

// evidence returns the site that has seen a call's results: its own, or else its callee's.
func evidence(pass *engine.Pass, n program.Node) *count.Site {
	site := pass.Counts.Of(n)
	if callee := pass.Counts.Of(n.Call().Target().Node); site.Confirmed+site.Contradicted == 0 && callee.Exists() {
		return callee
	}
	return site
}

// isReusable reports whether one result of a call could stand for later ones, while some other code runs. It adds what that assumes.
func isReusable(pass *engine.Pass, n program.Node, meanwhile program.Nodes, claim *engine.Claim) bool {
	result, seen := n.Type(), evidence(pass, n)
	if results, ok := result.(*types.Tuple); ok && results.Len() > 0 {
		result = results.At(0).Type()
	}
	if program.IsTuple(result) || n.IsIn(edge.ExprStmt_X) || seen.Contradicted > 0 {
		return false
	}
	// A result that only reports success is that of a call made for its effect.
	isClean := n.LeavesNoTrace()
	if isClean.IsNo() || !isClean.IsYes() && (program.IsError(result) || program.Has(result, types.IsBoolean|types.IsInteger) || program.IsPlain(result) && seen.Confirmed == 0) {
		return false
	}
	if n.SeesNoChangeBy(meanwhile, pass.Counts.Of(n).Inputs.IsShallow).IsNo() {
		return false
	}
	claim.Assume(isClean, "the call has no other effect")
	if !program.IsPlain(result) && !program.IsError(result) {
		flow := n.DeepFlow().Onward()
		unchanged := flow.Avoids(program.Changed | program.Appended | program.Compared)
		// What a constructor gives is put away to be filled in later.
		_, isPutAway := n.Flow().First(program.Stored)
		// Where hone loses track, only what is made from text or from lasting data is taken for a result, and not for new storage.
		isDerived := operands(n).Any(func(operand program.Node) bool { return program.IsString(operand.Type()) || operand.IsField() })
		if unchanged.IsNo() || isPutAway || isWrittenThrough(n) || !unchanged.IsYes() && !isDerived {
			return false
		}
		claim.Assume(unchanged.And(n.Flow().Stays()), "nothing changes the result")
	}
	return true
}

// isWrittenThrough reports whether the variable that gets a result is used to assign to an element of it.
func isWrittenThrough(n program.Node) bool {
	v := n.Assignee().Variable()
	return v.IsLocal() && n.Func().All().Any(func(target program.Node) bool {
		return target.IsIn(edge.AssignStmt_Lhs, edge.IncDecStmt_X) && target.Root() == v && target.All().Any(func(part program.Node) bool {
			return part.IsIn(edge.IndexExpr_X) && !program.IsArray(part.Type())
		})
	})
}

// hotCode returns the functions that probes saw run, and those that they call.
func hotCode(pass *engine.Pass) (all program.Nodes) {
	for _, site := range pass.Counts.Sites {
		if site.Kind == count.Function && site.Times > 0 && (!pass.HasSubject || !program.IsTest(site.File)) {
			for _, fn := range pass.Model.File(site.File).FuncOn(site.Line).Reach(2) {
				if !slices.Contains(all, fn) {
					all = append(all, fn)
				}
			}
		}
	}
	return all
}

func operands(n program.Node) program.Nodes {
	return append(n.Children(edge.CallExpr_Args), n.Call().Receiver()).Where(program.Node.Exists)
}
