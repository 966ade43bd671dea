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
	"github.com/hone/hone/internal/model/units"
)

// budgetEach is what a trial gets by default, and leastBudget what a lone one does.
const budgetEach, leastBudget = 12 * time.Second, 25 * time.Second

const (
	// usualRounds is about how many a verdict needs. Rounds are sized to fit, and a default budget grows if they cannot.
	usualRounds = 16
	// spareRounds, on top of the fewest that can give a verdict, make up for one or two that go the other way.
	spareRounds = 7
	// With short stretches, what is left of the noise is mostly the layout's. So rounds are shorter, and there are more to spare.
	spareQuietRounds  = 24
	longestQuietRound = 400 * time.Millisecond
	// quietPairs is how many a round takes, if it can, for each side to have had the core to itself once.
	quietPairs = 4
	// longRun is the time after which a default budget has no spare rounds.
	longRun      = 10 * time.Minute
	longestRound = 750 * time.Millisecond
	mostPairs    = 25
)

// measure runs rounds. Each has a fresh layout of every binary, and takes its samples in a random
// order, so that neither a lucky alignment nor a drift of the machine can favour one variant.
func (e *experiment) measure() error {
	// What needs no measuring leaves its share to the rest, up to what each would get alone.
	budget := cmp.Or(e.Budget, max(min(time.Duration(len(e.trials))*budgetEach, time.Duration(len(e.open()))*leastBudget), leastBudget))
	began, fewest, announced := time.Now(), 0, false
	for round := 0; round < e.Count || e.Count == 0; round++ {
		open, spent := e.open(), time.Since(began)
		if len(open) == 0 {
			break
		}
		left := budget - spent
		length := cmp.Or(e.Round, roundLength(budget, left, round, len(open), len(e.trials)))
		spare := spareRounds
		if slices.ContainsFunc(open, func(t *trial) bool { return t.quiet }) {
			spare = spareQuietRounds
		}
		if e.Budget == 0 {
			left = max(left, timeForVerdict(round, fewest, spare, spent))
		}
		if e.Count == 0 && left <= 0 {
			if round < fewest && e.Enough == nil {
				e.warn("--budget %v ended after %s, and a verdict on time takes %d. Give it about %v, or leave it out.",
					e.Budget, units.Count(float64(round), "round"), fewest, timeOfRounds(fewest+spareRounds, round, spent).Round(time.Second))
			}
			break
		}
		if needed := timeOfRounds(fewest, round, spent); e.Budget == 0 && needed > max(longRun, budget) && !announced {
			announced = true
			e.Announce(fmt.Sprintf("A verdict takes %d rounds, which is about %v. Ctrl-C keeps the rounds so far.", fewest, needed.Round(time.Minute)))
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
		if in := e.samples(); in != nil && e.Count == 0 {
			fewest = in.FewestRounds()
			e.closeDecided(in, round+1)
		}
	}
	return nil
}

func (e *experiment) open() []*trial {
	return slices.DeleteFunc(slices.Clone(e.trials), func(t *trial) bool { return t.over })
}

// roundLength is how long the next round samples each open trial. They share what the decided ones have left.
func roundLength(budget, left time.Duration, done, open, all int) time.Duration {
	even := budget / usualRounds / time.Duration(all)
	shared := left / time.Duration(max(usualRounds-done, spareRounds)*open)
	// The rest goes on linking.
	return min(max(even, shared)*2/3, longestRound)
}

// timeOfRounds is how long a number of rounds take, at the pace of those done.
func timeOfRounds(rounds, done int, spent time.Duration) time.Duration {
	return spent / time.Duration(max(done, 1)) * time.Duration(rounds)
}

// timeForVerdict is how much longer a default budget runs. To stop before the fewest rounds would waste them all.
func timeForVerdict(done, fewest, spare int, spent time.Duration) time.Duration {
	return max(timeOfRounds(fewest-done, done, spent), min(timeOfRounds(fewest+spare-done, done, spent), longRun-spent))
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
	for began, pairs := time.Now(), 0; t.wantsPair(pairs, time.Since(began), length); pairs++ {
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

func (t *trial) wantsPair(taken int, spent, length time.Duration) bool {
	switch {
	case t.quiet && taken < quietPairs:
		length *= 2
	case t.quiet:
		length = min(length, longestQuietRound)
	}
	return taken == 0 || taken < mostPairs && spent < length
}

// samples returns what has been measured so far, or nil if nothing has.
func (e *experiment) samples() *compare.Input {
	set := results.NewSet()
	set.AddRun(&store.Run{Run: e.recording.Run}, "")
	in, err := set.Arrange(results.Layout{})
	if err != nil {
		return nil
	}
	return in
}

// rowsOf returns the verdicts, for each arm but the first of a trial.
func (e *experiment) rowsOf(in *compare.Input) map[*arm][]compare.Row {
	stored := &store.Run{Run: e.recording.Run}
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
func (e *experiment) closeDecided(in *compare.Input, rounds int) {
	rows := e.rowsOf(in)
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
