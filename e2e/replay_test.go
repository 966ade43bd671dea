package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/model/run"
)

// recordedRound is the pairs of one round, of two variants that do the same work.
type recordedRound [][2]run.Sample

// recordedRounds reads the comparisons in a store.
func recordedRounds(b *testing.B, store string) (rounds []recordedRound) {
	manifests, _ := filepath.Glob(filepath.Join(store, "runs", "*", "manifest.json"))
	for _, manifest := range manifests {
		var r run.Run
		content, err := os.ReadFile(manifest)
		if err != nil || json.Unmarshal(content, &r) != nil || len(r.Targets) != 2 {
			b.Fatalf("%s is not a comparison of one benchmark: %v", manifest, err)
		}
		for i, sample := range r.Targets[0].Samples {
			if i == 0 || sample.Block != r.Targets[0].Samples[i-1].Block {
				rounds = append(rounds, nil)
			}
			rounds[len(rounds)-1] = append(rounds[len(rounds)-1], [2]run.Sample{sample, r.Targets[1].Samples[i]})
		}
	}
	return rounds
}

// replay judges rounds one by one as hone ab does, with the second variant's times scaled. It returns "" if they run out.
func replay(rounds []recordedRound, scale float64, stretches bool) (verdict string, used int) {
	m := &compare.Measurement{Key: compare.Key{Unit: run.UnitTime}, Sides: map[string]*compare.Series{}}
	in := &compare.Input{Labels: []string{"a", "b"}, Interleaved: true, Measurements: []*compare.Measurement{m}}
	for i, round := range rounds {
		for _, pair := range round {
			for side, factor := range []float64{1, scale} {
				var quiet *run.Quiet
				if q := pair[side].Quiet; q != nil && stretches {
					quiet = &run.Quiet{Own: q.Own * factor, Fastest: q.Fastest * factor, Tick: q.Tick}
				}
				m.Add(in.Labels[side], pair[side].Values[run.UnitTime]*factor, i, quiet)
			}
		}
		const spareRounds = 24 // as in a default budget
		if verdict = compare.New(in, compare.DefaultThreshold).Verdict; verdict != compare.Inconclusive || i+1 == in.FewestRounds()+spareRounds {
			return verdict, i + 1
		}
	}
	return "", len(rounds)
}

// BenchmarkReplayedCalibration records 100 rounds of a harmless edit for each iteration, beside a busy neighbour, unless
// HONE_TEST_ROUNDS names a store that has some. It replays them in disjoint stretches, and then in 1,000 random draws.
func BenchmarkReplayedCalibration(b *testing.B) {
	u := inRepository(b, "m.go", workload(20, 0), "m_test.go", workloadBenchmark)
	store := os.Getenv("HONE_TEST_ROUNDS")
	if store == "" {
		store = u.store
		go busyNeighbour(b.Context(), 1)
		for b.Loop() {
			u.write("m.go", workload(20, 1+rand.IntN(40)))
			u.hone("ab", "--count=100", "--explain=false")
		}
	}
	rounds := recordedRounds(b, store)
	b.ReportMetric(float64(len(rounds)), "rounds")
	counts := map[string]float64{}
	for _, stretches := range []bool{true, false} {
		for name, scale := range map[string]float64{"harmless": 1, "slower": 1.05} {
			name = fmt.Sprintf("%s/stretches=%t", name, stretches)
			for rest := rounds; len(rest) > 0; {
				verdict, used := replay(rest, scale, stretches)
				if rest = rest[used:]; verdict != "" {
					counts["disjoint/"+name+"/"+verdict]++
				}
			}
			r, drawn := rand.New(rand.NewPCG(1, 1)), slices.Clone(rounds)
			for range 1000 {
				r.Shuffle(len(drawn), func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
				verdict, _ := replay(drawn, scale, stretches)
				counts["drawn/"+name+"/"+verdict]++
			}
		}
	}
	for unit, count := range counts {
		b.ReportMetric(count, unit)
	}
}
