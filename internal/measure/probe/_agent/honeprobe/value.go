package honeprobe

import (
	"internal/abi"
	"unsafe"
)

// A probe reads its own copy of a value by type. What that points to may be changing under a lock that is yet to be taken,
// so it is read only as bytes, one step deep, and a map only for its length.

const (
	// A probe reads freeBytes of any value, and mostBytes in all beyond that.
	freeBytes, mostBytes = 128, 8 << 20
	// startBytes are compared to tell whether two texts begin alike.
	startBytes = 24
	// largestPointee is how much is read behind a pointer.
	largestPointee, smallestPage = 256, 4096
	// Order is looked for in so many calls, among so many elements.
	mostOrders, longestOrder = 1 << 10, 1 << 10
)

type slice struct {
	data        unsafe.Pointer
	length, cap int
}

func typeOf[T any]() *abi.Type { return abi.TypeOf((*T)(nil)).Elem() }

// digest stands for a value.
type digest struct {
	hash uint64
	// isBlind is set if the value was not read, and isShallow if it leads to memory that was not.
	isBlind, isShallow, hasLength bool
	// room is how many more bytes may be read, and high has each bit that was set in one.
	room uintptr
	high uint64
}

func (d *digest) mix(word uint64) {
	h := (d.hash ^ word ^ 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	d.hash = h ^ h>>32
}

//go:norace
//go:nocheckptr
func (d *digest) bytes(p unsafe.Pointer, size uintptr) {
	if size > d.room {
		d.isBlind = true
		return
	}
	d.room -= size
	d.mix(uint64(size))
	at := uintptr(0)
	for ; at+8 <= size; at += 8 {
		b := (*[8]byte)(unsafe.Add(p, at))
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 | uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		d.high |= word
		d.mix(word)
	}
	var rest uint64
	for ; at < size; at++ {
		rest = rest<<8 | uint64(*(*byte)(unsafe.Add(p, at)))
	}
	d.high |= rest
	d.mix(rest)
}

//go:norace
//go:nocheckptr
func (d *digest) value(t *abi.Type, p unsafe.Pointer) {
	switch kind := t.Kind(); {
	case kind == abi.Struct:
		for _, field := range t.StructType().Fields {
			if field.Typ.Size() > 0 {
				d.value(field.Typ, unsafe.Add(p, field.Offset))
			}
		}
	case !t.Pointers():
		d.bytes(p, t.Size())
	case kind == abi.String:
		d.bytes(unsafe.Pointer(unsafe.StringData(*(*string)(p))), uintptr(len(*(*string)(p))))
	case kind == abi.Slice:
		d.bytes((*slice)(p).data, uintptr((*slice)(p).length)*t.Elem().Size())
		d.isShallow = d.isShallow || t.Elem().Pointers()
	case kind == abi.Array:
		for i := 0; i < t.Len() && !d.isBlind; i++ {
			d.value(t.Elem(), unsafe.Add(p, uintptr(i)*t.Elem().Size()))
		}
	case kind == abi.Interface:
		words := (*[2]unsafe.Pointer)(p)
		inner := (*abi.Type)(words[0])
		if d.mix(uint64(uintptr(words[0]))); inner != nil && t.NumMethod() > 0 {
			inner = (*abi.ITab)(words[0]).Type
		}
		if inner != nil && inner.IsDirectIface() {
			d.value(inner, unsafe.Pointer(&words[1]))
		} else if inner != nil {
			d.value(inner, words[1])
		}
	default:
		target := *(*unsafe.Pointer)(p)
		if d.mix(uint64(uintptr(target))); target == nil {
			return
		}
		d.isShallow = true
		if kind == abi.Map {
			d.mix(uint64(mapLength(p)))
		} else if kind == abi.Pointer {
			// After a cast, the type may be larger than the memory.
			d.bytes(target, min(t.Elem().Size(), largestPointee, smallestPage-uintptr(target)%smallestPage))
		}
	}
}

//go:norace
//go:nocheckptr
func mapLength(p unsafe.Pointer) int { return len(*(*map[int]int)(p)) }

// watch records a value, and returns its digest.
//
//go:nocheckptr
func watch(id int, t *abi.Type, p unsafe.Pointer) digest {
	r := open(id)
	if r == nil {
		return digest{isBlind: true}
	}
	defer r.Unlock()
	room := freeBytes + mostBytes - min(r.spent, mostBytes)
	d := digest{room: room}
	if d.value(t, p); room-d.room > freeBytes {
		r.spent += room - d.room - freeBytes
	}
	if !d.isBlind {
		keyed := d
		keyed.mix(turns.Load())
		r.examined++
		r.shallow = r.shallow || d.isShallow
		r.distinct.add(keyed.hash)
		if d.hash == r.last {
			r.unchanged++
		}
		r.last = d.hash
	}
	switch kind := t.Kind(); {
	case kind == abi.String, kind == abi.Slice && t.Elem().Kind() == abi.Uint8:
		text := *(*string)(p)
		if d.hasLength, r.measure = true, "text"; !d.isBlind && d.high&0x8080808080808080 == 0 {
			r.ascii++
		}
		r.addList(unsafe.Pointer(unsafe.StringData(text)), len(text), 1)
	case kind == abi.Slice:
		d.hasLength, r.measure = true, "list"
		r.addList((*slice)(p).data, (*slice)(p).length, t.Elem().Size())
	case kind == abi.Pointer:
		r.addStart(uint64(uintptr(*(*unsafe.Pointer)(p))), false)
	case kind == abi.Map:
		r.measure = "map"
		r.size.add(int64(mapLength(p)))
		r.addStart(uint64(uintptr(*(*unsafe.Pointer)(p))), false)
	default:
		if whole, fraction, ok := numberAt(t, p); ok {
			r.measure = "number"
			if r.size.add(whole); fraction != 0 {
				r.fractions++
			} else if 0 <= whole && whole < 0x80 {
				r.ascii++
			}
		}
	}
	return d
}

func (r *record) addList(data unsafe.Pointer, length int, each uintptr) {
	// Rows of one length may begin alike, and still be different rows.
	isOther := int64(length) == r.size.last && uintptr(data) != r.array
	r.array = uintptr(data)
	r.size.add(int64(length))
	start := digest{room: startBytes}
	start.bytes(data, min(uintptr(length)*each, startBytes))
	r.addStart(start.hash, isOther)
}

func (r *record) addStart(start uint64, isOther bool) {
	if turn := operations.Load() + 1; start == r.start && turn == r.startTurn && !isOther {
		r.sameStart++
	} else {
		r.start, r.startTurn = start, turn
	}
}

// numberAt reads any integer or float. One that is out of range counts as the nearest.
//
//go:norace
//go:nocheckptr
func numberAt(t *abi.Type, p unsafe.Pointer) (whole int64, fraction float64, ok bool) {
	const largest = 1 << 62
	var unsigned uint64
	switch kind, size := t.Kind(), t.Size(); {
	case kind == abi.Float32 || kind == abi.Float64:
		var f float64
		if kind == abi.Float32 {
			f = float64(*(*float32)(p))
		} else {
			f = *(*float64)(p)
		}
		if f != f {
			return 0, f, true
		}
		f = min(max(f, -largest), largest)
		return int64(f), f - float64(int64(f)), true
	case kind < abi.Int || kind > abi.Uintptr:
		return 0, 0, false
	case size == 1:
		unsigned = uint64(*(*uint8)(p))
	case size == 2:
		unsigned = uint64(*(*uint16)(p))
	case size == 4:
		unsigned = uint64(*(*uint32)(p))
	default:
		unsigned = *(*uint64)(p)
	}
	if t.Kind() >= abi.Uint {
		return int64(min(unsigned, largest)), 0, true
	}
	spare := 64 - 8*t.Size()
	return int64(unsigned<<spare) >> spare, 0, true
}

// order follows a row of numbers or strings.
type order struct {
	pairs, descended int64
	hasLast          bool
	whole            int64
	fraction         float64
	text             string
}

//go:norace
//go:nocheckptr
func (o *order) add(t *abi.Type, p unsafe.Pointer) {
	var descends bool
	if t.Kind() == abi.String {
		text := *(*string)(p)
		descends, o.text = text < o.text, text
	} else if whole, fraction, ok := numberAt(t, p); ok {
		// Two that are out of range may be in any order.
		descends = whole < o.whole || whole == o.whole && (fraction < o.fraction || whole == 1<<62 || whole == -1<<62)
		o.whole, o.fraction = whole, fraction
	} else {
		return
	}
	if o.hasLast {
		if o.pairs++; descends {
			o.descended++
		}
	}
	o.hasLast = true
}

//go:nocheckptr
func watchOrder(id int, element *abi.Type, list *slice) {
	var o order
	for i := range min(list.length, longestOrder) {
		o.add(element, unsafe.Add(list.data, uintptr(i)*element.Size()))
	}
	r := lock(id)
	r.pairs, r.descended = r.pairs+o.pairs, r.descended+o.descended
	r.Unlock()
}
