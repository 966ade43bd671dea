package render

import (
	"github.com/hone/hone/internal/analysis/compare"
)

// Verdicts is a comparison in the words of the text, for a front that lays it out itself.
type Verdicts struct {
	Headlines []string `json:"headlines"`
	Base      string   `json:"base"`
	// Reach is the change at either end of a chart of these rows.
	Reach        float64              `json:"reach"`
	Threshold    float64              `json:"threshold"`
	Sections     []VerdictSection     `json:"sections"`
	Explanations []VerdictExplanation `json:"explanations"`
	Warnings     []string             `json:"warnings"`
}

// VerdictSection is the rows of one side, package and unit.
type VerdictSection struct {
	Title string       `json:"title"`
	Unit  string       `json:"unit"`
	Label string       `json:"label"`
	Rows  []VerdictRow `json:"rows"`
}

// VerdictRow is one row. Its gains are changes with their signs turned so that more is better.
type VerdictRow struct {
	Verdict  string   `json:"verdict"`
	Name     string   `json:"name"`
	Base     string   `json:"base"`
	Value    string   `json:"value"`
	Change   string   `json:"change"`
	Interval string   `json:"interval"`
	Evidence string   `json:"evidence"`
	Note     string   `json:"note"`
	Gain     *float64 `json:"gain"`
	GainFrom *float64 `json:"gain_from"`
	GainTo   *float64 `json:"gain_to"`
}

// VerdictExplanation says why one benchmark changed.
type VerdictExplanation struct {
	Title   string   `json:"title"`
	Reasons []string `json:"reasons"`
}

// NewVerdicts words a comparison.
func NewVerdicts(c *compare.Comparison) Verdicts {
	all := sections(c)
	v := Verdicts{
		Headlines: []string{}, Base: c.Labels[0], Reach: chartReach(all, c.Threshold), Threshold: c.Threshold,
		Sections: []VerdictSection{}, Explanations: []VerdictExplanation{}, Warnings: c.Warnings,
	}
	for _, label := range c.Labels[1:] {
		v.Headlines = append(v.Headlines, verdictLine(c, label))
	}
	for _, s := range all {
		worded := VerdictSection{Title: s.title, Unit: s.unit, Label: s.label}
		for _, row := range s.rows {
			texts := comparisonCells(row)
			r := VerdictRow{Verdict: texts[0], Name: texts[1], Base: texts[2], Value: texts[3], Change: texts[4], Interval: texts[5], Evidence: texts[6], Note: row.Note}
			if row.Change != nil {
				r.Gain = new(gain(row, *row.Change))
			} else if row.Compared() && *row.Value != *row.Base {
				r.Gain = new(gain(row, v.Reach))
			}
			if r.Interval != "" {
				r.GainFrom, r.GainTo = new(gain(row, *row.ChangeLow)), new(gain(row, *row.ChangeHigh))
			}
			worded.Rows = append(worded.Rows, r)
		}
		v.Sections = append(v.Sections, worded)
	}
	for _, e := range c.Explanations {
		worded := VerdictExplanation{Title: explanationTitle(c, e)}
		for _, reason := range e.Reasons {
			worded.Reasons = append(worded.Reasons, reasonText(reason))
		}
		v.Explanations = append(v.Explanations, worded)
	}
	return v
}
