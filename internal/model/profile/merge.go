package profile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/model/wall"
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
		info.Period, info.Wall = max(info.Period, p.Period), wall.Merge(info.Wall, p.Wall)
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
	merged := addUp(info, metrics, profiles, runtime.GOMAXPROCS(0))
	merged.DefaultMetric = first.DefaultMetric
	var bases []*Profile
	divided := slices.ContainsFunc(profiles, func(p *Profile) bool { return p.recorded != nil })
	for _, p := range profiles {
		if divided {
			merged.recorded = append(merged.recorded, p.asRecorded()...)
		}
		merged.Warnings = append(merged.Warnings, p.Warnings...)
		if p.Base != nil {
			bases = append(bases, p.Base)
		}
	}
	if len(bases) == 0 {
		return merged, nil
	}
	if len(bases) < len(profiles) {
		return nil, errors.New("some of the profiles hold a before and an after and some do not, so they cannot be merged")
	}
	var err error
	merged.Base, err = Merge(bases...)
	return merged, err
}

// SideBySide joins profiles of the same recording that have one metric each. It is described as the last of them.
func SideBySide(profiles ...*Profile) (*Profile, error) {
	var metrics []Metric
	for _, p := range profiles {
		metrics = append(metrics, p.Metrics[0])
	}
	widened := make([]*Profile, len(profiles))
	for i, p := range profiles {
		wide := *p
		wide.Metrics, wide.Values = metrics, slices.Repeat([][]int64{make([]int64, p.Len())}, len(metrics))
		wide.Values[i], widened[i] = p.Values[0], &wide
	}
	joined, err := Merge(widened...)
	if last := profiles[len(profiles)-1]; err == nil {
		joined.Info, joined.DefaultMetric, joined.Warnings = last.Info, last.DefaultMetric, last.Warnings
	}
	return joined, err
}

// addUp gives half of a long list to another core. The order of samples is the same either way.
func addUp(info Info, metrics []Metric, profiles []*Profile, cores int) *Profile {
	const worthSplitting = 16
	b := NewBuilder(info, metrics...)
	b.reserve(profiles)
	if cores > 1 && len(profiles) >= worthSplitting {
		half, rest := len(profiles)/2, make(chan *Profile)
		go func() { rest <- addUp(info, metrics, profiles[half:], cores/2) }()
		for _, p := range profiles[:half] {
			b.addProfile(p)
		}
		b.addProfile(<-rest)
		return b.p
	}
	for _, p := range profiles {
		b.addProfile(p)
	}
	return b.p
}

// reserve makes room for the profiles as if they had nothing in common. Pages that are never
// written cost nothing, and regrowing would cost much. Maps write theirs, so they get less.
func (b *Builder) reserve(profiles []*Profile) {
	var samples, depth, locations, frames int
	for _, p := range profiles {
		samples, depth = samples+p.Len(), depth+len(p.Stacks.Items)
		locations, frames = locations+len(p.Locations), frames+len(p.Frames.Items)
	}
	b.p.Stacks, b.p.Labels.Ends = Rows[uint32]{make([]uint32, 0, depth), make([]uint32, 0, samples)}, make([]uint32, 0, samples)
	b.p.Locations, b.p.Frames = make([]Location, 0, locations), Rows[Frame]{make([]Frame, 0, frames), make([]uint32, 0, locations)}
	for m := range b.p.Values {
		b.p.Values[m] = make([]int64, 0, samples)
	}
	const mostEntries = 1 << 15
	b.samples, b.byAddress = make(map[uint64]int, min(samples, mostEntries)), make(map[uint64]uint32, min(locations, mostEntries))
}

// Nanoseconds returns the length of the metric's unit, or 0 if it is not a time.
func (m Metric) Nanoseconds() float64 { return units.Nanoseconds(m.Unit) }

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
	// Decimal fractions and units of time are whole multiples of each other, and then add up exactly.
	exact := sum/m.step() < 1<<52 && !slices.ContainsFunc(profiles, func(p *Profile) bool {
		factor := p.Metrics[p.column(m)].step() / m.step()
		return math.Abs(factor-math.Round(factor)) > 1e-12*factor
	})
	if mixed && !exact && m.Divisor != 0 && sum > 0 {
		m.Divisor *= (1 << 52) / (sum / m.step())
	}
	return m
}

func (b *Builder) addProfile(p *Profile) { b.addSamples(p, b.addLocations(p, nil)) }

func (b *Builder) addSamples(p *Profile, locations []uint32) {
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

// addLocations copies the locations that are used, or all if that is nil, and returns the new index of each.
func (b *Builder) addLocations(p *Profile, used []bool) []uint32 {
	// One more than each function's new index, once it has one.
	functions := make([]uint32, len(p.Functions))
	mappings := make([]int32, len(p.Mappings))
	for i, mapping := range p.Mappings {
		mappings[i] = b.Mapping(mapping)
	}
	locations := make([]uint32, len(p.Locations))
	var frames []Frame
	for i, location := range p.Locations {
		if used != nil && !used[i] {
			continue
		}
		if location.Mapping != NoMapping {
			location.Mapping = mappings[location.Mapping]
		}
		if known, ok := b.byAddress[location.Address]; ok && b.hasLocation(known, location, p, p.Frames.Row(i), functions) {
			locations[i] = known
			continue
		}
		frames = append(frames[:0], p.Frames.Row(i)...)
		for j, frame := range frames {
			if functions[frame.Function] == 0 {
				functions[frame.Function] = b.Function(p.Functions[frame.Function]) + 1
			}
			frames[j].Function = functions[frame.Function] - 1
		}
		locations[i] = b.Location(location, frames)
	}
	return locations
}

// hasLocation compares a location of the builder's with one whose frames are p's, and notes the functions that it finds equal.
func (b *Builder) hasLocation(index uint32, location Location, p *Profile, frames []Frame, functions []uint32) bool {
	return b.p.Locations[index].Mapping == location.Mapping && slices.EqualFunc(b.p.Frames.Row(int(index)), frames, func(x, y Frame) bool {
		if functions[y.Function] == 0 && b.p.Functions[x.Function] == p.Functions[y.Function] {
			functions[y.Function] = x.Function + 1
		}
		return x.Line == y.Line && x.Column == y.Column && functions[y.Function] == x.Function+1
	})
}
