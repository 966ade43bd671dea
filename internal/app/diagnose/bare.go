package diagnose

import (
	"maps"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/sys/source"
)

// bareProfiles are one program's, of any kinds that findings can use. Each may be nil.
type bareProfiles struct {
	CPU, Heap, Goroutines, Holders, Wall *profile.Profile
	Waits                                []*profile.Profile
}

// explainBare explains profiles that hone did not record. modules are the paths of the
// modules around the working folder, which may have nothing to do with them.
func explainBare(name string, profiles bareProfiles, modules []string, model *program.Model, shorten func(string) string) finding.Target {
	cpu, heap := profiles.CPU, profiles.Heap
	subject := attribute.Subject{CPU: cpu, Heap: heap, Waits: profiles.Waits, Model: model, IsForeign: true}
	if heap != nil && heap.HasMemoryInUse() {
		subject.InUse = map[string]*profile.Profile{run.RoleEnd: heap}
	}
	report := finding.Target{Name: name, Per: run.PerTotal, Status: run.StatusOK, Measured: map[string]*float64{}}
	if cpu != nil {
		if metric := cpu.CPUMetric(); cpu.Metrics[metric].Nanoseconds() > 0 {
			report.Measured[run.UnitCPUTime] = new(cpu.Total(metric) * cpu.Metrics[metric].Nanoseconds())
		}
		if cpu.DurationNanos > 0 {
			report.Measured[run.UnitReal] = new(float64(cpu.DurationNanos))
		}
	}
	if heap != nil {
		subject.HeapRate = max(heap.Period, 1)
		report.Measured[run.UnitAllocated] = new(heap.Total(heap.MetricIndex("alloc_space")))
		report.Measured[run.UnitObjects] = new(heap.Total(heap.MetricIndex("alloc_objects")))
	}
	if p := profiles.Goroutines; p != nil {
		subject.Goroutines = map[string]*profile.Profile{run.RoleEnd: p}
		report.Measured[run.UnitGoroutines] = new(p.Total(p.MetricIndex("goroutine")))
	}
	if p := profiles.Holders; p != nil {
		subject.Holders = map[string]*profile.Profile{run.RoleEnd: p}
		report.Measured[run.UnitLiveHeap] = new(p.Total(p.MetricIndex("held_space")))
	}
	if p := profiles.Wall; p != nil {
		subject.Wall = p
		// Other profiles do not say how many requests they cover.
		if p.Wall != nil && p.Wall.Unit.IsRequest() && cpu == nil && heap == nil && profiles.Waits == nil {
			subject.Wall, subject.PerUnit, report.Per = p.DividedBy(p.Wall.Count), true, run.PerRequest
		} else if report.Measured[run.UnitReal] == nil {
			report.Measured[run.UnitReal] = new(float64(p.DurationNanos))
		}
	}
	subject.Elapsed, subject.Owns = finding.Value(report.Measured[run.UnitReal]), guessOwner(subject, modules)
	explain(subject, shorten, &report)
	qualifyForeign(&report)
	if cpu == nil && heap != nil {
		report.Warnings = append(report.Warnings, "With no CPU profile, findings are ranked by bytes.")
	} else if cpu != nil && heap == nil {
		report.Warnings = append(report.Warnings, "With no heap profile, garbage collection is shared out by the time that each line spends allocating.")
	}
	return report
}

// qualifyForeign says what is less sure about a program that hone did not build.
func qualifyForeign(report *finding.Target) {
	if slices.ContainsFunc(report.Findings[:min(len(report.Findings), 10)], func(f finding.Finding) bool { return f.File != "" && f.Source == "" }) {
		report.Warnings = append(report.Warnings, "Some of the source is missing here, or has changed. Run in the checkout that was profiled, "+
			"hone adds each line's text, the compiler's reason for each escape, and fixes that fit the code.")
	}
}

// guessOwner tells the user's code from libraries in a profile that does not say. It takes
// the narrowest guess that fits anything: package main and the modules at hand, else
// whatever is neither standard nor a dependency, else whatever is not standard, else all but the runtime.
func guessOwner(subject attribute.Subject, modules []string) func(function, file string) bool {
	var functions []profile.Function
	moments := slices.AppendSeq(slices.Collect(maps.Values(subject.InUse)), maps.Values(subject.Goroutines))
	moments = slices.AppendSeq(moments, maps.Values(subject.Holders))
	for _, p := range slices.Concat([]*profile.Profile{subject.CPU, subject.Heap, subject.Wall}, subject.Waits, moments) {
		if p != nil {
			functions = append(functions, p.Functions...)
		}
	}
	isLocal := func(f profile.Function) bool {
		pkg := strings.TrimSuffix(symbol.Package(f.Name), "_test")
		return slices.ContainsFunc(modules, func(module string) bool { return pkg == module || strings.HasPrefix(pkg, module+"/") })
	}
	isThirdParty := func(f profile.Function) bool {
		return !symbol.IsRuntime(f.Name) && !symbol.IsStandard(strings.TrimSuffix(symbol.Package(f.Name), "_test"))
	}
	guesses := []func(profile.Function) bool{
		func(f profile.Function) bool { return isThirdParty(f) && !source.IsDependency(f.File) },
		isThirdParty,
		func(f profile.Function) bool { return !symbol.IsRuntime(f.Name) && symbol.Package(f.Name) != "testing" },
	}
	if slices.ContainsFunc(functions, isLocal) {
		guesses = []func(profile.Function) bool{func(f profile.Function) bool { return isLocal(f) || symbol.Package(f.Name) == "main" }}
	}
	names, files := map[string]bool{}, map[string]bool{}
	for _, guess := range guesses {
		for _, f := range functions {
			if f.Name != "" && f.File != profile.WrapperFile && !strings.HasSuffix(f.File, "_testmain.go") && guess(f) {
				names[f.Name], files[f.File] = true, true
			}
		}
		if len(names) > 0 {
			break
		}
	}
	return func(function, file string) bool { return files[file] && (function == "" || names[function]) }
}
