package compare

import (
	"maps"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/hone/hone/internal/model/run"
)

// The fastest stretch stands for a benchmark only if its usual sample takes between these multiples of it. One
// that runs in parallel takes more CPU time, and one whose iterations differ much has stretches that are too cheap.
const leastExcess, mostExcess = 0.9, 1.5

const quietNote = "judged by its fastest stretches, since whole samples were too noisy; their estimate agrees"

// quietPairs returns, by round, the pairs in which both samples have quiet figures.
func quietPairs(base, side *Series) map[int][][2]*run.Quiet {
	rounds := map[int][][2]*run.Quiet{}
	for i := range min(len(base.Quiet), len(side.Quiet)) {
		if pair := [2]*run.Quiet{base.Quiet[i], side.Quiet[i]}; pair[0] != nil && pair[1] != nil && base.Blocks[i] == side.Blocks[i] {
			rounds[base.Blocks[i]] = append(rounds[base.Blocks[i]], pair)
		}
	}
	return rounds
}

// judgeQuiet gives a verdict to a row of time or throughput that whole samples left open, if it can.
//
// It tests the cycles of each round's fastest stretch, since a neighbour only ever adds to them. A cost that
// comes seldom is in no such stretch, so the whole samples must bear the verdict out.
func judgeQuiet(row *Row, base, side *Series, threshold, alpha float64) {
	sign := 1.0
	if row.HigherIsBetter {
		sign = -1
	}
	var rounds, whole []float64
	var excess [2][]float64
	pairs := quietPairs(base, side)
	for _, round := range slices.Sorted(maps.Keys(pairs)) {
		least := [2]float64{math.Inf(1), math.Inf(1)}
		for _, pair := range pairs[round] {
			for i, q := range pair {
				least[i], excess[i] = min(least[i], q.Fastest/q.Tick), append(excess[i], q.Own/q.Fastest)
			}
			whole = append(whole, sign*math.Log(pair[1].Own/pair[0].Own))
		}
		rounds = append(rounds, sign*math.Log(least[1]/least[0]))
	}
	// A damaged run may hold zeros.
	if len(rounds) == 0 || finite(mean(rounds)+mean(whole)) == nil || *row.Base <= 0 || *row.Value <= 0 {
		return
	}
	for _, ratios := range excess {
		if usual := run.Median(ratios); usual < leastExcess || usual > mostExcess {
			return
		}
	}
	low, high := interval(rounds, alpha)
	if math.IsInf(low, 0) || math.IsInf(high, 0) {
		return
	}
	moved, check := run.Median(rounds), benchmath.AssumeNothing.Summary(sampleOf(&Series{Values: whole}), 0.95)
	within := func(limit float64, logs ...float64) bool {
		return !slices.ContainsFunc(logs, func(x float64) bool { return math.Abs(math.Expm1(x)) > limit })
	}
	switch {
	case within(threshold, low, high, check.Center) && within(2*threshold, check.Lo, check.Hi):
		row.Verdict = Same
	case within(threshold, moved) || within(threshold, check.Center):
		return
	case min(sign*low, sign*high, sign*check.Lo, sign*check.Hi) > 0:
		row.Verdict = Worse
	case max(sign*low, sign*high, sign*check.Lo, sign*check.Hi) < 0:
		row.Verdict = Better
	default:
		return
	}
	row.moveTo(math.Exp(moved))
	row.P, row.ChangeLow, row.ChangeHigh, row.Note = pValue(rounds), new(math.Expm1(low)), new(math.Expm1(high)), quietNote
}
