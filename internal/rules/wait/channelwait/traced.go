package channelwait

import (
	"cmp"
	"fmt"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/rules/wait"
)

// Traced tells of a wait for another goroutine that a trace shows, and that no other rule has explained.
var Traced = engine.Rule{Kind: finding.ChannelWait, Needs: []attribute.Op{attribute.OpChannel}, Run: runTraced}

func runTraced(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	if cost.Wait == nil || cost.File == "" || !wait.Matters(pass, cost.Delay) {
		return claim, false
	}
	story := engine.Story{{Cost: cost}}
	claim.Cause = fmt.Sprintf("%s waits for another goroutine %s.", cmp.Or(symbol.Brief(cost.Callee), "This"), wait.HowOften(pass, story, cost.Wait.Times))
	claim.Advice = "The trace does not show what that was doing. hone flame --metric wall shows all that it has."
	if ahead, _ := wait.Ahead(story); len(ahead) > 0 {
		claim.Cause += fmt.Sprintf(" That mostly %s.", wait.Doing(ahead[0]))
		claim.Advice, claim.Evidence = "The other goroutine sets the pace: make it quicker, or do other work meanwhile.", wait.AheadSteps(story, "the other")
	}
	return claim, true
}
