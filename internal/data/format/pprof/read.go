// Package pprof reads and writes profile.proto.
//
// The reader decodes straight into columns as the bytes arrive. It holds neither
// the whole file nor an object for each sample, which is where pprof's time goes.
package pprof

import (
	"errors"
	"io"
	"slices"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/sys/pages"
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
	sparse        *sparse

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
func Read(r io.Reader, sizeHint int) (*profile.Profile, error) { return read(r, sizeHint, nil) }

func read(r io.Reader, sizeHint int, skipping *sparse) (*profile.Profile, error) {
	d := &decoder{sparse: skipping, largeIDs: map[uint64]uint32{}, workspace: workspaces.Get().(*workspace)}
	defer d.release()
	// Pages that are never written cost nothing, and regrowing this array would cost much.
	if sizeHint > windowSize {
		d.stacks.Items = make([]uint32, 0, min(sizeHint, 256<<20)*2/3)
		pages.PreferHuge(d.stacks.Items, skipping == nil)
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
