package layout

import (
	"cmp"
	"math"
	"slices"
)

// orient takes edges heaviest first, and turns round each one that would close a cycle.
func orient(boxes int, edges []Edge) []*arc {
	arcs := make([]*arc, len(edges))
	for i := range edges {
		arcs[i] = &arc{Edge: &edges[i], top: edges[i].From, bottom: edges[i].To}
	}
	slices.SortStableFunc(arcs, func(a, b *arc) int { return cmp.Compare(b.Weight, a.Weight) })
	next, seen := make([][]int, boxes), make([]bool, boxes)
	var reaches func(from, to int) bool
	reaches = func(from, to int) bool {
		if from == to || seen[from] {
			return from == to
		}
		seen[from] = true
		return slices.ContainsFunc(next[from], func(step int) bool { return reaches(step, to) })
	}
	for _, a := range arcs {
		if clear(seen); reaches(a.bottom, a.top) {
			a.top, a.bottom = a.bottom, a.top
		}
		next[a.top] = append(next[a.top], a.bottom)
	}
	return arcs
}

// rank fills rows from the top. When one is full, the boxes with the lightest edges wait for the next.
func rank(boxes []Box, arcs []*arc) []int {
	in, out := make([][]*arc, len(boxes)), make([][]*arc, len(boxes))
	inWeights, outWeights := make([]float64, len(boxes)), make([]float64, len(boxes))
	for _, a := range arcs {
		in[a.bottom], out[a.top] = append(in[a.bottom], a), append(out[a.top], a)
		inWeights[a.bottom] += a.Weight
		outWeights[a.top] += a.Weight
	}
	room := func(i int) float64 { return boxes[i].Width + boxes[i].Aside + boxGap }
	var total float64
	var ready []int
	waiting := make([]int, len(boxes))
	for i := range boxes {
		if total, waiting[i] = total+room(i), len(in[i]); waiting[i] == 0 {
			ready = append(ready, i)
		}
	}
	// Twice as many boxes in a row as a square would have.
	const leastWidth = 1200
	widest := max(2*total/math.Sqrt(float64(len(boxes))), leastWidth)

	ranks := make([]int, len(boxes))
	var widths []float64
	var placed []int
	for row := 0; len(ready) > 0; row++ {
		slices.SortStableFunc(ready, func(a, b int) int { return cmp.Compare(inWeights[b]+outWeights[b], inWeights[a]+outWeights[a]) })
		widths = append(widths, 0)
		var later []int
		for _, i := range ready {
			if widths[row] > 0 && widths[row]+room(i) > widest {
				later = append(later, i)
				continue
			}
			ranks[i], widths[row], placed = row, widths[row]+room(i), append(placed, i)
			for _, a := range out[i] {
				if waiting[a.bottom]--; waiting[a.bottom] == 0 {
					later = append(later, a.bottom)
				}
			}
		}
		ready = later
	}
	// A box that is tied more to what is below it sinks as far as there is room.
	for _, i := range slices.Backward(placed) {
		if outWeights[i] <= inWeights[i] {
			continue
		}
		nearest := slices.MinFunc(out[i], func(a, b *arc) int { return ranks[a.bottom] - ranks[b.bottom] })
		for row := ranks[nearest.bottom] - 1; row > ranks[i]; row-- {
			if widths[row]+room(i) <= widest {
				widths[ranks[i]], widths[row], ranks[i] = widths[ranks[i]]-room(i), widths[row]+room(i), row
			}
		}
	}
	return ranks
}
