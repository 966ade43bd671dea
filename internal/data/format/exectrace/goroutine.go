package exectrace

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"golang.org/x/exp/trace"

	"github.com/hone/hone/internal/model/wall"
)

type state uint8

const (
	noState state = iota
	running
	runnable
	network
	syscall
	lock
	channel
	sleep
	collector
)

var stateNames = [...]wall.State{"", wall.Running, wall.Runnable, wall.Network, wall.Syscall, wall.Lock, wall.Channel, wall.Sleep, wall.Collector}

// cause says more of a wait than its state does.
type cause uint8

const (
	plain cause = iota
	// delegated is a wait for the work of another goroutine.
	delegated
	locked
	// queued is a wait for something that others have, and pooled is one for a connection of an http.Transport.
	queued
	pooled
	connecting
	// remote is a wait for a library's goroutine that reads the network.
	remote
	paused
)

// segment is a stretch of a goroutine in one state.
type segment struct {
	start, end trace.Time
	// stack is where it waits. For one that runs, it is where it was last seen, and until where it stopped.
	stack, until *stack
	waker        *goroutine
	more         *detail
	// since is when a run of delegated waits began, with next to no work between them.
	since trace.Time
	state state
	cause cause
	// goesOn is set if the next wait only continues this one. The last part counts, as a path may miss the first.
	goesOn bool
}

// detail is what few segments have.
type detail struct {
	// ahead is what those who had the lock or the resource were doing, the most first.
	ahead []activity
	// samples are those of the CPU profiler.
	samples []*stack
}

type activity struct {
	stack *stack
	state state
	share float64
}

func (d *detail) withSample(at *stack) *detail {
	d = cmp.Or(d, &detail{})
	d.samples = append(d.samples, at)
	return d
}

type goroutine struct {
	id      trace.GoID
	first   string
	born    trace.Time
	creator *goroutine
	log     []segment
	open    segment
	// at is where it was last seen.
	at *stack

	// owner is the request that it serves, or for which it was started.
	owner *request
	server
	// test is the one that it runs, or that started it.
	test *test
	// isTimers is set if a timer started it, or its creator. Whose timer that was is not known.
	isTimers bool

	// assists counts the collector's ranges that it is in, and pausesBefore is the reader's pauses when it became runnable.
	assists      int
	pausesBefore trace.Time
	// worked is its time apart from delegated waits and waits for a core. The others are readings of that clock, and their times.
	worked, workedAtWait, workedAtReply trace.Time
	lastWait                            struct{ since, length trace.Time }
	repliedAt, repliedBefore, taskEnd   trace.Time

	// isIgnored is set for one that no request ever waits for.
	hasDialled, isOnPath, isIgnored bool
}

// indexAt finds the first segment that ends at a time or after it. len(g.log) stands for the open one.
func (g *goroutine) indexAt(t trace.Time) int {
	return sort.Search(len(g.log), func(i int) bool { return g.log[i].end >= t })
}

func (g *goroutine) segment(i int) *segment {
	if i == len(g.log) {
		return &g.open
	}
	return &g.log[i]
}

func (g *goroutine) worksFor() *request {
	if g == nil || g.owner == nil || g.owner.isOver {
		return nil
	}
	return g.owner
}

func (g *goroutine) isRuntimes() bool {
	return strings.HasPrefix(g.first, "runtime.") && g.first != "runtime.main"
}

func (r *reader) transition(e *trace.Event, change *trace.StateTransition) {
	from, to := change.Goroutine()
	id := change.Resource.Goroutine()
	g := r.find(id)
	switch {
	case g == nil:
		r.appear(e, change)
	case g.isIgnored:
		if to == trace.GoNotExist {
			r.remove(g)
		}
	case from == to:
		// Each part of a trace says again what every goroutine is doing, and may be the first to say where.
		if at := r.stackOf(change.Stack); g.at == r.empty && at != r.empty {
			r.place(g, at, to)
		}
	case to == trace.GoRunning && g.assists > 0:
		r.enter(g, collector, g.at)
	case to == trace.GoRunning:
		r.enter(g, running, g.at)
	case from == trace.GoWaiting:
		r.wake(g, r.find(e.Goroutine()), e)
	case to == trace.GoNotExist:
		r.enter(g, noState, r.empty)
		r.leaves(g)
		r.remove(g)
	case from == trace.GoSyscall:
		r.enter(g, runnable, g.at)
	default:
		r.stop(g, to, change.Reason, r.stackOf(change.Stack))
	}
}

// appear adds a goroutine that is new, or that was there when the trace began.
func (r *reader) appear(e *trace.Event, change *trace.StateTransition) {
	from, to := change.Goroutine()
	at := r.stackOf(change.Stack)
	g := r.spare
	if r.spare = nil; g == nil {
		g = new(goroutine)
	}
	*g = goroutine{id: change.Resource.Goroutine(), at: r.empty, born: r.began, pausesBefore: r.pausedSoFar()}
	g.open = segment{start: r.began, stack: at, state: channel, cause: delegated, since: r.began}
	r.live[g.id] = g
	if s := map[trace.GoState]state{trace.GoRunning: running, trace.GoRunnable: runnable, trace.GoSyscall: syscall}[to]; s != noState {
		g.open.state, g.open.cause = s, plain
	}
	if from != trace.GoNotExist {
		r.place(g, at, to)
		return
	}
	g.born, g.open.start, g.open.since, g.first, g.at, g.creator = r.now, r.now, r.now, at.root(), at, r.find(e.Goroutine())
	if creator := g.creator; creator != nil && creator.isIgnored {
		g.creator = nil
	} else if creator != nil {
		from := r.stackOf(e.Stack())
		r.passes(creator, from)
		if !g.isRuntimes() {
			g.test, g.isTimers = creator.test, creator.isTimers
		}
		creator.hasDialled = creator.hasDialled || from.isDial
	} else {
		g.isTimers = true
	}
	r.starts(g)
}

// place says where a goroutine is that began before the trace did.
func (r *reader) place(g *goroutine, at *stack, is trace.GoState) {
	g.at, g.first, g.open.stack = at, at.root(), at
	if is != trace.GoWaiting {
		return
	} else if at.has("internal/poll.(*pollDesc).wait") {
		g.open.state, g.open.cause = network, plain
	} else if at.has("time.Sleep") {
		g.open.state, g.open.cause = sleep, plain
	}
}

// enter ends a goroutine's open segment, and opens one at a stack.
func (r *reader) enter(g *goroutine, s state, at *stack) {
	ended := &g.open
	if ended.state == running {
		ended.until = at
	} else if pause := min(r.pausedSoFar()-g.pausesBefore, r.now-ended.start); ended.state == runnable && pause > 0 {
		r.log(g, &segment{start: ended.start, end: ended.start + pause, stack: ended.stack, state: collector, cause: paused})
		ended.start += pause
	}
	ended.end = r.now
	r.log(g, ended)
	g.open, g.pausesBefore = segment{start: r.now, stack: at, state: s}, r.pausedSoFar()
}

func (r *reader) log(g *goroutine, s *segment) {
	length := s.end - s.start
	if s.cause != delegated && s.state != runnable {
		g.worked += length
	}
	if s.state == running || s.state == collector && s.cause == plain && s.waker == nil {
		r.busy += length
	}
	if s.state == syscall && g.phase == answering {
		g.answeredAt = s.end
	}
	if r.segments++; g.owner != nil {
		g.owner.segments++
	}
	if last := len(r.spareLogs) - 1; g.log == nil && last >= 0 {
		g.log, r.spareLogs = r.spareLogs[last], r.spareLogs[:last]
	}
	g.log = append(g.log, *s)
	if !r.hasRequests && r.findsRequests() {
		r.countForGoroutine(g, s)
	}
}

// brief is work that is no more than passing a result on.
const brief = trace.Time(200 * time.Microsecond)

// stop is for a goroutine that was running.
func (r *reader) stop(g *goroutine, to trace.GoState, reason string, at *stack) {
	const mostBetween = 8
	isRepeat := at == g.at
	r.passes(g, at)
	s, why := channel, delegated
	switch {
	case to == trace.GoRunnable || reason == "preempted" && !r.isCollecting:
		// It was stopped in the midst of its work, so this is a sample of that.
		s, why, g.open.stack = runnable, plain, at
	case to == trace.GoSyscall:
		s, why = syscall, plain
	case reason == "network":
		s, why = network, plain
	case reason == "sleep":
		s, why = sleep, plain
	case at.isCollector || reason == "preempted" || strings.Contains(reason, "GC"):
		s, why = collector, plain
	case at.waitsAs == locked:
		s, why = lock, locked
	case at.waitsAs == remote || at.waitsAs == connecting:
		s, why = network, at.waitsAs
	case at.waitsAs != plain:
		why = at.waitsAs
	case reason == "chan send":
		why = queued
	}
	r.enter(g, s, at)
	if g.open.cause = why; r.Tests && (s == syscall || s == network) {
		r.callsSystem(g, at)
	}
	for i := len(g.log) - 1; isRepeat && (why == remote || why == locked) && i >= max(len(g.log)-mostBetween, 0); i-- {
		if before := &g.log[i]; before.cause == why {
			before.goesOn = true
			break
		}
	}
	if g.open.since = r.now; why == delegated && g.lastWait.length > 0 && g.worked-g.workedAtWait < max(brief, g.lastWait.length/20) {
		g.open.since = g.lastWait.since
	}
}

// wake ends a wait. Only now is it known what that was for. waker is nil for a timer or the network.
func (r *reader) wake(g, waker *goroutine, e *trace.Event) {
	wait, from := &g.open, r.empty
	if waker != nil && waker.isIgnored {
		waker = nil
	} else if waker != nil {
		from = r.stackOf(e.Stack())
		r.passes(waker, from)
	}
	if wait.waker = waker; wait.cause == delegated && waker != nil {
		mine, theirs := g.worksFor(), waker.worksFor()
		if from.isReceive || mine != nil && theirs != nil && mine != theirs {
			wait.cause = queued
		} else if mine != nil && theirs == nil {
			r.splitOffQueue(g, waker)
		}
	}
	switch {
	case wait.cause == pooled && g.hasDialled:
		wait.state, wait.cause = network, connecting
	case wait.cause == pooled && waker != nil && from.isDial:
		// A connection was closed, which made room for a new one.
		r.split(g, waker.born, pooled)
		wait.state, wait.cause = network, connecting
	case waker == nil && wait.cause == delegated:
		wait.state, wait.cause = sleep, plain
	case waker != nil && (wait.cause == locked || wait.cause == queued):
		wait.more = r.activitiesOf(waker, from, wait)
	case wait.cause == delegated:
		g.lastWait.since, g.lastWait.length, g.workedAtWait = wait.since, r.now-wait.start, g.worked
	}
	if wait.state != collector && wait.state != runnable && wait.cause != locked {
		g.hasDialled = false
	}
	if r.Tests {
		r.wakesInTest(g, from)
	}
	r.wakes(g)
	r.enter(g, runnable, g.at)
}

// split logs the first part of an open wait as one of another cause, if there is such a part.
func (r *reader) split(g *goroutine, at trace.Time, why cause) (first *segment) {
	if at <= g.open.start {
		return nil
	}
	r.log(g, &segment{start: g.open.start, end: at, stack: g.open.stack, state: channel, cause: why})
	g.open.start, g.open.since = at, at
	return &g.log[len(g.log)-1]
}

// splitOffQueue is for a reply from a worker that all requests share. Until its reply before, it worked for another.
func (r *reader) splitOffQueue(g, worker *goroutine) {
	// Replies in one burst are those to one batch.
	if worked := worker.worked + r.now - worker.open.start; worked-worker.workedAtReply >= brief/4 {
		worker.repliedBefore, worker.workedAtReply = worker.repliedAt, worked
	} else {
		worker.workedAtReply = worked
	}
	worker.repliedAt = r.now
	if queue := r.split(g, worker.repliedBefore, queued); queue != nil {
		queue.more = r.activitiesOf(worker, worker.at, queue)
	}
}

// activitiesOf says what a holder did during a wait. For the time in which it waited its own turn,
// it passes on what it was told, so that no walk has to go down the whole queue.
func (r *reader) activitiesOf(holder *goroutine, at *stack, wait *segment) *detail {
	const mostSegments, mostKept = 32, 3
	found := make([]activity, 0, mostKept+1)
	add := func(at *stack, s state, ns float64) {
		if i := slices.IndexFunc(found, func(a activity) bool { return a.stack == at && a.state == s }); i >= 0 {
			found[i].share += ns
		} else {
			found = append(found, activity{at, s, ns})
		}
	}
	from := wait.start
	if q := holder.worksFor(); q != nil {
		from = max(from, q.start)
	}
	add(r.between(holder.open.stack, at), running, float64(r.now-max(holder.open.start, from)))
	for i := len(holder.log) - 1; i >= max(len(holder.log)-mostSegments, 0) && holder.log[i].end > from; i-- {
		s := &holder.log[i]
		if s.cause == wait.cause && s.more != nil {
			for _, a := range s.more.ahead {
				add(a.stack, a.state, a.share*float64(s.end-max(s.start, wait.start)))
			}
			break
		}
		add(r.whereIn(s), s.state, float64(s.end-max(s.start, from)))
	}
	slices.SortStableFunc(found, func(a, b activity) int { return cmp.Compare(b.share, a.share) })
	found = found[:min(len(found), mostKept)]
	total := 0.0
	for _, a := range found {
		total += a.share
	}
	if total <= 0 {
		return nil
	}
	for i := range found {
		found[i].share /= total
	}
	return &detail{ahead: found}
}

// whereIn is the best stack that is known for a segment.
func (r *reader) whereIn(s *segment) *stack {
	switch {
	case s.state != running:
		return s.stack
	case s.more != nil:
		return s.more.samples[0]
	}
	return r.between(s.stack, cmp.Or(s.until, s.stack))
}
