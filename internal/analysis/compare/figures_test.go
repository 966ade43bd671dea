package compare

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestARowsThreeFiguresAgree(t *testing.T) {
	mediansMisled := 0
	for seed := range uint64(300) {
		m := &machine{Rand: rand.New(rand.NewPCG(seed, 2)), speed: 1, noise: 0.05}
		base, side := &Series{}, &Series{}
		for round := range 13 {
			for range 3 {
				base.Values, side.Values, base.Blocks = append(base.Values, m.time(100)), append(side.Values, m.time(90)), append(base.Blocks, round)
			}
		}
		side.Blocks = base.Blocks
		for _, interleaved := range []bool{false, true} {
			row := New(&Input{Labels: []string{"a", "b"}, Interleaved: interleaved, Measurements: []*Measurement{
				{Key: Key{Unit: "ns/op"}, Sides: map[string]*Series{"a": base, "b": side}},
			}}, DefaultThreshold).Rows[0]
			if math.Abs(*row.Value / *row.Base - 1 - *row.Change) > 1e-9 || *row.Value < *row.ValueLow || *row.Value > *row.ValueHigh {
				t.Fatalf("seed %d: %v → %v (%v to %v), change %v", seed, *row.Base, *row.Value, *row.ValueLow, *row.ValueHigh, *row.Change)
			}
			if *row.Change > 0 && interleaved {
				t.Errorf("seed %d: a gain of a tenth reads %+v", seed, *row.Change)
			} else if *row.Change > 0 {
				mediansMisled++
			}
		}
	}
	if mediansMisled == 0 {
		t.Error("no case had medians that point the wrong way")
	}
}

func TestPairedFiguresBelowZeroAreNotAllTheSame(t *testing.T) {
	base, side := &Series{}, &Series{}
	for round := range 12 {
		base.Values, side.Values, base.Blocks = append(base.Values, -100-float64(round)), append(side.Values, -50-float64(round)), append(base.Blocks, round)
	}
	side.Blocks = base.Blocks
	row := New(&Input{Labels: []string{"a", "b"}, Interleaved: true, Measurements: []*Measurement{
		{Key: Key{Unit: "score"}, Direction: 1, Sides: map[string]*Series{"a": base, "b": side}},
	}}, DefaultThreshold).Rows[0]
	if row.Verdict != Better || *row.ChangeLow <= 0 {
		t.Errorf("got %+v", row)
	}
}
