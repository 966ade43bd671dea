package web

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/analysis/delta"
	"github.com/hone/hone/internal/app/diagnose"
	"github.com/hone/hone/internal/app/results"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/finding"
)

type comparisonAnswer struct {
	// Unjudged says why there are no verdicts; the profiles may still be compared.
	Unjudged string `json:"unjudged,omitempty"`
	*render.Verdicts
}

// comparison is hone compare of the base and the source.
func (s *Site) comparison(params url.Values) (any, error) {
	var sides []storedRun
	for _, name := range []string{"base", "src"} {
		o, err := s.resolve(params.Get(name))
		if err != nil {
			return nil, err
		}
		if len(o.runs) != 1 || len(o.files) > 0 {
			return comparisonAnswer{Unjudged: "a verdict needs the timings of two stored runs, and a profile has none"}, nil
		}
		sides = append(sides, o.runs[0])
	}
	set, threshold := results.NewSet(), compare.DefaultThreshold
	switch first, second := sides[0], sides[1]; {
	case first.Number != second.Number:
		set.AddVariant(first.Run, first.variant, first.title())
		set.AddVariant(second.Run, second.variant, second.title())
		set.WarnOfBuilds(first.Run, second.Run)
	case first.variant == second.variant:
		return comparisonAnswer{Unjudged: "both sides are of one measurement, so there are no timings to compare"}, nil
	default:
		// A verdict allows for how many were asked for, so the run is judged whole, as in the terminal.
		set.AddVariant(first.Run, first.variant, first.Variants[first.variant].Label)
		for i, variant := range first.Variants {
			if i != first.variant {
				set.AddVariant(first.Run, i, variant.Label)
			}
		}
		set.Interleaved, threshold = first.Run, *cmp.Or(first.Threshold, &threshold)
	}
	c, unjudged := set.Judge(results.Layout{}, threshold)
	if unjudged != nil {
		return comparisonAnswer{Unjudged: unjudged.Error()}, nil //nolint:nilerr // The page shows it, beside the profiles' difference.
	}
	if err := diagnose.Changes(c, set); err != nil {
		c.Warnings = append(c.Warnings, "The changes are not explained: "+err.Error())
	}
	if s.NoSource {
		// Their reasons quote lines.
		c.Explanations = nil
	}
	return comparisonAnswer{Verdicts: new(render.NewVerdicts(c))}, nil
}

type changesAnswer struct {
	Unexplained string `json:"unexplained,omitempty"`
	Came        []card `json:"came"`
	Went        []card `json:"went"`
}

// changes gives the findings that matter on one side, and that the other lacks altogether.
// One that only rose above the noise, or sank below it, is no news.
func (s *Site) changes(params url.Values) (any, error) {
	answer := changesAnswer{Came: []card{}, Went: []card{}}
	baseParams, err := s.asBase(params)
	if err != nil {
		return nil, err
	}
	if baseParams.Get("target") != params.Get("target") && !s.mayBeRenamed(baseParams) && !s.mayBeRenamed(params) {
		answer.Unexplained = fmt.Sprintf("%s and %s measured different things", params.Get("base"), params.Get("src"))
		return answer, nil
	}
	var sides [2]finding.Target
	for i, side := range []url.Values{baseParams, params} {
		if _, t, _ := s.chosenTarget(side); t.Label != "" && len(t.Metrics) == 0 {
			answer.Unexplained = side.Get("src") + " has no profile of " + t.Label
			return answer, nil
		}
		report, unexplained := s.report(with(side, "metric", ""))
		if unexplained != nil {
			answer.Unexplained = unexplained.Error()
			return answer, nil //nolint:nilerr // The page shows it, beside the verdicts.
		}
		sides[i] = report.Targets[0]
	}
	if unlike := input.CheckComparable(sides[0].Per, sides[1].Per); unlike != nil {
		answer.Unexplained = unlike.Error()
		return answer, nil //nolint:nilerr // As above.
	}
	answer.Went, answer.Came = onlyIn(sides[0], sides[1]), onlyIn(sides[1], sides[0])
	return answer, nil
}

// mayBeRenamed reports whether the state's target is a file or a server, whose name does not say what code it ran.
func (s *Site) mayBeRenamed(params url.Values) bool {
	o, _ := s.resolve(params.Get("src"))
	return !slices.ContainsFunc(o.runs, func(r storedRun) bool { return !r.Variants[r.variant].Foreign })
}

func onlyIn(t, other finding.Target) []card {
	cards, ids := []card{}, cardIDs(t)
	for _, list := range render.Word(t, len(t.Findings)).Lists {
		for _, f := range list.Findings {
			if !list.Folded && delta.Absent(f.Finding, t, other) {
				cards = append(cards, cardOf(f, ids))
			}
		}
	}
	return cards
}
