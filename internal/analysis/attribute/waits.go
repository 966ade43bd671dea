package attribute

import (
	"strings"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program/library"
)

// addWaits tells a block profile's samples from a mutex profile's by their stacks: one ends in Lock, and the other in Unlock.
// Waiting for a WaitGroup, a Cond or the runtime's own locks is left out, as that is no loss that a line could avoid.
func (a *attribution) addWaits(p *profile.Profile) {
	delay, contentions := p.MetricIndex("delay"), p.MetricIndex("contentions")
	var calls []profile.Call
	for s, value := range p.Values[delay] {
		calls = p.SourceCalls(calls, s)
		depth, routine := a.runtimeDepth(calls)
		stack := calls[depth:]
		for len(stack) > 0 && symbol.Package(stack[0].Function) == "internal/sync" {
			stack = stack[1:]
		}
		if value <= 0 || len(stack) == 0 {
			continue
		}
		traits, c := library.Of(stack[0].Function), a.charge(stack, routine, OpCompute)
		switch {
		case c.Site == (Site{}) || c.Op == OpBeforeLoop:
			continue
		case traits.Has(library.Locks|library.Unlocks) && !HasAnyPrefix(c.Part.Callee, "sync.(*Once)", "sync.Once", "sync.(*Pool)", "sync.(*Cond)", "testing."):
			c.Op, c.Key.Callee = OpLock, c.Part.Callee
		case workOp(routine) == OpChannel && (c.Part.Callee == "" || stack[0].Function == "database/sql.(*DB).conn"):
			c.Op, c.Key.Callee = OpChannel, c.Part.Callee
		default:
			continue
		}
		g, lost := a.cost(c.Key), p.Metrics[delay].Scale(value)*p.Metrics[delay].Nanoseconds()
		if traits.Has(library.Unlocks) {
			g.Held += lost
			continue
		}
		g.Blocked, g.Events = g.Blocked+lost, g.Events+p.Metrics[contentions].Scale(p.Values[contentions][s])
		if strings.Contains(routine, "chansend") {
			g.Sending += lost
		}
		if profile.AnyCall(stack, isInFront) || len(stack) > deepStack {
			g.InFront += lost
		}
	}
}

// isInFront recognises the goroutines that a measurement waits for: a benchmark's, main, and a request's.
func isInFront(function string) bool {
	return HasAnyPrefix(function, "testing.(*B).runN", "testing.(*B).RunParallel", "net/http.serverHandler.ServeHTTP", "google.golang.org/grpc.(*Server).handleStream") || function == "main.main"
}
