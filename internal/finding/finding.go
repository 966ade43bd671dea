// Package finding holds the plain types of hone's main output.
package finding

import "github.com/hone/hone/internal/run"

// Kind is the cause of a cost.
type Kind string

// The kinds of finding. docs/findings.md describes each.
const (
	Escape        Kind = "escape"
	Boxing        Kind = "boxing"
	Closure       Kind = "closure"
	VariableSize  Kind = "variable-size"
	TooLarge      Kind = "too-large"
	StringBuild   Kind = "string-build"
	Conversion    Kind = "conversion"
	SliceGrowth   Kind = "slice-growth"
	MapGrowth     Kind = "map-growth"
	Formatting    Kind = "formatting"
	LibraryAlloc  Kind = "library-alloc"
	RepeatedSetup Kind = "repeated-setup"
	Harness       Kind = "harness"
	HotSpot       Kind = "hot-spot"
)

// Finding is one cause of cost on one line. File is empty for a cost that belongs to no line of the user's.
type Finding struct {
	Kind     Kind   `json:"kind"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column,omitempty"`
	Function string `json:"function"`
	// Path is File as the profile has it.
	Path string `json:"path,omitempty"`
	// Key identifies the finding across edits that only move its line.
	Key    string `json:"key"`
	Source string `json:"source,omitempty"`

	// CPUShare includes GCShare, the line's part of garbage collection.
	CPUShare *float64 `json:"cpu_share"`
	// CPUShareError is half the width of CPUShare's 95% interval.
	CPUShareError *float64 `json:"cpu_share_error"`
	GCShare       *float64 `json:"gc_share"`
	Bytes         *float64 `json:"bytes"`
	Allocs        *float64 `json:"allocs"`
	AllocsExact   bool     `json:"allocs_exact"`
	// AllocsError is the relative 95% error of Bytes and Allocs, where they were sampled.
	AllocsError   *float64 `json:"allocs_error,omitempty"`
	WaitNS        *float64 `json:"wait_ns"`
	RetainedBytes *float64 `json:"retained_bytes"`
	// LargestBytes is the largest single allocation seen.
	LargestBytes int64 `json:"largest_bytes,omitempty"`

	Cause    string     `json:"cause"`
	Evidence []Evidence `json:"evidence"`
	Advice   string     `json:"advice"`
}

// Evidence is one step of a cause, at its place in the source.
type Evidence struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Report is what bench, run, attach and why print.
type Report struct {
	// Run is the stored run, such as "@7"; it is nil for a profile from elsewhere.
	Run        *string  `json:"run"`
	Incomplete bool     `json:"incomplete,omitempty"`
	Targets    []Target `json:"targets"`
	Warnings   []string `json:"warnings"`
}

// Target is the part of a Report about one benchmark, program or server.
type Target struct {
	Name    string `json:"name"`
	Package string `json:"package"`
	// Variant is set in a run that has several.
	Variant string `json:"variant,omitempty"`
	Procs   int    `json:"procs,omitempty"`
	Per     string `json:"per"`
	Status  string `json:"status"`
	Output  string `json:"output,omitempty"`

	Measured map[string]*float64 `json:"measured"`
	// Spread is half the width of the 95% interval of the median time, as a fraction of it.
	Spread     *float64 `json:"spread"`
	Samples    int      `json:"samples"`
	CPUSamples int64    `json:"cpu_samples"`
	WaitShare  *float64 `json:"wait_share"`
	// Load is the traffic that hone sent, if it sent any.
	Load *run.Load `json:"load,omitempty"`
	// Waiting is set if the target mostly waits, and says so.
	Waiting string `json:"waiting,omitempty"`

	Findings []Finding `json:"findings"`
	Warnings []string  `json:"warnings"`
}
