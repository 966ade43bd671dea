package view

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hone/hone/internal/profile"
	"github.com/hone/hone/internal/symbol"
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

// Place is a function, file or package. File and Line are set when grouping by line.
type Place struct {
	Name string `json:"name"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// NewTop builds the table. With a base, rows are ordered by how much they changed.
func NewTop(p, base *profile.Profile, q profile.Query) (*Top, error) {
	placeOf, ok := places[cmp.Or(q.By, "function")]
	if !ok {
		return nil, fmt.Errorf("--by takes function, line, file or package, not %q", q.By)
	}
	main, before, summary, err := prepare(p, base, q)
	if err != nil {
		return nil, err
	}
	costs := tallyAgainst(main, before, func(s *selection) grouping[Place] {
		return func(location int, function *profile.Function, frame profile.Frame) (Place, bool) {
			var place Place
			if function != nil {
				place = placeOf(function, frame)
			}
			if place.Name == "" {
				place.Name = s.Unsymbolized(location)
			}
			return place, true
		}
	})
	rows := make([]TopRow, 0, len(costs))
	for place, cost := range costs {
		rows = append(rows, TopRow{place, cost})
	}
	slices.SortFunc(rows, func(a, b TopRow) int {
		if order := compareCosts(a.Cost, b.Cost, q.Sort); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	top := &Top{Summary: summary()}
	top.Rows, top.Omitted = limit(rows, q.Limit)
	return top, nil
}

var places = map[string]func(*profile.Function, profile.Frame) Place{
	"function": func(f *profile.Function, _ profile.Frame) Place { return Place{Name: f.Name} },
	"line":     func(f *profile.Function, at profile.Frame) Place { return Place{f.Name, f.File, int(at.Line)} },
	"file":     func(f *profile.Function, _ profile.Frame) Place { return Place{Name: f.File} },
	"package": func(f *profile.Function, _ profile.Frame) Place {
		if pkg := symbol.Package(f.Name); pkg != "" || !symbol.IsRuntime(f.Name) {
			return Place{Name: pkg}
		}
		return Place{Name: "runtime"}
	},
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
