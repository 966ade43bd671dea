package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/data/remote"
	"github.com/hone/hone/internal/measure/live"
)

func (a *app) attach() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attach URL...",
		Short: "Profile and explain running servers, through /debug/pprof",
		Long: `Profile and explain running servers, through /debug/pprof, and store the run.

A URL is host:port, a path prefix, or the address of one profile. Several are
replicas, and are merged. Run it in the server's checkout, where hone can add the
compiler's reasons. Headers, credentials and TLS options also apply to --load.`,
		Example: "  hone attach localhost:6060\n  hone attach app1:6060 app2:6060 --seconds 30\n  hone attach :6060 --load localhost:8080/items",
	}
	c := addCaptureFlags(cmd)
	c.addWall(cmd, "with --load")
	refuseHolders(cmd)
	options := live.Options{Limit: format.DefaultLimit}
	flags := cmd.Flags()
	f := addLoadFlags(flags, 0)
	cmd.Flag("duration").Usage, cmd.Flag("duration").DefValue = "how long to measure load before profiling (default --seconds)", ""
	f.Timeout = 10 * time.Second
	flags.Var(seconds{&f.Timeout}, "timeout", "give up on a request after this long")
	flags.StringVar(&f.url, "load", "", "send load to this `URL`, and give findings per request")
	flags.IntVar(&options.Seconds, "seconds", 0, "profile for `N` seconds (default 10)")
	flags.BoolVar(&options.ForceGC, "gc", true, "have the server collect garbage before each of two heap profiles, which makes them exact to the window")
	flags.StringArrayVar(&options.SourcePath, "source-path", nil, "also look for source in this `folder`")
	kinds := addProfilesFlag(flags)
	addMaxInput(flags, &options.Limit)
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		if len(args) == 0 {
			return errors.New("hone attach needs a server's address, as in: hone attach localhost:6060")
		}
		if options.Seconds < 0 || options.Seconds == 0 && flags.Changed("seconds") {
			return errors.New("--seconds must be 1 or more")
		}
		for _, arg := range args {
			address, err := remote.Parse(arg)
			if err != nil {
				return err
			}
			options.Addresses = append(options.Addresses, address)
		}
		if options.Load, err = f.traffic(); err != nil {
			return err
		}
		if options.Load == nil && options.Seconds == 0 {
			options.Seconds = int((f.Duration + time.Second - 1) / time.Second)
		}
		progress, err := c.begin(a, false)
		if err != nil {
			return err
		}
		defer progress.Stop()
		ctx, stop := interruptible()
		defer stop()
		options.Options, options.Remote, options.Kinds = c.options, f.Options.Options, *kinds
		stored, err := live.Attach(ctx, options)
		if stored == nil {
			return err
		}
		if err = errors.Join(err, a.writeRun(a.stdout, c, stored, progress)); ctx.Err() != nil {
			return exitError{exitInterrupted, err}
		}
		return err
	}
	return cmd
}
