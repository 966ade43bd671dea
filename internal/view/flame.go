package view

import (
	"slices"

	"github.com/hone/hone/internal/profile"
)

// Flame is the tree of a flame graph, in preorder with the widest child first.
type Flame struct {
	Summary
	// Reversed is true if the tree starts from the leaves of the stacks.
	Reversed bool `json:"reversed"`
	// Signed is true if the profile has negative values. They are then shown as a base,
	// so that a frame's Change is its true sum.
	Signed bool `json:"signed"`
	// Pruned is true if frames narrower than the query's NodeFraction were left out.
	Pruned bool         `json:"pruned"`
	Places []FlamePlace `json:"places"`
	// Frames starts with the root, which stands for everything.
	Frames []FlameFrame `json:"frames"`
}

// FlamePlace is a place, with its cumulative cost in the whole profile.
type FlamePlace struct {
	Place
	Owner Owner   `json:"owner"`
	Cum   float64 `json:"cum"`
}

// FlameFrame is one box.
type FlameFrame struct {
	// Place is an index into Places.
	Place int32 `json:"place"`
	Depth int32 `json:"depth"`
	// Width is the value, or with a base the sum of each stack's larger side: what is gone still shows.
	Width float64 `json:"width"`
	Value float64 `json:"value"`
	// Base is 0 unless the flame is Compared.
	Base float64 `json:"base_value,omitempty"`
}

// Change is the value less its base.
func (f FlameFrame) Change() float64 { return f.Value - f.Base }

// Compared reports whether frames have a base.
func (f *Flame) Compared() bool { return f.Signed || f.BaseTotal != nil }

type flameBuilder struct {
	*placed
	Flame
}

// NewFlame builds the tree, without the frames that are narrower than the query's NodeFraction.
func NewFlame(p, base *profile.Profile, q profile.Query, reversed bool) (*Flame, error) {
	x, summary, err := place(p, base, q)
	if err != nil {
		return nil, err
	}
	b := &flameBuilder{placed: x, Flame: Flame{Reversed: reversed}}
	cums := make(chan []pair, 1)
	go func() {
		_, cum := x.sums()
		cums <- cum
	}()
	b.grow(q.NodeFraction)
	b.Summary = summary()
	b.widen()
	b.name(<-cums)
	return &b.Flame, nil
}

// widen gives each frame room for its children, and for the larger side of what they leave.
func (b *flameBuilder) widen() {
	type total struct{ width, after, base float64 }
	var below []total
	for i := range slices.Backward(b.Frames) {
		frame := &b.Frames[i]
		if !b.Compared() {
			frame.Width = frame.Value
			continue
		}
		depth := int(frame.Depth)
		below = append(below, make([]total, max(depth+2-len(below), 0))...)
		children, siblings := below[depth+1], below[depth]
		frame.Width = children.width + max(frame.Value-children.after, frame.Base-children.base, 0)
		below[depth], below[depth+1] = total{siblings.width + frame.Width, siblings.after + frame.Value, siblings.base + frame.Base}, total{}
	}
}

// name lists the places that the frames use, and numbers them anew.
func (b *flameBuilder) name(cum []pair) {
	b.Places = []FlamePlace{{Place: Place{Name: "all"}, Cum: b.Frames[0].Value}}
	positions := make([]int32, len(b.keys))
	for i := range b.Frames[1:] {
		frame := &b.Frames[i+1]
		id := uint32(frame.Place)
		if positions[id] == 0 {
			positions[id] = int32(len(b.Places))
			b.Places = append(b.Places, FlamePlace{b.keys[id], b.owner(id), b.amount(cum[id]).Value})
		}
		frame.Place = positions[id]
	}
}
