package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/sys/proc"
)

// event is a message from the agent.
type event struct {
	// Event is "enter", "ready", "round" or "leave".
	Event, Name, Output string
	Failed, Skipped     bool
	Procs               []int
	// File, Line and Entry are where the benchmark's function begins.
	File  string
	Line  int
	Entry uint64
	// Loops is set if the function is held in b.Loop, before its first iteration. Live is the heap after a stretch of that loop.
	Loops bool
	Live  int64
	// Dumped is the live heap as it was dumped, and Pause how long that took.
	Dumped int64
	Pause  time.Duration

	// Elapsed and CPU cover the timed windows; Wall covers the whole call.
	Elapsed, CPU, Wall time.Duration
	Windows, Resets    int
	Allocs, Bytes      int64
	// queued is how long the process waited for a core, which hone reads itself.
	queued time.Duration
	// Stretches counts the short stretches that were timed. Fastest is the least of their times, and Tick that of a fixed number of cycles.
	Stretches     int
	Fastest, Tick time.Duration
	// stretches is the event of those that followed this round.
	stretches *event
	// Processed is the argument of b.SetBytes.
	Processed int64
	// Metrics holds the units and values of b.ReportMetric in turn.
	Metrics []string

	// ProfilerBusy is set if the test binary runs a CPU profile of its own.
	ProfilerBusy bool
	// Trace is the file of an execution trace, and Untraced why there is none.
	Trace, Untraced string
	TraceCut        bool
	Stacks          []rawStack
	Frames          []rawFrame
	// Counts is the report of the probes.
	Counts string
}

type rawStack struct {
	Count, Size int64
	PCs         []uint64
	Labels      []string
}

type rawFrame struct {
	PC, Entry       uint64
	Function, File  string
	Line, StartLine int32
	Inlined         bool
}

// order is a message to the agent. Stored binaries are run again by later releases, so
// orders and events may gain verbs and fields, but not change.
// Its verb is "run", "skip", "time", "stretches", "cpu", "alloc", "wait", "count", "end" or "done".
type order struct {
	verb       string
	n          int64
	procs      int
	rate       int64
	skipResets int
}

var (
	errExited   = errors.New("the test binary exited")
	errTimedOut = errors.New("the benchmark timed out")
)

// stackDepth is how many frames a heap sample keeps. The runtime's 128 often lose the user's.
const stackDepth = 256

// process is a running test binary.
type process struct {
	cmd    *exec.Cmd
	orders *os.File
	events chan *event
	// unread, if set, is the next event.
	unread  *event
	output  proc.Tail
	timeout time.Duration
	// frames holds what the agent has said about each address.
	frames map[uint64]rawFrame

	exited  chan struct{}
	exitErr error
}

// Binary is a built test binary and how to start it.
type Binary struct {
	Path, Dir string
	Args, Env []string
	Emulator  []string
	// Echo, if not nil, receives what the binary prints.
	Echo io.Writer
}

func (b Binary) command(ctx context.Context, output io.Writer, flags ...string) *exec.Cmd {
	line := slices.Concat(b.Emulator, []string{b.Path}, flags, b.Args)
	cmd := proc.Command(ctx, line[0], line[1:]...)
	cmd.Dir = b.Dir
	cmd.Env = append(cmd.Environ(), b.Env...)
	if b.Echo != nil {
		output = io.MultiWriter(output, b.Echo)
	}
	cmd.Stdout, cmd.Stderr = output, output
	return cmd
}

func startProcess(ctx context.Context, binary Binary, pattern string, timeout time.Duration) (*process, error) {
	p := &process{events: make(chan *event), timeout: timeout, frames: map[uint64]rawFrame{}, exited: make(chan struct{})}
	p.cmd = binary.command(ctx, &p.output, "-test.run=^$", "-test.bench="+pattern, "-test.benchtime=1x")
	pipes, err := proc.NewPipes(p.cmd)
	if err != nil {
		return nil, err
	}
	debug := strings.TrimSuffix(fmt.Sprintf("GODEBUG=profstackdepth=%d,%s", stackDepth, os.Getenv("GODEBUG")), ",")
	p.cmd.Env = append(p.cmd.Env, "HONE_AGENT="+pipes.Numbers, debug)
	if err := pipes.Start(); err != nil {
		return nil, fmt.Errorf("cannot start the test binary: %w", err)
	}
	p.orders = pipes.Orders
	go func() {
		p.exitErr = p.cmd.Wait()
		// Anything that the benchmark left running would disturb the next one.
		_ = proc.Kill(p.cmd)
		close(p.exited)
	}()
	go func() {
		defer pipes.Events.Close()
		defer close(p.events)
		for decoder := json.NewDecoder(pipes.Events); ; {
			e := new(event)
			if decoder.Decode(e) != nil {
				return
			}
			p.events <- e
		}
	}()
	return p, nil
}

// next waits for an event. It returns errExited or errTimedOut once the process is gone.
func (p *process) next() (*event, error) {
	if e := p.unread; e != nil {
		p.unread = nil
		return e, nil
	}
	var deadline <-chan time.Time
	if p.timeout > 0 {
		deadline = time.After(p.timeout)
	}
	select {
	case e, ok := <-p.events:
		if ok {
			for _, frame := range e.Frames {
				p.frames[frame.PC] = frame
			}
			return e, nil
		}
		select {
		case <-p.exited:
			return nil, errExited
		case <-deadline:
		}
	case <-deadline:
	}
	_ = proc.DumpStacks(p.cmd)
	select {
	case <-p.exited:
	case <-time.After(2 * time.Second):
	}
	p.stop()
	return nil, errTimedOut
}

// send leaves a failed write to be noticed by next, as the exit that caused it.
func (p *process) send(o order) {
	_, _ = fmt.Fprintln(p.orders, o.verb, o.n, o.procs, o.rate, o.skipResets)
}

// stop ends the process if it still runs.
func (p *process) stop() {
	select {
	case <-p.exited:
	default:
		_ = proc.Kill(p.cmd)
		<-p.exited
	}
	_ = p.orders.Close()
	go func() {
		for range p.events { //nolint:revive // Frees the reader.
		}
	}()
}
