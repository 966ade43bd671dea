package diagnose

import (
	"cmp"
	"fmt"
	"go/version"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchmath"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/analysis/outlook"
	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/evidence"
	"github.com/hone/hone/internal/rules"
	"github.com/hone/hone/internal/rules/bench/harness"
	"github.com/hone/hone/internal/sys/source"
)

// mostlyWaiting is the share of elapsed time past which waiting, not the CPU, is the story.
const mostlyWaiting, onlyWaiting = 0.5, 0.9

func explain(subject attribute.Subject, shorten func(file string) string, report *finding.Target) {
	ledger := attribute.Charge(subject)
	all := rules.All
	if subject.Tests != nil {
		all = rules.ForTests()
	}
	result := engine.Run(ledger, all, shorten)
	report.Findings, report.CPUSamples, report.Warnings = result.Findings, ledger.CPUSamples, append([]string{}, result.Warnings...)
	if report.Overview, report.Latency = result.Overview, result.Latency; report.Latency != nil {
		report.Warnings = append(report.Warnings, doubtsOfTrace(ledger.Trace)...)
		if report.Latency.MostlyWaits {
			report.Overview = nil
		}
	}
	for _, p := range subject.Holders {
		report.HeldBytes = new(max(finding.Value(report.HeldBytes), p.Total(p.MetricIndex(profile.HeldSpace))))
	}
	outlook.AddGains(report, ledger.BesideShare())
}

// explainStored explains one of all the targets of a run. load reads one of its profiles.
func explainStored(t *run.Target, all []run.Target, v *run.Variant, load func(run.Artifact) (*profile.Profile, error), counts *count.Counts, model *program.Model) (finding.Target, error) {
	report := finding.Target{
		Name: t.Name, Package: t.Package, Procs: t.Procs, Per: t.Per, Status: t.Status, Output: t.Output,
		Measured: map[string]*float64{}, Samples: len(t.Samples), Spread: spread(t.Values(run.UnitTime)), WaitShare: t.WaitShare, Load: t.Load,
	}
	if t.Per == run.PerOp {
		for _, unit := range []string{run.UnitTime, run.UnitCPU, run.UnitBytes, run.UnitAllocs} {
			report.Measured[unit] = nil
		}
	}
	if t.Tests != nil {
		for _, unit := range []string{run.UnitCompile, run.UnitLink, run.UnitVet, run.UnitReal, run.UnitUser, run.UnitSystem, run.UnitChildren} {
			report.Measured[unit] = nil
		}
	} else if t.Per == run.PerTotal && !v.Foreign && t.Load == nil {
		for _, unit := range []string{run.UnitReal, run.UnitUser, run.UnitSystem, run.UnitPeakMemory, run.UnitExitCode, run.UnitGCCycles, run.UnitGCShare} {
			report.Measured[unit] = nil
		}
	}
	for _, sample := range t.Samples {
		for unit := range sample.NonFinite {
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
	subject := attribute.Subject{
		InUse: map[string]*profile.Profile{}, Goroutines: map[string]*profile.Profile{}, Holders: map[string]*profile.Profile{},
		Model: model, Counts: program.Counts{Counts: counts}, IsForeign: v.Foreign,
		Owns: func(_, file string) bool { return evidence.Owns(t, v, file) },
	}
	subject.PerUnit, subject.IsProgram, subject.Elapsed = t.Per != run.PerTotal, !v.Foreign && t.Load == nil, elapsed(t)
	subject.PeakMemory, subject.Selector = t.Measured[run.UnitPeakMemory], selector(t, all)
	release, _, _ := strings.Cut(v.GoVersion, " ")
	subject.HidesAllocator = version.IsValid(release) && version.Compare(release, "go1.26") < 0
	if t.LoopNotInlined {
		subject.UninlinedLoop = program.Place{File: t.File, Line: t.Line}
	}
	if t.Load != nil {
		subject.Connections = t.Load.Connections
	}
	for _, artifact := range t.Profiles {
		if subject.Tests = t.Tests; t.Tests != nil && t.Tests.Slight {
			break
		}
		p, err := load(artifact.ForFindings())
		if err != nil {
			return report, err
		}
		addTo(&subject, p, artifact, t.Per)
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
		if subject.Wall == nil && t.Per == run.PerTotal {
			report.Waiting += " hone run --wall shows that."
		}
		// A program that mostly waits may still have done work worth looking at.
		if t.Per == run.PerOp || *t.WaitShare > onlyWaiting {
			subject.CPU = nil
		}
	}
	explain(subject, func(file string) string { return source.Shorten(file, mainDir, v.GoRoot, v.ModCache) }, &report)
	if t.Tests != nil {
		rankByElapsed(&report)
	}
	caveats := report.Warnings
	report.Warnings = []string{}
	if report.Waiting != "" {
		if report.Latency == nil {
			slices.SortStableFunc(report.Findings, func(a, b finding.Finding) int { return cmp.Compare(finding.Value(b.WaitNS), finding.Value(a.WaitNS)) })
		}
		report.Warnings = append(report.Warnings, report.Waiting)
	}
	if err := model.Guard(func() { report.Hollow = harness.Hollowness(t, model) }); err == nil && report.Hollow != "" {
		report.Warnings = append(report.Warnings, report.Hollow)
	}
	report.Warnings = append(append(report.Warnings, t.Warnings...), caveats...)
	accountForMemory(t, subject, &report)
	if v.Foreign {
		qualifyForeign(&report)
	}
	return report, nil
}

// selector is the flag that tells a benchmark from the others of its variant, if there are any.
func selector(t *run.Target, all []run.Target) string {
	var others []*run.Target
	for i, other := range all {
		if other.Variant == t.Variant && (other.Package != t.Package || other.Name != t.Name || other.Procs != t.Procs) {
			others = append(others, &all[i])
		}
	}
	if others == nil || t.Per != run.PerOp {
		return ""
	}
	return " --bench " + symbol.ShellWord(run.PatternFor(t, others))
}

// elapsed is the time that one operation, one request or the whole run took.
func elapsed(t *run.Target) float64 {
	switch {
	case t.Per == run.PerOp:
		return t.Measured[run.UnitTime]
	case t.Per == run.PerRequest && t.Measured[run.UnitRate] > 0:
		return 1e9 / t.Measured[run.UnitRate]
	}
	return t.Measured[run.UnitReal]
}

// addTo gives a profile its part in the subject.
func addTo(s *attribute.Subject, p *profile.Profile, artifact run.Artifact, per string) {
	isWindow := artifact.Role == run.RoleWindow
	switch {
	case isWindow && p.CPUMetric() >= 0:
		s.CPU = p.DividedBy(artifact.Divisor)
	case isWindow && p.HasAllocations():
		s.Heap, s.HeapRate, s.HeapDivisor = p.DividedBy(artifact.Divisor), artifact.Rate, artifact.Divisor
		s.Uncounted, s.CountsTiny = artifact.UncountedAllocs/artifact.Divisor, per == run.PerOp && artifact.UncountedAllocs == 0
	case isWindow && p.HasElapsedTime():
		s.Wall = p.DividedBy(artifact.Divisor)
	case isWindow && p.HasWaits():
		s.Waits, s.Divisor = append(s.Waits, p.DividedBy(artifact.Divisor)), artifact.Divisor
	case !isWindow && p.HasMemoryInUse():
		s.InUse[artifact.Role] = p
	case p.HasHolders():
		s.Holders[artifact.Role] = p
	case !isWindow && p.HasGoroutines():
		s.Goroutines[artifact.Role] = p
	}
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
