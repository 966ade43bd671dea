// Package libraryalloc explains what a library or the runtime allocates inside.
package libraryalloc

import (
	"cmp"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/rules/alloc"
)

// Rule is the kind library-alloc.
var Rule = engine.Rule{Kind: finding.LibraryAlloc, Needs: append([]attribute.Op{attribute.OpLibraryAlloc, attribute.OpRuntimeAlloc}, alloc.Making...), Run: run}

func run(_ *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	switch {
	case cost.File == "" && cost.Function == "", slices.Contains(alloc.Making, cost.Op) && alloc.Made(cost).Kind != finding.LibraryAlloc:
		return claim, false
	case cost.Callee != "":
		return engine.Claim{Cause: symbol.Brief(cost.Callee) + " allocates inside.", Advice: alloc.Alternative(cost), Evidence: cost.InnerSteps(), At: cost.Call().Node}, true
	}
	switch routine := cost.Routine(); {
	case attribute.HasAnyPrefix(routine, "runtime.makechan"):
		claim.Cause, claim.Advice = "A channel is always made on the heap, with its whole buffer.", "Do without one here; or use it again, if it is never closed and nothing is left waiting on it."
	case attribute.HasAnyPrefix(routine, "runtime.newproc", "runtime.malg", "runtime.systemstack"):
		claim.Cause, claim.Advice = "Starting a goroutine allocates one, when no finished one is free.", "Give the work to long-lived goroutines, or to each a batch."
	case attribute.HasAnyPrefix(routine, "runtime.deferproc"):
		claim.Cause, claim.Advice = "A defer in a loop keeps a record on the heap for each pass.", "Move the loop's body into a function of its own, or make the call without defer."
	case attribute.HasAnyPrefix(routine, "runtime.chan", "runtime.selectgo"):
		claim.Cause, claim.Advice = "Blocking on a channel needs a record, which the runtime allocates when it has none to reuse.", "Block less often: send larger batches."
	case routine != "" && !attribute.IsRuntimeInternal(routine):
		claim.Cause, claim.Advice = symbol.Brief(routine)+" allocates inside.", "Call it less often."
	default:
		claim.Cause, claim.Advice = "The runtime allocates for this line, in "+cmp.Or(routine, "a function that the profile does not name")+".", "hone knows no fix for this."
	}
	return claim, true
}
