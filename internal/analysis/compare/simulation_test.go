package compare

import (
	"math"
	"math/rand/v2"
	"testing"
)

// machine is a simulated one: it drifts, halves its speed partway, stalls now and then, and favours some layouts.
type machine struct {
	*rand.Rand
	speed         float64
	noise, layout float64
	taken         int
}

func (m *machine) time(cost float64) float64 {
	m.speed *= math.Exp(0.01 * m.NormFloat64())
	if m.taken++; m.taken == 40 {
		m.speed /= 2
	}
	if m.IntN(15) == 0 {
		cost *= 1 + 3*m.Float64()
	}
	return cost / m.speed * math.Exp(m.noise*m.NormFloat64())
}

// experiment measures as hone ab does, and stops at the first verdict.
func (m *machine) experiment(change, threshold float64, mostRounds int) Row {
	sides := []*Series{{}, {}}
	in := &Input{Labels: []string{"a", "b"}, Interleaved: true, Measurements: []*Measurement{
		{Key: Key{Unit: "ns/op"}, Sides: map[string]*Series{"a": sides[0], "b": sides[1]}},
	}}
	for round := 0; ; round++ {
		costs := []float64{100 * math.Exp(m.layout*m.NormFloat64()), 100 * (1 + change) * math.Exp(m.layout*m.NormFloat64())}
		for range 3 {
			for _, i := range m.Perm(2) {
				sides[i].Values, sides[i].Blocks = append(sides[i].Values, m.time(costs[i])), append(sides[i].Blocks, round)
			}
		}
		if round < 5 {
			continue
		}
		if row := New(in, threshold).Rows[0]; row.Verdict != Inconclusive || round+1 == mostRounds {
			return row
		}
	}
}

func TestSimulatedExperiments(t *testing.T) {
	for _, c := range []struct {
		name                             string
		change, threshold, noise, layout float64
		verdict                          string
		least                            float64
	}{
		// With no threshold, only the test itself stands between noise and a verdict.
		{"no change, noisy, no threshold", 0, 0, 0.1, 0.05, Inconclusive, 0.98},
		{"no change, quiet", 0, 0.03, 0.005, 0.005, Same, 0.9},
		{"slower", 0.1, 0.03, 0.04, 0.03, Worse, 0.9},
		{"faster", -0.1, 0.03, 0.04, 0.03, Better, 0.9},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			const trials = 1000
			var hits, covered float64
			for seed := range uint64(trials) {
				m := &machine{Rand: rand.New(rand.NewPCG(seed, 1)), speed: 1, noise: c.noise, layout: c.layout}
				row := m.experiment(c.change, c.threshold, 25)
				if row.Verdict == c.verdict {
					hits++
				}
				if row.ChangeLow == nil || *row.ChangeLow <= c.change && c.change <= *row.ChangeHigh {
					covered++
				}
			}
			if hits < c.least*trials || covered < 0.97*trials {
				t.Errorf("of %d: %v were %s, and %v intervals held the truth", trials, hits, c.verdict, covered)
			}
		})
	}
}

func TestMoreRowsNeedMoreEvidence(t *testing.T) {
	base, side := &Series{}, &Series{}
	for round := range 9 {
		base.Values, side.Values, base.Blocks = append(base.Values, 100), append(side.Values, 150), append(base.Blocks, round)
	}
	side.Blocks = base.Blocks
	for rows, want := range map[int]string{1: Worse, 50: Inconclusive} {
		in := &Input{Labels: []string{"a", "b"}, Interleaved: true}
		for range rows {
			in.Measurements = append(in.Measurements, &Measurement{Key: Key{Unit: "ns/op"}, Sides: map[string]*Series{"a": base, "b": side}})
		}
		if got := New(in, DefaultThreshold).Verdict; got != want {
			t.Errorf("%d rows: %s, want %s", rows, got, want)
		}
	}
}
