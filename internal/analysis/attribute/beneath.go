package attribute

import (
	"cmp"
	"math"
	"slices"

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
	t := l.tree()
	for _, file := range t.files {
		for _, node := range file {
			sum, _ := t.weigh(node.spans())
			if !l.Reaches(sum.CPU, sum.Bytes, leastShare) {
				continue
			}
			line, most := Line{Share: l.shareOf(sum.CPU), depth: math.MaxInt, model: l.Model}, 0
			for _, call := range node.calls {
				beneath, samples := t.weigh(call.spans)
				line.Callees, line.depth = append(line.Callees, Callee{call.callee, l.shareOf(beneath.CPU)}), min(line.depth, call.depth)
				// A function literal may share the line of the call that takes it.
				if samples > most {
					line.Site, most = call.Site, samples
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
	account         *account

	// These are filled in by the tree.
	cost                *Cost
	gc, count, variance float64
}

// keep adds a sample, and notes it so that the cost can later be divided by stack.
func (a *account) keep(s sample) {
	a.add(s.Weight)
	s.account = a
	a.cost.kept = append(a.cost.kept, s)
}

// rebuilt is the cost with only some of its samples.
func (g *Cost) rebuilt(samples []*sample) *Cost {
	part := (&Ledger{Subject: Subject{Model: g.model}}).NewCost(g.Key)
	part.objects, part.frames, part.indexed = g.objects, g.frames, samples
	accounts := map[*account]*account{}
	for _, s := range samples {
		if accounts[s.account] == nil {
			accounts[s.account] = part.account(charge{Part: s.account.part, caller: s.account.caller})
		}
		accounts[s.account].add(s.Weight)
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
		if hasLostParts && g.parts[s.account.part] == nil || s.isHeap && g.Sizes[s.size] == 0 {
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
