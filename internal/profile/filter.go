package profile

import (
	"fmt"
	"slices"
)

// Filter selects samples and frames, with the meanings that pprof gives them.
type Filter struct {
	// Focus keeps the samples with a matching frame, and Ignore drops them.
	Focus  string `json:"focus,omitempty"`
	Ignore string `json:"ignore,omitempty"`
	// Hide removes matching frames and keeps their samples.
	Hide string `json:"hide,omitempty"`
	// Tags keeps the samples that match every KEY=VALUE.
	Tags []string `json:"tags,omitempty"`

	lenient bool
}

// Lenient returns a filter whose patterns may be plain text that the profile lacks.
func (f Filter) Lenient() Filter {
	f.lenient = true
	return f
}

// IsZero reports whether the filter keeps everything.
func (f Filter) IsZero() bool {
	return f.Focus == "" && f.Ignore == "" && f.Hide == "" && len(f.Tags) == 0
}

// Apply returns the filtered profile, and a warning for each filter that matched nothing.
func (f Filter) Apply(p *Profile) (*Profile, []string, error) {
	if f.IsZero() {
		return p, nil, nil
	}
	var warnings []string
	var matches [3]frameMatch
	for i, flag := range []struct{ name, text string }{{"focus", f.Focus}, {"ignore", f.Ignore}, {"hide", f.Hide}} {
		if flag.text == "" {
			continue
		}
		pat := newPattern(flag.text)
		matches[i] = p.match(pat)
		if slices.Contains(matches[i].locations, true) {
			continue
		}
		if pat.err != nil && !f.lenient {
			return nil, nil, fmt.Errorf("--%s %q is neither part of a name in the profile nor a regular expression: %w", flag.name, flag.text, pat.err)
		}
		warnings = append(warnings, fmt.Sprintf("--%s %q matches nothing", flag.name, flag.text))
	}
	focus, ignore, hide := matches[0], matches[1], matches[2]

	keep := make([]bool, p.Len())
	for s := range keep {
		stack := p.Stacks.Row(s)
		keep[s] = (f.Focus == "" || focus.touches(stack)) && (f.Ignore == "" || !ignore.touches(stack))
	}
	for _, tag := range f.Tags {
		found, err := p.keepTagged(tag, keep)
		if err != nil {
			return nil, nil, err
		}
		if !found {
			warnings = append(warnings, fmt.Sprintf("--tag %q matches nothing", tag))
		}
	}
	if f.Hide == "" {
		return p.Select(func(s int) ([]uint32, bool) { return p.Stacks.Row(s), keep[s] }), warnings, nil
	}
	return p.hide(hide, keep), warnings, nil
}

// frameMatch records what a pattern matches, so that it runs once for each
// function rather than once for each frame.
type frameMatch struct{ functions, mappings, locations []bool }

func (p *Profile) match(pat pattern) frameMatch {
	m := frameMatch{make([]bool, len(p.Functions)), make([]bool, len(p.Mappings)), make([]bool, len(p.Locations))}
	for i, function := range p.Functions {
		m.functions[i] = pat.matches(function.Name) || pat.matches(function.File)
	}
	for i, mapping := range p.Mappings {
		m.mappings[i] = pat.matches(mapping.File)
	}
	for i, location := range p.Locations {
		m.locations[i] = m.hasMapping(location) || slices.ContainsFunc(p.Frames.Row(i), m.hasFrame)
	}
	return m
}

func (m frameMatch) hasFrame(f Frame) bool { return m.functions[f.Function] }

func (m frameMatch) hasMapping(l Location) bool {
	return l.Mapping != NoMapping && m.mappings[l.Mapping]
}

func (m frameMatch) touches(stack []uint32) bool {
	return slices.ContainsFunc(stack, func(location uint32) bool { return m.locations[location] })
}

func (p *Profile) hide(hidden frameMatch, keep []bool) *Profile {
	var frames Rows[Frame]
	gone := make([]bool, len(p.Locations))
	for i, location := range p.Locations {
		left := slices.DeleteFunc(slices.Clone(p.Frames.Row(i)), hidden.hasFrame)
		gone[i] = hidden.hasMapping(location) || hidden.locations[i] && len(left) == 0
		frames.Add(left...)
	}
	var stack []uint32
	result := p.Select(func(s int) ([]uint32, bool) {
		stack = slices.DeleteFunc(append(stack[:0], p.Stacks.Row(s)...), func(l uint32) bool { return gone[l] })
		return stack, keep[s] && len(stack) > 0
	})
	result.Frames = frames
	return result
}

// Select returns a profile of the samples that choose keeps, with the stacks that it gives them.
func (p *Profile) Select(choose func(sample int) (stack []uint32, keep bool)) *Profile {
	selected := *p
	selected.Stacks, selected.Labels = Rows[uint32]{}, Rows[Label]{}
	selected.Values = make([][]int64, len(p.Values))
	for s := range p.Len() {
		stack, keep := choose(s)
		if !keep {
			continue
		}
		selected.Stacks.Add(stack...)
		selected.Labels.Add(p.Labels.Row(s)...)
		for m, values := range p.Values {
			selected.Values[m] = append(selected.Values[m], values[s])
		}
	}
	return &selected
}
