// Package view turns a profile and a query into plain data for a renderer.
package view

import (
	"fmt"

	"github.com/hone/hone/internal/profile"
)

// Summary is what every view says about the profile behind it.
type Summary struct {
	Metric string `json:"metric"`
	Unit   string `json:"unit"`
	// Total is taken before filters, as in pprof, so that shares stay comparable.
	Total     float64  `json:"total"`
	BaseTotal *float64 `json:"base_total,omitempty"`
	// Filtered is what the filters left, if there were any.
	Filtered *float64 `json:"filtered_total,omitempty"`
	// CutShare is the share of the total whose stacks were cut short.
	CutShare float64  `json:"cut_share"`
	Warnings []string `json:"warnings"`
}

// selection is a filtered profile and the one metric that a view shows.
type selection struct {
	*profile.Profile
	metric int
	// factor converts a base profile's unit of time to the main profile's.
	factor float64
}

func (s *selection) scale(value int64) float64 {
	return s.Metrics[s.metric].Scale(value) * s.factor
}

// prepare applies the query to a profile and, if base is not nil, to that too.
// Call the returned function for the summary once the view's own work is done:
// part of it is computed meanwhile.
func prepare(p, base *profile.Profile, q profile.Query) (main, before *selection, summary func() Summary, err error) {
	metric, note, err := p.ChooseMetric(q.Metric)
	if err != nil {
		return nil, nil, nil, err
	}
	filtered, warnings, err := q.Apply(p)
	if err != nil {
		return nil, nil, nil, err
	}
	m := p.Metrics[metric]
	s := Summary{Metric: m.Name, Unit: m.Unit, Total: p.Total(metric), Warnings: append([]string{}, warnings...)}
	if note != "" {
		s.Warnings = append(s.Warnings, note)
	}
	if !q.IsZero() {
		s.Filtered = new(filtered.Total(metric))
	}
	if base != nil {
		if before, s.BaseTotal, err = prepareBase(base, m, q.Filter); err != nil {
			return nil, nil, nil, err
		}
	}
	cut := make(chan float64, 1)
	go func() { cut <- p.CutShare(metric) }()
	return &selection{filtered, metric, 1}, before, func() Summary {
		s.CutShare = <-cut
		return s
	}, nil
}

func prepareBase(base *profile.Profile, m profile.Metric, filter profile.Filter) (*selection, *float64, error) {
	metric := base.MetricIndex(m.Name)
	if metric < 0 {
		return nil, nil, fmt.Errorf("the base has no metric %q, only %s", m.Name, base.MetricNames())
	}
	factor := 1.0
	if other := base.Metrics[metric]; other.Unit != m.Unit {
		if other.Nanoseconds()*m.Nanoseconds() == 0 {
			return nil, nil, fmt.Errorf("the base measures %s in %s, not in %s", m.Name, other.Unit, m.Unit)
		}
		factor = other.Nanoseconds() / m.Nanoseconds()
	}
	// A name that only the newer profile has is no mistake in the base.
	filtered, _, err := filter.Lenient().Apply(base)
	if err != nil {
		return nil, nil, err
	}
	return &selection{filtered, metric, factor}, new(base.Total(metric) * factor), nil
}

// Cost is what was spent in something itself (flat), and in it and all that it calls (cum).
type Cost struct {
	Flat     float64  `json:"flat"`
	Cum      float64  `json:"cum"`
	BaseFlat *float64 `json:"base_flat,omitempty"`
	BaseCum  *float64 `json:"base_cum,omitempty"`
}

// against returns c with the figures of a base beside its own.
func (c Cost) against(base Cost) Cost {
	c.BaseFlat, c.BaseCum = &base.Flat, &base.Cum
	return c
}

// change is the cost less its base, if it has one.
func (c Cost) change() (flat, cum float64) {
	if c.BaseFlat == nil {
		return c.Flat, c.Cum
	}
	return c.Flat - *c.BaseFlat, c.Cum - *c.BaseCum
}
