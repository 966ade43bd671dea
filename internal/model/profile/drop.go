package profile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Prune obeys DropFrames and KeepFrames: a function that matches
// the first and not the second is removed, with everything that it calls.
// It is the last step of building a profile, and changes its stacks in place.
func (p *Profile) Prune() error {
	drop, keep := p.DropFrames, p.KeepFrames
	if drop == "" {
		return nil
	}
	dropRegex, err := regexp.Compile("^(" + drop + ")$")
	if err != nil {
		return fmt.Errorf("its drop_frames pattern is damaged: %w", err)
	}
	keepRegex, err := regexp.Compile("^(" + keep + ")$")
	if err != nil {
		return fmt.Errorf("its keep_frames pattern is damaged: %w", err)
	}
	dropped := make([]bool, len(p.Functions))
	for i, function := range p.Functions {
		name := withoutArguments(function.Name)
		dropped[i] = name != "" && dropRegex.MatchString(name) && !keepRegex.MatchString(name)
	}
	if !slices.Contains(dropped, true) {
		return nil
	}

	// A stack ends at a location with a dropped frame. It keeps the location only
	// if that frame was inlined into one that stays.
	ends, excluded := make([]bool, len(p.Locations)), make([]bool, len(p.Locations))
	var frames Rows[Frame]
	for l := range p.Locations {
		row := p.Frames.Row(l)
		for i, frame := range slices.Backward(row) {
			if dropped[frame.Function] {
				ends[l], excluded[l] = true, i == len(row)-1
				if !excluded[l] {
					row = row[i+1:]
				}
				break
			}
		}
		frames.Add(row...)
	}
	p.Frames = frames
	cuts := make([]uint32, p.Len())
	p.InParts(func(from, to int) {
		for s := from; s < to; s++ {
			stack := p.Stacks.Row(s)
			// What is dropped at the root would take the whole stack with it, so it stays.
			i := len(stack) - 1
			for i >= 0 && ends[stack[i]] {
				i--
			}
			for i >= 0 && !ends[stack[i]] {
				i--
			}
			if i < 0 || excluded[stack[i]] {
				i++
			}
			cuts[s] = uint32(i)
		}
	})
	// Stacks move down in runs, each from one cut to the next.
	items := p.Stacks.Items
	var start, run, removed uint32
	for s, end := range p.Stacks.Ends {
		if cuts[s] > 0 {
			copy(items[run-removed:], items[run:start])
			run, removed = start+cuts[s], removed+cuts[s]
		}
		start, p.Stacks.Ends[s] = end, end-removed
	}
	copy(items[run-removed:], items[run:])
	p.Stacks.Items = items[:uint32(len(items))-removed]
	return nil
}

// withoutArguments cuts a C++ name at its argument list.
func withoutArguments(name string) string {
	name = strings.TrimPrefix(name, ".")
	masked := name
	for _, part := range []string{"(anonymous namespace)", "operator()"} {
		masked = strings.ReplaceAll(masked, part, strings.Repeat("_", len(part)))
	}
	if i := strings.IndexByte(masked, '('); i >= 0 {
		return name[:i]
	}
	return name
}
