package bench

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

// measure times and profiles one benchmark at each CPU count. If it is interrupted
// after the timing, the figures so far are kept.
func (j *job) measure(s *suite, p *process, first *event) error {
	for _, procs := range first.Procs {
		target := s.target(first.Name, run.StatusOK)
		target.Procs, target.File, target.Line = procs, j.compiler.Graph.Resolve(first.File), first.Line
		m := &meter{process: p, options: &j.Options, procs: procs, began: time.Now(), countsTiny: j.countsTiny}
		m.status = func(stage string, left time.Duration) { j.pace.report(target.FullName()+": "+stage, left) }
		err := m.calibrate(first)
		if err == nil {
			err = m.time()
		}
		if err == nil {
			target.Samples, target.WaitShare = m.samples, m.waitShare()
			target.Measured, target.Warnings = target.Medians(), append(target.Warnings, describeNonFinite(m.samples)...)
			err = j.profile(m, &target)
		}
		if err == nil || j.ctx.Err() != nil && target.Samples != nil {
			j.recording.AddTarget(target)
		}
		if errors.Is(err, errStopped) {
			return nil
		} else if err != nil {
			return err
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
	return j.keep(target, artifact, c.profile(m.process, resolve))
}

func (j *job) keep(target *run.Target, artifact run.Artifact, p *profile.Profile) error {
	j.profiles[artifact.Kind] = append(j.profiles[artifact.Kind], p)
	return j.recording.AddProfile(target, artifact, p)
}
