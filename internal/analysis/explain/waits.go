package explain

import (
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// waits is what the block and mutex profiles say of a group, in nanoseconds.
type waits struct {
	// blocked is how long the line waited, and held how long others waited for it to unlock.
	blocked, held float64
	// sending is the part of blocked that was a send, and inFront the part on a goroutine whose time is being measured.
	sending, inFront float64
	events           float64
}

// IsWaitProfile reports whether a profile is one of Go's block or mutex profiles.
func IsWaitProfile(p *profile.Profile) bool {
	return p.MetricIndex("delay") >= 0 && p.MetricIndex("contentions") >= 0
}

// lockVerb returns Lock, RLock, Unlock or RUnlock for those methods of package sync, and otherwise "".
func lockVerb(function string) string {
	verb := function[strings.LastIndexByte(function, '.')+1:]
	if hasAnyPrefix(function, "sync.(*Mutex).", "sync.(*RWMutex).", "sync.(*rlocker).", "sync.Locker.") && slices.Contains([]string{"Lock", "RLock", "Unlock", "RUnlock"}, verb) {
		return verb
	}
	return ""
}

// addWaits tells a block profile's samples from a mutex profile's by their stacks: one ends in Lock, and the other in Unlock.
// Waiting for a WaitGroup, a Cond or the runtime's own locks is left out, as that is no loss that a line could avoid.
func (a *attribution) addWaits(p *profile.Profile) {
	delay, contentions := p.MetricIndex("delay"), p.MetricIndex("contentions")
	var calls []profile.Call
	for s, value := range p.Values[delay] {
		calls = stackOf(p, s, calls)
		depth, routine := a.runtimeDepth(calls)
		stack := calls[depth:]
		for len(stack) > 0 && symbol.Package(stack[0].Function) == "internal/sync" {
			stack = stack[1:]
		}
		if value <= 0 || len(stack) == 0 {
			continue
		}
		verb, c := lockVerb(stack[0].Function), a.charge(stack, routine, opCompute)
		switch {
		case c.site == (site{}) || c.op == opBeforeLoop:
			continue
		case verb != "" && !hasAnyPrefix(c.part.callee, "sync.(*Once)", "sync.Once", "sync.(*Pool)", "sync.(*Cond)", "testing."):
			c.op, c.groupKey.callee = opLock, c.part.callee
		case workOp(routine) == opChannel && (c.part.callee == "" || isConnectionPool(stack[0].Function)):
			c.op, c.groupKey.callee = opChannel, c.part.callee
		default:
			continue
		}
		g, lost := a.group(c.groupKey), p.Metrics[delay].Scale(value)*p.Metrics[delay].Nanoseconds()
		if strings.HasSuffix(verb, "nlock") {
			g.held += lost
			continue
		}
		g.blocked, g.events = g.blocked+lost, g.events+p.Metrics[contentions].Scale(p.Values[contentions][s])
		if strings.Contains(routine, "chansend") {
			g.sending += lost
		}
		if has(stack, isInFront) || len(stack) > deepStack {
			g.inFront += lost
		}
	}
}

// isInFront recognises the goroutines that a measurement waits for: a benchmark's, main, and a request's.
func isInFront(function string) bool {
	return hasAnyPrefix(function, "testing.(*B).runN", "testing.(*B).RunParallel", "net/http.serverHandler.ServeHTTP", "google.golang.org/grpc.(*Server).handleStream") || function == "main.main"
}

// isWorthTelling reports whether a wait is long beside the elapsed time, and more than a chance delay.
func (e *explainer) isWorthTelling(wait float64) bool {
	const leastShare, leastTotal = 0.03, 3 * time.Millisecond
	return wait >= leastShare*e.Elapsed && wait*max(e.Divisor, 1) >= float64(leastTotal)
}
