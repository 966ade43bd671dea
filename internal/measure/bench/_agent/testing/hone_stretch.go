package testing

import (
	"runtime"
	"time"
)

// honeStretching is set while short calls follow one another, with no collection in between.
var honeStretching bool

// honeParallel is set once a benchmark has called RunParallel. A short stretch of that would show no contention.
var honeParallel bool

// honeCollect stands in for the collection before each call of a benchmark function.
func honeCollect() {
	if !honeStretching {
		runtime.GC()
	}
}

// honeStretches times stretches of order.n iterations, and tells the fastest. It goes on for order.rate
// nanoseconds of CPU time or, if the process waits or is kept waiting, for a few times as long.
func honeStretches(b *B, order honeOrder, call *honeCall, loops bool) *honeObject {
	honeTimer, honeStretching = honeTimerState{}, true
	var count, fastest, tick int64
	began, cpu := time.Now(), honeCPUTime()
	hasTime := func() bool {
		return honeCPUTime()-cpu < int64(order.rate) && time.Since(began) < 4*time.Duration(order.rate)
	}
	for ; hasTime() && !honeParallel && !b.Failed() && !b.Skipped() && call.held == loops; count++ {
		if loops {
			call.run(order.n)
		} else {
			b.benchTime = durationOrCountFlag{n: order.n}
			honeRunN(b, order.n)
		}
		if count == 0 || int64(b.duration) < fastest {
			fastest = int64(b.duration)
		}
		if next := honeTick(); count == 0 || next < tick {
			tick = next
		}
	}
	honeStretching = false
	return honeResult(b, "round", began).number("stretches", count).number("fastest", fastest).number("tick", tick)
}

var honeChain uint64

// honeTick times a fixed number of the processor's cycles. Each multiplication waits for
// the last, so neither the code's alignment nor another thread on the core slows it.
func honeTick() int64 {
	x, began := honeChain, honeNow()
	for range 8192 {
		x = x*x + 1
	}
	honeChain = x
	return honeNow() - began
}
