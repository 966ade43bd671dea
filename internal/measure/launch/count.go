package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/measure/load"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/proc"
)

// countedLoad is how long a server with probes is loaded.
const countedLoad = time.Second

func (j *job) markInput() {
	j.rewind = func() bool { return false }
	if file, ok := j.Stdin.(*os.File); ok {
		info, _ := file.Stat()
		if at, err := file.Seek(0, io.SeekCurrent); err == nil && info != nil && info.Mode().IsRegular() {
			j.rewind = func() bool { _, err := file.Seek(at, io.SeekStart); return err == nil }
		}
	}
}

// count runs the program once more, with probes in its hot code, and drops its output. If that fails, the target gets a warning.
func (j *job) count(ctx context.Context, target *run.Target) {
	j.Progress("running it again, to count what the hot code does", 0)
	if err := j.countOrFail(ctx, target); err != nil && ctx.Err() == nil {
		target.Warnings = append(target.Warnings, capture.NoCounts(err))
	}
}

func (j *job) countOrFail(ctx context.Context, target *run.Target) error {
	probes, g, err := j.recording.PlaceProbes(j.built.Compiler, target)
	if g == nil {
		return cmp.Or(err, errors.New("its CPU profile has too little in your code"))
	}
	dir, err := os.MkdirTemp(j.recording.WorkDir(), "probed")
	if err != nil {
		return err
	}
	binary := filepath.Join(dir, filepath.Base(j.built.Path))
	if err := j.built.Compiler.BuildWith(ctx, g, j.built.Package, false, binary); err != nil {
		return err
	}
	cmd := proc.Command(ctx, binary, j.Args...)
	if cmd.Env = append(cmd.Environ(), j.Env...); j.Load == nil && j.rewind() {
		cmd.Stdin = j.Stdin
	}
	p, err := start(cmd, dir, agentSettings{window: j.Load != nil}, j.Warn)
	if err != nil {
		return err
	}
	operations := int64(1)
	if j.Load != nil {
		operations, err = j.loadBriefly(ctx, p)
	} else {
		p.tend(nil, false)
		err = differs(p.totals(), target.Measured)
	}
	if Stop(cmd, p.exited); err != nil {
		return err
	}
	report, err := os.ReadFile(filepath.Join(dir, "counts.json"))
	if err != nil {
		return errors.New("with probes, it ended without a report")
	}
	counts, err := probes.Read(report, operations)
	if err != nil {
		return err
	}
	return j.recording.AddCounts(target, counts)
}

// differs tells if a second run cannot have done the work of the first.
func differs(again, first map[string]float64) error {
	const hint = "; input from a pipe or a terminal cannot be read twice, so give it a file"
	if again[run.UnitExitCode] != first[run.UnitExitCode] {
		return fmt.Errorf("run again, it ended with status %g in place of %g"+hint, again[run.UnitExitCode], first[run.UnitExitCode])
	} else if again[run.UnitUser] < first[run.UnitUser]/2 {
		return errors.New("run again, it did less than half of the work" + hint)
	}
	return nil
}

func (j *job) loadBriefly(ctx context.Context, p *process) (requests int64, err error) {
	if err := AwaitPort(ctx, j.Load, j.StartTimeout, p.cmd, p.exited); err != nil {
		return 0, err
	}
	brief := *j.Load
	brief.Duration = min(brief.Duration, countedLoad)
	p.order("start")
	sent, err := load.Run(ctx, brief)
	if err != nil {
		return 0, err
	} else if p.order("stop"); sent.Requests == 0 {
		return 0, errors.New("with probes, the server gave no response: " + sent.WhyNoResponse())
	}
	return sent.Requests, nil
}
