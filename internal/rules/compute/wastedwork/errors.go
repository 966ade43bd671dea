package wastedwork

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/compute"
)

// droppedError finds a call that takes trouble over errors of which its caller asks only whether there is one.
func droppedError(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	for _, call := range line.Nodes().Calls() {
		if !givesError(call) {
			continue
		}
		uses, isTested := otherUses(pass, call)
		if !isTested {
			continue
		}
		claim = engine.Claim{At: call.Node, Through: compute.Through(call.Node)}
		// These allocate for nothing else.
		if library.Matches(call.Name, "strconv.Atoi", "strconv.Parse*", "time.Parse", "time.ParseInLocation") {
			claim.Removes = func(cost *attribute.Cost) bool { return cost.Callee == call.Name && isAllocation(cost) }
			claim.Cause = fmt.Sprintf("%s makes an error with a copy of the text whenever it fails, and only whether it failed is used.", call.Name)
			claim.Advice = "Rule out the usual bad input with a cheap test first, such as one of its first byte."
			return claim, true
		}
		makers, made := errorsOf(pass, call.Target(), deepest), int64(0)
		for _, maker := range makers {
			times, _ := pass.Counts.Reached(maker)
			made += times
			claim.Evidence = append(claim.Evidence, maker.Step("an error is made here"))
		}
		if made < enough {
			continue
		}
		claim.Removes = func(cost *attribute.Cost) bool {
			return makers.Any(func(n program.Node) bool {
				return n.Place().File == cost.File && n.FirstLine() <= cost.Line && cost.Line <= n.LastLine()
			})
		}
		claim.Cause = fmt.Sprintf("%s builds %s, and this caller only asks whether there was one.", compute.Name(call.Node), compute.Times(pass, made, "error"))
		claim.Advice = "Return a bool, an error that is made once, or one that builds its message when it is asked for."
		if len(uses) > 0 {
			claim.Cause = fmt.Sprintf("%s builds %s, and of nearly all this caller only asks whether there was one.", compute.Name(call.Node), compute.Times(pass, made, "error"))
			claim.Advice, claim.Evidence = "Return an error that builds its message when it is asked for.", append(claim.Evidence, uses[0].Step("the few others are used here"))
		}
		return claim, true
	}
	return claim, false
}

func givesError(call program.Call) bool {
	if results, ok := call.Type().(*types.Tuple); ok {
		return results.Len() > 0 && program.IsError(results.At(results.Len()-1).Type())
	}
	return program.IsError(call.Type())
}

// otherUses returns the uses of a call's error that do not compare it with nil, and whether those are seldom reached.
func otherUses(pass *engine.Pass, call program.Call) (uses program.Nodes, areSeldom bool) {
	isTest := func(use program.Node) bool {
		return use.Parent().HasOp(token.EQL, token.NEQ) && use.Parent().Y().IsNil()
	}
	statement := call.Parent()
	target := statement.Targets().Last()
	if call.IsIn(edge.ExprStmt_X) || isTest(call.Node) || len(statement.Values()) == 1 && target.IsBlank() {
		return nil, true
	}
	v := target.Variable()
	if len(statement.Values()) != 1 || !v.Is(types.LocalVar) || !v.IsPrivate() {
		return nil, false
	}
	uses = v.Uses().Where(func(use program.Node) bool { return !isTest(use) && !use.IsWritten() })
	share, _ := usesShare(pass, uses, call.Node, deepest)
	// Where failures are rare, so is any use of them.
	return uses, share <= seldom/10
}

// errorsOf returns the expressions that make the errors which a function returns, or passes on from its callees.
func errorsOf(pass *engine.Pass, fn program.Func, depth int) (makers program.Nodes) {
	if !fn.IsOwn() || depth == 0 {
		return nil
	}
	returns, _ := fn.Body().Jumps()
	for _, exit := range returns {
		value := exit.Values().Last()
		if name := value.Definition(); value.Variable().Is(types.LocalVar) {
			value = name.Parent().Values().Last()
		}
		if times, _ := pass.Counts.Reached(exit); times == 0 {
			continue
		}
		found := errorsOf(pass, value.Call().Target(), depth-1)
		if call := value.Call(); value.IsNew() || call.Is("fmt.Errorf", "errors.New", "errors.Join") || library.Matches(call.Name, "github.com/pkg/errors.*") {
			found = program.Nodes{value}
		}
		makers = append(makers, found.Where(func(n program.Node) bool { return !slices.Contains(makers, n) })...)
	}
	return makers
}
