package experiment

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/measure/launch"
	"github.com/hone/hone/internal/measure/load"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/proc"
)

// executable is a program in one variant.
type executable struct {
	*experiment
	variant *variant
	path    string
	// built is nil for a program that hone did not build.
	built *launch.Built
	// outputs holds the digest of each variant's first output.
	outputs map[*variant][]byte
}

func (e *experiment) preparePrograms() error {
	if e.Load != nil {
		if err := launch.CheckPortIsFree(e.Load); err != nil {
			return err
		}
	}
	if _, err := os.Stat(e.Stdin); e.Stdin != "" && err != nil {
		return fmt.Errorf("cannot read --stdin: %w", err)
	}
	trials, outputs, name := map[string]*trial{}, map[*variant][]byte{}, ""
	for _, v := range e.variants {
		x := &executable{experiment: e, variant: v, outputs: outputs}
		e.Progress(v.label+": building", 0)
		if err := x.find(); err != nil {
			return fmt.Errorf("in %s, %w", v.label, err)
		}
		if name == "" {
			name = strings.TrimSuffix(filepath.Base(x.path), ".exe")
		}
		if len(e.Programs) > 1 {
			name = "program"
		}
		v.recording.Variant().NoteInput(run.InputArguments, slices.Concat(v.args, e.Measuring.Args)...)
		v.recording.Variant().NoteInput(run.InputStdin, e.Stdin)
		target := run.Target{Name: name, Per: run.PerTotal, Status: run.StatusOK}
		a := &arm{variant: v, sample: x.runOnce}
		if e.Load != nil {
			a.sample, target.Per = x.serveOnce, run.PerRequest
			// The target keeps no one load's outcome, which would say where it went and how fast.
			traffic := fmt.Sprintln(e.Load.Method, e.Load.URL.Host, e.Load.URL.Path, e.Load.Connections, e.Load.Rate)
			v.recording.Variant().NoteInput(run.InputRequest, append(e.Load.Details(), traffic)...)
		}
		if x.built != nil {
			a.binary, a.profile, target.Dir = x, x.profile, filepath.ToSlash(x.built.Package.Dir)
		}
		a.target = e.addTarget(v, target)
		if trials[v.arch] == nil {
			trials[v.arch] = &trial{}
			e.trials = append(e.trials, trials[v.arch])
		}
		trials[v.arch].arms = append(trials[v.arch].arms, a)
	}
	e.Announce("hone will now run each program many times, so whatever it changes will be changed that often. Ctrl-C stops it.")
	return nil
}

// find builds a package or files, or else takes the program for an executable.
func (x *executable) find() error {
	v := x.variant
	if len(v.program) == 0 {
		return errors.New("--program is empty")
	}
	if path, err := exec.LookPath(v.program[0]); err == nil && !strings.HasSuffix(path, ".go") {
		if v.revision != nil || v.goName != "" || v.flags != nil || v.arch != "" {
			return fmt.Errorf("%s is an executable, so hone cannot build it another way; give --program or --args twice, or name its package", v.program[0])
		}
		x.path, v.args = path, slices.Concat(v.program[1:], v.args)
		v.recording.Variant().Foreign = true
		return nil
	}
	g, err := v.findGo(x.Measuring.Options)
	if err != nil {
		return err
	}
	if v.g, err = v.atRevision(g, false); err != nil {
		return err
	}
	v.splitProgram()
	if x.built, err = launch.Build(v.recording, v.g, v.program, ""); err == nil {
		x.path = x.built.Path
	}
	return err
}

// Relink implements relinker.
func (x *executable) Relink(seed int) error {
	return x.built.Compiler.Relink(x.recording.Context(), x.built.Package, false, x.path, seed)
}

// prepareInput runs --prepare, and opens the program's input, which the caller must close.
func (x *executable) prepareInput() (*os.File, error) {
	if x.Prepare != "" {
		shell := []string{"sh", "-c"}
		if runtime.GOOS == "windows" {
			shell = []string{"cmd", "/C"}
		}
		if output, err := proc.Command(x.recording.Context(), shell[0], shell[1], x.Prepare).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("--prepare failed (%w): %s", err, bytes.TrimSpace(output))
		}
	}
	return os.Open(cmp.Or(x.Stdin, os.DevNull))
}

// start starts the program, and returns a channel that is closed when it has gone.
func (x *executable) start(ctx context.Context, stdout, stderr io.Writer) (cmd *exec.Cmd, began time.Time, exited chan struct{}, err error) {
	stdin, err := x.prepareInput()
	if err != nil {
		return nil, began, nil, err
	}
	defer stdin.Close()
	line := slices.Concat(x.variant.emulator, []string{x.path}, x.variant.args, x.Measuring.Args)
	cmd = proc.Command(ctx, line[0], line[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(cmd.Environ(), x.variant.env...), stdin, stdout, stderr
	began, exited = time.Now(), make(chan struct{})
	if err := cmd.Start(); err != nil {
		return nil, began, nil, fmt.Errorf("cannot start %s: %w", line[0], err)
	}
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	return cmd, began, exited, nil
}

func lastLines(output *proc.Tail) string {
	lines := strings.Split(strings.TrimSpace(output.String()), "\n")
	return strings.TrimRight("\n"+strings.Join(lines[max(len(lines)-10, 0):], "\n"), "\n")
}

func (x *executable) runOnce() (run.Sample, error) {
	ctx, cancel := context.WithCancel(x.recording.Context())
	defer cancel()
	if x.Timeout > 0 {
		defer time.AfterFunc(x.Timeout, cancel).Stop()
	}
	var stderr proc.Tail
	digest := sha256.New()
	cmd, began, exited, err := x.start(ctx, digest, &stderr)
	if err != nil {
		return run.Sample{}, err
	}
	peak := proc.WatchPeakMemory(cmd, exited)
	elapsed, state := time.Since(began), cmd.ProcessState
	_ = proc.Kill(cmd)
	switch {
	case ctx.Err() != nil:
		return run.Sample{}, failure{fmt.Errorf("the program did not finish within --timeout %v", x.Timeout)}
	case !state.Success():
		return run.Sample{}, failure{fmt.Errorf("the program failed (%v)%s", state, lastLines(&stderr))}
	}
	x.checkOutput(digest.Sum(nil))
	values := map[string]float64{run.UnitReal: float64(elapsed), run.UnitCPUTime: float64(state.UserTime() + state.SystemTime())}
	if peak > 0 {
		values[run.UnitPeakMemory] = float64(peak)
	}
	return run.Sample{Iterations: 1, Values: values}, nil
}

func (x *executable) checkOutput(digest []byte) {
	if earlier, ran := x.outputs[x.variant]; ran {
		if !bytes.Equal(earlier, digest) {
			x.OutputVaries = true
			x.warn("The output of %s changes from run to run, so hone cannot check that the variants agree.", x.variant.label)
		}
		return
	}
	x.outputs[x.variant] = digest
	for _, other := range x.variants {
		if theirs, ran := x.outputs[other]; ran && !bytes.Equal(theirs, digest) {
			x.OutputsDiffer = true
			labels := slices.Sorted(slices.Values([]string{other.label, x.variant.label}))
			x.warn("The output of %s differs from that of %s, so they may not be doing the same job.", labels[0], labels[1])
		}
	}
}

func (x *executable) serveOnce() (run.Sample, error) {
	ctx := x.recording.Context()
	var output proc.Tail
	cmd, _, exited, err := x.start(ctx, &output, &output)
	if err != nil {
		return run.Sample{}, err
	}
	defer launch.Stop(cmd, exited)
	warmUp := *x.Load
	warmUp.Duration /= 4
	var outcome *run.Load
	if err = launch.AwaitPort(ctx, x.Load, x.StartTimeout, cmd, exited); err == nil {
		_, err = load.Run(ctx, warmUp)
	}
	if err == nil {
		outcome, err = load.Run(ctx, *x.Load)
	}
	select {
	case <-exited:
		err = cmp.Or(err, fmt.Errorf("the server died under the load (%v)", cmd.ProcessState))
	default:
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return run.Sample{}, failure{fmt.Errorf("%w%s", err, lastLines(&output))}
	}
	return run.Sample{Iterations: max(outcome.Requests, 1), Values: outcome.Values()}, nil
}

// profile runs the program once more, with the agent in it.
func (x *executable) profile(target *run.Target) error {
	profiled, err := x.record(run.ProfileCPU, run.ProfileHeap)
	target.Profiles = profiled.Profiles
	if cpu, ok := profiled.Measured[run.UnitRequestCPU]; ok {
		target.Measured[run.UnitRequestCPU] = cpu
	}
	return err
}

func (x *executable) record(kinds ...string) (run.Target, error) {
	stdin, err := x.prepareInput()
	if err != nil {
		return run.Target{}, err
	}
	defer stdin.Close()
	v := x.variant
	options := launch.Options{
		Options: x.Measuring.Options, Patterns: v.program, Args: slices.Concat(v.args, x.Measuring.Args), Env: v.env,
		Kinds: kinds, Load: x.Load, StartTimeout: x.StartTimeout, Stdin: stdin, Warn: func(string) {},
	}
	return launch.Profile(v.recording, v.g, options)
}
