package view

import (
	"cmp"
	"math"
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
	Amount
}

// strand is a sample on its way down the tree.
type strand struct {
	value float64
	// next and end bound the locations not yet entered, in the side's stacks.
	next, end uint32
	// frame and frameEnd bound the places not yet entered of the current location.
	frame, frameEnd uint32
	place           uint32
	side            uint8
	inBase          bool
}

// branch is the strands that share a path from the root.
type branch struct {
	strands     []strand
	place       uint32
	depth       int32
	after, base float64
}

type flameBuilder struct {
	*placed
	Flame
	narrowest float64
	spare     []strand
	// slots has one more than each place's index among the children of the current branch.
	slots []int32
}

// NewFlame builds the tree. It splits the samples by frame, level by level, and stops
// where a branch gets too narrow: most frames of a large profile are never looked at.
func NewFlame(p, base *profile.Profile, q profile.Query, reversed bool) (*Flame, error) {
	x, summary, err := place(p, base, q)
	if err != nil {
		return nil, err
	}
	cums := make(chan []pair, 1)
	go func() {
		_, cum := x.sums()
		cums <- cum
	}()
	b := &flameBuilder{placed: x, Flame: Flame{Reversed: reversed}, slots: make([]int32, len(x.keys))}
	root := b.root()
	b.narrowest, b.spare = q.NodeFraction*max(root.after, root.base), make([]strand, len(root.strands))
	for pending := []branch{root}; len(pending) > 0; {
		last := len(pending) - 1
		pending = b.split(pending[last], pending[:last])
	}
	b.widen()
	b.name(<-cums)
	b.Summary = summary()
	return &b.Flame, nil
}

func (b *flameBuilder) root() branch {
	root := branch{strands: make([]strand, 0, b.sides[0].Len())}
	for i, side := range b.sides {
		for sample, value := range side.Values[side.metric] {
			if value == 0 {
				continue
			}
			end := side.Stacks.Ends[sample]
			s := strand{
				value: math.Abs(side.scale(value)), next: end - uint32(len(side.Stacks.Row(sample))), end: end,
				side: uint8(i), inBase: (i == 1) != (value < 0),
			}
			b.Signed = b.Signed || value < 0
			root.strands = append(root.strands, s)
			root.add(&s)
		}
	}
	return root
}

func (br *branch) add(s *strand) {
	if s.inBase {
		br.base += s.value
	} else {
		br.after += s.value
	}
}

// advance moves a strand to its next place, which is 0 at the end of its stack.
func (b *flameBuilder) advance(s *strand) {
	groups := b.groups[s.side]
	if s.frame == s.frameEnd {
		if s.next == s.end {
			s.place = 0
			return
		}
		var location uint32
		if stacks := b.sides[s.side].Stacks.Items; b.Reversed {
			location, s.next = stacks[s.next], s.next+1
		} else {
			location, s.end = stacks[s.end-1], s.end-1
		}
		if s.frame, s.frameEnd = 0, groups.Ends[location]; location > 0 {
			s.frame = groups.Ends[location-1]
		}
	}
	if b.Reversed {
		s.place, s.frame = groups.Items[s.frame], s.frame+1
	} else {
		s.place, s.frameEnd = groups.Items[s.frameEnd-1], s.frameEnd-1
	}
}

// split emits a branch's frame, and adds its children to pending with the widest last.
func (b *flameBuilder) split(parent branch, pending []branch) []branch {
	frame := FlameFrame{Place: int32(parent.place), Depth: parent.depth, Amount: Amount{Value: parent.after}}
	if len(b.sides) > 1 || b.Signed {
		frame.Base = new(parent.base)
	}
	b.Frames = append(b.Frames, frame)

	first := len(pending)
	for i := range parent.strands {
		s := &parent.strands[i]
		if b.advance(s); b.slots[s.place] == 0 {
			pending = append(pending, branch{place: s.place, depth: parent.depth + 1, strands: parent.strands[:0]})
			b.slots[s.place] = int32(len(pending) - first)
		}
		child := &pending[first+int(b.slots[s.place])-1]
		child.add(s)
		// Only the length counts for now.
		child.strands = child.strands[:len(child.strands)+1]
	}
	children := pending[first:]
	if len(children) > 1 {
		offset := 0
		for i := range children {
			count := len(children[i].strands)
			children[i].strands, offset = parent.strands[offset:offset:offset+count], offset+count
		}
		for _, s := range b.spare[:copy(b.spare, parent.strands)] {
			child := &children[b.slots[s.place]-1]
			child.strands = append(child.strands, s)
		}
	}
	for _, child := range children {
		b.slots[child.place] = 0
	}
	children = slices.DeleteFunc(children, func(child branch) bool {
		narrow := child.place != 0 && max(child.after, child.base) < b.narrowest
		b.Pruned = b.Pruned || narrow
		return narrow || child.place == 0
	})
	slices.SortFunc(children, func(x, y branch) int {
		if order := cmp.Compare(max(x.after, x.base), max(y.after, y.base)); order != 0 {
			return order
		}
		return comparePlaces(b.keys[y.place], b.keys[x.place])
	})
	return pending[:first+len(children)]
}

// widen gives each frame room for its children, and for the larger side of what they leave.
func (b *flameBuilder) widen() {
	type total struct{ width, after, base float64 }
	var below []total
	for i := range slices.Backward(b.Frames) {
		frame := &b.Frames[i]
		if frame.Base == nil {
			frame.Width = frame.Value
			continue
		}
		depth := int(frame.Depth)
		below = append(below, make([]total, max(depth+2-len(below), 0))...)
		children, siblings := below[depth+1], below[depth]
		frame.Width = children.width + max(frame.Value-children.after, *frame.Base-children.base, 0)
		below[depth], below[depth+1] = total{siblings.width + frame.Width, siblings.after + frame.Value, siblings.base + *frame.Base}, total{}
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
