package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/app/bisect"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/units"
)

func (a *app) bisect() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bisect [packages] --good REV [-- test binary's or program's arguments]",
		Short: "Find the commit that made it slower, and say why",
		Long: `Find the commits that made benchmarks or a program slower or hungrier, and say why.

It first shows that the two revisions differ, and then halves the history between them, with
interleaved comparisons as in hone ab. It never touches your checkout. After Ctrl-C, the
same command goes on from the stored runs.`,
		Example: "  hone bisect ./parser --good v1.4.0 --bench Parse\n  hone bisect --good main~50 --program ./cmd/report --args '-n 1000'",
	}
	f, options := &benchFlags{captureFlags: addStoreFlags(cmd)}, bisect.Options{}
	cmd.Flag("save").Usage = "give the comparison of the commit found a `name`, for use as @NAME"
	f.output.addBriefJSON(cmd)
	addBuildFlags(cmd, &f.options.BuildFlags)
	f.addTestFlags(cmd)
	cmd.Flag("benchtime").Usage = "the `length` of a sample: a time such as 1s, or a count such as 100x (default 10ms to 30ms)"
	addThreshold(cmd, &options.Threshold)
	flags := cmd.Flags()
	flags.StringVar(&options.Good, "good", "", "a git `revision` from before the slowdown")
	flags.StringVar(&options.Bad, "bad", "HEAD", "a git `revision` that has the slowdown")
	flags.BoolVar(&options.Fresh, "fresh", false, "measure again what an earlier search has stored")
	flags.Var(seconds{&options.Budget}, "budget", "give each comparison this long at first; an unclear one gets 3 and then 9 times as long (default as in hone ab)")
	cmd.Flag("budget").DefValue = ""
	all := addAllFlag(cmd)
	flags.BoolVar(&options.Explain, "explain", true, "profile what changed, to say why")
	flags.StringArrayVar(&options.Programs, "program", nil, "measure this whole `program`: a package or files")
	flags.StringArrayVar(&options.Emulators, "exec", nil, "run binaries through this `COMMAND`")
	// A pasted go test line may have it. The search decides on its rounds.
	forward(flags, new([]string), "", "", "count")
	program := addProgramFlags(cmd, &options.Options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if options.Good == "" {
			return errors.New("hone bisect needs a revision from before the slowdown, as in: hone bisect --good v1.2.0")
		} else if len(options.Programs) > 1 || len(options.Axes.Args) > 1 {
			return errors.New("hone bisect follows one program with one set of arguments, so give --program and --args once")
		}
		if err := program.settle(a, f, cmd, args); err != nil {
			return err
		}
		options.SkipUnreached = !*all
		return a.runBisect(f, options)
	}
	return cmd
}

func (a *app) runBisect(f *benchFlags, options bisect.Options) error {
	progress, err := f.begin(a, f.verbose)
	if err == nil && f.options.Name != "" {
		err = store.CheckName(f.options.Name)
	}
	if err == nil && options.Programs != nil {
		_, err = options.ProgramSource()
	}
	if err != nil {
		return err
	}
	defer progress.Stop()
	ctx, stop := interruptible()
	defer stop()
	f.Options.Options = f.options
	options.Measuring = f.Options
	options.Announce = func(news string) {
		progress.Update("", 0)
		a.printer(a.stderr).Line("%s", news)
	}
	options.Tell = func(step bisect.Step) {
		progress.Update("", 0)
		a.printer(a.stderr).BisectStep(step)
	}
	report, err := bisect.Run(ctx, options)
	if progress.Stop(); err != nil {
		return err
	}
	shown := report.Ends
	if len(report.Slowdowns) > 0 {
		shown = report.Slowdowns[0].Comparison
	}
	err = a.write(f.output, result{json: report, text: func(p *render.Printer) {
		p.Bisection(report)
		p.Line("\nIt took %s. Next: hone web %s", units.Count(float64(len(report.Runs)), "stored comparison"), *shown.Run)
	}})
	a.warn(report.Warnings)
	if report.Incomplete {
		return exitError{exitInterrupted, errors.Join(err, errors.New("the search was interrupted; the same command goes on from here"))}
	} else if err != nil || f.options.Name == "" {
		return err
	}
	number, err := f.options.Store.Resolve(*shown.Run)
	if err != nil {
		return fmt.Errorf("cannot name the run: %w", err)
	}
	return f.options.Store.Name(number, f.options.Name)
}
