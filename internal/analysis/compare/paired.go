package compare

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/hone/hone/internal/model/run"
)

// falseAlarmRate bounds the chance that any row of an interleaved comparison is wrongly said to differ.
const falseAlarmRate = 0.01

// judgePaired tests the rounds of an interleaved run. It reports whether the sides differ, and which way.
func judgePaired(row *Row, base, side *Series, floor, alpha float64) (differs bool, moved float64) {
	rounds := roundDifferences(base, side, floor)
	if len(rounds) == 0 {
		return false, 0
	}
	moved = run.Median(rounds)
	// Where a side is at zero, the ratios are only those of the floor.
	if *row.Base > floor && *row.Value > floor {
		row.moveTo(math.Exp(moved))
	}
	row.P = pValue(rounds)
	low, high := interval(rounds, alpha)
	if math.IsInf(low, 0) || math.IsInf(high, 0) {
		row.Note = fmt.Sprintf("too few rounds: %d, and at least %d are needed", len(rounds), fewestRounds(alpha))
		return false, moved
	}
	if row.Change != nil {
		row.ChangeLow, row.ChangeHigh = new(math.Expm1(low)), new(math.Expm1(high))
	}
	return low > 0 || high < 0, moved
}

func pValue(rounds []float64) *float64 {
	return new(min(2/max(wealth(rounds, 0, 1), wealth(rounds, 0, -1)), 1))
}

// moveTo makes the value the base times the paired ratio. The side's own median has the
// machine's drift in it, and can lie on the other side of the base.
func (r *Row) moveTo(ratio float64) {
	factor := *r.Base * ratio / *r.Value
	for _, figure := range []**float64{&r.Value, &r.ValueLow, &r.ValueHigh} {
		if *figure != nil {
			*figure = new(**figure * factor)
		}
	}
	r.Change = new(ratio - 1)
}

// roundDifferences gives each round the median logarithm of its pairs' ratios. A round is the
// unit of the test, not a pair, because the pairs of a round share one link layout.
func roundDifferences(base, side *Series, floor float64) []float64 {
	byRound := func(s *Series) map[int][]float64 {
		rounds := map[int][]float64{}
		for i, block := range s.Blocks {
			rounds[block] = append(rounds[block], s.Values[i])
		}
		return rounds
	}
	before, after := byRound(base), byRound(side)
	floor = max(floor, 1e-12)
	var differences []float64
	for _, round := range slices.Sorted(maps.Keys(before)) {
		var pairs []float64
		for i := range min(len(before[round]), len(after[round])) {
			pairs = append(pairs, math.Log(max(after[round][i], floor)/max(before[round][i], floor)))
		}
		if len(pairs) > 0 {
			differences = append(differences, run.Median(pairs))
		}
	}
	return differences
}

// A gambler stakes a share of their wealth on each round, and wins or loses all of the stake
// if the difference is well past the scale. Small scales suit a quiet machine.
var (
	stakes = []float64{0.75, 0.95}
	scales = []float64{0.002, 0.015, 0.04}
)

// wealth is what gamblers who began with 1 have on average, after betting in each round
// that the difference is above shift (direction +1) or below it (-1).
//
// If shift is the true difference, chance alone decides which side of it a round falls on,
// so the game is fair. In a fair game wealth ever reaches 1/α with a chance of α at most
// (Ville's inequality), however often one looks, and whenever one stops.
func wealth(differences []float64, shift, direction float64) (average float64) {
	for _, stake := range stakes {
		for _, scale := range scales {
			logWealth := 0.0
			for _, difference := range differences {
				logWealth += math.Log1p(stake * direction * math.Tanh((difference-shift)/scale))
			}
			average += math.Exp(min(logWealth, 600)) / float64(len(stakes)*len(scales))
		}
	}
	return average
}

// interval returns the shifts against which neither direction has won. It is unbounded if there are too few rounds.
func interval(differences []float64, alpha float64) (low, high float64) {
	bound := func(direction float64) float64 {
		const far = 1
		rejected, kept := slices.Min(differences)-far, slices.Max(differences)+far
		if direction < 0 {
			rejected, kept = kept, rejected
		}
		if wealth(differences, rejected, direction) < 2/alpha {
			return math.Inf(-int(direction))
		}
		for range 30 {
			if middle := (rejected + kept) / 2; wealth(differences, middle, direction) >= 2/alpha {
				rejected = middle
			} else {
				kept = middle
			}
		}
		return rejected
	}
	return bound(1), bound(-1)
}

func fewestRounds(alpha float64) int {
	wins := []float64{1}
	for wealth(wins, 0, 1) < 2/alpha {
		wins = append(wins, 1)
	}
	return len(wins)
}
