// Package sleep explains waits for a timer.
package sleep

import (
	"fmt"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/rules/wait"
)

// Rule is the kind sleep.
var Rule = engine.Rule{Kind: finding.Sleep, Needs: []attribute.Op{attribute.OpSleep}, Run: wait.OnItsLine, Join: join}

func join(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	lead, delay := story[0].Cost, pass.Sum(story).Delay
	does := "This waits until a timer or a deadline runs out"
	if lead.Callee == "time.Sleep" {
		does = "time.Sleep is called"
	} else if lead.Callee != "" {
		does = symbol.Brief(lead.Callee) + " waits for a timer"
	}
	times := wait.Count(story)
	claim.Cause = fmt.Sprintf("%s %s, for %s at a time.", does, wait.HowOften(pass, story, times), units.Duration(delay.NS/max(times, 1)))
	claim.Advice, claim.Evidence = "Wait for less, or wait for the event itself, on a channel.", wait.Callers(story)
	switch {
	case lead.Wait.Through("golang.org/x/time/rate."):
		claim.Advice = "The rate limiter sets the pace. Raise its rate or its burst, or refuse what is over it instead of waiting."
	case len(wait.LoopsAround(lead.Nodes().At(0))) > 0:
		claim.Advice = "If this is a retry, begin with a shorter pause, or remove the cause of the failures. If it polls, wait for the event itself, on a channel."
	}
	if mean, slow := pass.Trace.Shares(delay); slow > 0.25 && slow > 2*mean {
		claim.Cause += fmt.Sprintf(" It is behind the slowest %ss.", wait.Noun(pass))
	}
	return claim, wait.Matters(pass, delay)
}
