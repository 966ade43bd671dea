package heap

import (
	"slices"
	"strings"

	"github.com/hone/hone/internal/data/format/heapdump"
	"github.com/hone/hone/internal/sys/pages"
)

// mark is what is known of an object.
type mark uint8

const (
	// The best reference to it so far. The better the reference, the more of the object its type explains.
	byUntyped mark = 1 + iota
	byPart
	byWhole
	rank mark = 3

	// named is set once its path is final.
	named mark = 1 << 2
	// pinned is for the runtime's records of goroutines, threads and processors. They all point to each other and
	// to everything else, so each counts as its root's alone, and other pointers to it are ignored.
	pinned mark = 1 << 3
	// cut is for an array whose slice cannot be extended to most of it.
	cut mark = 1 << 4
	// atStart is set if the reference is to the object's very first byte.
	atStart mark = 1 << 5
)

// frontier is the objects that the walk has yet to look into.
type frontier struct {
	// queue is the next level, and level the one at hand.
	queue   []uint32
	level   []uint64
	scanned int
	// waiting has, by rank, those for which a better reference may yet turn up.
	waiting [byWhole][]uint32
	// inside has how far into such an object its reference points, if that is not to its start.
	inside map[uint32]uint32
	// entries goes by path.
	entries map[uint32]uint64

	// offers wait for their batch to fill, and addresses has theirs.
	offers    []offered
	addresses []uint64
	warmed    uint32
}

type offered struct {
	reference
	from uint32
}

// walk gives each object that can be reached a view. It goes breadth first, so that paths are short, and takes the program's own roots first.
func (a *analysis) walk() {
	n := a.dump.Len()
	a.state, a.seen, a.frontier = pages.Make[uint32](n, n), pages.Make[uint32](n, n), frontier{queue: pages.Make[uint32](0, n), level: pages.Make[uint64](0, n), inside: map[uint32]uint32{}, entries: map[uint32]uint64{}}
	for tier := tierOwnVariable; tier <= tierRuntime; tier++ {
		for _, h := range a.holds {
			if a.roots[h.root].tier == tier {
				a.offer(h.reference, a.dump.Object(h.id), a.rootVertex(h.root))
			}
		}
		a.drain()
		for tier >= tierLibrary && a.takeWaiting() {
			a.drain()
		}
	}
}

func (a *analysis) drain() {
	for len(a.queue) > 0 {
		// By path, a tie between two ways to an object does not depend on addresses, and so goes alike in
		// each dump. By ID, most reads find their bytes at hand.
		a.level = a.level[:0]
		for _, id := range a.queue {
			a.level = append(a.level, uint64(a.views[a.state[id]].path)<<32|uint64(id))
		}
		slices.Sort(a.level)
		a.queue = a.queue[:0]
		for _, key := range a.level {
			if a.scanned++; a.isStopped(a.scanned) {
				return
			}
			a.scan(a.dump.Object(uint32(key)))
		}
		a.flushOffers()
	}
}

// takeWaiting settles for the best references that are left, and returns false if there are none.
func (a *analysis) takeWaiting() bool {
	for _, by := range []mark{byPart, byUntyped} {
		if ids := a.waiting[by]; len(ids) > 0 && a.ctx.Err() == nil {
			for _, id := range ids {
				a.name(a.dump.Object(id))
			}
			a.waiting[by] = ids[:0]
			return true
		}
	}
	return false
}

func (a *analysis) name(o heapdump.Object) {
	if a.marks[o.ID]&named == 0 && o.HasPointers {
		a.queue = append(a.queue, o.ID)
	}
	a.marks[o.ID] |= named
}

const largestWithHeader = 32 << 10

// headerOf is the size of the word with its type that the allocator puts before an object of middling size with pointers.
func (a *analysis) headerOf(o heapdump.Object) uint64 {
	const size = 8
	if word := a.dump.WordSize; o.HasPointers && o.Size > 8*word*word && o.Size <= largestWithHeader {
		return size
	}
	return 0
}

// fills reports whether so many bytes would be given an object of some size, which the allocator rounds up.
func fills(bytes, size uint64) bool { return bytes+bytes/3+8 >= size }

func (a *analysis) rankOf(r reference, o heapdump.Object, offset uint64) mark {
	v := a.views[r.view]
	switch {
	case v.form == untyped:
		return byUntyped
	case !o.HasPointers:
		return byWhole
	case v.form == text, v.form == one && (offset > 0 || !fills(v.typ.Size, o.Size)):
		return byPart
	case v.form == array && (v.typ.Size < a.dump.WordSize || offset%v.typ.Size != 0 || !fills(offset+r.room, o.Size)):
		return byPart
	}
	return byWhole
}

// offer takes a reference to an object from a vertex.
func (a *analysis) offer(r reference, o heapdump.Object, from uint32) {
	a.seen[o.ID] = uint32(min(uint64(a.seen[o.ID])+r.seen, everything))
	if a.marks[o.ID]&named != 0 {
		return
	}
	offset := r.address - o.Address
	offset -= min(offset, a.headerOf(o))
	by := a.rankOf(r, o, offset)
	if by <= a.marks[o.ID]&rank {
		return
	}
	a.marks[o.ID] = a.marks[o.ID]&pinned | by
	if r.address == o.Address {
		a.marks[o.ID] |= atStart
	}
	if offset > 0 || !fills(r.room, o.Size) {
		a.marks[o.ID] |= cut
	}
	if dominator := a.dominator[o.ID]; dominator != from {
		v := a.views[r.view]
		switch {
		case dominator == a.top():
			v.path = a.shareAmong(v.path, a.set[o.ID])
		case dominator >= a.rootVertex(0):
			v.path = a.share(v.path, 0)
		default:
			v.path = a.share(v.path, a.views[a.state[dominator]].path)
		}
		if v.path != a.views[r.view].path {
			r.view = a.viewID(v)
		}
	}
	if a.state[o.ID] = r.view; by == byWhole {
		if v := a.views[r.view]; r.entries > 0 && (v.form != array || !isPoolRing(v)) {
			a.entries[v.path] += r.entries
		}
		a.name(o)
		return
	}
	if a.waiting[by] = append(a.waiting[by], o.ID); by == byPart && offset > 0 {
		a.inside[o.ID] = uint32(offset)
	}
}

// isPoolRing reports whether an array is a sync.Pool's, whose length says nothing of what is in it.
func isPoolRing(v view) bool { return v.typ.Name == "sync.eface" }

// scan offers all that an object points to.
func (a *analysis) scan(o heapdump.Object) {
	contents := a.dump.Contents(o)
	id, start := a.settle(o, contents)
	if a.state[o.ID] = id; strings.HasPrefix(a.views[id].typ.Name, trieEntryName) {
		a.entries[a.views[id].path]++
	}
	words := contents.Word
	for offset := range contents.Pointers() {
		address := contents.Word(offset)
		if !a.dump.MayHold(address) {
			continue
		}
		s := a.slotAt(id, offset-start)
		if offset < start {
			s = a.unknown(a.views[id].path)
		}
		a.offers, a.addresses = append(a.offers, offered{a.follow(s, words, start, offset), o.ID}), append(a.addresses, address)
		if len(a.offers) == batch {
			a.flushOffers()
		}
	}
}

func (a *analysis) flushOffers() {
	targets := a.findAll(a.addresses)
	// These reads only start the waits for memory together.
	for _, o := range targets {
		a.warmed += a.seen[o.ID] + a.dominator[o.ID] + a.state[o.ID]
	}
	for i, o := range targets {
		if o.Size > 0 {
			a.offer(a.offers[i].reference, o, a.offers[i].from)
		}
	}
	a.offers, a.addresses = a.offers[:0], a.addresses[:0]
}

// settle returns the view by which to read an object, and the offset at which that starts.
func (a *analysis) settle(o heapdump.Object, contents heapdump.Contents) (id uint32, start uint64) {
	id, start = a.state[o.ID], a.headerOf(o)
	// An object of just the largest size may have been made as a large one, with no header.
	if o.Size == largestWithHeader && a.marks[o.ID]&atStart != 0 {
		start = 0
	}
	v, by := a.views[id], a.marks[o.ID]&rank
	if by != byWhole && start > 0 {
		if t := a.debug.RuntimeType(contents.Word(0) - a.shift); t.Size > 0 && fills(t.Size, o.Size) {
			return a.viewID(view{v.path, one, t}), start
		} else if t.Size > 0 {
			return a.viewID(view{v.path, array, t}), start
		}
	}
	if v.form == closure || v.form == trieNode || v.form == untyped {
		return a.refine(id, contents.Word(start)), start
	} else if by == byWhole {
		return id, start
	}
	// A pointer into an array of structs is the usual part. It is taken for one if the object's pointers lie as that has them.
	inside := uint64(a.inside[o.ID])
	if size := v.typ.Size; v.form != text && size > 0 && inside%size == 0 && o.Size >= 2*size {
		all, fits := a.viewID(view{v.path, array, v.typ}), true
		for offset := range contents.Pointers() {
			fits = fits && a.slotAt(all, offset-start).isTyped
		}
		if fits {
			return all, start
		}
	}
	return a.viewID(view{v.path, one, v.typ}), start + inside
}
