package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/sys/proc"
)

// collector turns what an ended process left behind into a target.
type collector struct {
	*job
	process *process
	target  *run.Target
	// divisor is the number of requests in the profiled window, or 1.
	divisor float64
	err     error
}

// totals returns the figures of a whole run. Where the agent could report them, they leave out the writing of the last profiles.
func (p *process) totals() map[string]float64 {
	state := p.cmd.ProcessState
	end := usage{at: p.exitedAt, user: state.UserTime(), system: state.SystemTime()}
	if p.ending != nil {
		end = *p.ending
	}
	measured := map[string]float64{
		run.UnitReal: float64(end.at.Sub(p.began)), run.UnitUser: float64(end.user), run.UnitSystem: float64(end.system),
		run.UnitExitCode: float64(proc.ExitStatus(state)),
	}
	if end.peakMemory == 0 {
		end.peakMemory = max(p.peakMemory, proc.PeakMemoryAtExit(state))
	}
	if end.peakMemory > 0 {
		measured[run.UnitPeakMemory] = float64(end.peakMemory)
	}
	if p.ending != nil {
		measured[run.UnitGCCycles], measured[run.UnitAllocated], measured[run.UnitObjects] = float64(end.collections), float64(end.bytes), float64(end.objects)
	}
	return measured
}

func (c *collector) collect() error {
	p := c.process
	c.addCPU()
	c.addHeap()
	c.addMemory()
	for _, kind := range []string{run.ProfileBlock, run.ProfileMutex} {
		c.add(kind, run.RoleWindow, c.read(kind+"-end"))
	}
	peak, end := c.read("goroutine-peak"), c.read("goroutine-end")
	if peak != nil && (end == nil || peak.Total(0) > end.Total(0)) {
		c.add(run.ProfileGoroutine, run.RolePeak, peak)
	}
	c.add(run.ProfileGoroutine, run.RoleEnd, end)
	c.add(run.ProfileGoroutine, run.RoleStart, c.read("goroutine-before"))
	c.addTrace()

	if !p.complete && len(c.Kinds) > 0 {
		c.warn(c.describeLoss())
	}
	if p.shared {
		c.warn("The program took a CPU profile of its own, and Go has only one profiler. Both got the samples, but hone got half as many meanwhile.")
	}
	if p.trouble != "" {
		c.warn("A profile could not be written, so it is missing or out of date: " + p.trouble)
	}
	if runtime.GOOS == "windows" {
		c.warn("On Windows hone cannot read peak memory, and after Ctrl-C it keeps the profiles only up to their last save.")
	}
	return c.err
}

func (c *collector) warn(warning string) { c.target.Warnings = append(c.target.Warnings, warning) }

func (c *collector) describeLoss() string {
	p := c.process
	how := fmt.Sprintf("The program ended (%v) before it could write its last profiles", p.cmd.ProcessState)
	if len(c.target.Profiles) == 0 || p.latest == nil {
		return how + ", and none had been saved yet."
	}
	missing, whole := p.exitedAt.Sub(p.latest.at), p.exitedAt.Sub(p.began)
	return fmt.Sprintf("%s. The last %s of %s (%s) are missing from them, and allocations since the last two collections too.",
		how, units.Duration(float64(missing)), units.Duration(float64(whole)), units.Percent(float64(missing)/float64(whole)))
}

// read returns a profile that the agent wrote, without the agent's own samples, or nil.
func (c *collector) read(name string) *profile.Profile {
	p, err := format.ReadFile(filepath.Join(c.process.dir, name), format.DefaultLimit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		c.warn("One profile is lost: " + err.Error())
		return nil
	}
	return p.WithoutProfiler("runtime/pprof.hone", "runtime.hone", "runtime/pprof.init", "runtime/trace.(*traceMultiplexer)").WithFiles(c.built.Compiler.Graph.Resolve)
}

func (c *collector) add(kind, role string, p *profile.Profile) {
	if p == nil || c.err != nil {
		return
	}
	artifact := run.Artifact{Kind: kind, Role: role, Divisor: 1, Rate: max(p.Period, 1), Complete: c.process.complete}
	if role == run.RoleWindow {
		artifact.Divisor = c.divisor
	}
	c.err = c.recording.AddProfile(c.target, artifact, p)
}

func (c *collector) addCPU() {
	var parts []*profile.Profile
	var sampled time.Duration
	for i := 1; ; i++ {
		part := c.read(fmt.Sprint("cpu-", i))
		if part == nil {
			break
		}
		parts, sampled = append(parts, part), sampled+time.Duration(part.Total(part.MetricIndex("cpu")))
	}
	if len(parts) == 0 {
		return
	}
	cpu, err := profile.Merge(parts...)
	if err != nil {
		c.err = err
		return
	}
	// A kernel may deliver fewer samples than were asked for, so the total is taken from the CPU time that was used.
	from, to := usage{at: c.process.began}, c.process.latest
	if c.process.before != nil {
		from = *c.process.before
	}
	if c.process.complete {
		to = c.process.ending
	}
	if to != nil && sampled > 0 {
		cpu = cpu.Scaled(float64(to.own-from.own)/float64(sampled), "cpu")
		cpu.TimeNanos, cpu.DurationNanos = from.at.UnixNano(), int64(to.at.Sub(from.at))
	}
	if share, ok := cpu.CollectionShare(); ok {
		c.target.Measured[run.UnitGCShare] = share
	}
	c.add(run.ProfileCPU, run.RoleWindow, cpu)
}

func (c *collector) addHeap() {
	end := c.read("heap-end")
	if end == nil || !slices.Contains(c.Kinds, run.ProfileHeap) {
		return
	}
	end = capture.WithAllocatorLabels(end)
	allocated := end.Only(profile.AllocatedMetrics...)
	before := c.read("heap-before")
	if before != nil {
		allocated, _ = profile.Since(capture.WithAllocatorLabels(before).Only(profile.AllocatedMetrics...), allocated)
	}
	c.add(run.ProfileHeap, run.RoleWindow, allocated)
	if peak := c.read("heap-peak"); peak != nil {
		peak = capture.WithAllocatorLabels(peak).Only(profile.InUseMetrics...)
		// A handful of samples says next to nothing about the total.
		if inUse := peak.Total(1); inUse >= 8*float64(peak.Period) {
			c.notePeakHeap(inUse)
		}
		c.add(run.ProfileHeap, run.RolePeak, peak)
	}
	c.add(run.ProfileHeap, run.RoleEnd, end.Only(profile.InUseMetrics...))
	if before != nil {
		c.add(run.ProfileHeap, run.RoleStart, capture.WithAllocatorLabels(before).Only(profile.InUseMetrics...))
	}
}

// notePeakHeap keeps the figure within the peak memory. The profile counts an object
// whole, but the system gives a page only once it is written to.
func (c *collector) notePeakHeap(inUse float64) {
	const samplingError = 0.25
	if resident, known := c.target.Measured[run.UnitPeakMemory]; known && inUse > resident {
		if inUse > resident*(1+samplingError) {
			c.warn(fmt.Sprintf("Much of the heap was allocated but never written to, so it took no memory. Profiles and findings count it, and come to %s at the peak.", units.Bytes(inUse)))
		}
		inUse = resident
	}
	c.target.Measured[run.UnitPeakHeap] = inUse
}
