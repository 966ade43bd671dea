// Package honeprobe joins the standard library through an overlay. Probes in the user's code call it.
//
// It imports next to nothing, since a package that it imports cannot have probes.
package honeprobe

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	mostProbes = 1 << 16
	// mostRecords is how many values a probe looks at. Past that it only counts.
	mostRecords = 1 << 16
	// batch is how many passes of a long loop are added to the total at once.
	batch = 64
)

var (
	off     atomic.Bool
	hits    [mostProbes]atomic.Int64
	records [mostProbes]atomic.Pointer[record]
	// operations counts the passes of the benchmark's loop, and turns those of any loop in its files.
	operations, turns atomic.Uint64
)

// control is how hone's other agents reach this one. They cannot import it, as the builds that are timed lack it.
//
//go:linkname control honeprobe.control
var control = obey

// obey takes "on", "off", "reset" or "report". Probes begin on, so that they see packages initialise.
func obey(verb string) []byte {
	switch verb {
	case "on", "off":
		off.Store(verb == "off")
	case "reset":
		reset()
	case "report":
		return report()
	}
	return nil
}

func reset() {
	for id := range hits {
		if hits[id].Load() != 0 {
			hits[id].Store(0)
			records[id].Store(nil)
		}
	}
	operations.Store(0)
	turns.Store(0)
}

// Operation marks a pass of the benchmark's loop.
func Operation() {
	operations.Add(1)
	Turn()
}

// Turn marks a pass of another loop of the benchmark's.
func Turn() { turns.Add(1) }

// Hit counts a block.
func Hit(id int) {
	if !off.Load() {
		hits[id].Add(1)
	}
}

// record is what a probe has seen beyond its count.
type record struct {
	sync.Mutex
	size     series
	distinct sketch
	measure  string
	// start is a hash of the first bytes of the last text or list, and spent how many bytes were read in all.
	start, startTurn uint64
	// last stands for the latest value, and array for where its elements were.
	last                                  uint64
	array                                 uintptr
	unchanged                             int64
	spent                                 uintptr
	examined, ascii, fractions, sameStart int64
	confirmed, contradicted, returned     int64
	pairs, descended                      int64
	shallow                               bool
}

// open counts, and returns the probe's record, locked, if it still takes values.
func open(id int) *record {
	if off.Load() || hits[id].Add(1) > mostRecords {
		return nil
	}
	return lock(id)
}

func lock(id int) *record {
	r := records[id].Load()
	for r == nil {
		records[id].CompareAndSwap(nil, new(record))
		r = records[id].Load()
	}
	r.Lock()
	return r
}

// Loop is the state of one loop in one call of its function. Its probes are the entries, then the passes, then the collection.
type Loop struct {
	id                  int
	passes              int64
	isOpen, isMeasuring bool
	wantsCollection     bool
	order               order
}

// Enter begins an entry of the loop.
func (l *Loop) Enter(id int) {
	if l.End(); !off.Load() {
		isMeasuring := hits[id].Add(1) <= mostRecords
		*l = Loop{id: id, isOpen: true, isMeasuring: isMeasuring, wantsCollection: isMeasuring}
	}
}

// Pass counts a pass. The first are added one by one, since the function may never return.
func (l *Loop) Pass() {
	if l.passes++; l.passes < batch || l.passes%batch == 0 {
		l.addPasses()
	}
}

func (l *Loop) addPasses() {
	if l.isOpen && l.passes <= batch {
		hits[l.id+1].Add(1)
	} else if l.isOpen {
		hits[l.id+1].Add(batch)
	}
}

// End ends the entry, if there is one.
func (l *Loop) End() {
	if !l.isOpen {
		return
	}
	if l.isOpen = false; l.passes > batch {
		hits[l.id+1].Add(l.passes % batch)
	}
	if l.isMeasuring {
		r := lock(l.id)
		r.size.add(l.passes)
		r.pairs, r.descended = r.pairs+l.order.pairs, r.descended+l.order.descended
		r.Unlock()
	}
}

// Over watches the collection of a loop, once for each entry.
func Over[T any](l *Loop, v T) T {
	if l.wantsCollection {
		l.wantsCollection = false
		watch(l.id+2, typeOf[T](), unsafe.Pointer(&v))
	}
	return v
}

// Element watches the order of what a search compares.
func Element[T any](l *Loop, v T) T {
	if l.isMeasuring && l.passes < longestOrder {
		l.order.add(typeOf[T](), unsafe.Pointer(&v))
	}
	return v
}
