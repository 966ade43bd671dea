package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/app/diagnose"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/measure/suite"
	"github.com/hone/hone/internal/model/finding"
)

func (a *app) test() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [packages] [-- test binary's flags]",
		Short: "Say where a test suite's time goes",
		Long: `Run go test, and say where its time goes: compiling, linking and running for each package,
the slowest tests, and the lines that hold them up. It stores the run.

It takes the flags of go test, such as -run, -short, -race and -count, and exits with its status.
The tests always run, since a result from go's cache has no time to explain.`,
		Example: "  hone test ./...\n  hone test ./store -run Migrate -race\n  hone flame --metric wall --tag test=TestMigrate -o migrate.svg",
	}
	c, options, flags := addCaptureFlags(cmd), suite.Options{}, cmd.Flags()
	cmd.Flag("limit").Usage = "show at most `N` packages, tests and findings; 0 shows all"
	addBuildFlags(cmd, &c.options.BuildFlags)
	c.addWall(cmd, "on")
	c.addProbes(cmd, false)
	verbose := flags.BoolP("verbose", "v", false, "show what the tests print")
	forward(flags, &options.Flags, "", "short failfast fullpath benchmem artifacts", `run skip count timeout cpu parallel shuffle vet exec bench benchtime
		memprofile memprofilerate blockprofile blockprofilerate mutexprofile mutexprofilefraction outputdir`)
	flags.StringVar(&options.CPUProfile, "cpuprofile", "", "")
	flags.StringVar(&options.Trace, "trace", "", "")
	cmd.Flag("cpuprofile").Hidden, cmd.Flag("trace").Hidden = true, true
	forward(flags, new([]string), "", "c n x work", "list fuzz")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for name, instead := range unusableFlags {
			if flags.Changed(name) {
				return fmt.Errorf("hone test has no use for -%s, so leave it out; %s", name, instead)
			}
		}
		if options.Packages = args; cmd.ArgsLenAtDash() >= 0 {
			options.Packages, options.Args = args[:cmd.ArgsLenAtDash()], args[cmd.ArgsLenAtDash():]
		}
		if len(options.Packages) == 0 {
			options.Packages = []string{"."}
		}
		if *verbose {
			options.Echo = a.stderr
		}
		return a.runTest(c, options)
	}
	return cmd
}

func (a *app) runTest(c *captureFlags, options suite.Options) error {
	// Only go test itself takes coverage, and not the builds that ask the compiler for its reasons.
	c.options.BuildFlags = slices.DeleteFunc(c.options.BuildFlags, func(flag string) bool {
		if strings.HasPrefix(flag, "-cover") {
			options.Flags = append(options.Flags, flag)
		}
		return strings.HasPrefix(flag, "-cover")
	})
	for _, file := range []*string{&options.CPUProfile, &options.Trace} {
		for _, flag := range slices.Backward(options.Flags) {
			if dir, ok := strings.CutPrefix(flag, "-outputdir="); ok && *file != "" && !filepath.IsAbs(*file) {
				*file = filepath.Join(dir, *file)
				break
			}
		}
		if err := checkWritable(*file); err != nil {
			return err
		}
	}
	progress, err := c.begin(a, options.Echo != nil)
	if err != nil {
		return err
	}
	defer progress.Stop()
	ctx, stop := interruptible()
	defer stop()
	options.Options = c.options
	outcome, err := suite.Measure(ctx, options)
	if err != nil {
		return err
	}
	if outcome.Stored != nil {
		err = a.writeRun(a.stdout, c, outcome.Stored, progress)
	} else if progress.Stop(); outcome.Passed {
		err = a.writeNoTests(c, options.Packages)
	}
	switch problems := errors.Join(outcome.Problems...); {
	case ctx.Err() != nil:
		return exitError{exitInterrupted, errors.Join(err, problems)}
	case err != nil:
		return err
	case !outcome.Passed:
		return exitError{exitFailed, errors.Join(problems, errors.New("go test failed"))}
	default:
		return problems
	}
}

// writeNoTests is no error, as it is none for go test.
func (a *app) writeNoTests(c *captureFlags, packages []string) error {
	report := diagnose.Unmeasured(nil)
	report.Tests = []finding.Test{}
	return a.write(c.output, a.findings(c.output, report, c.limit, func(p *render.Printer) {
		p.Line("There are no test files in %s.", strings.Join(packages, " "))
	}))
}
