package view

import (
	"slices"
	"sync"

	"github.com/hone/hone/internal/model/profile"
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
	// Frames starts with the root, which stands for everything unless the shape has a pivot.
	Frames []FlameFrame `json:"frames"`
}

// FlamePlace is a place, with its cumulative cost in the whole profile.
type FlamePlace struct {
	Place
	Owner Owner   `json:"owner"`
	Cum   float64 `json:"cum"`
	// Cost adds the flat cost, and those of the base.
	Cost Cost `json:"-"`
}

// FlameFrame is one box.
type FlameFrame struct {
	// Place is an index into Places.
	Place int32 `json:"place"`
	Depth int32 `json:"depth"`
	// Width is the value, or with a base the sum of each stack's larger side: what is gone still shows.
	// It is never less than that of the children together.
	Width float64 `json:"width"`
	Value float64 `json:"value"`
	// Base is 0 unless the flame is Compared.
	Base float64 `json:"base_value,omitempty"`
}

// Change is the value less its base.
func (f FlameFrame) Change() float64 { return f.Value - f.Base }

// Compared reports whether frames have a base.
func (f *Flame) Compared() bool { return f.Signed || f.BaseTotal != nil }

// FlameShape chooses one of the trees that a profile's stacks make.
type FlameShape struct {
	// Reversed starts from the leaves of the stacks.
	Reversed bool
	// Pivot is the name of a place to start from: the tree is then what it calls, or if reversed its callers.
	// The root's children are the calls that NewPeek gives, so under recursion they add up to more than its value.
	Pivot string
	// Zoom is a path of Place.ID from the root. As far as it leads, the frames beside it are left out.
	Zoom []string
	// Fraction leaves out the frames narrower than that share of the root, or of the frame zoomed to.
	Fraction float64
	// Unframed also lists the places that are left with no frame, so that a search still finds their cost.
	Unframed bool
}

// Flames holds what all the trees of one query share. Several may be built from it at once.
type Flames struct {
	*placed
	summary func() Summary
	costs   func() (flat, cum []pair)
}

// NewFlames applies the query.
func NewFlames(p, base *profile.Profile, q profile.Query) (*Flames, error) {
	x, summary, err := place(p, base, q)
	if err != nil {
		return nil, err
	}
	f := &Flames{x, sync.OnceValue(summary), sync.OnceValues(x.sums)}
	go f.costs()
	return f, nil
}

// NewFlame builds the whole tree, without the frames that are narrower than the query's NodeFraction.
func NewFlame(p, base *profile.Profile, q profile.Query, reversed bool) (*Flame, error) {
	flames, err := NewFlames(p, base, q)
	if err != nil {
		return nil, err
	}
	return flames.Tree(FlameShape{Reversed: reversed, Fraction: q.NodeFraction}), nil
}

// WholeFrames is the most frames with which a file keeps them all, so that its searches are exact.
const WholeFrames = 150_000

// NewSearchableFlame is NewFlame for a file with a search in it. See Finest.
func NewSearchableFlame(p, base *profile.Profile, q profile.Query, reversed bool, mostFrames int) (*Flame, error) {
	flames, err := NewFlames(p, base, q)
	if err != nil {
		return nil, err
	}
	return flames.Finest(FlameShape{Reversed: reversed, Fraction: q.NodeFraction, Unframed: true}, mostFrames), nil
}

type flameBuilder struct {
	*Flames
	Flame
}

// Tree builds one tree.
func (f *Flames) Tree(shape FlameShape) *Flame {
	b := &flameBuilder{Flames: f, Flame: Flame{Reversed: shape.Reversed}}
	b.grow(shape)
	b.Summary = f.summary()
	b.widen(shape.Pivot != "")
	b.name(shape.Unframed)
	return &b.Flame
}

// Finest builds a tree for a file, where a search has nothing else to go by. It is whole if that takes no
// more than so many frames, and otherwise as the shape says.
func (f *Flames) Finest(shape FlameShape, mostFrames int) *Flame {
	// Stacks share most of their frames, but seldom more than this.
	const sharing = 8
	frames := 0
	for _, side := range f.sides {
		for sample, value := range side.Values[side.metric] {
			if value != 0 {
				frames += len(side.Stacks.Row(sample))
			}
		}
	}
	if whole := shape; frames <= sharing*mostFrames {
		whole.Fraction = 0
		if flame := f.Tree(whole); len(flame.Frames) <= mostFrames {
			return flame
		}
	}
	return f.Tree(shape)
}

// Matching returns the cost of the stacks that pass through a place that matches, each counted once.
func (f *Flames) Matching(matches func(Place) bool) Amount {
	matched := make([]uint32, len(f.keys))
	for id, place := range f.keys[1:] {
		if matches(place) {
			matched[id+1] = 1
		}
	}
	var sums pair
	for i, side := range f.sides {
		groups := profile.Rows[uint32]{Items: make([]uint32, len(f.groups[i].Items)), Ends: f.groups[i].Ends}
		for j, id := range f.groups[i].Items {
			groups.Items[j] = matched[id]
		}
		sums[i] = accumulate(side, &groups, 2)[1].cum
	}
	return f.amount(sums)
}

// widen gives each frame room for its children, and for the larger side of what they leave.
func (b *flameBuilder) widen(pivoted bool) {
	type total struct{ width, after, base float64 }
	var below []total
	var calls float64
	for i := range slices.Backward(b.Frames) {
		frame := &b.Frames[i]
		if !b.Compared() {
			if frame.Width = frame.Value; frame.Depth == 1 {
				calls += frame.Value
			} else if frame.Depth == 0 && pivoted {
				frame.Width = max(frame.Value, calls)
			}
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
func (b *flameBuilder) name(unframed bool) {
	flat, cum := b.costs()
	b.Places = []FlamePlace{{Place: Place{Name: "all"}, Cum: b.Frames[0].Value}}
	positions := make([]int32, len(b.keys))
	list := func(id uint32) int32 {
		if id != 0 && positions[id] == 0 {
			positions[id] = int32(len(b.Places))
			cost := costOf(b.amount(flat[id]), b.amount(cum[id]))
			b.Places = append(b.Places, FlamePlace{b.keys[id], b.owner(id), cost.Cum, cost})
		}
		return positions[id]
	}
	for i := range b.Frames {
		b.Frames[i].Place = list(uint32(b.Frames[i].Place))
	}
	for id := range b.keys {
		if unframed && b.Pruned && cum[id] != (pair{}) {
			list(uint32(id))
		}
	}
}
