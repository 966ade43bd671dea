package pprof

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/hone/hone/internal/model/profile"
)

// Field numbers of the Sample message.
const (
	sampleLocation protowire.Number = iota + 1
	sampleValue
	sampleLabel
)

func (d *decoder) sample(data []byte) error {
	values := d.scratch[:0]
	m := message{rest: data}
	for m.next() {
		if m.number == sampleValue {
			values = m.appendInts(values)
		}
	}
	if m.err != nil {
		return errDamaged
	}
	if d.values == nil && d.sparse != nil {
		d.sparse.guess(d, len(values))
	}
	if d.sparse == nil || !d.sparse.skips(values) {
		if err := d.stackAndLabels(data); err != nil {
			return err
		}
	}
	if d.values == nil {
		d.values = make([][]int64, len(values))
		for i := range d.values[:min(len(values), 8)] {
			d.values[i] = make([]int64, 0, d.likelySamples)
		}
	}
	if len(values) != len(d.values) {
		return fmt.Errorf("one sample has %d values and another has %d", len(d.values), len(values))
	}
	for i, value := range values {
		d.values[i] = append(roomFor(d.values[i]), value)
	}
	d.scratch = values
	d.stacks.Ends = append(roomFor(d.stacks.Ends), uint32(len(d.stacks.Items)))
	d.labels.Ends = append(roomFor(d.labels.Ends), uint32(len(d.labels.Items)))
	return nil
}

func (d *decoder) stackAndLabels(data []byte) (err error) {
	start := len(d.stacks.Items)
	for m := (message{rest: data}); err == nil && m.next(); {
		switch {
		case m.number == sampleLocation && m.packed:
			err = d.packedStack(m.data)
		case m.number == sampleLocation:
			d.stacks.Items = append(d.stacks.Items, d.slot(m.value))
		case m.number == sampleLabel:
			err = d.label(m.data)
		}
	}
	stack := d.stacks.Items[start:]
	if len(stack) > profile.MaxStackDepth {
		return errTooDeep
	}
	if len(stack) > 0 {
		// This is cheap now, while the stack is in the cache.
		d.highest = max(d.highest, slices.Max(stack))
	}
	return err
}

var errTooDeep = fmt.Errorf("a stack has more than %d frames", profile.MaxStackDepth)

// roomFor doubles a full slice. Append would grow a large one by a quarter, and copy it five times as often.
func roomFor[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return append(make([]T, 0, 2*len(s)+64), s...)
}

func (d *decoder) label(data []byte) error {
	fields, err := scalars(data)
	// An index too large for 32 bits is out of range either way.
	index := func(field int) uint32 { return uint32(min(fields[field], 1<<31)) }
	d.labels.Items = append(roomFor(d.labels.Items), profile.Label{Key: index(1), Text: index(2), Number: int64(fields[3]), Unit: index(4)})
	return damagedIf(err)
}

// packedStack is the hot loop: most of a large file is location IDs of one or two bytes.
func (d *decoder) packedStack(data []byte) error {
	if len(data) > profile.MaxStackDepth*10 {
		return errTooDeep
	}
	items := d.stacks.Items
	if cap(items)-len(items) < len(data) {
		items = slices.Grow(items, len(items)+len(data))
	}
	out := items[len(items) : len(items)+len(data)]
	n, i := decodeShortIDs(out, data)
	for ; i < len(data); n++ {
		first := uint32(data[i])
		if i+1 < len(data) {
			// Branch-free for the two common lengths, which alternate unpredictably.
			second, long := uint32(data[i+1]), first>>7
			if long&(second>>7) == 0 {
				out[n] = (first&0x7f | (second<<7)&-long) - 1
				i += 1 + int(long)
				continue
			}
		}
		id, size := protowire.ConsumeVarint(data[i:])
		if size < 0 {
			return errDamaged
		}
		out[n] = d.slot(id)
		i += size
	}
	d.stacks.Items = items[:len(items)+n]
	return nil
}

// slot stands for a location's ID in 32 bits. Go numbers locations 1, 2, 3…, and
// then the slot is already the location's index.
func (d *decoder) slot(id uint64) uint32 {
	const firstLarge = 1 << 31
	if id <= firstLarge {
		return uint32(id) - 1
	}
	slot, ok := d.largeIDs[id]
	if !ok {
		slot = firstLarge + uint32(len(d.largeIDs))
		d.largeIDs[id] = slot
	}
	return slot
}
