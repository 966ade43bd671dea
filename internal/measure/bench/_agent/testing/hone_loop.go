package testing

import (
	"reflect"
	"time"
	"unsafe"
)

// go test calls a benchmark that uses b.Loop once, and its setup may rely on that.
// So the call is held inside b.Loop between rounds, and each round is a stretch of the one loop.

// honeCall is one call of a benchmark function.
type honeCall struct {
	// b is set until the loop has ended.
	b *B
	// stopped gets true when the call is held in b.Loop, and false when it has returned. held is the last of those.
	stopped chan bool
	held    bool
	// resume takes the next round's iterations, or 0 to end the loop.
	resume chan int

	running    bool
	iterations int
	elapsed    time.Duration
}

// honeCurrent is the call whose loop hone leads.
var honeCurrent = new(honeCall)

// honeBegin returns when the call has reached b.Loop, or has returned.
func honeBegin(b *B, call func()) *honeCall {
	c := &honeCall{b: b, stopped: make(chan bool), resume: make(chan int)}
	honeCurrent, honeTimer = c, honeTimerState{}
	go func() {
		call()
		c.b = nil
		c.stopped <- false
	}()
	c.held = <-c.stopped
	return c
}

func (c *honeCall) run(iterations int) {
	c.resume <- iterations
	c.held = <-c.stopped
}

// end lets the function go on past its loop, which it may expect to have run.
func (c *honeCall) end() {
	honeTimer = honeTimerState{}
	if c.held && c.iterations == 0 {
		c.run(1)
	}
	if c.held {
		c.run(0)
	}
}

// honeLoop stands in for b.loopSlowPath, which b.Loop calls before the first iteration and after the last.
func honeLoop(b *B) bool {
	c := honeCurrent
	if c.b != b || b.hasSub.Load() {
		return b.loopSlowPath()
	}
	// If the setup has left the timer stopped, package testing objects below.
	timed := c.running || b.timerOn
	if c.running {
		if b.loopSlowPath() {
			return true
		}
		c.iterations, c.elapsed = c.iterations+b.N, c.elapsed+b.duration
	}
	b.StopTimer()
	c.stopped <- true
	n := <-c.resume
	if n == 0 {
		// The code after the loop sees the totals, as it would under go test.
		c.b, b.N, b.duration, b.netAllocs, b.netBytes = nil, c.iterations, c.elapsed, 0, 0
		return false
	}
	c.running, b.benchTime = true, durationOrCountFlag{n: n}
	honeRewindLoop(b)
	if timed {
		b.StartTimer()
	}
	return b.loopSlowPath()
}

// honeRewindLoop uses reflection because the loop's state was renamed within Go 1.24.
func honeRewindLoop(b *B) {
	for _, name := range []string{"loop", "loopN"} {
		if field := reflect.ValueOf(b).Elem().FieldByName(name); field.IsValid() {
			reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem().SetZero()
		}
	}
}
