package profile

import (
	"math"
	"slices"
)

// Subtract returns p less base, as one profile with signed values. With mark, the
// base's samples stay apart under BaseLabel, and shares are then taken of the base.
func Subtract(p, base *Profile, mark bool) (*Profile, error) {
	negated := base.scaled(func(int) float64 { return -1 })
	if mark {
		negated.Strings = append(slices.Clip(base.Strings), BaseLabel, "true")
		label := Label{Key: uint32(len(base.Strings)), Text: uint32(len(base.Strings) + 1)}
		negated.Labels = Rows[Label]{}
		for s := range base.Len() {
			negated.Labels.Items = append(negated.Labels.Items, base.Labels.Row(s)...)
			negated.Labels.Add(label)
		}
	}
	after := *p
	after.Base, negated.Base = nil, nil
	difference, err := Merge(&after, negated)
	if err != nil {
		return nil, err
	}
	return difference.Select(func(s int) ([]uint32, bool) {
		return difference.Stacks.Row(s), slices.ContainsFunc(difference.Values, func(values []int64) bool { return values[s] != 0 })
	}), nil
}

// NormalizedTo scales each metric so that its sum is that of base.
func (p *Profile) NormalizedTo(base *Profile) *Profile {
	sum := func(p *Profile, metric int) float64 {
		var total int64
		for _, value := range p.Values[metric] {
			total += value
		}
		return float64(total) * p.Metrics[metric].step()
	}
	return p.scaled(func(metric int) float64 {
		other := base.column(p.Metrics[metric])
		if other < 0 || sum(p, metric) == 0 {
			return 0
		}
		return sum(base, other) / sum(p, metric)
	})
}

func (p *Profile) scaled(factorOf func(metric int) float64) *Profile {
	scaled := *p
	scaled.Values = make([][]int64, len(p.Values))
	for m, values := range p.Values {
		factor := factorOf(m)
		scaled.Values[m] = make([]int64, len(values))
		for s, value := range values {
			scaled.Values[m][s] = int64(math.Round(float64(value) * factor))
		}
	}
	return &scaled
}

// Compacted drops the locations and functions that no sample uses, and adds up equal samples.
func (p *Profile) Compacted() *Profile {
	used := make([]bool, len(p.Locations))
	for _, location := range p.Stacks.Items {
		used[location] = true
	}
	b := NewBuilder(p.Info, p.Metrics...)
	b.addSamples(p, b.addLocations(p, used))
	b.p.DefaultMetric = p.DefaultMetric
	return b.p
}
