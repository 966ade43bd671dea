package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/testenv"
)

// All of these pass under go test.
const loopBenchmarks = `package m
import ("expvar"; "fmt"; "os"; "runtime"; "testing")
var sink *[4]int

// Two processes at once would meet here.
func TestMain(m *testing.M) {
	if err := os.Mkdir("lock", 0o777); err != nil { panic(err) }
	defer os.Remove("lock")
	m.Run()
}
func once(b *testing.B) { expvar.NewInt(fmt.Sprint(b.Name(), runtime.GOMAXPROCS(0))) }

func BenchmarkPlain(b *testing.B) {
	once(b)
	procs, count := runtime.GOMAXPROCS(0), 0
	for b.Loop() {
		sink = new([4]int) // timed
		count++
	}
	if count != b.N || procs != runtime.GOMAXPROCS(0) { b.Fatal(count, b.N, procs) }
}
func BenchmarkReports(b *testing.B) {
	once(b)
	count := 0
	for b.Loop() {
		sink = new([4]int) // timed
		count += 3
	}
	b.SetBytes(8)
	b.ReportMetric(float64(count)/float64(b.N), "steps/op")
}
func BenchmarkGrows(b *testing.B) {
	once(b)
	var kept []int64
	for b.Loop() {
		kept = append(kept, 1)
	}
}
func BenchmarkParent(b *testing.B) {
	once(b)
	for b.Loop() {}
	b.Run("sub", BenchmarkPlain)
}`

func checkLoops(t *testing.T, measured outcome, samples int) {
	t.Helper()
	for _, name := range []string{"BenchmarkPlain", "BenchmarkReports", "BenchmarkParent/sub"} {
		if target := measured.target(name); !near(allocsOn(target, "// timed"), 1, 0.01) || target.Samples != samples {
			t.Errorf("got %+v", target)
		}
	}
	if figures := measured.target("BenchmarkReports").Measured; finding.Value(figures["steps/op"]) != 3 || figures["MB/s"] == nil {
		t.Errorf("what is reported after the loop is lost: %v", figures)
	}
	// From empty, a growing slice takes at least twice its final size.
	if grows := measured.target("BenchmarkGrows"); *grows.Measured["B/op"] < 16 || allocsOn(grows, "append") == 0 {
		t.Errorf("got %+v", grows)
	}
}

func TestALoopBenchmarkIsCalledOnceInAProcess(t *testing.T) {
	eachToolchain(t, func(t *testing.T, env ...string) {
		t.Parallel()
		u := inModule(t, "m_test.go", loopBenchmarks).with(env...)
		checkLoops(t, u.hone("bench", "--json", "-count=2", "-benchtime=10ms").lacks("not inlined"), 2)
		if text := u.hone("compare", "@1", "--format=bench").stdout; strings.Count(text, "3 steps/op") != 2 {
			t.Errorf("each sample needs the metric:\n%s", text)
		}
	})
}

func TestALoopOfAGivenCountRunsJustThatOften(t *testing.T) {
	testenv.Slow(t, "this measures many rounds")
	t.Parallel()
	u := inRepository(t, "m_test.go", strings.Replace(loopBenchmarks, "count != b.N", "count != 500", 1))
	measured := u.hone("bench", "--json", "-count=3", "-benchtime=500x", "-cpu=1,3")
	if checkLoops(t, measured, 3); len(measured.report().Targets) != 8 {
		t.Errorf("got %+v", measured.report().Targets)
	}
	u.hone("ab", "--count=1", "-benchtime=500x", "-cpu=1,3", "--bench=Plain|Reports").says("steps/op")
}

func TestALoopBenchmarkFailsWhereGoTestFailsIt(t *testing.T) {
	t.Parallel()
	u := inModule(t, "m_test.go", `package m
import "testing"
func BenchmarkBefore(b *testing.B)  { b.Error("in the setup"); for b.Loop() {} }
func BenchmarkInside(b *testing.B)  { for i := 0; b.Loop(); i++ { if i == 50 { b.Fatal("in the loop") } } }
func BenchmarkAfter(b *testing.B)   { for b.Loop() {}; b.Error("after the loop") }
func BenchmarkCleanup(b *testing.B) { b.Cleanup(func() { b.Error("in the cleanup") }); for b.Loop() {} }
func BenchmarkBreaks(b *testing.B)  { for b.Loop() { break } }
func BenchmarkStopped(b *testing.B) { b.StopTimer(); for b.Loop() {} }`)
	measured := u.exits(1, "bench", "-benchtime=100x", "--json").
		says("in the setup", "in the loop", "after the loop", "in the cleanup", "break or return in loop", "timer stopped")
	for _, target := range measured.report().Targets {
		if target.Status != "failed" {
			t.Errorf("got %+v", target)
		}
	}
}

func oldToolchain(t *testing.T) string {
	testenv.Slow(t, "this compiles the standard library of another release")
	old := os.Getenv("HONE_TEST_OLD_TOOLCHAIN")
	if old == "" {
		t.Skip("set HONE_TEST_OLD_TOOLCHAIN to a release of Go 1.24 or 1.25")
	}
	return old
}

func TestAnOlderGoIsBlamedForNotInliningInALoop(t *testing.T) {
	old := oldToolchain(t)
	t.Parallel()
	const goMod = "module example.com/m\ngo 1.24\n"
	u := inModule(t, "go.mod", goMod, "m_test.go", `package m
import "testing"
var sink int
func fresh() *[4]int { return new([4]int) }
func BenchmarkLoop(b *testing.B) { for b.Loop() { sink = fresh()[0] } }
func BenchmarkN(b *testing.B)    { for range b.N { sink = fresh()[0] } }`)
	older := u.with("GOTOOLCHAIN=" + old)
	older.bench("--bench=Loop").says("1 allocs/op", "With "+old+", calls inside a b.Loop loop are not inlined")
	older.bench("--bench=N$").says("0 allocs/op").lacks("not inlined")
	u.hone("ab", "--count=1", "-benchtime=100x", "--go="+old, "--go=local").says("With " + old + ", calls inside")
	checkLoops(t, inModule(t, "go.mod", goMod, "m_test.go", loopBenchmarks).with("GOTOOLCHAIN="+old).hone("bench", "--json", "-count=2", "-benchtime=10ms"), 2)
}
