// Package pprof reads and writes profile.proto.
//
// The reader decodes straight into columns as the bytes arrive. It holds neither
// the whole file nor an object for each sample, which is where pprof's time goes.
package pprof

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/hone/hone/internal/profile"
)

// Field numbers of the Profile message.
const (
	fieldSampleType protowire.Number = iota + 1
	fieldSample
	fieldMapping
	fieldLocation
	fieldFunction
	fieldString
	fieldDropFrames
	fieldKeepFrames
	fieldTime
	fieldDuration
	fieldPeriodType
	fieldPeriod
	fieldComment
	fieldDefaultType
	fieldDocURL
)

// decoder holds records as the file has them. They refer to each other by IDs
// and string indexes that may be defined later, so resolve finishes the job.
type decoder struct {
	stacks   profile.Rows[uint32]
	labels   profile.Rows[profile.Label]
	values   [][]int64
	scratch  []int64
	largeIDs map[uint64]uint32
	// highest is the largest slot in any stack.
	highest       uint32
	likelySamples int

	*workspace
	mappings    [][11]uint64
	sampleTypes [][11]uint64
	periodType  [11]uint64
	strings     string
	comments    []int64
	header      [fieldDocURL + 1]uint64
}

// workspace is the tables that the profile does not keep. They are reused, since
// when hundreds of files are merged, growing them costs more than filling them.
type workspace struct {
	window    []byte
	locations []rawLocation
	lines     profile.Rows[rawLine]
	functions [][11]uint64
	table     profile.Rows[byte]
}

var workspaces = sync.Pool{New: func() any { return &workspace{window: make([]byte, 0, windowSize)} }}

func (w *workspace) release() {
	w.locations, w.functions = w.locations[:0], w.functions[:0]
	w.lines.Items, w.lines.Ends, w.table.Items, w.table.Ends = w.lines.Items[:0], w.lines.Ends[:0], w.table.Items[:0], w.table.Ends[:0]
	workspaces.Put(w)
}

type rawLocation struct {
	id, mapping, address uint64
	folded               bool
}

type rawLine struct {
	function     uint64
	line, column int32
}

const windowSize = 512 << 10

// Read decodes an uncompressed profile. sizeHint is its likely size in bytes, or 0.
func Read(r io.Reader, sizeHint int) (*profile.Profile, error) {
	d := &decoder{largeIDs: map[uint64]uint32{}, workspace: workspaces.Get().(*workspace)}
	defer d.release()
	// Pages that are never written cost nothing, and regrowing this array would cost much.
	if sizeHint > windowSize {
		d.stacks.Items = make([]uint32, 0, min(sizeHint, 256<<20)*2/3)
		preferHugePages(d.stacks.Items)
		d.likelySamples = min(sizeHint, 256<<20) / 48
		d.stacks.Ends, d.labels.Ends = make([]uint32, 0, d.likelySamples), make([]uint32, 0, d.likelySamples)
		d.labels.Items = make([]profile.Label, 0, d.likelySamples)
	}

	window := d.window
	for {
		n, readErr := r.Read(window[len(window):cap(window)])
		if readErr != nil && readErr != io.EOF {
			return nil, readErr
		}
		rest, err := d.decode(window[:len(window)+n])
		if err != nil {
			return nil, err
		}
		if readErr == io.EOF {
			if len(rest) > 0 {
				return nil, errors.New("it ends in the middle of a record, so it was probably cut short")
			}
			return d.resolve()
		}
		if len(rest) < len(window)+n {
			copy(window[:len(rest)], rest)
		}
		window = window[:len(rest)]
		if len(window) > cap(window)/2 {
			window = slices.Grow(window, cap(window))
		}
	}
}

// decode reads the whole records in data, and returns the incomplete one that follows them.
func (d *decoder) decode(data []byte) (rest []byte, err error) {
	m := message{rest: data}
	for m.next() {
		if err := d.record(&m); err != nil {
			return nil, err
		}
	}
	if m.err != nil && !errors.Is(m.err, io.ErrUnexpectedEOF) {
		return nil, errDamaged
	}
	return m.rest, nil
}

func (d *decoder) record(m *message) (err error) {
	if !m.packed && (m.number <= fieldString || m.number == fieldPeriodType) {
		return errDamaged
	}
	appendScalars := func(table *[][11]uint64) {
		var fields [11]uint64
		fields, err = scalars(m.data)
		*table = append(*table, fields)
	}
	switch m.number {
	case fieldSample:
		return d.sample(m.data)
	case fieldLocation:
		return d.location(m.data)
	case fieldString:
		d.table.Add(m.data...)
	case fieldFunction:
		appendScalars(&d.functions)
	case fieldMapping:
		appendScalars(&d.mappings)
	case fieldSampleType:
		appendScalars(&d.sampleTypes)
	case fieldPeriodType:
		d.periodType, err = scalars(m.data)
	case fieldComment:
		d.comments = m.appendInts(d.comments)
		err = m.err
	case fieldTime:
		if d.header[fieldTime] != 0 {
			return errors.New("it holds several profiles one after another; give each as a file of its own")
		}
		d.header[fieldTime] = m.value
	default:
		if int(m.number) < len(d.header) {
			d.header[m.number] = m.value
		}
	}
	return damagedIf(err)
}

func damagedIf(err error) error {
	if err != nil {
		return errDamaged
	}
	return nil
}

func (d *decoder) sample(data []byte) error {
	start := len(d.stacks.Items)
	values := d.scratch[:0]
	m := message{rest: data}
	for m.next() {
		switch m.number {
		case 1:
			if !m.packed {
				d.stacks.Items = append(d.stacks.Items, d.slot(m.value))
			} else if err := d.packedStack(m.data); err != nil {
				return err
			}
		case 2:
			values = m.appendInts(values)
		case 3:
			if err := d.label(m.data); err != nil {
				return err
			}
		}
	}
	if m.err != nil {
		return errDamaged
	}
	if len(d.stacks.Items)-start > profile.MaxStackDepth {
		return errTooDeep
	}
	if stack := d.stacks.Items[start:]; len(stack) > 0 {
		// This is cheap now, while the stack is in the cache.
		d.highest = max(d.highest, slices.Max(stack))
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

func (d *decoder) location(data []byte) error {
	var location rawLocation
	m := message{rest: data}
	for m.next() {
		switch m.number {
		case 1:
			location.id = m.value
		case 2:
			location.mapping = m.value
		case 3:
			location.address = m.value
		case 4:
			line, err := scalars(m.data)
			if err != nil {
				return errDamaged
			}
			d.lines.Items = append(d.lines.Items, rawLine{line[1], int32(line[2]), int32(line[3])})
		case 5:
			location.folded = m.value != 0
		}
	}
	d.locations = append(d.locations, location)
	d.lines.Add()
	return damagedIf(m.err)
}
