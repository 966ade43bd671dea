package attribute

import (
	"cmp"
	"slices"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/program"
)

// Scope picks the samples whose stacks pass through some lines of the user's, whatever lies below those.
type Scope struct {
	File        string
	First, Last int
	// Through, if set, picks among the functions that the lines call. "" is a line itself, with the runtime's helpers.
	Through func(callee string) bool
	// Only, if set, picks among the costs that the samples were charged to.
	Only func(*Cost) bool
}

// ScopeAt is all that runs beneath a line.
func ScopeAt(line program.Place) Scope {
	return Scope{File: line.File, First: line.Line, Last: line.Line}
}

// ScopeOf is all that runs beneath the lines of a node.
func ScopeOf(n program.Node) Scope {
	return Scope{File: n.Place().File, First: n.FirstLine(), Last: n.LastLine()}
}

// Line is a line of the user's, with all that runs beneath it.
type Line struct {
	Site
	// Share is its part of the CPU time, with collection. A sample counts once, however often the line is on its stack.
	Share float64
	// Callees are the functions that it calls directly, the costliest first.
	Callees []Callee

	depth int
	model *program.Model
}

// Callee is a function that a line calls, with the share of CPU time beneath that call. The name "" is for the line itself.
type Callee struct {
	Name  string
	Share float64
}

// Place is the line without its function.
func (s Site) Place() program.Place { return program.Place{File: s.File, Line: s.Line} }

// Nodes returns the syntax on the line.
func (l Line) Nodes() program.Nodes { return l.model.File(l.File).On(l.Line) }

// Lines lists those with at least a share of the CPU time or of the bytes beneath them: the costliest first, and of equals the outermost.
func (l *Ledger) Lines(leastShare float64) (lines []Line) {
	for _, file := range l.tree().files {
		for _, node := range file {
			if !l.Reaches(node.CPU, node.Bytes, leastShare) {
				continue
			}
			line := Line{Site: node.calls[0].Site, Share: l.shareOf(node.CPU), depth: node.depth, model: l.Model}
			most := 0
			for _, call := range node.calls {
				line.Callees = append(line.Callees, Callee{call.callee, l.shareOf(call.time)})
				// A function literal may share the line of the call that takes it.
				if len(call.samples) > most {
					line.Site, most = call.Site, len(call.samples)
				}
			}
			slices.SortFunc(line.Callees, func(a, b Callee) int { return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Name, b.Name)) })
			lines = append(lines, line)
		}
	}
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Or(cmp.Compare(b.Share, a.Share), a.depth-b.depth, a.Compare(b.Site)) })
	return lines
}

// Reaches reports whether some time or some bytes are at least a share of all.
func (l *Ledger) Reaches(time, bytes, share float64) bool {
	return time > 0 && time >= share*l.Total.CPU || bytes > 0 && bytes >= share*l.Total.Bytes
}

func (l *Ledger) shareOf(time float64) float64 { return time / max(l.Total.CPU, 1e-9) }

// ShareBeneath is the part of the CPU time that some scopes have, with collection, claimed or not.
func (l *Ledger) ShareBeneath(scopes ...Scope) float64 {
	time := 0.0
	for _, s := range l.tree().within(scopes...) {
		time += s.CPU + s.gc
	}
	return l.shareOf(time)
}

// PartsBeneath returns, as new costs, what some scopes have of each cost and has not been taken.
func (l *Ledger) PartsBeneath(scopes ...Scope) (parts []*Cost) {
	for _, group := range l.tree().free(scopes) {
		parts = append(parts, group[0].cost.rebuilt(group))
	}
	return parts
}

// Take removes from the ledger what PartsBeneath returns. A cost keeps what reaches it by other paths.
func (l *Ledger) Take(scopes ...Scope) {
	emptied := map[*Cost]bool{}
	for _, group := range l.tree().free(scopes) {
		for _, s := range group {
			s.isTaken = true
		}
		g := group[0].cost
		rest := slices.DeleteFunc(slices.Clone(g.indexed), func(s *sample) bool { return s.isTaken })
		*g, emptied[g] = *g.rebuilt(rest), len(rest) == 0
	}
	l.Costs = slices.DeleteFunc(slices.Clone(l.Costs), func(g *Cost) bool { return emptied[g] })
}

// sample is one row of a profile, as it was charged.
type sample struct {
	Weight
	row             int32
	isHeap, isTaken bool
	size            int64
	part            *Part
	caller          *Site

	// These are filled in by the tree.
	cost                *Cost
	gc, count, variance float64
}

// keep notes a sample that has been charged, so that the cost can later be divided by stack.
func (g *Cost) keep(c *charge, s sample) {
	// Rows of one cost are mostly alike, so they share what they can.
	if n := len(g.kept); n > 0 && *g.kept[n-1].part == c.Part {
		s.part = g.kept[n-1].part
	} else {
		s.part = new(c.Part)
	}
	if n := len(g.kept); n > 0 && *g.kept[n-1].caller == c.caller {
		s.caller = g.kept[n-1].caller
	} else {
		s.caller = new(c.caller)
	}
	g.kept = append(g.kept, s)
}

// rebuilt is the cost with only some of its samples.
func (g *Cost) rebuilt(samples []*sample) *Cost {
	part := (&Ledger{Subject: Subject{Model: g.model}}).NewCost(g.Key)
	part.objects, part.frames, part.indexed = g.objects, g.frames, samples
	for _, s := range samples {
		part.charge(charge{Part: *s.part, caller: *s.caller}, s.Weight)
		part.GC, part.Samples, part.AllocsVariance = part.GC+s.gc, part.Samples+s.count, part.AllocsVariance+s.variance
		if s.isHeap {
			part.Sizes[s.size] += s.Allocs
		}
	}
	return part
}

// weighed returns a cost's samples, scaled so that they add up to its figures. Those change after charging: a cost may be split by
// object, or get the time of an inlined constructor, and collection is shared out.
func (g *Cost) weighed() (samples []*sample) {
	kept, sum := g.kept, Weight{}
	if g.objects != nil {
		kept = slices.Clone(kept) // the line's other objects have the same list
	}
	hasLostParts := len(g.parts) < len(g.partOrder)
	for i := range kept {
		s := &kept[i]
		if hasLostParts && g.parts[*s.part] == nil || s.isHeap && g.Sizes[s.size] == 0 {
			continue
		}
		samples = append(samples, s)
		sum.add(s.Weight)
	}
	fraction := func(part, whole, otherwise float64) float64 {
		if whole == 0 {
			return otherwise
		}
		return part / whole
	}
	for _, s := range samples {
		byCount := fraction(s.Allocs, sum.Allocs, 0)
		byTime := fraction(s.CPU, sum.CPU, byCount)
		byBytes := fraction(s.Bytes, sum.Bytes, byTime)
		s.Weight = Weight{g.CPU * byTime, g.Allocs * byCount, g.Bytes * byBytes}
		s.cost, s.gc, s.count, s.variance = g, g.GC*byBytes, g.Samples*byTime, g.AllocsVariance*byCount
	}
	return samples
}

// tree finds the samples beneath each of the user's lines.
type tree struct {
	samples []*sample
	files   map[string]map[int]*lineNode
}

type lineNode struct {
	// Weight's CPU includes collection.
	Weight
	calls       []*callNode
	depth, last int
}

type callNode struct {
	Site
	callee  string
	time    float64
	samples []int32
}

// tree is made when it is first asked for.
func (l *Ledger) tree() *tree {
	if l.lines != nil {
		return l.lines
	}
	t := &tree{files: map[string]map[int]*lineNode{}}
	cpu, heap := t.walker(l, l.CPU), t.walker(l, l.Heap)
	for _, g := range l.Costs {
		if g.Site == (Site{}) || g.Op == OpBeforeLoop {
			continue
		}
		g.indexed = g.weighed()
		for _, s := range g.indexed {
			if t.samples = append(t.samples, s); s.isHeap {
				heap(s)
			} else {
				cpu(s)
			}
		}
	}
	l.lines = t
	return t
}

// walker returns a function that enters the newest sample under each of the user's lines on its stack.
func (t *tree) walker(l *Ledger, p *profile.Profile) func(*sample) {
	if p == nil {
		return nil
	}
	// What is worked out from names is kept by frame and by function, since a large profile has millions of frames.
	type frameInfo struct {
		isKnown bool
		line    *lineNode
		callee  int
		call    *callNode
	}
	frames, names := make([]frameInfo, len(p.Frames.Items)), make([]string, len(p.Functions)+1)
	owned, isWrapper := make([]bool, len(p.Functions)), make([]bool, len(p.Functions))
	for i, f := range p.Functions {
		owned[i], isWrapper[i] = l.Owns(f.Name, f.File) || l.Model.IsDirected(f.File), f.File == "<autogenerated>"
		if owned[i] || !IsRuntimeInternal(f.Name) {
			names[i+1] = f.Name
		}
	}
	return func(s *sample) {
		stack, callee, isPlaced := p.Stacks.Row(int(s.row)), 0, false
		for depth, location := range stack {
			row, end := p.Frames.Row(int(location)), int(p.Frames.Ends[location])
			for i, frame := range row {
				if isWrapper[frame.Function] {
					continue
				}
				if info := &frames[end-len(row)+i]; owned[frame.Function] {
					if f := &p.Functions[frame.Function]; !info.isKnown || info.callee != callee {
						site := Site{f.Name, f.File, int(frame.Line)}
						if !info.isKnown {
							info.line = t.line(site)
						}
						info.isKnown, info.callee, info.call = true, callee, info.line.call(site, names[callee])
					}
					t.enter(info.line, info.call, (len(stack)-depth)<<8-i)
					isPlaced = true
				}
				callee = int(frame.Function) + 1
			}
		}
		// A stack that was cut short has only the line that mending found.
		if !isPlaced {
			line := t.line(s.cost.Site)
			t.enter(line, line.call(s.cost.Site, s.part.Callee), len(stack)<<8)
		}
	}
}

func (t *tree) line(at Site) *lineNode {
	if t.files[at.File] == nil {
		t.files[at.File] = map[int]*lineNode{}
	}
	if t.files[at.File][at.Line] == nil {
		t.files[at.File][at.Line] = &lineNode{}
	}
	return t.files[at.File][at.Line]
}

func (n *lineNode) call(at Site, callee string) *callNode {
	for _, call := range n.calls {
		if call.callee == callee {
			return call
		}
	}
	n.calls = append(n.calls, &callNode{Site: at, callee: callee})
	return n.calls[len(n.calls)-1]
}

func (t *tree) enter(line *lineNode, call *callNode, depth int) {
	index := len(t.samples) - 1
	s := t.samples[index]
	if line.depth == 0 || depth < line.depth {
		line.depth = depth
	}
	if line.last != index+1 {
		line.last, line.CPU, line.Bytes = index+1, line.CPU+s.CPU+s.gc, line.Bytes+s.Bytes
	}
	if n := len(call.samples); n == 0 || call.samples[n-1] != int32(index) {
		call.samples, call.time = append(call.samples, int32(index)), call.time+s.CPU+s.gc
	}
}

// within returns the samples of some scopes, each once, and those of one cost together.
func (t *tree) within(scopes ...Scope) (samples []*sample) {
	var found []int32
	for _, scope := range scopes {
		file, from := t.files[scope.File], len(found)
		for number, line := range file {
			if number < scope.First || number > scope.Last {
				continue
			}
			for _, call := range line.calls {
				if scope.Through == nil || scope.Through(call.callee) {
					found = append(found, call.samples...)
				}
			}
		}
		if scope.Only != nil {
			picked := map[*Cost]bool{}
			found = found[:from+len(slices.DeleteFunc(found[from:], func(i int32) bool {
				g := t.samples[i].cost
				if _, known := picked[g]; !known {
					picked[g] = scope.Only(g)
				}
				return !picked[g]
			}))]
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
