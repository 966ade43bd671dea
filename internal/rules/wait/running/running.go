// Package running tells of computation from a trace alone, which shows when a goroutine runs but seldom where.
package running

import (
	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
)

// Rule is the kind hot-spot, where there is no CPU profile.
var Rule = engine.Rule{Kind: finding.HotSpot, Needs: []attribute.Op{attribute.OpRunning}, Run: run}

func run(pass *engine.Pass, cost *attribute.Cost) (engine.Claim, bool) {
	const leastShare = 0.1
	mean, _ := pass.Trace.Shares(cost.Delay)
	return engine.Claim{
		Cause:  "This time is spent running, here or in what is called from here.",
		Advice: "A trace says little of what is computed. Give hone a CPU profile as well.",
	}, mean >= leastShare && cost.Function != ""
}
