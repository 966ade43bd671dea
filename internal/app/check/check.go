// Package check guards a change: it runs the tests, looks for races, and finds hot lines that no test reaches.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/measure/suite"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/git"
	"github.com/hone/hone/internal/sys/source"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Options say what to check.
type Options struct {
	// Suite needs no Go and no Graph.
	Suite      suite.Suite
	Dir        string
	BuildFlags []string
	// Bench selects the parallel benchmarks.
	Bench string
	// Loader finds the run whose hot lines are checked: Hot, or else the newest of these packages.
	Loader *input.Loader
	Hot    string
	// Former, if set, is the revision whose functions must give the same results. Seed decides their inputs.
	Former   *git.Revision
	Seed     uint64
	Progress capture.Progress
}

type checker struct {
	Options
	*Report
	shorten func(string) string
}

// Run does all but the comparison of speed, which AddComparison adds.
func Run(ctx context.Context, options Options) (*Report, error) {
	pattern, err := run.ParsePattern(options.Bench)
	if err != nil {
		return nil, err
	}
	work, err := os.MkdirTemp("", "hone-check")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	c := &checker{Options: options, Report: newReport()}
	if err := c.load(ctx, work); err != nil {
		return nil, err
	}
	hot, err := c.hotRun()
	if err != nil {
		return nil, err
	}
	if err := c.runTests(ctx, pattern); err != nil {
		return nil, err
	}
	if coverage, err := c.cover(ctx); err != nil {
		return nil, err
	} else if coverage != nil && hot != nil {
		if err := c.findHotUntested(ctx, hot, coverage); err != nil {
			c.warn("Hot lines were not checked: %v.", err)
		}
	}
	if err := c.compareResults(ctx); err != nil {
		return nil, err
	}
	c.OK = len(c.Failures)+len(c.Races)+len(c.Unbuilt) == 0 && (c.Results == nil || len(c.Results.Different) == 0)
	return c.Report, nil
}

func (c *checker) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

func (c *checker) load(ctx context.Context, work string) (err error) {
	c.Progress("finding tests", 0)
	// Both are part of the job, so a pasted go test line may well have them.
	flags := slices.DeleteFunc(slices.Clone(c.BuildFlags), func(flag string) bool { return strings.HasPrefix(flag, "-cover") || strings.HasPrefix(flag, "-race=") })
	s := &c.Suite
	if s.Go, err = toolchain.Find(ctx, toolchain.Settings{Dir: c.Dir, Flags: flags, WorkDir: work}); err != nil {
		return err
	}
	if s.Graph, err = s.Go.List(ctx, true, s.Packages...); err != nil {
		return err
	}
	for _, p := range s.Graph.Roots {
		if p.Error != nil && len(p.Files())+len(p.TestFiles()) == 0 {
			return p.LoadError()
		}
	}
	if len(s.Graph.Roots) == 0 {
		return fmt.Errorf("no package matches %s", strings.Join(s.Packages, " "))
	}
	root := filepath.ToSlash(cmp.Or(source.ModuleRoot(c.Dir), c.Dir))
	c.shorten = func(file string) string {
		return source.Shorten(file, root, filepath.ToSlash(s.Go.Vars["GOROOT"]), filepath.ToSlash(s.Go.Vars["GOMODCACHE"]))
	}
	return nil
}

func (c *checker) runTests(ctx context.Context, benchmarks run.Pattern) error {
	c.Progress("running the tests under the race detector", 0)
	tests, err := c.Suite.Race(ctx)
	if err != nil {
		return err
	}
	c.Tests, c.RaceDetector, c.Unbuilt = tests.Ran, tests.NoRace == nil, tests.Unbuilt
	c.addFailures(tests.Failures, "")
	races := tests.Races
	if tests.NoRace != nil {
		c.warn("The race detector cannot run here, so races were not looked for: %v.", tests.NoRace)
	} else {
		c.Progress("running the parallel benchmarks under the race detector", 0)
		levels := ""
		if _, below, ok := strings.Cut(c.Bench, "/"); ok && len(benchmarks) == 1 {
			levels = "/" + below
		}
		parallel, err := c.Suite.RaceBenchmarks(ctx, benchmarks.MatchesTop, levels)
		if err != nil {
			return err
		}
		c.ParallelBenchmarks, races = parallel.Ran, suite.MergeRaces(races, parallel.Races)
		c.addFailures(parallel.Failures, "")
	}
	for _, race := range races {
		c.Races = append(c.Races, c.describe(race))
	}
	if c.Tests == 0 && len(c.Unbuilt)+len(c.Failures) == 0 {
		c.warn("No test ran in %s.", strings.Join(c.Suite.Packages, " "))
	}
	return nil
}

func (c *checker) addFailures(failures []suite.Failure, note string) {
	for _, f := range failures {
		if slices.ContainsFunc(c.Failures, func(known Failure) bool { return known.Package == f.Package && known.Test == f.Test }) {
			continue
		}
		failure := Failure{Failure: f, Note: note}
		if i := slices.IndexFunc(c.Suite.Graph.Roots, func(p *toolchain.Package) bool { return p.Path() == f.Package }); i >= 0 {
			failure.Place = c.placeOfFailure(c.Suite.Graph.Roots[i], f.Output)
		}
		c.Failures, c.FailedTests = append(c.Failures, failure), append(c.FailedTests, cmp.Or(f.Test, f.Package))
	}
}

// cover returns nil if coverage cannot be measured.
func (c *checker) cover(ctx context.Context) (suite.Coverage, error) {
	if len(c.Unbuilt) > 0 {
		return nil, nil
	}
	c.Progress("measuring coverage", 0)
	quiet := c.Suite
	quiet.Echo = nil
	outcome, coverage, err := quiet.Cover(ctx)
	if err == nil && len(outcome.Unbuilt) > 0 {
		err = errors.Join(outcome.Unbuilt...)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		c.warn("Coverage was not measured: %v.", err)
		return nil, nil
	}
	c.addFailures(outcome.Failures, "only in the second run, with coverage and no race detector")
	// A test binary that dies writes no counts, and then its lines would all pass for untested.
	if slices.ContainsFunc(outcome.Failures, func(f suite.Failure) bool { return f.Test == "" || strings.Contains(f.Output, "\ngoroutine ") }) {
		c.warn("Coverage was not measured, since a test binary did not finish.")
		return nil, nil
	}
	c.addCoverage(coverage)
	return coverage, nil
}
