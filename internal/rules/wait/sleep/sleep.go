// Package sleep explains waits for a timer.
package sleep

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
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
	claim.Cause = fmt.Sprintf("%s %s, for %s at a time.", does, wait.HowOften(pass, story, times), units.Duration(delay.NS/max(times, 1))) + wait.Overlap(lead.Wait)
	claim.Advice, claim.Evidence = "Wait for less, or wait for the event itself, on a channel.", wait.Callers(story)
	switch {
	case lead.Wait.Through("golang.org/x/time/rate."):
		claim.Advice = "The rate limiter sets the pace. Raise its rate or its burst, or refuse what is over it instead of waiting."
	case slices.ContainsFunc(lead.Nodes().Exchanges(), isForResult):
		claim.Advice = "What else this select waits for does not come in time. Make that quicker, or give up on it sooner."
	case len(wait.LoopsAround(cmp.Or(lead.Call().Node, lead.Nodes().At(0)))) > 0:
		claim.Advice = "If this is a retry, begin with a shorter pause, or remove the cause of the failures. If it polls, wait for the event itself, on a channel."
	}
	if pass.Suite != nil {
		inTests(pass, story, &claim)
	}
	if mean, slow := pass.Trace.Shares(delay); slow > 0.25 && slow > 2*mean {
		claim.Cause += fmt.Sprintf(" It is behind the slowest %ss.", wait.Noun(pass))
	}
	return claim, wait.Matters(pass, delay)
}

// isForResult reports whether an exchange is neither with a timer nor with a channel that only says stop.
func isForResult(x program.Exchange) bool {
	channel, ok := x.Channel.Type().Underlying().(*types.Chan)
	return ok && !program.IsNamed(channel.Elem(), "time.Time") && (x.Sends || !types.Identical(channel.Elem(), types.NewStruct(nil, nil)))
}
