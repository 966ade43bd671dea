package heap

import (
	"slices"

	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// step is one frame of the profile.
type step struct {
	name, symbol, file string
	line, declared     int
	// of is the type that the step leads out of. A path that comes to it again has gone round a list or a tree.
	of *objfile.Type
	// isInside tells the elements of a container from the fields of a struct.
	isInside bool
	// isGeneral is set where the same type may well be used at two depths for two jobs, as a map or list.Element is.
	isGeneral bool
	// sharers is for the step that names several roots: all but the first of them.
	sharers string
}

// path is a node of a tree of steps. Path 0 is empty.
type path struct {
	parent, step, root uint32
	depth              int
}

// paths keeps one copy of each.
type paths struct {
	steps   []step
	stepIDs map[step]uint32
	tree    []path
	// children goes by a path and a step, and shares by the arguments of share or shareAmong.
	children, shares map[[2]uint32]uint32
}

func newPaths() paths {
	return paths{steps: []step{{}}, stepIDs: map[step]uint32{}, tree: []path{{}}, children: map[[2]uint32]uint32{}, shares: map[[2]uint32]uint32{}}
}

func (p *paths) last(path uint32) *step { return &p.steps[p.tree[path].step] }

// Types that refer to each other give no end of paths, even when each is passed once. These bound them.
const (
	mostDepth = 40
	mostPaths = 200_000
	// leastDepth is allowed however many paths there are.
	leastDepth = 8
)

func (p *paths) child(parent uint32, s step) uint32 {
	id, ok := p.stepIDs[s]
	if !ok {
		id, p.steps = uint32(len(p.steps)), append(p.steps, s)
		p.stepIDs[s] = id
	}
	if child, ok := p.children[[2]uint32{parent, id}]; ok {
		return child
	}
	above := p.tree[parent]
	switch {
	case p.last(parent).name == profile.StepDeeper:
		return parent
	case s.name != profile.StepDeeper && (above.depth >= mostDepth || above.depth >= leastDepth && len(p.tree) >= mostPaths):
		return p.child(parent, step{name: profile.StepDeeper})
	}
	p.children[[2]uint32{parent, id}] = uint32(len(p.tree))
	p.tree = append(p.tree, path{parent, id, above.root, above.depth + 1})
	return uint32(len(p.tree) - 1)
}

// extend adds a step. If the path has left that type before, all since then folds into that first step.
func (p *paths) extend(from uint32, s step) uint32 {
	first := uint32(0)
	for at := from; at != 0 && s.of != nil; at = p.tree[at].parent {
		if earlier := p.last(at); earlier.of == s.of && earlier.isInside == s.isInside {
			first = at
		} else if s.isGeneral && earlier.of != nil && !earlier.isGeneral {
			break
		}
	}
	switch {
	case first == 0:
		return p.child(from, s)
	case *p.last(first) == s:
		return first
	}
	return p.child(first, s)
}

// isTop reports whether a path has no steps past its root.
func (p *paths) isTop(path uint32) bool { return p.tree[path].depth <= 1 || p.last(path).sharers != "" }

// regraft puts the steps of a path that lie below one of its ancestors under another path.
func (p *paths) regraft(path, ancestor, onto uint32) uint32 {
	var below []step
	for ; path != ancestor; path = p.tree[path].parent {
		if s := p.last(path); s.name != profile.StepShared {
			below = append(below, *s)
		}
	}
	for _, s := range slices.Backward(below) {
		onto = p.child(onto, s)
	}
	return onto
}

// share marks the path of an object that has several ways in, just after the part that they all have: its dominator's path.
func (p *paths) share(path, dominator uint32) uint32 {
	key := [2]uint32{path, dominator}
	if shared, ok := p.shares[key]; ok {
		return shared
	}
	common := path
	for common != dominator && !p.isTop(common) {
		if p.tree[dominator].depth > p.tree[common].depth {
			dominator = p.tree[dominator].parent
		} else {
			common = p.tree[common].parent
		}
	}
	isMarked := false
	for at := common; !p.isTop(at); at = p.tree[at].parent {
		isMarked = isMarked || p.last(at).name == profile.StepShared
	}
	// With one step left, the ways are most often the two directions of a list, or two entries of one table.
	if p.shares[key] = path; !isMarked && p.tree[path].depth > p.tree[common].depth+1 {
		p.shares[key] = p.regraft(path, common, p.child(common, step{name: profile.StepShared}))
	}
	return p.shares[key]
}

// shareAmong moves a path from under its root to under a set of roots.
func (a *analysis) shareAmong(path, set uint32) uint32 {
	key := [2]uint32{path, ^set}
	if shared, ok := a.shares[key]; ok {
		return shared
	}
	own, top := a.tree[path].root, path
	for !a.isTop(top) {
		top = a.tree[top].parent
	}
	members := a.sets.members(set)
	var others []string
	for _, root := range members {
		if root != own && len(others) < mostSharers-2 {
			others = append(others, symbol.Brief(a.last(a.roots[root].path).name))
		}
	}
	if len(members) == mostSharers || len(others) == 0 {
		others = append(others, "others")
	}
	names := *a.last(a.roots[own].path)
	names.name, names.sharers = units.List(append([]string{symbol.Brief(names.name)}, others...), "and"), units.List(others, "and")
	onto := a.child(a.child(0, step{name: profile.StepShared}), names)
	a.tree[onto].root = own
	a.shares[key] = a.regraft(path, top, onto)
	return a.shares[key]
}
