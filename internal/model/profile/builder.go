package profile

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// Builder makes a profile, and keeps one copy of each function, location and sample.
type Builder struct {
	p         *Profile
	strings   map[string]uint32
	functions map[Function]uint32
	mappings  map[Mapping]int32
	// byAddress has the first location at each address, and locations has any others.
	byAddress map[uint64]uint32
	locations map[string]uint32
	samples   map[uint64]int
	seed      uint64
	key       []byte
}

// NewBuilder starts an empty profile with the given metrics.
func NewBuilder(info Info, metrics ...Metric) *Builder {
	return &Builder{
		p:         &Profile{Metrics: metrics, Values: make([][]int64, len(metrics)), Strings: []string{""}, Info: info},
		strings:   map[string]uint32{"": 0},
		functions: map[Function]uint32{},
		mappings:  map[Mapping]int32{},
		byAddress: map[uint64]uint32{},
		locations: map[string]uint32{},
		samples:   map[uint64]int{},
		seed:      rand.Uint64(),
	}
}

// Profile returns what has been built. The builder must not be used afterwards.
func (b *Builder) Profile() *Profile { return b.p }

func intern[T comparable, I int32 | uint32](index map[T]I, table *[]T, value T) I {
	i, ok := index[value]
	if !ok {
		i = I(len(*table))
		index[value] = i
		*table = append(*table, value)
	}
	return i
}

// Metric adds a metric and returns its index. It must come before the first sample.
func (b *Builder) Metric(m Metric) int {
	b.p.Metrics, b.p.Values = append(b.p.Metrics, m), append(b.p.Values, nil)
	return len(b.p.Metrics) - 1
}

// String returns the index of a label's key, text or unit.
func (b *Builder) String(s string) uint32 { return intern(b.strings, &b.p.Strings, s) }

// Function returns the index of a function.
func (b *Builder) Function(f Function) uint32 { return intern(b.functions, &b.p.Functions, f) }

// Mapping returns the index of a mapping.
func (b *Builder) Mapping(m Mapping) int32 { return intern(b.mappings, &b.p.Mappings, m) }

// Location returns the index of a location with the given frames, innermost first.
func (b *Builder) Location(l Location, frames []Frame) uint32 {
	first, ok := b.byAddress[l.Address]
	if !ok {
		b.byAddress[l.Address] = uint32(len(b.p.Locations))
		return b.addLocation(l, frames)
	}
	if b.p.Locations[first].Mapping == l.Mapping && slices.Equal(b.p.Frames.Row(int(first)), frames) {
		return first
	}
	key := binary.LittleEndian.AppendUint64(b.key[:0], l.Address)
	key = appendWords(key, uint32(l.Mapping))
	for _, f := range frames {
		key = appendWords(key, f.Function, uint32(f.Line), uint32(f.Column))
	}
	b.key = key
	i, ok := b.locations[string(key)]
	if !ok {
		i = b.addLocation(l, frames)
		b.locations[string(key)] = i
	}
	return i
}

func (b *Builder) addLocation(l Location, frames []Frame) uint32 {
	b.p.Locations = append(b.p.Locations, l)
	b.p.Frames.Add(frames...)
	return uint32(len(b.p.Locations) - 1)
}

// Add adds values, one for each metric, to the sample with this stack and these labels.
func (b *Builder) Add(stack []uint32, labels []Label, values ...int64) {
	const multiplier = 0x9e3779b97f4a7c15
	hash := b.seed
	mix := func(word uint64) { hash = bits.RotateLeft64((hash^word)*multiplier, 29) }
	for _, location := range stack {
		mix(uint64(location))
	}
	for _, l := range labels {
		mix(uint64(l.Key)<<32 | uint64(l.Text))
		mix(uint64(l.Number))
	}
	// Samples with the same hash take the next free one, so no stack is stored twice as a key.
	for s, taken := b.samples[hash]; taken; s, taken = b.samples[hash] {
		if slices.Equal(b.p.Stacks.Row(s), stack) && slices.Equal(b.p.Labels.Row(s), labels) {
			for m, value := range values {
				b.p.Values[m][s] += value
			}
			return
		}
		hash++
	}
	b.samples[hash] = b.p.Len()
	b.p.Stacks.Add(stack...)
	b.p.Labels.Add(labels...)
	for m, value := range values {
		b.p.Values[m] = append(b.p.Values[m], value)
	}
}

// Label returns a label with a text.
func (b *Builder) Label(key, text string) Label {
	return Label{Key: b.String(key), Text: b.String(text)}
}

// Stack returns the locations for a list of calls, leaf first, which have no addresses.
func (b *Builder) Stack(calls ...Call) []uint32 {
	var stack []uint32
	var frames []Frame
	for i, call := range calls {
		function := b.Function(Function{Name: call.Function, SystemName: call.Function, File: call.File})
		frames = append(frames, Frame{Function: function, Line: int32(call.Line)})
		if !call.Inlined || i == len(calls)-1 {
			stack = append(stack, b.Location(Location{Mapping: NoMapping}, frames))
			frames = frames[:0]
		}
	}
	return stack
}

func appendWords(key []byte, words ...uint32) []byte {
	for _, word := range words {
		key = binary.LittleEndian.AppendUint32(key, word)
	}
	return key
}
