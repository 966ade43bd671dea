package bisect

import (
	"math"
	"slices"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/model/run"
)

// question asks for one comparison of two commits.
type question struct {
	from, to string
	// keys are the figures that matter. Without any, all do.
	keys []compare.Key
	// whole, if set, is the size of the slowdown in the one key, and the question is only which side of to bears it.
	whole float64
	// effort is 0 at first. Each more has a larger budget.
	effort int
	// explains asks for profiles of what changed.
	explains bool
	// left is how many commits are still suspected.
	left int
}

// answer is a comparison, or why there could be none.
type answer struct {
	*compare.Comparison
	// broken is the commit that does not build or run, if it is known which.
	broken, reason string
}

// measurer answers a question. It should take rounds until isSettled, or until its budget ends.
type measurer func(question) (answer, error)

// isCounted is for the units that can be zero, so that a ratio says little.
func isCounted(unit string) bool {
	return unit == run.UnitAllocs || unit == run.UnitBytes || unit == run.UnitErrorShare
}

// isExact reports whether a row needed no test, as its figures do not vary.
func isExact(row compare.Row) bool { return isCounted(row.Unit) && row.P == nil }

// size is how much worse a row is, with its interval, on a scale on which successive changes add up.
func size(row compare.Row) (estimate, low, high float64) {
	if !row.Compared() {
		return 0, math.Inf(-1), math.Inf(1)
	}
	scale := func(change float64) float64 {
		if isCounted(row.Unit) {
			return change * *row.Base
		} else if row.HigherIsBetter {
			return -math.Log1p(change)
		}
		return math.Log1p(change)
	}
	if estimate = *row.Value - *row.Base; row.Change != nil {
		estimate = scale(*row.Change)
	}
	switch {
	case row.ChangeLow != nil && row.ChangeHigh != nil:
		return estimate, min(scale(*row.ChangeLow), scale(*row.ChangeHigh)), max(scale(*row.ChangeLow), scale(*row.ChangeHigh))
	case row.Change == nil && row.Verdict != compare.Inconclusive:
		return estimate, estimate, estimate
	}
	return estimate, math.Inf(-1), math.Inf(1)
}

type side int

const (
	undecided side = iota
	// earlier means that the slowdown has happened by the commit that was measured.
	earlier
	later
)

// sideOf picks a half that is sure to bear a quarter of the whole at least. Two slowdowns of a size leave no doubt that way, as a line at one half would.
func sideOf(row compare.Row, whole float64) side {
	switch estimate, low, high := size(row); {
	case estimate >= whole/2 && low > whole/4:
		return earlier
	case estimate < whole/2 && high < whole*3/4:
		return later
	}
	return undecided
}

// anyLooksWorse reports whether more rounds are likely to make a row worse.
func anyLooksWorse(rows []compare.Row, threshold float64) bool {
	return slices.ContainsFunc(rows, func(row compare.Row) bool {
		estimate, _, _ := size(row)
		return row.Verdict == compare.Inconclusive && estimate > 0 && (row.Change == nil || math.Abs(*row.Change) > threshold)
	})
}

func keyOf(row compare.Row) compare.Key {
	row.Group = ""
	return row.Key
}

// rowsFor returns the rows that a question is about.
func (q question) rowsFor(rows []compare.Row) []compare.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row compare.Row) bool {
		return !row.Compared() || q.keys != nil && !slices.Contains(q.keys, keyOf(row))
	})
}

// isSettled reports whether the rows of one benchmark or program need no more rounds.
func (q question) isSettled(rows []compare.Row, rounds int, threshold float64) bool {
	// Counts look exact until there are a few of them. Once one is worse, the time gets more rounds only if it looks worse too,
	// and then only those that a clear change needs.
	const fewestRounds, roundsBesideACount = 3, 14
	isOpen := func(row compare.Row) bool { return row.Verdict == compare.Inconclusive }
	switch rows = q.rowsFor(rows); {
	case len(rows) == 0:
		return true
	case rounds < fewestRounds:
		return false
	case q.whole > 0:
		return sideOf(rows[0], q.whole) != undecided
	case slices.ContainsFunc(rows, func(row compare.Row) bool { return isExact(row) && row.Verdict == compare.Worse }):
		return rounds >= roundsBesideACount || !anyLooksWorse(rows, threshold)
	}
	// As in hone ab, the first figure decides, unless only others are asked about.
	return !isOpen(rows[0]) && (q.keys == nil || rows[0].Verdict == compare.Worse || !slices.ContainsFunc(rows, isOpen))
}
