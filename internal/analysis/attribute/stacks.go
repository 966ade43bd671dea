package attribute

import (
	"encoding/binary"
	"slices"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/program"
)

// shortStacks has each sample's stack without the outer frames that cannot change where it is charged.
// Many samples then share a stack, which is charged once.
type shortStacks struct {
	// of has an index into calls for each sample, and first the first sample of each index.
	of    []int32
	first []int
	calls [][]profile.Call
}

// locationTraits say what the calls of a location mean to charge.
type locationTraits uint8

const (
	hasSource locationTraits = 1 << iota
	hasOwner
	// The rest count wherever they are in a stack.
	hasSubject
	hasBuffer
	hasOnce
	hasHarness
	outerTraits = hasSubject | hasBuffer | hasOnce | hasHarness
)

func (a *attribution) traitsOfLocations(p *profile.Profile) []locationTraits {
	functions := make([]locationTraits, len(p.Functions))
	for i, f := range p.Functions {
		if f.File == profile.WrapperFile {
			continue
		}
		owned := a.owns(profile.Call{Function: f.Name, File: f.File})
		for trait, has := range map[locationTraits]bool{
			hasSource: true, hasOwner: owned, hasSubject: owned && !program.IsTest(f.File),
			hasBuffer: isBuffer(f.Name), hasOnce: runsOnce(f.Name), hasHarness: f.Name == benchmarkRunner,
		} {
			if has {
				functions[i] |= trait
			}
		}
	}
	locations := make([]locationTraits, len(p.Locations))
	for i := range locations {
		for _, frame := range p.Frames.Row(i) {
			locations[i] |= functions[frame.Function]
		}
	}
	return locations
}

// shorten keeps a stack up to the caller of the user's innermost line, and beyond that the first location with each of the outer traits.
func shorten(buffer, stack []uint32, traits []locationTraits) []uint32 {
	owner := slices.IndexFunc(stack, func(location uint32) bool { return traits[location]&hasOwner != 0 })
	caller := owner + 1 + slices.IndexFunc(stack[owner+1:], func(location uint32) bool { return traits[location]&hasSource != 0 })
	if owner < 0 || caller == owner {
		return append(buffer[:0], stack...)
	}
	short := append(buffer[:0], stack[:caller+1]...)
	seen := traits[stack[owner]]&hasSubject | traits[stack[caller]]
	for _, location := range stack[caller+1:] {
		if traits[location]&outerTraits&^seen != 0 {
			short, seen = append(short, location), seen|traits[location]
		}
	}
	// The harness is known by its distance from the root, and the benchmark by its place beside it.
	if seen&hasHarness != 0 {
		return append(short[:0], stack...)
	}
	return short
}

func (a *attribution) shortStacks(p *profile.Profile) *shortStacks {
	if a.stacks[p] != nil {
		return a.stacks[p]
	}
	stacks, traits, known := &shortStacks{of: make([]int32, p.Len())}, a.traitsOfLocations(p), map[string]int32{}
	var buffer []uint32
	var key []byte
	for s := range stacks.of {
		short := p.Stacks.Row(s)
		// A suite's setup may be any of the calls.
		if a.Suite == nil {
			buffer = shorten(buffer, short, traits)
			short = buffer
		}
		key = key[:0]
		for _, location := range short {
			key = binary.LittleEndian.AppendUint32(key, location)
		}
		index, ok := known[string(key)]
		if !ok {
			index = int32(len(stacks.calls))
			known[string(key)], stacks.first, stacks.calls = index, append(stacks.first, s), append(stacks.calls, p.SourceCallsAt(nil, short))
		}
		stacks.of[s] = index
	}
	a.stacks[p] = stacks
	return stacks
}
