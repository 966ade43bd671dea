package fix

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

// DefaultBudget is what a job gets unless one comparison needs more.
const DefaultBudget = 5 * time.Minute

// Rounds that are judged in pairs take about pairedRounds for a verdict. Judged as two samples, they take fewestRounds.
const pairedRounds, fewestRounds = 12, 4

// allowance is what the budget leaves room for.
type allowance struct {
	// isTight is set if that is one comparison, in rounds, and isSpent once that has been made.
	isTight, isSpent bool
	rounds           int
}

// plan says what the budget allows, where a run takes so long that it matters. A default budget grows to hold one comparison.
func (j *job) plan() {
	var each time.Duration
	for _, t := range j.first.targets {
		once := time.Duration(cmp.Or(finding.Value(t.Measured[run.UnitTime]), finding.Value(t.Measured[run.UnitReal])))
		if each == 0 || once < each {
			each = once
		}
	}
	round, left := 2*each, time.Until(j.deadline)
	if j.Count > 0 || left > 2*pairedRounds*round {
		return
	}
	// The tests run twice more, and the code is built several times.
	checks := 3*j.testsTook + min(j.Budget/10, 30*time.Second)
	if needed := fewestRounds*round*11/10 + checks; left < needed && j.isDefaultBudget {
		j.Budget, j.deadline, left = (j.Budget + needed - left).Round(time.Second), time.Now().Add(needed), needed
	}
	j.allowance = allowance{isTight: true, rounds: min(max(int((left-checks)*20/21/round), fewestRounds), pairedRounds)}
	news := fmt.Sprintf("One run takes %s, so a budget of %v allows one comparison, of %s. hone will spend it on all of its edits together.",
		units.Duration(float64(each)), j.Budget, units.Count(float64(j.allowance.rounds), "round"))
	if left < fewestRounds*round {
		news = fmt.Sprintf("One run takes %s, so --budget %v holds the %d rounds of a verdict only if the edits save much. About %v is safe.",
			units.Duration(float64(each)), j.Budget, fewestRounds, (j.Budget + fewestRounds*round*11/10 + checks - left).Round(time.Second))
	}
	j.Plan(news)
}

// beforeConfirming returns a context that leaves time to measure the whole set, and half of the budget to drafts.
func (j *job) beforeConfirming(ctx context.Context) (context.Context, context.CancelFunc) {
	reserve := time.Duration(0)
	if len(j.standing) > 0 && !j.allowance.isTight {
		reserve = min(j.slowest*time.Duration(min(len(j.affected(j.standing, j.workspace.Edited())), mostConfirmed))*5/4, j.Budget/3)
	}
	if j.WithDrafts && !j.isDrafting {
		reserve += j.Budget / 2
	}
	return context.WithDeadline(ctx, j.deadline.Add(-reserve))
}
