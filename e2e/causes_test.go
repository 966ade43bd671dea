package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/hone/hone/internal/model/finding"
)

func findingsOf(report finding.Report) (findings []finding.Finding) {
	for _, target := range report.Targets {
		findings = append(findings, target.Findings...)
	}
	return findings
}

func TestEachCauseOfTimeFiresWhereItShouldAndNotOnLookAlikes(t *testing.T) {
	const dir = "testdata/causes"
	eachToolchain(t, func(t *testing.T, env ...string) {
		u := in(t, dir).with(env...)
		measured := u.hone("bench", "-benchtime=200ms", "-count=1", "-cpu=2", "-skip=Hollow|Sound", "--json")
		for _, name := range []string{"BenchmarkMaps", "BenchmarkScratch", "BenchmarkOutput", "BenchmarkComputing"} {
			checkAddsUp(t, measured.target(name))
		}
		checkExpectations(t, expectationsIn(t, dir), findingsOf(measured.report()))
		if first := measured.target("BenchmarkLocks").Findings[0]; first.Kind != finding.LockContention || first.WaitNS == nil {
			t.Errorf("a benchmark that mostly waits leads with %+v", first)
		}
		if again := u.hone("why", "--json"); again.stdout != measured.stdout {
			t.Errorf("hone why does not repeat what hone bench said:\n%s", udiff.Unified("bench", "why", measured.stdout, again.stdout))
		}
		u.hone("why", "--bench", "Locks").says("Waiting, added up over goroutines", "waiting per op")
		u.hone("top", "--bench", "Locks", "--metric", "mutex", "--sort", "cum").says("causes.restock")
	})
}

func TestBenchmarksThatMeasureNothingAreCalledOut(t *testing.T) {
	t.Parallel()
	u := in(t, "testdata/causes")
	for _, target := range u.hone("bench", "--bench", "Hollow|Sound", "-benchtime=100000x", "-count=5", "--json").report().Targets {
		want := "optimised"
		if strings.Contains(strings.ToLower(target.Name), "ignores") {
			want = "ignores b.N"
		}
		warned := slices.ContainsFunc(target.Warnings, func(w string) bool { return strings.Contains(w, "measures nothing") })
		if warned != strings.Contains(target.Name, "Hollow") || warned && !strings.Contains(target.Hollow, want) {
			t.Errorf("%s, at %v ns/op, has the warnings %q", target.Name, *target.Measured["ns/op"], target.Warnings)
		}
	}
}

func TestWhatAProgramHoldsAndWaitsFor(t *testing.T) {
	t.Parallel()
	const dir = "testdata/held"
	u := in(t, dir)
	findings := findingsOf(u.hone("run", ".", "--json").report())
	checkExpectations(t, expectationsIn(t, dir), findings)
	for _, f := range findings {
		if f.Kind == finding.Retained && !near(*f.RetainedBytes, 300*104<<10, 0.35) {
			t.Errorf("%s:%d retains %v bytes, of about 30 MiB", f.File, f.Line, *f.RetainedBytes)
		}
	}
	u.hone("why").says("Held", "in use", "300 goroutines")
}

const leakyServer = `package main

import (
	"net/http"
	_ "net/http/pprof"
	"os"
	"time"
)

var (
	history [][]byte
	table   = make([]byte, 32<<20) // want retained "not seen to grow"
)

func serve(http.ResponseWriter, *http.Request) {
	history = append(history, make([]byte, 128<<10)) // want retained "grew by" "kept in history"
	never := make(chan int)
	go func() {
		<-never // want goroutine-pileup "more than at the start"
	}()
}

func main() {
	jobs := make(chan int)
	for range 200 {
		go func() {
			for range jobs { // not goroutine-pileup
			}
		}()
	}
	time.AfterFunc(5*time.Minute, func() { os.Exit(len(table)) })
	http.HandleFunc("/", serve)
	http.ListenAndServe(os.Args[1], nil)
}
`

func TestWhatGrowsInAServer(t *testing.T) {
	t.Parallel()
	u, address := inModule(t, "main.go", leakyServer), freeAddress(t)
	u.tool("go", "build", "-o", "server.exe")
	server := u.command(filepath.Join(u.dir, "server.exe"), address)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	await(t, "the server", func() bool { return isOpen(address) })
	findings := findingsOf(u.hone("attach", address, "--seconds=2", "--load", address, "--rate=100", "-c2", "-d100ms", "--json").report())
	expectations := slices.DeleteFunc(expectationsIn(t, u.dir), func(e expectation) bool { return e.file != "main.go" })
	checkExpectations(t, expectations, findings)
	if held := finding.Arrange(findings, 10).Held; len(held) == 0 || held[0].Growth == nil {
		t.Errorf("what grows does not come first: %+v", held)
	}
	u.hone("why", "http://"+address+"/debug/pprof/goroutine").says("goroutine-pileup", "receiving from a channel")
}

func TestFindingsComeFromStacksAlone(t *testing.T) {
	t.Parallel()
	u := in(t, "testdata/causes")
	dir := t.TempDir()
	args := []string{"bench", "-benchtime=100ms", "-count=1", "-cpu=2", "-outputdir=" + dir}
	u.hone(append(args, "--bench=Maps|Output", "-cpuprofile=cpu.pprof")...)
	u.hone(append(args, "--bench=Locks", "-blockprofile=block.pprof", "-mutexprofile=mutex.pprof")...)
	broken := inModule(t, "go.mod", "module example.com/causes\n\ngo 1.26\n")
	for _, name := range []string{"maps.go", "calls.go", "waits.go"} {
		broken.write(name, strings.NewReplacer("map[", "mop[", `"sync"`, `"sunk"`, `"log"`, `"lug"`, `"os"`, `"oz"`).Replace(u.read(name)))
	}
	for name, elsewhere := range map[string]*user{"no source": in(t, dir), "no types": broken} {
		kinds := map[finding.Kind]bool{}
		computing, waiting := elsewhere.hone("why", dir+"/cpu.pprof", "--json"), elsewhere.hone("why", dir+"/block.pprof", dir+"/mutex.pprof", "--json")
		for _, f := range append(findingsOf(computing.report()), findingsOf(waiting.report())...) {
			kinds[f.Kind] = true
		}
		for _, kind := range []finding.Kind{finding.MapAccess, finding.Logging, finding.UnbufferedIO, finding.LockContention} {
			if !kinds[kind] {
				t.Errorf("with %s there is no %s among %v", name, kind, kinds)
			}
		}
	}
}

func TestExplainTeachesAKind(t *testing.T) {
	t.Parallel()
	u := in(t, t.TempDir())
	u.hone("why", "--explain", "lock-contention").says("Before:", "mu.Lock()", "After:", "atomic.Int64")
	u.exits(2, "why", "--explain", "slow").says(`no kind of finding called "slow"`, "map-access")
}
