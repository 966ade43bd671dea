package outlook

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
)

func benchmark(elapsed, cpu, waiting float64, findings ...finding.Finding) *finding.Target {
	return &finding.Target{Per: run.PerOp, Procs: 4, WaitShare: &waiting, Findings: findings, Measured: map[string]*float64{run.UnitTime: &elapsed, run.UnitCPU: &cpu}}
}

func share(of, gc, within float64) finding.Finding {
	return finding.Finding{CPUShare: &of, GCShare: &gc, CPUShareError: &within}
}

func TestAGainGoesNoFurtherThanTheEvidence(t *testing.T) {
	waits := func(ns float64) finding.Finding { return finding.Finding{Kind: finding.LockContention, WaitNS: &ns} }
	for name, c := range map[string]struct {
		target *finding.Target
		beside float64
		want   string
	}{
		"half of the time":               {benchmark(100, 100, 0, share(0.5, 0, 0.03)), 0, "2.00 elapsed"},
		"a busy machine":                 {benchmark(300, 100, 0, share(0.5, 0, 0.03)), 0, "2.00 elapsed"},
		"it waits two fifths":            {benchmark(100, 60, 0.4, share(0.5, 0, 0.03)), 0, "1.43 elapsed"},
		"several goroutines":             {benchmark(30, 100, 0, share(0.5, 0, 0.03)), 1, "2.00 cpu"},
		"a collector on another core":    {benchmark(80, 100, 0, share(0.4, 0, 0.03), share(0.6, 0.2, 0.03)), 0, "2.00 elapsed"},
		"within its error":               {benchmark(100, 100, 0, share(0.02, 0, 0.03)), 0, "none"},
		"all of a few samples":           {benchmark(100, 100, 0, share(1, 0, 0.1)), 0, "10.00 elapsed open"},
		"waits that overlap":             {benchmark(100, 200, 0, waits(900)), 1, "2.00 elapsed"},
		"a short wait":                   {benchmark(100, 200, 0, waits(20)), 1, "1.25 elapsed"},
		"a wait on a busy machine":       {benchmark(1000, 100, 0, waits(900)), 1, "4.00 elapsed"},
		"a profile from elsewhere":       {&finding.Target{Per: run.PerTotal, Findings: []finding.Finding{share(0.5, 0, 0.03)}}, 0, "2.00 cpu"},
		"a wait in such a profile":       {&finding.Target{Per: run.PerTotal, Findings: []finding.Finding{waits(900)}}, 0, "none"},
		"work in a server that waits":    {&finding.Target{Per: run.PerRequest, Latency: &finding.Latency{MostlyWaits: true}, Findings: []finding.Finding{{CPUShare: new(0.9), LatencyShare: new(0.2)}}}, 1, "1.25 elapsed"},
		"a wait whose share is measured": {&finding.Target{Per: run.PerRequest, Findings: []finding.Finding{{WaitNS: new(9.0), LatencyShare: new(0.75)}}}, 1, "4.00 elapsed"},
	} {
		AddGains(c.target, c.beside)
		got := "none"
		if g := c.target.Findings[0].Gain; g != nil {
			got = fmt.Sprintf("%.2f %s%s", g.Speedup, g.Of, map[bool]string{true: " open"}[g.IsOpen])
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestCPUWorkNeverGainsTheTimeSpentWaiting(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		part, waiting := random.Float64(), random.Float64()
		target := benchmark(100, 200*random.Float64(), waiting, share(part, part*random.Float64(), 0.01), share(1-part, (1-part)*random.Float64(), 0.01))
		AddGains(target, 0)
		for _, f := range target.Findings {
			if g := f.Gain; g != nil && !(1 <= g.Speedup && g.Speedup <= 1/waiting+1e-9) {
				t.Fatalf("a speed-up of %v where %v of the time is waiting", g.Speedup, waiting)
			}
		}
	}
}

// timed makes benchmarks from words such as "Sort/n=10:250", which is a name and its time.
func timed(words string) (all []run.Target) {
	for word := range strings.FieldsSeq(words) {
		name, text, _ := strings.Cut(word, ":")
		var time float64
		_, _ = fmt.Sscan(text, &time)
		all = append(all, run.Target{Name: "Benchmark" + name, Per: run.PerOp, Status: run.StatusOK, Measured: map[string]float64{run.UnitTime: time}})
	}
	return all
}

func TestGrowthIsFittedOnlyToSizes(t *testing.T) {
	for words, want := range map[string]string{
		"F/n=10:50 F/n=100:100 F/n=1000:9600":                       "From n=100 to n=1000, 10 times the input takes 96 times as long: the time grows with the square of the size.",
		"F/1KiB:1 F/1MiB:1024":                                      "From 1KiB to 1MiB, 1,024 times the input takes 1,024 times as long.",
		"F/1e3:1 F/1e4:13":                                          "From 1e3 to 1e4, 10 times the input takes 13 times as long.",
		"F/1_000:1 F/10k_rows:5 F/2_000:8 F/4_000:64":               "the cube of the size",
		"F/8x8:1 F/32x32:16":                                        "16 times the input takes 16 times as long.",
		"F10:1 F100:100 F1000:10000":                                "From BenchmarkF100 to BenchmarkF1000",
		"F/n=10/workers=1:1 F/n=40/workers=8:9 F/n=40/workers=1:16": "From n=10 to n=40, 4 times the input takes 16 times",
		"F/grid=10:1 F/grid=100:100":                                "From grid=10 to grid=100",
		"Iterate1:1 Iterate10:100 Iterate100:10000":                 "the square",
		"F/numWorkers=1:1 F/numWorkers=8:64":                        "",
		"F/n=10:1 F/n=20:4":                                         "",
		"F/n=10:5 F/n=1000:6":                                       "",
		"F/a/10:1 F/b/100:100":                                      "",
		"F/workers=1:1 F/workers=8:64":                              "",
		"F/1_goroutines:1 F/8_goroutines:64":                        "",
		"F/level=1:1 F/level=9:80":                                  "",
		"F/x#01:1 F/x#09:80":                                        "",
		"F/int8:1 F/int64:80":                                       "",
		"Test1:1 Test2:9 Test8:80":                                  "",
		"F1:1 F8:80":                                                "",
	} {
		all := timed(words)
		got := finding.Target{Scaling: &finding.Scaling{}}
		if fit, ok := FamiliesOf(all).Fit(&all[len(all)-1]); ok {
			fit.Tell(&got, nil, nil)
		}
		if !strings.Contains(got.Scaling.Text, want) || want == "" && got.Scaling.Text != "" {
			t.Errorf("%s: got %q, want %q", words, got.Scaling.Text, want)
		}
	}
}

func TestABusyMachineDoesNotMakeGrowthSteep(t *testing.T) {
	all := timed("F/10:1 F/100:40")
	all[0].Measured[run.UnitCPU], all[1].Measured[run.UnitCPU] = 1, 10
	if fit, ok := FamiliesOf(all).Fit(&all[1]); !ok || fit.IsSteep {
		t.Errorf("got %+v, %v", fit, ok)
	}
}

func TestWhatOutgrowsTheInputGoesFirst(t *testing.T) {
	at := func(line int, kind finding.Kind, share float64) finding.Finding {
		return finding.Finding{Kind: kind, File: "f.go", Line: line, Key: fmt.Sprint(kind, line), CPUShare: &share}
	}
	all := timed("F/10:1 F/100:46")
	small := []finding.Finding{at(1, finding.SliceGrowth, 0.6), at(2, finding.HotSpot, 0.4)}
	large := []finding.Finding{at(2, "other", 40.0/46), at(1, finding.SliceGrowth, 6.0/46)}
	fit, _ := FamiliesOf(all).Fit(&all[0])
	target := finding.Target{Findings: append([]finding.Finding{}, small...)}
	fit.Tell(&target, small, large)
	if first := target.Findings[0]; first.Line != 2 || !strings.HasPrefix(first.Cause, "10 times the input takes 46 times as long, and this line is why.") || math.Abs(fit.Exponent-1.66) > 0.01 {
		t.Errorf("got %+v, with %+v", first, fit.Scaling)
	}
	spread := []finding.Finding{at(1, "a", 0.34), at(2, "a", 0.33), at(3, "a", 0.33)}
	target = finding.Target{Findings: spread}
	if fit.Tell(&target, spread, spread); target.Scaling.File != "" || target.Findings[0].Scales {
		t.Errorf("one of three equal findings is blamed: %+v", target.Scaling)
	}
}
