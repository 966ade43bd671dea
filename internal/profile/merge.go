package profile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Merge adds profiles together, keeping the metrics that all of them have.
func Merge(profiles ...*Profile) (*Profile, error) {
	first := profiles[0]
	if len(profiles) == 1 {
		return first, nil
	}
	metrics := slices.Clone(first.Metrics)
	info := first.Info
	info.Comments = slices.Clone(info.Comments)
	for _, p := range profiles[1:] {
		metrics = slices.DeleteFunc(metrics, func(m Metric) bool { return p.column(m) < 0 })
		if len(metrics) == 0 {
			return nil, fmt.Errorf("the profiles have no metric in common, so they cannot be merged: one has %s, another %s",
				first.MetricNames(), p.MetricNames())
		}
		info.DurationNanos += p.DurationNanos
		info.Period = max(info.Period, p.Period)
		if info.TimeNanos == 0 || p.TimeNanos != 0 && p.TimeNanos < info.TimeNanos {
			info.TimeNanos = p.TimeNanos
		}
		for _, comment := range p.Comments {
			if !slices.Contains(info.Comments, comment) {
				info.Comments = append(info.Comments, comment)
			}
		}
	}
	for i := range metrics {
		metrics[i] = commonScale(metrics[i], profiles)
	}
	b := NewBuilder(info, metrics...)
	for _, p := range profiles {
		b.addProfile(p)
	}
	b.p.DefaultMetric = first.DefaultMetric
	return b.p, nil
}

// nanoseconds gives the size of each unit of time, which differs between profilers.
var nanoseconds = map[string]float64{"nanoseconds": 1, "microseconds": 1e3, "milliseconds": 1e6, "seconds": 1e9}

// Nanoseconds returns the length of the metric's unit, or 0 if it is not a time.
func (m Metric) Nanoseconds() float64 { return nanoseconds[m.Unit] }

// column finds the metric that can be added to m.
func (p *Profile) column(m Metric) int {
	return slices.IndexFunc(p.Metrics, func(other Metric) bool {
		return other.Name == m.Name && (other.Unit == m.Unit || other.Nanoseconds()*m.Nanoseconds() != 0)
	})
}

// step is the true size of one stored unit.
func (m Metric) step() float64 { return m.Scale(1) * cmp.Or(m.Nanoseconds(), 1) }

// commonScale picks a unit and divisor for m that is fine enough for every
// profile, and coarse enough that the sum fits.
func commonScale(m Metric, profiles []*Profile) Metric {
	mixed, sum := false, 0.0
	for _, p := range profiles {
		column := p.column(m)
		other := p.Metrics[column]
		mixed = mixed || other != m
		sum += p.Total(column) / other.Scale(1) * other.step()
		if other.step() < m.step() {
			m = other
		}
	}
	if mixed && m.Divisor != 0 && sum > 0 {
		m.Divisor *= (1 << 52) / (sum / m.step())
	}
	return m
}

func (b *Builder) addProfile(p *Profile) {
	locations := b.addLocations(p)
	columns := make([][]int64, len(b.p.Metrics))
	factors := make([]float64, len(b.p.Metrics))
	for i, m := range b.p.Metrics {
		column := p.column(m)
		columns[i], factors[i] = p.Values[column], p.Metrics[column].step()/m.step()
	}
	values := make([]int64, len(columns))
	var stack []uint32
	var labels []Label
	for s := range p.Len() {
		stack, labels = stack[:0], labels[:0]
		for _, location := range p.Stacks.Row(s) {
			stack = append(stack, locations[location])
		}
		for _, l := range p.Labels.Row(s) {
			labels = append(labels, Label{b.String(p.Strings[l.Key]), b.String(p.Strings[l.Text]), b.String(p.Strings[l.Unit]), l.Number})
		}
		for i, column := range columns {
			values[i] = column[s]
			if factors[i] != 1 {
				values[i] = int64(math.Round(float64(column[s]) * factors[i]))
			}
		}
		b.Add(stack, labels, values...)
	}
}

// addLocations copies p's tables, and returns the new index of each location.
func (b *Builder) addLocations(p *Profile) []uint32 {
	functions := make([]uint32, len(p.Functions))
	for i, function := range p.Functions {
		functions[i] = b.Function(function)
	}
	mappings := make([]int32, len(p.Mappings))
	for i, mapping := range p.Mappings {
		mappings[i] = b.Mapping(mapping)
	}
	locations := make([]uint32, len(p.Locations))
	var frames []Frame
	for i, location := range p.Locations {
		frames = append(frames[:0], p.Frames.Row(i)...)
		for j := range frames {
			frames[j].Function = functions[frames[j].Function]
		}
		if location.Mapping != NoMapping {
			location.Mapping = mappings[location.Mapping]
		}
		locations[i] = b.Location(location, frames)
	}
	return locations
}
