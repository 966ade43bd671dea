package web

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

// outline is what there is to choose from in some origins.
type outline struct {
	Title string `json:"title"`
	// Run is set if they are one stored run.
	Run      string   `json:"run,omitempty"`
	Variants []choice `json:"variants"`
	Targets  []target `json:"targets"`
	// Usual is the target to show when none is asked for.
	Usual string `json:"usual"`
}

type choice struct {
	ID    string `json:"id"`
	Label string `json:"label"`
}

// target is a benchmark, program or server, or all the files together. Its usual metric comes first.
type target struct {
	choice
	Package string   `json:"package"`
	Metrics []metric `json:"metrics"`
	// note says why the usual metric is not the file's default.
	note string
}

type metric struct {
	choice
	// stored and role choose one of a run's profiles, and column one of the sample types in it.
	stored, role, column string
}

var metricLabels = map[string]string{
	"cpu": "CPU time", "samples": "Samples", "alloc_space": "Bytes allocated", "alloc_objects": "Allocations",
	"inuse_space": "Bytes in use", "inuse_objects": "Objects in use", "goroutine": "Goroutines", "goroutines": "Goroutines",
	"held_space": "Bytes held", "held_objects": "Objects held", "wall": "Elapsed time", "slow_wall": "Elapsed time in the slowest 1%", "waits": "Waits and system calls",
	"delay": "Time waiting", "contentions": "Waits",
	"block": "Time blocked", "block/contentions": "Times blocked", "mutex": "Time waiting for locks", "mutex/contentions": "Waits for locks",
}

func targetID(t *run.Target) string { return strings.TrimPrefix(t.Package+"."+t.FullName(), ".") }

// targetOf lists the metrics of a stored target, at one moment if a role is given.
func targetOf(t *run.Target, role string) target {
	listed := target{choice: choice{targetID(t), t.Name}, Package: t.Package, Metrics: []metric{}}
	for _, artifact := range t.Profiles {
		if role != "" && role != artifact.Role {
			continue
		}
		// Go puts the counts first, and the sizes and times after.
		for _, column := range slices.Backward(artifact.Metrics) {
			m := metric{choice{ID: column}, column, artifact.Role, column}
			if artifact.Kind == run.ProfileBlock || artifact.Kind == run.ProfileMutex {
				m.ID, m.stored = strings.TrimSuffix(artifact.Kind+"/"+column, "/delay"), artifact.Kind
			}
			if m.Label = cmp.Or(metricLabels[m.ID], m.ID); artifact.Role != run.RoleWindow {
				m.Label += " at the " + artifact.Role
			}
			if slices.ContainsFunc(listed.Metrics, func(other metric) bool { return other.ID == m.ID }) {
				m.ID += ":" + artifact.Role
			}
			listed.Metrics = append(listed.Metrics, m)
		}
	}
	return listed
}

// targetOfFiles offers every metric that any file has, so that a CPU and a heap profile can be open together.
func targetOfFiles(o origins) target {
	t := target{choice: choice{Label: o.title()}, Metrics: []metric{}}
	add := func(name string) {
		if !slices.ContainsFunc(t.Metrics, func(m metric) bool { return m.ID == name }) {
			t.Metrics = append(t.Metrics, metric{choice: choice{name, cmp.Or(metricLabels[name], name)}, column: name})
		}
	}
	for i, f := range o.files {
		usual, note, _ := f.profile.ChooseMetric("")
		if add(f.profile.Metrics[usual].Name); i == 0 {
			t.note = note
		}
		for _, m := range slices.Backward(f.profile.Metrics) {
			add(m.Name)
		}
	}
	return t
}

// metric finds a metric by its ID, or by any name that --metric takes.
func (t target) metric(name string) (metric, bool) {
	i := slices.IndexFunc(t.Metrics, func(m metric) bool { return m.ID == name })
	if i < 0 {
		i = slices.IndexFunc(t.Metrics, func(m metric) bool {
			alone := profile.Profile{Metrics: []profile.Metric{{Name: m.column}}}
			return m.column == name || m.stored == "" && alone.MetricIndex(name) == 0
		})
	}
	if i < 0 {
		return metric{}, false
	}
	return t.Metrics[i], true
}

func (s *Site) outline(params url.Values) (any, error) {
	o, err := s.outlineOf(params.Get("src"))
	if err == nil {
		o.Usual = s.usualTarget(params, o)
	}
	return o, err
}

// usualTarget is the first that has a profile, or with a base the one of those that changed most.
func (s *Site) usualTarget(params url.Values, o *outline) string {
	// A side that does not open has no targets here, and is reported where it is shown.
	after, _ := s.resolve(params.Get("src"))
	before, _ := s.resolve(params.Get("base"))
	score := func(t target) []float64 {
		old, profiled := before.target(t.ID), float64(min(len(t.Metrics), 1))
		if old == nil {
			return []float64{0, profiled}
		}
		return []float64{1, profiled, changeOf(figuresOf(old), figuresOf(after.target(t.ID)))}
	}
	return slices.MaxFunc(o.Targets, func(a, b target) int { return slices.Compare(score(a), score(b)) }).ID
}

// changeOf is the size of the change in the leading figure, from 0 to 1.
func changeOf(before, after map[string]float64) float64 {
	for _, unit := range run.SortUnits(slices.Collect(maps.Keys(after))) {
		if old := before[unit]; old > 0 {
			return math.Abs(after[unit]-old) / max(after[unit], old)
		}
	}
	return 0
}

func (s *Site) outlineOf(ids string) (*outline, error) {
	o, err := s.resolve(ids)
	if err != nil {
		return nil, err
	}
	// --bench is about the run that the command line named.
	loader := s.Loader
	if !o.given {
		loader.Bench = ""
	}
	out := &outline{Title: o.title(), Variants: []choice{}, Targets: []target{}}
	for _, r := range o.runs {
		targets, err := loader.Targets(r.Run)
		if err != nil {
			return nil, err
		}
		for _, t := range targets {
			listed := targetOf(t, r.role)
			if slices.ContainsFunc(targets, func(other *run.Target) bool { return other.Name == t.Name && other.Procs != t.Procs }) {
				listed.Label += " (" + units.Count(float64(t.Procs), "CPU") + ")"
			}
			if _, known := out.target(listed.ID); t.Variant == r.variant && !known {
				out.Targets = append(out.Targets, listed)
			}
		}
	}
	if len(o.runs) == 0 {
		out.Targets = []target{targetOfFiles(o)}
	}
	if len(o.runs) == 1 && len(o.files) == 0 {
		r := o.runs[0]
		out.Run = r.Ref()
		for r.variant = range r.Variants {
			out.Variants = append(out.Variants, choice{r.id(), r.Variants[r.variant].Label})
		}
	}
	if len(out.Targets) == 0 {
		return nil, fmt.Errorf("%s measured nothing", out.Title)
	}
	return out, nil
}

func (o *outline) target(id string) (target, bool) {
	if i := slices.IndexFunc(o.Targets, func(t target) bool { return t.ID == id }); i >= 0 {
		return o.Targets[i], true
	}
	return target{}, false
}

// first returns the usual target if it has a metric, or else the first that has. With no name any metric will do.
// The ID is empty if none has a profile.
func (o *outline) first(name, usual string) (t target, metricID string, err error) {
	var names []string
	preferred, _ := o.target(usual)
	for _, t := range append([]target{preferred}, o.Targets...) {
		if m, ok := t.metric(name); ok && name != "" {
			return t, m.ID, nil
		} else if name == "" && len(t.Metrics) > 0 {
			return t, t.Metrics[0].ID, nil
		}
		for _, m := range t.Metrics {
			names = append(names, m.ID)
		}
	}
	if slices.Sort(names); name != "" {
		err = fmt.Errorf("%s has no metric %q; choose one of: %s", o.Title, name, strings.Join(slices.Compact(names), ", "))
	}
	return o.Targets[0], "", err
}

// filters says which of the filters match nothing, for the page to say above any view.
func (s *Site) filters(params url.Values) (any, error) {
	sub, q, err := s.selected(params)
	if err != nil {
		return nil, err
	}
	_, warnings, err := q.Apply(sub.profile)
	return map[string][]string{"warnings": append([]string{}, warnings...)}, err
}

// label is one value of a label, and the --tag filter that selects it.
type label struct {
	profile.Tag
	Filter string  `json:"filter"`
	Value  float64 `json:"value"`
}

// labels ignores the filters, so that one label can be exchanged for another.
func (s *Site) labels(params url.Values) (any, error) {
	const mostValues = 40
	sub, q, err := s.selected(params)
	if err != nil {
		return nil, err
	}
	tags, err := view.NewTags(sub.profile, sub.base, profile.Query{Metric: q.Metric, Limit: mostValues})
	if err != nil {
		return nil, err
	}
	labels := []label{}
	for _, key := range tags.Keys {
		for _, value := range key.Values {
			if value.Size() > 0 && key.Key != profile.BaseLabel {
				labels = append(labels, label{value.Tag, value.Filter(), value.Value})
			}
		}
	}
	return struct {
		summary
		Labels []label `json:"labels"`
	}{sub.summary(tags.Summary), labels}, nil
}
