package e2e

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/testenv"
)

func findingsOf(report finding.Report) (findings []finding.Finding) {
	for _, target := range report.Targets {
		findings = append(findings, target.Findings...)
	}
	return findings
}

const fixtures = "../internal/rules/"

func TestABenchmarkThatMostlyWaitsLeadsWithThat(t *testing.T) {
	u := in(t, fixtures+"wait/lockcontention/testdata")
	if first := u.hone("bench", "-benchtime=200ms", "-count=1", "-cpu=2", "--wall=false", "--bench=Locks", "--json").target("BenchmarkLocks").Findings[0]; first.Kind != finding.LockContention || first.WaitNS == nil {
		t.Errorf("it leads with %+v", first)
	}
	u.hone("why").says("Waiting, added up over goroutines", "waiting per op")
	u.hone("top", "--metric", "mutex", "--sort", "cum").says("testdata.restock")
}

func TestBenchmarksThatMeasureNothingAreCalledOut(t *testing.T) {
	t.Parallel()
	u := in(t, fixtures+"bench/harness/testdata")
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

func TestWhatAProgramHolds(t *testing.T) {
	t.Parallel()
	u := in(t, fixtures+"held/retained/testdata")
	held := finding.Arrange(findingsOf(u.hone("run", ".", "--json").report()), 10).Held
	if len(held) != 1 || !near(*held[0].RetainedBytes, 300*104<<10, 0.35) {
		t.Errorf("about 30 MiB are held, and hone says %+v", held)
	}
	u.hone("why").says("Held", "in use")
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
	testenv.Slow(t, "this measures many rounds")
	t.Parallel()
	for fixture, kind := range map[string]finding.Kind{
		"tables/mapaccess": finding.MapAccess, "io/logging": finding.Logging, "io/unbuffered": finding.UnbufferedIO, "wait/lockcontention": finding.LockContention,
	} {
		cases, dir := in(t, fixtures+fixture+"/testdata"), t.TempDir()
		u := inModule(t, "cases.go", cases.read("cases.go"), "cases_test.go", cases.read("cases_test.go"))
		profiles := []string{filepath.Join(dir, "cpu.pprof")}
		flags := []string{"-cpuprofile=" + profiles[0]}
		// With no source, only a few samples in a hundred show that pieces are small.
		length := cmp.Or(map[finding.Kind]string{finding.UnbufferedIO: "3s"}[kind], "400ms")
		if kind.IsWaiting() {
			profiles = []string{filepath.Join(dir, "block.pprof"), filepath.Join(dir, "mutex.pprof")}
			flags = []string{"-blockprofile=" + profiles[0], "-mutexprofile=" + profiles[1]}
		}
		u.tool("go", append([]string{"test", "-bench=.", "-benchtime=" + length, "-cpu=2"}, flags...)...)
		broken := inModule(t, "cases.go", strings.NewReplacer("map[", "mop[", `"sync"`, `"sunk"`, `"log"`, `"lug"`, `"os"`, `"oz"`).Replace(u.read("cases.go")))
		for name, elsewhere := range map[string]*user{"no source": in(t, dir), "no types": broken, "the checkout": u} {
			if findings := findingsOf(elsewhere.hone(append([]string{"why", "--json"}, profiles...)...).report()); !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Kind == kind }) {
				t.Errorf("with %s there is no %s among %+v", name, kind, findings)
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
