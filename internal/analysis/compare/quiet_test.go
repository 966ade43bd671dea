package compare

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hone/hone/internal/model/run"
)

// sharedCore is a benchmark on a core that a neighbour slows for a part of each sample, and whose clock varies.
type sharedCore struct {
	// steady is the change in every iteration, and seldom what a rare one adds. threads is how many run at once.
	steady, seldom, threads float64
	unit                    string
}

func (c sharedCore) experiment(seed uint64, threshold float64) (row Row) {
	r := rand.New(rand.NewPCG(seed, 3))
	m := &Measurement{Key: Key{Unit: c.unit}, Sides: map[string]*Series{}}
	in := &Input{Labels: []string{"a", "b"}, Interleaved: true, Measurements: []*Measurement{m}}
	for round := range 30 {
		for side, label := range in.Labels {
			cost := 100 * (1 + float64(side)*c.steady) * math.Exp(0.005*r.NormFloat64())
			for range 6 {
				tick := 1 + 0.04*float64(r.IntN(3))
				quiet := &run.Quiet{Tick: tick, Fastest: cost * tick * (1 + 0.3*math.Pow(r.Float64(), 4))}
				quiet.Own = cost * tick * (1 + float64(side)*c.seldom) * (1 + 0.3*r.Float64()) * max(c.threads, 1)
				value := quiet.Own * (1 + 2*r.Float64())
				if c.unit == run.UnitThroughput {
					value = 1 / value
				}
				m.Add(label, value, round, quiet)
			}
		}
		if round%3 == 2 && round > 8 {
			if row = New(in, threshold).Rows[0]; row.Verdict != Inconclusive {
				break
			}
		}
	}
	return row
}

func TestStretchesDecideOnlyWhatWholeSamplesBearOut(t *testing.T) {
	for _, c := range []struct {
		name string
		sharedCore
		threshold   float64
		verdict     string
		least, most int
	}{
		{"no change", sharedCore{unit: run.UnitTime}, 0.03, Same, 90, 100},
		{"no change and no threshold", sharedCore{unit: run.UnitTime}, 0, Inconclusive, 98, 100},
		{"slower", sharedCore{steady: 0.05, unit: run.UnitTime}, 0.03, Worse, 90, 100},
		{"faster", sharedCore{steady: -0.05, unit: run.UnitTime}, 0.03, Better, 90, 100},
		{"less throughput", sharedCore{steady: 0.05, unit: run.UnitThroughput}, 0.03, Worse, 90, 100},
		{"a cost that comes seldom", sharedCore{seldom: 0.1, unit: run.UnitTime}, 0.03, Same, 0, 1},
		{"a gain that a seldom cost eats", sharedCore{steady: -0.1, seldom: 0.15, unit: run.UnitTime}, 0.03, Better, 0, 1},
		{"in parallel", sharedCore{threads: 2, unit: run.UnitTime}, 0.03, Same, 0, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			hits := 0
			for seed := range uint64(100) {
				if c.experiment(seed, c.threshold).Verdict == c.verdict {
					hits++
				}
			}
			if hits < c.least || hits > c.most {
				t.Errorf("%d of 100 were %s", hits, c.verdict)
			}
		})
	}
}
