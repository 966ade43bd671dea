package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/measure/launch"
	"github.com/hone/hone/internal/model/run"
)

// exitWrapperFailed is the status of hone run when hone itself failed, as for env and timeout.
const exitWrapperFailed = 125

func (a *app) run() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run PACKAGE|FILES.go [-- arguments]",
		Short: "Run, profile and explain a program, or a server under load",
		Long: `Build a main package with profiling added, run it once, and explain it.

Like time, it leaves standard output to the program, reports on standard error, and
exits with the program's status. With --json and no -o, the two streams change places.

With --load the program is a server: hone starts it, waits for its port, warms it up,
measures it, profiles it, and stops it.`,
		Example: "  hone run ./cmd/report -- -n 1000 input.csv\n  hone run main.go --profiles none\n  hone run ./cmd/server --load localhost:8080/items",
	}
	c := addCaptureFlags(cmd)
	addBuildFlags(cmd, &c.options.BuildFlags)
	c.addWall(cmd, "with --load")
	c.addHolders(cmd)
	c.addProbes(cmd, false)
	options := launch.Options{StartTimeout: 30 * time.Second, Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr}
	flags := cmd.Flags()
	f := addLoadFlags(flags, usualLoadDuration)
	cmd.Flag("duration").Usage = "the length of each window of load: one measured, one profiled"
	flags.Var(seconds{&f.Duration}, "seconds", "")
	cmd.Flag("seconds").Hidden = true
	flags.Var(seconds{&f.Timeout}, "timeout", "give up on a request of the load after this long")
	flags.Var(seconds{&options.StartTimeout}, "start-timeout", "how long a server may take to open its port")
	flags.StringVar(&f.url, "load", "", "treat the program as a server, and send load to this `URL`")
	flags.IntVar(&options.HeapRate, "memprofilerate", 0, "sample an allocation in every `N` bytes (default 256 KiB, or 512 KiB with --load)")
	kinds := addProfilesFlag(flags)
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return exitError{exitWrapperFailed, fmt.Errorf("%w; the program's own arguments go after --", err)}
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		// A dump says where its objects were allocated only if the heap profiler ran.
		if options.Kinds = *kinds; c.options.Holders && !slices.Contains(options.Kinds, run.ProfileHeap) {
			options.Kinds = append(options.Kinds, run.ProfileHeap)
		}
		options.Patterns, options.Args = splitProgram(args, cmd.ArgsLenAtDash())
		status := 0
		if options.Load, err = f.traffic(); err == nil && options.Load == nil && (flags.Changed("duration") || flags.Changed("timeout") || flags.Changed("seconds")) {
			err = errors.New("--duration and --timeout describe load, so they need --load URL; the program's own arguments go after --")
		}
		if err == nil {
			status, err = a.runProgram(c, options)
		}
		switch {
		case errors.Is(err, context.Canceled):
			return err
		case err != nil:
			return exitError{exitWrapperFailed, err}
		}
		return exitError{status: status}
	}
	return cmd
}

// splitProgram takes arguments as go run does: a package or the leading .go files, and then the program's own.
func splitProgram(args []string, dash int) (patterns, own []string) {
	if dash < 0 {
		dash = len(args)
	}
	count := slices.IndexFunc(append(args[:dash:dash], ""), func(arg string) bool { return !strings.HasSuffix(arg, ".go") })
	if count = max(count, min(dash, 1)); count == 0 {
		return []string{"."}, args
	}
	return args[:count], args[count:]
}

func (a *app) runProgram(c *captureFlags, options launch.Options) (status int, err error) {
	progress, err := c.begin(a, false)
	if err != nil {
		return 0, err
	}
	defer progress.Stop()
	report := a.stderr
	if c.output.format == formatJSON && c.output.file == "" {
		report, options.Stdout = a.stdout, a.stderr
	}
	ctx, stop := interruptible()
	defer stop()
	options.Options, options.Warn = c.options, func(warning string) { a.warn([]string{warning}) }
	outcome, err := launch.Run(ctx, options)
	if err != nil {
		return 0, err
	}
	if options.Load != nil && ctx.Err() != nil && outcome.Status == 0 {
		outcome.Status = exitInterrupted
	}
	return outcome.Status, a.writeRun(report, c, outcome.Stored, progress)
}
