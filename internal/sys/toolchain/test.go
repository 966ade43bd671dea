package toolchain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hone/hone/internal/sys/proc"
)

// Test runs go test -json, and writes its events. Tests that fail are no error: the events tell of them.
func (g *Go) Test(ctx context.Context, events io.Writer, args ...string) (passed bool, err error) {
	flags, err := g.BuildFlags()
	if err != nil {
		return false, err
	}
	cmd := proc.Command(ctx, g.path, slices.Concat([]string{"test", "-json"}, flags, args)...)
	cmd.Dir, cmd.Env = g.Dir, append(cmd.Environ(), g.Env...)
	if g.WorkDir != "" {
		cmd.Env = append(cmd.Env, "GOTMPDIR="+g.WorkDir)
	}
	var stdout countingWriter
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = io.MultiWriter(events, &stdout), &stderr
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case err != nil && stdout == 0:
		return false, g.Failure("test", stderr.String()+"\n"+err.Error())
	default:
		return err == nil, nil
	}
}

type countingWriter int

func (c *countingWriter) Write(p []byte) (int, error) {
	*c += countingWriter(len(p))
	return len(p), nil
}

// HasOverlay reports whether the compiler reads any file in place of another.
func (g *Go) HasOverlay() bool { return len(g.overlay) > 0 }

// RaceTrouble returns why this go command cannot build with the race detector, or nil if it can.
func (g *Go) RaceTrouble(ctx context.Context) error {
	_, err := g.build(ctx, "list", "-race", "-export", "runtime/race")
	failure, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		return err
	case strings.Contains(failure.Output, "requires cgo"):
		return errors.New("it needs cgo, which is off; install a C compiler, and set CGO_ENABLED=1")
	}
	lines := slices.DeleteFunc(strings.Split(failure.Output, "\n"), func(line string) bool { return strings.HasPrefix(line, "# ") })
	return fmt.Errorf("%s", strings.TrimPrefix(strings.Join(lines, "; "), "go: "))
}
