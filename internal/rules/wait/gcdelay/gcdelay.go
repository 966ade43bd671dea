// Package gcdelay explains the time for which the garbage collector holds requests up.
package gcdelay

import (
	"fmt"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/rules/wait"
)

// Rule is the kind gc-delay.
var Rule = engine.Rule{Kind: finding.GCDelay, Needs: []attribute.Op{attribute.OpCollector}, Run: run, Join: join}

func run(_ *engine.Pass, cost *attribute.Cost) (engine.Claim, bool) {
	return engine.Claim{Subject: "the collector" + cost.Callee}, cost.Delay.NS > 0
}

func join(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	t, delay := pass.Trace, pass.Sum(story).Delay
	if story[0].Callee != "" {
		claim.Cause, claim.Advice = "runtime.GC waits for a whole collection.", "Leave it to the runtime to decide when to collect."
		return claim, wait.Matters(pass, delay)
	}
	assists := min(t.Assists.NS/delay.NS, 1)
	claim.Cause = fmt.Sprintf("The garbage collector runs %s a second. %s have to help it as they allocate (%s of this), and stand still in its pauses (%s).",
		wait.Times(float64(t.Collections)*1e9/float64(max(t.Elapsed, 1))), wait.Waiters(pass), units.Percent(assists), units.Percent(1-assists))
	if share := units.Percent(story[0].Delay.NS / delay.NS); story[0].File != "" && pass.Total.Bytes > 0 {
		claim.Cause += fmt.Sprintf(" This line allocates %s of the bytes.", share)
	} else if story[0].File != "" {
		claim.Cause += fmt.Sprintf(" %s of the helping is on this line.", share)
	}
	claim.Advice = "Allocate less. If there is memory to spare, a higher GOGC, or a GOMEMLIMIT in its place, makes collections rarer."
	return claim, wait.Matters(pass, delay)
}
