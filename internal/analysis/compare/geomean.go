package compare

import (
	"cmp"
	"math"
	"slices"
)

// geomeans sums up each unit of each package, and of all packages. As in benchstat, the change
// is the mean of the changes. A benchmark that only one side has is left out.
func geomeans(rows []Row) []Row {
	type scope struct {
		Key
		label string
	}
	members, order := map[scope][]Row{}, []scope{}
	several := slices.ContainsFunc(rows, func(r Row) bool { return r.Package != rows[0].Package })
	for _, row := range rows {
		if !row.Compared() && row.Note != "" {
			continue
		}
		for _, pkg := range []string{row.Package, AllPackages} {
			s := scope{Key{Group: row.Group, Package: pkg, Name: "geomean", Unit: row.Unit}, row.Label}
			if pkg == AllPackages && !several {
				continue
			}
			if members[s] == nil {
				order = append(order, s)
			}
			members[s] = append(members[s], row)
		}
	}
	means := []Row{}
	for _, s := range order {
		geomean := func(figure func(Row) float64) *float64 {
			sum := 0.0
			for _, row := range members[s] {
				sum += math.Log(figure(row))
			}
			if finite(sum) == nil {
				return nil
			}
			return new(math.Exp(sum / float64(len(members[s]))))
		}
		or := func(figure *float64) float64 { return *cmp.Or(figure, new(math.NaN())) }
		row := Row{Key: s.Key, Label: s.label, N: len(members[s]), HigherIsBetter: members[s][0].HigherIsBetter, Verdict: Inconclusive}
		if !slices.ContainsFunc(members[s], func(r Row) bool { return r.Clamped }) {
			row.Base, row.Value = geomean(func(r Row) float64 { return or(r.Base) }), geomean(func(r Row) float64 { return or(r.Value) })
		}
		if ratio := geomean(func(r Row) float64 { return 1 + or(r.Change) }); ratio != nil {
			row.Change = new(*ratio - 1)
			// A difference within the noise counts as no change, and must not move the value either.
			if row.Base != nil && row.Value != nil {
				row.Value = new(*row.Base * *ratio)
			}
		}
		if row.N > 1 {
			means = append(means, row)
		}
	}
	return means
}

// AllPackages is the package of a geometric mean over several.
const AllPackages = "all packages"
