package diagnose

import (
	"cmp"
	"errors"
	"slices"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/analysis/delta"
	"github.com/hone/hone/internal/app/results"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
)

// Changes adds to a comparison why its changed rows changed, where both sides were profiled.
func Changes(c *compare.Comparison, set *results.Set) error {
	var done []compare.Explanation
	for _, row := range c.Rows {
		explanation := compare.Explanation{Key: row.Key, Label: row.Label}
		explanation.Unit = ""
		isDone := func(other compare.Explanation) bool { return other.Key == explanation.Key && other.Label == row.Label }
		if row.Verdict != compare.Better && row.Verdict != compare.Worse || slices.ContainsFunc(done, isDone) {
			continue
		}
		done = append(done, explanation)
		before, err := sideOf(set.Variants[c.Labels[0]], row.Key)
		if err != nil {
			return err
		}
		after, err := sideOf(set.Variants[row.Label], row.Key)
		if err != nil {
			return err
		}
		if before == nil || after == nil {
			continue
		}
		// The paired change is a better guide to the second side's time than its own median.
		for _, timed := range c.Rows {
			if timed.Unit == run.UnitTime && timed.Change != nil && isDone(compare.Explanation{Key: withoutUnit(timed.Key), Label: timed.Label}) {
				after.Time = before.Time * (1 + *timed.Change)
			}
		}
		if explanation.Reasons = delta.Explain(*before, *after); len(explanation.Reasons) > 0 {
			c.Explanations = append(c.Explanations, explanation)
		}
	}
	return nil
}

func withoutUnit(key compare.Key) compare.Key {
	key.Unit = ""
	return key
}

// sideOf returns the findings of the target that a key names, or nil if it has no profiles.
func sideOf(variants []results.Variant, key compare.Key) (*delta.Side, error) {
	for _, v := range variants {
		for i := range v.Run.Targets {
			t := &v.Run.Targets[i]
			if t.Variant != v.Index || len(t.Profiles) == 0 || !v.Holds(t, key) {
				continue
			}
			target, model, err := Target(v.Run, t)
			return &delta.Side{Target: target, Model: model, Time: timeOf(target)}, err
		}
	}
	return nil, nil
}

func timeOf(t finding.Target) float64 {
	return finding.Value(cmp.Or(t.Measured[run.UnitTime], t.Measured[run.UnitCPUTime], t.Measured[run.UnitRequestCPU], t.Measured[run.UnitUser]))
}

// Since says what differs from a base in each target that both reports have. Two lone targets count as the same one.
func Since(base, report *finding.Report) (changes []compare.Explanation, err error) {
	for _, after := range report.Targets {
		i := slices.IndexFunc(base.Targets, func(t finding.Target) bool {
			return t.Package == after.Package && t.Name == after.Name && t.Procs == after.Procs || len(base.Targets)+len(report.Targets) == 2
		})
		if i < 0 {
			continue
		}
		before := base.Targets[i]
		if err := input.CheckComparable(before.Per, after.Per); err != nil {
			return nil, err
		}
		// One checkout cannot have the text of two versions, and lines are matched by their text.
		if slices.ContainsFunc(slices.Concat(before.Findings, after.Findings), func(f finding.Finding) bool { return f.File != "" && f.Source == "" }) {
			before.Findings, after.Findings = byFunction(before.Findings), byFunction(after.Findings)
		}
		reasons := delta.Explain(delta.Side{Target: before, Model: program.New(nil), Time: timeOf(before)}, delta.Side{Target: after, Model: program.New(nil), Time: timeOf(after)})
		changes = append(changes, compare.Explanation{Key: compare.Key{Package: after.Package, Name: after.Name, Procs: after.Procs}, Reasons: append([]compare.Reason{}, reasons...)})
	}
	if changes == nil {
		return nil, errors.New("the base has no benchmark or program in common with the rest")
	}
	return changes, nil
}

func byFunction(findings []finding.Finding) []finding.Finding {
	lines := finding.ByLine(findings)
	for i := range lines {
		lines[i].Source = symbol.Brief(lines[i].Function)
	}
	return lines
}
