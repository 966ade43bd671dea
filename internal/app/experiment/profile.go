package experiment

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/model/run"
)

// ProgramSource returns the package or files that the first program is built from.
func (a Axes) ProgramSource() ([]string, error) {
	v, err := a.onlyProgram()
	if err != nil {
		return nil, err
	}
	return v.program, nil
}

func (a Axes) onlyProgram() (*variant, error) {
	a.Sides = []Side{{}}
	variants, err := a.variants()
	if err != nil {
		return nil, err
	}
	v := variants[0]
	if len(v.program) == 0 {
		return nil, errors.New("--program is empty")
	}
	if path, err := exec.LookPath(v.program[0]); err == nil && !strings.HasSuffix(path, ".go") {
		return nil, fmt.Errorf("%s is an executable, and hone needs its source; name its package, as in --program ./cmd/report", v.program[0])
	}
	v.splitProgram()
	return v, nil
}

// ProfileProgram runs the first program once, as a comparison would, and stores its profiles.
func ProfileProgram(ctx context.Context, options Options) (*store.Run, error) {
	v, err := options.onlyProgram()
	if err != nil {
		return nil, err
	}
	if v.recording, err = capture.Begin(ctx, "run", options.Options); err != nil {
		return nil, err
	}
	defer v.recording.Close()
	if v.g, err = v.recording.FindGo(); err != nil {
		return nil, err
	}
	x := &executable{experiment: &experiment{Options: options, recording: v.recording}, variant: v}
	target, err := x.record(run.ProfileCPU, run.ProfileHeap, run.ProfileBlock, run.ProfileMutex)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	v.recording.AddTarget(target)
	return v.recording.Commit()
}
