package diagnose

import (
	"slices"

	"github.com/hone/hone/internal/compare"
	"github.com/hone/hone/internal/delta"
	"github.com/hone/hone/internal/results"
	"github.com/hone/hone/internal/run"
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
			target, code, err := Target(v.Run, t)
			side := &delta.Side{Target: target, Code: code}
			for _, unit := range []string{run.UnitTime, run.UnitCPUTime, run.UnitRequestCPU, run.UnitUser} {
				if side.Time == 0 {
					side.Time = t.Measured[unit]
				}
			}
			return side, err
		}
	}
	return nil, nil
}
