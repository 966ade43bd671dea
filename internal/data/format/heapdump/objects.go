package heapdump

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/hone/hone/internal/sys/pages"
)

// MaxObjects is the most objects that a dump may hold, and the most pointers.
const MaxObjects = 1 << 31

// Object is one allocation. IDs count up from 0 in the order of the file.
type Object struct {
	Address, Size uint64
	ID            uint32
	HasPointers   bool
}

// block is up to 64 neighbours of one size. A record for each object would take several times the memory.
type block struct {
	address, size uint64
	// present and pointers have a bit for each place.
	present, pointers uint64
	at                int64
	first             uint32
}

func (b *block) object(place uint64) Object {
	return Object{b.address + place*b.size, b.size, b.first + uint32(bits.OnesCount64(b.present&(1<<place-1))), b.pointers>>place&1 != 0}
}

func (b *block) end() uint64 { return b.address + uint64(bits.Len64(b.present))*b.size }

// index finds objects by address and by ID.
type index struct {
	blocks []block
	// offsets has where each object's bytes are in the file, from its block's.
	offsets []uint32
	// byID has the block of every 64th object.
	byID []uint32
	// sorted has the blocks by address, and buckets for each stretch of addresses the first of those that ends past its start.
	sorted    []block
	buckets   []uint32
	low, high uint64
	shift     int
	warmed    uint64
}

func (x *index) add(address, size uint64, at int64, hasPointers bool) {
	// No span fits in a smaller gap, so blocks never overlap.
	const page = 8 << 10
	var b *block
	if len(x.blocks) > 0 {
		b = &x.blocks[len(x.blocks)-1]
	}
	if b == nil || b.size != size || address-b.end() >= page || (address-b.address)%size != 0 || (address-b.address)/size >= 64 || at-b.at > math.MaxUint32 {
		x.blocks = append(x.blocks, block{address: address, size: size, at: at, first: uint32(len(x.offsets))})
		b = &x.blocks[len(x.blocks)-1]
	}
	bit := uint64(1) << ((address - b.address) / size)
	if b.present |= bit; hasPointers {
		b.pointers |= bit
	}
	if len(x.offsets) == cap(x.offsets) {
		x.offsets = slices.Grow(x.offsets, len(x.offsets)+1)
	}
	x.offsets = append(x.offsets, uint32(at-b.at))
}

// finish returns false if objects overlap.
func (x *index) finish() bool {
	if len(x.blocks) == 0 {
		return true
	}
	for i, b := range x.blocks {
		for uint64(len(x.byID))*64 < uint64(b.first)+uint64(bits.OnesCount64(b.present)) {
			x.byID = append(x.byID, uint32(i))
		}
	}
	x.offsets = append(pages.Make[uint32](0, len(x.offsets)), x.offsets...)
	x.blocks = append(pages.Make[block](0, len(x.blocks)), x.blocks...)
	x.sorted = append(pages.Make[block](0, len(x.blocks)), x.blocks...)
	slices.SortFunc(x.sorted, func(a, b block) int { return cmp.Compare(a.address, b.address) })
	x.low = x.sorted[0].address
	for _, b := range x.sorted {
		if b.address < x.high {
			return false
		}
		x.high = b.end()
	}
	x.shift = bits.Len64((x.high - x.low) / uint64(2*len(x.sorted)))
	for i, b := range x.sorted {
		for uint64(len(x.buckets)) <= (b.end()-1-x.low)>>x.shift {
			x.buckets = append(x.buckets, uint32(i))
		}
	}
	x.buckets = append(x.buckets, uint32(len(x.sorted)-1))
	return true
}

// Len is the number of objects.
func (x *index) Len() int { return len(x.offsets) }

// MayHold is false for an address that is plainly outside the heap, such as nil.
func (x *index) MayHold(address uint64) bool { return address >= x.low && address < x.high }

// Find returns the object that an address lies in.
func (x *index) Find(address uint64) (Object, bool) {
	if !x.MayHold(address) {
		return Object{}, false
	}
	bucket := (address - x.low) >> x.shift
	from, to := x.buckets[bucket], x.buckets[bucket+1]
	for from < to {
		if middle := (from + to + 1) / 2; x.sorted[middle].address <= address {
			from = middle
		} else {
			to = middle - 1
		}
	}
	b := &x.sorted[from]
	place := (address - b.address) / b.size
	if address < b.address || b.present>>place&1 == 0 {
		return Object{}, false
	}
	return b.object(place), true
}

// FindAll appends the object at each address, or one of no size. It is quicker than Find for each.
func (x *index) FindAll(found []Object, addresses []uint64) []Object {
	// This only starts the waits for memory together.
	for _, address := range addresses {
		if x.MayHold(address) {
			bucket := (address - x.low) >> x.shift
			x.warmed += x.sorted[x.buckets[bucket]].address + x.sorted[x.buckets[bucket+1]].address
		}
	}
	for _, address := range addresses {
		o, _ := x.Find(address)
		found = append(found, o)
	}
	return found
}

func (x *index) blockOf(id uint32) *block {
	i := int(x.byID[id/64])
	for i+1 < len(x.blocks) && x.blocks[i+1].first <= id {
		i++
	}
	return &x.blocks[i]
}

// Object returns the one with an ID.
func (x *index) Object(id uint32) Object {
	b := x.blockOf(id)
	left := b.present
	for range id - b.first {
		left &= left - 1
	}
	return b.object(uint64(bits.TrailingZeros64(left)))
}

// Objects goes through them all by ID.
func (x *index) Objects(yield func(Object) bool) {
	for i := range x.blocks {
		for left := x.blocks[i].present; left != 0; left &= left - 1 {
			if !yield(x.blocks[i].object(uint64(bits.TrailingZeros64(left)))) {
				return
			}
		}
	}
}

// Contents are the bytes of an object. They are read from the file as they are needed, quickest in the order of IDs.
type Contents struct {
	dump *Dump
	at   int64
	size uint64
}

// Contents returns an object's.
func (d *Dump) Contents(o Object) Contents {
	return Contents{d, d.blockOf(o.ID).at + int64(d.offsets[o.ID]), o.Size}
}

// Word returns the pointer-sized number at an offset, or 0 outside the object.
func (c Contents) Word(offset uint64) uint64 {
	d := c.dump
	if offset >= c.size || offset+d.WordSize > c.size {
		return 0
	}
	if from := uint64(c.at-d.words.windowAt) + offset; d.WordSize == 8 && from < uint64(len(d.words.window)) && from+8 <= uint64(len(d.words.window)) {
		return binary.LittleEndian.Uint64(d.words.window[from:])
	}
	return d.Word(d.words.view(c.at+int64(offset), int(d.WordSize)), 0)
}

// Pointers goes through the offsets at which the collector looks for pointers. Only one such loop may run at a time.
func (c Contents) Pointers() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		// The list follows the bytes. For a small object one read gets both.
		const small = 64 << 10
		list := &c.dump.lists
		if c.size <= small {
			list = &c.dump.words
			list.view(c.at, int(c.size+c.size/c.dump.WordSize*4)+2*binary.MaxVarintLen64)
		}
		for list.at = c.at + int64(c.size); ; {
			if offset, ok := list.slot(); !ok || !yield(offset) {
				return
			}
		}
	}
}

// Word reads a pointer-sized number from some of the program's memory, and gives 0 past its end.
func (d *Dump) Word(memory []byte, offset uint64) uint64 {
	switch {
	case offset >= uint64(len(memory)) || offset+d.WordSize > uint64(len(memory)):
		return 0
	case d.WordSize == 4:
		return uint64(binary.LittleEndian.Uint32(memory[offset:]))
	}
	return binary.LittleEndian.Uint64(memory[offset:])
}
