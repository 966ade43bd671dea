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
	if honeAsk(honeEvent("enter").text("name", b.name)).verb == "skip" {
		return false
	}
	began := time.Now()
	if b.run1() {
		event := honeResult(b, "ready", began)
		function := runtime.FuncForPC(reflect.ValueOf(b.benchFunc).Pointer())
		file, line := function.FileLine(function.Entry())
		event.text("file", file).number("line", int64(line))
		event.list("procs", len(cpuList), func(i int) { event.bytes = strconv.AppendInt(event.bytes, int64(cpuList[i]), 10) })
		for order := honeAsk(event); order.verb != "done"; {
			order = honeAsk(honeRound(b, order))
		}
	}
	honeResult(b, "leave", began).send()
	return false
}

// honeRound calls the benchmark function once.
func honeRound(b *B, order honeOrder) *honeObject {
	runtime.GOMAXPROCS(order.procs)
	b.benchTime = durationOrCountFlag{n: order.n}
	b.output = b.output[:0]
	honeTimer = honeTimerState{b: b, order: order}
	var finish func(*honeObject)
	switch order.verb {
	case "cpu":
		finish = honeProfileCPU(order.rate)
	case "alloc":
		finish = honeProfileAllocations()
	case "wait":
		finish = honeReportWaits
	}
	began := time.Now()
	go func() {
		// FailNow and SkipNow end the goroutine.
		defer func() { b.signal <- true }()
		b.runN(order.n)
	}()
	<-b.signal
	runtime.MemProfileRate = 0
	event := honeResult(b, "round", began)
	event.number("cpu", honeTimer.cpu).number("windows", honeTimer.windowCount).number("resets", int64(honeTimer.resets))
	if finish != nil {
		finish(event)
	}
	return event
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
