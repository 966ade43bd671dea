package explain

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"golang.org/x/perf/benchmath"

	"github.com/hone/hone/internal/code"
	"github.com/hone/hone/internal/finding"
	"github.com/hone/hone/internal/profile"
	"github.com/hone/hone/internal/run"
	"github.com/hone/hone/internal/source"
	"github.com/hone/hone/internal/units"
)

// mostlyWaiting is the share of elapsed time past which waiting, not the CPU, is the story.
const mostlyWaiting, onlyWaiting = 0.5, 0.9

// Stored explains one target of a run. load reads one of its profiles.
func Stored(t *run.Target, v *run.Variant, load func(run.Artifact) (*profile.Profile, error), c *code.Code) (finding.Target, error) {
	report := finding.Target{
		Name: t.Name, Package: t.Package, Procs: t.Procs, Per: t.Per, Status: t.Status, Output: t.Output,
		Measured: map[string]*float64{}, Samples: len(t.Samples), Spread: spread(t.Values(run.UnitTime)), WaitShare: t.WaitShare, Load: t.Load,
	}
	if t.Per == run.PerOp {
		for _, unit := range []string{run.UnitTime, run.UnitCPU, run.UnitBytes, run.UnitAllocs} {
			report.Measured[unit] = nil
		}
	}
	if t.Per == run.PerTotal && !v.Foreign && t.Load == nil {
		for _, unit := range []string{run.UnitReal, run.UnitUser, run.UnitSystem, run.UnitPeakMemory, run.UnitExitCode, run.UnitGCCycles, run.UnitGCShare} {
			report.Measured[unit] = nil
		}
	}
	for unit, value := range t.Measured {
		report.Measured[unit] = &value
	}
	mainDir := ""
	if len(v.Modules) > 0 {
		mainDir = v.Modules[0].Dir
	}
	subject := Subject{
		Code:    c,
		Owns:    func(_, file string) bool { return ownsFile(t, v, file) },
		Shorten: func(file string) string { return source.Shorten(file, mainDir, v.GoRoot, v.ModCache) },
	}
	for _, artifact := range t.Profiles {
		if artifact.Role != run.RoleWindow || artifact.Kind != run.ProfileCPU && artifact.Kind != run.ProfileHeap {
			continue
		}
		p, err := load(artifact)
		if err != nil {
			return report, err
		}
		switch p = p.DividedBy(artifact.Divisor); {
		case CPUMetric(p) >= 0:
			subject.CPU = p
		case HasAllocations(p):
			subject.Heap, subject.HeapRate, subject.Uncounted = p, artifact.Rate, artifact.UncountedAllocs/artifact.Divisor
			subject.CountsTiny = t.Per == run.PerOp && artifact.UncountedAllocs == 0
		}
	}
	if v.Foreign {
		var modules []string
		for _, m := range v.Modules {
			modules = append(modules, m.Path)
		}
		subject.Owns = guessOwner(subject, modules)
	}
	// Shares of the little CPU that a waiting target uses would point at the wrong lines.
	if t.WaitShare != nil && *t.WaitShare > mostlyWaiting {
		report.Waiting = fmt.Sprintf("This mostly waits: for %s of the time it sleeps or is blocked. Making its code quicker will change little; look at what it waits for.",
			units.Percent(*t.WaitShare))
		// A program that mostly waits may still have done work worth looking at.
		if t.Per == run.PerOp || *t.WaitShare > onlyWaiting {
			subject.CPU = nil
		}
	}
	result := Findings(subject)
	report.Findings, report.CPUSamples = result.Findings, result.CPUSamples
	report.Warnings = []string{}
	if report.Waiting != "" {
		report.Warnings = append(report.Warnings, report.Waiting)
	}
	report.Warnings = append(append(report.Warnings, t.Warnings...), result.Warnings...)
	if v.Foreign {
		qualifyForeign(&report)
	}
	return report, nil
}

// CollectionShare is the share of a CPU profile that is garbage collection, if there are samples enough to tell.
func CollectionShare(cpu *profile.Profile) (share float64, ok bool) {
	const fewestSamples = 20
	metric, counts := CPUMetric(cpu), cpu.MetricIndex("samples")
	if metric < 0 || counts < 0 || cpu.Total(counts) < fewestSamples {
		return 0, false
	}
	var calls []profile.Call
	for s, value := range cpu.Values[metric] {
		if calls = cpu.AppendCalls(calls[:0], s); has(calls, isCollector) {
			share += cpu.Metrics[metric].Scale(value)
		}
	}
	return share / max(cpu.Total(metric), 1), true
}

// HasAllocations reports whether a profile is a heap profile that findings can use.
func HasAllocations(p *profile.Profile) bool {
	return p.MetricIndex("alloc_objects") >= 0 && p.MetricIndex("alloc_space") >= 0
}

// ownsFile reports whether a file is in the package under test, or in one of the user's modules.
func ownsFile(t *run.Target, v *run.Variant, file string) bool {
	if t.Dir != "" && path.Dir(file) == t.Dir {
		return true
	}
	for _, foreign := range []string{v.GoRoot, v.ModCache} {
		if _, inside := source.Inside(foreign, file); inside {
			return false
		}
	}
	return slices.ContainsFunc(v.Modules, func(m run.Module) bool {
		rest, inside := source.Inside(m.Dir, file)
		return inside && !strings.HasPrefix(rest, "vendor/")
	})
}

// spread is benchstat's ±: how far the median's 95% interval reaches. Fewer than six
// samples give no such interval, and then it is how far the samples themselves reach.
func spread(values []float64) *float64 {
	if len(values) < 2 {
		return nil
	}
	summary := benchmath.AssumeNothing.Summary(benchmath.NewSample(values, &benchmath.DefaultThresholds), 0.95)
	if summary.Center <= 0 {
		return nil
	}
	low, high := math.Max(summary.Lo, slices.Min(values)), math.Min(summary.Hi, slices.Max(values))
	return new(max(high-summary.Center, summary.Center-low) / summary.Center)
}
