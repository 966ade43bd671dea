// Package compare turns samples into verdicts. docs/compare.md gives the method.
package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/run"
)

// Verdicts.
const (
	Better       = "better"
	Worse        = "worse"
	Same         = "same"
	Inconclusive = "inconclusive"
)

// DefaultThreshold is the change that is too small to matter.
const DefaultThreshold = 0.03

// ClampedTime is what benchcmp printed for any longer time.
const ClampedTime = 1<<31 - 1

// Key identifies what is compared.
type Key struct {
	// Group holds the settings that keep results apart besides their package, such as "goarch=386".
	Group   string `json:"group,omitempty"`
	Package string `json:"package"`
	Name    string `json:"name"`
	Procs   int    `json:"procs,omitempty"`
	Unit    string `json:"unit"`
}

// Series is the samples of one side.
type Series struct {
	Values []float64
	// Blocks, in an interleaved run, gives the round of each value. Within a round, values pair in order.
	Blocks []int
	// Quiet, for a time or a throughput, has each value's quiet figures, or nil.
	Quiet []*run.Quiet
}

// Measurement is one benchmark in one unit, on each side that has it.
type Measurement struct {
	Key
	Sides map[string]*Series
	// Exact is set for a unit that is declared not to vary. Direction is +1 if more is better, -1 if less, and 0 if undeclared.
	Exact     bool
	Direction int
	// Stated, if set, is the change as an old table printed it; Clamped says that its figures are not the true ones.
	Stated  *float64
	Clamped bool
	// Unreached is set if every side runs the same code on the same data, and shares one sample.
	Unreached bool
	// nonFinite has, by label, a figure such as "NaN" that was left out of Sides.
	nonFinite map[string]string
}

// Add adds a sample to a side.
func (m *Measurement) Add(label string, value float64, block int, quiet *run.Quiet) {
	if finite(value) == nil {
		if m.nonFinite == nil {
			m.nonFinite = map[string]string{}
		}
		m.nonFinite[label] = fmt.Sprint(value)
		return
	}
	if m.Sides[label] == nil {
		m.Sides[label] = &Series{}
	}
	side := m.Sides[label]
	side.Values, side.Blocks, side.Quiet = append(side.Values, value), append(side.Blocks, block), append(side.Quiet, quiet)
}

// Input is everything that is compared. The first label is the baseline.
type Input struct {
	Labels       []string
	Interleaved  bool
	Measurements []*Measurement
	Warnings     []string
}

// alpha is the level of each paired test: an equal share of the false alarms.
func (in *Input) alpha() float64 {
	tests := 0
	for _, m := range in.Measurements {
		for _, label := range in.Labels[1:] {
			// Throughput is the time again, upside down.
			if base, side := m.Sides[in.Labels[0]], m.Sides[label]; base != nil && side != nil && !m.Unreached && !m.isExact(base, side) && m.Unit != run.UnitThroughput {
				if tests++; len(quietPairs(base, side)) > 0 {
					tests++
				}
			}
		}
	}
	return falseAlarmRate / float64(max(tests, 1))
}

// FewestRounds is how many rounds an interleaved comparison needs for a verdict, however great the change.
func (in *Input) FewestRounds() int { return fewestRounds(in.alpha()) }

// Row compares one side with the baseline.
type Row struct {
	Key
	Label   string   `json:"label"`
	Base    *float64 `json:"base"`
	Value   *float64 `json:"value"`
	Change  *float64 `json:"change"`
	P       *float64 `json:"p"`
	Verdict string   `json:"verdict"`

	BaseLow    *float64 `json:"base_low"`
	BaseHigh   *float64 `json:"base_high"`
	ValueLow   *float64 `json:"value_low"`
	ValueHigh  *float64 `json:"value_high"`
	ChangeLow  *float64 `json:"change_low"`
	ChangeHigh *float64 `json:"change_high"`
	BaseN      int      `json:"base_n"`
	N          int      `json:"n"`
	// HigherIsBetter is set for a rate, such as MB/s.
	HigherIsBetter bool `json:"higher_is_better"`
	// Clamped is set if a figure is ClampedTime, and stands for any longer time.
	Clamped bool   `json:"clamped,omitempty"`
	Note    string `json:"note,omitempty"`
	// Unreached is set if the row is the same because the change cannot reach its benchmark.
	Unreached bool `json:"unreached,omitempty"`
	// BaseNonFinite and ValueNonFinite are "NaN", "+Inf" or "-Inf" if a side reported that. Its figures are of its other samples.
	BaseNonFinite  string `json:"base_non_finite,omitempty"`
	ValueNonFinite string `json:"value_non_finite,omitempty"`
}

// Comparison is the outcome.
type Comparison struct {
	Run         *string  `json:"run,omitempty"`
	Labels      []string `json:"labels"`
	Interleaved bool     `json:"interleaved"`
	Threshold   float64  `json:"threshold"`
	// Verdict is the gravest of the rows': worse, then inconclusive, then better.
	Verdict  string `json:"verdict"`
	Rows     []Row  `json:"rows"`
	Geomeans []Row  `json:"geomeans"`
	// Explanations say why rows changed, where there are profiles of both sides.
	Explanations []Explanation `json:"explanations"`
	Warnings     []string      `json:"warnings"`
}

// Explanation lists what differs between the profiles of two sides.
type Explanation struct {
	Key
	Label   string   `json:"label"`
	Reasons []Reason `json:"reasons"`
}

// Reason is one difference: of kind "time", "allocation", "escape" or "inlining".
type Reason struct {
	Kind     string   `json:"kind"`
	Function string   `json:"function,omitempty"`
	File     string   `json:"file,omitempty"`
	Line     int      `json:"line,omitempty"`
	Base     *float64 `json:"base,omitempty"`
	Value    *float64 `json:"value,omitempty"`
	Text     string   `json:"text"`
}

// New compares each side with the first.
func New(in *Input, threshold float64) *Comparison {
	c := &Comparison{
		Labels: in.Labels, Interleaved: in.Interleaved, Threshold: threshold, Verdict: Same,
		Rows: []Row{}, Explanations: []Explanation{}, Warnings: append([]string{}, in.Warnings...),
	}
	alpha := in.alpha()
	for _, m := range in.Measurements {
		if len(in.Labels) == 1 {
			c.Rows = append(c.Rows, m.describe(in.Labels[0], nil, m.Sides[in.Labels[0]]))
			c.Verdict = Inconclusive
		}
		for _, label := range in.Labels[1:] {
			base, side := m.Sides[in.Labels[0]], m.Sides[label]
			row := m.describe(label, base, side)
			row.BaseNonFinite = m.nonFinite[in.Labels[0]]
			switch inBase, inSide := base != nil || row.BaseNonFinite != "", side != nil || row.ValueNonFinite != ""; {
			case !inBase && !inSide:
				continue
			case !inBase:
				row.Note = "not in " + in.Labels[0]
			case !inSide:
				row.Note = "not in " + label
			case base == nil || side == nil:
				row.Note = "only finite figures can be compared"
			case m.Unreached:
				row.Verdict, row.Unreached, row.Note = Same, true, "the change cannot reach it"
				row.Change, row.ChangeLow, row.ChangeHigh = new(0.0), new(0.0), new(0.0)
			default:
				if m.judge(&row, base, side, in.Interleaved, threshold, alpha); row.Verdict == Inconclusive && in.Interleaved {
					judgeQuiet(&row, base, side, threshold, alpha)
				}
				if odd := cmp.Or(row.BaseNonFinite, row.ValueNonFinite); odd != "" {
					row.Note = strings.TrimPrefix(row.Note+"; samples of "+odd+" are left out", "; ")
				}
			}
			c.Rows = append(c.Rows, row)
		}
	}
	withholdGainsWithErrors(c.Rows, in)
	gravity := []string{Same, Better, Inconclusive, Worse}
	for _, row := range c.Rows {
		if row.Compared() {
			c.Verdict = gravity[max(slices.Index(gravity, c.Verdict), slices.Index(gravity, row.Verdict))]
		}
	}
	c.Geomeans = geomeans(c.Rows)
	return c
}

// Compared reports whether the row has both sides.
func (r Row) Compared() bool { return r.Base != nil && r.Value != nil }
