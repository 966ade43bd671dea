package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/reason"
)

// site is a line of the user's code. The zero site holds what belongs to no line.
type site struct {
	function, file string
	line           int
}

func (s site) compare(other site) int {
	return cmp.Or(cmp.Compare(s.file, other.file), s.line-other.line, cmp.Compare(s.function, other.function))
}

type groupKey struct {
	site
	op op
	// callee is the library function that the line calls, where the cost is inside one.
	callee string
}

// group is the cost of one operation on one line.
type group struct {
	groupKey
	cpu, gc, samples float64
	allocs, bytes    float64
	// allocsVariance is what sampling adds to allocs. It is nothing for objects so large that all are recorded.
	allocsVariance float64

	// sizes counts the allocations by size.
	sizes map[int64]float64
	// parts divides the group by where the cost was met.
	parts     map[part]*weight
	partOrder []part
	// frames holds the physical frames in which the line ran. Inlining gives a line several.
	frames map[frameKey]*frame
	// objects, if set, are the escapes that this group is about.
	objects []reason.Diagnostic
	// callers divides the group by the user's line that called its function.
	callers map[site]*weight
	waits
}

// part is where a cost was met below a line.
type part struct {
	// callee is what the line calls, and routine the runtime function at the bottom. Either may be empty.
	callee, routine string
	// inner is the deepest frame outside the runtime.
	inner  profile.Call
	traits traits
}

// traits say what the library's frames of a stack pass through. A buffer counts wherever it is.
type traits struct{ reflection, callerLookup, systemCall, network, buffered, contention bool }

func traitsOf(library []profile.Call) (t traits) {
	for _, call := range library {
		t.reflection = t.reflection || strings.HasPrefix(call.Function, "reflect.")
		t.callerLookup = t.callerLookup || hasAnyPrefix(call.Function, "runtime.Caller", "runtime.(*Frames)")
		t.network = t.network || strings.HasPrefix(call.Function, "net.")
		t.contention = t.contention || strings.HasSuffix(call.Function, "Mutex).lockSlow") || strings.HasSuffix(call.Function, "Mutex).unlockSlow")
		t.systemCall = t.systemCall || isSystemCall(call.Function)
	}
	return t
}

// cpuWhere adds up the time of the parts that pass a test.
func (g *group) cpuWhere(test func(part) bool) (cpu float64) {
	_, sums := ranked(g, func(p part) string { return fmt.Sprint(test(p)) })
	return cmp.Or(sums["true"], &weight{}).cpu
}

// mainCallers returns the lines that call the group's function, the costliest first.
func (g *group) mainCallers() []site {
	return slices.SortedFunc(maps.Keys(g.callers), func(a, b site) int {
		return cmp.Or(cmp.Compare(g.callers[b].cpu, g.callers[a].cpu), g.callers[a].compare(g.callers[b]), a.compare(b))
	})
}

// weight is a share of a group. Its rank prefers allocation figures, which are the more exact.
type weight struct{ cpu, allocs, bytes float64 }

func (w *weight) add(other weight) {
	w.cpu, w.allocs, w.bytes = w.cpu+other.cpu, w.allocs+other.allocs, w.bytes+other.bytes
}

func (w *weight) compare(other *weight) int {
	return cmp.Or(cmp.Compare(other.bytes, w.bytes), cmp.Compare(other.cpu, w.cpu))
}

// frame is one physical frame: its calls from the innermost inlined one outwards.
type frame struct {
	weight
	calls []profile.Call
	order int
}

type frameKey struct {
	innermost, outermost profile.Call
	depth                int
}

// ledger holds the groups and their totals.
type ledger struct {
	groups  map[groupKey]*group
	ordered []*group

	cpu, allocs, bytes float64
	collection         float64
	cpuSamples         int64
	cutShare           float64
	// hasSubject is true if anything ran in the user's code outside test files.
	hasSubject bool
	// beneath is the CPU time of each of the user's lines with all that it calls. It is kept only if there are waits to explain.
	beneath map[site]float64
}

func newGroup(key groupKey) *group {
	return &group{groupKey: key, sizes: map[int64]float64{}, parts: map[part]*weight{}, frames: map[frameKey]*frame{}, callers: map[site]*weight{}}
}

func (l *ledger) group(key groupKey) *group {
	g := l.groups[key]
	if g == nil {
		g = newGroup(key)
		l.groups[key] = g
		l.ordered = append(l.ordered, g)
	}
	return g
}

func (g *group) add(c charge, w weight) {
	g.cpu, g.allocs, g.bytes = g.cpu+w.cpu, g.allocs+w.allocs, g.bytes+w.bytes
	if g.parts[c.part] == nil {
		g.parts[c.part], g.partOrder = &weight{}, append(g.partOrder, c.part)
	}
	g.parts[c.part].add(w)
	if c.caller != (site{}) {
		g.callers[c.caller] = cmp.Or(g.callers[c.caller], &weight{})
		g.callers[c.caller].add(w)
	}
	if len(c.frame) > 0 {
		key := frameKey{c.frame[0], c.frame[len(c.frame)-1], len(c.frame)}
		if g.frames[key] == nil {
			g.frames[key] = &frame{calls: slices.Clone(c.frame), order: len(g.frames)}
		}
		g.frames[key].add(w)
	}
}

// mainFrame returns the calls of the costliest physical frame, innermost first.
func (g *group) mainFrame() []profile.Call {
	return slices.MinFunc(slices.Collect(maps.Values(g.frames)), func(a, b *frame) int {
		return cmp.Or(a.compare(&b.weight), a.order-b.order)
	}).calls
}

// eachPart goes in a fixed order. Sums of fractions depend on theirs, and a run must explain alike every time.
func (g *group) eachPart(yield func(part, *weight) bool) {
	for _, p := range g.partOrder {
		if w := g.parts[p]; w != nil && !yield(p, w) {
			return
		}
	}
}

// ranked adds up a group's parts by a key, and returns the keys with the costliest first.
func ranked[K cmp.Ordered](g *group, keyOf func(part) K) ([]K, map[K]*weight) {
	sums := map[K]*weight{}
	for p, w := range g.eachPart {
		key := keyOf(p)
		if sums[key] == nil {
			sums[key] = &weight{}
		}
		sums[key].add(*w)
	}
	return slices.SortedFunc(maps.Keys(sums), func(a, b K) int { return cmp.Or(sums[a].compare(sums[b]), cmp.Compare(a, b)) }), sums
}

// routine is the runtime function that bears most of the group's cost.
func (g *group) routine() string {
	routines, _ := ranked(g, func(p part) string { return p.routine })
	return routines[0]
}

func (g *group) largest() (size int64) {
	for s := range g.sizes {
		size = max(size, s)
	}
	return size
}

func (g *group) subject() string {
	if len(g.objects) == 0 {
		return ""
	}
	return g.objects[0].Subject()
}
