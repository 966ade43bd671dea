package view

import (
	"cmp"
	"math"
	"slices"

	"github.com/hone/hone/internal/model/profile"
)

// Top is a table of the costliest functions, lines, files or packages.
type Top struct {
	Summary
	Rows []TopRow `json:"rows"`
	// Omitted counts the rows that the limit left out.
	Omitted int `json:"omitted"`
}

// TopRow is one row of Top.
type TopRow struct {
	Place
	Cost
}

// NewTop builds the table. With a base, rows are ordered by how much they changed.
func NewTop(p, base *profile.Profile, q profile.Query) (*Top, error) {
	byPlace, err := placesBy(q)
	if err != nil {
		return nil, err
	}
	main, before, summary, err := prepare(p, base, q)
	if err != nil {
		return nil, err
	}
	costs := tallyAgainst(main, before, byPlace)
	rows := make([]TopRow, 0, len(costs))
	for place, cost := range costs {
		rows = append(rows, TopRow{place, cost})
	}
	slices.SortFunc(rows, func(a, b TopRow) int {
		if order := compareCosts(a.Cost, b.Cost, q.Sort); order != 0 {
			return order
		}
		return comparePlaces(a.Place, b.Place)
	})
	top := &Top{Summary: summary()}
	top.Rows, top.Omitted = limit(rows, q.Limit)
	return top, nil
}

// Costliest keeps, in their order, the rows that are among the most costly by flat or by cum.
func Costliest(rows []TopRow, most int) []TopRow {
	kept := map[Place]bool{}
	for _, order := range []string{"flat", "cum"} {
		sorted := slices.SortedStableFunc(slices.Values(rows), func(a, b TopRow) int { return compareCosts(a.Cost, b.Cost, order) })
		for _, row := range sorted[:min(len(sorted), most)] {
			kept[row.Place] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row TopRow) bool { return !kept[row.Place] })
}

// compareCosts puts the larger cost first.
func compareCosts(a, b Cost, sort string) int {
	aFlat, aCum := a.change()
	bFlat, bCum := b.change()
	byFlat, byCum := cmp.Compare(math.Abs(bFlat), math.Abs(aFlat)), cmp.Compare(math.Abs(bCum), math.Abs(aCum))
	if sort == "cum" {
		return cmp.Or(byCum, byFlat)
	}
	return cmp.Or(byFlat, byCum)
}

func limit[T any](rows []T, most int) (kept []T, omitted int) {
	if most <= 0 || len(rows) <= most {
		return rows, 0
	}
	return rows[:most], len(rows) - most
}
