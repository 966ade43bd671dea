package diagnose

import (
	"slices"

	"github.com/hone/hone/internal/analysis/outlook"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
)

// withScaling adds to a target how its time grows with its size. That takes the findings of others in the run, so each is explained only once.
func withScaling(all []run.Target, explain func(*run.Target) (finding.Target, error)) func(*run.Target) (finding.Target, error) {
	families, explained := outlook.FamiliesOf(all), map[*run.Target]finding.Target{}
	once := func(t *run.Target) (target finding.Target, err error) {
		target, isKnown := explained[t]
		if !isKnown {
			target, err = explain(t)
			explained[t] = target
		}
		target.Findings = slices.Clone(target.Findings)
		return target, err
	}
	return func(t *run.Target) (finding.Target, error) {
		target, err := once(t)
		fit, ok := families.Fit(t)
		if err != nil || !ok {
			return target, err
		}
		var ends [2]finding.Target
		for i, end := range []*run.Target{fit.Small, fit.Large} {
			if fit.IsSteep {
				if ends[i], err = once(end); err != nil {
					return target, err
				}
			}
		}
		fit.Tell(&target, ends[0].Findings, ends[1].Findings)
		return target, nil
	}
}
