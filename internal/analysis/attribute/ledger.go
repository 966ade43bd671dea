package attribute

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
)

// TinyBlock is the size of the block that small objects with no pointers share.
const TinyBlock = 16

// Ledger holds a subject's costs and their totals.
type Ledger struct {
	Subject
	Costs []*Cost

	Total      Weight
	Collection float64
	CPUSamples int64
	// CutShare is the share of the CPU time whose stacks the runtime cut short.
	CutShare float64
	// HasSubject is true if anything ran in the user's code outside test files.
	HasSubject bool
	// Live is the memory in use, by the role of each profile.
	Live map[string]float64
	// Trace is nil without a Wall profile.
	Trace *Trace
	// Suite is nil unless the subject is a package's tests.
	Suite *Suite
	// Fault is set if the model failed to answer something.
	Fault error

	// functions names the function of each line that the profiles have.
	functions map[Site]profile.Function
	lines     *tree
	// timed is the CPU time of main or a benchmark's own goroutine, and beside that of the program's others.
	timed, beside float64
}

// BesideShare is the part of the program's own CPU time that goroutines other than main or the benchmark's took.
func (l *Ledger) BesideShare() float64 { return l.beside / max(l.timed+l.beside, 1e-9) }

// SiteAt returns the line of a node, with the name that the profiles give to the function around it, if any do.
func (l *Ledger) SiteAt(n program.Node) Site {
	at := n.Place()
	site, around := Site{File: at.File, Line: at.Line}, n.Func()
	if !around.Exists() {
		return site
	}
	for line := around.FirstLine(); line <= around.LastLine(); line++ {
		function, ok := l.functions[Site{File: at.File, Line: line}]
		if ok && (line == at.Line || site.Function == "" && n.File().FuncOn(line).Node == around.Node) {
			site.Function = function.Name
		}
	}
	return site
}

// Site is a line of the user's code. The zero Site holds what belongs to no line.
type Site struct {
	Function, File string
	Line           int
}

// Compare orders sites by their places.
func (s Site) Compare(other Site) int {
	return cmp.Or(cmp.Compare(s.File, other.File), s.Line-other.Line, cmp.Compare(s.Function, other.Function))
}

// Step makes the line a step of some evidence.
func (s Site) Step(format string, args ...any) program.Step {
	return program.Step{Place: program.Place{File: s.File, Line: s.Line}, Text: fmt.Sprintf(format, args...)}
}

// Key is what tells a cost from the others.
type Key struct {
	Site
	Op Op
	// Callee is the library function that the line calls, where the cost is inside one.
	Callee string
}

// Cost is that of one operation on one line.
type Cost struct {
	Key
	Weight
	GC, Samples float64
	// AllocsVariance is what sampling adds to Allocs. It is nothing for objects so large that all are recorded.
	AllocsVariance float64
	// Sizes counts the allocations by size.
	Sizes map[int64]float64
	// Callers divides the cost by the user's line that called its function.
	Callers map[Site]*Weight

	// Blocked is how many nanoseconds the line waited, and Held how long others waited for it to unlock. Sending is the part
	// of Blocked that was a send, and InFront the part on a goroutine whose time is being measured.
	Blocked, Held, Sending, InFront, Events float64
	// Delay is its part of the elapsed time in a trace, and Wait how it waits there.
	Delay Delay
	Wait  *Wait
	// Moments is for OpHeld and OpPile, by the role of each profile.
	Moments map[string]Amount
	// Holding is for OpHeld, where a heap dump says what keeps the memory.
	Holding *Holding
	// Stop is for OpPile, and so is the Longest that a goroutine has waited, where the profile says.
	Stop    Stop
	Longest time.Duration

	model     *program.Model
	parts     map[Part]*Weight
	partOrder []Part
	// frames holds the physical frames in which the line ran. Inlining gives a line several.
	frames  map[frameKey]*frame
	objects []program.Escape
	// kept are the samples as they were charged, and indexed those that the ledger's tree has.
	kept    []sample
	indexed []*sample
}

// Part is where a cost was met below a line.
type Part struct {
	// Callee is what the line calls, and Routine the runtime function at the bottom. Either may be empty.
	Callee, Routine string
	// Inner is the deepest frame outside the runtime.
	Inner  profile.Call
	Traits Traits
}

// Traits say what the library's frames of a stack pass through. A buffer counts wherever it is.
type Traits struct{ Reflection, CallerLookup, SystemCall, Network, Buffered, Contention, Reading bool }

func traitsOf(inside []profile.Call) (t Traits) {
	for _, call := range inside {
		t.Reflection = t.Reflection || strings.HasPrefix(call.Function, "reflect.")
		t.CallerLookup = t.CallerLookup || HasAnyPrefix(call.Function, "runtime.Caller", "runtime.(*Frames)")
		t.Network = t.Network || strings.HasPrefix(call.Function, "net.")
		t.Contention = t.Contention || strings.HasSuffix(call.Function, "Mutex).lockSlow") || strings.HasSuffix(call.Function, "Mutex).unlockSlow")
		t.SystemCall = t.SystemCall || IsSystemCall(call.Function)
		t.Reading = t.Reading || library.Of(call.Function).Has(library.Reads)
	}
	return t
}

// IsSystemCall reports whether a function is one of those that enter the operating system.
func IsSystemCall(function string) bool {
	return HasAnyPrefix(function, "syscall.", "golang.org/x/sys/")
}

// Weight is a share of a cost.
type Weight struct{ CPU, Allocs, Bytes float64 }

func (w *Weight) add(other Weight) {
	w.CPU, w.Allocs, w.Bytes = w.CPU+other.CPU, w.Allocs+other.Allocs, w.Bytes+other.Bytes
}

// compare puts the heavier first. It prefers allocation figures, which are the more exact.
func (w *Weight) compare(other *Weight) int {
	return cmp.Or(cmp.Compare(other.Bytes, w.Bytes), cmp.Compare(other.CPU, w.CPU))
}

// weightOf returns an entry of a map, which it makes if there is none.
func weightOf[K comparable](weights map[K]*Weight, key K) *Weight {
	w := weights[key]
	if w == nil {
		w = &Weight{}
		weights[key] = w
	}
	return w
}

// frame is one physical frame: its calls from the innermost inlined one outwards.
type frame struct {
	Weight
	calls []profile.Call
	order int
}

type frameKey struct {
	innermost, outermost profile.Call
	depth                int
}

func keyOf(calls []profile.Call) frameKey { return frameKey{calls[0], calls[len(calls)-1], len(calls)} }

// NewCost returns a cost of nothing.
func (l *Ledger) NewCost(key Key) *Cost {
	return &Cost{Key: key, model: l.Model, Sizes: map[int64]float64{}, parts: map[Part]*Weight{}, frames: map[frameKey]*frame{}, Callers: map[Site]*Weight{}}
}

// account is the figures of a cost that one charge adds to.
type account struct {
	cost   *Cost
	part   Part
	caller Site
	sums   []*Weight
}

func (g *Cost) account(c charge) *account {
	if g.parts[c.Part] == nil {
		g.partOrder = append(g.partOrder, c.Part)
	}
	sums := append(make([]*Weight, 0, 4), &g.Weight, weightOf(g.parts, c.Part))
	if c.caller != (Site{}) {
		sums = append(sums, weightOf(g.Callers, c.caller))
	}
	if len(c.frame) > 0 {
		key := keyOf(c.frame)
		if g.frames[key] == nil {
			g.frames[key] = &frame{calls: slices.Clone(c.frame), order: len(g.frames)}
		}
		sums = append(sums, &g.frames[key].Weight)
	}
	return &account{g, c.Part, c.caller, sums}
}

func (a *account) add(w Weight) {
	for _, sum := range a.sums {
		sum.add(w)
	}
}

// Absorb adds another cost's figures.
func (g *Cost) Absorb(other *Cost) {
	g.add(other.Weight)
	g.GC, g.Samples, g.AllocsVariance = g.GC+other.GC, g.Samples+other.Samples, g.AllocsVariance+other.AllocsVariance
	g.Blocked, g.Held, g.Delay = g.Blocked+other.Blocked, g.Held+other.Held, g.Delay.Plus(other.Delay)
	for size, count := range other.Sizes {
		g.Sizes[size] += count
	}
	for caller, w := range other.Callers {
		weightOf(g.Callers, caller).add(*w)
	}
	for p, w := range other.EachPart {
		if g.parts[p] == nil {
			g.partOrder = append(g.partOrder, p)
		}
		weightOf(g.parts, p).add(*w)
	}
}

// Code returns the file that the line is in.
func (g *Cost) Code() *program.File { return g.model.File(g.File) }

// Nodes returns the syntax on the line.
func (g *Cost) Nodes() program.Nodes { return g.Code().On(g.Line) }

// Call returns the line's call of Callee.
func (g *Cost) Call() program.Call { return g.Nodes().CallOf(g.Callee) }

// Escapes returns those of some shapes in the costliest frame, and whether the compiler's reasons are known.
func (g *Cost) Escapes(shapes ...program.Shape) ([]program.Escape, bool) {
	return g.model.Escapes(g.Frame(), shapes...)
}

// Frame returns the calls of the costliest physical frame, innermost first.
func (g *Cost) Frame() []profile.Call {
	if len(g.frames) == 0 {
		return nil
	}
	return slices.MinFunc(slices.Collect(maps.Values(g.frames)), func(a, b *frame) int { return cmp.Or(a.compare(&b.Weight), a.order-b.order) }).calls
}

// LibraryDepth counts the library's calls that are inlined into the line, in that frame.
func (g *Cost) LibraryDepth() int {
	return max(slices.IndexFunc(g.Frame(), func(c profile.Call) bool { return c.File == g.File && c.Line == g.Line }), 0)
}

// MainCallers returns the lines that call the cost's function, the costliest first.
func (g *Cost) MainCallers() []Site {
	return slices.SortedFunc(maps.Keys(g.Callers), func(a, b Site) int {
		return cmp.Or(cmp.Compare(g.Callers[b].CPU, g.Callers[a].CPU), g.Callers[a].compare(g.Callers[b]), a.Compare(b))
	})
}

// EachPart goes in a fixed order. Sums of fractions depend on theirs, and a run must explain alike every time.
func (g *Cost) EachPart(yield func(Part, *Weight) bool) {
	for _, p := range g.partOrder {
		if w := g.parts[p]; w != nil && !yield(p, w) {
			return
		}
	}
}

// Share is the sum of some parts, with the costliest of them.
type Share struct {
	Weight
	Name string
	Main Part
}

// By adds up the parts by a name, and returns the sums with the costliest first.
func (g *Cost) By(nameOf func(Part) string) (shares []Share) {
	index := map[string]int{}
	for p, w := range g.EachPart {
		name := nameOf(p)
		if _, ok := index[name]; !ok {
			index[name], shares = len(shares), append(shares, Share{Name: name, Main: p})
		}
		share := &shares[index[name]]
		if share.add(*w); w.compare(g.parts[share.Main]) < 0 {
			share.Main = p
		}
	}
	slices.SortFunc(shares, func(a, b Share) int { return cmp.Or(a.compare(&b.Weight), cmp.Compare(a.Name, b.Name)) })
	return shares
}

// Where adds up the parts that pass a test.
func (g *Cost) Where(test func(Part) bool) (sum Weight) {
	for p, w := range g.EachPart {
		if test(p) {
			sum.add(*w)
		}
	}
	return sum
}

// IsSampled reports whether any time or allocation was seen, as against only waiting or collection.
func (g *Cost) IsSampled() bool { return len(g.parts) > 0 }

// MainCallee is the library function that bears most of the cost, or "" if the line itself does.
func (g *Cost) MainCallee() string {
	return append(g.By(func(p Part) string { return p.Callee }), Share{})[0].Name
}

// Routine is the runtime function that bears most of the cost.
func (g *Cost) Routine() string {
	return append(g.By(func(p Part) string { return p.Routine }), Share{})[0].Name
}

// Largest is the size of the largest allocation.
func (g *Cost) Largest() int64 { return slices.Max(append(slices.Collect(maps.Keys(g.Sizes)), 0)) }

// InnerSteps names the lines inside a library that bear most of the cost.
func (g *Cost) InnerSteps() (steps []program.Step) {
	const mostLines, leastShare = 3, 0.15
	places := g.By(func(p Part) string { return fmt.Sprint(p.Inner.File, ":", p.Inner.Line) })
	for _, place := range places[:min(len(places), mostLines)] {
		inner, share, of := place.Main.Inner, place.CPU/g.CPU, "time"
		if g.Bytes > 0 {
			share, of = place.Bytes/g.Bytes, "bytes"
		}
		if !(share >= leastShare) || inner.File == "" || inner.File == g.File && inner.Line == g.Line {
			continue
		}
		text := symbol.Brief(inner.Function)
		if operation, allocates := AllocatorOp(place.Main.Routine); allocates && !g.Op.IsWork() {
			text += " " + operation.Doing()
		}
		if share < 0.995 {
			text += fmt.Sprintf(": %s of the %s", units.Percent(share), of)
		}
		steps = append(steps, SiteOf(inner).Step("%s", text))
	}
	return steps
}
