package lockcontention

import (
	"fmt"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/model/wall"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/wait"
)

// Traced adds what an execution trace saw the holder do.
var Traced = engine.Rule{Kind: finding.LockContention, Revise: addHolder}

func addHolder(_ *engine.Pass, story engine.Story, claim engine.Claim) (engine.Claim, bool) {
	if claim.Kind != finding.LockContention {
		return claim, false
	}
	ahead, total := wait.Ahead(story.Only(attribute.OpLock))
	if len(ahead) == 0 || ahead[0].NS < total/3 {
		return claim, false
	}
	most := ahead[0]
	isTold := slices.ContainsFunc(claim.Evidence, func(step program.Step) bool { return step.Place == most.Place() })
	if !isTold {
		claim.Cause += fmt.Sprintf(" For %s of the wait, the holder %s.", units.Percent(most.NS/total), wait.Doing(most))
	}
	if _, isCounter := lockingOf(story[0].Cost).Counter(); !isTold && isCounter.IsNo() && slices.Contains([]wall.State{wall.Network, wall.Sleep, wall.Channel}, most.State) {
		claim.Advice = "Do not hold the lock across that wait: copy out what it needs, unlock, and lock again to store the result."
	}
	steps := wait.AheadSteps(story, "the holder")
	claim.Evidence = append(slices.DeleteFunc(slices.Clone(claim.Evidence), func(old program.Step) bool {
		return slices.ContainsFunc(steps, func(step program.Step) bool { return step.Place == old.Place })
	}), steps...)
	return claim, true
}
