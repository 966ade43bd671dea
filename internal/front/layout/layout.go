// Package layout places the boxes and edges of a directed graph in layers, from the top down.
//
// It follows Sugiyama's steps: break cycles, assign layers, order each layer, then place.
// Every step goes by weight, so the hot path comes out short, uncrossed and straight, and
// layers have a limited width, so the picture suits a screen. Dagre does neither.
package layout

import (
	"cmp"
	"errors"
	"math"
	"slices"
)

// Point is a position; Y grows downwards.
type Point struct{ X, Y float64 }

// Box is a rectangle. The caller gives its size, and Arrange its centre.
type Box struct {
	Centre        Point
	Width, Height float64
	// Aside is room to keep free at its right.
	Aside float64
}

// Edge joins two different boxes.
type Edge struct {
	From, To int
	// Weight, 1 or more, says how much it matters that the edge is short and straight.
	Weight float64
	Label  Box
	// Route runs from the border of one box to that of the other. Where two points
	// differ in X, there is no box or label at any height between them.
	Route []Point
}

// ErrTooLarge refuses a graph that would take minutes to lay out, and that nobody could read.
var ErrTooLarge = errors.New("the graph is too large to draw")

const (
	mostBoxes    = 2000
	mostVertices = 200_000

	boxGap    = 14
	lineGap   = 5
	layerGap  = 13
	portPitch = 12
)

// vertex is a box, or the place where an edge passes through a layer.
type vertex struct {
	layer, position int
	x               float64
	// left and right are its reach from x.
	left, right, height float64
	isBox               bool
	// links has the neighbours in the layer above, and in the layer below.
	links [2][]link
}

type link struct {
	to     *vertex
	weight float64
}

const above, below = 0, 1

// arc is an edge turned to point downwards.
type arc struct {
	*Edge
	top, bottom int
	chain       []*vertex
	label       *vertex
}

// Arrange fills in the centres and routes, and returns the size of the whole.
func Arrange(boxes []Box, edges []Edge) (width, height float64, err error) {
	if len(boxes) == 0 {
		return 0, 0, nil
	}
	if len(boxes) > mostBoxes {
		return 0, 0, ErrTooLarge
	}
	arcs := orient(len(boxes), edges)
	ranks := rank(boxes, arcs)
	count := 0
	for _, a := range arcs {
		count += 2 * (ranks[a.bottom] - ranks[a.top])
	}
	if count > mostVertices {
		return 0, 0, ErrTooLarge
	}
	vertices := make([]*vertex, len(boxes))
	for i, box := range boxes {
		// Boxes have the even layers, and labels the odd ones.
		vertices[i] = &vertex{layer: 2 * ranks[i], left: box.Width / 2, right: box.Width/2 + box.Aside, height: box.Height, isBox: true}
	}
	layers := make([][]*vertex, 2*slices.Max(ranks)+1)
	chain(arcs, vertices, len(layers))
	order(layers, vertices)
	width = place(layers)
	for _, a := range arcs {
		straighten(a.chain, layers, width)
	}
	tops, bottoms := stack(layers)
	middle := func(v *vertex) float64 { return (tops[v.layer] + bottoms[v.layer]) / 2 }
	for i, v := range vertices {
		boxes[i].Centre = Point{v.x, middle(v)}
	}
	for _, a := range arcs {
		a.Label.Centre = Point{a.label.x + a.label.right - a.Label.Width/2, middle(a.label)}
		a.route(boxes, tops, bottoms)
	}
	return width, bottoms[len(layers)-1], nil
}

// chain gives each arc a vertex in every layer that it crosses. Its label goes where there is most room.
func chain(arcs []*arc, vertices []*vertex, layers int) {
	labelWidths := make([]float64, layers)
	// Short arcs have no choice, so they come first.
	span := func(a *arc) int { return vertices[a.bottom].layer - vertices[a.top].layer }
	for _, a := range slices.SortedStableFunc(slices.Values(arcs), func(a, b *arc) int { return span(a) - span(b) }) {
		a.chain = []*vertex{vertices[a.top]}
		for layer := vertices[a.top].layer + 1; layer < vertices[a.bottom].layer; layer++ {
			v := &vertex{layer: layer, left: 1, right: 1}
			if a.chain = append(a.chain, v); layer%2 == 1 && (a.label == nil || labelWidths[layer] < labelWidths[a.label.layer]) {
				a.label = v
			}
		}
		a.chain = append(a.chain, vertices[a.bottom])
		a.label.right, a.label.height = a.Label.Width+lineGap, a.Label.Height
		labelWidths[a.label.layer] += a.label.right
	}
	for _, a := range arcs {
		for i, lower := range a.chain[1:] {
			upper := a.chain[i]
			upper.links[below], lower.links[above] = append(upper.links[below], link{lower, a.Weight}), append(lower.links[above], link{upper, a.Weight})
		}
	}
}

// stack returns where each layer starts and ends. Edges that travel far sideways get more room to do it in.
func stack(layers [][]*vertex) (tops, bottoms []float64) {
	y := 0.0
	for _, layer := range layers {
		var height, travel float64
		for _, v := range layer {
			height = max(height, v.height)
			for _, l := range v.links[below] {
				travel += math.Abs(l.to.x - v.x)
			}
		}
		tops, bottoms = append(tops, y), append(bottoms, y+height)
		y += height + layerGap + min(math.Sqrt(travel)/3, 5*layerGap)
	}
	return tops, bottoms
}

// port spreads a box's edges along its side, in the order of their other ends, so that they do not cross there.
func port(box Box, v *vertex, side int, towards *vertex) float64 {
	links := v.links[side]
	rank := func(of *vertex) (before float64) {
		for _, l := range links {
			if l.to.position < of.position {
				before++
			}
		}
		return before
	}
	// The heaviest edge keeps the middle.
	heaviest := slices.MaxFunc(links, func(a, b link) int { return cmp.Compare(a.weight, b.weight) })
	offset, room := rank(towards)-rank(heaviest.to), rank(heaviest.to)
	if offset > 0 {
		room = float64(len(links)-1) - room
	}
	return v.x + offset*min(portPitch, 0.45*box.Width/max(room, 1))
}

func (a *arc) route(boxes []Box, tops, bottoms []float64) {
	last := len(a.chain) - 1
	top, bottom := boxes[a.top], boxes[a.bottom]
	x := port(top, a.chain[0], below, a.chain[1])
	a.Route = []Point{{x, top.Centre.Y + top.Height/2}, {x, bottoms[a.chain[0].layer]}}
	for _, v := range a.chain[1:last] {
		a.Route = append(a.Route, Point{v.x, tops[v.layer]}, Point{v.x, bottoms[v.layer]})
	}
	x = port(bottom, a.chain[last], above, a.chain[last-1])
	a.Route = append(a.Route, Point{x, tops[a.chain[last].layer]}, Point{x, bottom.Centre.Y - bottom.Height/2})
	if a.top != a.From {
		slices.Reverse(a.Route)
	}
}
