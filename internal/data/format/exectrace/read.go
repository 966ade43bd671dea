// Package exectrace reads an execution trace as a stream, and makes a profile of elapsed time.
//
// It keeps a short log of what each goroutine did. When a request ends, it walks back through those
// logs along the critical path. docs/latency.md gives the method.
package exectrace

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/exp/trace"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/model/wall"
)

// The versions of the format that can be read. Before the oldest, traces lack the system calls that tell requests apart.
const oldest, newest = 22, 26

// Options say how to read a trace.
type Options struct {
	// Limit is the most bytes to read. A longer trace is cut there.
	Limit int64
	// Unit is wall.Program or wall.Operation for a trace that hone took of one. Otherwise it is told from the trace.
	Unit wall.Unit
	// Tests is set for a test binary with hone's agent. Its requests and tasks are then only parts of the tests.
	Tests bool
	// epoch, if set, is how many segments lie between checkpoints.
	epoch int
}

// Is reports whether a file that starts with head is an execution trace.
func Is(head []byte) bool {
	return bytes.HasPrefix(head, []byte("go 1.")) && bytes.Contains(head[:min(len(head), 16)], []byte(" trace\x00"))
}

// Read returns the wall profile of a trace. One that is cut short or damaged gives what came before, with a warning.
func Read(from io.Reader, options Options) (*profile.Profile, error) {
	limited := &io.LimitedReader{R: from, N: options.Limit}
	content := bufio.NewReaderSize(limited, 64<<10)
	head, _ := content.Peek(16)
	var version int
	switch _, err := fmt.Sscanf(string(head), "go 1.%d trace", &version); {
	case err != nil || !Is(head):
		return nil, errors.New("it is not an execution trace")
	case version > newest:
		return nil, fmt.Errorf("it is an execution trace in the format of Go 1.%d, and this hone knows those up to Go 1.%d's; upgrade hone, or open it with that release's go tool trace", version, newest)
	case version < oldest:
		return nil, fmt.Errorf("it is an execution trace from before Go 1.%d, which hone does not read; open it with go tool trace", oldest)
	}
	r := newReader(options)
	err := r.readAll(content)
	var loss string
	switch {
	case limited.N <= 0:
		loss = "was cut at " + units.Bytes(float64(options.Limit))
	case errors.Is(err, io.ErrUnexpectedEOF), err != nil && content.Buffered() == 0:
		loss = "is cut short"
	case err != nil:
		cause, _, _ := strings.Cut(err.Error(), "\n")
		loss = fmt.Sprintf("is damaged (%.100s)", cause)
	}
	if r.segments == 0 && loss == "" {
		return nil, errors.New("the execution trace has no events")
	} else if r.segments == 0 {
		return nil, fmt.Errorf("the execution trace %s within its first part, of about a second, and only whole parts can be read", loss)
	}
	p := r.finish()
	if loss != "" {
		p.Warnings = append(p.Warnings, fmt.Sprintf("The execution trace %s, so only its first %s count.", loss, units.Duration(float64(r.now-r.began))))
	}
	return p, nil
}

// reader holds the state of the traced process at one moment.
type reader struct {
	Options
	stacks
	began, now trace.Time
	wallClock  int64

	live map[trace.GoID]*goroutine
	// found caches live, and the spares are for use again.
	found     [1024]*goroutine
	spare     *goroutine
	spareLogs [][]segment
	// dead are those whose logs a walk may still need.
	dead     []*goroutine
	segments int
	// checked is the time of the last checkpoint.
	checked trace.Time

	procs, collections int
	busy               trace.Time
	isCollecting       bool
	// pauses is how long the collector has stopped the world, apart from a pause that began at pausedAt.
	pauses, pausedAt trace.Time
	// dumping is how long hone's heap dumps have stopped the world. The clock stands still for those, or they would pass for a wait for a core.
	dumping   trace.Time
	isDumping bool

	requests
	tests
}

func newReader(options Options) *reader {
	return &reader{Options: options, stacks: newStacks(), live: map[trace.GoID]*goroutine{}, requests: newRequests()}
}

func (r *reader) readAll(content io.Reader) (err error) {
	full, empty := decodeAhead(content)
	next := r.nextCheckpoint()
	for b := range full {
		if err == nil {
			err = guarded(func() error {
				for i := range b.events {
					if r.take(&b.events[i], b); r.segments >= next {
						r.checkpoint()
						next = r.nextCheckpoint()
					}
				}
				return b.err
			})
		}
		empty <- b
	}
	if err == io.EOF { //nolint:errorlint // wrapped, it is a part that ends too soon
		return nil
	}
	return err
}

func (r *reader) take(e *trace.Event, from *batch) {
	if r.isDumping {
		r.dumping = e.Time() - r.now
	}
	if r.now = e.Time() - r.dumping; r.began == 0 {
		r.began = r.now
	}
	switch e.Kind() {
	case trace.EventStateTransition:
		if change := e.StateTransition(); change.Resource.Kind == trace.ResourceGoroutine {
			r.transition(e, &change)
		}
	case trace.EventSync:
		r.forgetHandles()
		if clock := e.Sync().ClockSnapshot; clock != nil && r.wallClock == 0 {
			r.wallClock = clock.Wall.UnixNano()
		}
	case trace.EventMetric:
		if m := e.Metric(); m.Name == "/sched/gomaxprocs:threads" {
			r.procs = int(m.Value.Uint64())
		}
	case trace.EventStackSample:
		if g := r.find(e.Goroutine()); g != nil && g.open.state == running {
			g.open.more = g.open.more.withSample(r.stackOf(e.Stack()))
		}
	case trace.EventRangeBegin, trace.EventRangeActive, trace.EventRangeEnd:
		r.takeRange(e)
	case trace.EventTaskBegin, trace.EventTaskEnd:
		r.takeTask(e, from.tasks[from.taken])
		from.taken++
	case trace.EventLog:
		if log := e.Log(); log.Category == timerCategory && r.Unit == wall.Operation {
			r.takeTimer(r.find(e.Goroutine()), log.Message)
		} else if log.Category == testCategory && r.Tests {
			r.testBegins(r.find(e.Goroutine()), log.Message)
		}
	}
}

// takeRange follows the collector: its cycles, its pauses, and the work that it makes a goroutine do.
func (r *reader) takeRange(e *trace.Event) {
	name, begins, g := e.Range().Name, e.Kind() != trace.EventRangeEnd, r.find(e.Goroutine())
	switch {
	case name == "GC concurrent mark phase":
		if r.isCollecting = begins; e.Kind() == trace.EventRangeBegin {
			r.collections++
		}
		return
	case name == "stop-the-world (start trace)" && begins:
		r.traceStarts(g, r.stackOf(e.Stack()))
		return
	case name == "stop-the-world (write heap dump)":
		r.isDumping = e.Kind() == trace.EventRangeBegin && r.stackOf(e.Stack()).has("runtime/pprof.hone")
		return
	case strings.HasPrefix(name, "stop-the-world (GC"):
		if r.pauses, r.pausedAt = r.pausedSoFar(), 0; begins {
			r.pausedAt = r.now
		}
	case !strings.HasPrefix(name, "GC ") || e.Kind() == trace.EventRangeActive:
		return
	}
	if g == nil || g.open.state != running && g.open.state != collector {
		return
	}
	if begins {
		if g.assists++; g.assists == 1 {
			at := r.stackOf(e.Stack())
			r.passes(g, at)
			r.enter(g, collector, at)
		}
	} else if g.assists > 0 {
		if g.assists--; g.assists == 0 {
			r.enter(g, running, g.at)
		}
	}
}

func (r *reader) pausedSoFar() trace.Time {
	if r.pausedAt == 0 {
		return r.pauses
	}
	return r.pauses + r.now - r.pausedAt
}
