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

	"github.com/hone/hone/internal/code"
	"github.com/hone/hone/internal/finding"
	"github.com/hone/hone/internal/profile"
	"github.com/hone/hone/internal/units"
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
}

// verdict is a rule's answer for a group.
type verdict struct {
	kind          finding.Kind
	cause, advice string
	evidence      []finding.Evidence
	column        int
	// files are those that the cause runs through, besides the line itself.
	files []string
}

// Findings explains a subject. The findings are ranked by share of CPU, then by bytes.
func Findings(subject Subject) Result {
	e := &explainer{Subject: subject}
	e.attribute()
	result := Result{Findings: []finding.Finding{}, CPUSamples: e.cpuSamples, Warnings: e.warnings()}
	e.foldInlinedConstructors()
	for _, g := range e.ordered {
		if !e.isNoise(g) {
			result.Findings = append(result.Findings, e.explain(g)...)
		}
	}
	result.Findings = e.join(result.Findings)
	if e.Uncounted > 0 {
		result.Findings = append(result.Findings, e.uncounted())
	}
	value := func(v *float64) float64 { return *cmp.Or(v, new(0.0)) }
	slices.SortStableFunc(result.Findings, func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(value(b.CPUShare), value(a.CPUShare)), cmp.Compare(value(b.Bytes), value(a.Bytes)),
			cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return result
}

// Fault begins the cause of a finding whose rule failed.
const Fault = "hone failed to explain this line"

// explain keeps a fault in a rule, or in the type checker on code from a newer Go, from costing the user a measurement.
func (e *explainer) explain(whole *group) (findings []finding.Finding) {
	defer func() {
		if fault := recover(); fault != nil {
			v := verdict{kind: finding.HotSpot, cause: fmt.Sprintf("%s: %v.", Fault, fault), advice: "The figures are sound. Please report this as a bug in hone."}
			findings = []finding.Finding{e.finding(whole, v)}
		}
	}()
	for _, g := range e.splitByObject(whole) {
		findings = append(findings, e.finding(g, e.asHarness(g, e.judge(g))))
	}
	return findings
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
	default:
		return e.hotSpot(g)
	}
}

// isNoise drops emptied groups, and the few objects that the runtime and the test harness allocate by themselves.
func (e *explainer) isNoise(g *group) bool {
	return len(g.parts) == 0 && g.gc == 0 || g.site == (site{}) && g.samples == 0 && (g.allocs < 0.001 || g.allocs < e.allocs/1000 && g.bytes < e.bytes/1000)
}

func (e *explainer) finding(g *group, v verdict) finding.Finding {
	f := finding.Finding{
		Kind: v.kind, Line: g.line, Column: v.column, Function: g.function, Path: g.file,
		Cause: v.cause, Advice: v.advice, Evidence: append([]finding.Evidence{}, v.evidence...),
	}
	if g.file != "" {
		f.File, f.Source = e.Shorten(g.file), e.Code.File(g.file).Line(g.line)
	}
	f.Key = fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, v.kind, g.op, g.function, g.callee, g.subject(), cmp.Or(f.Source, fmt.Sprint(g.line)))))
	if e.cpu > 0 {
		share := (g.cpu + g.gc) / e.cpu
		f.CPUShare, f.GCShare, f.CPUShareError = &share, new(g.gc/e.cpu), e.errorOf(share)
	}
	if e.Heap != nil {
		f.Allocs, f.Bytes, f.LargestBytes = &g.allocs, &g.bytes, g.largest()
		f.AllocsExact = e.HeapRate == 1 && (e.CountsTiny || g.sizes[tinyBlock] == 0)
		if e.HeapRate > 1 && g.heapSamples > 0 {
			f.AllocsError = new(z95 / math.Sqrt(g.heapSamples))
		}
	}
	return f
}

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
