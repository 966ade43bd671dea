package explain

import (
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
)

const tinyBlock = 16

// charge is where one sample's cost goes.
type charge struct {
	groupKey
	part
	// frame is the physical frame that holds the line, from its innermost inlined call outwards.
	frame []profile.Call
	// caller is the user's line that called the function, if one did so directly.
	caller site
}

// attribution holds what is worked out once for each function or line, not for each sample.
type attribution struct {
	*explainer
	owned      map[[2]string]bool
	beforeLoop map[profile.Call]bool
	inferred   map[frameKey]op
	// functions names the function of each line.
	functions map[site]profile.Function
}

// attribute charges every sample to exactly one group.
func (e *explainer) attribute() {
	e.ledger = &ledger{groups: map[groupKey]*group{}, beneath: map[site]float64{}}
	a := &attribution{e, map[[2]string]bool{}, map[profile.Call]bool{}, map[frameKey]op{}, map[site]profile.Function{}}
	e.attribution = a
	a.nameLines(e.CPU)
	a.nameLines(e.Heap)
	for _, p := range e.Waits {
		a.nameLines(p)
	}
	var collection float64
	if e.CPU != nil {
		collection = a.addCPU()
	}
	if e.Heap != nil {
		a.addHeap()
	}
	a.shareCollection(collection)
	for _, p := range e.Waits {
		a.addWaits(p)
	}
	e.collection = collection
}

// nameLines picks one function for each line: the one that starts closest above it. A
// generic function has a name for each instance, and inlining can leave a line with its caller's.
func (a *attribution) nameLines(p *profile.Profile) {
	if p == nil {
		return
	}
	for _, frame := range p.Frames.Items {
		function := p.Functions[frame.Function]
		at := site{file: function.File, line: int(frame.Line)}
		if a.functions[at].StartLine < function.StartLine && function.StartLine <= frame.Line {
			a.functions[at] = function
		}
	}
}

// CPUMetric finds the metric of a CPU profile, and returns -1 for any other kind.
func CPUMetric(p *profile.Profile) int {
	if metric := p.MetricIndex("cpu"); metric >= 0 || p.PeriodType.Name != "cpu" {
		return metric
	}
	return p.MetricIndex("samples")
}

// addCPU returns the time spent collecting garbage, which it leaves uncharged.
func (a *attribution) addCPU() (collection float64) {
	p := a.CPU
	metric, counts := CPUMetric(p), p.MetricIndex("samples")
	a.cutShare = p.CutShare(metric)
	var calls []profile.Call
	mender := a.newMender(p, a.cutShare)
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
		a.cpu, a.cpuSamples = a.cpu+time, a.cpuSamples+samples
		calls = mender.mend(stackOf(p, s, calls))
		if has(calls, isCollector) && !has(calls, isForcedCollection) {
			collection += time
			continue
		}
		depth, routine := a.runtimeDepth(calls)
		c := a.charge(calls[depth:], routine, cpuOp(calls[:depth]))
		if depth == len(calls) && depth > 0 {
			c.inner = calls[0]
		}
		g := a.group(c.groupKey)
		g.add(c, weight{cpu: time})
		g.samples += float64(max(samples, 1))
		for i := depth; i < len(calls) && len(a.Waits) > 0; i++ {
			if a.owns(calls[i]) && !slices.Contains(calls[i+1:], calls[i]) {
				a.beneath[site{file: calls[i].File, line: calls[i].Line}] += time
			}
		}
	}
	return collection
}

// runtimeDepth counts the runtime's frames at the leaf of a stack, and names the outermost.
func (a *attribution) runtimeDepth(calls []profile.Call) (depth int, routine string) {
	for depth < len(calls) && isRuntimeInternal(calls[depth].Function) && !a.owns(calls[depth]) {
		depth, routine = depth+1, calls[depth].Function
	}
	return depth, routine
}

func (a *attribution) addHeap() {
	p := a.Heap
	objects, space := p.MetricIndex("alloc_objects"), p.MetricIndex("alloc_space")
	var calls []profile.Call
	mender := a.newMender(p, p.CutShare(objects))
	for s, count := range p.Values[objects] {
		w := weight{allocs: p.Metrics[objects].Scale(count), bytes: p.Metrics[space].Scale(p.Values[space][s])}
		if w.allocs <= 0 && w.bytes <= 0 {
			continue
		}
		a.allocs, a.bytes = a.allocs+w.allocs, a.bytes+w.bytes
		calls = mender.mend(stackOf(p, s, calls))
		c := a.chargeAllocation(p, s, calls)
		g := a.group(c.groupKey)
		g.add(c, w)
		_, size, ok := p.Label(s, "bytes")
		if !ok {
			size = int64(w.bytes / max(w.allocs, 1e-9))
		}
		g.sizes[size] += w.allocs
		if chance := profile.SampleChance(size, a.HeapRate); count > 0 && chance > 0 {
			g.allocsVariance += w.allocs * w.allocs * (1 - chance) / (float64(count) * chance)
		}
	}
}

func (a *attribution) chargeAllocation(p *profile.Profile, s int, calls []profile.Call) charge {
	routine, _, _ := p.Label(s, run.AllocatorLabel)
	stack := calls
	for len(stack) > 1 && isRuntimeInternal(stack[0].Function) && !a.owns(stack[0]) {
		routine, stack = stack[0].Function, stack[1:]
	}
	operation := opUnknownAlloc
	if routine != "" {
		operation, _ = allocatorOp(routine)
	}
	return a.charge(stack, routine, operation)
}

// stackOf returns a sample's calls, in buffer, without the wrappers that the compiler generates.
func stackOf(p *profile.Profile, sample int, buffer []profile.Call) []profile.Call {
	calls := p.AppendCalls(buffer[:0], sample)
	kept := calls[:0]
	for _, call := range calls {
		if call.File != "<autogenerated>" {
			kept = append(kept, call)
		} else if len(kept) > 0 && !call.Inlined {
			kept[len(kept)-1].Inlined = false
		}
	}
	return kept
}

func has(calls []profile.Call, test func(function string) bool) bool {
	return slices.ContainsFunc(calls, func(c profile.Call) bool { return test(c.Function) })
}

func isForcedCollection(function string) bool { return function == "runtime.GC" }

// isRuntimeInternal leaves out the runtime's public functions, which a line calls like any library's.
func isRuntimeInternal(function string) bool {
	name, direct := strings.CutPrefix(function, "runtime.")
	return symbol.IsRuntime(function) && (!direct || !token.IsExported(strings.TrimLeft(name, "(*")))
}

func (a *attribution) owns(call profile.Call) bool {
	key := [2]string{call.Function, call.File}
	owned, known := a.owned[key]
	if !known {
		owned = a.Owns(call.Function, call.File)
		a.owned[key] = owned
	}
	return owned
}

// charge finds the group for a stack that starts just above the runtime's frames.
func (a *attribution) charge(calls []profile.Call, routine string, operation op) charge {
	c := charge{part: part{routine: routine}}
	c.op = operation
	// Some of the runtime's functions go by the name of the package that they serve.
	if i := slices.IndexFunc(calls, func(c profile.Call) bool { return !isRuntimeFile(c.File) }); len(calls) > 0 {
		c.inner = calls[max(i, 0)]
	}
	if setup, ok := a.setupCall(calls); ok {
		c.site, c.op = site{setup.Function, setup.File, setup.Line}, opBeforeLoop
		return c
	}
	owner := slices.IndexFunc(calls, a.owns)
	if owner < 0 {
		return ownerlessCharge(c, calls)
	}
	c.site = site{calls[owner].Function, calls[owner].File, calls[owner].Line}
	if function, ok := a.functions[site{file: c.file, line: c.line}]; ok {
		c.function = function.Name
	}
	a.hasSubject = a.hasSubject || slices.ContainsFunc(calls[owner:], func(c profile.Call) bool { return !isTestFile(c.File) && a.owns(c) })

	if owner+1 < len(calls) && a.owns(calls[owner+1]) {
		c.caller = site{calls[owner+1].Function, calls[owner+1].File, calls[owner+1].Line}
	}

	library := calls[:owner]
	start := 0
	for i, call := range library {
		if !call.Inlined {
			start = i + 1
		}
	}
	end := owner + slices.IndexFunc(calls[owner:], func(c profile.Call) bool { return !c.Inlined })
	c.frame = calls[start : max(end, owner)+1]
	if operation == opUnknownAlloc && start == 0 {
		c.op = a.inferOperation(c.site, c.frame)
	}
	if owner > 0 {
		if isRuntimeFile(library[owner-1].File) {
			c.inner = library[owner-1]
		}
		c.part.callee, c.traits = library[owner-1].Function, traitsOf(library)
		c.traits.buffered = has(calls, isBuffer)
		if c.op = libraryOp(library, calls[owner:], c.op, start == 0); c.op != opCompute {
			c.groupKey.callee = c.part.callee
		}
	} else if c.op == opCompute {
		c.op = workOp(routine)
	}
	return c
}

// libraryOp names a cost that was met inside a library. inlined is true if all of its frames were inlined into the user's.
func libraryOp(library, callers []profile.Call, operation op, inlined bool) op {
	callee := library[len(library)-1].Function
	switch {
	case isSetup(library, callers):
		return opSetup
	case isLogger(callee):
		return opLog
	case symbol.Package(callee) == "reflect":
		return opReflect
	case isFormatting(library):
		return opFormat
	case operation == opCompute && isRawIO(library) && !has(callers, isBuffer):
		return opRawIO
	case operation == opCompute && lockVerb(callee) != "":
		return opLock
	case operation == opCompute:
		return opCompute
	case growsCallersBuffer(callee, library, operation):
		return opGrowSlice
	case inlined && (operation == opNew || operation == opMakeSlice || operation == opMakeMap):
		return operation
	}
	return opLibraryAlloc
}

// shareCollection charges the collector's time to the lines that made it necessary.
func (a *attribution) shareCollection(collection float64) {
	if collection == 0 {
		return
	}
	blames := []func(*group) float64{
		// With runtime.GC in the loop, collections do not wait for the heap to fill.
		func(g *group) (time float64) {
			for p, w := range g.eachPart {
				if isForcedCollection(p.callee) {
					time += w.cpu
				}
			}
			return time
		},
		func(g *group) float64 { return g.bytes },
		func(g *group) float64 {
			if g.op.isWork() {
				return 0
			}
			return g.cpu
		},
	}
	for _, blame := range blames {
		total := 0.0
		for _, g := range a.ordered {
			total += blame(g)
		}
		if total > 0 {
			for _, g := range a.ordered {
				g.gc = collection * blame(g) / total
			}
			return
		}
	}
	g := a.group(groupKey{op: opCompute, callee: collectorWork})
	g.gc, g.samples = collection, 1
}

func isRuntimeFile(file string) bool {
	dir := "/" + path.Dir(file)
	return dir == "/runtime" || strings.HasSuffix(dir, "/src/runtime") || strings.Contains(dir, "/internal/runtime/")
}

func isTestFile(file string) bool { return strings.HasSuffix(file, "_test.go") }
