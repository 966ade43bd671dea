// Package finding holds the plain types of hone's main output.
package finding

import (
	"slices"

	"github.com/hone/hone/internal/model/run"
)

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

	RepeatedWork   Kind = "repeated-work"
	InterfaceCalls Kind = "interface-calls"
	LargeCopy      Kind = "large-copy"
	MemoryStride   Kind = "memory-stride"
	LinearSearch   Kind = "linear-search"
	Quadratic      Kind = "quadratic"
	WastedWork     Kind = "wasted-work"
	FastPath       Kind = "fast-path"

	MapAccess       Kind = "map-access"
	Scratch         Kind = "scratch"
	Logging         Kind = "logging"
	UnbufferedIO    Kind = "unbuffered-io"
	Reflection      Kind = "reflection"
	Retained        Kind = "retained"
	GoroutinePileup Kind = "goroutine-pileup"
	LockContention  Kind = "lock-contention"
	ChannelWait     Kind = "channel-wait"
)

// IsWaiting reports whether the kind is about time lost in waiting. Reports give these a list of their own.
func (k Kind) IsWaiting() bool {
	return slices.Contains([]Kind{LockContention, ChannelWait, PoolWait, SerialCalls, IOWait, Sleep, GCDelay, CPUQueue, SerialTests}, k)
}

// IsHeld reports whether the kind is about memory or goroutines that stay. These too have their own list.
func (k Kind) IsHeld() bool { return k == Retained || k == GoroutinePileup }

// Finding is one cause of cost, on the line that bears most of it. File is empty for a cost that belongs to no line of the user's.
type Finding struct {
	Kind     Kind   `json:"kind"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column,omitempty"`
	Function string `json:"function"`
	// Path is File as the profile has it, but for code under a Directive.
	Path      string     `json:"path,omitempty"`
	Directive *Directive `json:"directive,omitempty"`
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
	AllocsError *float64 `json:"allocs_error,omitempty"`
	// WaitNS is on the critical path where there is a LatencyShare. Otherwise it is added up over goroutines, and can exceed the elapsed time.
	WaitNS        *float64 `json:"wait_ns"`
	RetainedBytes *float64 `json:"retained_bytes"`
	// RetainedError is the relative 95% error of RetainedBytes, where they were sampled.
	RetainedError *float64 `json:"retained_error,omitempty"`
	Goroutines    *float64 `json:"goroutines,omitempty"`
	// Growth is how much RetainedBytes or Goroutines rose over the window, if that is beyond doubt.
	Growth *float64 `json:"growth,omitempty"`
	// Holder is the root and the path that keep RetainedBytes alive.
	Holder string `json:"holder,omitempty"`
	// LatencyShare is the part of the mean elapsed time, and SlowShare that of the slowest hundredth of the requests.
	LatencyShare *float64 `json:"latency_share"`
	SlowShare    *float64 `json:"slow_share"`
	// LargestBytes is the largest single allocation seen.
	LargestBytes int64 `json:"largest_bytes,omitempty"`
	// Gain is nil where the evidence gives no bound, or the cost is within its error.
	Gain *Gain `json:"gain"`
	// Scales is set for the finding that makes the time outgrow the input.
	Scales bool `json:"scales,omitempty"`

	Cause    string     `json:"cause"`
	Evidence []Evidence `json:"evidence"`
	Advice   string     `json:"advice"`
	// Assumes lists what the advice takes on trust.
	Assumes []string `json:"assumes"`
	// Related are the other lines with the same cause, costliest first. The figures above include theirs.
	Related []Site `json:"related,omitempty"`
	// Excerpt is the declaration around Line, as it was measured. It is set only where one finding was asked for.
	Excerpt []SourceLine `json:"excerpt,omitempty"`
	// Claims are what a rewrite starts from, for the finding's own line and the related ones.
	Claims []Claim `json:"-"`
}

// Directive is the place that a line directive gives to a line of generated Go. It is the one that profiles have.
type Directive struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Source string `json:"source,omitempty"`
	// OtherGoLines have the same place, so some of the cost may be theirs.
	OtherGoLines []int `json:"other_go_lines,omitempty"`
}

// Claim is what a finding says of one line, as data.
type Claim struct {
	Kind Kind
	// Path is the file as the profile has it.
	Path string
	Line int
	// Largest is the largest allocation seen, in bytes.
	Largest int64
	// Escapes is set if the compiler says that what the line allocates escapes, and Trail then has the steps of its way.
	Escapes bool
	Trail   []Evidence
	// OnTrail is set for the claim on such a step, which has no cost of its own.
	OnTrail bool
	// Remedy is what the advice puts in the code's place, where a kind has several.
	Remedy Remedy
	// Callee is the function that the advice is about, if that stands at a call. The claim's own line may be inside it.
	Callee string
}

// Remedy is a change of data structure that a draft can make.
type Remedy string

// The remedies: a slice that the keys index, a slice that is searched, a map beside a list, results that are kept, and an array of all results.
const (
	DenseSlice Remedy = "dense slice"
	ShortSlice Remedy = "short slice"
	Index      Remedy = "index"
	Cache      Remedy = "cache"
	Table      Remedy = "table"
)

// IsWithinError reports whether the finding's share of CPU could be nothing.
func (f Finding) IsWithinError() bool {
	return f.CPUShareError != nil && Value(f.CPUShare) <= *f.CPUShareError
}

// Lesson says why a kind of cost arises, and shows the same code with and without it.
type Lesson struct {
	Kind   string `json:"kind"`
	Text   string `json:"text"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Site is one more line of a finding, with its own part of the cost.
type Site struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Function string   `json:"function"`
	Path     string   `json:"path,omitempty"`
	Source   string   `json:"source,omitempty"`
	CPUShare *float64 `json:"cpu_share"`
	Bytes    *float64 `json:"bytes"`
	Allocs   *float64 `json:"allocs"`

	LatencyShare *float64   `json:"latency_share,omitempty"`
	Directive    *Directive `json:"directive,omitempty"`
}

// Value is a figure, or 0 if it was not measured.
func Value(figure *float64) float64 {
	if figure == nil {
		return 0
	}
	return *figure
}

// ByLine undoes the gathering of related lines: each gets a finding, with its own CPU share and allocations.
func ByLine(findings []Finding) (lines []Finding) {
	less := func(whole, part *float64) *float64 {
		if whole == nil {
			return nil
		}
		return new(max(*whole-Value(part), 0))
	}
	for _, f := range findings {
		lead, related := len(lines), f.Related
		f.Related = nil
		lines = append(lines, f)
		for _, site := range related {
			own := &lines[lead]
			own.CPUShare, own.Bytes, own.Allocs = less(own.CPUShare, site.CPUShare), less(own.Bytes, site.Bytes), less(own.Allocs, site.Allocs)
			f.File, f.Line, f.Column, f.Function, f.Path, f.Source = site.File, site.Line, 0, site.Function, site.Path, site.Source
			f.CPUShare, f.Bytes, f.Allocs, f.Directive = site.CPUShare, site.Bytes, site.Allocs, site.Directive
			lines = append(lines, f)
		}
	}
	return lines
}

// Evidence is one step of a cause, at its place in the source.
type Evidence struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`

	Directive *Directive `json:"directive,omitempty"`
}

// Report is what bench, run, attach and why print.
type Report struct {
	// Run is the stored run, such as "@7"; it is nil for a profile from elsewhere.
	Run        *string  `json:"run"`
	Incomplete bool     `json:"incomplete,omitempty"`
	Targets    []Target `json:"targets"`
	Warnings   []string `json:"warnings"`
	// Suite and Tests are set for a run of tests. The slowest test comes first.
	Suite *Suite `json:"suite,omitempty"`
	Tests []Test `json:"tests,omitzero"`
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
	// Latency is set if an execution trace was taken.
	Latency *Latency `json:"latency,omitempty"`
	// Hollow is set if a benchmark measures nothing, and says why.
	Hollow string `json:"hollow,omitempty"`
	// Scaling is set for a benchmark whose time grows with a size in its name.
	Scaling *Scaling `json:"scaling,omitempty"`
	// Overview is set if the time is spread thin.
	Overview *Overview `json:"overview,omitempty"`
	// Memory is set for a process that hone started.
	Memory *Memory `json:"memory,omitempty"`
	// HeldBytes is what can be reached in the largest heap dump, if any was taken.
	HeldBytes *float64 `json:"held_bytes,omitempty"`

	Findings []Finding `json:"findings"`
	Warnings []string  `json:"warnings"`
	// Unchosen are the findings that Narrow took out. They still count towards totals.
	Unchosen []Finding `json:"-"`
}
