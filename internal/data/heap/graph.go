package heap

import (
	"cmp"
	"slices"
)

// graph has a vertex for each object, then one for each root, then the top.
func (a *analysis) graph() *graph {
	d := a.dump
	// Nil pointers leave some of this untouched, which takes no memory.
	g := &graph{make([]uint32, 1, a.top()+2), make([]uint32, 0, d.PointerCount+len(a.holds)+len(a.roots))}
	endVertex := func() { g.starts = append(g.starts, uint32(len(g.targets))) }
	for object := range d.Objects {
		if a.isStopped(int(object.ID)) {
			return g
		}
		if object.HasPointers {
			contents, last := d.Contents(object), object.ID
			for offset := range contents.Pointers() {
				if target, ok := d.Find(contents.Word(offset)); ok && target.ID != last && a.marks[target.ID]&pinned == 0 {
					g.targets, last = append(g.targets, target.ID), target.ID
				}
			}
		}
		endVertex()
	}
	slices.SortStableFunc(a.holds, func(x, y hold) int { return cmp.Compare(x.root, y.root) })
	holds := a.holds
	for root := range uint32(len(a.roots)) {
		for ; len(holds) > 0 && holds[0].root == root; holds = holds[1:] {
			g.targets = append(g.targets, holds[0].id)
		}
		endVertex()
	}
	for root := range uint32(len(a.roots)) {
		g.targets = append(g.targets, a.rootVertex(root))
	}
	endVertex()
	return g
}

// mostSharers is how many of the roots that reach an object are noted. The last is only known as "others".
const mostSharers = 4

// rootSet is a set with one root more than another. Set 0 is empty.
type rootSet struct{ without, root, size uint32 }

type rootSets []rootSet

// members are in the order in which they were added.
func (sets rootSets) members(set uint32) (roots []uint32) {
	for ; set != 0; set = sets[set].without {
		roots = append(roots, sets[set].root)
	}
	slices.Reverse(roots)
	return roots
}

// findSharers notes which roots reach each object. It also takes out the runtime's edges into what the program itself
// holds: otherwise all that a timer or a waiter for a lock points to would count as shared.
func (a *analysis) findSharers(g *graph) {
	a.set, a.sets = make([]uint32, a.top()), rootSets{{}}
	order := make([]uint32, len(a.roots))
	for i := range order {
		order[i] = uint32(i)
	}
	slices.SortStableFunc(order, func(x, y uint32) int { return cmp.Compare(a.roots[x].tier, a.roots[y].tier) })
	var pending []uint32
	for _, root := range order {
		isWeak, with := a.roots[root].tier == tierRuntime, map[uint32]uint32{}
		var lastFrom, lastTo uint32 = none, 0
		for pending = append(pending, a.rootVertex(root)); len(pending) > 0; {
			from := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			edges := g.edges(from)
			for i, v := range edges {
				set := a.sets[a.set[v]]
				switch {
				case set.size > 0 && isWeak && a.roots[set.root].tier != tierRuntime:
					edges[i] = from
					continue
				case set.size == mostSharers || set.size > 0 && set.root == root:
					continue
				case a.set[v] != lastFrom:
					if lastFrom = a.set[v]; with[lastFrom] == 0 {
						with[lastFrom], a.sets = uint32(len(a.sets)), append(a.sets, rootSet{lastFrom, root, set.size + 1})
					}
					lastTo = with[lastFrom]
				}
				if a.set[v] = lastTo; len(g.edges(v)) > 0 {
					pending = append(pending, v)
				}
			}
		}
	}
}
