package delta

import (
	"cmp"
	"slices"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
)

// Absent reports whether one of a target's findings is missing from another measurement
// of it, which would have seen the finding had it been there.
func Absent(f finding.Finding, from, other finding.Target) bool {
	others := finding.ByLine(other.Findings)
	// Which of a finding's lines leads it is down to chance, so any line will do.
	for _, line := range finding.ByLine([]finding.Finding{f}) {
		if slices.ContainsFunc(others, func(o finding.Finding) bool { return same(line, o) }) {
			return false
		}
	}
	// Chance misses five expected samples less than once in a hundred.
	const enoughSamples, roughestCount = 5, 0.5
	expected := finding.Value(f.CPUShare) * float64(other.CPUSamples)
	if own, others := cpuTime(from), cpuTime(other); own > 0 && others > 0 {
		expected *= own / others
	}
	counted := finding.Value(f.Allocs) >= 0.0005 && finding.Value(f.AllocsError) < roughestCount &&
		(other.Measured[run.UnitAllocs] != nil || slices.ContainsFunc(others, func(o finding.Finding) bool { return o.Allocs != nil }))
	return expected >= enoughSamples || counted || f.Kind.IsHeld() || f.Kind.IsWaiting()
}

func same(a, b finding.Finding) bool {
	// A key holds the line's text, which a side without its source does not know.
	sameLine := a.Source == b.Source && a.Source != "" || a.Line == b.Line && (a.Source == "" || b.Source == "")
	return a.Key == b.Key || a.Kind == b.Kind && a.Function == b.Function && sameLine
}

// cpuTime is what a target's CPU shares are shares of, or 0.
func cpuTime(t finding.Target) float64 {
	return finding.Value(cmp.Or(t.Measured[run.UnitCPU], t.Measured[run.UnitRequestCPU], t.Measured[run.UnitCPUTime], t.Measured[run.UnitUser]))
}
