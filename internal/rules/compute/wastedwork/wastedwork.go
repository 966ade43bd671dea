// Package wastedwork finds results that are nearly always dropped, or of which only a cheap part is used.
package wastedwork

import (
	"fmt"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/compute"
)

// Rule is the kind wasted-work.
var Rule = engine.Rule{Kind: finding.WastedWork, Join: compute.IfWorthIt, Above: compute.First(
	seldomUsed, unlogged, partlyUsed, joinedToMeasure, foldedToCompare, sortedForOne, listedToCount, pastTheAnswer, decodedToCheck, copiedByEncoding, triedInTurn, droppedError,
)}

const (
	// seldom is the most that a value is used, out of at least enough times that it is made.
	seldom, enough = 0.05, 20
	// deepest is how many calls a value is followed through.
	deepest = 3
)

// isWork reports whether a node is an expression that costs something, and whose value goes to a variable or to a call.
func isWork(n program.Node) bool {
	call := n.Call()
	return (call.Exists() && !call.IsBuiltin() || call.Is("make") || n.IsCopy() || n.IsConcatenation() && program.Is[ast.Expr](n) || n.IsNew()) && !program.IsTuple(n.Type())
}

// usedShare returns how often a value is used for each time that it is made, and one place where. It is 1 where hone cannot tell.
func usedShare(pass *engine.Pass, value program.Node, depth int) (share float64, at program.Node) {
	if v := value.Assignee().Variable(); v.Is(types.LocalVar) && v.Definition() == value.Assignee() && v.IsFixed() {
		return usesShare(pass, v.Uses(), value, depth)
	}
	call := value.Parent().Call()
	if call.Is("len") {
		return usedShare(pass, call.Node, depth)
	}
	// The next call on the same receiver replaces what is in its field.
	if field := value.Assignee(); field.IsField() && !field.Object().Exported() && field.X().Variable().Is(types.RecvVar) && depth > 0 {
		if receiver := pass.Counts.Of(value.Func().Node).Operand(count.Receiver); receiver.Examined > 0 && float64(receiver.SameStart) >= (1-seldom)*float64(receiver.Examined) {
			return usesShare(pass, field.Uses().Where(func(use program.Node) bool {
				return !use.IsWritten() && !use.IsIn(edge.KeyValueExpr_Key) && !program.IsTest(use.File().Name)
			}), value, depth-1)
		}
	}
	params := call.Target().Params()
	if !value.IsIn(edge.CallExpr_Args) || depth == 0 || !call.Target().IsOwn() || len(params) == 0 || call.IsDelayed() {
		return 1, value
	}
	// The callee's counts are those of all its callers.
	own, _ := pass.Counts.Reached(value)
	all := pass.Counts.Of(call.Target().Node).Times
	share, at = usesShare(pass, params[min(value.Index(), len(params)-1)].Uses(), call.Target().Body(), depth-1)
	return min(share*max(float64(all)/float64(max(own, 1)), 1), 1), at
}

func usesShare(pass *engine.Pass, uses program.Nodes, origin program.Node, depth int) (share float64, at program.Node) {
	made, _ := pass.Counts.Reached(origin)
	if made < enough {
		return 1, origin
	}
	for _, use := range uses {
		// A loop or a closure may use it many times, or not at all; what counts is how often that is reached.
		whole := use
		for _, outer := range use.Around() {
			if (outer.Loop().Exists() || program.Is[*ast.FuncLit](outer)) && !outer.Contains(origin) {
				whole = outer
			}
		}
		reached, known := pass.Counts.Reached(whole)
		if inside, _ := pass.Counts.Reached(use); whole.Loop().Exists() {
			reached = min(reached, inside)
		}
		if !known {
			return 1, use
		}
		onward, last := usedShare(pass, use.Whole(), depth)
		if share += onward * float64(reached) / float64(made); !at.Exists() {
			at = last
		}
	}
	return share, at
}

func seldomUsed(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	for _, n := range line.Nodes().Where(isWork) {
		share, at := usedShare(pass, n, deepest)
		// What nothing mentions at all is kept for code that hone does not see.
		if share > seldom || !at.Exists() && n.Assignee().IsField() {
			continue
		}
		isClean := n.LeavesNoTrace()
		// What hone cannot see into may be called for its effect, though that is unlikely of what gives text.
		if isClean.IsNo() || !isClean.IsYes() && (!program.IsString(n.Type()) || n.Call().IsDynamic()) {
			continue
		}
		// A snapshot cannot be taken later.
		var uses program.Nodes
		if v := n.Assignee().Variable(); v.IsLocal() {
			uses = v.Uses()
		}
		isSame := program.Each(uses, n.IsTheSameAt)
		if isSame.IsNo() {
			continue
		}
		made, _ := pass.Counts.Reached(n)
		claim = engine.Claim{At: n, Through: compute.Through(n), Removes: engine.Everything}
		claim.Cause = fmt.Sprintf("%s is worked out %s, but was used in only %s of them.", n, compute.Times(pass, made, "time"), units.Percent(share))
		if share == 0 {
			claim.Cause = fmt.Sprintf("%s is worked out %s, and was never used.", n, compute.Times(pass, made, "time"))
		}
		claim.Advice = "Work it out in the branch that needs it."
		if n.Assignee().IsField() {
			claim.Advice = "Work it out when the field is first read, and only note here that it is out of date."
		} else if at.Exists() && at.Func() != n.Func() && !n.Func().Contains(at) {
			claim.Advice = "Make the callee's test before the call, or pass it the parts or a function, so that it does the work only when it needs to."
		}
		if at.Exists() {
			claim.Evidence = []program.Step{at.Step("it is used here")}
		}
		claim.Assumes = []string{"real inputs need it as seldom"}
		claim.Assume(isSame, "what goes into it is kept as it was until then")
		if n.Assignee().IsField() && !append(n.Call().Args(), n.Call().Receiver(), n.Converted()).Every(isValue) {
			claim.Assumes = append(claim.Assumes, "what goes into it is kept as it was until then")
		}
		claim.Assume(isClean, "working it out has no other effect")
		return claim, true
	}
	return claim, false
}

func isValue(n program.Node) bool { return !n.Exists() || program.IsPlain(n.Type()) }

// unlogged finds arguments for a library's logger that returns too soon to have used them.
func unlogged(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	const quickestMessage = 40
	for _, n := range line.Nodes().Where(isWork) {
		logger := n.Parent().Call()
		if !n.IsIn(edge.CallExpr_Args) || !logger.Has(library.Logs) || !logger.IsIn(edge.ExprStmt_X) {
			continue
		}
		made, _ := pass.Counts.Reached(n)
		inside := attribute.ScopeAt(logger.Place())
		inside.Through = func(callee string) bool { return library.Of(callee).Has(library.Logs) }
		// One sample more might have fallen there.
		each := (pass.ShareBeneath(inside) + 1/float64(pass.CPUSamples)) * pass.Total.CPU / pass.Counts.PerOperation(made)
		if made < enough || each > quickestMessage || n.LeavesNoTrace().IsNo() {
			continue
		}
		return engine.Claim{
			At: n, Through: func(callee string) bool { return !inside.Through(callee) }, Removes: engine.Everything,
			Cause:   fmt.Sprintf("%s is worked out %s, for a logger that returns within %s: too soon to have written it.", n, compute.Times(pass, made, "time"), units.Duration(each)),
			Advice:  "Ask the logger whether the level is enabled before making the message, or pass it the plain values.",
			Assumes: []string{"the level is off in real use too"},
		}, true
	}
	return claim, false
}
