package view

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// strand is a sample on its way down the tree.
type strand struct {
	value float64
	// at is the next location in the side's stacks, and left counts it and those after it.
	at, left uint32
	// frame is the next place of the current location, and framesLeft counts likewise.
	frame, framesLeft uint32
	// place is where the strand is, or 0 once it has ended.
	place  uint32
	side   uint8
	inBase bool
}

// branch is the strands that share a path from the root.
type branch struct {
	strands     []strand
	place       uint32
	depth       int32
	after, base float64
}

func (br *branch) add(s *strand) {
	if s.inBase {
		br.base += s.value
	} else {
		br.after += s.value
	}
}

func (br *branch) size() float64 { return max(br.after, br.base) }

// section is a run of frames in preorder. Cores fill different sections.
type section struct {
	frames []FlameFrame
	pruned bool
	next   *section
}

// grower splits branches, level by level, until they end or get too narrow.
// It needs no map and no object for a frame.
type grower struct {
	stacks, groups, starts [2][]uint32
	// step is 1 from the leaf outwards, and wraps round to -1 from the root inwards.
	step      uint32
	narrowest float64
	running   *sync.WaitGroup

	out *section
	// slots has one more than each place's index among the children of the current branch.
	slots []int32
	*room
}

// room is working storage, the size of a branch. A saved report grows a hundred trees, and fresh pages are slow.
type room struct {
	locations      []uint32
	spare, strands []strand
}

var rooms = sync.Pool{New: func() any { return new(room) }}

func (b *flameBuilder) grow(shape FlameShape) {
	g := grower{step: math.MaxUint32, running: new(sync.WaitGroup), slots: make([]int32, len(b.keys)), room: rooms.Get().(*room)}
	defer rooms.Put(g.room)
	g.strands = slices.Grow(g.strands[:0], b.sides[0].Len())
	if b.Reversed {
		g.step = 1
	}
	for i, side := range b.sides {
		// A strand that has ended still reads one location, so there must be one.
		if g.stacks[i] = side.Stacks.Items; len(g.stacks[i]) == 0 {
			g.stacks[i] = []uint32{0}
		}
		g.groups[i], g.starts[i] = b.groups[i].Items, append([]uint32{0}, b.groups[i].Ends...)
		b.Signed = b.Signed || slices.ContainsFunc(side.Values[side.metric], func(value int64) bool { return value < 0 })
	}
	var root branch
	if shape.Pivot == "" {
		root = b.everyStack(g.strands)
	} else {
		root = b.callsOf(b.ids[Place{Name: shape.Pivot}], g.starts, g.strands)
	}
	// Regrowing this array would cost much. Pruning leaves a few frames for each of the narrowest that would fit side by side.
	likely := min(2*len(g.stacks[0]), 1<<19)
	if shape.Fraction > 0 {
		likely = int(min(float64(likely), 4/shape.Fraction))
	}
	first := &section{frames: make([]FlameFrame, 0, likely)}
	g.out = first
	g.makeRoom(root)
	g.run(g.descend(root, shape, b.keys))
	g.running.Wait()
	b.Frames, b.Pruned = first.frames, first.pruned
	for s := first.next; s != nil; s = s.next {
		b.Frames, b.Pruned = append(b.Frames, s.frames...), b.Pruned || s.pruned
	}
}

func (g *grower) makeRoom(root branch) {
	g.locations, g.spare = slices.Grow(g.locations[:0], len(root.strands)), slices.Grow(g.spare[:0], len(root.strands))
}

// strandOf returns a strand with a value, and as yet no way to go.
func (b *flameBuilder) strandOf(side int, value int64) strand {
	return strand{value: math.Abs(b.sides[side].scale(value)), side: uint8(side), inBase: (side == 1) != (value < 0)}
}

func (b *flameBuilder) everyStack(strands []strand) branch {
	root := branch{strands: strands}
	for i, side := range b.sides {
		for sample, value := range side.Values[side.metric] {
			if value == 0 {
				continue
			}
			s := b.strandOf(i, value)
			if s.at, s.left = side.Stacks.Ends[sample]-1, uint32(len(side.Stacks.Row(sample))); b.Reversed {
				s.at -= s.left - 1
			}
			root.strands = append(root.strands, s)
			root.add(&s)
		}
	}
	return root
}

// callsOf starts a strand at each call that the call graph counts from a place, or if reversed to it.
func (b *flameBuilder) callsOf(pivot uint32, starts [2][]uint32, strands []strand) branch {
	root := branch{place: pivot, strands: strands}
	_, cum := b.costs()
	for i := range b.sides {
		root.add(new(b.strandOf(i, cum[pivot][i])))
	}
	b.calls([]uint32{pivot}, false, func(e *edge, at callSite) {
		if b.Reversed && e.to != pivot || !b.Reversed && e.from != pivot {
			return
		}
		side := b.sides[at.side]
		s, stack := b.strandOf(at.side, side.Values[side.metric][at.sample]), side.Stacks.Row(at.sample)
		outer := uint32(len(stack) - 1 - at.index)
		position, location := side.Stacks.Ends[at.sample]-1-outer, stack[at.index]
		callee := starts[at.side][location] + uint32(at.depth)
		if b.Reversed {
			s.at, s.left, s.frame, s.framesLeft = position+1, outer, callee+1, starts[at.side][location+1]-callee-1
		} else {
			s.at, s.left, s.frame, s.framesLeft = position-1, uint32(at.index), callee, uint32(at.depth)+1
		}
		root.strands = append(root.strands, s)
	})
	return root
}

// descend emits the frames on the way to the one zoomed to, and returns the branches that are left to grow.
func (g *grower) descend(at branch, shape FlameShape, places []Place) []branch {
	for _, id := range shape.Zoom {
		children := g.split(at, nil)
		next := slices.IndexFunc(children, func(child branch) bool { return places[child.place].ID() == id })
		if next < 0 {
			g.narrowest = shape.Fraction * at.size()
			return slices.DeleteFunc(children, g.prunes)
		}
		at = children[next]
	}
	g.narrowest = shape.Fraction * at.size()
	return []branch{at}
}

// prunes reports whether a branch is too narrow, and if so notes that something was left out.
func (g *grower) prunes(br branch) bool {
	narrow := br.size() < g.narrowest
	g.out.pruned = g.out.pruned || narrow
	return narrow
}

func (g *grower) run(pending []branch) {
	const worthACore = 1 << 14
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if waiting := len(pending) > 0 && len(pending[len(pending)-1].strands) >= worthACore/4; !waiting || len(next.strands) < worthACore {
			pending = g.split(next, pending)
			continue
		}
		// Another core takes this branch, and this one goes on to its sibling.
		other, rest := *g, &section{next: g.out.next}
		other.out, other.slots = &section{next: rest}, make([]int32, len(g.slots))
		g.out.next, g.out = other.out, rest
		g.running.Go(func() {
			other.room = rooms.Get().(*room)
			defer rooms.Put(other.room)
			other.makeRoom(next)
			other.run([]branch{next})
		})
	}
}

func (g *grower) location(s *strand) uint32 {
	stacks := g.stacks[s.side&1]
	return stacks[min(s.at, uint32(len(stacks)-1))]
}

// advance moves a strand to its next place. It enters location if it has left the one before.
func (g *grower) advance(s *strand, location uint32) {
	if s.framesLeft == 0 {
		if s.left == 0 {
			s.place = 0
			return
		}
		starts := g.starts[s.side&1]
		s.at, s.left, s.frame, s.framesLeft = s.at+g.step, s.left-1, starts[location], starts[location+1]-starts[location]
		if g.step != 1 {
			s.frame += s.framesLeft - 1
		}
	}
	s.place, s.frame, s.framesLeft = g.groups[s.side&1][s.frame], s.frame+g.step, s.framesLeft-1
}

// split emits a branch's frame, and adds its children to pending with the widest last.
func (g *grower) split(parent branch, pending []branch) []branch {
	frame := FlameFrame{Place: int32(parent.place), Depth: parent.depth, Value: parent.after, Base: parent.base}
	g.out.frames = append(g.out.frames, frame)
	if len(parent.strands) == 1 {
		// Most frames are in chains that only one sample has.
		s, alone := &parent.strands[0], branch{}
		alone.add(s)
		frame.Value, frame.Base = alone.after, alone.base
		for g.advance(s, g.location(s)); s.place != 0; g.advance(s, g.location(s)) {
			frame.Place, frame.Depth = int32(s.place), frame.Depth+1
			g.out.frames = append(g.out.frames, frame)
		}
		return pending
	}

	// Each of these reads misses the cache. In a loop with no branches they overlap.
	locations := g.locations[:len(parent.strands)]
	for i := range locations {
		locations[i] = g.location(&parent.strands[i])
	}
	first := len(pending)
	for i, location := range locations {
		s := &parent.strands[i]
		if g.advance(s, location); g.slots[s.place] == 0 {
			pending = append(pending, branch{place: s.place, depth: parent.depth + 1, strands: parent.strands[:0]})
			g.slots[s.place] = int32(len(pending) - first)
		}
		child := &pending[first+int(g.slots[s.place])-1]
		child.add(s)
		// Only the length counts until the strands are sorted.
		child.strands = child.strands[:len(child.strands)+1]
	}
	children := pending[first:]
	if len(children) > 1 {
		g.sortStrands(parent.strands, children)
	}
	for _, child := range children {
		g.slots[child.place] = 0
	}
	children = slices.DeleteFunc(children, func(child branch) bool { return child.place == 0 || g.prunes(child) })
	slices.SortFunc(children, func(x, y branch) int {
		return cmp.Or(cmp.Compare(x.size(), y.size()), cmp.Compare(y.place, x.place))
	})
	return pending[:first+len(children)]
}

// sortStrands gives each child its own part of strands. The largest comes first, so that most of its strands stay put.
func (g *grower) sortStrands(strands []strand, children []branch) {
	largest := slices.MaxFunc(children, func(x, y branch) int { return len(x.strands) - len(y.strands) })
	count, others := len(largest.strands), g.spare[:0]
	back := count
	for i := range strands[:count] {
		if strands[i].place == largest.place {
			continue
		}
		for others = append(others, strands[i]); strands[back].place != largest.place; back++ {
			others = append(others, strands[back])
		}
		strands[i] = strands[back]
		back++
	}
	others = append(others, strands[back:]...)
	offset := count
	for i := range children {
		if child, size := &children[i], len(children[i].strands); child.place != largest.place {
			child.strands, offset = strands[offset:offset:offset+size], offset+size
		}
	}
	for _, s := range others {
		child := &children[g.slots[s.place]-1]
		child.strands = append(child.strands, s)
	}
}
