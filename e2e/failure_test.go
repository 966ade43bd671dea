package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func (u *user) hasRuns(want int) {
	u.Helper()
	runs, _ := os.ReadDir(filepath.Join(u.store, "runs"))
	drafts, _ := os.ReadDir(filepath.Join(u.store, "tmp"))
	if len(runs) != want || len(drafts) != 0 {
		u.Errorf("the store has %d runs and %d drafts, want %d and 0", len(runs), len(drafts), want)
	}
}

func TestNothingToMeasureNamesTheCauseAndStoresNothing(t *testing.T) {
	t.Parallel()
	u := inModule(t, "ok/ok_test.go", benchmarkFile("ok", "Fine"), "empty/empty.go", "package empty",
		"broken/broken_test.go", benchmarkFile("broken", "Broken")+"\nvar _ = missing",
		"syntax/syntax_test.go", "package syntax\nfunc BenchmarkX(",
		"early/early_test.go", benchmarkFile("early", "Never")+"\nfunc init() { panic(\"no database\") }")
	u.exits(2, "bench", "./broken").says("example.com/m/broken does not build", "broken_test.go:9:9: undefined: missing")
	u.exits(2, "bench", "./syntax").says("syntax_test.go:2")
	u.exits(2, "bench", "./empty").says("no benchmarks in ./empty")
	u.exits(2, "bench", "./absent").says("absent")
	u.exits(2, "bench", "./ok", "--bench", "Coarse").says("there are BenchmarkFine")
	u.exits(2, "bench", "./ok", "--bench", "(").says("not a regular expression")
	u.exits(2, "bench", "./ok", "-o", "no/such/report.json").says("there is no folder")
	u.exits(2, "bench", "./ok", "--save", "7").says("cannot be named")
	u.exits(2, "bench", "./ok", "-benchtim=1s").says("unknown flag: --benchtim")
	u.exits(1, "bench", "./early").says("panic: no database")
	u.with("PATH=").exits(2, "bench", "./ok").says("not on the PATH")
	u.exits(2, "why").says("nothing to show")
	u.hasRuns(0)

	u.exits(2, append([]string{"bench", "./ok", "./broken"}, quick...)...).says("BenchmarkFine", "does not build")
	u.hasRuns(1)
}

func TestOneBadBenchmarkDoesNotCostTheOthers(t *testing.T) {
	t.Parallel()
	u := inModule(t, "m_test.go", `package m
import ("os"; "testing"; "time")
func TestRed(t *testing.T) { t.Error("still red") }
func BenchmarkFails(b *testing.B) { if b.N > 1 { b.Fatal("wrong answer") } }
func BenchmarkExits(b *testing.B) { println("leaving"); os.Exit(0) }
func BenchmarkGroup(b *testing.B) {
	b.Run("before", func(b *testing.B) { for b.Loop() {} })
	b.Run("panics", func(b *testing.B) { var m map[int]int; m[0] = 1 })
	b.Run("hangs", func(b *testing.B) { time.Sleep(time.Hour) })
	b.Run("after", func(b *testing.B) { for b.Loop() {} })
}`)
	measured := u.exits(1, append([]string{"bench", "--timeout=3s", "--json"}, quick...)...)
	for name, want := range map[string]string{
		"BenchmarkFails": "failed", "BenchmarkExits": "failed", "BenchmarkGroup/panics": "failed", "BenchmarkGroup/hangs": "timeout",
		"BenchmarkGroup/before": "ok", "BenchmarkGroup/after": "ok",
	} {
		if got := measured.target(name); got.Status != want || (got.Measured["ns/op"] == nil) == (want == "ok") {
			t.Errorf("%s: %+v", name, got)
		}
	}
	if got := len(measured.report().Targets); got != 6 {
		t.Errorf("%d targets", got)
	}
	u.hone("why").says("m_test.go:4: wrong answer", "leaving", "assignment to entry in nil map", "m_test.go:8", "--timeout 3s", "m_test.go:9")
	u.exits(1, "bench", "-run", "Red").says("still red")
	u.hasRuns(1)
}
