// Package launch runs a main package once, with profiling added. docs/programs.md gives the method.
package launch

import (
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"time"

	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/measure/load"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/proc"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Options say what to run.
type Options struct {
	capture.Options
	// Patterns is one package, or loose files.
	Patterns, Args []string
	// Env is added to the program's environment.
	Env []string
	// Kinds are the profiles to record.
	Kinds []string
	// HeapRate is the mean bytes between heap samples; 0 leaves it to hone.
	HeapRate int
	// Load, if not nil, makes the program a server that hone starts, loads and stops.
	Load *load.Options
	// StartTimeout is how long such a server may take to open its port.
	StartTimeout time.Duration

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Warn           func(string)
}

// Result is what came of a call of Run.
type Result struct {
	// Stored is nil if the run could not be saved.
	Stored *store.Run
	// Status is the program's exit status, or 0 for a server that hone stopped.
	Status int
}

type job struct {
	Options
	recording *capture.Recording
	built     *Built
	// rewind takes the program's input back to where it was, if that can be done.
	rewind func() bool
	// traced is the load that was sent during a server's trace.
	traced *run.Load
}

// Heap sampling: finer than Go's default for a program, which may allocate little,
// and at the default for a server, whose unprofiled window must cost nothing extra.
const (
	programHeapRate = 256 << 10
	serverHeapRate  = 512 << 10
)

// Run builds and runs the program, and stores the run. ctx ends the build or a server's
// load, but not a program: that is sent the user's signals, and decides for itself.
func Run(ctx context.Context, options Options) (*Result, error) {
	// The run is explained after the program ends, which is often by Ctrl-C.
	building, stopBuilding := context.WithCancel(context.WithoutCancel(ctx))
	defer stopBuilding()
	detach := context.AfterFunc(ctx, stopBuilding)
	recording, err := capture.Begin(building, "run", options.Options)
	if err != nil {
		return nil, err
	}
	defer recording.Close()
	j := &job{Options: options, recording: recording}
	j.Progress("building", 0)
	g, err := recording.FindGo()
	if err == nil {
		err = j.build(g)
	}
	if err != nil {
		return nil, err
	}
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, proc.UnlessNohup(proc.Relayed...)...)
	defer signal.Stop(signals)
	if !detach() {
		return nil, ctx.Err()
	}
	j.Progress("", 0)
	j.markInput()
	target, status, err := j.measure(ctx, signals)
	if err != nil {
		return nil, err
	}
	recording.Variant().NoteInput(run.InputArguments, j.Args...)
	recording.Variant().NoteInput(run.InputEnvironment, j.Env...)
	recording.Variant().NoteInput(run.InputRequest, j.Load.Details()...)
	if j.Probes && !recording.Run.Incomplete && ctx.Err() == nil {
		j.count(ctx, &target)
	}
	recording.AddTarget(target)
	stored, err := recording.Commit()
	return &Result{stored, status}, err
}

// Profile builds and runs the program once for a recording of the caller's, and returns it as a target.
func Profile(recording *capture.Recording, g *toolchain.Go, options Options) (run.Target, error) {
	j := &job{Options: options, recording: recording}
	if err := j.build(g); err != nil {
		return run.Target{}, err
	}
	// Nobody is at this program's terminal, so an interruption has to end it.
	signals := make(chan os.Signal, 1)
	defer context.AfterFunc(recording.Context(), func() { signals <- os.Kill })()
	target, _, err := j.measure(recording.Context(), signals)
	return target, err
}

func (j *job) measure(ctx context.Context, signals <-chan os.Signal) (target run.Target, status int, err error) {
	target = run.Target{Package: j.built.Package.Path(), Dir: filepath.ToSlash(j.built.Package.Dir), Name: j.built.Name(), Per: run.PerTotal, Status: run.StatusOK}
	if j.Load != nil {
		status, err = j.serve(ctx, &target)
	} else {
		status, err = j.runToEnd(signals, &target)
	}
	return target, status, err
}

func (j *job) build(g *toolchain.Go) error {
	if j.Load != nil {
		if err := CheckPortIsFree(j.Load); err != nil {
			return err
		}
	}
	g, err := instrument(g)
	if err == nil {
		j.built, err = Build(j.recording, g, j.Patterns, importAgent)
	}
	return err
}

func (j *job) start(cmd *exec.Cmd, heapRate int) (*process, error) {
	cmd.Env = append(cmd.Environ(), j.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = j.Stdin, j.Stdout, j.Stderr
	if j.HeapRate > 0 {
		heapRate = j.HeapRate
	}
	if !slices.Contains(j.Kinds, run.ProfileHeap) {
		heapRate = 0
	}
	dir, err := os.MkdirTemp(j.recording.WorkDir(), "profiles")
	if err != nil {
		return nil, err
	}
	j.askForHolders(cmd)
	kinds := j.Kinds
	if j.Traces(false) {
		kinds = append(slices.Clone(kinds), run.ProfileWall)
	}
	return start(cmd, dir, agentSettings{kinds, heapRate, j.Load != nil}, j.Warn)
}

func (j *job) runToEnd(signals <-chan os.Signal, target *run.Target) (status int, err error) {
	p, err := j.start(proc.Foreground(j.built.Path, j.Args...), programHeapRate)
	if err != nil {
		return 0, err
	}
	go p.relay(signals)
	p.tend(nil, len(j.Kinds) > 0)
	target.Measured = p.totals()
	target.Samples = []run.Sample{{Iterations: 1, Values: p.totals()}}
	if elapsed := target.Measured[run.UnitReal]; elapsed >= float64(2*tick) {
		target.WaitShare = new(max(1-(target.Measured[run.UnitUser]+target.Measured[run.UnitSystem]+float64(p.queued))/elapsed, 0))
	}
	j.recording.Run.Incomplete = !p.complete
	return proc.ExitStatus(p.cmd.ProcessState), (&collector{job: j, process: p, target: target, divisor: 1}).collect()
}
