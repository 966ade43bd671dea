package capture

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hone/hone/internal/data/heap"
	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

// Dump is a heap dump that an agent has written. It holds the program's secrets, and is never stored.
type Dump struct {
	file *os.File
	// Live is the runtime's figure for the live heap just before, and Pause how long the program stood still.
	Live  int64
	Pause time.Duration
}

// TakeDump opens a dump and, where the system allows, removes its name at once: then it goes however hone ends.
func TakeDump(path string, live int64, pause time.Duration) (*Dump, error) {
	file, err := os.Open(path)
	if _ = os.Remove(path); err != nil {
		return nil, err
	}
	return &Dump{file, live, pause}, nil
}

// Close removes a dump. It may be nil, or closed already.
func (d *Dump) Close() {
	if d != nil && d.file.Close() == nil {
		_ = os.Remove(d.file.Name())
	}
}

// Moment is a dump with the part of a target's life that it shows.
type Moment struct {
	Role string
	*Dump
}

// AddHolders stores what holds the memory in each dump, and closes them. One that cannot be read costs only a warning.
func (r *Recording) AddHolders(ctx context.Context, target *run.Target, binary string, moments []Moment) error {
	profiles := r.readDumps(ctx, target, binary, moments)
	// The dumps may have taken the room that the run needs.
	for _, m := range moments {
		m.Close()
	}
	for i, p := range profiles {
		if p == nil {
			continue
		}
		model := r.models[r.variant]
		_ = model.Guard(func() { p = model.WithDeclarations(p) })
		artifact := run.Artifact{Kind: run.ProfileHeld, Role: moments[i].Role, Divisor: 1, Rate: 1, Complete: true, Dump: &run.Dump{Live: moments[i].Live, PauseNS: int64(moments[i].Pause)}}
		if err := r.AddProfile(target, artifact, p); err != nil {
			return err
		}
	}
	return nil
}

func (r *Recording) readDumps(ctx context.Context, target *run.Target, binary string, moments []Moment) (profiles []*profile.Profile) {
	warn := func(format string, args ...any) {
		target.Warnings = append(target.Warnings, fmt.Sprintf(format, args...))
	}
	if len(moments) == 0 {
		return nil
	}
	defer r.options.Progress("", 0)
	program, err := heap.OpenProgram(binary)
	if errors.Is(err, objfile.ErrStripped) {
		warn("hone cannot say what holds the memory, as the binary has no debug information. Leave -s and -w out of -ldflags and GOFLAGS.")
		return nil
	} else if err != nil {
		warn("hone cannot say what holds the memory: %v.", err)
		return nil
	}
	program.Resolve = r.graphs[r.variant].Resolve
	for _, m := range moments {
		r.options.Progress("finding what holds "+units.Bytes(float64(m.Live)), 0)
		p, err := program.Holders(ctx, m.file)
		if ctx.Err() != nil {
			warn("hone was interrupted as it read a heap dump, which is now removed.")
			break
		} else if err != nil {
			warn("The heap dump from the %s cannot be read: %v.", m.Role, err)
		}
		profiles = append(profiles, p)
	}
	return profiles
}
