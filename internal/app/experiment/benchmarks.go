package experiment

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/measure/bench"
	"github.com/hone/hone/internal/model/run"
)

// ErrNothingInCommon means that no benchmark runs on both sides.
var ErrNothingInCommon = errors.New("no benchmark in common")

func (e *experiment) prepareBenchmarks() error {
	subjects := map[*variant][]*bench.Subject{}
	var base *store.Run
	// The last variant is usually the working tree, whose build errors are the likeliest.
	for _, v := range slices.Backward(e.variants) {
		var err error
		if v.stored {
			base, subjects[v], err = e.storedSubjects(v, subjects[e.variants[1]])
		} else {
			subjects[v], err = e.buildBenchmarks(v)
		}
		if err != nil {
			return fmt.Errorf("in %s, %w", v.label, err)
		}
	}
	type trialKey struct {
		arch, pkg, name string
		procs           int
	}
	trials, cases := map[trialKey]*trial{}, map[trialKey]*bench.Case{}
	var order []trialKey
	unreached := e.findUnreached(subjects)
	for _, v := range e.variants {
		for _, subject := range subjects[v] {
			if err := subject.TestsPass(); err != nil {
				e.Failures = append(e.Failures, fmt.Errorf("in %s, %w", v.label, err))
				delete(unreached, place{v.arch, packageOf(subject)})
				continue
			}
			found, failed, err := subject.Discover(unreached[place{v.arch, packageOf(subject)}])
			if err != nil {
				return err
			}
			e.addFailed(v, failed)
			for _, c := range found {
				target := subject.Target(c)
				key := trialKey{v.arch, target.Package, c.Name, c.Procs}
				if trials[key] == nil {
					trials[key], cases[key], order = &trial{}, &c, append(order, key)
				}
				// Every variant runs the same count, since a benchmark's cost may depend on it.
				shared := cases[key]
				shared.Iterations = min(shared.Iterations, c.Iterations)
				shared.Stretch = min(shared.Stretch, c.Stretch)
				shared.Loops, shared.Accumulates = shared.Loops || c.Loops, shared.Accumulates || c.Accumulates
				a := &arm{variant: v, target: e.addTarget(v, target), binary: subject}
				a.sample = func() (run.Sample, error) { return subject.Sample(*shared) }
				a.profile = func(t *run.Target) error { return subject.Profile(*shared, t) }
				if v.stored {
					a.profile = func(t *run.Target) error { return copyProfiles(v, base, t) }
				}
				trials[key].arms = append(trials[key].arms, a)
			}
		}
	}
	var lone []*trial
	for _, key := range order {
		// A caller's own short rounds have no time for stretches.
		if e.Round > 0 || cases[key].Accumulates || !e.onlyCodeVaries() {
			cases[key].Stretch = 0
		}
		trials[key].quiet = cases[key].Stretch > 0
		if t := trials[key]; len(t.arms) > 1 && t.arms[0].variant.label == e.variants[0].label {
			e.trials = append(e.trials, t)
		} else {
			lone = append(lone, t)
		}
	}
	if err := e.addUnreached(subjects, unreached); err != nil {
		return err
	}
	if len(e.trials) == 0 && len(e.Failures) == 0 {
		return fmt.Errorf("%s and %s have %w that matches --bench %q", e.variants[0].label, e.variants[1].label, ErrNothingInCommon, e.Bench)
	}
	// A benchmark with nothing to be compared with is still listed.
	for i := 0; i < len(lone) && len(e.trials) > 0; i++ {
		if err := e.takeRound(lone[i], 0, 0); err != nil {
			return err
		}
	}
	return nil
}

func (e *experiment) addFailed(v *variant, failed []run.Target) {
	for _, target := range failed {
		e.addTarget(v, target)
		e.Failures = append(e.Failures, fmt.Errorf("in %s, %w", v.label, &bench.FailedError{Target: target}))
	}
}

// onlyCodeVaries reports whether the variants share their toolchain, flags and environment.
func (e *experiment) onlyCodeVaries() bool {
	first := e.variants[0]
	return !slices.ContainsFunc(e.variants, func(v *variant) bool {
		return v.stored || v.goName != first.goName || !slices.Equal(v.flags, first.flags) || !slices.Equal(v.env, first.env)
	})
}

// buildBenchmarks gives a revision the working tree's tests, so that a new benchmark has
// a baseline and an edited one is not a gain. If they do not compile there, it keeps its own.
func (e *experiment) buildBenchmarks(v *variant) ([]*bench.Subject, error) {
	g, err := v.findGo(e.Measuring.Options)
	if err != nil {
		return nil, err
	}
	options := e.Measuring
	options.Emulator, options.Count = v.emulator, 0
	options.Progress = func(stage string, left time.Duration) { e.Progress(v.label+": "+stage, left) }
	build := func(withCurrentTests bool) (_ []*bench.Subject, err error) {
		if v.g, err = v.atRevision(g, withCurrentTests); err != nil {
			return nil, err
		}
		return bench.Prepare(v.recording, v.g, options)
	}
	subjects, err := build(true)
	if err == nil || v.revision == nil || e.recording.Context().Err() != nil {
		return subjects, err
	}
	subjects, ownErr := build(false)
	if errors.Is(ownErr, bench.ErrNoBenchmarks) {
		return nil, fmt.Errorf("there is %w: it has none of its own, and with the working tree's, %w", ErrNothingInCommon, err)
	} else if ownErr == nil {
		e.warn("The working tree's tests do not compile in %s, so it ran its own. A benchmark that was edited since may not measure the same thing.", v.label)
	}
	return subjects, ownErr
}

// storedSubjects takes the binaries of a stored run, for the packages that the working tree has.
func (e *experiment) storedSubjects(v *variant, current []*bench.Subject) (*store.Run, []*bench.Subject, error) {
	base, err := e.Store.Open(v.rev)
	if err != nil {
		return nil, nil, err
	}
	if base.Imported {
		return nil, nil, errors.New("the run was imported, and hone does not run binaries from elsewhere; hone compare takes its figures")
	}
	if !slices.ContainsFunc(base.Targets, func(t run.Target) bool { return t.Per == run.PerOp }) {
		return nil, nil, errors.New("the run has no benchmarks; --base takes a run of hone bench or hone ab")
	}
	stored := base.Variants[len(base.Variants)-1]
	stored.Binaries = maps.Clone(stored.Binaries)
	if err := v.recording.Adopt(base, stored); err != nil {
		return nil, nil, err
	}
	var subjects []*bench.Subject
	for _, subject := range current {
		pkg := packageOf(subject)
		if hash, ok := stored.Binaries[pkg]; ok {
			path, kept := base.Binary(hash)
			if !kept {
				return nil, nil, errors.New("the run's binary has been pruned or is damaged; name a run with --save to keep it")
			}
			if err := v.recording.AddBinary(pkg, path); err != nil {
				return nil, nil, err
			}
			subjects = append(subjects, subject.Like(v.recording, path))
		}
	}
	for file, hash := range stored.Sources {
		if content, err := os.ReadFile(file); strings.HasSuffix(file, "_test.go") && (err != nil || store.Hash(content) != hash) {
			e.warn("A test file has changed since %s, so the two sides may not measure the same thing.", v.label)
		}
	}
	e.warn("A stored binary has one fixed layout, so a small change may be its luck. --rev varies both sides.")
	return base, subjects, nil
}

func copyProfiles(v *variant, base *store.Run, target *run.Target) error {
	for _, t := range base.Targets {
		if t.Variant != len(base.Variants)-1 || t.Package != target.Package || t.FullName() != target.FullName() {
			continue
		}
		for _, artifact := range t.Profiles {
			p, err := base.Profile(artifact, format.DefaultLimit)
			if err != nil {
				return err
			}
			artifact.Metrics = nil
			if err := v.recording.AddProfile(target, artifact, p); err != nil {
				return err
			}
		}
	}
	return nil
}
