package capture

import (
	"slices"
	"strings"

	"github.com/hone/hone/internal/profile"
	"github.com/hone/hone/internal/run"
	"github.com/hone/hone/internal/symbol"
)

// Metrics of a heap profile that add up over time, and those that describe one moment.
var (
	AllocatedMetrics = []string{"alloc_objects", "alloc_space"}
	InUseMetrics     = []string{"inuse_objects", "inuse_space"}
)

// Only returns a profile with just the named metrics, and without the samples that have none of them.
func Only(p *profile.Profile, names ...string) *profile.Profile {
	narrowed := *p
	narrowed.Metrics, narrowed.Values, narrowed.DefaultMetric = nil, nil, ""
	for i, metric := range p.Metrics {
		if slices.Contains(names, metric.Name) {
			narrowed.Metrics, narrowed.Values = append(narrowed.Metrics, metric), append(narrowed.Values, p.Values[i])
		}
	}
	return withoutEmpty(&narrowed)
}

func withoutEmpty(p *profile.Profile) *profile.Profile {
	return p.Select(func(s int) ([]uint32, bool) {
		return p.Stacks.Row(s), slices.ContainsFunc(p.Values, func(values []int64) bool { return values[s] > 0 })
	})
}

// Scaled returns a profile with the named metrics multiplied by a factor, or all of them if none is named.
func Scaled(p *profile.Profile, factor float64, names ...string) *profile.Profile {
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
func Since(before, after *profile.Profile) (gained *profile.Profile, ok bool) {
	difference, err := profile.Merge(after, Scaled(before, -1))
	if err != nil {
		return nil, false
	}
	last := len(difference.Metrics) - 1
	var lost float64
	for _, value := range difference.Values[last] {
		lost -= float64(min(value, 0))
	}
	return withoutEmpty(difference), lost <= 0.05*before.Total(len(before.Metrics)-1)
}

// WithoutProfiler drops the samples that are the cost of profiling itself.
func WithoutProfiler(p *profile.Profile, prefixes ...string) *profile.Profile {
	own := make([]bool, len(p.Locations))
	for l := range own {
		own[l] = slices.ContainsFunc(p.Frames.Row(l), func(f profile.Frame) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(p.Functions[f.Function].Name, prefix) })
		})
	}
	return p.Select(func(s int) ([]uint32, bool) {
		return p.Stacks.Row(s), !slices.ContainsFunc(p.Stacks.Row(s), func(l uint32) bool { return own[l] })
	})
}

// Labelled returns a profile whose samples each have one more label, where textOf gives one.
func Labelled(p *profile.Profile, key string, textOf func(sample int) string) *profile.Profile {
	labelled := *p
	labelled.Strings, labelled.Labels = append(slices.Clone(p.Strings), key), profile.Rows[profile.Label]{}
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
		labelled.Labels.Add(profile.Label{Key: uint32(len(p.Strings)), Text: indexes[text]})
	}
	return &labelled
}

// DirectAllocator stands for the allocator where a heap stack has no frame of the runtime's:
// Go 1.27 calls it directly for new objects, and the profiler omits that frame.
const DirectAllocator = "runtime.newobject"

// WithAllocatorLabels moves the runtime's frames off the stacks of a heap profile, as Go
// does, but keeps the one that was called in a label.
func WithAllocatorLabels(p *profile.Profile) *profile.Profile {
	outermost := func(location uint32) string {
		if frames := p.Frames.Row(int(location)); len(frames) > 0 {
			return p.Functions[frames[len(frames)-1].Function].Name
		}
		return ""
	}
	depthOf := func(s int) int {
		return max(slices.IndexFunc(p.Stacks.Row(s), func(l uint32) bool { return !symbol.IsRuntime(outermost(l)) }), 0)
	}
	return Labelled(p, run.AllocatorLabel, func(s int) string {
		if depth := depthOf(s); depth > 0 {
			return outermost(p.Stacks.Row(s)[depth-1])
		}
		return DirectAllocator
	}).Select(func(s int) ([]uint32, bool) { return p.Stacks.Row(s)[depthOf(s):], true })
}

// WithFiles returns a profile with each function's file renamed.
func WithFiles(p *profile.Profile, rename func(string) string) *profile.Profile {
	renamed := *p
	renamed.Functions = slices.Clone(p.Functions)
	for i := range renamed.Functions {
		renamed.Functions[i].File = rename(renamed.Functions[i].File)
	}
	return &renamed
}
