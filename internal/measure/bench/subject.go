package bench

import (
	"cmp"
	"errors"
	"fmt"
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
	// Loops is set if it uses b.Loop, and Accumulates if that loop keeps what it allocates.
	Loops, Accumulates bool
	// Stretch is how many iterations make a short stretch, or 0 to time none.
	Stretch int64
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
	return s.job.targetOf(s.suite, c.Name, c.Procs, c.Loops)
}

// Build returns what the binary was built with, or nil for a stored one.
func (s *Subject) Build() *toolchain.Compiler { return s.job.compiler }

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

// Discover lists the cases, each with the iteration count that suits this variant, and the benchmarks that fail.
// It leaves out the benchmark functions in skip.
func (s *Subject) Discover(skip map[string]bool) (cases []Case, failed []run.Target, err error) {
	measure := func(c *inProcess) error {
		s.job.Progress("calibrating "+c.ready.Name, 0)
		m := s.job.newMeter(c)
		m.shortest = pairedSample
		err := m.calibrate(c.ready)
		if allocates := m.last != nil && m.last.Bytes > 1<<20; err == nil && allocates {
			m.shortest = pairedAllocatingSample
			err = m.calibrate(c.ready)
		}
		if err == nil && c.ready.Loops && s.job.Iterations > 0 {
			_, err = m.timeRound(m.n)
		}
		if err == nil {
			_, err = c.end()
		}
		if err == nil {
			cases = append(cases, Case{c.ready.Name, c.procs, m.n, c.ready.Loops, c.accumulates(), m.stretch()})
		}
		return err
	}
	failed, err = s.job.follow(s.suite, &walker{binary: s.suite.binary, pattern: s.job.Bench, skip: skip, measure: measure})
	return cases, failed, err
}

// Glance takes one short sample of each case of some benchmark functions, all in one process.
func (s *Subject) Glance(functions map[string]bool) (sampled, failed []run.Target, err error) {
	others := map[string]bool{}
	for _, name := range s.suite.benchmarks {
		others[name] = !functions[name]
	}
	measure := func(c *inProcess) error {
		s.job.Progress("sampling "+c.ready.Name, 0)
		m := s.job.newMeter(c)
		m.shortest = pairedSample
		if err := m.calibrate(c.ready); err != nil {
			return err
		}
		e, err := c.lastRound(order{verb: "time", n: m.n})
		if err == nil {
			target := s.Target(Case{Name: c.ready.Name, Procs: c.procs, Loops: c.ready.Loops})
			target.Samples = []run.Sample{newSample(e, m.n, 0)}
			sampled = append(sampled, target)
		}
		return err
	}
	failed, err = s.job.follow(s.suite, &walker{binary: s.suite.binary, pattern: s.job.Bench, skip: others, together: true, measure: measure})
	return sampled, failed, err
}

// timeOnce returns a meter that has taken one sample of a case.
func (s *Subject) timeOnce(from caller, c Case) (*meter, error) {
	m := s.job.newMeter(from)
	m.n, m.options.Count = c.Iterations, 1
	return m, m.time()
}

// Sample takes one unprofiled timing, in a fresh process.
func (s *Subject) Sample(c Case) (run.Sample, error) {
	apart := s.job.ownProcesses(s.suite, s.layout, c.Name, c.Procs)
	apart.stretch = c.Stretch
	m, err := s.timeOnce(apart, c)
	if err != nil {
		return run.Sample{}, err
	}
	m.samples[0].Quiet = quietFigures(m.last, m.n, apart.stretch)
	return m.samples[0], nil
}

// Profile adds a case's CPU and allocation profiles to its target.
func (s *Subject) Profile(c Case, target *run.Target) error {
	if s.job.compiler == nil {
		return nil
	}
	profile := func(from caller) error {
		m, err := s.timeOnce(from, c)
		if err != nil {
			return err
		}
		return s.job.profile(m, target)
	}
	apart := s.job.ownProcesses(s.suite, s.suite.binary, c.Name, c.Procs)
	if c.Accumulates || c.Loops && s.job.Iterations > 0 {
		return profile(apart)
	}
	return apart.reach(c.Iterations, func(in *inProcess) error {
		// The shared count is the slowest variant's, and a much faster one would get no CPU samples from it.
		// The cost of a steady loop does not depend on the count.
		if in.ready.Loops {
			m := s.job.newMeter(in)
			m.options.SampleTime = shortSample
			if err := m.calibrate(in.ready); err != nil {
				return err
			}
			c.Iterations = m.n
		}
		return profile(in)
	})
}
