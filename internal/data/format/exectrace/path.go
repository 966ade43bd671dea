package exectrace

import (
	"golang.org/x/exp/trace"

	"github.com/hone/hone/internal/model/wall"
)

// link is a wait that leads to another goroutine, and the waits that led to it. Equal ones are one.
type link struct {
	outer  *link
	stack  *stack
	marker string
	depth  int
}

// key is what tells one sample from another.
type key struct {
	via           *link
	stack         *stack
	state, holder state
	test          *test
}

type amount struct{ ns, waits, samples int64 }

func (a *amount) add(other amount) {
	a.ns, a.waits, a.samples = a.ns+other.ns, a.waits+other.waits, a.samples+other.samples
}

// part is a piece of a critical path. One that only carries a CPU sample has no goroutine.
type part struct {
	key
	amount
	goroutine *goroutine
	end       trace.Time
}

type walker struct {
	links map[link]*link
	parts []part
	// guessed is the time for which a wait had not ended, so that it was not known whom it was for.
	guessed trace.Time
}

// mostLinks bounds a stack that goes through many goroutines. The innermost replaces those before it.
const mostLinks = 3

func (w *walker) link(outer *link, at *stack, marker string) *link {
	l := link{outer, at, marker, 1}
	if outer != nil && outer.depth >= mostLinks && marker == wall.WaitsFor {
		return outer
	} else if outer != nil {
		l.depth += outer.depth
	}
	if w.links[l] == nil {
		w.links[l] = new(l)
	}
	return w.links[l]
}

// pathOf returns the critical path of a request since it was last charged, the latest part first. It is good until the next.
func (r *reader) pathOf(q *request, last *goroutine, to trace.Time) []part {
	r.parts = r.parts[:0]
	from := q.charged
	if last != q.root && last.owner != q && !q.isWhole() {
		// A task that a worker ends was in its queue until that had ended the one before.
		from = max(from, last.taskEnd)
	}
	reached, _ := r.walk(q, last, from, to, nil)
	if rest := (key{via: r.link(nil, r.empty, wall.Behind), stack: r.empty, state: channel}); reached > q.charged {
		if q.begunAt != nil {
			rest.via, rest.stack = r.link(nil, q.begunAt, wall.Behind), r.between(last.at, r.empty)
			if did := r.activitiesOf(last, last.at, &segment{start: q.charged, cause: queued}); did != nil && last != q.root {
				rest.stack, rest.holder = did.ahead[0].stack, did.ahead[0].state
			}
		}
		r.parts = append(r.parts, part{rest, amount{ns: int64(reached - q.charged), waits: 1}, q.root, reached})
	}
	return r.parts
}

// chargeSoFar lets the logs be dropped under a request that goes on for long.
func (r *reader) chargeSoFar(q *request) {
	if q.earlier == nil {
		q.earlier = map[key]amount{}
	}
	for _, p := range r.pathOf(q, q.root, r.now) {
		sum := q.earlier[p.key]
		sum.add(p.amount)
		q.earlier[p.key] = sum
	}
	q.charged, q.segments = r.now, 0
}

// walk goes back through a goroutine's log, and into those that it waited for. It stops early where the
// goroutine was started or woken by one that is waiting further out, and then returns that.
func (r *reader) walk(q *request, g *goroutine, from, to trace.Time, via *link) (reached trace.Time, by *goroutine) {
	g.isOnPath = true
	defer func() { g.isOnPath = false }()
	for i := g.indexAt(to); to > from && i >= 0; i-- {
		s := g.segment(i)
		if s.start >= to || s.state == noState {
			continue
		}
		other := s.waker
		if isOpen := s == &g.open && s.cause == delegated; isOpen && r.Tests && s.stack.waitsForTests() {
			other = r.awaitedTest(g)
		} else if isOpen && (via == nil || r.Tests && g.runsTest()) {
			other = r.lastActive(q, g.test)
			if q.isWhole() {
				r.guessed += to - max(s.start, from)
			}
		} else if to != s.end {
			other = nil
		}
		switch {
		case other != nil && other.isOnPath && (s.cause == delegated || s.cause == queued):
			return to, other
		case other != nil && s.cause == remote:
			to = r.chargeReply(g, s, other, max(s.start, from), via)
		case other != nil && q.follows(s, other):
			floor := s.start
			if q.owns(other) {
				floor = s.since
			}
			if to, by = r.walk(q, other, max(floor, from), to, r.link(via, s.stack, wall.WaitsFor)); by != nil && by != g {
				return to, by
			} else if to <= s.start {
				i = g.indexAt(to) + 1
				continue
			} else if other.creator == nil && other.born == to {
				// Only a timer starts a goroutine from none.
				s = &segment{start: s.start, stack: s.stack, state: sleep}
			}
		}
		r.charge(g, s, max(s.start, from), to, via)
		to = max(s.start, from)
	}
	switch creator := g.creator; {
	case to <= from || to != g.born || creator == nil:
		return to, nil
	case creator.isOnPath:
		return to, creator
	case q.owns(creator) || creator.worksFor() == nil:
		return r.walk(q, creator, from, to, via)
	}
	return to, nil
}

func (q *request) owns(g *goroutine) bool { return q.isWhole() || g.owner == q || g == q.root }

// follows reports whether the time of a wait is that of the goroutine which ended it.
func (q *request) follows(s *segment, waker *goroutine) bool {
	if s.cause == queued {
		// A queue for the request's own computation is that computation.
		return q.owns(waker) && s.more != nil && (s.more.ahead[0].state == running || s.more.ahead[0].state == runnable)
	}
	return s.cause == delegated && (q.owns(waker) || waker.worksFor() == nil)
}

// lastActive guesses whom a request waits for, while it still does.
func (r *reader) lastActive(q *request, within *test) (last *goroutine) {
	for _, g := range r.live {
		if g.open.cause == delegated || !q.owns(g) || g.isIgnored || g.isRuntimes() || g.at.isIdle || g.at == r.empty || g.test.function() != within.function() {
			continue
		} else if last == nil || g.open.start > last.open.start || g.open.start == last.open.start && g.id < last.id {
			last = g
		}
	}
	return last
}

// chargeReply is for the end of a remote wait: once the reply had come, its reader had to get a core, and run.
func (r *reader) chargeReply(g *goroutine, wait *segment, replier *goroutine, from trace.Time, via *link) (reached trace.Time) {
	const mostSegments = 8
	to := wait.end
	last := replier.indexAt(to)
	for i := last; i >= max(last-mostSegments, 0) && to > from; i-- {
		s := replier.segment(i)
		if s.state != running && s.state != runnable && s.state != syscall && s.state != collector {
			break
		} else if start := max(s.start, from); start < to {
			r.parts = append(r.parts, part{key{via: via, stack: wait.stack, state: s.state, test: g.test}, amount{ns: int64(to - start)}, g, to})
			to = start
		}
	}
	return to
}

// charge adds some of a segment to the path, as it is.
func (r *reader) charge(g *goroutine, s *segment, from, to trace.Time, via *link) {
	p := part{key{via: via, stack: r.whereIn(s), state: s.state, test: g.test}, amount{ns: int64(to - from)}, g, to}
	if s.state != running && s.state != runnable && !s.goesOn {
		p.waits = 1
	}
	switch s.cause {
	case connecting:
		p.via, p.stack = r.link(via, s.stack, wall.Connecting), r.empty
	case paused:
		p.via, p.stack = r.link(via, s.stack, wall.Paused), r.empty
	case queued, pooled:
		p.via, p.stack = r.link(via, s.stack, wall.Behind), r.empty
	case locked:
		p.via, p.stack = r.link(via, s.stack, wall.HeldBy), r.empty
	}
	if s.more != nil {
		whole := p.ns
		for i := len(s.more.ahead) - 1; i >= 0; i-- {
			if p.stack, p.holder = s.more.ahead[i].stack, s.more.ahead[i].state; i > 0 {
				ns := int64(float64(whole) * s.more.ahead[i].share)
				r.parts = append(r.parts, part{p.key, amount{ns: ns}, g, p.end})
				p.ns, p.end = p.ns-ns, p.end-trace.Time(ns)
			}
		}
		for _, at := range s.more.samples {
			r.parts = append(r.parts, part{key: key{via: via, stack: at, state: running, test: g.test}, amount: amount{samples: 1}})
		}
	}
	r.parts = append(r.parts, p)
}
