package wastedwork

import (
	"fmt"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/compute"
)

// triedInTurn finds a loop that has a parser or a matcher try each of a list on one input, and keeps only the first that fits.
func triedInTurn(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	// Anything quicker is a comparison, and a plain search.
	const several, leastNanoseconds = 4, 30
	for _, n := range compute.Watched(pass, line) {
		call, loops := n.Call(), n.Loops()
		if len(loops) == 0 || !givesError(call) && !library.Matches(call.Name, "regexp.(*Regexp).Match*", "regexp.(*Regexp).Find*", "regexp.Match*") {
			continue
		}
		loop, operands := loops[0], append(call.Args(), call.Receiver())
		hasCandidate := operands.Any(func(operand program.Node) bool { return operand.All().Any(loop.IsElement) })
		hasInput := operands.Any(func(operand program.Node) bool {
			return compute.IsText(operand) && !operand.IsConstant() && loop.Keeps(operand)
		})
		site, tries := pass.Counts.Of(loop.Node), pass.Counts.Of(n).Times
		each := float64(tries) / float64(max(site.Times, 1))
		if !hasCandidate || !hasInput || each < several || !endsOnSuccess(loop, call) || n.LeavesNoTrace().IsNo() || compute.CostOf(pass, n).Nanoseconds < leastNanoseconds {
			continue
		}
		return engine.Claim{
			At: n, Through: compute.Through(n), Removes: engine.Everything,
			Cause: fmt.Sprintf("%s is tried with the elements of %s in turn, %s on average for each input. %s of the tries fail, and their work is dropped.",
				compute.Name(n), loop.Collection(), units.Number(each), units.Percent(1-float64(site.Early)/float64(tries))),
			Advice:  "Rule most of them out first with a cheap test, such as of the length or of some fixed text. Where no input fits two, try the likeliest first, or the one that fitted last.",
			Assumes: []string{compute.LikeTheseInputs},
		}, true
	}
	return claim, false
}

// endsOnSuccess reports whether a call's outcome is only tested, in a branch that leaves the loop if it succeeded or goes on if it failed.
func endsOnSuccess(loop program.Loop, call program.Call) bool {
	outcome := call.Node
	if v := call.Parent().Targets().Last().Variable(); v.Is(types.LocalVar, types.ResultVar) {
		outcome = v.UsesIn(loop.Node).First(func(use program.Node) bool { return use.Pos() > call.Pos() })
	}
	test, succeeded := outcome, true
	switch outer := outcome.Parent(); {
	case outer.HasOp(token.EQL, token.NEQ) && outer.Y().IsNil():
		test, succeeded = outer, outer.HasOp(token.EQL) == program.IsError(outcome.Type())
	case outer.HasOp(token.NOT):
		test, succeeded = outer, false
	}
	if !test.IsIn(edge.IfStmt_Cond) || test.Parent().Child(edge.IfStmt_Else).Exists() {
		return false
	}
	branch, last := test.Parent().Child(edge.IfStmt_Body), loop.Body().Statements().Last()
	// Where a fit can be passed over too, the counts do not tell how many tries failed.
	if loop.Body().All().Any(func(n program.Node) bool {
		return n.Op() == token.CONTINUE && n.Pos() > test.Pos() && (succeeded || !branch.Contains(n))
	}) {
		return false
	} else if succeeded {
		return branch.LeavesLoop() && last == test.Parent()
	}
	return branch.Statements().At(0).Op() == token.CONTINUE && (last.EndsTheCall() || last.Op() == token.BREAK)
}
