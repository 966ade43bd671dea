package view

import (
	"math"
	"slices"

	"github.com/hone/hone/internal/model/profile"
)

type edge struct {
	from, to uint32
	weight   pair
	// called is true once any of the calls was not inlined.
	called, indirect bool
	// lastSample keeps recursion from counting a sample twice.
	lastSample int
}

// callSite is where a stack first makes a call: the callee is the frame at depth in the stack's location at index.
type callSite struct{ side, sample, index, depth int }

// connect finds the edges that touch the nodes.
func (b *graphBuilder) connect() { b.edges = b.calls(b.nodes, b.trimmed, nil) }

// calls finds the edges that touch some places, or if trimmed those that join them through all others.
// A stack counts once towards an edge, and counted, unless it is nil, is told where.
func (x *placed) calls(places []uint32, trimmed bool, counted func(*edge, callSite)) (found []*edge) {
	shown := make([]bool, len(x.keys))
	for _, id := range places {
		shown[id] = true
	}
	edges := map[uint64]*edge{}
	// A place is mostly entered from where it was last time, which saves looking in the map.
	latest := slices.Repeat([]*edge{{}}, len(x.keys))
	serial := 0
	for i, side := range x.sides {
		groups, starts := x.groups[i].Items, append([]uint32{0}, x.groups[i].Ends...)
		holds := make([]bool, len(side.Locations))
		for location := range holds {
			holds[location] = slices.ContainsFunc(x.groups[i].Row(location), func(id uint32) bool { return shown[id] })
		}
		for sample, value := range side.Values[side.metric] {
			if value == 0 {
				continue
			}
			serial++
			stack, caller, indirect := side.Stacks.Row(sample), uint32(0), false
			for index := len(stack) - 1; index >= 0; index-- {
				// Most locations have nothing to do with the places.
				if trimmed || !shown[caller] {
					from := index
					for index >= 0 && !holds[stack[index]] {
						index--
					}
					if index < 0 {
						break
					} else if index < from && trimmed {
						indirect = true
					} else if index < from {
						caller = groups[starts[stack[index+1]]]
					}
				}
				row := groups[starts[stack[index]]:starts[stack[index]+1]]
				for depth := len(row) - 1; depth >= 0; depth-- {
					id := row[depth]
					if trimmed && !shown[id] {
						indirect = true
						continue
					}
					if caller != 0 && (shown[caller] || shown[id]) {
						e := latest[id]
						if e.from != caller {
							key := uint64(caller)<<32 | uint64(id)
							if e = edges[key]; e == nil {
								e = &edge{from: caller, to: id}
								edges[key], found = e, append(found, e)
							}
							latest[id] = e
						}
						if e.lastSample != serial {
							e.lastSample = serial
							e.weight[i] += value
							e.called, e.indirect = e.called || depth == len(row)-1, e.indirect || indirect
							if counted != nil {
								counted(e, callSite{i, sample, index, depth})
							}
						}
					}
					caller, indirect = id, false
				}
			}
		}
	}
	return found
}

// markHidden makes indirect the edges that pass through frames which a filter removed: those
// that are heavier than the direct calls between their ends were before it.
func (b *graphBuilder) markHidden(p, base *profile.Profile) error {
	q := b.q
	if q.Hide+q.Show == "" || q.Mean {
		return nil
	}
	q.Hide, q.Show = "", ""
	whole, _, err := place(p, base, q)
	if err != nil {
		return err
	}
	var nodes []uint32
	for _, id := range b.nodes {
		nodes = append(nodes, whole.ids[b.keys[id]])
	}
	direct := map[[2]Place]pair{}
	for _, e := range whole.calls(nodes, false, nil) {
		direct[[2]Place{whole.keys[e.from], whole.keys[e.to]}] = e.weight
	}
	for _, e := range b.edges {
		e.indirect = e.indirect || e.weight != direct[[2]Place{b.keys[e.from], b.keys[e.to]}]
	}
	return nil
}

// dropCheapEdges returns how many it dropped, loops apart.
func (b *graphBuilder) dropCheapEdges() (dropped int) {
	cutoff := b.cutoff(b.q.EdgeFraction)
	b.edges = slices.DeleteFunc(b.edges, func(e *edge) bool {
		cheap := b.sum(e.weight).Size() < cutoff
		if cheap && e.from != e.to {
			dropped++
		}
		return cheap
	})
	return dropped
}

// neighbours lists the edges into and out of each place, without loops.
func (b *graphBuilder) neighbours() (in, out [][]*edge) {
	in, out = make([][]*edge, len(b.keys)), make([][]*edge, len(b.keys))
	for _, e := range b.edges {
		if e.from != e.to {
			in[e.to], out[e.from] = append(in[e.to], e), append(out[e.from], e)
		}
	}
	return in, out
}

// interest scores each node: its cost, times the entropy of where that comes from and where it goes.
func (b *graphBuilder) interest() []float64 {
	entropy := func(edges []*edge, self float64) float64 {
		if len(edges) == 0 {
			return 1
		}
		parts, total := []float64{math.Abs(self)}, math.Abs(self)
		for _, e := range edges {
			weight := math.Abs(b.sum(e.weight).Change())
			parts, total = append(parts, weight), total+weight
		}
		var bits float64
		for _, part := range parts {
			if part > 0 {
				bits -= part / total * math.Log2(part/total)
			}
		}
		return bits
	}
	in, out := b.neighbours()
	scores, step := make([]float64, len(b.keys)), b.sides[0].scale(1)
	for _, id := range b.nodes {
		flat, cum := b.sum(b.flat[id]).Change(), b.sum(b.cum[id]).Change()
		scores[id] = math.Trunc((entropy(in[id], 0)+entropy(out[id], flat))*math.Abs(cum)/step)*step + math.Abs(flat)
	}
	return scores
}

// dropRedundantEdges removes a node's lightest indirect edges while another path joins their ends.
func (b *graphBuilder) dropRedundantEdges() {
	in, _ := b.neighbours()
	dropped := map[*edge]bool{}
	hasDetour := func(direct *edge) bool {
		seen := map[uint32]bool{direct.to: true}
		for queue := []uint32{direct.to}; len(queue) > 0; queue = queue[1:] {
			for _, e := range in[queue[0]] {
				if e == direct || dropped[e] || seen[e.from] {
					continue
				}
				if e.from == direct.from {
					return true
				}
				seen[e.from], queue = true, append(queue, e.from)
			}
		}
		return false
	}
	for _, id := range slices.Backward(b.nodes) {
		slices.SortFunc(in[id], func(x, y *edge) int {
			return compareCalls(Call{Place: b.keys[x.from], Amount: b.sum(x.weight)}, Call{Place: b.keys[y.from], Amount: b.sum(y.weight)})
		})
		for _, e := range slices.Backward(in[id]) {
			if !e.indirect {
				break
			}
			dropped[e] = hasDetour(e)
		}
	}
	b.edges = slices.DeleteFunc(b.edges, func(e *edge) bool { return dropped[e] })
}
