package heap

import (
	"slices"
	"strings"

	"github.com/hone/hone/internal/data/format/heapdump"
	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// tier orders roots. What several share is named by its path from the earliest.
type tier uint8

const (
	tierOwnVariable tier = iota
	tierOwnGoroutine
	tierLibrary
	// tierRuntime holds only what nothing else does.
	tierRuntime
)

// root is a package variable, all the goroutines of one function, or something of the runtime's.
type root struct {
	path uint32
	tier tier
	kind string
}

// hold is a root's reference to an object.
type hold struct {
	reference
	root, id uint32
}

// rootFinder follows the roots through package data and stacks, as far as the first objects of the heap.
type rootFinder struct {
	*analysis
	byName map[string]uint32
	// pending are references to memory outside the heap.
	pending []reference
	frames  map[uint64]*framePlan
}

func (a *analysis) findRoots() {
	f := &rootFinder{analysis: a, byName: map[string]uint32{}, frames: map[uint64]*framePlan{}}
	f.pinRuntime()
	f.addVariables()
	for g := range a.dump.Goroutines {
		f.addGoroutine(g)
	}
	for _, finalizer := range a.dump.Finalizers {
		path := f.root(step{name: "[finalizers]"}, tierRuntime, profile.RootRuntime)
		f.add(f.plain(finalizer.Object, f.descend(path, a.debug.RuntimeType(finalizer.PointerType-a.shift), 0)))
		f.add(f.plain(finalizer.Function, f.pointerTo(view{path, closure, noType})))
	}
}

// root returns the path of one, which it adds if need be.
func (f *rootFinder) root(s step, t tier, kind string) uint32 {
	path, ok := f.byName[s.name]
	if !ok {
		s.symbol = s.name
		path = f.child(0, s)
		f.byName[s.name], f.tree[path].root, f.roots = path, uint32(len(f.roots)), append(f.roots, root{path, t, kind})
	}
	return path
}

// plain is the reference of a pointer that has no words beside it.
func (f *rootFinder) plain(address uint64, s *slot) reference {
	return reference{address: address, view: s.target, seen: everything, room: everything}
}

func (f *rootFinder) add(r reference) {
	if o, ok := f.dump.Find(r.address); !ok {
		f.pending = append(f.pending, r)
	} else if f.marks[o.ID]&pinned == 0 {
		f.holds = append(f.holds, hold{r, f.tree[f.views[r.view].path].root, o.ID})
	}
}

// own makes an object a root's alone.
func (f *rootFinder) own(address uint64, path uint32, t *objfile.Type) {
	if o, ok := f.dump.Find(address); ok {
		f.marks[o.ID] |= pinned
		f.holds = append(f.holds, hold{f.plain(address, f.describePointer(path, t)), f.tree[path].root, o.ID})
	}
}

// peek reads a word of the heap or of the package variables.
func (f *rootFinder) peek(address uint64) uint64 {
	if o, ok := f.dump.Find(address); ok {
		return f.dump.Contents(o).Word(address - o.Address)
	}
	return f.dump.Word(f.dump.BSS.Bytes, address-f.dump.BSS.Address)
}

// pinRuntime marks the records of threads, processors and goroutines, before any pointer to them is met.
func (f *rootFinder) pinRuntime() {
	for _, thread := range f.dump.Threads {
		f.own(thread, f.root(step{name: "runtime.allm"}, tierRuntime, profile.RootRuntime), f.debug.TypeNamed("runtime.m"))
	}
	const mostProcessors = 1 << 16
	if all, ok := f.binary.Symbol("runtime.allp"); ok {
		first, word := f.peek(all+f.shift), f.dump.WordSize
		for i := range min(f.peek(all+f.shift+word), mostProcessors) {
			f.own(f.peek(first+i*word), f.root(step{name: "runtime.allp"}, tierRuntime, profile.RootRuntime), f.debug.TypeNamed("runtime.p"))
		}
	}
	for g := range f.dump.Goroutines {
		for _, address := range append(f.waitsOf(g), g.Address) {
			if o, ok := f.dump.Find(address); ok {
				f.marks[o.ID] |= pinned
			}
		}
	}
}

// region is memory outside the heap, with which of its pointers have been followed.
type region struct {
	*heapdump.Memory
	isTaken []bool
}

func newRegion(m *heapdump.Memory) region { return region{m, make([]bool, len(m.Pointers))} }

// take visits the pointers of a stretch that nothing has taken yet.
func (r region) take(address, size uint64, visit func(offset uint64)) {
	if !r.Has(address) {
		return
	}
	from := address - r.Address
	for i, _ := slices.BinarySearch(r.Pointers, from); i < len(r.Pointers) && r.Pointers[i]-from < size; i++ {
		if !r.isTaken[i] {
			r.isTaken[i] = true
			visit(r.Pointers[i])
		}
	}
}

// scanRegion follows the pointers in a stretch that a view describes.
func (f *rootFinder) scanRegion(r region, address, size uint64, viewID func() uint32) {
	start, words := address-r.Address, func(offset uint64) uint64 { return f.dump.Word(r.Bytes, offset) }
	r.take(address, size, func(offset uint64) {
		if words(offset) != 0 {
			f.add(f.follow(f.slotAt(viewID(), offset-start), words, start, offset))
		}
	})
}

// followPending types what the variables point to in some regions: values that the compiler has placed there, which have no name.
func (f *rootFinder) followPending(regions ...region) {
	for i := 0; i < len(f.pending); i++ {
		r := f.pending[i]
		for _, region := range regions {
			if !region.Has(r.address) {
				continue
			}
			if form := f.views[r.view].form; form == closure || form == trieNode {
				r.view = f.refine(r.view, f.dump.Word(region.Bytes, r.address-region.Address))
			}
			f.scanRegion(region, r.address, f.extent(r), func() uint32 { return r.view })
		}
	}
	f.pending = f.pending[:0]
}

// extent is the size of what a reference points to, where no allocation bounds it.
func (f *rootFinder) extent(r reference) uint64 {
	switch v := f.views[r.view]; v.form {
	case one, captures:
		return v.typ.Size
	case array:
		return min(r.room, r.seen) % everything
	case mapHeader:
		return v.typ.Elem.Size
	case mapGroups:
		return groupOf(v.typ).Size
	}
	return 0
}

func tierOf(name string, own tier) tier {
	switch {
	case symbol.IsRuntime(name) || strings.HasPrefix(name, "runtime/pprof.hone"):
		return tierRuntime
	case symbol.IsStandard(symbol.Package(name)):
		return tierLibrary
	}
	return own
}

func (f *rootFinder) addVariables() {
	regions := []region{newRegion(&f.dump.Data), newRegion(&f.dump.BSS)}
	for _, v := range f.debug.Variables {
		t, kind := tierOf(v.Name, tierOwnVariable), profile.RootVariable
		if t == tierRuntime {
			kind = profile.RootRuntime
		}
		for _, r := range regions {
			if address := v.Address + f.shift; r.Has(address) {
				typ := f.debug.TypeOf(v)
				f.scanRegion(r, address, typ.Size, func() uint32 { return f.viewID(view{f.root(step{name: v.Name}, t, kind), one, typ}) })
			}
		}
	}
	f.followPending(regions...)
	for _, r := range regions {
		f.scanRegion(r, r.Address, uint64(len(r.Bytes)), func() uint32 {
			return f.untypedView(f.root(step{name: "[package data]"}, tierLibrary, profile.RootVariable))
		})
	}
	f.pending = f.pending[:0]
}
