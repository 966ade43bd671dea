package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/results"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/measure/bench"
	"github.com/hone/hone/internal/model/run"
)

// budgetEach is what a trial gets by default, and leastBudget what a lone one does.
const budgetEach, leastBudget = 12 * time.Second, 25 * time.Second

const (
	// enoughRounds is about how many a verdict needs. Rounds are sized to fit, and a default budget grows if they cannot.
	enoughRounds = 16
	longestRound = 750 * time.Millisecond
	mostPairs    = 25
)

// measure runs rounds. Each has a fresh layout of every binary, and takes its samples in a random
// order, so that neither a lucky alignment nor a drift of the machine can favour one variant.
func (e *experiment) measure() error {
	budget := cmp.Or(e.Budget, max(time.Duration(len(e.trials))*budgetEach, leastBudget))
	began := time.Now()
	for round := 0; round < e.Count || e.Count == 0; round++ {
		open := slices.DeleteFunc(slices.Clone(e.trials), func(t *trial) bool { return t.over })
		spent := time.Since(began)
		if len(open) == 0 {
			break
		}
		length := cmp.Or(e.Round, min(budget*2/3/enoughRounds/time.Duration(len(e.trials)), longestRound))
		left := budget - spent
		if e.Budget == 0 {
			left = max(left, timeForEnough(round, spent))
		}
		if e.Count == 0 && left <= 0 {
			break
		}
		e.Progress(fmt.Sprintf("round %d, %d of %d undecided", round+1, len(open), len(e.trials)), left)
		if err := e.relink(open); err != nil {
			return err
		}
		for _, t := range open {
			if err := e.takeRound(t, round, length); err != nil {
				return err
			}
		}
		if e.Count == 0 {
			e.closeDecided(round + 1)
		}
	}
	return nil
}

// timeForEnough is how much longer a default budget runs, so that slow rounds still reach a verdict.
func timeForEnough(rounds int, spent time.Duration) time.Duration {
	const longestBudget = 10 * time.Minute
	return min(spent/time.Duration(max(rounds, 1))*time.Duration(enoughRounds-rounds), longestBudget-spent)
}

// relink uses one seed for all. Code that the variants share then often lands alike, which
// takes noise out of the round's difference without favouring either.
func (e *experiment) relink(trials []*trial) error {
	if e.SameBinary {
		return nil
	}
	seed := 1 + rand.IntN(1<<30)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	done := map[relinker]bool{nil: true}
	for _, t := range trials {
		for _, a := range t.arms {
			if !done[a.binary] {
				done[a.binary] = true
				group.Go(func() error { return a.binary.Relink(seed) })
			}
		}
	}
	return group.Wait()
}

// failure is the user's code failing, which ends one trial and not the comparison.
type failure struct{ error }

// takeRound takes one sample of each arm, again and again for about the given time.
func (e *experiment) takeRound(t *trial, round int, length time.Duration) error {
	for began, pairs := time.Now(), 0; pairs == 0 || pairs < mostPairs && time.Since(began) < length; pairs++ {
		samples := make([]run.Sample, len(t.arms))
		for order, i := range rand.Perm(len(t.arms)) {
			var err error
			if samples[i], err = t.arms[i].sample(); err != nil {
				_, failed := errors.AsType[failure](err)
				if _, benchmarkFailed := errors.AsType[*bench.FailedError](err); !failed && !benchmarkFailed || e.recording.Context().Err() != nil {
					return err
				}
				t.over, e.Failures = true, append(e.Failures, fmt.Errorf("in %s, %w", t.arms[i].variant.label, err))
				return nil
			}
			samples[i].Block, samples[i].Order = round, e.taken+order
		}
		for i, a := range t.arms {
			target := &e.recording.Run.Targets[a.target]
			target.Samples = append(target.Samples, samples[i])
		}
		e.taken += len(t.arms)
	}
	return nil
}

// rowsOf returns the verdicts so far, for each arm but the first of a trial.
func (e *experiment) rowsOf() map[*arm][]compare.Row {
	stored, set := &store.Run{Run: e.recording.Run}, results.NewSet()
	set.AddRun(stored, "")
	in, err := set.Arrange(results.Layout{})
	if err != nil {
		return nil // nothing has been measured
	}
	rows := map[*arm][]compare.Row{}
	for _, row := range compare.New(in, e.Threshold).Rows {
		for _, t := range e.trials {
			for _, a := range t.arms[1:] {
				target := &stored.Targets[a.target]
				if row.Label == a.variant.label && row.Compared() && (results.Variant{Run: stored, Index: target.Variant}).Holds(target, row.Key) {
					rows[a] = append(rows[a], row)
				}
			}
		}
	}
	return rows
}

// closeDecided ends the trials whose first figure, the time or the rate, has a verdict in every variant.
func (e *experiment) closeDecided(rounds int) {
	rows := e.rowsOf()
	for _, t := range e.trials {
		t.over = t.over || !slices.ContainsFunc(t.arms[1:], func(a *arm) bool {
			if e.Enough != nil {
				return !e.Enough(rows[a], rounds)
			}
			failsMore := func(row compare.Row) bool { return row.Unit == run.UnitErrorShare && row.Verdict == compare.Worse }
			return len(rows[a]) == 0 || rows[a][0].Verdict == compare.Inconclusive && (rows[a][0].ChangeLow == nil || !slices.ContainsFunc(rows[a], failsMore))
		})
	}
}
