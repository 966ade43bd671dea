package testing

import (
	"context"
	"fmt"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"time"
)

// honeUsed is CPU time in nanoseconds. children is negative where the system does not say.
type honeUsed struct{ user, system, children int64 }

// honeTest times one test, in stretches: t.Parallel ends one, and its turn begins the next.
type honeTest struct {
	name   string
	parent *honeTest
	since  time.Time
	before honeUsed

	wall, cpu, children int64
	// isShared is set once another test has run beside it.
	isShared, isParallel, setsProcess bool
}

func honeBegin(c *common) {
	// The root has no name, and a synctest bubble has its test's, with a clock of its own.
	if hone.dir == "" || c.name == "" || c.parent != nil && c.name == c.parent.name {
		return
	}
	c.hone = &honeTest{name: c.name}
	if c.parent != nil {
		c.hone.parent = c.parent.hone
	}
	trace.Log(context.Background(), "hone.test", c.name)
	honeLabel(c.name)
	c.hone.resume()
}

func honeLabel(name string) {
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("test", name)))
}

// honeExample is for an example, which runs on main's goroutine.
func honeExample(name string) (end func()) {
	if hone.dir == "" {
		return func() {}
	}
	test := &honeTest{name: name}
	honeLabel(name)
	test.resume()
	return func() {
		test.end()
		pprof.SetGoroutineLabels(context.Background())
	}
}

func (t *honeTest) resume() {
	if t == nil {
		return
	}
	hone.Lock()
	defer hone.Unlock()
	for _, other := range hone.active {
		if !t.isBelow(other) {
			t.isShared, other.isShared = true, true
		}
	}
	hone.active = append(hone.active, t)
	t.since, t.before = time.Now(), honeUsage()
}

func (t *honeTest) isBelow(other *honeTest) bool {
	return t.parent != nil && (t.parent == other || t.parent.isBelow(other))
}

func (t *honeTest) add(now time.Time, used honeUsed) {
	t.wall += int64(now.Sub(t.since))
	t.cpu += used.user + used.system - t.before.user - t.before.system
	if t.children += used.children - t.before.children; used.children < 0 {
		t.children = -1
	}
}

// leave reports whether the test was active. It is not after honeEnd.
func (t *honeTest) leave() bool {
	i := slices.Index(hone.active, t)
	if i >= 0 {
		hone.active = slices.Delete(hone.active, i, i+1)
	}
	return i >= 0
}

func (t *honeTest) pause() {
	if t == nil {
		return
	}
	hone.Lock()
	defer hone.Unlock()
	if t.isParallel = true; t.leave() {
		t.add(time.Now(), honeUsage())
	}
}

func (t *honeTest) noteSetsProcess() {
	hone.Lock()
	defer hone.Unlock()
	for ; t != nil; t = t.parent {
		t.setsProcess = true
	}
}

func (t *honeTest) record(now time.Time, used honeUsed) {
	t.add(now, used)
	hone.pending = fmt.Appendf(hone.pending, "test %q %d %d %d %t %t %t\n", t.name, t.wall, t.cpu, t.children, t.isShared, t.isParallel, t.setsProcess)
}

func (t *honeTest) end() {
	if t == nil {
		return
	}
	hone.Lock()
	if t.leave() {
		t.record(time.Now(), honeUsage())
	}
	hone.Unlock()
	// A crash then loses only the test that it is in.
	if t.parent == nil {
		honeNote("")
	}
}
