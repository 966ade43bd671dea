package objfile

import (
	"bytes"
	"debug/buildinfo"
	"debug/gosym"
	"encoding/binary"
	"errors"
	"math"

	"github.com/hone/hone/internal/model/profile"
)

// table is the runtime's own map from addresses to functions and lines, which even a stripped binary keeps.
// debug/gosym reads it, but for inlined calls and the lines where functions start.
type table struct {
	*gosym.Table
	data          []byte
	quantum, word int
	// inlineTrees is the block that each function's list of inlined calls is in, or nil if it was not found.
	inlineTrees []byte
}

// tableMagic starts the table since Go 1.20, on little-endian machines.
var tableMagic = []byte{0xf1, 0xff, 0xff, 0xff, 0, 0}

// Words of the table's header, after its first eight bytes.
const (
	headerFunctionCount = 0
	headerFileCount     = 1
	headerNames         = 3
	headerValues        = 6
	headerFunctions     = 7
)

// Words of the runtime's moduledata, which starts with the table's address.
const (
	moduleText = 22
	// moduleWords is more than any release has before the address of the inline trees, which moves.
	moduleWords = 64
)

var errDamagedTable = errors.New("its function table is damaged")

func findTable(m *image, content []byte) (*table, error) {
	_, err := buildinfo.Read(bytes.NewReader(content))
	if err != nil {
		return nil, errors.New("it is not a Go program, and hone reads no other")
	}
	t, module := locateTable(m)
	if t == nil {
		return nil, errors.New("it has no function table that hone can read; that needs Go 1.20 or later and a little-endian machine")
	}
	text, ok := m.symbol("runtime.text")
	if !ok {
		text = t.wordAt(module, moduleText)
	}
	// gosym allocates by these counts before it checks them.
	const bytesPerFunction = 8
	if size := uint64(len(t.data)); t.header(headerFunctionCount) > size/bytesPerFunction || t.header(headerFileCount) > size {
		return nil, errDamagedTable
	}
	if t.Table, err = gosym.NewTable(nil, gosym.NewLineTable(t.data, text)); err != nil || len(t.Funcs) == 0 {
		return nil, errDamagedTable
	}
	if trees, ok := m.symbol("go:func.*"); ok {
		t.inlineTrees = m.from(trees)
	}
	for word := uint64(moduleText); t.inlineTrees == nil && word < moduleWords; word++ {
		if trees := m.from(t.wordAt(module, word)); t.areInlineTrees(trees) {
			t.inlineTrees = trees
		}
	}
	return t, nil
}

// areInlineTrees reports whether, read from there, each function's first inlined call has a name and is made from within it.
func (t *table) areInlineTrees(trees []byte) bool {
	for i, function := range t.Funcs {
		if _, tree, ok := inlining(t.record(i)); ok {
			name := t.after(t.header(headerNames) + uint32At(trees, tree+callName) - 1)
			if len(name) < 2 || name[0] != 0 || name[1] == 0 || uint32At(trees, tree+callParent) >= function.End-function.Entry || uint32At(trees, tree+callStartLine) == 0 {
				return false
			}
		}
	}
	return true
}

// locateTable goes by the table's symbol. In a stripped binary it looks for the magic
// number, and takes the place that a moduledata points to.
func locateTable(m *image) (t *table, module []byte) {
	at := func(address uint64) *table {
		data := m.from(address)
		if len(data) < 72 || !bytes.HasPrefix(data, tableMagic) || data[7] != 4 && data[7] != 8 {
			return nil
		}
		return &table{data: data, quantum: int(data[6]), word: int(data[7])}
	}
	if address, ok := m.symbol("runtime.pclntab"); ok {
		return at(address), nil
	}
	for _, s := range m.segments {
		for offset := 0; ; offset++ {
			next := bytes.Index(s.data[offset:], tableMagic)
			if next < 0 {
				break
			}
			offset += next
			address := s.address + uint64(offset)
			if t = at(address); t == nil {
				continue
			}
			pointers := binary.LittleEndian.AppendUint64(nil, address)[:t.word]
			pointers = binary.LittleEndian.AppendUint64(pointers, address+t.header(headerNames))[:2*t.word]
			for _, other := range m.segments {
				if i := bytes.Index(other.data, pointers); i >= 0 {
					return t, other.data[i:]
				}
			}
		}
	}
	return nil, nil
}

// uint32At and wordAt give 0 past the end, so that a damaged table gives nothing rather than a crash.
func uint32At(data []byte, offset uint64) uint64 {
	if offset+4 > uint64(len(data)) || offset+4 < offset {
		return 0
	}
	return uint64(binary.LittleEndian.Uint32(data[offset:]))
}

func (t *table) wordAt(data []byte, index uint64) uint64 {
	if t.word == 4 {
		return uint32At(data, 4*index)
	}
	return uint32At(data, 8*index) | uint32At(data, 8*index+4)<<32
}

func (t *table) header(index uint64) uint64 { return t.wordAt(t.data[8:], index) }

func (t *table) after(offset uint64) []byte { return t.data[min(offset, uint64(len(t.data))):] }

// Offsets in the runtime's record of a function, and in that of an inlined call.
const (
	funcTableCount = 28
	funcStartLine  = 36
	funcDataCount  = 43
	funcTables     = 44
	inlineIndexes  = 2
	inlineTree     = 3

	callName      = 4
	callParent    = 8
	callStartLine = 12
	callSize      = 16
)

// call is a frame, with its function.
type call struct {
	profile.Function
	line int
}

func (t *table) record(function int) []byte {
	functions := t.header(headerFunctions)
	return t.after(functions + uint32At(t.data, functions+uint64(function)*8+4))
}

// inlining returns where a function's inlined calls are listed, and where its map from addresses to them is.
func inlining(record []byte) (indexes, tree uint64, ok bool) {
	tables := uint32At(record, funcTableCount)
	if tables <= inlineIndexes || len(record) <= funcDataCount || record[funcDataCount] <= inlineTree {
		return 0, 0, false
	}
	indexes, tree = uint32At(record, funcTables+4*inlineIndexes), uint32At(record, funcTables+4*(tables+inlineTree))
	return indexes, tree, indexes != 0 && tree != math.MaxUint32
}

// calls returns the calls at an address in the i-th function, innermost first.
func (t *table) calls(i int, pc uint64) []call {
	function := &t.Funcs[i]
	record := t.record(i)
	at := func(name string, startLine uint64) call {
		file, line, _ := t.PCToLine(pc)
		return call{profile.Function{Name: name, SystemName: name, File: file, StartLine: int32(startLine)}, line}
	}
	var calls []call
	if indexes, tree, ok := inlining(record); ok {
		// The linker lists a call before those inlined into it. Holding to that keeps a damaged tree from looping.
		for inner := int64(math.MaxInt64); tree < uint64(len(t.inlineTrees)); {
			index := t.valueAt(indexes, pc-function.Entry)
			if index < 0 || index >= inner {
				break
			}
			inner = index
			entry := tree + uint64(index)*callSize
			name, _, _ := bytes.Cut(t.after(t.header(headerNames)+uint32At(t.inlineTrees, entry+callName)), []byte{0})
			calls = append(calls, at(string(name), uint32At(t.inlineTrees, entry+callStartLine)))
			pc = function.Entry + uint32At(t.inlineTrees, entry+callParent)
		}
	}
	return append(calls, at(function.Name, uint32At(record, funcStartLine)))
}

// valueAt decodes a table of (change of value, run of code) pairs, up to an offset in the function.
func (t *table) valueAt(start, offset uint64) int64 {
	data := t.after(t.header(headerValues) + start)
	value, end := int64(-1), uint64(0)
	for {
		change, n := binary.Varint(data)
		if n <= 0 || change == 0 && end > 0 {
			return -1
		}
		length, m := binary.Uvarint(data[n:])
		if m <= 0 {
			return -1
		}
		data, value, end = data[n+m:], value+change, end+length*uint64(t.quantum)
		if offset < end {
			return value
		}
	}
}
