// Package run holds the plain types of a stored measurement. Their JSON is the
// manifest on disk, so fields may be added but never renamed or reinterpreted.
package run

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/hone/hone/internal/model/wall"
)

// Format is the version of the stored format that this release writes.
const Format = 2

// KindInterleaved is the kind of run whose variants were measured in turn, so that their samples pair.
const KindInterleaved = "ab"

// Run is one measurement: variants × targets × artifacts.
type Run struct {
	Format int `json:"format"`
	// ID tells runs apart across machines; their numbers are local.
	ID string `json:"id"`
	// Kind is the command that measured it, such as "bench".
	Kind    string    `json:"kind"`
	Created time.Time `json:"created"`
	Hone    string    `json:"hone"`
	// Step is a digest of what the run was asked, if it is one of the comparisons of hone bisect.
	Step string `json:"step,omitempty"`
	// Incomplete marks a run that was interrupted.
	Incomplete bool `json:"incomplete,omitempty"`
	// Imported marks a run from elsewhere, whose binaries are not to be trusted.
	Imported bool `json:"imported,omitempty"`
	// Threshold is the change that an interleaved comparison was asked to tell from none.
	Threshold *float64  `json:"threshold,omitempty"`
	Machine   Machine   `json:"machine"`
	Variants  []Variant `json:"variants"`
	Targets   []Target  `json:"targets"`
	Warnings  []string  `json:"warnings,omitempty"`
	// Suite is set in a run of tests.
	Suite *Suite `json:"suite,omitempty"`
}

// Machine is where a run was measured.
type Machine struct {
	OS    string `json:"os"`
	Arch  string `json:"arch"`
	CPU   string `json:"cpu,omitempty"`
	Cores int    `json:"cores"`
	// Load is the one-minute load average at the start.
	Load *float64 `json:"load,omitempty"`
	// Governor is the frequency scaling policy.
	Governor string `json:"governor,omitempty"`
}

// Variant is one build of the code.
type Variant struct {
	Label      string   `json:"label,omitempty"`
	GoVersion  string   `json:"go_version,omitempty"`
	GOOS       string   `json:"goos,omitempty"`
	GOARCH     string   `json:"goarch,omitempty"`
	BuildFlags []string `json:"build_flags,omitempty"`
	// Env holds the variables that change how Go code is built or runs.
	Env    map[string]string `json:"env,omitempty"`
	Commit string            `json:"commit,omitempty"`
	Dirty  bool              `json:"dirty,omitempty"`
	// Inputs has a mark for each kind of input that the code was given, such as its arguments.
	Inputs map[string]string `json:"inputs,omitempty"`

	// Emulator is the command that ran a binary for another architecture.
	Emulator string `json:"emulator,omitempty"`
	// Foreign marks a program that hone did not build. Which code is the user's is then a guess.
	Foreign bool `json:"foreign,omitempty"`
	// Modules are the user's own, the current one first.
	Modules  []Module `json:"modules,omitempty"`
	GoRoot   string   `json:"goroot,omitempty"`
	ModCache string   `json:"modcache,omitempty"`

	// Sources maps a file's path to its content's hash, and Binaries does the same for
	// a package. The content itself may be gone, after an export or a prune.
	Sources  map[string]string `json:"sources,omitempty"`
	Binaries map[string]string `json:"binaries,omitempty"`
	// Evidence is the hash of the compiler's reasons. Program is that of the list of packages, with
	// the declarations that the source needs; format 1 has none.
	Evidence string `json:"evidence,omitempty"`
	Program  string `json:"program,omitempty"`
}

// Module is a Go module and its folder.
type Module struct {
	Path string `json:"path"`
	Dir  string `json:"dir"`
}

// What a target's figures are divided by.
const (
	PerOp      = "op"
	PerRequest = "request"
	PerTotal   = "total"
)

// How a target ended.
const (
	StatusOK       = "ok"
	StatusFailed   = "failed"
	StatusTimedOut = "timeout"
	StatusSkipped  = "skipped"
	// StatusInterrupted is for tests that Ctrl-C cut short.
	StatusInterrupted = "interrupted"
)

// Target is one thing measured under one variant: a benchmark at one CPU count, a program or a server.
type Target struct {
	Variant int    `json:"variant"`
	Package string `json:"package"`
	Name    string `json:"name"`
	Procs   int    `json:"procs,omitempty"`
	// Dir is the package's folder. Its files count as the user's, even in the standard library.
	Dir      string `json:"dir,omitempty"`
	Instance string `json:"instance,omitempty"`
	// File and Line are where a benchmark's function begins.
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Per    string `json:"per"`
	Status string `json:"status"`
	// Output is what the target printed as it failed or was skipped.
	Output string `json:"output,omitempty"`

	// Measured holds the headline figures by unit.
	Measured map[string]float64 `json:"measured,omitempty"`
	// Samples are the unprofiled timings, in the order taken.
	Samples  []Sample   `json:"samples,omitempty"`
	Profiles []Artifact `json:"profiles,omitempty"`
	// Counts is the file of what probes saw, if there is one.
	Counts string `json:"counts,omitempty"`
	// Load is the traffic that hone sent, if it sent any.
	Load *Load `json:"load,omitempty"`
	// WaitShare is the share of elapsed time in which the target neither ran nor was ready to run.
	WaitShare *float64 `json:"wait_share,omitempty"`
	// Memory is what the runtime and the system said of the process's size.
	Memory *Memory `json:"memory,omitempty"`
	// Tests is set for a package's tests.
	Tests *Tests `json:"tests,omitempty"`
	// Unreached is set, in a comparison, if the variants' differences cannot reach it. They then share one sample.
	Unreached bool `json:"unreached,omitempty"`
	// LoopNotInlined is set for a benchmark that uses b.Loop, under a Go release that inlines no call in such a loop.
	LoopNotInlined bool     `json:"loop_not_inlined,omitempty"`
	Warnings       []string `json:"warnings,omitempty"`
}

// LoopNotInlinedWarning explains LoopNotInlined.
func LoopNotInlinedWarning(release string) string {
	return "With " + release + ", calls inside a b.Loop loop are not inlined. That can add time and allocations which other callers do not have, " +
		"and which are no fault of the code. Go 1.26 inlines them, as does a loop over b.N."
}

// FullName is the name with the CPU count, as go test prints it.
func (t *Target) FullName() string {
	if t.Procs <= 1 {
		return t.Name
	}
	return t.Name + "-" + strconv.Itoa(t.Procs)
}

// Values returns one unit's value in each sample that has it.
func (t *Target) Values(unit string) []float64 {
	var values []float64
	for _, sample := range t.Samples {
		if value, ok := sample.Values[unit]; ok {
			values = append(values, value)
		}
	}
	return values
}

// Medians returns the median of each unit in the samples.
func (t *Target) Medians() map[string]float64 {
	medians := map[string]float64{}
	for _, sample := range t.Samples {
		for unit := range sample.Values {
			if _, done := medians[unit]; !done {
				medians[unit] = Median(t.Values(unit))
			}
		}
	}
	return medians
}

// Median returns the middle of values, of which there must be one at least.
func Median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Units of a benchmark's figures.
const (
	UnitTime   = "ns/op"
	UnitCPU    = "cpu-ns/op"
	UnitBytes  = "B/op"
	UnitAllocs = "allocs/op"

	UnitThroughput = "MB/s"
)

// SortUnits puts units in the order of go test: time, throughput, the benchmark's own, then memory.
func SortUnits(units []string) []string {
	rank := map[string]int{UnitTime: -3, UnitReal: -3, UnitRate: -3, UnitCPU: -2, UnitErrorShare: 1, UnitThroughput: -1, UnitBytes: 1, UnitAllocs: 2}
	slices.SortFunc(units, func(a, b string) int { return cmp.Or(rank[a]-rank[b], cmp.Compare(a, b)) })
	return units
}

// Units of a program's or a server's figures.
const (
	UnitReal       = "real_ns"
	UnitUser       = "user_ns"
	UnitSystem     = "system_ns"
	UnitCPUTime    = "cpu_ns"
	UnitPeakMemory = "max_rss_bytes"
	UnitExitCode   = "exit_code"
	UnitGCCycles   = "gc_cycles"
	UnitGCShare    = "gc_cpu_share"
	UnitAllocated  = "alloc_bytes"
	UnitObjects    = "allocs"
	UnitPeakHeap   = "peak_heap_bytes"
	UnitLiveHeap   = "inuse_bytes"
	UnitGoroutines = "goroutines"

	UnitRate           = "rps"
	UnitMedianLatency  = "p50_ns"
	UnitTailLatency    = "p99_ns"
	UnitErrorShare     = "error_share"
	UnitRequestCPU     = "cpu-ns/request"
	UnitRequestBytes   = "B/request"
	UnitRequestObjects = "allocs/request"
)

// Sample is one timing.
type Sample struct {
	// Order is the sample's place among all of the run's. Samples of different
	// variants with the same Block were taken back to back.
	Order      int                `json:"order"`
	Block      int                `json:"block"`
	Iterations int64              `json:"iterations"`
	Values     map[string]float64 `json:"values"`
	// NonFinite has the figures that JSON has no number for: "NaN", "+Inf" or "-Inf", by unit.
	NonFinite map[string]string `json:"non_finite,omitempty"`
	Quiet     *Quiet            `json:"quiet,omitempty"`
}

// Quiet has a sample's time in the forms that a busy machine disturbs least, in nanoseconds.
type Quiet struct {
	// Own is the time of an operation without the waits for a core, and no less than its CPU time.
	Own float64 `json:"own"`
	// Fastest is that of an operation in the fastest of many short stretches, and Tick that of a fixed number of the processor's cycles.
	Fastest float64 `json:"fastest"`
	Tick    float64 `json:"tick"`
}

// QuietIn returns the quiet figures behind a unit, or nil. Those of a throughput are times for a megabyte.
func (s *Sample) QuietIn(unit string) *Quiet {
	switch megabytes := s.Values[UnitThroughput] * s.Values[UnitTime] / 1e9; {
	case unit == UnitTime:
		return s.Quiet
	case unit == UnitThroughput && s.Quiet != nil && megabytes > 0:
		return &Quiet{s.Quiet.Own / megabytes, s.Quiet.Fastest / megabytes, s.Quiet.Tick}
	}
	return nil
}

// Set records a figure, finite or not.
func (s *Sample) Set(unit string, value float64) {
	if s.Values[unit] = value; !math.IsNaN(value) && !math.IsInf(value, 0) {
		return
	}
	delete(s.Values, unit)
	if s.NonFinite == nil {
		s.NonFinite = map[string]string{}
	}
	s.NonFinite[unit] = fmt.Sprint(value)
}

// Figures returns every figure, finite or not.
func (s *Sample) Figures() map[string]float64 {
	figures := map[string]float64{}
	maps.Copy(figures, s.Values)
	for unit, text := range s.NonFinite {
		figures[unit], _ = strconv.ParseFloat(text, 64)
	}
	return figures
}

// Kinds of profile.
const (
	ProfileCPU       = "cpu"
	ProfileHeap      = "heap"
	ProfileBlock     = "block"
	ProfileMutex     = "mutex"
	ProfileGoroutine = "goroutine"
	ProfileWall      = "wall"
)

// What part of a target's life a profile shows.
const (
	RoleWindow = "window"
	RoleStart  = "start"
	RolePeak   = "peak"
	RoleEnd    = "end"
)

// Artifact is a stored profile.
type Artifact struct {
	Kind    string   `json:"kind"`
	Role    string   `json:"role"`
	File    string   `json:"file"`
	Metrics []string `json:"metrics"`
	// Divisor is the number of operations or requests that the values cover.
	Divisor float64 `json:"divisor"`
	// Rate is the mean bytes or nanoseconds between samples; 1 means that every event was counted.
	Rate     int64 `json:"rate"`
	Complete bool  `json:"complete"`
	// UncountedAllocs are tiny objects that the runtime made but could not place on a line.
	UncountedAllocs float64 `json:"uncounted_allocs,omitempty"`
	// Dump is set for a profile of holders.
	Dump *Dump `json:"dump,omitempty"`
	// Stalls is the file of the same CPU profile with its samples on the instructions that took the time, if there is one.
	Stalls string `json:"stalls,omitempty"`
	// Wall is what an execution trace said besides its stacks.
	Wall *wall.Summary `json:"wall,omitempty"`
}

// ForFindings returns the artifact that findings are made from.
func (a Artifact) ForFindings() Artifact {
	a.File = cmp.Or(a.Stalls, a.File)
	return a
}

// StoredProfiles returns an artifact for each file of the target's profiles.
func (t *Target) StoredProfiles() []Artifact {
	all := slices.Clone(t.Profiles)
	for _, artifact := range t.Profiles {
		if artifact.Stalls != "" {
			all = append(all, artifact.ForFindings())
		}
	}
	return all
}

// AllocatorLabel is the label of a heap sample that names the runtime function
// which allocated, since heap profiles leave out the runtime's frames.
const AllocatorLabel = "allocator"
