package exectrace

import (
	"cmp"
	"strings"

	"golang.org/x/exp/trace"

	"github.com/hone/hone/internal/model/wall"
)

// request is anything whose elapsed time is wanted: also a task, a benchmark's timed stretch, or main.
type request struct {
	unit  wall.Unit
	root  *goroutine
	start trace.Time
	// charged is the time up to which it has been walked, and earlier what that gave.
	charged trace.Time
	earlier map[key]amount
	// segments counts those of its goroutines since then, and index is its place among the open ones.
	segments, index int
	handler         string
	layers          int
	// begunAt is where a task began.
	begunAt *stack
	// members are the first few goroutines that were started for it.
	members           []*goroutine
	isOver, isWatched bool
}

// isWhole reports whether every goroutine works for it.
func (q *request) isWhole() bool { return !q.unit.IsRequest() }

// server is the state of a goroutine that serves one request after another.
type server struct {
	phase phase
	// readyAt is when the next request arrived, as far as is known, and answeredAt when the last of the response was written.
	readyAt, answeredAt trace.Time
}

type requests struct {
	open        []*request
	hasRequests bool
	tasks       map[trace.TaskID]*request
	whole       *request
	tallies     map[wall.Unit]*tally
	// unfinished counts the requests that began before the trace did.
	unfinished  int
	byGoroutine *handler
	// workers counts the goroutines of b.RunParallel, and mostWorkers is the most at a time.
	workers, mostWorkers int
	recent               recent
	walker
}

func newRequests() requests {
	all := requests{tasks: map[trace.TaskID]*request{}, tallies: map[wall.Unit]*tally{}, walker: walker{links: map[link]*link{}}}
	for _, unit := range []wall.Unit{wall.Request, wall.Task, wall.Operation, wall.Program, wall.Goroutines} {
		all.tallies[unit] = newTally()
	}
	all.byGoroutine = all.tallies[wall.Goroutines].handlerOf("")
	return all
}

func (r *reader) findsRequests() bool { return r.Unit != wall.Operation && !r.Tests }

func (r *reader) begin(unit wall.Unit, g *goroutine, start trace.Time) *request {
	q := &request{unit: unit, root: g, start: start, charged: start, index: len(r.open)}
	if r.open = append(r.open, q); unit.IsRequest() {
		g.owner = q
	} else {
		r.whole = q
	}
	return q
}

func (r *reader) drop(q *request) {
	last := r.open[len(r.open)-1]
	r.open[q.index], last.index, r.open = last, q.index, r.open[:len(r.open)-1]
	if q.isOver, q.members, q.earlier, q.root = true, nil, nil, nil; q == r.whole {
		r.whole = nil
	}
}

// end charges a request, whose last work was on a goroutine.
func (r *reader) end(q *request, last *goroutine, at trace.Time) {
	if h := r.tallies[q.unit].add(r, q, r.pathOf(q, last, at), at-q.start); q.unit == wall.Request {
		r.recent.match(interval{q.start, at, h})
	}
	r.drop(q)
	if q.unit.IsRequest() && !r.hasRequests {
		// Requests say more than main, unless main is what was asked about.
		if r.hasRequests = true; r.whole != nil && (r.Unit != wall.Program || q.unit == wall.Task) {
			r.drop(r.whole)
		}
	}
}

// served returns the request that a server's goroutine is in.
func (g *goroutine) served() *request {
	if q := g.worksFor(); q != nil && q.root == g && q.unit == wall.Request {
		return q
	}
	return nil
}

// starts is for a new goroutine. HTTP/2 and gRPC have one for each request.
func (r *reader) starts(g *goroutine) {
	const mostMembers = 24
	if g.first == parallelWorker {
		r.workers++
		r.mostWorkers = max(r.mostWorkers, r.workers)
	}
	if g.first == http1Connection {
		g.phase, g.readyAt = awaiting, r.now
	} else if r.findsRequests() && (inHTTP2(g.first) == "serverConn).runHandler" || strings.HasPrefix(g.first, grpcStream)) {
		r.begin(wall.Request, g, r.now)
	} else if q := g.creator.worksFor(); q != nil && !g.isRuntimes() {
		if g.first == "net/http.(*connReader).backgroundRead" {
			g.isIgnored = true
			r.watches(q)
		} else if g.owner = q; len(q.members) < mostMembers {
			q.members = append(q.members, g)
		}
	}
}

// watches is for the goroutine that looks out for the client's leaving. A request has one at most, so a second
// shows the next request, if the last needed no system call to end and this none to be read.
func (r *reader) watches(q *request) {
	if g := q.root; q.isWatched && g.served() == q {
		r.end(q, g, g.open.start)
		q = r.begin(wall.Request, g, g.open.start)
	}
	q.isWatched = true
}

func (r *reader) leaves(g *goroutine) {
	if g.first == parallelWorker {
		r.workers--
	}
	if q := g.served(); q != nil {
		r.end(q, g, cmp.Or(g.answeredAt, r.now))
	}
}

// wakes is for a goroutine whose wait ends now.
func (r *reader) wakes(g *goroutine) {
	if g.open.state == network && g.open.cause != connecting && g.worksFor() != nil {
		r.recent.match(interval{start: g.open.start, end: r.now})
	}
	isArrival := g.open.state == network || g.first == grpcWorker
	if isArrival && g.open.stack.phase == awaiting && g.served() == nil {
		g.phase, g.readyAt = awaiting, r.now
	}
}

// handedOn stands for the layers above a handler that runs on another goroutine, as under http.TimeoutHandler.
const handedOn = 1 << 10

// passes notes that a running goroutine was seen at a stack. That is what tells one request on a connection from the next.
func (r *reader) passes(g *goroutine, at *stack) {
	if at == r.empty {
		return
	} else if g.at = at; g.first == "" {
		g.first = at.root()
	}
	if q := r.whole; q != nil && at.isTracer && q.unit == wall.Program && (q.root == g || at.has("runtime/pprof.honeEnd") && !g.isRuntimes()) {
		r.end(q, g, r.now)
	}
	if r.findsRequests() && g.phase != notServing && (g.first == http1Connection || g.first == grpcWorker) {
		r.advance(g, at)
	}
	if q := g.served(); q != nil && at.phase == notServing {
		r.drop(q)
	} else if q != nil && at.layers > q.layers {
		q.handler, q.layers = at.handler, at.layers
	} else if q = g.worksFor(); at.layers > 0 && q != nil && q.unit == wall.Request && g != q.root && q.layers < handedOn+at.layers {
		q.handler, q.layers = at.handler, handedOn+at.layers
	}
}

func (r *reader) advance(g *goroutine, at *stack) {
	next, q := at.phase, g.served()
	switch next {
	case unclear, g.phase:
		return
	case notServing:
		// After a profile has been fetched, the connection may serve others.
		if g.phase, g.readyAt = next, 0; at.has("net/http/pprof.") {
			g.phase = handling
		}
		return
	}
	// A request that was sent ahead follows the last with no read in between.
	isOver := next == awaiting || next == answered || next == handling && g.phase == answering
	if q != nil && isOver {
		r.end(q, g, cmp.Or(g.answeredAt, r.now))
		q = nil
	}
	switch {
	case next == awaiting:
		g.readyAt = r.now
	case q != nil || next == answered:
	case g.phase == awaiting:
		r.begin(wall.Request, g, g.readyAt)
	case g.phase == unclear:
		r.unfinished++
	case next == handling:
		r.begin(wall.Request, g, g.open.start)
	}
	g.phase, g.answeredAt = next, 0
}

// takeTask follows the outermost tasks of package runtime/trace. One within a server's request only names it.
func (r *reader) takeTask(e *trace.Event, task trace.Task) {
	g := r.find(e.Goroutine())
	if g == nil || !r.findsRequests() {
		return
	}
	at := r.stackOf(e.Stack())
	if e.Kind() == trace.EventTaskEnd {
		if q := r.tasks[task.ID]; q != nil {
			delete(r.tasks, task.ID)
			r.end(q, g, r.now)
			g.taskEnd = r.now
		}
		return
	}
	r.passes(g, at)
	if q := g.worksFor(); q != nil && q.unit == wall.Request {
		const named = 1 << 20
		if q.layers < named {
			q.handler, q.layers = task.Type, named
		}
	} else if task.Parent == trace.NoTask || task.Parent == trace.BackgroundTask {
		q := r.begin(wall.Task, g, r.now)
		q.handler, q.begunAt, r.tasks[task.ID] = task.Type, at, q
	}
}

// timerCategory is that of the messages with which hone's agent marks a benchmark's timer.
const timerCategory = "hone"

func (r *reader) takeTimer(g *goroutine, message string) {
	switch q := r.whole; {
	case message == "reset":
		if r.tallies[wall.Operation] = newTally(); q != nil {
			r.drop(q)
		}
	case message == "start" && q == nil && g != nil:
		r.begin(wall.Operation, g, r.now)
	case message == "stop" && q != nil:
		r.end(q, q.root, r.now)
	}
}

// traceStarts follows main, if that began the trace. A flight recorder's is about what came later.
func (r *reader) traceStarts(g *goroutine, at *stack) {
	const mainGoroutine = 1
	if g != nil && g.id == mainGoroutine && r.whole == nil && r.Unit != wall.Operation && !at.has("runtime/trace.(*FlightRecorder)") {
		r.begin(wall.Program, g, r.now)
	}
}

// countForGoroutine keeps the figures for a trace in which no request can be told. A goroutine that waits
// for another is left out, as it may be idle, and the other's time counts already.
func (r *reader) countForGoroutine(g *goroutine, s *segment) {
	if s.cause != delegated && !s.stack.isIdle && s.stack != r.empty && s.start > r.began && !g.isRuntimes() {
		r.parts = r.parts[:0]
		r.charge(g, s, s.start, s.end, nil)
		r.byGoroutine.add(r.parts, nil)
	}
}

// choose returns the unit that says most.
func (r *reader) choose() wall.Unit {
	if q := r.whole; q != nil {
		r.end(q, q.root, r.now)
	}
	main := r.tallies[wall.Program]
	switch {
	case r.Unit == wall.Operation:
		return wall.Operation
	case r.Tests:
		return wall.Program
	// A program that hone ran may have a server inside it. If it is one, main only waits to be stopped.
	case r.tallies[wall.Request].count > 0 && (r.Unit != wall.Program || main.isMostlyIdle(r.guessed)):
		return wall.Request
	case r.tallies[wall.Task].count > 0:
		return wall.Task
	case !main.isMostlyIdle(0):
		return wall.Program
	}
	return wall.Goroutines
}
