// Package explain turns profiles into findings: a line, its cost, the cause and a fix.
//
// It works in two steps. attribute charges every sample to one group: a line of the
// user's and the operation that it asked for. Then a rule for each operation, in a
// file of its own, finds the cause in the code and the compiler's reasons.
package explain

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/units"
)

// Subject is one target's profiles, and the code behind them.
type Subject struct {
	// CPU and Heap may each be nil. Their values are already per operation, where that applies.
	CPU, Heap *profile.Profile
	// HeapRate is the mean bytes between heap samples; 1 means that all were counted.
	HeapRate int64
	// CountsTiny is true if objects under 16 bytes were each recorded. Go's own profiler misses most.
	CountsTiny bool
	// Uncounted is the number of tiny objects that the heap profile misses.
	Uncounted float64
	// Waits are block and mutex profiles, and Elapsed the nanoseconds that they cover, or 0. Both are per
	// operation too, and Divisor is the number of operations.
	Waits            []*profile.Profile
	Elapsed, Divisor float64
	// InUse and Goroutines hold the profiles of single moments, by role.
	InUse, Goroutines map[string]*profile.Profile
	// PerUnit is set if figures are per operation or request, and HeapDivisor is how many of those Heap covers.
	PerUnit     bool
	HeapDivisor float64
	// IsProgram is set if the last profiles were taken as the program ended.
	IsProgram bool
	// Connections is how many of hone's requests could be in flight.
	Connections int

	Code *code.Code
	// Owns reports whether the user can edit a function.
	Owns func(function, file string) bool
	// Shorten gives the name by which a report calls a file.
	Shorten func(file string) string
}

// Result is what Findings found.
type Result struct {
	Findings   []finding.Finding
	CPUSamples int64
	Warnings   []string
}

// explainer holds what the rules share.
type explainer struct {
	Subject
	*ledger
	attribution *attribution
	// These are filled in when a rule first asks.
	mapWrites        map[string]*mapWrites
	loggingFunctions map[string]bool
}

// verdict is a rule's answer for a group.
type verdict struct {
	kind          finding.Kind
	cause, advice string
	evidence      []finding.Evidence
	column        int
	// moveTo is set if the finding is better placed on another line of the function.
	moveTo int
	// files are those that the cause runs through, besides the line itself.
	files []string
	// wait is the time lost, for a kind that is about waiting.
	wait float64

	// story is shared by the groups that have one cause. retell, on any of them, gives the verdict for
	// them all; if it declines, each keeps its own. With no retell, the costliest speaks for the rest.
	story  string
	retell func(story) (verdict, bool)
}

// Findings explains a subject. The findings are ranked by share of CPU, then by bytes.
func Findings(subject Subject) Result {
	e := &explainer{Subject: subject}
	e.attribute()
	result := Result{Findings: []finding.Finding{}, CPUSamples: e.cpuSamples, Warnings: e.warnings()}
	e.foldInlinedConstructors()
	var all []judged
	for _, g := range e.ordered {
		if !e.isNoise(g) {
			all = append(all, e.explain(g)...)
		}
	}
	result.Findings = append(result.Findings, e.join(e.tellStories(all))...)
	if e.Uncounted > 0 {
		result.Findings = append(result.Findings, e.uncounted())
	}
	value := finding.Value
	slices.SortStableFunc(result.Findings, func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(value(b.CPUShare), value(a.CPUShare)), cmp.Compare(value(b.Bytes), value(a.Bytes)),
			cmp.Compare(value(b.WaitNS), value(a.WaitNS)), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	if err := safely(func() { result.Findings = slices.Concat(result.Findings, e.retained(), e.pileups()) }); err != nil {
		result.Warnings = append(result.Warnings, fmt.Sprintf("hone failed to explain what is held: %v. Please report this as a bug.", err))
	}
	return result
}

// Fault begins the cause of a finding whose rule failed.
const Fault = "hone failed to explain this line"

// safely keeps a fault in a rule, or in the type checker on code from a newer Go, from costing the user a measurement.
func safely(rule func()) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	rule()
	return nil
}

func failed(err error) verdict {
	return verdict{kind: finding.HotSpot, cause: fmt.Sprintf("%s: %v.", Fault, err), advice: "The figures are sound. Please report this as a bug in hone."}
}

func (e *explainer) explain(whole *group) (all []judged) {
	err := safely(func() {
		for _, g := range e.splitByObject(whole) {
			all = append(all, judged{g, e.reconsider(g, e.judge(g))})
		}
	})
	if err != nil {
		return []judged{{whole, failed(err)}}
	}
	return all
}

// reconsider looks for a larger cause behind the one that the operation gives.
func (e *explainer) reconsider(g *group, v verdict) verdict {
	for _, rule := range []func(*group, verdict) (verdict, bool){e.asLogArgument, e.asSmallSet, e.asScratch, e.asReflective} {
		if g.site == (site{}) {
			break
		}
		if larger, ok := rule(g, v); ok {
			return larger
		}
	}
	return v
}

func (e *explainer) judge(g *group) verdict {
	if g.site == (site{}) {
		return e.ownerless(g)
	}
	switch g.op {
	case opNew, opMakeSlice, opMakeMap:
		return e.object(g)
	case opBox:
		return e.boxing(g)
	case opGrowSlice, opMoveSlice:
		return e.sliceGrowth(g)
	case opGrowMap:
		return e.mapGrowth(g)
	case opConcat:
		return e.stringBuild(g)
	case opConvert:
		return e.conversion(g)
	case opFormat:
		return e.formatting(g)
	case opSetup:
		return e.repeatedSetup(g)
	case opLibraryAlloc, opRuntimeAlloc:
		return e.libraryAlloc(g)
	case opUnknownAlloc:
		return e.unknownAllocation(g)
	case opBeforeLoop:
		return e.beforeLoop()
	case opMapAccess:
		return e.mapAccess(g)
	case opLock:
		return e.lockContention(g)
	case opChannel:
		return e.channelWait(g)
	case opRawIO:
		return e.unbufferedIO(g)
	case opLog:
		return e.logging(g)
	case opReflect:
		return e.reflection(g)
	default:
		return e.hotSpot(g)
	}
}

// isNoise drops emptied groups, and the few objects that the runtime and the test harness allocate by themselves.
func (e *explainer) isNoise(g *group) bool {
	return len(g.parts) == 0 && g.gc+g.blocked+g.held == 0 || g.site == (site{}) && g.samples == 0 && (g.allocs < 0.001 || g.allocs < e.allocs/1000 && g.bytes < e.bytes/1000)
}

func (e *explainer) finding(g *group, v verdict) finding.Finding {
	f := finding.Finding{
		Kind: v.kind, Line: g.line, Column: v.column, Function: g.function, Path: g.file,
		Cause: v.cause, Advice: v.advice, Evidence: append([]finding.Evidence{}, v.evidence...),
	}
	if g.file != "" {
		f.File, f.Source = e.Shorten(g.file), e.Code.File(g.file).Line(g.line)
	}
	f.Key = keyOf(v.kind, g.op, g.function, g.callee, g.subject(), cmp.Or(f.Source, fmt.Sprint(g.line)))
	if e.cpu > 0 {
		share := (g.cpu + g.gc) / e.cpu
		f.CPUShare, f.GCShare, f.CPUShareError = &share, new(g.gc/e.cpu), e.errorOf(share)
	}
	if v.wait > 0 {
		f.WaitNS = &v.wait
	}
	if e.Heap != nil {
		f.Allocs, f.Bytes, f.LargestBytes = &g.allocs, &g.bytes, g.largest()
		f.AllocsExact = e.HeapRate == 1 && (e.CountsTiny || g.sizes[tinyBlock] == 0)
		if e.HeapRate > 1 && g.allocsVariance > 0 {
			f.AllocsError = new(z95 * math.Sqrt(g.allocsVariance) / g.allocs)
		}
	}
	return f
}

func keyOf(parts ...any) string { return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, parts...))) }

const z95 = 1.96

// errorOf is half the width of Wilson's interval for a share of the CPU samples, or nil if their number is unknown.
func (e *explainer) errorOf(share float64) *float64 {
	n := float64(e.cpuSamples)
	if n == 0 {
		return nil
	}
	return new(z95 * math.Sqrt(max(share*(1-share), 0)/n+z95*z95/(4*n*n)) / (1 + z95*z95/n))
}

func (e *explainer) warnings() (warnings []string) {
	const fewSamples = 100
	if e.CPU != nil && e.cpuSamples < fewSamples && (e.cpuSamples > 0 || e.cpu == 0) {
		warnings = append(warnings, fmt.Sprintf("The CPU profile has only %s, so its shares are rough.", units.Count(float64(e.cpuSamples), "sample")))
	}
	if e.cutShare >= 0.01 {
		warnings = append(warnings, fmt.Sprintf(
			"%s of the CPU time is in stacks so deep that the runtime cut them short. Outer functions seem cheaper than they are.", units.Percent(e.cutShare)))
	}
	if e.allocs > 0 && e.HeapRate > 1 {
		warnings = append(warnings, fmt.Sprintf("Allocations were sampled, once in every %s on average, so their figures are estimates.", units.Bytes(float64(e.HeapRate))))
	}
	return warnings
}

func (e *explainer) evidenceAt(file string, line int, format string, args ...any) finding.Evidence {
	return finding.Evidence{File: e.Shorten(file), Line: line, Text: fmt.Sprintf(format, args...)}
}
