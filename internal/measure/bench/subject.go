package bench

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Subject is one package's test binary in one variant of a comparison.
type Subject struct {
	job   *job
	suite *suite
	// layout is the binary that samples come from. Profiles come from the suite's own, which is stored.
	layout Binary
}

// Case is a benchmark at one CPU count.
type Case struct {
	Name       string
	Procs      int
	Iterations int64
}

// A machine's speed can double from one tenth of a second to the next, so paired samples are
// short and many. One that allocates gets longer, to take in several collections.
const (
	pairedSample           = 10 * time.Millisecond
	pairedAllocatingSample = 30 * time.Millisecond
)

func newJob(recording *capture.Recording, options Options) *job {
	j := &job{Options: options, ctx: recording.Context(), recording: recording, interleaved: true, profiles: map[string][]*profile.Profile{}}
	j.pace = newPace(func(string, time.Duration) {}, 0)
	return j
}

// Prepare builds the test binaries of one variant. It fails if any does not build.
func Prepare(recording *capture.Recording, g *toolchain.Go, options Options) ([]*Subject, error) {
	pattern, err := run.ParsePattern(options.Bench)
	if err != nil {
		return nil, err
	}
	j := newJob(recording, options)
	suites, err := j.build(g, pattern)
	if err = cmp.Or(err, errors.Join(j.problems...)); err != nil {
		return nil, err
	}
	var subjects []*Subject
	for _, s := range suites {
		if err := recording.AddBinary(s.pkg.Path(), s.binary.Path); err != nil {
			return nil, err
		}
		subjects = append(subjects, &Subject{j, s, s.binary})
	}
	return subjects, nil
}

// Like returns a subject for a stored binary of the same package, which cannot be relinked or profiled.
func (s *Subject) Like(recording *capture.Recording, binary string) *Subject {
	stored := *s.suite
	stored.binary.Path = binary
	return &Subject{newJob(recording, s.job.Options), &stored, stored.binary}
}

// Target returns an empty target for a case.
func (s *Subject) Target(c Case) run.Target {
	target := s.suite.target(c.Name, run.StatusOK)
	target.Procs = c.Procs
	return target
}

// Relink gives the binary another layout.
func (s *Subject) Relink(seed int) error {
	if s.job.compiler == nil {
		return nil
	}
	s.layout.Path = s.suite.binary.Path + ".layout.exe"
	return s.job.compiler.Relink(s.job.ctx, s.suite.pkg, true, s.layout.Path, seed)
}

// TestsPass runs the tests that -run asks for, and returns their output if they fail.
func (s *Subject) TestsPass() error {
	if failure := s.job.runTests(s.suite); failure != "" {
		return fmt.Errorf("the tests of %s fail:\n%s", s.suite.pkg.Path(), failure)
	}
	return nil
}

// visit walks the benchmarks that match, and returns those that failed.
func (s *Subject) visit(binary Binary, pattern string, measure func(*meter, *event) error, procs ...int) (failed []run.Target, err error) {
	w := &walker{
		binary: binary, pkg: s.suite.pkg.Path(), pattern: pattern, timeout: s.job.Timeout,
		entered: func(string, bool) {},
		unmeasured: func(name, status, output string) {
			if status != run.StatusSkipped {
				target := s.suite.target(name, status)
				target.Output = output
				failed = append(failed, target)
			}
		},
		measure: func(p *process, first *event) error {
			for _, count := range first.Procs {
				if procs != nil && !slices.Contains(procs, count) {
					continue
				}
				m := &meter{process: p, options: new(s.job.Options), procs: count, began: time.Now(), shortest: pairedSample, countsTiny: s.job.countsTiny}
				m.status = func(string, time.Duration) {}
				if err := measure(m, first); errors.Is(err, errStopped) {
					return nil
				} else if err != nil {
					return err
				}
			}
			return nil
		},
	}
	err = w.walk(s.job.ctx)
	return failed, err
}

// Discover lists the cases, each with the iteration count that suits this variant, and the benchmarks that fail.
func (s *Subject) Discover() (cases []Case, failed []run.Target, err error) {
	failed, err = s.visit(s.suite.binary, s.job.Bench, func(m *meter, first *event) error {
		s.job.Progress("calibrating "+first.Name, 0)
		err := m.calibrate(first)
		if allocates := m.last != nil && m.last.Bytes > 1<<20; err == nil && allocates {
			m.shortest = pairedAllocatingSample
			err = m.calibrate(first)
		}
		if err == nil {
			cases = append(cases, Case{first.Name, m.procs, m.n})
		}
		return err
	})
	return cases, failed, err
}

// FailedError is a benchmark that failed while it was being compared.
type FailedError struct{ Target run.Target }

func (e *FailedError) Error() string { return e.Target.Name + " failed:\n" + e.Target.Output }

// once measures one case in a fresh process.
func (s *Subject) once(binary Binary, c Case, measure func(*meter) error) error {
	var levels []string
	for level := range strings.SplitSeq(c.Name, "/") {
		levels = append(levels, "^"+regexp.QuoteMeta(level)+"$")
	}
	measured := false
	failed, err := s.visit(binary, strings.Join(levels, "/"), func(m *meter, first *event) error {
		if first.Name != c.Name {
			return nil
		}
		m.n, m.options.Count = c.Iterations, 1
		// A fresh heap has yet to be paged in, and RunParallel sizes its batches by the round before.
		var err error
		if c.Iterations >= 8 {
			_, err = m.timeRound(c.Iterations / 4)
		}
		if err == nil {
			err = m.time()
		}
		if err == nil {
			err = measure(m)
		}
		measured = err == nil
		return err
	}, c.Procs)
	switch {
	case err != nil:
		return err
	case len(failed) > 0:
		return &FailedError{failed[0]}
	case !measured:
		target := s.suite.target(c.Name, run.StatusFailed)
		target.Output = "It ran before, but not this time. Its name may change from run to run."
		return &FailedError{target}
	}
	return nil
}

// Sample takes one unprofiled timing.
func (s *Subject) Sample(c Case) (sample run.Sample, err error) {
	err = s.once(s.layout, c, func(m *meter) error {
		sample = m.samples[0]
		return nil
	})
	return sample, err
}

// Profile adds a case's CPU and allocation profiles to its target.
func (s *Subject) Profile(c Case, target *run.Target) error {
	if s.job.compiler == nil {
		return nil
	}
	return s.once(s.suite.binary, c, func(m *meter) error { return s.job.profile(m, target) })
}
