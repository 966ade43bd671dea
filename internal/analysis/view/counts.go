package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/units"
)

// LineCounts says how often a line ran, for each of whatever the profile's figures are per.
type LineCounts struct {
	Kind   count.Kind `json:"kind"`
	Times  float64    `json:"times"`
	Passes float64    `json:"passes,omitempty"`
	Text   string     `json:"text"`
}

// tallied is one site, with its counts added up over the targets as their costs are.
type tallied struct {
	*count.Site
	times, passes, early float64
	targets              int
}

// AddCounts puts beside each line what probes saw of it in the listing's targets.
func (l *Listing) AddCounts(targets []*count.Counts, q profile.Query) {
	for i := range l.Functions {
		f := &l.Functions[i]
		if !f.Found || f.GoFile != "" || f.BaseCum != nil {
			continue
		}
		sites := talliedIn(targets, f.File, f.Lines[0].Line, f.Lines[len(f.Lines)-1].Line)
		for j := range f.Lines {
			site := chosenOn(sites, f.Lines[j].Line)
			if site == nil {
				continue
			}
			var each float64
			if l.Metric == "cpu" && q.IsZero() {
				each = f.costOf(site) * units.Nanoseconds(l.Unit)
			}
			f.Lines[j].Counts = &LineCounts{site.Kind, site.times, site.passes, site.text(sites, each)}
		}
	}
}

func talliedIn(targets []*count.Counts, file string, first, last int) (sites []*tallied) {
	byPlace := map[count.Place]*tallied{}
	for _, counts := range targets {
		for _, site := range counts.Sites {
			if site.File != file || site.Line < first || site.Line > last {
				continue
			}
			if byPlace[site.Place] == nil {
				byPlace[site.Place] = &tallied{Site: site}
				sites = append(sites, byPlace[site.Place])
			}
			t := byPlace[site.Place]
			t.times, t.passes, t.early = t.times+counts.PerOperation(site.Times), t.passes+counts.PerOperation(site.Passes), t.early+counts.PerOperation(site.Early)
			t.targets++
		}
	}
	return sites
}

func chosenOn(sites []*tallied, line int) *tallied {
	for _, kind := range []count.Kind{count.Loop, count.Function, count.Block, count.Call} {
		if i := slices.IndexFunc(sites, func(t *tallied) bool {
			return t.Line == line && t.Kind == kind && (t.IsBranch || kind != count.Block && t.times > 0)
		}); i >= 0 {
			return sites[i]
		}
	}
	return nil
}

// costOf is that of one pass or call, or 0 where the lines' costs do not give it.
func (f *ListedFunction) costOf(site *tallied) (cost float64) {
	if site.Kind == count.Function && site.Line == f.Lines[0].Line {
		return f.Cum / site.times
	}
	for _, line := range f.Lines {
		if site.Line <= line.Line && line.Line <= site.LastLine {
			cost += line.Cum
		}
	}
	// With recursion, several lines have the same sample.
	const rounding = 1.001
	if site.Kind != count.Loop || site.passes == 0 || cost > f.Cum*rounding {
		return 0
	}
	return cost / site.passes
}

func (t *tallied) text(all []*tallied, each float64) string {
	var parts []string
	note := func(applies bool, format string, args ...any) {
		if applies {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	switch t.Kind {
	case count.Block:
		note(t.times == 0, "never taken")
		note(t.times > 0, "taken %s", units.Count(t.times, "time"))
	case count.Loop:
		passes, function := units.Count(t.passes/t.times, "pass"), t
		for _, outer := range all {
			if outer.Kind == count.Function && outer.Line <= t.Line && t.LastLine <= outer.LastLine {
				function = outer
			}
		}
		note(function.times == t.times, "%s a call", passes)
		note(function.times != t.times, "%s of %s", units.Count(t.times, "run"), passes)
	default:
		note(true, "%s", units.Count(t.times, "call"))
	}
	note(each > 0, "%s each", units.Duration(each))
	note(t.early > 0, "%s end early", units.Percent(t.early/t.times))
	if t.targets == 1 {
		note(t.Each.Accumulates(), "growing to %s", units.Number(float64(t.Each.Max)))
		note(t.Inputs.Each() >= 2 && len(t.Operands) > 0, "each input %s", units.Count(t.Inputs.Each(), "time"))
		if i := slices.IndexFunc(t.Operands, func(v count.Value) bool { return v.Measure == count.Text || v.Measure == count.List }); i >= 0 && t.Kind != count.Loop {
			note(true, "length %s", units.Number(t.Operands[i].Size.Mean()))
		}
	}
	return strings.Join(parts, ", ")
}
