// Package view turns a profile and a query into plain data for a renderer.
package view

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"github.com/hone/hone/internal/model/profile"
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

// prepare applies the query to a profile and, if there is a base, to that too.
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
	if q.NoInlines {
		filtered = filtered.WithoutInlines()
	}
	m := p.Metrics[metric]
	s := Summary{Metric: m.Name, Unit: m.Unit, Total: p.Total(metric), Warnings: append(append([]string{}, p.Warnings...), warnings...)}
	if note != "" {
		s.Warnings = append(s.Warnings, note)
	}
	if !q.IsZero() {
		s.Filtered = new(filtered.Total(metric))
	}
	if q.Relative {
		s.Total = filtered.Total(metric)
	}
	if base = cmp.Or(base, p.Base); base != nil {
		if before, s.BaseTotal, err = prepareBase(base, m, q); err != nil {
			return nil, nil, nil, err
		}
		s.Warnings = append(s.Warnings, base.Warnings...)
	}
	if q.CutShare == nil {
		q.CutShare = sync.OnceValue(func() float64 { return p.CutShare(metric) })
	}
	go q.CutShare()
	return &selection{filtered, metric, 1}, before, func() Summary {
		s.CutShare = q.CutShare()
		return s
	}, nil
}

func prepareBase(base *profile.Profile, m profile.Metric, q profile.Query) (*selection, *float64, error) {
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
	filtered, _, err := q.Lenient().Apply(base)
	if err != nil {
		return nil, nil, err
	}
	if q.NoInlines {
		filtered = filtered.WithoutInlines()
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

// Amount is one figure, and that of the base if there is one.
type Amount struct {
	Value float64  `json:"value"`
	Base  *float64 `json:"base_value,omitempty"`
}

// Change is the value less its base, if it has one.
func (a Amount) Change() float64 {
	if a.Base == nil {
		return a.Value
	}
	return a.Value - *a.Base
}

// Size is the larger magnitude of the two, so that what is gone still takes room in a picture.
func (a Amount) Size() float64 {
	if a.Base == nil {
		return math.Abs(a.Value)
	}
	return max(math.Abs(a.Value), math.Abs(*a.Base))
}

// Self is the flat cost.
func (c Cost) Self() Amount { return Amount{c.Flat, c.BaseFlat} }

// Whole is the cumulative cost.
func (c Cost) Whole() Amount { return Amount{c.Cum, c.BaseCum} }

// Whole is the total.
func (s Summary) Whole() Amount { return Amount{s.Total, s.BaseTotal} }

// sides is the main selection and then, if there is one, the base.
type sides []*selection

// pair holds a stored sum for each of the sides.
type pair [2]int64

func sidesOf(main, base *selection) sides {
	if base == nil {
		return sides{main}
	}
	return sides{main, base}
}

func (s sides) amount(sums pair) Amount {
	amount := Amount{Value: s[0].scale(sums[0])}
	if len(s) > 1 {
		amount.Base = new(s[1].scale(sums[1]))
	}
	return amount
}

func costOf(flat, cum Amount) Cost { return Cost{flat.Value, cum.Value, flat.Base, cum.Base} }

// compareAmounts puts the larger change first.
func compareAmounts(a, b Amount) int { return cmp.Compare(math.Abs(b.Change()), math.Abs(a.Change())) }
