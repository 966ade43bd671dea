package exectrace

import (
	"slices"

	"golang.org/x/exp/trace"
)

// The logs are cut at each checkpoint, and these say how many segments lie between two. Main needs the logs of
// all goroutines, and each cut makes it guess, so for main they are rarer.
const usualEpoch, wholeEpoch = 10_000, 200_000

// A request keeps up to mostOwn segments before it is charged in pieces. A goroutine that works for
// none keeps fewestKept however old they are, since a request may be waiting for it.
const mostOwn, fewestKept = 4096, 48

func (r *reader) nextCheckpoint() int {
	switch {
	case r.epoch > 0:
		return r.segments + r.epoch
	case r.whole != nil:
		return r.segments + max(wholeEpoch, len(r.live))
	}
	return r.segments + max(usualEpoch, 4*len(r.live))
}

// checkpoint forgets what ended before the last one, unless a request still needs it.
func (r *reader) checkpoint() {
	for _, q := range r.open {
		if q.isWhole() && q.charged < r.checked || q.segments > mostOwn {
			r.chargeSoFar(q)
		}
	}
	r.dead = slices.DeleteFunc(r.dead, func(g *goroutine) bool {
		r.forget(g, 0)
		if len(g.log) > 0 {
			return false
		}
		if cap(g.log) <= usualLog && len(r.spareLogs) < usualEpoch {
			r.spareLogs = append(r.spareLogs, g.log)
		}
		g.log = nil
		return true
	})
	for _, g := range r.live {
		r.forget(g, fewestKept)
	}
	r.checked = r.now
}

// usualLog is the most room in a log that is used again.
const usualLog = 32

func (r *reader) forget(g *goroutine, kept int) {
	before := r.checked
	if q := g.worksFor(); q != nil {
		before = min(before, q.charged)
	} else {
		g.owner = nil
	}
	if g.born < before {
		g.creator = nil
	}
	g.log = slices.Delete(g.log, 0, max(min(g.indexAt(before), len(g.log)-kept), 0))
	if cap(g.log) > 8*max(len(g.log), fewestKept) {
		g.log = slices.Clone(g.log)
	}
}

// find is a look-up in live, which most events need.
func (r *reader) find(id trace.GoID) *goroutine {
	slot := &r.found[uint64(id)%uint64(len(r.found))]
	if g := *slot; id == trace.NoGoroutine {
		return nil
	} else if g == nil || g.id != id {
		*slot = r.live[id]
	}
	return *slot
}

func (r *reader) remove(g *goroutine) {
	delete(r.live, g.id)
	if r.found[uint64(g.id)%uint64(len(r.found))] = nil; !g.isIgnored {
		r.dead = append(r.dead, g)
	} else {
		r.spare = g
	}
}
