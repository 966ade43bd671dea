package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/app/diagnose"
	"github.com/hone/hone/internal/data/format/benchtext"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/measure/bench"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
)

const formatBench = "bench"

type benchFlags struct {
	*captureFlags
	bench.Options
	verbose   bool
	exec      string
	outputDir string
	files     map[string]*string
}

func (a *app) bench() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench [packages] [-- test binary's flags]",
		Short: "Time, profile and explain benchmarks",
		Long: `Time, profile and explain benchmarks, and store the run.

It takes go's build flags, such as -tags and -gcflags, and the flags of go test:
-short, -skip, -benchmem, -cpuprofile and the rest. A pasted go test line works.`,
		Example: "  hone bench\n  hone bench ./... --bench Encode\n  hone bench encoding/csv -bench=Read -count=20 --save before",
	}
	f := &benchFlags{captureFlags: addCaptureFlags(cmd, formatBench), files: map[string]*string{}}
	addBuildFlags(cmd, &f.options.BuildFlags)
	flags := cmd.Flags()
	f.addTestFlags(cmd)
	f.addExec(cmd)
	f.addWall(cmd, "for a benchmark that mostly waits")
	f.addHolders(cmd)
	f.addProbes(cmd, true)
	flags.IntVar(&f.Count, "count", 0, "take `N` timing samples (default 10, fewer if they are slow)")
	for name, kind := range map[string]string{
		"cpuprofile": run.ProfileCPU, "memprofile": run.ProfileHeap, "blockprofile": run.ProfileBlock, "mutexprofile": run.ProfileMutex, "trace": "trace",
	} {
		f.files[kind] = flags.String(name, "", "")
		cmd.Flag(name).Hidden = true
	}
	flags.StringVar(&f.outputDir, "outputdir", "", "")
	cmd.Flag("outputdir").Hidden = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.takeArguments(a, cmd, args); err != nil {
			return err
		}
		return a.runBench(f)
	}
	return cmd
}

// addTestFlags adds the flags of go test that bench and ab share.
func (f *benchFlags) addTestFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Bench, "bench", ".", "run the benchmarks that match `regexp`")
	flags.StringVar(&f.Tests, "run", "", "first run the tests that match `regexp`")
	flags.Func("benchtime", "the `length` of a sample: a time such as 1s, or a count such as 100x (default 0.1s to 1s)", f.setBenchtime)
	f.Timeout = 5 * time.Minute
	flags.Var(secondsOrZero{seconds{&f.Timeout}}, "timeout", "end a benchmark that has not returned after this long; 0 waits for ever")
	flags.BoolVar(&f.StockRuntime, "stock-runtime", false, "build with the runtime as it is; objects under 16 bytes are then estimated")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "show what the benchmarks print")
	forward(flags, &f.Args, "test.", "short failfast fullpath", "cpu skip shuffle parallel blockprofilerate mutexprofilefraction")
	cmd.Flag("cpu").Hidden, cmd.Flag("cpu").Usage = false, "measure at each GOMAXPROCS in this `list`, such as 1,2,4"
	// Memory is always measured, every allocation is counted, and vet and artifacts are not hone's job.
	forward(flags, new([]string), "", "benchmem artifacts", "memprofilerate vet")
	addUnusableFlags(cmd)
}

func (f *benchFlags) takeArguments(a *app, cmd *cobra.Command, args []string) error {
	if err := f.settleTestFlags(cmd, a.dir); err != nil {
		return err
	}
	f.Packages = args
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		f.Packages, f.Args = args[:dash], append(f.Args, args[dash:]...)
	}
	if len(f.Packages) == 0 {
		f.Packages = []string{"."}
	}
	return nil
}

func (f *benchFlags) setBenchtime(text string) (err error) {
	f.Iterations, f.SampleTime = 0, 0
	if count, ok := strings.CutSuffix(text, "x"); ok {
		f.Iterations, err = strconv.ParseInt(count, 10, 32)
	} else {
		f.SampleTime, err = time.ParseDuration(text)
	}
	if err != nil || f.Iterations <= 0 && f.SampleTime <= 0 {
		return errors.New("it must be a time such as 500ms, or a count such as 100x")
	}
	return nil
}

func (f *benchFlags) settle(a *app) error {
	if f.Count < 0 {
		return errors.New("--count cannot be negative")
	}
	if f.verbose {
		f.Args, f.Echo = append([]string{"-test.v"}, f.Args...), a.stderr
	}
	f.Files = map[string]string{}
	for kind, file := range f.files {
		if *file == "" {
			continue
		}
		path := *file
		if !filepath.IsAbs(path) {
			path = filepath.Join(f.outputDir, path)
		}
		path, err := filepath.Abs(path)
		if err = errors.Join(err, checkWritable(path)); err != nil {
			return err
		}
		f.Files[kind] = path
	}
	f.Trace = f.Files["trace"]
	return nil
}

func (a *app) runBench(f *benchFlags) error {
	collectRarely()
	if err := f.settle(a); err != nil {
		return err
	}
	progress, err := f.begin(a, f.verbose)
	if err != nil {
		return err
	}
	defer progress.Stop()
	ctx, stop := interruptible()
	defer stop()
	f.Options.Options = f.options
	outcome, err := bench.Run(ctx, f.Options)
	if err != nil {
		return err
	}
	report := diagnose.Unmeasured(outcome.Unmeasured)
	if outcome.Stored != nil {
		if report, err = (diagnose.Request{Loader: new(a.loader())}).Run(context.Background(), outcome.Stored); err != nil {
			return err
		}
	}
	progress.Stop()
	if len(report.Targets) == 0 {
		return errors.Join(append(outcome.Problems, ctx.Err())...)
	}
	a.warn(report.Warnings)
	failed := slices.DeleteFunc(slices.Clone(report.Targets), func(t finding.Target) bool { return t.Status == run.StatusOK || t.Status == run.StatusSkipped })
	found := a.findings(f.output, report, f.limit, func(p *render.Printer) {
		if outcome.Stored != nil {
			p.Line("\n%s%s", f.savedAs(outcome.Stored), render.NextStep(report))
		}
	})
	found.other[formatBench] = func(w io.Writer) (err error) {
		if outcome.Stored != nil {
			_, err = w.Write(benchtext.Write(outcome.Stored.Run))
		}
		return err
	}
	err = a.write(f.output, found)
	switch err = errors.Join(append(outcome.Problems, err)...); {
	case ctx.Err() != nil:
		return exitError{exitInterrupted, err}
	case err != nil:
		return err
	case len(failed) > 0:
		return exitError{exitFailed, describeFailures(failed)}
	}
	return nil
}

func describeFailures(failed []finding.Target) error {
	var lines []string
	for _, t := range failed {
		verb := "failed"
		if t.Status == run.StatusTimedOut {
			verb = "timed out"
		}
		lines = append(lines, fmt.Sprintf("%s %s in %s", t.Name, verb, t.Package))
	}
	return errors.New(strings.Join(lines, "\n      "))
}
