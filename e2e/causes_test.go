package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/finding"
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
			t.Error("hone why does not repeat what hone bench said")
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
