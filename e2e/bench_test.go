package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/testenv"
)

// quick keeps a measurement short where only allocations matter.
var quick = []string{"-benchtime=100x", "-count=1"}

func (u *user) bench(args ...string) outcome {
	u.Helper()
	return u.hone(slices.Concat([]string{"bench"}, quick, args)...)
}

// benchmarkFile is a test file with a benchmark that allocates once for each operation.
func benchmarkFile(pkg, name string) string {
	return fmt.Sprintf(`package %s
import "testing"
var sink%s *[4]int
func Benchmark%[2]s(b *testing.B) {
	for b.Loop() {
		sink%[2]s = new([4]int)
	}
}`, pkg, name)
}

func allocsOn(target finding.Target, text string) (allocs float64) {
	for _, f := range target.Findings {
		if strings.Contains(f.Source, text) {
			allocs += *f.Allocs
		}
	}
	return allocs
}

func TestOnlyTimedWorkIsFound(t *testing.T) {
	t.Parallel()
	measured := in(t, "testdata/timers").hone("bench", "-count=1", "-benchtime=30ms", "--bench=Setup|Paused|Parallel", "--json")
	for _, target := range measured.report().Targets {
		checkAddsUp(t, target)
		if got := allocsOn(target, "// timed"); !near(got, 1, 0.01) {
			t.Errorf("%s: the timed line has %v allocs", target.Name, got)
		}
		for _, f := range target.Findings {
			if strings.Contains(f.Function, "untimed") || strings.Contains(f.Source, "untimed") {
				t.Errorf("%s: setup is a finding: %+v", target.Name, f)
			}
		}
	}
	if got := len(measured.report().Targets); got != 5 {
		t.Errorf("%d benchmarks were measured", got)
	}
}

func TestWaitingIsSaidFirstAndTheCPUIsNotBlamed(t *testing.T) {
	u := in(t, "testdata/timers")
	for flag, lead := range map[string]string{"--wall=false": "This mostly waits", "--wall": "An operation takes"} {
		target := u.hone("bench", "--bench=Sleep", "-count=2", "--timeout=2s", flag, "--json").target("BenchmarkSleep")
		if target.Waiting == "" || slices.ContainsFunc(target.Findings, func(f finding.Finding) bool { return f.CPUShare != nil }) {
			t.Errorf("got %+v", target)
		}
		if lines := strings.Split(u.hone("why").stdout, "\n"); !strings.HasPrefix(lines[2], lead) {
			t.Errorf("with %s the report begins %q", flag, lines[:3])
		}
	}
}

func TestDeepRecursionCountsOnceAndSaysThatStacksWereCut(t *testing.T) {
	t.Parallel()
	u := in(t, "testdata/timers")
	target := u.hone("bench", "--bench=Recursion", "-count=1", "--json").says("cut them short").target("BenchmarkRecursion")
	if target.Waiting != "" || !strings.HasSuffix(target.Findings[0].Function, "descend") {
		t.Errorf("got %+v", target)
	}
	top := decode[topJSON](u.hone("top", "--json", "--sort=cum", "--tag", "phase=deep"))
	if row := top.Rows[0]; !strings.HasSuffix(row.Name, "descend") || row.Cum > top.Total || row.Cum < 0.8*top.Total || top.CutShare < 0.5 {
		t.Errorf("got %+v", top)
	}
}

func TestManyAllocationsStillAddUp(t *testing.T) {
	t.Parallel()
	u := in(t, "testdata/timers")
	// Too many to count in a whole sample, with a cost that is paid once for each call.
	scaled := u.hone("bench", "--bench=FixedCost", "-benchtime=2000000x", "-count=1", "--json").target("BenchmarkFixedCost")
	checkAddsUp(t, scaled)
	if len(scaled.Warnings) > 1 || !near(allocsOn(scaled, "// timed"), 1, 0.001) {
		t.Errorf("got %+v", scaled)
	}
	// Too many to count in even one operation.
	sampled := u.hone("bench", "--bench=HugeOperation", "-benchtime=1x", "-count=1", "--json").says("were sampled").target("BenchmarkHugeOperation")
	checkAddsUp(t, sampled)
	if first := sampled.Findings[0]; first.AllocsExact || first.AllocsError == nil {
		t.Errorf("a sampled figure passes for exact: %+v", first)
	}
}

func TestStockRuntimeMarksEstimatesAndShowsTheShortfall(t *testing.T) {
	t.Parallel()
	target := in(t, "testdata/timers").bench("--bench=Tiny", "--stock-runtime", "--json").says("could not be placed").target("BenchmarkTiny")
	checkAddsUp(t, target)
	if slices.ContainsFunc(target.Findings, func(f finding.Finding) bool { return f.AllocsExact && *f.Allocs > 0.1 }) {
		t.Errorf("an estimate passes for exact: %+v", target.Findings)
	}
}

func TestAnyLayoutOfPackages(t *testing.T) {
	testenv.Slow(t, "this builds in several ways")
	t.Parallel()
	u := inModule(t,
		"a/a.go", "package a", "a/a_test.go", benchmarkFile("a", "Inside"), "a/x_test.go", benchmarkFile("a_test", "Outside"),
		"none/none.go", "package none",
		"b/testdata/input", "data",
		"b/b_test.go", `package b
import ("flag"; "fmt"; "os"; "testing")
var size, ready = flag.Int("size", 0, ""), false
func TestMain(m *testing.M) { ready = true; os.Exit(m.Run()) }
func BenchmarkTable(b *testing.B) {
	if _, err := os.Stat("testdata/input"); err != nil || !ready || !testing.Short() { b.Fatal(err, ready) }
	for _, name := range []string{"one", "two words", "skipped"} {
		b.Run(name, func(b *testing.B) {
			if name == "skipped" { b.Skip("not today") }
			for range b.N { fmt.Print("BenchmarkFake 1 2 ns/op") }
			b.SetBytes(10)
			b.ReportMetric(float64(*size), "widgets")
		})
	}
}`)
	var names []string
	for _, target := range u.bench("./...", "-short", "-v", "--json").report().Targets {
		names = append(names, target.Name+" "+target.Status)
	}
	want := []string{"BenchmarkInside ok", "BenchmarkOutside ok", "BenchmarkTable/one ok", "BenchmarkTable/two_words ok", "BenchmarkTable/skipped skipped"}
	if !slices.Equal(names, want) {
		t.Errorf("measured %q", names)
	}
	u.hone("top", "--metric=alloc_objects", "--bench", "Outside").says("@1 BenchmarkOutside", "1 per op")

	pasted := u.bench("-run=^$", "-bench", "Table/one", "./b", "-benchmem", "-short", "-cpu", "1,3", "-cpuprofile", "cpu.out",
		"-memprofile=mem.out", "-blockprofile", "block.out", "-json", "--", "-size=7").report()
	if targets := pasted.Targets; len(targets) != 2 || targets[1].Procs != 3 || *targets[1].Measured["widgets"] != 7 || targets[1].Measured["MB/s"] == nil {
		t.Errorf("got %+v", targets)
	}
	for _, file := range []string{"cpu.out", "mem.out", "block.out"} {
		u.tool(testenv.Pprof(t), "-top", file)
	}
}

func TestWorkspaceAndVendoring(t *testing.T) {
	t.Parallel()
	const library = "package lib\n\nvar Kept *int\n\n//go:noinline\nfunc Keep(n int) { Kept = &n }\n"
	u := inModule(t,
		"go.mod", "module example.com/m\ngo 1.26\nrequire example.com/lib v0.0.0\nreplace example.com/lib => ./lib\n",
		"lib/go.mod", "module example.com/lib\ngo 1.26\n", "lib/lib.go", library,
		"m_test.go", "package m\nimport (\"testing\"; \"example.com/lib\")\nfunc BenchmarkKeep(b *testing.B) { for b.Loop() { lib.Keep(1) } }")
	blamed := func() string {
		f := u.hone("why", "--metric=alloc_objects", "--json").target("BenchmarkKeep").Findings[0]
		return fmt.Sprint(f.Kind, " ", f.File, ":", f.Line)
	}
	u.tool("go", "mod", "vendor")
	if u.bench(); blamed() != "library-alloc m_test.go:3" {
		t.Errorf("vendored code is not the user's to edit, but got %s", blamed())
	}
	u.hone("list", "lib.Keep", "--metric=alloc_space").says("vendor/example.com/lib/lib.go", "Kept = &n")

	if err := os.RemoveAll(filepath.Join(u.dir, "vendor")); err != nil {
		t.Fatal(err)
	}
	u.write("go.work", "go 1.26\nuse (\n.\n./lib\n)\n")
	if u.bench(); blamed() != "escape lib/lib.go:6" {
		t.Errorf("a workspace's modules are the user's, but got %s", blamed())
	}
}

func TestBuildFlagsApplyAndReasonsSurviveThem(t *testing.T) {
	testenv.Slow(t, "this builds in several ways")
	t.Parallel()
	u := inModule(t, "m_test.go", `//go:build special

package m
import "testing"
var sink int
func fresh() *[4]int { return new([4]int) }
func BenchmarkFresh(b *testing.B) { for range b.N { sink = fresh()[0] } }`).with("GOFLAGS=-buildvcs=false -tags=special")
	if got := *u.bench("--json").target("BenchmarkFresh").Measured["allocs/op"]; got > 0.1 {
		t.Errorf("with inlining: %v allocs", got)
	}
	u.bench("-gcflags=-l").says("1 alloc per op", "fresh returns it")
	u.bench("-gcflags=-l").says("fresh returns it") // now from a warm build cache
	u.with(`GOFLAGS=-tags=special '-gcflags=-l -B'`).bench().says("1 alloc per op")
	in(t, t.TempDir()).hone("bench", "-C", u.dir, "-tags=special", "-count=1", "-benchtime=10ms", "-artifacts").says("BenchmarkFresh")
	u.exits(2, "bench", "-C=nowhere").says("-C", "nowhere")
	u.exits(2, "bench", "-cover").says("coverage distorts timings")
}

func TestStandardLibraryOutsideAnyModule(t *testing.T) {
	eachToolchain(t, func(t *testing.T, env ...string) {
		t.Parallel()
		u := in(t, t.TempDir()).with(env...)
		target := u.hone("bench", "encoding/csv", "--bench=Read$", "-benchtime=2000x", "-count=1", "--json").target("BenchmarkRead")
		checkAddsUp(t, target)
		if !slices.ContainsFunc(target.Findings, func(f finding.Finding) bool {
			return f.File == "encoding/csv/reader.go" && f.Kind == finding.Conversion && len(f.Evidence) > 0
		}) {
			t.Errorf("got %+v", target.Findings)
		}
	})
}

func TestTestMainWithItsOwnCPUProfile(t *testing.T) {
	t.Parallel()
	u := inModule(t, "m_test.go", benchmarkFile("m", "Work"), "main_test.go", `package m
import ("io"; "runtime/pprof"; "testing")
func TestMain(m *testing.M) { pprof.StartCPUProfile(io.Discard); defer pprof.StopCPUProfile(); m.Run() }`)
	u.bench().says("CPU profile of its own", "1 alloc per op")
}
