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
	// TagIgnore drops the samples that match KEY=VALUE.
	TagIgnore string `json:"tag_ignore,omitempty"`
	// Show removes the frames that do not match.
	Show string `json:"show,omitempty"`
	// ShowFrom removes the callers of the outermost match, and PruneFrom the callees of the innermost.
	ShowFrom  string `json:"show_from,omitempty"`
	PruneFrom string `json:"prune_from,omitempty"`
	// TagShow and TagHide choose labels by key.
	TagShow string `json:"tag_show,omitempty"`
	TagHide string `json:"tag_hide,omitempty"`

	lenient bool
}

// Lenient returns a filter whose patterns may be plain text that the profile lacks.
func (f Filter) Lenient() Filter {
	f.lenient = true
	return f
}

// IsZero reports whether the filter keeps everything.
func (f Filter) IsZero() bool {
	return f.Focus+f.Ignore+f.Hide+f.Show+f.ShowFrom+f.PruneFrom+f.TagIgnore+f.TagShow+f.TagHide == "" && len(f.Tags) == 0
}

// Apply returns the filtered profile, and a warning for each filter that matched nothing.
// Locations keep their indexes.
func (f Filter) Apply(p *Profile) (*Profile, []string, error) {
	// The order is pprof's: each filter sees what those before it left.
	type step struct {
		flag, text string
		apply      func(*Profile, pattern) (result *Profile, found bool)
	}
	steps := []step{
		{"focus", f.Focus, (*Profile).focus}, {"ignore", f.Ignore, (*Profile).ignore},
		{"hide", f.Hide, (*Profile).hide}, {"show", f.Show, (*Profile).show}, {"show_from", f.ShowFrom, (*Profile).showFrom},
	}
	for _, tag := range f.Tags {
		steps = append(steps, step{"tag", tag, keepTagged(true)})
	}
	steps = append(steps, step{"tagignore", f.TagIgnore, keepTagged(false)},
		step{"tagshow", f.TagShow, keepLabels(true)}, step{"taghide", f.TagHide, keepLabels(false)},
		step{"prune_from", f.PruneFrom, (*Profile).pruneFrom})

	var warnings []string
	for _, step := range steps {
		if step.text == "" {
			continue
		}
		pat, found := newPattern(step.text), false
		if p, found = step.apply(p, pat); found {
			continue
		}
		if pat.err != nil && !f.lenient {
			return nil, nil, fmt.Errorf("--%s %q is neither part of a name in the profile nor a regular expression: %w", step.flag, step.text, pat.err)
		}
		warnings = append(warnings, fmt.Sprintf("--%s %q matches nothing", step.flag, step.text))
	}
	return p, warnings, nil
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

func (m frameMatch) found() bool { return slices.Contains(m.locations, true) }

func (p *Profile) focus(pat pattern) (*Profile, bool) {
	m := p.match(pat)
	return p.Select(func(s int) ([]uint32, bool) { return p.Stacks.Row(s), m.touches(p.Stacks.Row(s)) }), m.found()
}

func (p *Profile) ignore(pat pattern) (*Profile, bool) {
	m := p.match(pat)
	return p.Select(func(s int) ([]uint32, bool) { return p.Stacks.Row(s), !m.touches(p.Stacks.Row(s)) }), m.found()
}

func (p *Profile) hide(pat pattern) (*Profile, bool) {
	m := p.match(pat)
	return p.withoutFrames(func(l int, frames []Frame) ([]Frame, bool) {
		left := slices.DeleteFunc(slices.Clone(frames), m.hasFrame)
		return left, m.hasMapping(p.Locations[l]) || m.locations[l] && len(left) == 0
	}), m.found()
}

func (p *Profile) show(pat pattern) (*Profile, bool) {
	m := p.match(pat)
	return p.withoutFrames(func(l int, frames []Frame) ([]Frame, bool) {
		if !m.hasMapping(p.Locations[l]) {
			frames = slices.DeleteFunc(slices.Clone(frames), func(f Frame) bool { return !m.hasFrame(f) })
		}
		return frames, len(frames) == 0
	}), m.found()
}

// withoutFrames gives each location the frames that edit leaves, or takes it out of every stack.
func (p *Profile) withoutFrames(edit func(location int, frames []Frame) (left []Frame, gone bool)) *Profile {
	gone := make([]bool, len(p.Locations))
	var stack []uint32
	return p.withFrames(func(l int, frames []Frame) []Frame {
		frames, gone[l] = edit(l, frames)
		return frames
	}).Select(func(s int) ([]uint32, bool) {
		stack = slices.DeleteFunc(append(stack[:0], p.Stacks.Row(s)...), func(l uint32) bool { return gone[l] })
		return stack, len(stack) > 0
	})
}

func (p *Profile) withFrames(edit func(location int, frames []Frame) []Frame) *Profile {
	edited := *p
	edited.Frames = Rows[Frame]{}
	for l := range p.Locations {
		edited.Frames.Add(edit(l, p.Frames.Row(l))...)
	}
	return &edited
}

// WithoutInlines charges inlined calls to the function that holds them.
func (p *Profile) WithoutInlines() *Profile {
	return p.withFrames(func(_ int, frames []Frame) []Frame { return frames[max(len(frames)-1, 0):] })
}

func (p *Profile) showFrom(pat pattern) (*Profile, bool) {
	m := p.match(pat)
	return p.withFrames(func(l int, frames []Frame) []Frame {
		for m.locations[l] && !m.hasMapping(p.Locations[l]) && !m.hasFrame(frames[len(frames)-1]) {
			frames = frames[:len(frames)-1]
		}
		return frames
	}).Select(func(s int) ([]uint32, bool) {
		stack := p.Stacks.Row(s)
		for len(stack) > 0 && !m.locations[stack[len(stack)-1]] {
			stack = stack[:len(stack)-1]
		}
		return stack, len(stack) > 0
	}), m.found()
}

func (p *Profile) pruneFrom(pat pattern) (*Profile, bool) {
	m := frameMatch{functions: make([]bool, len(p.Functions)), locations: make([]bool, len(p.Locations))}
	for i, function := range p.Functions {
		m.functions[i] = function.Name != "" && pat.matches(function.Name)
	}
	return p.withFrames(func(l int, frames []Frame) []Frame {
		first := slices.IndexFunc(frames, m.hasFrame)
		m.locations[l] = first >= 0
		return frames[max(first, 0):]
	}).Select(func(s int) ([]uint32, bool) {
		stack := p.Stacks.Row(s)
		return stack[max(slices.IndexFunc(stack, func(l uint32) bool { return m.locations[l] }), 0):], true
	}), m.found()
}

// Select returns a profile of the samples that choose keeps, with the stacks that it gives them.
func (p *Profile) Select(choose func(sample int) (stack []uint32, keep bool)) *Profile {
	selected := *p
	// Pages that are never written cost nothing, and regrowing these arrays would cost much.
	selected.Stacks = Rows[uint32]{make([]uint32, 0, len(p.Stacks.Items)), make([]uint32, 0, p.Len())}
	selected.Labels = Rows[Label]{make([]Label, 0, len(p.Labels.Items)), make([]uint32, 0, p.Len())}
	selected.Values = make([][]int64, len(p.Values))
	for m := range selected.Values {
		selected.Values[m] = make([]int64, 0, p.Len())
	}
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
