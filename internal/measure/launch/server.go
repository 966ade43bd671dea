package launch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os/exec"
	"time"

	"github.com/hone/hone/internal/data/remote"
	"github.com/hone/hone/internal/measure/load"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/proc"
)

const (
	longestWarmUp = time.Second
	// stopTimeout is how long a server may take to shut down before it is killed.
	stopTimeout = 3 * time.Second
)

func isOpen(options *load.Options) bool {
	conn, err := net.DialTimeout("tcp", remote.Address(options.URL), time.Second)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// CheckPortIsFree keeps hone from measuring some other server in place of the one that it starts.
func CheckPortIsFree(options *load.Options) error {
	if err := options.Check(); err != nil || !isOpen(options) {
		return err
	}
	return fmt.Errorf("%s is already open, so the load would go to another server; stop that one, or profile it with hone attach", remote.Address(options.URL))
}

// AwaitPort returns once a server that was just started accepts connections.
func AwaitPort(ctx context.Context, options *load.Options, timeout time.Duration, cmd *exec.Cmd, exited <-chan struct{}) error {
	deadline := time.After(timeout)
	for !isOpen(options) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-exited:
			return fmt.Errorf("the server ended (%v) before it opened %s", cmd.ProcessState, remote.Address(options.URL))
		case <-deadline:
			return fmt.Errorf("the server did not open %s within %v; check the URL, or raise --start-timeout", remote.Address(options.URL), timeout)
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// Stop ends a server that proc.Command started, gently at first, and whatever it started.
func Stop(cmd *exec.Cmd, exited <-chan struct{}) {
	_ = proc.Terminate(cmd)
	select {
	case <-exited:
	case <-time.After(stopTimeout):
	}
	_ = proc.Kill(cmd)
	<-exited
}

// serve starts the server, loads it without and then with profiling, and stops it.
func (j *job) serve(ctx context.Context, target *run.Target) (status int, err error) {
	// In a process group of its own the server cannot read the terminal, so it gets no input.
	j.Stdin = nil
	p, err := j.start(proc.Command(context.Background(), j.built.Path, j.Args...), serverHeapRate)
	if err != nil {
		return 0, err
	}
	err = AwaitPort(ctx, j.Load, j.StartTimeout, p.cmd, p.exited)
	var requests int64
	if err == nil {
		requests, err = j.loadTwice(ctx, p, target)
	}
	died := false
	select {
	case <-p.exited:
		died = true
	case <-time.After(50 * time.Millisecond):
	}
	Stop(p.cmd, p.exited)
	if err != nil && (!died || target.Load == nil) {
		return 0, err
	}

	target.Measured = target.Load.Values()
	target.Samples = []run.Sample{{Iterations: max(target.Load.Requests, 1), Values: maps.Clone(target.Measured)}}
	if peak, ok := p.totals()[run.UnitPeakMemory]; ok {
		target.Measured[run.UnitPeakMemory] = peak
	}
	j.recording.Run.Incomplete = died || ctx.Err() != nil
	if died {
		status = proc.ExitStatus(p.cmd.ProcessState)
		target.Measured[run.UnitExitCode] = float64(status)
		target.Warnings = append(target.Warnings, fmt.Sprintf("The server died under the load (%v).", p.cmd.ProcessState))
	}
	c := &collector{job: j, process: p, target: target, divisor: 1}
	if p.before == nil {
		c.addTrace()
		c.addMemory()
		return status, c.err
	}
	// Profiles that miss their end cover an unknown number of requests.
	if requests > 0 && p.complete {
		target.Per, c.divisor = run.PerRequest, float64(requests)
		target.Measured[run.UnitRequestCPU] = float64(p.ending.own-p.before.own) / c.divisor
		target.Measured[run.UnitRequestBytes] = float64(p.ending.bytes-p.before.bytes) / c.divisor
		target.Measured[run.UnitRequestObjects] = float64(p.ending.objects-p.before.objects) / c.divisor
		target.Measured[run.UnitGCCycles] = float64(p.ending.collections - p.before.collections)
	}
	return status, c.collect()
}

// loadTwice returns how many requests the profiled window had.
func (j *job) loadTwice(ctx context.Context, p *process, target *run.Target) (requests int64, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-p.exited:
			cancel()
		case <-ctx.Done():
		}
	}()
	warmUp := *j.Load
	warmUp.Duration = min(longestWarmUp, j.Load.Duration/2)
	j.Progress("warming up", warmUp.Duration+2*j.Load.Duration)
	if target.Load, err = load.Run(ctx, warmUp); err != nil || ctx.Err() != nil {
		return 0, err
	}
	if target.Load.Requests == 0 {
		return 0, errors.New("the server gave no response: " + target.Load.WhyNoResponse())
	}
	j.Progress("measuring, with profiling off", 2*j.Load.Duration)
	measured, err := load.Run(ctx, *j.Load)
	if err != nil {
		return 0, err
	}
	if target.Load = measured; ctx.Err() == nil && j.Traces(len(j.Kinds) > 0) {
		if err := j.traceUnderLoad(ctx, p, measured); err != nil {
			return 0, err
		}
	}
	if ctx.Err() != nil || len(j.Kinds) == 0 || !p.order("start") {
		return 0, nil
	}
	j.Progress("profiling", j.Load.Duration)
	go p.tend(ctx.Done(), true)
	profiled, err := load.Run(ctx, *j.Load)
	if err != nil {
		return 0, err
	}
	p.order("stop")
	return profiled.Requests, nil
}
