package layout

import (
	"cmp"
	"math"
	"slices"
)

// order fills the layers so that few edges cross, and heavy ones least of all.
func order(layers [][]*vertex, boxes []*vertex) {
	// A walk along the heaviest edges first lays out a tree with no crossings.
	seen := map[*vertex]bool{}
	var walk func(*vertex)
	walk = func(v *vertex) {
		if seen[v] {
			return
		}
		seen[v], v.position, layers[v.layer] = true, len(layers[v.layer]), append(layers[v.layer], v)
		for _, l := range v.links[below] {
			walk(l.to)
		}
	}
	for _, v := range boxes {
		if len(v.links[above]) == 0 {
			walk(v)
		}
	}

	const sweeps = 16
	best, fewest := make([][]*vertex, len(layers)), math.Inf(1)
	for sweep := range sweeps {
		untangle(layers)
		if count := crossings(layers); count < fewest {
			fewest = count
			for i, layer := range layers {
				best[i] = slices.Clone(layer)
			}
		}
		for i := range layers {
			if sweep%2 == above {
				sortByNeighbours(layers[i], above)
			} else {
				sortByNeighbours(layers[len(layers)-1-i], below)
			}
		}
	}
	copy(layers, best)
	for _, layer := range layers {
		number(layer)
	}
}

func number(layer []*vertex) {
	for i, v := range layer {
		v.position = i
	}
}

// sortByNeighbours moves each vertex to the mean of its neighbours on one side. One with none stays where it is.
func sortByNeighbours(layer []*vertex, side int) {
	var movable []*vertex
	means := make([]float64, len(layer))
	for i, v := range layer {
		var sum, weight float64
		for _, l := range v.links[side] {
			sum, weight = sum+l.weight*float64(l.to.position), weight+l.weight
		}
		if weight > 0 {
			means[i], movable = sum/weight, append(movable, v)
		}
	}
	slices.SortStableFunc(movable, func(a, b *vertex) int { return cmp.Compare(means[a.position], means[b.position]) })
	for i, v := range layer {
		if len(v.links[side]) > 0 {
			layer[i], movable = movable[0], movable[1:]
		}
	}
	number(layer)
}

// untangle swaps neighbours while that removes crossings.
func untangle(layers [][]*vertex) {
	const mostPasses = 8
	crossed := func(left, right *vertex) (count float64) {
		for side := range left.links {
			for _, a := range left.links[side] {
				for _, b := range right.links[side] {
					if a.to.position > b.to.position {
						count += a.weight * b.weight
					}
				}
			}
		}
		return count
	}
	for pass, improved := 0, true; improved && pass < mostPasses; pass++ {
		improved = false
		for _, layer := range layers {
			for i := 1; i < len(layer); i++ {
				if left, right := layer[i-1], layer[i]; crossed(right, left) < crossed(left, right) {
					layer[i-1], layer[i], left.position, right.position, improved = right, left, i, i-1, true
				}
			}
		}
	}
}

// crossings adds up the products of the weights of edges that cross.
func crossings(layers [][]*vertex) (count float64) {
	for i, lower := range layers[1:] {
		// A Fenwick tree of the weight that has arrived so far, indexed from the right.
		arrived := make([]float64, len(lower)+1)
		for _, v := range layers[i] {
			for _, l := range v.links[below] {
				for at := len(lower) - l.to.position - 1; at > 0; at -= at & -at {
					count += l.weight * arrived[at]
				}
			}
			for _, l := range v.links[below] {
				for at := len(lower) - l.to.position; at <= len(lower); at += at & -at {
					arrived[at] += l.weight
				}
			}
		}
	}
	return count
}
