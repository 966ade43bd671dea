package profile

import (
	"slices"
	"strings"
)

// Metrics of a heap profile that add up over time, and those that describe one moment.
var (
	AllocatedMetrics = []string{"alloc_objects", "alloc_space"}
	InUseMetrics     = []string{"inuse_objects", "inuse_space"}
)

// Only returns a profile with just the named metrics, and without the samples that have none of them.
func (p *Profile) Only(names ...string) *Profile {
	narrowed := *p
	narrowed.Metrics, narrowed.Values, narrowed.DefaultMetric = nil, nil, ""
	for i, metric := range p.Metrics {
		if slices.Contains(names, metric.Name) {
			narrowed.Metrics, narrowed.Values = append(narrowed.Metrics, metric), append(narrowed.Values, p.Values[i])
		}
	}
	return narrowed.withoutEmpty()
}

func (p *Profile) withoutEmpty() *Profile {
	return p.Select(func(s int) ([]uint32, bool) {
		return p.Stacks.Row(s), slices.ContainsFunc(p.Values, func(values []int64) bool { return values[s] > 0 })
	})
}

// Scaled returns a profile with the named metrics multiplied by a factor, or all of them if none is named.
func (p *Profile) Scaled(factor float64, names ...string) *Profile {
	scaled := *p
	scaled.Values = slices.Clone(p.Values)
	for m, metric := range p.Metrics {
		if names == nil || slices.Contains(names, metric.Name) {
			scaled.Values[m] = make([]int64, p.Len())
			for s, value := range p.Values[m] {
				scaled.Values[m][s] = int64(float64(value) * factor)
			}
		}
	}
	return &scaled
}

// Since returns what a cumulative profile has gained. It is false if anything
// shrank by much, which means that the process was restarted in between.
func Since(before, after *Profile) (gained *Profile, ok bool) {
	difference, err := Merge(after, before.Scaled(-1))
	if err != nil {
		return nil, false
	}
	last := len(difference.Metrics) - 1
	var lost float64
	for _, value := range difference.Values[last] {
		lost -= float64(min(value, 0))
	}
	return difference.withoutEmpty(), lost <= 0.05*before.Total(len(before.Metrics)-1)
}

// WithoutProfiler drops the samples that are the cost of profiling itself.
func (p *Profile) WithoutProfiler(prefixes ...string) *Profile {
	own := make([]bool, len(p.Locations))
	for l := range own {
		own[l] = slices.ContainsFunc(p.Frames.Row(l), func(f Frame) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(p.Functions[f.Function].Name, prefix) })
		})
	}
	return p.Select(func(s int) ([]uint32, bool) {
		return p.Stacks.Row(s), !slices.ContainsFunc(p.Stacks.Row(s), func(l uint32) bool { return own[l] })
	})
}

// Labelled returns a profile whose samples each have one more label, where textOf gives one.
func (p *Profile) Labelled(key string, textOf func(sample int) string) *Profile {
	labelled := *p
	labelled.Strings, labelled.Labels = append(slices.Clone(p.Strings), key), Rows[Label]{}
	indexes := map[string]uint32{}
	for s := range p.Len() {
		labelled.Labels.Items = append(labelled.Labels.Items, p.Labels.Row(s)...)
		text := textOf(s)
		if text == "" {
			labelled.Labels.Add()
			continue
		}
		if indexes[text] == 0 {
			indexes[text] = uint32(len(labelled.Strings))
			labelled.Strings = append(labelled.Strings, text)
		}
		labelled.Labels.Add(Label{Key: uint32(len(p.Strings)), Text: indexes[text]})
	}
	return &labelled
}

// WithFiles returns a profile with each function's file renamed.
func (p *Profile) WithFiles(rename func(string) string) *Profile {
	renamed := *p
	renamed.Functions, renamed.Wall = slices.Clone(p.Functions), p.Wall.WithFiles(rename)
	for i := range renamed.Functions {
		renamed.Functions[i].File = rename(renamed.Functions[i].File)
	}
	return &renamed
}
