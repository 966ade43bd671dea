package profile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Pruned obeys DropFrames and KeepFrames: a function that matches
// the first and not the second is removed, with everything that it calls.
func (p *Profile) Pruned() (*Profile, error) {
	drop, keep := p.DropFrames, p.KeepFrames
	if drop == "" {
		return p, nil
	}
	dropRegex, err := regexp.Compile("^(" + drop + ")$")
	if err != nil {
		return nil, fmt.Errorf("its drop_frames pattern is damaged: %w", err)
	}
	keepRegex, err := regexp.Compile("^(" + keep + ")$")
	if err != nil {
		return nil, fmt.Errorf("its keep_frames pattern is damaged: %w", err)
	}
	dropped := make([]bool, len(p.Functions))
	for i, function := range p.Functions {
		name := withoutArguments(function.Name)
		dropped[i] = name != "" && dropRegex.MatchString(name) && !keepRegex.MatchString(name)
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
	pruned := p.Select(func(s int) ([]uint32, bool) {
		stack, belowKept := p.Stacks.Row(s), false
		for i, l := range slices.Backward(stack) {
			switch {
			case !ends[l]:
				belowKept = true
			case belowKept && excluded[l]:
				return stack[i+1:], true
			case belowKept:
				return stack[i:], true
			}
		}
		return stack, true
	})
	pruned.Frames = frames
	return pruned, nil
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
