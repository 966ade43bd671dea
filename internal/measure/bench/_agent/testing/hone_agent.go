// This file and its neighbours join package testing through an overlay. They only
// carry out orders: hone decides what to run, and for how long.
//
// They may import only what package testing already depends on. Anything else would
// make an import cycle for that package's own benchmarks.

package testing

import (
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strconv"
	"time"
)

// honeOrders and honeEvents are the pipes from and to hone. Without them the binary is an ordinary test.
var honeOrders, honeEvents *os.File

func init() {
	var orders, events uintptr
	if _, err := fmt.Sscan(os.Getenv("HONE_AGENT"), &orders, &events); err != nil {
		return
	}
	// A benchmark may start this binary again as a helper.
	os.Unsetenv("HONE_AGENT")
	honeKeepFromChildren(orders)
	honeKeepFromChildren(events)
	honeOrders, honeEvents = os.NewFile(orders, "hone orders"), os.NewFile(events, "hone events")
	runtime.MemProfileRate = 0
}

type honeOrder struct {
	verb     string
	n, procs int
	// rate is the sampling rate, and skipResets the calls of ResetTimer before which nothing counts.
	rate, skipResets int
}

// honeAsk sends an event, and waits for the next order.
func honeAsk(event *honeObject) honeOrder {
	event.send()
	var o honeOrder
	if _, err := fmt.Fscanln(honeOrders, &o.verb, &o.n, &o.procs, &o.rate, &o.skipResets); err != nil {
		os.Exit(2) // hone is gone
	}
	return o
}

// honeBenchmark stands in for b.run1, and does the measuring too.
func honeBenchmark(b *B) bool {
	if honeOrders == nil || b.bstate == nil {
		return b.run1()
	}
	order := honeAsk(honeEvent("enter").text("name", b.name))
	if order.verb == "skip" {
		return false
	}
	// The setup before b.Loop must see the CPU count at which the loop will run.
	if order.procs == 0 {
		order.procs = cpuList[0]
	}
	runtime.GOMAXPROCS(order.procs)
	began, measurable := time.Now(), false
	call := honeBegin(b, func() { measurable = b.run1() })
	if loops := call.held; loops || measurable {
		if loops {
			runtime.GC()
		}
		event := honeResult(b, "ready", began).flag("loops", loops)
		function := runtime.FuncForPC(reflect.ValueOf(b.benchFunc).Pointer())
		file, line := function.FileLine(function.Entry())
		event.text("file", file).number("line", int64(line)).unsigned("entry", uint64(function.Entry()))
		event.list("procs", len(cpuList), func(i int) { event.bytes = strconv.AppendInt(event.bytes, int64(cpuList[i]), 10) })
		for !b.hasSub.Load() {
			if order = honeAsk(event); order.verb == "done" {
				break
			}
			runtime.GOMAXPROCS(order.procs)
			if order.verb == "end" {
				event = honeEnd(b, call)
				continue
			}
			if loops && !call.held {
				call = honeBegin(b, func() { honeRunN(b, 1) })
			}
			if order.verb == "stretches" {
				event = honeStretches(b, order, call, loops)
				continue
			}
			event = honeRound(b, order, call, loops)
		}
		call.end()
	}
	honeResult(b, "leave", began).send()
	return false
}

func honeRunN(b *B, n int) {
	go func() {
		// FailNow and SkipNow end the goroutine.
		defer func() { b.signal <- true }()
		b.runN(n)
	}()
	<-b.signal
}

// honeRound runs a stretch of a function's loop, or calls one that has no b.Loop.
func honeRound(b *B, order honeOrder, call *honeCall, loops bool) *honeObject {
	if !b.Failed() && !b.Skipped() {
		b.output = b.output[:0]
	}
	honeTimer = honeTimerState{b: b, order: order}
	var finish func(*honeObject)
	switch order.verb {
	case "cpu":
		finish = honeProfileCPU(order.rate)
	case "alloc":
		finish = honeProfileAllocations()
	case "count":
		honeProbes("reset")
		finish = honeReportCounts
	case "wait":
		finish = honeReportWaits
	case "trace":
		finish = honeTrace(order.rate)
	case "dump":
		finish = honeDumpHeap(order)
	}
	began := time.Now()
	if call.held {
		call.run(order.n)
	} else if !loops {
		b.benchTime = durationOrCountFlag{n: order.n}
		honeRunN(b, order.n)
	}
	runtime.MemProfileRate = 0
	var heap runtime.MemStats
	// As runN does between calls. Reading the allocations collects too, and twice would empty every sync.Pool.
	if call.held && order.verb != "alloc" {
		runtime.GC()
		runtime.ReadMemStats(&heap)
	}
	event := honeResult(b, "round", began).unsigned("live", heap.HeapAlloc)
	event.number("cpu", honeTimer.cpu).number("windows", honeTimer.windowCount).number("resets", int64(honeTimer.resets))
	if finish != nil {
		finish(event)
	}
	return event
}

// honeEnd ends a loop, and tells what the function timed and reported after it.
func honeEnd(b *B, call *honeCall) *honeObject {
	began := time.Now()
	call.end()
	b.duration = max(b.duration-call.elapsed, 0)
	return honeResult(b, "round", began)
}

func honeResult(b *B, kind string, began time.Time) *honeObject {
	wall := time.Since(began)
	b.mu.RLock()
	defer b.mu.RUnlock()
	event := honeEvent(kind).text("name", b.name).text("output", string(b.output)).
		flag("failed", b.failed).flag("skipped", b.skipped).
		number("elapsed", int64(b.duration)).number("wall", int64(wall)).
		number("allocs", int64(b.netAllocs)).number("bytes", int64(b.netBytes)).number("processed", b.bytes)
	var metrics []string
	for unit, value := range b.extra {
		metrics = append(metrics, unit, strconv.FormatFloat(value, 'g', -1, 64))
	}
	return event.texts("metrics", metrics)
}
