// Package harness tells a benchmark's own work from that of the code under test, and knows a benchmark that measures nothing.
package harness

import (
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
)

// Rule is the kind harness.
var Rule = engine.Rule{Kind: finding.Harness, Needs: []attribute.Op{attribute.OpBeforeLoop, attribute.OpCompute, attribute.OpLibraryAlloc}, Run: claimOn, Revise: revise}

func claimOn(_ *engine.Pass, cost *attribute.Cost) (engine.Claim, bool) {
	if cost.Op == attribute.OpBeforeLoop {
		return engine.Claim{
			Cause:  "This runs once, before the benchmark's loop, but the timer is already on. Its cost is spread over the iterations.",
			Advice: "Call b.ResetTimer() just before the loop, or write the loop as for b.Loop().",
		}, true
	}
	return engine.Claim{Cause: "Package testing's own work around the benchmark.", Advice: "Nothing to change in the code under test.", Evidence: cost.InnerSteps()},
		cost.Callee == attribute.TestingWork
}

// revise leaves a claim alone where all the code is in test files, since there is then nothing to tell apart.
// And an allocation that the code under test forces on its callers is a real cost.
func revise(pass *engine.Pass, story engine.Story, claim engine.Claim) (engine.Claim, bool) {
	lead, callee := story[0].Cost, story[0].MainCallee()
	isSubject := func(file string) bool { return !program.IsTest(file) && pass.Owns("", file) }
	switch call := uninlinedCall(pass, lead, claim.Chain); {
	case claim.Kind == finding.Harness || claim.Kind.IsWaiting() || lead.File == "" || claim.IsArtefact:
		return claim, false
	case call.Exists():
		blame := NotInlined(call, "This is on the heap")
		blame.Kind, blame.At = claim.Kind, claim.At
		return blame, true
	case symbol.Package(callee) == "net/http/httptest":
		claim.Cause = symbol.Brief(callee) + " stands in for a real connection. Its cost is timed here, but a server would not have it in this form."
		claim.Advice = "Make the request once, before the loop, and use a small ResponseWriter of your own that discards what it is given."
	case !program.IsTest(lead.File) || slices.ContainsFunc(claim.Chain.Files, isSubject):
		return claim, false
	// The code under test may be too quick to have been sampled.
	case !pass.HasSubject && symbol.Package(callee) != "testing" && !slices.ContainsFunc(lead.Nodes().At(0).Top().All().Calls(), func(call program.Call) bool {
		return len(call.Loops()) > 0 && isSubject(call.Fun().Definition().Place().File)
	}):
		return claim, false
	case lead.Op.IsWork():
		if claim.Cause = "The benchmark's own work, timed along with the code under test."; callee != "" {
			claim.Cause = "The benchmark's own call of " + symbol.Brief(callee) + ", timed along with the code under test."
		}
		claim.Advice, claim.Evidence = "Prepare what you can before the loop. What is left is part of every figure from this benchmark.", nil
	default:
		claim.Cause = "The benchmark's own work, timed along with the code under test. " + claim.Cause
		claim.Advice = "Unless real callers do the same, prepare it once before the loop and reuse it." + engine.WhenReusing
	}
	claim.Assumes = nil
	return claim, true
}
