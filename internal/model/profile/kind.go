package profile

import (
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/wall"
)

// CPUMetric finds the metric of a CPU profile, and returns -1 for any other kind.
func (p *Profile) CPUMetric() int {
	if metric := p.MetricIndex("cpu"); metric >= 0 || p.PeriodType.Name != "cpu" {
		return metric
	}
	return p.MetricIndex("samples")
}

func (p *Profile) hasBoth(a, b string) bool { return p.MetricIndex(a) >= 0 && p.MetricIndex(b) >= 0 }

// HasAllocations reports whether it is a heap profile that says what was allocated.
func (p *Profile) HasAllocations() bool { return p.hasBoth("alloc_objects", "alloc_space") }

// HasMemoryInUse reports whether it is a heap profile that says what is live.
func (p *Profile) HasMemoryInUse() bool { return p.hasBoth("inuse_objects", "inuse_space") }

// HasWaits reports whether it is one of Go's block or mutex profiles.
func (p *Profile) HasWaits() bool { return p.hasBoth("delay", "contentions") }

// HasElapsedTime reports whether it is hone's profile of an execution trace.
func (p *Profile) HasElapsedTime() bool { return p.hasBoth(wall.Metric, wall.Waits) }

// HasGoroutines reports whether it counts goroutines.
func (p *Profile) HasGoroutines() bool { return p.MetricIndex("goroutine") >= 0 }

// CollectionShare is the share of a CPU profile that is garbage collection, if there are samples enough to tell.
func (p *Profile) CollectionShare() (share float64, ok bool) {
	const fewestSamples = 20
	metric, counts := p.CPUMetric(), p.MetricIndex("samples")
	if metric < 0 || counts < 0 || p.Total(counts) < fewestSamples {
		return 0, false
	}
	var calls []Call
	for s, value := range p.Values[metric] {
		if calls = p.AppendCalls(calls[:0], s); AnyCall(calls, symbol.IsCollector) {
			share += p.Metrics[metric].Scale(value)
		}
	}
	return share / max(p.Total(metric), 1), true
}
