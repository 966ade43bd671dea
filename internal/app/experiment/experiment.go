// Package experiment builds variants of some code, and measures them in turn until the verdict is clear.
package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/data/format/benchtext"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/measure/bench"
	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/measure/load"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/git"
)

// Measuring is how each variant is built and measured.
type Measuring = bench.Options

// Options say what to compare, and for how long.
type Options struct {
	Measuring
	Axes
	Threshold float64
	// Budget limits the measuring; zero leaves it to hone. Count, if set, is the number of rounds instead.
	Budget time.Duration
	// Round, if set, is how long a round samples each benchmark or program. Enough, if set, says
	// from the rows so far when one needs no more rounds, in place of waiting for a verdict on its time.
	Round  time.Duration
	Enough func(rows []compare.Row, rounds int) bool
	// SameBinary says that the variants differ only as they run, so that no layout can favour one and none is needed.
	SameBinary bool
	// SkipUnreached takes just one sample of a benchmark that the variants' differences cannot reach, and calls it the same.
	SkipUnreached bool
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
	// OutputsDiffer is set if programs that each print the same every time do not agree, and OutputVaries if one does not.
	OutputsDiffer, OutputVaries bool
}

// trial is one benchmark or program, to be measured in each variant of one architecture.
type trial struct {
	arms []*arm
	over bool
	// quiet is set if its samples also time short stretches.
	quiet bool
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
	Result
	recording *capture.Recording
	variants  []*variant
	trials    []*trial
	taken     int
}

// Run measures and stores a comparison. If ctx is cancelled, it keeps the rounds so far.
func Run(ctx context.Context, options Options) (*Result, error) {
	variants, err := options.variants()
	if err != nil {
		return nil, err
	}
	recording, err := capture.Begin(ctx, run.KindInterleaved, options.Options)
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
		return &e.Result, cmp.Or(ctx.Err(), err)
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
	e.OutputsDiffer = e.OutputsDiffer && !e.OutputVaries
	e.Stored, err = recording.Commit()
	return &e.Result, err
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

// profileChanges profiles, after all timing, the arms that changed and their baselines.
func (e *experiment) profileChanges() error {
	in := e.samples()
	if in == nil {
		return nil
	}
	rows := e.rowsOf(in)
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
