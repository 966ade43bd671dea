package testing

import "time"

// honeTimer follows the benchmark's own timer, so that only timed work is profiled.
var honeTimer honeTimerState

type honeTimerState struct {
	b      *B
	order  honeOrder
	resets int

	cpu, cpuAtStart int64
	startedAt       int64
	elapsedAtStart  time.Duration
	windowCount     int64
	// windows are the timed stretches on the runtime's clock, kept while the CPU is profiled.
	windows [][2]int64
}

func honeTimerStarts(b *B) {
	t := &honeTimer
	if b != t.b {
		return
	}
	if t.order.verb == "alloc" {
		if t.resets >= t.order.skipResets {
			honeSetAllocationRate(t.order.rate)
		}
		return
	}
	if t.order.verb == "wait" {
		honeSetWaitRate(t.order.rate)
	}
	honeMarkTrace("start")
	t.cpuAtStart, t.elapsedAtStart = honeCPUTime(), b.duration
	t.startedAt = honeNow()
}

func honeTimerStopped(b *B) {
	t := &honeTimer
	if b != t.b {
		return
	}
	if t.order.verb == "alloc" {
		honeSetAllocationRate(0)
		return
	}
	if t.order.verb == "wait" {
		honeSetWaitRate(0)
	}
	honeMarkTrace("stop")
	t.cpu += honeCPUTime() - t.cpuAtStart
	t.windowCount++
	if t.order.verb == "cpu" {
		t.windows = append(t.windows, [2]int64{t.startedAt, t.startedAt + int64(b.duration-t.elapsedAtStart)})
	}
}

func honeTimerResets(b *B) {
	t := &honeTimer
	if b != t.b {
		return
	}
	t.resets++
	honeMarkTrace("reset")
	if t.order.verb == "wait" {
		honeForgetWaits()
	}
	t.cpu, t.windowCount, t.windows = 0, 0, t.windows[:0]
	if b.timerOn {
		honeTimerStarts(b)
		t.elapsedAtStart = 0
	}
}
