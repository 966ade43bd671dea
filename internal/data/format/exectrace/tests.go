package exectrace

import (
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"github.com/hone/hone/internal/model/wall"
)

// testCategory is that of the messages with which hone's agent names the test of a goroutine.
const testCategory = "hone.test"

// test is a test or a subtest. Equal ones are one.
type test struct {
	name string
	// top is the test function's own, which has the ties of its subtests too.
	top    *test
	tie    wall.TieKind
	tiedAt *stack
}

type tests struct {
	byName map[string]*test
	// answerer is the goroutine of a server that wrote to the network last, at wroteAt.
	answerer *goroutine
	wroteAt  trace.Time
}

func (r *reader) testBegins(g *goroutine, name string) {
	if g != nil {
		g.test = r.testNamed(name)
	}
}

func (r *reader) testNamed(name string) *test {
	if r.byName == nil {
		r.byName = map[string]*test{}
	}
	if r.byName[name] == nil {
		t := &test{name: name}
		r.byName[name], t.top = t, t
		if top, _, isSubtest := strings.Cut(name, "/"); isSubtest {
			t.top = r.testNamed(top)
		}
	}
	return r.byName[name]
}

func (t *test) function() *test {
	if t == nil {
		return nil
	}
	return t.top
}

var tiesByWeight = []wall.TieKind{wall.LeavesGoroutine, wall.SleepsLocked, wall.SharesGoroutine, wall.UsesFiles, wall.UsesProcesses, wall.UsesNetwork}

func (t *test) tieTo(kind wall.TieKind, at *stack) {
	if t != nil && slices.Index(tiesByWeight, kind) > slices.Index(tiesByWeight, t.top.tie) {
		t.top.tie, t.top.tiedAt = kind, at
	}
}

// findTie leaves out printing, and what the library reads for itself.
func (s *stack) findTie() wall.TieKind {
	switch {
	case s.has("testing.hone", "testing.(*hone", "time.initLocal", "time.LoadLocation", "crypto/internal/sysrand."):
	case s.has("os/exec.", "os.StartProcess", "os.(*Process).", "os/signal."):
		return wall.UsesProcesses
	case s.has("net."):
		return wall.UsesNetwork
	case s.has("os.", "syscall.", "golang.org/x/sys/") && !s.has("os.(*File).Write", "syscall.Getrusage"):
		return wall.UsesFiles
	}
	return ""
}

// callsSystem is for a goroutine that enters a system call, or waits for the network.
func (r *reader) callsSystem(g *goroutine, at *stack) {
	g.test.tieTo(at.tie, at)
	if g.first == http1Connection && at.phase != awaiting && at.has("net.(*netFD).Write") {
		r.answerer, r.wroteAt = g, r.now
	}
}

// wakesInTest is for a goroutine whose wait ends now.
func (r *reader) wakesInTest(g *goroutine, from *stack) {
	const long = trace.Time(time.Millisecond)
	wait := &g.open
	switch waker, server := wait.waker, r.answerer; {
	case wait.cause == remote && server != nil && r.wroteAt > wait.start && (server.test == nil || server.test.function() == g.test.function()):
		// A test's server is in its own process, so the wait for an answer is that for the handler.
		wait.waker, wait.cause = server, delegated
	case waker == nil || waker.isTimers || g.isTimers || waker.isRuntimes() || g.isRuntimes() || wait.state == collector:
	case wait.cause == locked:
		if wait.more != nil && wait.more.ahead[0].state == sleep && r.now-wait.start > long {
			g.test.tieTo(wall.SleepsLocked, wait.stack)
		}
	case waker.test.function() != g.test.function() && !wait.stack.waitsForTests() && !wait.stack.has("testing.(*T).Parallel"):
		g.test.tieTo(wall.SharesGoroutine, wait.stack)
		waker.test.tieTo(wall.SharesGoroutine, from)
	}
}

func (g *goroutine) runsTest() bool {
	return g.first == "testing.tRunner" || g.first == "testing.fRunner"
}

// waitsForTests reports whether package testing itself waits here, for a test or for subtests to end.
func (s *stack) waitsForTests() bool {
	for _, call := range s.calls {
		if !strings.HasPrefix(call.Function, "runtime.") {
			return hasPrefix(call.Function, "testing.(*T).Run", "testing.tRunner", "testing.runFuzzTests", "testing.(*F).Fuzz")
		}
	}
	return false
}

// awaitedTest returns the test that a goroutine is still waiting for: of those below it that have their turn, the one that began first.
func (r *reader) awaitedTest(waiter *goroutine) (first *goroutine) {
	for _, g := range r.live {
		isBelow := g.test != nil && (waiter.test == nil || strings.HasPrefix(g.test.name, waiter.test.name+"/") || g.test == waiter.test && g.id > waiter.id)
		if !g.runsTest() || !isBelow || g.isOnPath || g.open.cause == delegated && g.open.stack.has("testing.(*T).Parallel") {
			continue
		} else if first == nil || g.born < first.born {
			first = g
		}
	}
	return first
}

func (r *reader) ties() map[string]wall.Tie {
	for _, id := range slices.Sorted(maps.Keys(r.live)) {
		if g := r.live[id]; g.test != nil && !g.runsTest() {
			g.test.tieTo(wall.LeavesGoroutine, g.at)
		}
	}
	var all map[string]wall.Tie
	for name, t := range r.byName {
		if t.tie == "" {
			continue
		} else if all == nil {
			all = map[string]wall.Tie{}
		}
		tie := wall.Tie{Kind: t.tie}
		for _, call := range t.tiedAt.calls {
			tie.Stack = append(tie.Stack, wall.Frame{Function: call.Function, File: call.File, Line: call.Line})
		}
		all[name] = tie
	}
	return all
}
