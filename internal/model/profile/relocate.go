package profile

import "slices"

// Position is a line of a function.
type Position struct {
	Function
	Line int32
}

// Positions returns the frames of a location, innermost first.
func (p *Profile) Positions(location uint32) (positions []Position) {
	for _, frame := range p.Frames.Row(int(location)) {
		positions = append(positions, Position{p.Functions[frame.Function], frame.Line})
	}
	return positions
}

// Relocated returns a profile in which the location at each depth of each sample's stack has
// the frames that move gives, or its own if that gives none. If nothing moves it returns p.
func (p *Profile) Relocated(move func(sample, depth int) []Position) *Profile {
	type version struct {
		moved    []Position
		location uint32
	}
	moved := *p
	moved.Locations, moved.Frames, moved.Functions = nil, Rows[Frame]{}, nil
	moved.Stacks.Items = make([]uint32, 0, len(p.Stacks.Items))
	functions, versions, hasMoved := map[Function]uint32{}, make([][]version, len(p.Locations)), false
	for s := range p.Len() {
		for depth, l := range p.Stacks.Row(s) {
			positions := move(s, depth)
			i := slices.IndexFunc(versions[l], func(v version) bool { return slices.Equal(v.moved, positions) })
			if i < 0 {
				i, versions[l] = len(versions[l]), append(versions[l], version{positions, uint32(len(moved.Locations))})
				if own := p.Positions(l); len(positions) == 0 || slices.Equal(positions, own) {
					positions = own
				} else {
					hasMoved = true
				}
				for _, at := range positions {
					moved.Frames.Items = append(moved.Frames.Items, Frame{Function: intern(functions, &moved.Functions, at.Function), Line: at.Line})
				}
				moved.Frames.Add()
				moved.Locations = append(moved.Locations, p.Locations[l])
			}
			moved.Stacks.Items = append(moved.Stacks.Items, versions[l][i].location)
		}
	}
	if !hasMoved {
		return p
	}
	return &moved
}
