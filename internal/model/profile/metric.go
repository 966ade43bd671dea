package profile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Metric is a kind of value that samples carry.
type Metric struct {
	Name, Unit string
	// Divisor turns a stored integer into its true value, for fractions and for
	// figures per operation. Zero means 1.
	Divisor float64
	// Unnamed is set if the file gave no name, and Name is hone's. Files are written without it again.
	Unnamed bool
}

// Scale returns the true value of a stored one.
func (m Metric) Scale(value int64) float64 { return float64(value) / cmp.Or(m.Divisor, 1) }

// synonyms maps hone's names for metrics to the sample types that files use.
var synonyms = map[string][]string{
	"block":     {"delay"},
	"mutex":     {"delay"},
	"goroutine": {"goroutines"},
}

// MetricIndex finds a metric by name, and returns -1 if the profile lacks it.
func (p *Profile) MetricIndex(name string) int {
	for _, candidate := range append([]string{name}, synonyms[name]...) {
		if i := slices.IndexFunc(p.Metrics, func(m Metric) bool { return m.Name == candidate }); i >= 0 {
			return i
		}
	}
	return -1
}

// ChooseMetric resolves a metric's name. With no name it takes the file's
// default, unless that is empty and another is not; the note then says so.
func (p *Profile) ChooseMetric(name string) (index int, note string, err error) {
	if name != "" {
		if i := p.MetricIndex(name); i >= 0 {
			return i, "", nil
		}
		return 0, "", fmt.Errorf("the profile has no metric %q; choose one of: %s", name, p.MetricNames())
	}
	preferred := len(p.Metrics) - 1
	if i := p.MetricIndex(p.DefaultMetric); p.DefaultMetric != "" && i >= 0 {
		preferred = i
	}
	if p.hasData(preferred) {
		return preferred, "", nil
	}
	for i := range slices.Backward(p.Metrics) {
		if p.hasData(i) {
			return i, fmt.Sprintf("the default metric, %s, is all zero, so this shows %s",
				p.Metrics[preferred].Name, p.Metrics[i].Name), nil
		}
	}
	return preferred, "", nil
}

// MetricNames lists the metrics for a message.
func (p *Profile) MetricNames() string {
	names := make([]string, len(p.Metrics))
	for i, m := range p.Metrics {
		names[i] = m.Name
	}
	return strings.Join(names, ", ")
}

func (p *Profile) hasData(metric int) bool {
	return slices.ContainsFunc(p.Values[metric], func(v int64) bool { return v != 0 })
}

// Total is what shares are taken of. As in pprof it adds magnitudes, and for a
// saved difference it counts only the base.
func (p *Profile) Total(metric int) float64 {
	mayBeDifference := slices.Contains(p.Strings, BaseLabel)
	var all, base int64
	for s, value := range p.Values[metric] {
		value = max(value, -value)
		all += value
		if mayBeDifference {
			if text, _, _ := p.Label(s, BaseLabel); text == "true" {
				base += value
			}
		}
	}
	return p.Metrics[metric].Scale(cmp.Or(base, all))
}

// BaseLabel marks the samples of a saved difference that came from its base.
const BaseLabel = "pprof::base"

// DividedBy returns the profile with every value divided by n.
func (p *Profile) DividedBy(n float64) *Profile {
	divided := *p
	divided.recorded = p.asRecorded()
	divided.Metrics = slices.Clone(p.Metrics)
	for i, m := range p.Metrics {
		divided.Metrics[i].Divisor = cmp.Or(m.Divisor, 1) * n
	}
	return &divided
}

// Undivided undoes DividedBy, also after a merge, for formats that hold only whole numbers.
// It knows nothing of any other change made since.
func (p *Profile) Undivided() (*Profile, error) { return Merge(p.asRecorded()...) }

func (p *Profile) asRecorded() []*Profile {
	if p.recorded == nil {
		return []*Profile{p}
	}
	return p.recorded
}

// SampleChance is the chance that Go's heap profiler records an object of the given
// size, when it takes a sample every rate bytes on average.
func SampleChance(size, rate int64) float64 {
	if rate <= 1 {
		return 1
	}
	return -math.Expm1(-float64(max(size, 1)) / float64(rate))
}
