package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/check"
	"github.com/hone/hone/internal/app/experiment"
	"github.com/hone/hone/internal/app/results"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/measure/bench"
	"github.com/hone/hone/internal/measure/suite"
	"github.com/hone/hone/internal/sys/git"
	"github.com/hone/hone/internal/sys/source"
	"github.com/hone/hone/internal/sys/userfile"
)

type checkFlags struct {
	*benchFlags
	*verdictFlags
	against, hotRun, summary string
	budget                   time.Duration
	testCount                int
	seed                     uint64
	benchGiven, sameResults  bool
	all                      *bool
}

func (a *app) check() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [packages] [-- test binary's flags]",
		Short: "Run the tests, look for races and untested hot lines, and gate on speed",
		Long: `Run the tests, and the parallel benchmarks briefly, under the race detector. Report
coverage, and the lines that are hot in the last run but that no test reaches.

With --against, also compare the benchmarks with a revision, and fail on a proved
regression. With --same-results too, run each changed function as it was and as it is on
the same inputs, and fail if they differ. It takes go's build flags and the flags of go test.`,
		Example: "  hone check ./...\n  hone check -o coverage.html\n  hone check --against HEAD --same-results\n  hone check ./... --against origin/main --threshold 5% --format github",
	}
	f := &checkFlags{benchFlags: &benchFlags{captureFlags: addStoreFlags(cmd, "markdown", "github", "html")}, verdictFlags: addVerdictFlags(cmd)}
	f.failOn = []string{compare.Worse}
	f.output.addBriefJSON(cmd)
	addBuildFlags(cmd, &f.options.BuildFlags)
	f.addTestFlags(cmd)
	f.addExec(cmd)
	f.all = addAllFlag(cmd)
	flags := cmd.Flags()
	cmd.Flag("run").Usage = "run only the tests that match `regexp`"
	cmd.Flag("verbose").Usage = "show what the tests print"
	cmd.Flag("benchtime").Usage = "the `length` of a sample, with --against"
	cmd.Flag("save").Usage = "give the comparison's stored run a `name`"
	cmd.Flag("fail-on").Usage += " (default worse)"
	f.Timeout, cmd.Flag("timeout").DefValue, cmd.Flag("timeout").Usage = 10*time.Minute, "10m", "end a package's tests, or a benchmark, after this long; 0 waits for ever"
	flags.IntVar(&f.testCount, "count", 1, "run each test `N` times under the race detector")
	flags.StringVar(&f.against, "against", "", "compare the benchmarks with this git `revision`")
	flags.BoolVar(&f.sameResults, "same-results", false, "with --against, also fail if a changed function gives other results than it did")
	flags.Uint64Var(&f.seed, "seed", 1, "the `number` that decides the made-up inputs of --same-results")
	flags.Var(seconds{&f.budget}, "budget", "stop comparing after this long (default 12s for each benchmark, and at least 25s)")
	cmd.Flag("budget").DefValue = ""
	flags.StringVar(&f.hotRun, "hot", "", "take the hot lines from this `@RUN` (default the newest run of these packages)")
	flags.StringVar(&f.summary, "summary", "", "also append the report to this `file`, as Markdown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// A pasted -bench=. asks for no benchmark in particular.
		f.benchGiven = flags.Changed("bench") && f.Bench != "."
		if err := f.takeArguments(a, cmd, args); err != nil {
			return err
		}
		if flags.Changed("against") && f.against == "" {
			return errors.New("--against is empty; give a revision, such as origin/main")
		}
		if f.sameResults && f.against == "" {
			return errors.New("--same-results needs a revision to compare with, such as --against HEAD")
		} else if f.sameResults && f.exec != "" {
			return errors.New("--same-results runs its programs on this machine, so it cannot be used with -exec")
		}
		if err := errors.Join(f.settle(a), checkWritable(f.summary)); err != nil {
			return err
		}
		return a.runCheck(f)
	}
	return cmd
}

func (a *app) runCheck(f *checkFlags) error {
	progress, err := f.begin(a, f.verbose)
	if err != nil {
		return err
	}
	defer progress.Stop()
	ctx, stop := interruptible()
	defer stop()
	// A mistyped revision should not wait for the tests.
	var former *git.Revision
	if f.against != "" {
		if former, err = git.Read(ctx, a.dir, f.against); err != nil {
			return err
		} else if !f.sameResults {
			former = nil
		}
	}
	report, err := check.Run(ctx, check.Options{
		Suite: suite.Suite{Packages: f.Packages, Pattern: f.Tests, Args: f.Args, Count: f.testCount, Timeout: f.Timeout, Exec: f.exec, Echo: f.Echo},
		Dir:   a.dir, BuildFlags: f.options.BuildFlags, Bench: f.Bench, Loader: new(a.loader()), Hot: f.hotRun, Former: former, Seed: f.seed, Progress: progress.Update,
	})
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	trouble := errors.Join(report.Unbuilt...)
	if f.against != "" && trouble == nil {
		trouble = a.gate(ctx, f, report)
	}
	progress.Stop()
	report.OK = report.OK && trouble == nil && ctx.Err() == nil
	a.warn(report.Warnings)
	switch err := errors.Join(trouble, a.writeCheck(f, report)); {
	case ctx.Err() != nil:
		return exitError{status: exitInterrupted}
	case err != nil || report.OK:
		return err
	case f.output.format == formatText && f.output.file == "":
		return exitError{status: exitFailed}
	}
	return exitError{exitFailed, errors.New("the check failed")}
}

// gate adds the comparison with a revision.
func (a *app) gate(ctx context.Context, f *checkFlags, report *check.Report) error {
	options := experiment.Options{Measuring: f.Options, Threshold: f.threshold, Budget: f.budget, Explain: true, Announce: func(news string) { a.warn([]string{news}) }}
	options.Options, options.Tests, options.Revs = f.options, "", []string{f.against}
	options.SkipUnreached = !*f.all
	if len(f.Emulator) > 0 {
		options.Emulators = []string{f.exec}
	}
	outcome, err := experiment.Run(ctx, options)
	switch {
	case errors.Is(err, bench.ErrNoBenchmarks) && !f.benchGiven:
		report.SkipComparison(f.against, "there are no benchmarks")
		return nil
	case errors.Is(err, experiment.ErrNothingInCommon) && !f.benchGiven:
		report.SkipComparison(f.against, "no benchmark runs on both sides")
		return nil
	case err != nil:
		return fmt.Errorf("cannot compare with %s: %w", f.against, err)
	}
	for _, failure := range outcome.Failures {
		failed, ok := errors.AsType[*bench.FailedError](failure)
		if !ok {
			return failure
		}
		report.AddFailedBenchmark(failed.Target.Package, failed.Target.Name, failure.Error())
	}
	if outcome.Stored == nil {
		return nil
	}
	set := results.NewSet()
	set.AddRun(outcome.Stored, "")
	c, err := a.judge(f.verdictFlags, set)
	if err == nil {
		report.AddComparison(c, f.failOn)
	}
	return err
}

func (a *app) writeCheck(f *checkFlags, report *check.Report) error {
	// The page is a by-product, so the outcome is still printed.
	if f.output.format == "html" && f.output.file != "" {
		a.printer(a.stdout).Check(report)
	}
	err := a.write(f.output, result{json: report, text: func(p *render.Printer) { p.Check(report) }, other: map[string]func(io.Writer) error{
		"markdown": func(w io.Writer) error { return render.CheckMarkdown(w, report) },
		"html":     func(w io.Writer) error { return render.CheckHTML(w, report) },
		"github": func(w io.Writer) error {
			root := cmp.Or(source.ModuleRoot(a.dir), a.dir)
			prefix := git.Prefix(context.Background(), root)
			return render.CheckAnnotations(w, report, func(file string) string {
				if !filepath.IsAbs(file) {
					return prefix + file
				}
				if relative, err := filepath.Rel(root, file); err == nil && filepath.IsLocal(prefix+relative) {
					return path.Join(prefix, filepath.ToSlash(relative))
				}
				return file
			})
		},
	}})
	if err != nil || f.summary == "" {
		return err
	}
	var summary bytes.Buffer
	if err := render.CheckMarkdown(&summary, report); err != nil {
		return err
	}
	return userfile.Append(f.summary, summary.Bytes())
}
