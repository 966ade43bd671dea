// Package toolarge explains values that are on the heap for their size.
package toolarge

import (
	"fmt"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/alloc"
)

// Rule is the kind too-large.
var Rule = engine.Rule{Kind: finding.TooLarge, Needs: alloc.Making, Run: run}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	o := alloc.Made(cost)
	if o.Kind != finding.TooLarge {
		return claim, false
	}
	limit, size := alloc.LargestStackObject, ""
	if o.Shape == program.ShapeVariable {
		limit = alloc.LargestStackVariable
	}
	if cost.Largest() > 0 {
		size = "at " + units.Bytes(float64(cost.Largest())) + " "
	}
	cause := fmt.Sprintf("%s is on the heap for its size: %sit is over the stack's limit of %s.", o, size, units.Bytes(float64(limit)))
	advice := "Make it smaller than that; or, if nothing keeps it, reuse one between calls and clear it before each use. Concurrent calls must not share it: give each its own, as a sync.Pool does."
	// The compiler looks no further than the size.
	if use, isKept := o.Flow().PutAway(); isKept {
		verb := "stores"
		if use.Event == program.Returned {
			verb = "returns"
		}
		cause += " The function also " + verb + " it, so a smaller one might not stay on the stack either."
		advice = "Let callers keep one and reset it, or pass in the storage to fill." + engine.WhenReusing
	}
	if cost.Callee != "" {
		advice = alloc.Alternative(cost)
	}
	return o.Claim(pass, cost, cause, advice), true
}
