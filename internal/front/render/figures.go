package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

// figureFormats gives each known unit its place in a headline and its wording. An empty wording hides it.
var figureFormats = []struct {
	unit, wording string
	write         func(float64) string
}{
	{run.UnitRate, "%s requests/s", units.Number},
	{run.UnitMedianLatency, "", nil}, {run.UnitTailLatency, "", nil}, {run.UnitErrorShare, "", nil},
	{run.UnitRequestCPU, "%s CPU/request", units.Duration},
	{run.UnitRequestBytes, "%s/request", units.Bytes},
	{run.UnitRequestObjects, "%s allocs/request", units.Number},
	{run.UnitReal, "%s real", units.Duration},
	{run.UnitUser, "%s user", units.Duration},
	{run.UnitSystem, "%s system", units.Duration},
	{run.UnitChildren, "%s CPU in child processes", units.Duration},
	{run.UnitCompile, "%s compiling", units.Duration},
	{run.UnitLink, "%s linking", units.Duration},
	{run.UnitVet, "%s vetting", units.Duration},
	{run.UnitCoverage, "%s of statements covered", units.Percent},
	{run.UnitCPUTime, "%s CPU", units.Duration},
	{run.UnitPeakMemory, "%s peak memory", units.Bytes},
	{run.UnitPeakHeap, "about %s live at the peak", units.Bytes},
	{run.UnitLiveHeap, "about %s in use", units.Bytes},
	{run.UnitAllocated, "%s allocated", units.Bytes},
	{run.UnitObjects, "%s allocs", units.Number},
	{run.UnitGoroutines, "%s", func(n float64) string { return units.Count(n, "goroutine") }},
	{run.UnitGCCycles, "%s", func(n float64) string { return units.Count(n, "collection") }},
	{run.UnitGCShare, "%s of CPU collecting", units.Percent},
	{run.UnitExitCode, "exit status %s", units.Number},
}

// FigureName is a short name for what a target's unit measures, such as "peak memory".
func FigureName(unit, per string) string {
	names := map[string]string{
		run.UnitMedianLatency: "median latency", run.UnitTailLatency: "p99 latency", run.UnitErrorShare: "errors", run.UnitRequestBytes: "B/request",
		run.UnitGoroutines: "goroutines", run.UnitGCCycles: "collections", run.UnitGCShare: "CPU collecting",
	}
	if per == run.PerOp {
		return strings.Replace(unit, run.UnitCPU, "CPU/op", 1)
	}
	for _, f := range figureFormats {
		if _, words, _ := strings.Cut(f.wording, "%s "); f.unit == unit {
			return cmp.Or(names[unit], words, unit)
		}
	}
	return unit
}

// headline writes a target's name and figures, on as many lines as they need.
func (p *Printer) headline(name string, t finding.Target) {
	line := p.bold(name)
	for _, figure := range figures(t) {
		if width(line)+3+width(plain(figure)) > p.Width {
			p.Line("%s", line)
			line = " "
		}
		line += "   " + plain(figure)
	}
	p.Line("%s", line)
}

func figures(t finding.Target) (parts []string) {
	measured := maps.Clone(t.Measured)
	maps.DeleteFunc(measured, func(unit string, figure *float64) bool {
		return figure == nil || unit == run.UnitExitCode && *figure == 0
	})
	for _, f := range figureFormats {
		// A benchmark's own units may have any name.
		if figure := measured[f.unit]; figure != nil && t.Per != run.PerOp {
			if delete(measured, f.unit); f.wording != "" {
				parts = append(parts, fmt.Sprintf(f.wording, f.write(*figure)))
			}
		}
	}
	for _, unit := range run.SortUnits(slices.Collect(maps.Keys(measured))) {
		switch figure := *measured[unit]; unit {
		case run.UnitTime:
			parts = append(parts, units.Duration(figure)+"/op"+spread(t))
		case run.UnitCPU:
			parts = append(parts, units.Duration(figure)+" CPU/op")
		case run.UnitBytes:
			parts = append(parts, units.Bytes(withoutNoise(figure, 0.05))+"/op")
		case run.UnitAllocs:
			parts = append(parts, units.Number(withoutNoise(figure, 0.0005))+" allocs/op")
		default:
			parts = append(parts, units.Number(figure)+" "+unit)
		}
	}
	return parts
}

// withoutNoise hides the few objects that the runtime allocates during millions of iterations.
func withoutNoise(value, floor float64) float64 {
	if value < floor {
		return 0
	}
	return value
}

func spread(t finding.Target) string {
	const enoughForInterval = 6
	switch {
	case t.Spread == nil:
		return " (1 sample)"
	case t.Samples < enoughForInterval:
		return fmt.Sprintf(" ±%s (%d samples)", units.Percent(*t.Spread), t.Samples)
	}
	return " ±" + units.Percent(*t.Spread)
}
