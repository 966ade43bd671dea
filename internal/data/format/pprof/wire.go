package pprof

import (
	"encoding/binary"
	"errors"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
)

var errDamaged = errors.New("a record is damaged")

// message walks the fields of one protobuf message. After next, number is the
// field's number, and value or data holds its content.
type message struct {
	rest   []byte
	number protowire.Number
	value  uint64
	data   []byte
	packed bool
	err    error
}

// next moves to the following field. It returns false at the end, and on an error.
func (m *message) next() bool {
	if len(m.rest) == 0 {
		return false
	}
	// Nearly every tag is one byte, followed by a one-byte value or length.
	if len(m.rest) >= 2 && m.rest[0]|m.rest[1] < 0x80 && m.rest[0] >= 8 {
		m.number = protowire.Number(m.rest[0] >> 3)
		switch size := int(m.rest[1]); protowire.Type(m.rest[0] & 7) {
		case protowire.VarintType:
			m.value, m.data, m.packed, m.rest = uint64(size), nil, false, m.rest[2:]
			return true
		case protowire.BytesType:
			if 2+size <= len(m.rest) {
				m.value, m.data, m.packed, m.rest = 0, m.rest[2:2+size], true, m.rest[2+size:]
				return true
			}
		}
	}
	number, kind, tagSize := protowire.ConsumeTag(m.rest)
	if tagSize < 0 {
		m.err = protowire.ParseError(tagSize)
		return false
	}
	body := m.rest[tagSize:]
	m.number, m.value, m.data, m.packed = number, 0, nil, kind == protowire.BytesType
	var size int
	switch kind {
	case protowire.VarintType:
		m.value, size = protowire.ConsumeVarint(body)
	case protowire.BytesType:
		m.data, size = protowire.ConsumeBytes(body)
	case protowire.Fixed32Type, protowire.Fixed64Type:
		size = protowire.ConsumeFieldValue(number, kind, body)
	default:
		m.err = errDamaged
		return false
	}
	if size < 0 {
		m.err = protowire.ParseError(size)
		return false
	}
	m.rest = body[size:]
	return true
}

// appendInts appends the current field, a repeated integer that may be packed.
func (m *message) appendInts(values []int64) []int64 {
	if !m.packed {
		return append(values, int64(m.value))
	}
	for data := m.data; len(data) > 0; {
		value, size := protowire.ConsumeVarint(data)
		if size < 0 {
			m.err = errDamaged
			break
		}
		values, data = append(values, int64(value)), data[size:]
	}
	return values
}

// scalars reads a message whose fields are all integers, indexed by field number.
func scalars(data []byte) (fields [11]uint64, err error) {
	// Nearly all such messages are one-byte tags, each with a varint, and need no more than this loop.
	for len(data) >= 2 && data[0]&0x87 == 0 && data[0] != 0 && int(data[0]>>3) < len(fields) {
		value, size := uint64(data[1]), 1
		if value >= 0x80 {
			if value, size = protowire.ConsumeVarint(data[1:]); size < 0 {
				break
			}
		}
		fields[data[0]>>3], data = value, data[1+size:]
	}
	m := message{rest: data}
	for m.next() {
		if int(m.number) < len(fields) {
			fields[m.number] = m.value
		}
	}
	return fields, m.err
}

// shortLayout says where four varints of one or two bytes lie in a word, given the top bit of each byte.
type shortLayout struct {
	shifts [4]uint8
	masks  [4]uint16
	// size is the bytes that they take, or 0 if one of them is longer.
	size uint8
}

var shortLayouts = sync.OnceValue(func() *[256]shortLayout {
	var layouts [256]shortLayout
	for bits := range layouts {
		layout := &layouts[bits]
		for k := range 4 {
			layout.shifts[k], layout.masks[k] = 8*layout.size, 0x7f
			if long := bits >> layout.size & 3; long == 3 {
				layout.size = 0
				break
			} else if long == 1 {
				layout.masks[k] = 0x7f7f
				layout.size++
			}
			layout.size++
		}
	}
	return &layouts
})

// decodeShortIDs decodes varints four at a time, less one each, for as long as none is over two bytes.
// One at a time, each would wait for the length of the one before.
func decodeShortIDs(out []uint32, data []byte) (count, size int) {
	layouts := shortLayouts()
	for size+8 <= len(data) {
		word := binary.LittleEndian.Uint64(data[size:])
		layout := &layouts[(word&0x8080808080808080)*0x0002040810204081>>56]
		if layout.size == 0 {
			break
		}
		id := func(k int) uint32 {
			pair := uint32(word>>(layout.shifts[k]&63)) & uint32(layout.masks[k])
			return (pair&0x7f | pair>>8<<7) - 1
		}
		*(*[4]uint32)(out[count:]) = [4]uint32{id(0), id(1), id(2), id(3)}
		count, size = count+4, size+int(layout.size)
	}
	return count, size
}
