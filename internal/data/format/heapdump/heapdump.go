// Package heapdump reads what runtime/debug.WriteHeapDump writes: objects, the places of their pointers, and the roots.
//
// The objects' bytes stay in the file, so a dump takes about five bytes of memory for each object.
package heapdump

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/hone/hone/internal/model/profile"
)

// Header begins every dump.
const Header = "go1.7 heap dump\n"

// Is reports whether a file that starts with head is a heap dump.
func Is(head []byte) bool { return bytes.HasPrefix(head, []byte(Header)) }

// Dump is an open heap dump. It is for one goroutine at a time.
type Dump struct {
	Arch, GoVersion string
	WordSize        uint64
	index
	// PointerCount is how many places in objects can hold a pointer.
	PointerCount int

	// Data and BSS hold the package variables that have pointers.
	Data, BSS  Memory
	Finalizers []Finalizer
	// Threads are the addresses of the runtime's records of them.
	Threads []uint64
	// TypeOfTable maps the first word of an interface with methods to its value's type.
	TypeOfTable map[uint64]uint64
	// Samples are the objects that the heap profiler recorded.
	Samples []Sample

	goroutines   []int64
	words, lists cursor
}

// Memory is a stretch outside the heap.
type Memory struct {
	Address uint64
	Bytes   []byte
	// Pointers are offsets, in order.
	Pointers []uint64
}

// Has reports whether an address lies in the stretch.
func (m *Memory) Has(address uint64) bool { return address-m.Address < uint64(len(m.Bytes)) }

// Finalizer keeps its function alive, and all that its object points to.
type Finalizer struct{ Object, Function, PointerType uint64 }

// Sample is an object with the stack that allocated it, leaf first. An inlined call has its caller's name.
type Sample struct {
	Address uint64
	Stack   []profile.Call
}

// Goroutine is one that had not ended.
type Goroutine struct {
	// Address is that of the runtime's record, and CreatedAt that of the go statement.
	Address, CreatedAt uint64
	IsSystem           bool
	// Waits is why it stands still, in the runtime's words, or "".
	Waits string
	// Closures are the one that it is about to run, and those that it has deferred.
	Closures []uint64
	// Stack has the pointers that are live by the frames' own maps, which leave out variables whose address was taken.
	Stack Memory
	// Frames are innermost first.
	Frames []Frame
}

// Frame is one physical frame, from Low up to High. Its arguments lie above it.
type Frame struct {
	Function             string
	Entry, PC, Low, High uint64
}

// The kinds of record.
const (
	tagEnd = iota
	tagObject
	tagOtherRoot
	tagType
	tagGoroutine
	tagFrame
	tagParameters
	tagFinalizer
	tagMethodTable
	tagThread
	tagStatistics
	tagQueuedFinalizer
	tagData
	tagBSS
	tagDefer
	tagPanic
	tagProfileStack
	tagSample
)

// Open reads through a dump once, and checks it. The file must stay open while the result is used.
func Open(ctx context.Context, file io.ReaderAt, size int64) (*Dump, error) {
	start := cursor{file: file, size: size}
	d := &Dump{TypeOfTable: map[uint64]uint64{}, words: start, lists: start}
	c := &d.lists
	if head := c.view(0, len(Header)); !Is(head) {
		if bytes.HasPrefix([]byte(Header), head) {
			return nil, cmp.Or(c.err, ErrCutShort)
		}
		return nil, errors.New("it is not a heap dump")
	}
	c.at = int64(len(Header))
	d.readParameters(c)
	stacks := map[uint64][]profile.Call{}
	for records := 0; c.err == nil; records++ {
		if records%(1<<16) == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		tag := c.number()
		if tag == tagEnd {
			break
		}
		d.readRecord(c, tag, stacks)
	}
	switch {
	case c.err != nil:
	case c.at != size || d.BSS.Address == 0:
		c.damaged("it has an end where none belongs")
	case !d.finish():
		c.fail(errors.New("it is damaged: some of its objects overlap"))
	}
	return d, c.err
}

// Err is the first failure to read the file again.
func (d *Dump) Err() error { return cmp.Or(d.words.err, d.lists.err) }

func (d *Dump) readParameters(c *cursor) {
	tag, isBigEndian := c.number(), c.number()
	d.WordSize = c.number()
	c.skipNumbers(2)
	d.Arch, d.GoVersion = c.text(), c.text()
	if c.number(); tag != tagParameters || isBigEndian > 1 || d.WordSize != 4 && d.WordSize != 8 {
		c.damaged("it does not describe its machine")
	} else if isBigEndian == 1 {
		c.fail(errors.New("it is from a big-endian machine, and hone reads no such dump"))
	}
}

func (d *Dump) readRecord(c *cursor, tag uint64, stacks map[uint64][]profile.Call) {
	switch tag {
	case tagObject:
		d.readObject(c)
	case tagOtherRoot:
		c.skipBytes()
		c.number()
	case tagType:
		c.skipNumbers(2)
		c.skipBytes()
		c.number()
	case tagGoroutine:
		d.goroutines = append(d.goroutines, c.at)
		d.readGoroutine(c, &Goroutine{})
	case tagFinalizer, tagQueuedFinalizer:
		f := Finalizer{Object: c.number(), Function: c.number()}
		c.skipNumbers(2)
		f.PointerType = c.number()
		d.Finalizers = append(d.Finalizers, f)
	case tagMethodTable:
		table := c.number()
		d.TypeOfTable[table] = c.number()
	case tagThread:
		d.Threads = append(d.Threads, c.number())
		c.skipNumbers(2)
	case tagStatistics:
		const figures, pauses = 25, 256
		c.skipNumbers(figures + pauses)
	case tagData:
		d.Data = d.readSegment(c)
	case tagBSS:
		d.BSS = d.readSegment(c)
	case tagProfileStack:
		id := c.number()
		c.number()
		for depth := c.number(); depth > 0 && c.err == nil; depth-- {
			stacks[id] = append(stacks[id], profile.Call{Function: c.text(), File: c.text(), Line: int(c.number())})
		}
		c.skipNumbers(2)
	case tagSample:
		d.Samples = append(d.Samples, Sample{c.number(), stacks[c.number()]})
	default:
		c.damaged("no record of kind %d belongs there", tag)
	}
}

func (d *Dump) readObject(c *cursor) {
	address := c.number()
	at, size := c.skipBytes()
	before := d.PointerCount
	for next := uint64(0); ; d.PointerCount++ {
		offset, ok := c.slot()
		if !ok {
			break
		} else if offset < next || offset >= size {
			c.damaged("a pointer lies outside its object")
		}
		next = offset + d.WordSize
	}
	switch {
	case c.err != nil:
	case size == 0 || address+size < address:
		c.damaged("an object has no size")
	case max(d.Len(), d.PointerCount) >= MaxObjects-1:
		c.fail(fmt.Errorf("it has more than %d objects or pointers, which is hone's limit", uint32(MaxObjects)))
	default:
		d.add(address, size, at, d.PointerCount > before)
	}
}

func (d *Dump) readSegment(c *cursor) Memory {
	m := Memory{Address: c.number(), Bytes: c.appendBytes(nil)}
	m.readPointers(c, 0)
	slices.Sort(m.Pointers)
	return m
}

func (m *Memory) readPointers(c *cursor, from uint64) {
	for offset, ok := c.slot(); ok; offset, ok = c.slot() {
		// The runtime lists some places past the end of a frame that it has no map for.
		if offset < uint64(len(m.Bytes))-from {
			m.Pointers = append(m.Pointers, from+offset)
		}
	}
}

// Goroutines goes through them all. Each is good until the next.
func (d *Dump) Goroutines(yield func(*Goroutine) bool) {
	c, g := cursor{file: d.words.file, size: d.words.size}, &Goroutine{}
	for _, c.at = range d.goroutines {
		if d.readGoroutine(&c, g); c.err != nil || !yield(g) {
			break
		}
	}
	d.words.fail(c.err)
}

// readGoroutine also takes the records that belong to it.
func (d *Dump) readGoroutine(c *cursor, g *Goroutine) {
	const waiting, inSystemCall = 4, 3
	*g = Goroutine{Address: c.number(), Closures: g.Closures[:0], Frames: g.Frames[:0], Stack: Memory{Bytes: g.Stack.Bytes[:0], Pointers: g.Stack.Pointers[:0]}}
	c.skipNumbers(2)
	g.CreatedAt = c.number()
	status := c.number()
	g.IsSystem = c.number() != 0
	c.skipNumbers(2)
	if reason := c.text(); status == waiting {
		g.Waits = reason
	} else if status == inSystemCall {
		g.Waits = "system call"
	}
	g.Closures = append(g.Closures, c.number())
	c.skipNumbers(3)
	for c.err == nil {
		switch before := c.at; c.number() {
		case tagFrame:
			g.readFrame(c)
		case tagDefer:
			c.skipNumbers(4)
			g.Closures = append(g.Closures, c.number())
			c.skipNumbers(2)
		case tagPanic:
			c.skipNumbers(6)
		default:
			c.at = before
			slices.Sort(g.Stack.Pointers)
			g.Stack.Pointers = slices.Compact(g.Stack.Pointers)
			return
		}
	}
}

func (g *Goroutine) readFrame(c *cursor) {
	f, from := Frame{Low: c.number()}, uint64(len(g.Stack.Bytes))
	if len(g.Frames) == 0 {
		g.Stack.Address = f.Low
	} else if f.Low != g.Stack.Address+from {
		c.damaged("a frame does not follow the one before")
	}
	c.skipNumbers(2)
	g.Stack.Bytes = c.appendBytes(g.Stack.Bytes)
	f.High, f.Entry, f.PC = g.Stack.Address+uint64(len(g.Stack.Bytes)), c.number(), c.number()
	c.number()
	f.Function = c.text()
	g.Stack.readPointers(c, from)
	g.Frames = append(g.Frames, f)
}
