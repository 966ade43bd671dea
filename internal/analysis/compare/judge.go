package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/perf/benchmath"

	"github.com/hone/hone/internal/model/run"
)

func (m *Measurement) assumption() benchmath.Assumption {
	if m.Exact {
		return benchmath.AssumeExact
	}
	return benchmath.AssumeNothing
}

func sampleOf(s *Series) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(s.Values), &benchmath.DefaultThresholds)
}

func finite(value float64) *float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	return &value
}

func (m *Measurement) describe(label string, base, side *Series) Row {
	row := Row{Key: m.Key, Label: label, Verdict: Inconclusive, HigherIsBetter: m.direction() > 0, Clamped: m.Clamped, ValueNonFinite: m.nonFinite[label]}
	if base != nil {
		summary := m.assumption().Summary(sampleOf(base), 0.95)
		row.Base, row.BaseLow, row.BaseHigh, row.BaseN = &summary.Center, finite(summary.Lo), finite(summary.Hi), len(base.Values)
	}
	if side != nil {
		summary := m.assumption().Summary(sampleOf(side), 0.95)
		row.Value, row.ValueLow, row.ValueHigh, row.N = &summary.Center, finite(summary.Lo), finite(summary.Hi), len(side.Values)
	}
	return row
}

// direction guesses from the unit where the file does not say. It is 0 if there is no telling.
func (m *Measurement) direction() int {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.HasSuffix(m.Unit, part) })
	}
	switch {
	case m.Direction != 0:
		return m.Direction
	case has("/s", "/sec") || m.Unit == run.UnitRate:
		return 1
	case has("/op", "/request", "ns", "sec", "bytes", "allocs", "B", run.UnitErrorShare) || strings.HasPrefix(m.Unit, "ns/") || strings.HasPrefix(m.Unit, "B/"):
		return -1
	}
	return 0
}

// noiseFloor is the difference that the runtime's own few allocations can make to a unit.
var noiseFloor = map[string]float64{run.UnitAllocs: 0.01, run.UnitBytes: 0.5, run.UnitErrorShare: 0.001}

// isExact reports whether the figures need no test: counts that do not vary.
func (m *Measurement) isExact(sides ...*Series) bool {
	floor, counted := noiseFloor[m.Unit]
	return m.Exact || counted && !slices.ContainsFunc(sides, func(s *Series) bool {
		// Among many short samples, a few catch one of those allocations.
		sorted := slices.Sorted(slices.Values(s.Values))
		low, high := sorted[len(sorted)/20], sorted[len(sorted)-1-len(sorted)/20]
		return high-low > max(floor, 0.005*high)
	})
}

func (m *Measurement) judge(row *Row, base, side *Series, paired bool, threshold, alpha float64) {
	moved := *row.Value - *row.Base
	if math.Abs(moved) <= noiseFloor[m.Unit] {
		row.Change, moved = new(0.0), 0
	} else {
		row.Change = finite(moved / math.Abs(*row.Base))
	}
	differs := false
	switch {
	case m.isExact(base, side):
		if m.Stated != nil {
			row.Change = m.Stated
		}
		differs, row.ChangeLow, row.ChangeHigh = true, row.Change, row.Change
		if !paired && !m.Exact && min(row.BaseN, row.N) > 1 {
			row.P = finite(m.assumption().Compare(sampleOf(base), sampleOf(side)).P)
		}
	case m.Stated != nil:
		row.Change, row.Note = m.Stated, "one sample a side; 4 are needed"
		if m.Clamped {
			row.Note = "the table's time is clamped, so the change is as printed; " + row.Note
		}
	case paired && slices.Min(base.Values) >= 0 && slices.Min(side.Values) >= 0: // a negative ratio has no logarithm
		differs, moved = judgePaired(row, base, side, noiseFloor[m.Unit], alpha)
	default:
		differs = judgeUnpaired(row, base, side)
	}
	row.Verdict = Inconclusive
	switch direction := m.direction(); {
	case row.ChangeLow != nil && row.ChangeHigh != nil && -threshold <= *row.ChangeLow && *row.ChangeHigh <= threshold:
		row.Verdict = Same
	case !differs:
	case row.Change != nil && math.Abs(*row.Change) <= threshold:
		row.Note = "it differs, but perhaps by less than the threshold"
	case moved*(*row.Value-*row.Base) < 0 || row.ChangeLow != nil && row.ChangeHigh != nil && max(moved**row.ChangeLow, moved**row.ChangeHigh) < 0:
		row.Note = "it differs, but the medians moved one way and most samples the other"
	case direction == 0:
		row.Note = fmt.Sprintf("it differs; a line \"Unit %s better=higher\" or \"lower\" would say which way is better", m.Unit)
	case moved*float64(direction) > 0:
		row.Verdict = Better
	default:
		row.Verdict = Worse
	}
}

// withholdGainsWithErrors keeps a server that fails fast from passing for a quicker one.
func withholdGainsWithErrors(rows []Row, in *Input) {
	for _, m := range in.Measurements {
		for i := 0; m.Unit == run.UnitErrorShare && i < len(rows); i++ {
			row := rows[i]
			row.Unit = run.UnitErrorShare
			if m.Key != row.Key || rows[i].Verdict != Better || rows[i].Unit == run.UnitErrorShare {
				continue
			}
			if base, side := m.Sides[in.Labels[0]], m.Sides[row.Label]; base != nil && side != nil && mean(side.Values) > mean(base.Values)+noiseFloor[m.Unit] {
				rows[i].Verdict, rows[i].Note = Inconclusive, "more requests failed, so this is no gain"
			}
		}
	}
}

func mean(values []float64) (mean float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	return mean
}
