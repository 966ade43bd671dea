package bench

import (
	"fmt"
	"go/version"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

// measurement is one benchmark at one CPU count.
type measurement struct {
	run.Target
	// rest, if set, is what remains to be done in other processes. It waits for the first to end,
	// which may hold a port or a lock.
	rest func() error
}

// measure times and profiles a benchmark, as far as that can be done in the process at hand.
func (j *job) measure(s *suite, c *inProcess) (*measurement, error) {
	t := &measurement{Target: j.targetOf(s, c.ready.Name, c.procs, c.ready.Loops)}
	t.File, t.Line = j.compiler.Graph.Resolve(c.ready.File), c.ready.Line
	newMeter := func(c caller) *meter {
		m := j.newMeter(c)
		m.status = func(stage string, left time.Duration) { j.pace.report(t.FullName()+": "+stage, left) }
		return m
	}
	m, apart := newMeter(c), j.ownProcesses(s, s.binary, t.Name, c.procs)
	if err := m.calibrate(c.ready); err != nil {
		return t, err
	}
	if c.ready.Loops && j.Iterations > 0 {
		// A count is given where each call has to make just so many iterations.
		e, err := c.lastRound(order{verb: "time", n: m.n})
		if err == nil {
			m.addSample(e)
			t.setSamples(m)
			t.rest = func() error {
				m.caller, m.began = apart, time.Now()
				if err := m.retakeIfStray(); err != nil {
					return err
				}
				return j.timeAndProfile(m, t)
			}
		}
		return t, err
	}
	if !c.accumulates() {
		if err := m.time(); err != nil {
			return t, err
		}
	}
	if c.accumulates() {
		t.rest = func() error {
			m := newMeter(apart)
			if err := m.calibrate(c.ready); err != nil {
				return err
			}
			return j.timeAndProfile(m, t)
		}
		_, err := c.end()
		return t, err
	}
	t.setSamples(m)
	if err := j.profile(m, &t.Target); err != nil {
		return t, err
	}
	after, err := c.end()
	if after != nil && (len(after.Metrics) > 0 || after.Elapsed > 0 || after.Processed != m.last.Processed) {
		// What is reported after the loop comes once in a call, and every sample needs it.
		t.rest = func() error { return t.retime(newMeter(apart), m.n, after.Metrics) }
	}
	return t, err
}

// targetOf returns an empty target.
func (j *job) targetOf(s *suite, name string, procs int, loops bool) run.Target {
	target := s.target(name, run.StatusOK)
	target.Procs = procs
	if release, _, _ := strings.Cut(j.goVersion, " "); loops && version.IsValid(release) && version.Compare(release, "go1.26") < 0 {
		target.LoopNotInlined, target.Warnings = true, []string{run.LoopNotInlinedWarning(release)}
	}
	return target
}

func (t *measurement) setSamples(m *meter) {
	t.Samples, t.WaitShare = m.samples, m.waitShare()
	t.Measured = t.Medians()
}

func (j *job) timeAndProfile(m *meter, t *measurement) error {
	if err := m.time(); err != nil {
		return err
	}
	t.setSamples(m)
	return j.profile(m, &t.Target)
}

// retime takes the samples again. The allocation totals stay those that the lines add up to, unless the benchmark reports its own.
func (t *measurement) retime(m *meter, n int64, reported []string) error {
	m.n = n
	if err := m.time(); err != nil {
		return err
	}
	counted := t.Measured
	t.setSamples(m)
	for _, unit := range []string{run.UnitAllocs, run.UnitBytes} {
		if !slices.Contains(reported, unit) {
			t.Measured[unit] = counted[unit]
		}
	}
	return nil
}

func (j *job) profile(m *meter, target *run.Target) error {
	resolve := j.compiler.Graph.Resolve
	cpu, artifact, err := m.profileCPU(resolve)
	if err != nil {
		return err
	}
	if cpu == nil {
		target.Warnings = append(target.Warnings, "The test binary runs a CPU profile of its own, so hone could not take one, and the times include that profiler's cost.")
	} else if err := j.keep(target, artifact, cpu); err != nil {
		return err
	}
	if mayWait(cpu, m.waitShare()) {
		if err := j.profileWaits(m, target); err != nil {
			return err
		}
	}
	if err := j.profileElapsed(m, target); err != nil {
		return err
	}
	// The raw totals, since a benchmark can report other figures under these units.
	allocs, bytes := run.Median(m.allocs), run.Median(m.bytes)
	c, err := m.countAllocations(allocs, bytes)
	if err != nil {
		return err
	}
	if !c.agrees(allocs, bytes, j.countsTiny) {
		// The runtime's own few objects differ from one run to the next, and are not worth a remark.
		const fewBytes = 4 << 10
		if math.Abs(c.bytes-bytes)*float64(m.n) > fewBytes {
			target.Warnings = append(target.Warnings, fmt.Sprintf(
				"What this benchmark allocates varies from run to run. The timed runs made %s to %s per op; the totals and lines here are from the counted run.",
				units.Bytes(slices.Min(m.bytes)), units.Bytes(slices.Max(m.bytes))))
		}
		allocs = c.allocs
		target.Measured[run.UnitAllocs], target.Measured[run.UnitBytes] = c.allocs, c.bytes
	}
	artifact = run.Artifact{Kind: run.ProfileHeap, Role: run.RoleWindow, Divisor: float64(c.iterations), Rate: c.rate, Complete: true}
	if placed, _ := c.perOp(); !j.countsTiny && allocs-placed > max(tolerance*allocs, 0.001) {
		artifact.UncountedAllocs = (allocs - placed) * artifact.Divisor
	}
	return j.keep(target, artifact, c.profile(m.symbols(), resolve))
}

func (j *job) keep(target *run.Target, artifact run.Artifact, p *profile.Profile) error {
	j.profiles[artifact.Kind] = append(j.profiles[artifact.Kind], p)
	return j.recording.AddProfile(target, artifact, p)
}
