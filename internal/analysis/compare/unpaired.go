package compare

import (
	"math"
	"slices"

	"golang.org/x/perf/benchmath"
)

// judgeUnpaired applies benchstat's test, Mann–Whitney's U, and reports whether the sides differ.
func judgeUnpaired(row *Row, base, side *Series) bool {
	test := benchmath.AssumeNothing.Compare(sampleOf(base), sampleOf(side))
	row.P = finite(test.P)
	const fewest = 4
	if min(row.BaseN, row.N) < fewest {
		row.Note = "too few samples; 4 a side are needed, and 6 for an interval"
		return false
	}
	row.ChangeLow, row.ChangeHigh = ratioInterval(base.Values, side.Values)
	return test.P < test.Alpha
}

// ratioInterval is the 95% interval that goes with that test: the middle of the ratios
// of every value on one side to every value on the other.
func ratioInterval(base, side []float64) (low, high *float64) {
	const most = 1000
	base, side = thinned(base, most), thinned(side, most)
	ratios := make([]float64, 0, len(base)*len(side))
	for _, b := range base {
		for _, s := range side {
			if b == s {
				ratios = append(ratios, 0)
			} else {
				ratios = append(ratios, (s-b)/math.Abs(b))
			}
		}
	}
	slices.Sort(ratios)
	n, m := float64(len(base)), float64(len(side))
	cut := max(int(n*m/2-1.96*math.Sqrt(n*m*(n+m+1)/12)-0.5), 0)
	return finite(ratios[cut]), finite(ratios[len(ratios)-1-cut])
}

// thinned keeps at most so many values, evenly spread, which can only widen the interval.
func thinned(values []float64, most int) []float64 {
	if len(values) <= most {
		return values
	}
	sorted, kept := slices.Sorted(slices.Values(values)), make([]float64, most)
	for i := range kept {
		kept[i] = sorted[i*(len(sorted)-1)/(most-1)]
	}
	return kept
}
