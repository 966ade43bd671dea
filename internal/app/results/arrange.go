package results

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchproc"
	"golang.org/x/perf/benchunit"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/data/format/benchtext"
)

// Layout says which results are compared with which, in benchstat's syntax. Empty fields take its defaults.
type Layout struct{ Filter, Row, Col, Ignore string }

// Arrange sorts the results into measurements.
func (s *Set) Arrange(layout Layout) (*compare.Input, error) {
	filter, err := benchproc.NewFilter(cmp.Or(layout.Filter, "*"))
	if err != nil {
		return nil, fmt.Errorf("--filter: %w", err)
	}
	if s.table != nil {
		return s.arrangeTable(filter)
	}
	// A file that hone wrote holds all of its sides.
	if layout.Col == "" && s.sources == 1 && s.Interleaved == nil && len(s.entries) > 0 && s.entries[0].GetConfig(benchtext.SideKey) != "" {
		layout.Col = benchtext.SideKey
	}
	var parser benchproc.ProjectionParser
	var projections [3]*benchproc.Projection
	projected := map[string]bool{"pkg": true}
	for i, flag := range [][2]string{{"row", cmp.Or(layout.Row, ".fullname")}, {"col", cmp.Or(layout.Col, fileKey)}, {"ignore", layout.Ignore}} {
		if projections[i], err = parser.Parse(flag[1], filter); err != nil {
			return nil, fmt.Errorf("--%s: %w", flag[0], err)
		}
		for _, field := range projections[i].Fields() {
			projected[field.Name] = true
		}
	}
	var columns []benchproc.Key
	for i := range s.entries {
		e := &s.entries[i]
		if keep, _ := filter.Apply(e.Result); keep {
			column := projections[1].Project(e.Result)
			if e.label = cmp.Or(column.StringValues(), "(none)"); !slices.Contains(columns, column) {
				columns = append(columns, column)
			}
		}
	}
	if len(columns) == 0 {
		return nil, errors.New("there are no results to compare; if --filter was given, nothing matches it")
	}
	benchproc.SortKeys(columns)
	in := &compare.Input{Interleaved: s.Interleaved != nil && layout.Row == "" && layout.Col == "", Warnings: slices.Clone(s.warnings)}
	for _, column := range columns {
		in.Labels = append(in.Labels, cmp.Or(column.StringValues(), "(none)"))
	}
	splitting := s.splittingKeys(projected, in)
	s.measure(in, projections[0], splitting)
	warnOfLoneProcs(in)
	return in, nil
}

// splittingKeys returns the settings that vary within one side, which keep results
// apart. Those that vary only between sides get a warning.
func (s *Set) splittingKeys(projected map[string]bool, in *compare.Input) (splitting []string) {
	type scope struct{ key, label, pkg string }
	within, across := map[scope]string{}, map[string][]string{}
	for _, e := range s.entries {
		for _, config := range e.Config {
			key, value := config.Key, string(config.Value)
			if e.label == "" || projected[key] || key == fileKey {
				continue
			}
			at := scope{key, e.label, e.GetConfig("pkg")}
			if earlier, ok := within[at]; ok && earlier != value && !slices.Contains(splitting, key) {
				splitting = append(splitting, key)
			}
			if within[at] = value; !slices.Contains(across[key], value) {
				across[key] = append(across[key], value)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(across)) {
		differs := false
		for at, value := range within {
			base, ok := within[scope{key, in.Labels[0], at.pkg}]
			differs = differs || at.key == key && ok && base != value
		}
		if values := across[key]; differs && !slices.Contains(splitting, key) && key != benchtext.SideKey {
			in.Warnings = append(in.Warnings, fmt.Sprintf("The sides come from different machines or settings: %s is %q on one and %q on another.", key, values[0], values[1]))
		}
	}
	// Emulated times must always be labelled.
	if across["emulator"] != nil {
		splitting = append(slices.DeleteFunc(splitting, func(key string) bool { return key == "goarch" || key == "emulator" }), "goarch", "emulator")
	}
	return splitting
}

func groupOf(result *benchfmt.Result, keys []string) string {
	var parts []string
	for _, key := range keys {
		if value := result.GetConfig(key); key == "emulator" && value != "" {
			parts = append(parts, "(emulated by "+value+")")
		} else if value != "" {
			parts = append(parts, key+"="+value)
		}
	}
	return strings.Join(parts, " ")
}

func (s *Set) measure(in *compare.Input, rows *benchproc.Projection, splitting []string) {
	byKey := map[compare.Key]*compare.Measurement{}
	for _, e := range s.entries {
		if e.label == "" {
			continue
		}
		key := compare.Key{Group: groupOf(e.Result, splitting), Package: e.GetConfig("pkg"), Name: rows.Project(e.Result).StringValues()}
		if _, parts := e.Name.Parts(); len(parts) > 0 && parts[len(parts)-1][0] == '-' {
			suffix := string(parts[len(parts)-1])
			if name, ok := strings.CutSuffix(key.Name, suffix); ok {
				key.Name = name
				key.Procs, _ = strconv.Atoi(suffix[1:])
			}
		}
		for _, value := range e.Values {
			figure, unit := value.Value, value.Unit
			if value.OrigUnit != "" {
				figure, unit = value.OrigValue, value.OrigUnit
			} else if unit == "sec/op" {
				figure, unit = figure*1e9, "ns/op"
			}
			key.Unit = unit
			m := byKey[key]
			if m == nil {
				_, tidy := benchunit.Tidy(1, unit)
				assumption := s.units.Get(tidy, "assume")
				m = &compare.Measurement{Key: key, Sides: map[string]*compare.Series{}, Exact: assumption != nil && assumption.Value == "exact", Direction: s.units.GetBetter(tidy)}
				byKey[key], in.Measurements = m, append(in.Measurements, m)
			}
			m.Add(e.label, figure, e.origin.Block, e.origin.QuietIn(unit))
			m.Unreached = in.Interleaved && e.origin.Unreached
		}
	}
}

// warnOfLoneProcs warns when the sides share names but not CPU counts, since then nothing is compared.
func warnOfLoneProcs(in *compare.Input) {
	procs := map[compare.Key]int{}
	for _, m := range in.Measurements {
		key := m.Key
		key.Procs = 0
		if other, seen := procs[key]; seen && len(m.Sides) < len(in.Labels) {
			in.Warnings = append(in.Warnings, fmt.Sprintf(
				"The sides ran with different CPU counts (%d and %d), which are kept apart. --ignore /gomaxprocs compares them anyway.", max(other, 1), max(m.Procs, 1)))
			return
		}
		procs[key] = m.Procs
	}
}

func (s *Set) arrangeTable(filter *benchproc.Filter) (*compare.Input, error) {
	in := &compare.Input{Labels: []string{"old", "new"}, Warnings: s.warnings}
	for _, row := range s.table {
		sideOf := func(label string, value float64) entry {
			tidyValue, tidyUnit := benchunit.Tidy(value, row.Unit)
			result := &benchfmt.Result{Name: benchfmt.Name(row.Name), Iters: 1, Values: []benchfmt.Value{{Value: tidyValue, Unit: tidyUnit, OrigValue: value, OrigUnit: row.Unit}}}
			result.SetConfig("pkg", row.Suite)
			return entry{Result: result, label: label}
		}
		old := sideOf("old", row.Old)
		if keep, _ := filter.Apply(old.Result); !keep {
			continue
		}
		s.entries = append(s.entries, old, sideOf("new", row.New))
		m := &compare.Measurement{
			Key:     compare.Key{Package: row.Suite, Name: row.Name, Unit: row.Unit},
			Sides:   map[string]*compare.Series{"old": {Values: []float64{row.Old}}, "new": {Values: []float64{row.New}}},
			Clamped: row.Old == compare.ClampedTime || row.New == compare.ClampedTime,
		}
		if !math.IsNaN(row.Change) && !math.IsInf(row.Change, 0) {
			m.Stated = &row.Change
		}
		in.Measurements = append(in.Measurements, m)
	}
	if in.Measurements == nil {
		return nil, errors.New("nothing in the table matches --filter")
	}
	return in, nil
}
