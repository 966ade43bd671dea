// Package experiment builds variants of some code, and measures them in turn until the verdict is clear.
package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hone/hone/internal/capture"
	"github.com/hone/hone/internal/capture/bench"
	"github.com/hone/hone/internal/compare"
	"github.com/hone/hone/internal/format/benchtext"
	"github.com/hone/hone/internal/git"
	"github.com/hone/hone/internal/load"
	"github.com/hone/hone/internal/results"
	"github.com/hone/hone/internal/run"
	"github.com/hone/hone/internal/store"
)

// Options say what to compare, and for how long.
type Options struct {
	bench.Options
	Axes
	Threshold float64
	// Budget limits the measuring; zero leaves it to hone. Options.Count, if set, is the number of rounds instead.
	Budget time.Duration
	// Explain profiles what changed.
	Explain bool

	// For programs: Stdin is a file for their input, and Prepare a shell command to run before each.
	Stdin, Prepare string
	Load           *load.Options
	StartTimeout   time.Duration
	// Announce tells the user something before it happens.
	Announce func(string)
}

// Result is what came of a call of Run.
type Result struct {
	Stored *store.Run
	// Failures are the benchmarks or programs that failed in some variant.
	Failures []error
}

// trial is one benchmark or program, to be measured in each variant of one architecture.
type trial struct {
	arms []*arm
	over bool
}

// arm is one variant's part in a trial.
type arm struct {
	variant *variant
	// target is an index into the run's.
	target  int
	binary  relinker
	sample  func() (run.Sample, error)
	profile func(*run.Target) error
}

type relinker interface{ Relink(seed int) error }

type experiment struct {
	Options
	recording *capture.Recording
	variants  []*variant
	trials    []*trial
	failures  []error
	taken     int
}

// Run measures and stores a comparison. If ctx is cancelled, it keeps the rounds so far.
func Run(ctx context.Context, options Options) (*Result, error) {
	variants, err := options.variants()
	if err != nil {
		return nil, err
	}
	recording, err := capture.Begin(ctx, run.KindInterleaved, options.Options.Options)
	if err != nil {
		return nil, err
	}
	defer recording.Close()
	recording.Run.Threshold = &options.Threshold
	e := &experiment{Options: options, recording: recording, variants: variants}
	if err := e.prepare(); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	err = e.measure()
	if e.taken == 0 {
		return &Result{Failures: e.failures}, cmp.Or(ctx.Err(), err)
	}
	for i := range recording.Run.Targets {
		recording.Run.Targets[i].Measured = recording.Run.Targets[i].Medians()
	}
	if err == nil && e.Explain {
		err = e.profileChanges()
	}
	if err != nil && ctx.Err() == nil {
		recording.Run.Incomplete = true
		e.warn("The comparison ended early: %v", err)
	}
	for _, v := range variants {
		v.note()
	}
	if err := recording.AddFile("bench.txt", benchtext.Write(recording.Run)); err != nil {
		return nil, err
	}
	stored, err := recording.Commit()
	return &Result{stored, e.failures}, err
}

func (e *experiment) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(e.recording.Run.Warnings, warning) {
		e.recording.Run.Warnings = append(e.recording.Run.Warnings, warning)
	}
}

func (e *experiment) prepare() (err error) {
	for i, v := range e.variants {
		v.recording = e.recording.For(i)
		if v.rev != "" && !v.stored {
			if v.revision, err = git.Read(e.recording.Context(), e.Dir, v.rev); err != nil {
				return err
			}
			if len(v.revision.Files) == 0 && len(e.Revs) < 2 {
				e.warn("The working tree is the same as %s. To compare the last commit with the one before, give --rev HEAD~1.", v.rev)
			}
		}
	}
	if len(e.Programs) > 0 {
		err = e.preparePrograms()
	} else {
		err = e.prepareBenchmarks()
	}
	for _, v := range e.variants {
		v.note()
	}
	return err
}

func (e *experiment) addTarget(v *variant, target run.Target) int {
	v.recording.AddTarget(target)
	return len(e.recording.Run.Targets) - 1
}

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
		if round == 1 && e.Budget == 0 && spent*enoughRounds > 2*budget {
			const longestBudget = 10 * time.Minute
			budget = max(budget, min(enoughRounds*spent, longestBudget))
		}
		length := min(budget*2/3/enoughRounds/time.Duration(len(e.trials)), longestRound)
		if e.Count == 0 && spent >= budget {
			break
		}
		e.Progress(fmt.Sprintf("round %d, %d of %d undecided", round+1, len(open), len(e.trials)), budget-spent)
		if err := relink(open); err != nil {
			return err
		}
		for _, t := range open {
			if err := e.takeRound(t, round, length); err != nil {
				return err
			}
		}
		if e.Count == 0 {
			e.closeDecided()
		}
	}
	return nil
}

// relink uses one seed for all. Code that the variants share then often lands alike, which
// takes noise out of the round's difference without favouring either.
func relink(trials []*trial) error {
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
				t.over, e.failures = true, append(e.failures, fmt.Errorf("in %s, %w", t.arms[i].variant.label, err))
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
func (e *experiment) closeDecided() {
	rows := e.rowsOf()
	for _, t := range e.trials {
		t.over = t.over || !slices.ContainsFunc(t.arms[1:], func(a *arm) bool {
			failsMore := func(row compare.Row) bool { return row.Unit == run.UnitErrorShare && row.Verdict == compare.Worse }
			return len(rows[a]) == 0 || rows[a][0].Verdict == compare.Inconclusive && (rows[a][0].ChangeLow == nil || !slices.ContainsFunc(rows[a], failsMore))
		})
	}
}

// profileChanges profiles, after all timing, the arms that changed and their baselines.
func (e *experiment) profileChanges() error {
	rows := e.rowsOf()
	for _, t := range e.trials {
		changed := slices.DeleteFunc(slices.Clone(t.arms[1:]), func(a *arm) bool {
			return !slices.ContainsFunc(rows[a], func(row compare.Row) bool { return row.Verdict == compare.Better || row.Verdict == compare.Worse })
		})
		if len(changed) == 0 || t.arms[0].profile == nil {
			continue
		}
		for _, a := range append(changed, t.arms[0]) {
			target := &e.recording.Run.Targets[a.target]
			if a.profile == nil || a.variant.emulator != nil {
				continue
			}
			e.Progress(fmt.Sprintf("profiling %s in %s", target.Name, a.variant.label), 0)
			if err := a.profile(target); e.recording.Context().Err() != nil {
				return err
			} else if err != nil {
				e.warn("%s could not be profiled in %s, so its change is not explained: %v", target.Name, a.variant.label, err)
			}
		}
	}
	return nil
}
