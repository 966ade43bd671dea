package exectrace

import (
	"cmp"
	"slices"

	"golang.org/x/exp/trace"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/wall"
)

// A timeline keeps its longest spans, and of each the innermost calls.
const mostSpans, mostLanes, mostCalls = 120, 24, 12

type stretch struct {
	part
	isCritical bool
}

// timeline draws a request's critical path over all that its goroutines did.
func (r *reader) timeline(q *request, path []part, elapsed trace.Time) *wall.Timeline {
	stretches := r.stretches(q, path, elapsed)
	slices.SortStableFunc(stretches, func(a, b stretch) int { return cmp.Compare(b.ns, a.ns) })
	stretches = stretches[:min(len(stretches), mostSpans)]
	slices.SortStableFunc(stretches, func(a, b stretch) int { return cmp.Compare(a.end-trace.Time(a.ns), b.end-trace.Time(b.ns)) })
	t := &wall.Timeline{Handler: q.handler, Elapsed: int64(elapsed), Lanes: []string{cmp.Or(q.handler, q.root.at.root(), q.root.first)}}
	lanes, frames := []*goroutine{q.root}, map[profile.Call]int{}
	for _, s := range stretches {
		lane := slices.Index(lanes, s.goroutine)
		if lane < 0 && len(lanes) == mostLanes {
			continue
		} else if lane < 0 {
			lane, lanes, t.Lanes = len(lanes), append(lanes, s.goroutine), append(t.Lanes, s.goroutine.first)
		}
		end := int64(s.end - q.start)
		span := wall.Span{Lane: lane, Start: end - s.ns, End: end, State: stateNames[s.state], IsCritical: s.isCritical}
		for _, call := range s.calls() {
			if call.File == "" || len(span.Stack) == mostCalls || symbol.IsRuntime(call.Function) || symbol.IsStandard(symbol.Package(call.Function)) {
				continue
			}
			if _, known := frames[call]; !known {
				frames[call], t.Frames = len(t.Frames), append(t.Frames, wall.Frame{Function: call.Function, File: call.File, Line: call.Line})
			}
			span.Stack = append(span.Stack, frames[call])
		}
		t.Spans = append(t.Spans, span)
	}
	return t
}

// stretches returns all that are long enough to see.
func (r *reader) stretches(q *request, path []part, elapsed trace.Time) (all []stretch) {
	members := append([]*goroutine{q.root}, q.members...)
	shortest := int64(elapsed / 1000)
	critical := map[*goroutine][]part{}
	for _, p := range path {
		if p.goroutine == nil {
			continue
		}
		// What a holder did is not this goroutine's, and one wait is one span.
		if p.holder != noState {
			p.stack, p.holder = r.empty, noState
		}
		own := critical[p.goroutine]
		if n := len(own) - 1; n >= 0 && own[n].key == p.key && own[n].end-trace.Time(own[n].ns) == p.end {
			own[n].ns += p.ns
		} else if critical[p.goroutine] = append(own, p); n < 0 && !slices.Contains(members, p.goroutine) && len(members) < mostLanes {
			members = append(members, p.goroutine)
		}
	}
	for _, g := range members {
		for _, p := range critical[g] {
			if p.ns > shortest {
				all = append(all, stretch{p, true})
			}
		}
		for i := g.indexAt(q.start); q.owns(g) && i <= len(g.log); i++ {
			s := g.segment(i)
			start, end := max(s.start, q.start), min(cmp.Or(s.end, r.now), q.start+elapsed)
			isCovered := func(p part) bool { return p.end >= end && p.end-trace.Time(p.ns) <= start }
			if int64(end-start) > shortest && s.state != noState && !slices.ContainsFunc(critical[g], isCovered) {
				all = append(all, stretch{part: part{key{stack: r.whereIn(s), state: s.state}, amount{ns: int64(end - start)}, g, end}})
			}
		}
	}
	return all
}
