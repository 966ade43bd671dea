package attribute

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/hone/hone/internal/model/profile"
)

// tree finds the samples beneath each of the user's lines.
type tree struct {
	// samples has those of one cost together, and before[i] the sum of the first i. Its CPU includes collection.
	samples []*sample
	before  []Weight
	files   map[string]map[int]*lineNode
}

type lineNode struct{ calls []*callNode }

// callNode is a line's calls of one function.
type callNode struct {
	// open is the last of the spans, until the tree is whole.
	open   span
	depth  int
	spans  []span
	callee string
	Site
}

// span is a run of the tree's samples. Those of one cost mostly come by the same way, so runs are long.
type span struct{ from, to int32 }

// tree is made when it is first asked for.
func (l *Ledger) tree() *tree {
	if l.lines != nil {
		return l.lines
	}
	t, most := &tree{files: map[string]map[int]*lineNode{}}, 0
	for _, g := range l.Costs {
		most += len(g.kept)
	}
	t.samples, t.before = make([]*sample, 0, most), make([]Weight, 1, most+1)
	cpu, heap := t.walker(l, l.CPU), t.walker(l, l.Heap)
	for _, g := range l.Costs {
		if g.Site == (Site{}) || g.Op == OpBeforeLoop {
			continue
		}
		g.indexed = g.weighed()
		for _, s := range g.indexed {
			sum := t.before[len(t.samples)]
			sum.add(Weight{CPU: s.CPU + s.gc, Bytes: s.Bytes})
			if t.samples, t.before = append(t.samples, s), append(t.before, sum); s.isHeap {
				heap.enter(s)
			} else {
				cpu.enter(s)
			}
		}
	}
	for _, file := range t.files {
		for _, line := range file {
			for _, call := range line.calls {
				call.spans = append(call.spans, call.open)
			}
		}
	}
	l.lines = t
	return t
}

// walker enters samples under the user's lines on their stacks. A large profile has millions of frames,
// so what follows from names is worked out once for each pair of a location and the function that it calls.
type walker struct {
	*tree
	p     *profile.Profile
	owned []bool
	// names has, after "", each function's name as a callee.
	names     []string
	locations []walked
}

// walked is what is known of a location.
type walked struct {
	// outermost is the index in names of its last function that is no wrapper, or 0.
	outermost int32
	ways      []wayIn
}

// wayIn is the user's calls in a location, when it was left for one callee.
type wayIn struct {
	callee int32
	calls  []inlinedCall
}

type inlinedCall struct {
	node  *callNode
	index int
}

func (t *tree) walker(l *Ledger, p *profile.Profile) *walker {
	if p == nil {
		return nil
	}
	w := &walker{t, p, make([]bool, len(p.Functions)), make([]string, len(p.Functions)+1), make([]walked, len(p.Locations))}
	for i, f := range p.Functions {
		if w.owned[i] = l.Owns(f.Name, f.File) || l.Model.IsDirected(f.File); w.owned[i] || !IsRuntimeInternal(f.Name) {
			w.names[i+1] = f.Name
		}
	}
	return w
}

// enter takes the newest of the tree's samples.
func (w *walker) enter(s *sample) {
	stack, index := w.p.Stacks.Row(int(s.row)), int32(len(w.samples)-1)
	callee, isPlaced := int32(0), false
	for depth, location := range stack {
		at, way := &w.locations[location], 0
		for way < len(at.ways) && at.ways[way].callee != callee {
			way++
		}
		if way == len(at.ways) {
			w.learn(location, callee)
		}
		for _, call := range at.ways[way].calls {
			call.node.enter(index, (len(stack)-depth)<<8-call.index)
			isPlaced = true
		}
		callee = cmp.Or(at.outermost, callee)
	}
	// A stack that was cut short has only the line that mending found.
	if !isPlaced {
		w.call(s.cost.Site, s.account.part.Callee).enter(index, len(stack)<<8)
	}
}

func (w *walker) learn(location uint32, callee int32) {
	at, way := &w.locations[location], wayIn{callee: callee}
	for i, frame := range w.p.Frames.Row(int(location)) {
		f := &w.p.Functions[frame.Function]
		if f.File == profile.WrapperFile {
			continue
		}
		if w.owned[frame.Function] {
			way.calls = append(way.calls, inlinedCall{w.call(Site{f.Name, f.File, int(frame.Line)}, w.names[callee]), i})
		}
		callee = int32(frame.Function) + 1
		at.outermost = callee
	}
	at.ways = append(at.ways, way)
}

func (t *tree) call(at Site, callee string) *callNode {
	if t.files[at.File] == nil {
		t.files[at.File] = map[int]*lineNode{}
	}
	if t.files[at.File][at.Line] == nil {
		t.files[at.File][at.Line] = &lineNode{}
	}
	line := t.files[at.File][at.Line]
	for _, call := range line.calls {
		if call.callee == callee {
			return call
		}
	}
	line.calls = append(line.calls, &callNode{Site: at, callee: callee, depth: math.MaxInt})
	return line.calls[len(line.calls)-1]
}

func (n *callNode) enter(sample int32, depth int) {
	if n.open.to < sample {
		n.spans, n.open.from = append(n.spans, n.open), sample
	}
	n.open.to, n.depth = sample+1, min(n.depth, depth)
}

// spans has each of the line's samples once, however often the line is on its stack.
func (n *lineNode) spans() []span {
	if len(n.calls) == 1 {
		return n.calls[0].spans
	}
	var all []span
	for _, call := range n.calls {
		all = append(all, call.spans...)
	}
	return union(all)
}

// union sorts spans in place, and joins those that touch.
func union(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return int(a.from - b.from) })
	joined := spans[:0]
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s.from <= joined[last].to {
			joined[last].to = max(joined[last].to, s.to)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

func samplesIn(spans []span) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for _, s := range spans {
			for i := s.from; i < s.to; i++ {
				if !yield(i) {
					return
				}
			}
		}
	}
}

func (t *tree) weigh(spans []span) (sum Weight, samples int) {
	for _, s := range spans {
		sum.add(Weight{CPU: t.before[s.to].CPU - t.before[s.from].CPU, Bytes: t.before[s.to].Bytes - t.before[s.from].Bytes})
		samples += int(s.to - s.from)
	}
	return sum, samples
}

// within returns the samples of some scopes, each once, and those of one cost together.
func (t *tree) within(scopes ...Scope) (samples []*sample) {
	var found []int32
	for _, scope := range scopes {
		var spans []span
		for number, line := range t.files[scope.File] {
			for _, call := range line.calls {
				if scope.First <= number && number <= scope.Last && (scope.Through == nil || scope.Through(call.callee)) {
					spans = append(spans, call.spans...)
				}
			}
		}
		var last *Cost
		isPicked := true
		for i := range samplesIn(union(spans)) {
			if g := t.samples[i].cost; g != last && scope.Only != nil {
				last, isPicked = g, scope.Only(g)
			}
			if isPicked {
				found = append(found, i)
			}
		}
	}
	slices.Sort(found)
	for _, i := range slices.Compact(found) {
		samples = append(samples, t.samples[i])
	}
	return samples
}

// free returns, by cost, the samples that may still be taken. A cost with waits stays whole, since those have findings of their own.
func (t *tree) free(scopes []Scope) (groups [][]*sample) {
	for _, s := range t.within(scopes...) {
		switch last := len(groups) - 1; {
		case s.isTaken || s.cost.Blocked+s.cost.Held > 0:
		case last >= 0 && groups[last][0].cost == s.cost:
			groups[last] = append(groups[last], s)
		default:
			groups = append(groups, []*sample{s})
		}
	}
	return groups
}
