package run

import (
	"strings"
	"time"
)

// KindTest is the kind of run that has a target for each package's tests.
const KindTest = "test"

// Units of a package's tests, besides a program's. Each is the elapsed time of go's own steps, which run beside those of other packages.
const (
	UnitCompile = "compile_ns"
	UnitLink    = "link_ns"
	UnitVet     = "vet_ns"
	// UnitChildren is the CPU time of the processes that the tests started and waited for.
	UnitChildren = "children_cpu_ns"
	// UnitCoverage is the share of statements that ran, under -cover.
	UnitCoverage = "coverage"
)

// Suite is the whole of one go test command.
type Suite struct {
	ElapsedNS int64 `json:"elapsed_ns"`
	// OtherCompileNS and OtherVetNS are for the packages that have no target: dependencies, and those without tests.
	OtherCompileNS int64 `json:"other_compile_ns"`
	OtherVetNS     int64 `json:"other_vet_ns"`
}

// Tests is the running of one package's tests.
type Tests struct {
	// StartNS and EndNS are measured from the start of go test.
	StartNS int64 `json:"start_ns"`
	EndNS   int64 `json:"end_ns"`
	// Slight is set for a package that takes too little of the suite's time to look for findings in.
	Slight bool `json:"slight,omitempty"`
	// AtOnce is how many parallel tests may run together.
	AtOnce int    `json:"at_once,omitempty"`
	Each   []Test `json:"each"`
}

// Test is a test, a subtest or an example. Its times include its subtests', and add up all of its Runs.
type Test struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Runs   int    `json:"runs"`
	// WallNS leaves out the wait for its turn after t.Parallel.
	WallNS int64 `json:"wall_ns"`
	// CPUNS is the whole process's while the test had that to itself. Otherwise it is sampled, and ChildrenNS is not known.
	CPUNS      *int64 `json:"cpu_ns"`
	CPUSampled bool   `json:"cpu_sampled,omitempty"`
	ChildrenNS *int64 `json:"children_cpu_ns"`
	Parallel   bool   `json:"parallel"`
	// SetsProcess is set if it or a subtest called t.Setenv or t.Chdir.
	SetsProcess bool `json:"sets_process,omitempty"`
}

// TopTest returns the test function's name in that of a subtest.
func TopTest(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}

// IsWorthReasons reports whether a target computes enough to have its code compiled again, for the compiler's reasons or with probes.
func (t *Target) IsWorthReasons() bool {
	const least = float64(300 * time.Millisecond)
	return t.Tests == nil || !t.Tests.Slight && t.Measured[UnitUser] >= least
}
