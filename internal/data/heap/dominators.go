package heap

import (
	"math"

	"github.com/hone/hone/internal/sys/pages"
)

// none is no vertex.
const none = math.MaxUint32

// graph has the edges of vertex v in targets[starts[v]:starts[v+1]].
type graph struct {
	starts, targets []uint32
	warmed          uint32
}

func (g *graph) edges(v uint32) []uint32 { return g.targets[g.starts[v]:g.starts[v+1]] }

// dominators returns for each vertex the nearest that every path to it from top goes through, or none if there is
// no path. top is its own. The graph is used up: its arrays are as large as anything here, so they are used again.
//
// This is Lengauer and Tarjan's algorithm with simple linking, and no recursion. The semi-NCA variant is usually quicker,
// but takes quadratic time on a long list whose items are also in a table.
func dominators(g *graph, top uint32) []uint32 {
	vertices := len(g.starts) - 1
	number, vertex, parent, spare := g.search(top)
	reached := uint32(len(vertex))
	sources := g.reversed(number, vertex, parent)
	// From here on, vertices go by their numbers.
	semi, label, bucket := spare[:reached], number[:reached], g.starts[:reached]
	dominator := g.targets[:0]
	if *g = (graph{}); cap(dominator) < vertices {
		dominator = pages.Make[uint32](vertices, vertices)
	}
	dominator = dominator[:reached]
	for v := range reached {
		semi[v], label[v], bucket[v] = v, v, v
	}
	var chain []uint32
	// lowest returns the vertex with the least semidominator on the way up from v, among those from linked on.
	lowest := func(v, linked uint32) uint32 {
		if v < linked {
			return v
		}
		for chain = chain[:0]; parent[v] >= linked; v = parent[v] {
			chain = append(chain, v)
		}
		for i := len(chain) - 1; i >= 0; i-- {
			below := chain[i]
			if semi[label[v]] < semi[label[below]] {
				label[below] = label[v]
			}
			parent[below], v = parent[v], below
		}
		return label[v]
	}
	for w := reached - 1; ; w-- {
		// The vertices whose semidominator is w form a ring through bucket.
		for v := bucket[w]; v != w; v = bucket[v] {
			if dominator[v] = lowest(v, w+1); semi[dominator[v]] >= w {
				dominator[v] = w
			}
		}
		if w == 0 {
			break
		}
		if w%ahead == 0 {
			for _, v := range sources.targets[sources.starts[w-ahead]:sources.starts[w]] {
				g.warmed += parent[v] + label[v] + semi[v]
			}
		}
		semi[w] = parent[w]
		for _, v := range sources.edges(w) {
			semi[w] = min(semi[w], semi[lowest(v, w+1)])
		}
		bucket[w], bucket[semi[w]] = bucket[semi[w]], w
	}
	dominator[0] = 0
	byVertex := number
	for v := range byVertex {
		byVertex[v] = none
	}
	for w := range reached {
		if dominator[w] != semi[w] {
			dominator[w] = dominator[dominator[w]]
		}
		byVertex[vertex[w]] = vertex[dominator[w]]
	}
	return byVertex
}

// search numbers the vertices depth first. vertex and parent go by number, and spare is free for other use.
func (g *graph) search(top uint32) (number, vertex, parent, spare []uint32) {
	vertices := len(g.starts) - 1
	number, vertex, parent = pages.Make[uint32](vertices, vertices), pages.Make[uint32](1, vertices), pages.Make[uint32](1, vertices)
	next := pages.Make[uint32](1, vertices)
	for v := range number {
		number[v] = none
	}
	number[top], vertex[0], next[0] = 0, top, g.starts[top]
	for at := uint32(0); ; {
		first, end := g.starts[vertex[at]], g.starts[vertex[at]+1]
		if next[at] == end {
			if at == 0 {
				return number, vertex, parent, next
			}
			at = parent[at]
			continue
		}
		if (next[at]-first)%ahead == 0 {
			g.warm(g.targets[next[at]:min(next[at]+ahead, end)], number)
		}
		v := g.targets[next[at]]
		if next[at]++; number[v] == none {
			number[v] = uint32(len(vertex))
			vertex, parent, next = append(vertex, v), append(parent, at), append(next, g.starts[v])
			at = number[v]
		}
	}
}

// ahead is how many vertices warm is given.
const ahead = 32

// warm reads what a search will need of some vertices and of their first targets, in marks too.
// These reads wait for memory side by side, where the search's own would wait one by one.
func (g *graph) warm(vertices, marks []uint32) {
	const firstTargets = 4
	sum := g.warmed
	for _, v := range vertices {
		sum += marks[v] + g.starts[v]
	}
	if len(vertices) == ahead {
		for _, v := range vertices {
			sum += g.targets[min(int(g.starts[v]), len(g.targets)-1)]
		}
		for _, v := range vertices {
			edges := g.edges(v)
			for _, target := range edges[:min(len(edges), firstTargets)] {
				sum += marks[target] + g.starts[target]
			}
		}
	}
	g.warmed = sum
}

// reversed has for each number those with an edge to it, apart from itself and its parent. Most objects then have none.
// It spoils the graph's own edges.
func (g *graph) reversed(number, vertex, parent []uint32) *graph {
	// With no test between them, these reads too wait side by side.
	for i, target := range g.targets {
		g.targets[i] = number[target]
	}
	each := func(visit func(from, to uint32)) {
		for v, from := range number {
			for _, to := range g.edges(uint32(v)) {
				// An edge to the very next vertex is the one that found it.
				if from != none && (to < from || to > from+1 && parent[to] != from) {
					visit(from, to)
				}
			}
		}
	}
	starts := pages.Make[uint32](len(vertex)+1, len(vertex)+1)
	each(func(_, to uint32) { starts[to]++ })
	for i := range vertex {
		starts[i+1] += starts[i]
	}
	sources := pages.Make[uint32](int(starts[len(vertex)]), int(starts[len(vertex)]))
	each(func(from, to uint32) {
		starts[to]--
		sources[starts[to]] = from
	})
	return &graph{starts: starts, targets: sources}
}
