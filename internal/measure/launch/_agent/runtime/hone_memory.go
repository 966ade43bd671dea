package runtime

import _ "unsafe" // for go:linkname

// honeCycles is about the collections so far. Only as one ends is it known how much of the heap was garbage.
var honeCycles struct {
	count uint32
	live  uint64
	// allocated is how much the heap grew before the last that had something to do, and kept how much of that was live.
	allocated, kept uint64
	// largest is the largest heap that one has seen since honeReadCycles forgot, and largestLive its live part.
	largest, largestLive uint64
}

// honeNoteCycle runs whenever a collection's results are published, with profMemActiveLock held.
func honeNoteCycle() {
	c := &honeCycles
	if c.count == memstats.numgc {
		return
	}
	before, live := work.heap1, work.heap2
	if before > c.live+1<<20 {
		c.allocated, c.kept = before-c.live, live-min(live, c.live)
	}
	if c.count, c.live = memstats.numgc, live; before > c.largest {
		c.largest, c.largestLive = before, live
	}
}

//go:linkname honeReadCycles
func honeReadCycles(forget bool) [6]uint64 {
	lock(&profMemActiveLock)
	c := honeCycles
	if forget {
		honeCycles.largest, honeCycles.largestLive = 0, 0
	}
	unlock(&profMemActiveLock)
	return [...]uint64{uint64(c.count), c.live, c.allocated, c.kept, c.largest, c.largestLive}
}

// honeWhoseMapping tells the heap and the executable from all else that is mapped.
//
//go:linkname honeWhoseMapping
func honeWhoseMapping(from, to uintptr) (isHeap, isBinary bool) {
	if i := arenaIndex(from); i.l1() < uint(len(mheap_.arenas)) && mheap_.arenas[i.l1()] != nil && i.l2() < uint(len(mheap_.arenas[0])) {
		isHeap = mheap_.arenas[i.l1()][i.l2()] != nil
	}
	return isHeap, from < firstmoduledata.end && to > firstmoduledata.text
}

//go:linkname honeWriteHeapDump
func honeWriteHeapDump(fd uintptr) { runtime_debug_WriteHeapDump(fd) }
