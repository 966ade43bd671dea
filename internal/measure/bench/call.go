package bench

import (
	"errors"
	"fmt"
	"time"

	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/proc"
)

// A function that uses b.Loop is called once in a process for each CPU count, as go test calls it.
// Its rounds are stretches of that one loop or, where that would not do, each has a process of its own.

// errStopped means that the benchmark failed or skipped itself. The walker reports which.
var errStopped = errors.New("the benchmark stopped")

// caller runs the rounds of one benchmark at one CPU count.
type caller interface {
	round(order) (*event, error)
	// symbols says what the addresses in the rounds' stacks are.
	symbols() map[uint64]rawFrame
}

// inProcess runs rounds in a test binary that has reached the benchmark.
type inProcess struct {
	process *process
	ready   *event
	procs   int
	// firstLive and lastLive are the live heap after those stretches of a loop.
	firstLive, lastLive int64
	// stretch, if set, is the iteration count of the short stretches that follow the last round.
	stretch int64
}

func (c *inProcess) symbols() map[uint64]rawFrame { return c.process.frames }

func (c *inProcess) round(o order) (*event, error) {
	pid := c.process.cmd.Process.Pid
	before := proc.ThreadsOf(pid)
	o.procs = c.procs
	c.process.send(o)
	e, err := c.process.next()
	switch {
	case err != nil:
		return nil, err
	case e.Event != "round":
		// It has turned out to have sub-benchmarks.
		c.process.unread = e
		return nil, errStopped
	case e.Failed || e.Skipped:
		return nil, errStopped
	}
	e.queued = proc.ThreadsOf(pid).QueuedSince(before)
	if o.verb == "time" {
		if c.lastLive = e.Live; c.firstLive == 0 {
			c.firstLive = e.Live
		}
	}
	return e, nil
}

// accumulates reports whether the loop keeps what it allocates, so that a later stretch is not like an earlier one.
func (c *inProcess) accumulates() bool {
	const runtimesOwn = 128 << 10
	return c.lastLive-c.firstLive > runtimesOwn
}

// end lets a function that is held in b.Loop return, and gives what it timed and reported after its loop.
func (c *inProcess) end() (*event, error) {
	if !c.ready.Loops {
		return nil, nil
	}
	return c.round(order{verb: "end"})
}

// lastRound runs a round and ends the call.
func (c *inProcess) lastRound(o order) (*event, error) {
	e, err := c.round(o)
	if err != nil {
		return nil, err
	}
	if c.stretch > 0 {
		if e.stretches, err = c.round(order{verb: "stretches", n: c.stretch, rate: int64(stretchesTime)}); err != nil {
			return nil, err
		}
	}
	after, err := c.end()
	if after != nil {
		e.Elapsed, e.Allocs, e.Bytes = e.Elapsed+after.Elapsed, e.Allocs+after.Allocs, e.Bytes+after.Bytes
		e.Metrics, e.Processed = after.Metrics, after.Processed
	}
	return e, err
}

// warmUp prepares a fresh process for a round of n. Its heap has yet to be paged in, and
// RunParallel sizes its batches by the round before. A loop of a given count gets just that count.
func (c *inProcess) warmUp(n int64, countIsGiven bool) (err error) {
	if c.ready.Loops && !countIsGiven || !c.ready.Loops && n >= 8 {
		_, err = c.round(order{verb: "time", n: max(n/4, 1)})
	}
	return err
}

// ownProcesses starts the test binary for each round.
type ownProcesses struct {
	job    *job
	suite  *suite
	binary Binary
	name   string
	procs  int
	// stretch is as in inProcess.
	stretch int64

	frames map[uint64]rawFrame
	// entry is the function's address in the first process.
	entry uint64
}

func (j *job) ownProcesses(s *suite, binary Binary, name string, procs int) *ownProcesses {
	return &ownProcesses{job: j, suite: s, binary: binary, name: name, procs: procs, frames: map[uint64]rawFrame{}}
}

func (c *ownProcesses) symbols() map[uint64]rawFrame { return c.frames }

func (c *ownProcesses) round(o order) (e *event, err error) {
	began := time.Now()
	err = c.reach(o.n, func(in *inProcess) (err error) {
		in.stretch = c.stretch
		if e, err = in.lastRound(o); err == nil {
			c.rebase(e, in.ready.Entry)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	e.Wall = time.Since(began)
	return e, nil
}

// rebase gives addresses as the first process had them, since the system may load each elsewhere.
func (c *ownProcesses) rebase(e *event, entry uint64) {
	if c.entry == 0 {
		c.entry = entry
	}
	shift := c.entry - entry
	for _, frame := range e.Frames {
		frame.PC, frame.Entry = frame.PC+shift, frame.Entry+shift
		c.frames[frame.PC] = frame
	}
	for _, stack := range e.Stacks {
		for i := range stack.PCs {
			stack.PCs[i] += shift
		}
	}
}

// reach takes a fresh process to the benchmark, and warms it up for rounds of n.
func (c *ownProcesses) reach(n int64, use func(*inProcess) error) error {
	used := false
	failed, err := c.job.visit(c.suite, c.binary, run.ExactPattern(c.name), c.procs, func(in *inProcess) error {
		if in.ready.Name != c.name {
			return nil
		}
		err := in.warmUp(n, c.job.Iterations > 0)
		if err == nil {
			err = use(in)
		}
		used = err == nil
		return err
	})
	switch {
	case err != nil:
		return err
	case len(failed) > 0:
		return &FailedError{failed[0]}
	case !used:
		target := c.suite.target(c.name, run.StatusFailed)
		target.Output = "It ran before, but not this time. Its name may change from run to run."
		return &FailedError{target}
	}
	return nil
}

// FailedError is a benchmark that failed in a process that was started for it.
type FailedError struct{ Target run.Target }

func (e *FailedError) Error() string {
	return fmt.Sprintf("%s failed:\n%s", e.Target.Name, e.Target.Output)
}

// visit walks the benchmarks that match, at one CPU count or with 0 at each, and returns those that failed.
func (j *job) visit(s *suite, binary Binary, pattern string, procs int, use func(*inProcess) error) (failed []run.Target, err error) {
	return j.follow(s, &walker{binary: binary, pattern: pattern, procs: procs, measure: use})
}

// follow completes a walker, runs it, and returns the benchmarks that failed.
func (j *job) follow(s *suite, w *walker) (failed []run.Target, err error) {
	w.pkg, w.timeout, w.entered = s.pkg.Path(), j.Timeout, func(string, bool) {}
	w.unmeasured = func(name, status, output string) {
		if status != run.StatusSkipped {
			target := s.target(name, status)
			target.Output = output
			failed = append(failed, target)
		}
	}
	err = w.walk(j.ctx)
	return failed, err
}
