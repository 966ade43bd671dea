package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/app/experiment"
	"github.com/hone/hone/internal/app/results"
)

func (a *app) ab() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ab [packages] [-- test binary's or program's arguments]",
		Short: "Build variants, run them interleaved, and give a verdict",
		Long: `Build variants, run them interleaved until the verdict is clear, and say why they differ.

By default it compares the working tree with HEAD. Repeat --rev, --go, --env, --build-flags,
--program or --args to name variants; the first is the baseline. It takes go's build flags
and the flags of go test, and never touches your checkout.`,
		Example: `  hone ab ./parser --bench Parse
  hone ab --rev main --fail-on worse -o report.md
  hone ab --go go1.26.8 --go go1.27.3 --arch amd64,386 -o chart.svg
  hone ab --program ./cmd/report --args '-n 1000'
  hone ab --program ./cmd/server --load localhost:8080/items`,
	}
	f := &benchFlags{captureFlags: addStoreFlags(cmd, comparisonFormats...)}
	f.output.addBriefJSON(cmd)
	addBuildFlags(cmd, &f.options.BuildFlags)
	f.addTestFlags(cmd)
	cmd.Flag("benchtime").Usage = "the `length` of a sample: a time such as 1s, or a count such as 100x (default 10ms to 30ms)"
	v, options := addVerdictFlags(cmd), experiment.Options{}
	flags := cmd.Flags()
	flags.StringArrayVar(&options.Revs, "rev", nil, "a git `revision`; a single one is compared with the working tree")
	flags.StringArrayVar(&options.Gos, "go", nil, "a Go `release` such as go1.27.3, or the path of a toolchain")
	flags.StringArrayVar(&options.Envs, "env", nil, "environment `variables` for building and running, as NAME=VALUE")
	flags.StringArrayVar(&options.VariantFlags, "build-flags", nil, "`flags` for go build, such as '-gcflags=-B'")
	flags.StringVar(&options.Base, "base", "", "compare the working tree with the binary of this stored `@RUN`")
	flags.StringSliceVar(&options.Archs, "arch", nil, "repeat the comparison for each GOARCH in this `list`")
	flags.StringArrayVar(&options.Emulators, "exec", nil, "run binaries through this `COMMAND`; with --arch, the emulator for foreign ones, or ARCH=COMMAND")
	flags.Var(seconds{&options.Budget}, "budget", "stop measuring after this long (default 12s for each benchmark, and at least 25s)")
	cmd.Flag("budget").DefValue = ""
	flags.IntVar(&f.Count, "count", 0, "measure exactly `N` rounds, instead of until the verdict is clear")
	all := addAllFlag(cmd)
	flags.BoolVar(&options.Explain, "explain", true, "profile what changed, to say why")
	flags.StringArrayVar(&options.Programs, "program", nil, "compare this whole `program`: a package, files or an executable")
	program := addProgramFlags(cmd, &options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := program.settle(a, f, cmd, args); err != nil {
			return err
		}
		options.SkipUnreached = !*all && f.Count == 0
		return a.runAB(f, v, options)
	}
	return cmd
}

func addAllFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("all", false, "also measure the benchmarks that the change cannot reach")
}

// programFlags are the flags that go with --program, which ab and fix share.
type programFlags struct {
	options *experiment.Options
	traffic *loadFlags
}

func addProgramFlags(cmd *cobra.Command, options *experiment.Options) programFlags {
	flags := cmd.Flags()
	flags.StringArrayVar(&options.Axes.Args, "args", nil, "the program's `arguments`")
	flags.StringVar(&options.Stdin, "stdin", "", "give the program this `file` as its input")
	flags.StringVar(&options.Prepare, "prepare", "", "run this shell `command` before each run of the program")
	traffic := addLoadFlags(flags, time.Second)
	cmd.Flag("duration").Usage = "the length of one sample of load"
	flags.StringVar(&traffic.url, "load", "", "treat the program as a server, and send load to this `URL`")
	options.StartTimeout = 30 * time.Second
	flags.Var(seconds{&options.StartTimeout}, "start-timeout", "how long a server may take to open its port")
	return programFlags{options, traffic}
}

// settle takes the command's arguments, and checks them against the flags.
func (p programFlags) settle(a *app, f *benchFlags, cmd *cobra.Command, args []string) (err error) {
	options := p.options
	if len(options.Programs) == 0 && (p.traffic.url != "" || options.Stdin != "" || options.Prepare != "" || options.Axes.Args != nil) {
		return errors.New("--args, --stdin, --prepare and --load describe a program, so they need --program")
	}
	if len(options.Programs) > 0 && len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
		return errors.New("--program takes the place of packages; its arguments go in --args, or after --")
	}
	if err := f.takeArguments(a, cmd, args); err != nil {
		return err
	}
	if options.Load, err = p.traffic.traffic(); err != nil {
		return err
	}
	return f.settle(a)
}

func (a *app) runAB(f *benchFlags, v *verdictFlags, options experiment.Options) error {
	progress, err := f.begin(a, f.verbose)
	if err != nil {
		return err
	}
	defer progress.Stop()
	ctx, stop := interruptible()
	defer stop()
	f.Options.Options = f.options
	options.Measuring, options.Threshold = f.Options, v.threshold
	options.Announce = func(news string) {
		progress.Update("", 0)
		a.printer(a.stderr).Line("%s", news)
	}
	outcome, err := experiment.Run(ctx, options)
	progress.Stop()
	if err != nil {
		return err
	}
	if outcome.Stored != nil {
		set := results.NewSet()
		set.AddRun(outcome.Stored, "")
		err = a.writeComparison(f.output, v, set, f.savedAs(outcome.Stored))
	}
	switch failures := errors.Join(outcome.Failures...); {
	case ctx.Err() != nil:
		return exitError{exitInterrupted, failures}
	case failures != nil:
		return exitError{exitFailed, failures}
	}
	return err
}
