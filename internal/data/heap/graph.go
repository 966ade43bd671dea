package heap

import (
	"cmp"
	"slices"

	"github.com/hone/hone/internal/data/format/heapdump"
	"github.com/hone/hone/internal/sys/pages"
)

// batch is how many pointers are looked up together. Each waits for memory several times, and in a batch the waits overlap.
const batch = 128

// findAll returns the object at each address, or one of no size if there is none that counts. They are good until the next call.
func (a *analysis) findAll(addresses []uint64) []heapdump.Object {
	a.found = a.dump.FindAll(a.found[:0], addresses)
	for i, o := range a.found {
		if o.Size > 0 && a.marks[o.ID]&pinned != 0 {
			a.found[i].Size = 0
		}
	}
	return a.found
}

// graph has a vertex for each object, then one for each root, then the top.
func (a *analysis) graph() *graph {
	d := a.dump
	// Nil pointers leave some of this untouched, which takes no memory.
	g := &graph{starts: pages.Make[uint32](1, int(a.top())+2), targets: pages.Make[uint32](0, d.PointerCount+len(a.holds)+len(a.roots))}
	endVertex := func() { g.starts = append(g.starts, uint32(len(g.targets))) }
	var addresses []uint64
	var sources []uint32
	flush := func() {
		for i, target := range a.findAll(addresses) {
			for uint32(len(g.starts)) <= sources[i] {
				endVertex()
			}
			if target.Size > 0 {
				g.targets = append(g.targets, target.ID)
			}
		}
		addresses, sources = addresses[:0], sources[:0]
	}
	for object := range d.Objects {
		if a.isStopped(int(object.ID)) {
			return g
		} else if !object.HasPointers {
			continue
		}
		contents := d.Contents(object)
		for offset := range contents.Pointers() {
			if address := contents.Word(offset); d.MayHold(address) {
				if addresses, sources = append(addresses, address), append(sources, object.ID); len(addresses) == batch {
					flush()
				}
			}
		}
	}
	for flush(); len(g.starts) <= d.Len(); {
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
	a.set, a.sets = pages.Make[uint32](int(a.top()), int(a.top())), rootSets{{}}
	order := make([]uint32, len(a.roots))
	for i := range order {
		order[i] = uint32(i)
	}
	slices.SortStableFunc(order, func(x, y uint32) int { return cmp.Compare(a.roots[x].tier, a.roots[y].tier) })
	pending := pages.Make[uint32](0, int(a.top()))
	for _, root := range order {
		isWeak, with := a.roots[root].tier == tierRuntime, map[uint32]uint32{}
		var lastFrom, lastTo uint32 = none, 0
		pending = append(pending[:0], a.rootVertex(root))
		for next := 0; next < len(pending); next++ {
			if next%ahead == 0 {
				g.warm(pending[next:min(next+ahead, len(pending))], a.set)
			}
			from := pending[next]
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
				a.set[v], pending = lastTo, append(pending, v)
			}
		}
	}
}
