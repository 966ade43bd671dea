package view

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/hone/hone/internal/model/profile"
)

// Traces is whole stacks with their costs.
type Traces struct {
	Summary
	Traces []Trace `json:"traces"`
	// Omitted counts the stacks that the limit left out.
	Omitted int `json:"omitted"`
}

// Trace is one stack, leaf first.
type Trace struct {
	Amount
	Labels []profile.Tag `json:"labels"`
	Frames []TraceFrame  `json:"frames"`
}

// TraceFrame is one call of a Trace.
type TraceFrame struct {
	Place
	Inlined bool `json:"inlined,omitempty"`
}

// stackSum is the samples that look alike, and the first of them.
type stackSum struct {
	side, sample int
	sums         pair
}

// NewTraces adds up the samples that have the same places and text labels, costliest first.
// Numeric labels, such as an object's size, would split a stack into dozens, so they are left out.
func NewTraces(p, base *profile.Profile, q profile.Query) (*Traces, error) {
	x, summary, err := place(p, base, q)
	if err != nil {
		return nil, err
	}
	stacks := x.sumStacks(true)
	slices.SortStableFunc(stacks, func(a, b stackSum) int { return compareAmounts(x.amount(a.sums), x.amount(b.sums)) })
	traces := &Traces{Traces: []Trace{}}
	stacks, traces.Omitted = limit(stacks, q.Limit)
	for _, stack := range stacks {
		trace := x.trace(stack)
		trace.Labels = slices.DeleteFunc(trace.Labels, func(tag profile.Tag) bool { return tag.Text == "" })
		traces.Traces = append(traces.Traces, trace)
	}
	traces.Summary = summary()
	return traces, nil
}

// EachSample returns every sample that has a stack, in the file's order and with all of its labels.
func EachSample(p *profile.Profile, q profile.Query) (Summary, func(yield func(Trace) bool), error) {
	x, summary, err := place(p, nil, q)
	if err != nil {
		return Summary{}, nil, err
	}
	main := x.sides[0]
	return summary(), func(yield func(Trace) bool) {
		for sample, value := range main.Values[main.metric] {
			if count := main.Values[0][sample]; q.Mean && count != 0 {
				value /= count
			}
			if len(main.Stacks.Row(sample)) > 0 && !yield(x.trace(stackSum{0, sample, pair{value}})) {
				return
			}
		}
	}, nil
}

func (x *placed) sumStacks(byLabels bool) []stackSum {
	var stacks []stackSum
	var key []byte
	known := map[string]int{}
	for i, side := range x.sides {
		for sample, value := range side.Values[side.metric] {
			if value == 0 {
				continue
			}
			key = key[:0]
			for _, location := range side.Stacks.Row(sample) {
				for _, id := range x.groups[i].Row(int(location)) {
					key = binary.AppendUvarint(key, uint64(id))
				}
			}
			for _, label := range side.Labels.Row(sample) {
				if byLabels && label.Text != 0 {
					key = append(append(append(append(key, 0), side.Strings[label.Key]...), 0), side.Strings[label.Text]...)
				}
			}
			at, ok := known[string(key)]
			if !ok {
				at = len(stacks)
				known[string(key)], stacks = at, append(stacks, stackSum{side: i, sample: sample})
			}
			stacks[at].sums[i] += value
		}
	}
	return slices.DeleteFunc(stacks, func(s stackSum) bool { return s.sums == pair{} })
}

func (x *placed) trace(stack stackSum) Trace {
	side := x.sides[stack.side]
	trace := Trace{x.amount(stack.sums), []profile.Tag{}, []TraceFrame{}}
	for _, label := range side.Labels.Row(stack.sample) {
		trace.Labels = append(trace.Labels, side.Tag(label))
	}
	slices.SortStableFunc(trace.Labels, func(a, b profile.Tag) int { return cmp.Compare(a.Key, b.Key) })
	for _, location := range side.Stacks.Row(stack.sample) {
		ids := x.groups[stack.side].Row(int(location))
		for i, id := range ids {
			trace.Frames = append(trace.Frames, TraceFrame{x.keys[id], i < len(ids)-1})
		}
	}
	return trace
}

// Stacks is every distinct stack, compact enough to export a large profile.
type Stacks struct {
	Summary
	Places []Place
	// Rows holds indexes into Places, root first.
	Rows    profile.Rows[uint32]
	Amounts []Amount
}

// NewStacks adds up the samples that have the same places, in the file's order.
// Names get their marks back, since other tools colour by them.
func NewStacks(p, base *profile.Profile, q profile.Query) (*Stacks, error) {
	byPlace, err := placesBy(q)
	if err != nil {
		return nil, err
	}
	x, summary, err := placeBy(func(s *selection) grouping[Place] {
		placeOf := byPlace(s)
		return func(location int, function *profile.Function, frame profile.Frame) (Place, bool) {
			place, ok := placeOf(location, function, frame)
			if function != nil && place.Name == function.Name {
				place.Name += function.Mark()
			}
			return place, ok
		}
	}, p, base, q)
	if err != nil {
		return nil, err
	}
	// The place that belongs to no frame stands in for a stack that is empty.
	x.keys[0].Name = "<unknown>"
	stacks := &Stacks{Places: x.keys}
	for _, stack := range x.sumStacks(false) {
		var row []uint32
		for _, location := range x.sides[stack.side].Stacks.Row(stack.sample) {
			row = append(row, x.groups[stack.side].Row(int(location))...)
		}
		if len(row) == 0 {
			row = []uint32{0}
		}
		slices.Reverse(row)
		stacks.Rows.Add(row...)
		stacks.Amounts = append(stacks.Amounts, x.amount(stack.sums))
	}
	stacks.Summary = summary()
	return stacks, nil
}
