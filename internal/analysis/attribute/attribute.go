// Package attribute charges every sample of a target's profiles to one cost: a line of the user's, and the operation that it asked for.
package attribute

import (
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
)

// Subject is one target's profiles, and the code behind them.
type Subject struct {
	// CPU and Heap may each be nil. Their values are already per operation, where that applies.
	CPU, Heap *profile.Profile
	// HeapRate is the mean bytes between heap samples; 1 means that all were counted.
	HeapRate int64
	// CountsTiny is true if objects under 16 bytes were each recorded. Go's own profiler misses most.
	CountsTiny bool
	// HidesAllocator is set for releases before Go 1.26, whose heap stacks leave out the runtime's last function, so that most are labelled as new objects.
	HidesAllocator bool
	// Uncounted is the number of tiny objects that the heap profile misses.
	Uncounted float64
	// Waits are block and mutex profiles, and Elapsed the nanoseconds that they cover, or 0. Both are per
	// operation too, and Divisor is the number of operations.
	Waits            []*profile.Profile
	Elapsed, Divisor float64
	// Wall is the profile of an execution trace, or nil.
	Wall *profile.Profile
	// InUse, Goroutines and Holders hold the profiles of single moments, by role.
	InUse, Goroutines, Holders map[string]*profile.Profile
	// PerUnit is set if figures are per operation or request, and HeapDivisor is how many of those Heap covers.
	PerUnit     bool
	HeapDivisor float64
	// Tests is set if the subject is a package's tests.
	Tests *run.Tests
	// IsProgram is set if the last profiles were taken as the program ended.
	IsProgram bool
	// IsForeign is set if hone did not build the program.
	IsForeign bool
	// Connections is how many of hone's requests could be in flight.
	Connections int
	// PeakMemory is the most bytes that the process had in memory, or 0.
	PeakMemory float64
	// UninlinedLoop is where the benchmark is, if its toolchain inlines no call in a b.Loop loop.
	UninlinedLoop program.Place
	// Selector is the flag, after a space, that picks this target out of its run.
	Selector string

	Model *program.Model
	// Counts are what probes saw of the hot code, if there were any.
	Counts program.Counts
	// Owns reports whether the user can edit a function.
	Owns func(function, file string) bool
}

// charge is where one sample's cost goes.
type charge struct {
	Key
	Part
	// frame is the physical frame that holds the line, from its innermost inlined call outwards.
	frame []profile.Call
	// caller is the user's line that called the function, if one did so directly.
	caller Site
}

// attribution holds what is worked out once for each function or line, not for each sample.
type attribution struct {
	*Ledger
	byKey      map[Key]*Cost
	owned      map[[2]string]bool
	beforeLoop map[profile.Call]bool
	inferred   map[frameKey]Op
	stacks     map[*profile.Profile]*shortStacks
}

func newAttribution(subject Subject) *attribution {
	return &attribution{
		&Ledger{Subject: subject, functions: map[Site]profile.Function{}}, map[Key]*Cost{},
		map[[2]string]bool{}, map[profile.Call]bool{}, map[frameKey]Op{}, map[*profile.Profile]*shortStacks{},
	}
}

// Charge makes the ledger of a subject.
func Charge(subject Subject) *Ledger {
	a := newAttribution(subject)
	a.moveToGoFiles()
	for _, p := range append([]*profile.Profile{a.CPU, a.Heap}, a.Waits...) {
		a.nameLines(p)
	}
	if a.Tests != nil {
		a.surveyTests()
	}
	if a.CPU != nil {
		a.Collection = a.addCPU()
	}
	if a.Heap != nil {
		a.addHeap()
	}
	a.shareCollection(a.Collection)
	for _, p := range a.Waits {
		a.addWaits(p)
	}
	if a.Wall != nil {
		a.addElapsed()
	}
	a.foldInlinedConstructors()
	var costs []*Cost
	for _, whole := range slices.DeleteFunc(a.Costs, a.isNoise) {
		parts := []*Cost{whole}
		a.ask(func() { parts = whole.splitByObject() })
		costs = append(costs, parts...)
	}
	a.Costs = slices.Concat(costs, a.withHolders(a.holdings()), a.piles(), a.serialWaits())
	return a.Ledger
}

// ask keeps a fault in the model from costing more than its answer.
func (a *attribution) ask(question func()) {
	if err := a.Model.Guard(question); err != nil {
		a.Fault = err
	}
}

func (a *attribution) cost(key Key) *Cost {
	if a.byKey[key] == nil {
		a.byKey[key] = a.NewCost(key)
		a.Costs = append(a.Costs, a.byKey[key])
	}
	return a.byKey[key]
}

// isNoise drops emptied costs, and the few objects that the runtime and the test harness allocate by themselves.
func (a *attribution) isNoise(g *Cost) bool {
	if g.Delay.NS > 0 || g.Wait != nil {
		return false
	}
	return len(g.parts) == 0 && g.GC+g.Blocked+g.Held == 0 ||
		g.Site == (Site{}) && g.Samples == 0 && (g.Allocs < 0.001 || g.Allocs < a.Total.Allocs/1000 && g.Bytes < a.Total.Bytes/1000)
}

// foldInlinedConstructors gives an object the time of the inlined constructor that fills it in.
func (a *attribution) foldInlinedConstructors() {
	for _, g := range a.Costs {
		compute := a.byKey[Key{Site: g.Site, Op: OpCompute}]
		if g.Op != OpNew || g.Callee == "" || compute == nil {
			continue
		}
		for p, w := range compute.EachPart {
			if p.Callee == g.Callee && p.Inner.Inlined {
				g.CPU, compute.CPU = g.CPU+w.CPU, compute.CPU-w.CPU
				delete(compute.parts, p)
			}
		}
	}
}

// nameLines picks one function for each line: the one that starts closest above it. A
// generic function has a name for each instance, and inlining can leave a line with its caller's.
func (a *attribution) nameLines(p *profile.Profile) {
	if p == nil {
		return
	}
	for _, frame := range p.Frames.Items {
		function := p.Functions[frame.Function]
		at := Site{File: function.File, Line: int(frame.Line)}
		if a.functions[at].StartLine < function.StartLine && function.StartLine <= frame.Line {
			a.functions[at] = function
		}
	}
}

// addCPU returns the time spent collecting garbage, which it leaves uncharged.
func (a *attribution) addCPU() (collection float64) {
	p := a.CPU
	metric, counts := p.CPUMetric(), p.MetricIndex("samples")
	a.CutShare = p.CutShare(metric)
	var calls []profile.Call
	mender := a.newMender(p, a.CutShare)
	for s, value := range p.Values[metric] {
		if value <= 0 {
			continue
		}
		time, samples := p.Metrics[metric].Scale(value), int64(0)
		if counts >= 0 {
			samples = p.Values[counts][s]
		} else if p.Period > 0 {
			samples = value / p.Period
		}
		a.Total.CPU, a.CPUSamples = a.Total.CPU+time, a.CPUSamples+samples
		calls = mender.mend(p.SourceCalls(calls, s))
		if profile.AnyCall(calls, symbol.IsCollector) && !profile.AnyCall(calls, isForcedCollection) {
			collection += time
			continue
		}
		depth, routine := a.runtimeDepth(calls)
		if depth < len(calls) {
			a.addGoroutine(calls, time)
		}
		c := a.charge(calls[depth:], routine, cpuOp(calls[:depth]))
		if depth == len(calls) && depth > 0 {
			c.Inner = calls[0]
		}
		g := a.cost(c.Key)
		g.account(c).keep(sample{Weight: Weight{CPU: time}, row: int32(s)})
		g.Samples += float64(max(samples, 1))
	}
	return collection
}

// addGoroutine tells from a stack's outermost frames whether it is that of main or a benchmark. One that was cut short does not say.
func (a *attribution) addGoroutine(calls []profile.Call, time float64) {
	const outermost, nearlyCut = 6, 60
	if profile.AnyCall(calls[max(len(calls)-outermost, 0):], func(function string) bool {
		return function == benchmarkRunner || function == "runtime.main" || function == "main.main"
	}) {
		a.timed += time
	} else if len(calls) < nearlyCut {
		a.beside += time
	}
}

// runtimeDepth counts the runtime's frames at the leaf of a stack, and names the outermost.
func (a *attribution) runtimeDepth(calls []profile.Call) (depth int, routine string) {
	for depth < len(calls) && IsRuntimeInternal(calls[depth].Function) && !a.owns(calls[depth]) {
		depth, routine = depth+1, calls[depth].Function
	}
	return depth, routine
}

func (a *attribution) addHeap() {
	p := a.Heap
	objects, space := p.MetricIndex("alloc_objects"), p.MetricIndex("alloc_space")
	accountOf := a.allocations(p, a.newMender(p, p.CutShare(objects)), func(c charge) *account { return a.cost(c.Key).account(c) })
	for s, count := range p.Values[objects] {
		w := Weight{Allocs: p.Metrics[objects].Scale(count), Bytes: p.Metrics[space].Scale(p.Values[space][s])}
		if w.Allocs <= 0 && w.Bytes <= 0 {
			continue
		}
		a.Total.Allocs, a.Total.Bytes = a.Total.Allocs+w.Allocs, a.Total.Bytes+w.Bytes
		account := accountOf(s)
		g := account.cost
		_, size, ok := p.Label(s, "bytes")
		if !ok {
			size = int64(w.Bytes / max(w.Allocs, 1e-9))
		}
		g.Sizes[size] += w.Allocs
		account.keep(sample{Weight: w, row: int32(s), isHeap: true, size: size})
		if chance := profile.SampleChance(size, a.HeapRate); count > 0 && chance > 0 {
			g.AllocsVariance += w.Allocs * w.Allocs * (1 - chance) / (float64(count) * chance)
		}
	}
}

// allocations returns the account of each of a heap profile's samples. It opens one for all that are charged alike.
func (a *attribution) allocations(p *profile.Profile, m mender, open func(charge) *account) func(sample int) *account {
	type alike struct {
		stack   int32
		routine string
	}
	stacks, accounts := a.shortStacks(p), map[alike]*account{}
	return func(sample int) *account {
		key := alike{stack: stacks.of[sample]}
		key.routine, _, _ = p.Label(sample, run.AllocatorLabel)
		opened := accounts[key]
		if opened == nil {
			opened = open(a.chargeAllocation(m.mend(slices.Clip(stacks.calls[key.stack])), key.routine))
			accounts[key] = opened
		}
		return opened
	}
}

func (a *attribution) chargeAllocation(stack []profile.Call, routine string) charge {
	if a.HidesAllocator && routine == "runtime.newobject" {
		routine = ""
	}
	for len(stack) > 1 && IsRuntimeInternal(stack[0].Function) && !a.owns(stack[0]) {
		routine, stack = stack[0].Function, stack[1:]
	}
	operation := OpUnknownAlloc
	if routine != "" {
		operation, _ = AllocatorOp(routine)
	}
	return a.charge(stack, routine, operation)
}

func isForcedCollection(function string) bool { return function == "runtime.GC" }

// IsRuntimeInternal leaves out the runtime's public functions, which a line calls like any library's.
func IsRuntimeInternal(function string) bool {
	name, direct := strings.CutPrefix(function, "runtime.")
	return symbol.IsRuntime(function) && (!direct || !token.IsExported(strings.TrimLeft(name, "(*")))
}

func (a *attribution) owns(call profile.Call) bool {
	key := [2]string{call.Function, call.File}
	owned, known := a.owned[key]
	if !known {
		owned = a.Owns(call.Function, call.File) || a.Model.IsDirected(call.File)
		a.owned[key] = owned
	}
	return owned
}

// shareCollection charges the collector's time to the lines that made it necessary.
func (a *attribution) shareCollection(collection float64) {
	if collection == 0 {
		return
	}
	blames := []func(*Cost) float64{
		// With runtime.GC in the loop, collections do not wait for the heap to fill.
		func(g *Cost) (time float64) {
			for p, w := range g.EachPart {
				if isForcedCollection(p.Callee) {
					time += w.CPU
				}
			}
			return time
		},
		func(g *Cost) float64 { return g.Bytes },
		func(g *Cost) float64 {
			if g.Op.IsWork() {
				return 0
			}
			return g.CPU
		},
	}
	for _, blame := range blames {
		total := 0.0
		for _, g := range a.Costs {
			total += blame(g)
		}
		if total > 0 {
			for _, g := range a.Costs {
				g.GC = collection * blame(g) / total
			}
			return
		}
	}
	g := a.cost(Key{Op: OpCompute, Callee: CollectorWork})
	g.GC, g.Samples = collection, 1
}

func isRuntimeFile(file string) bool {
	dir := "/" + path.Dir(file)
	return dir == "/runtime" || strings.HasSuffix(dir, "/src/runtime") || strings.Contains(dir, "/internal/runtime/")
}
