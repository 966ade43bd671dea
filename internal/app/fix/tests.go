package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hone/hone/internal/measure/suite"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/sys/toolchain"
)

// baseline is how one package's tests fare before any change.
type baseline struct {
	suite    suite.Suite
	ran      int
	fails    bool
	coverage suite.Coverage
	// raced is their outcome under the race detector, once that has been asked for.
	raced *suite.Outcome
	// passedWith holds each version of the edited code with which they passed.
	passedWith []map[string]string
}

func (j *job) baselineOf(ctx context.Context, pkg string) (*baseline, error) {
	if b := j.baselines[pkg]; b != nil {
		return b, nil
	}
	j.Progress("running the tests of "+pkg, 0)
	b := &baseline{suite: suite.Suite{Go: j.g, Graph: j.graph, Packages: []string{pkg}, Pattern: j.Measuring.Tests, Timeout: j.Timeout, Echo: j.Echo}}
	if pkg == toolchain.LooseFiles {
		b.suite.Packages = j.Packages
	} else {
		b.suite.Watched = j.graph.OwnPackagesUnderTest(pkg)
	}
	if len(j.Programs) == 0 {
		b.suite.Args = j.Measuring.Args
	}
	outcome, err := b.run(ctx)
	if err == nil && outcome.Ran == 0 && b.suite.Pattern != "" {
		// A pasted benchmark line has -run=^$, which is not meant to switch off the judge.
		b.suite.Pattern = ""
		outcome, err = b.run(ctx)
	}
	if err != nil {
		return nil, err
	}
	if b.ran = outcome.Ran; !outcome.Passed() {
		b.fails = true
		j.Failures = append(j.Failures, fmt.Errorf("the tests of %s already fail, so they cannot judge a fix; mend them, or leave them out with -skip:\n%s", pkg, describe(outcome, true)))
	}
	j.baselines[pkg], j.Tests.Ran = b, j.Tests.Ran+b.ran
	return b, nil
}

// run takes coverage only from the code as it was, since go ignores an overlay when it measures that.
func (b *baseline) run(ctx context.Context) (outcome *suite.Outcome, err error) {
	if outcome, b.coverage, err = b.suite.Cover(ctx); err == nil && outcome.Passed() {
		return outcome, nil
	}
	// Coverage can itself fail a test, such as one that counts allocations.
	return b.suite.Run(ctx)
}

// test runs the packages' tests on edited code, and returns what is wrong, or "".
func (j *job) test(ctx context.Context, packages []string, edited map[string]string) (string, error) {
	g, err := j.g.WithFiles(j.overlay(edited, edited))
	if err != nil {
		return "", err
	}
	for _, pkg := range packages {
		b, err := j.baselineOf(ctx, pkg)
		if err != nil {
			return "", err
		} else if b.fails {
			return "the tests of " + pkg + " already fail", nil
		} else if b.ran == 0 {
			continue
		}
		changed := b.suite
		changed.Go = g
		if outcome, err := changed.Run(ctx); err != nil {
			return "", err
		} else if !outcome.Passed() {
			return describe(outcome, false), nil
		}
		if trouble, err := j.testForRaces(ctx, b, changed); err != nil || trouble != "" {
			return trouble, err
		}
		b.passedWith = append(b.passedWith, edited)
	}
	if len(packages) > 0 && !j.haveTests(packages) {
		j.warn("There are no tests in %s, so only the rules' own conditions and the comparison of results vouch for a fix there.", units.List(packages, "or"))
	}
	return "", nil
}

// testUntested runs the tests of the packages that have not yet seen the whole set.
func (j *job) testUntested(ctx context.Context, edited map[string]string) (string, error) {
	var packages []string
	for pkg, b := range j.baselines {
		if !b.fails && b.ran > 0 && !slices.ContainsFunc(b.passedWith, func(passed map[string]string) bool { return maps.Equal(passed, edited) }) {
			packages = append(packages, pkg)
		}
	}
	j.Progress("all fixes together: testing", 0)
	return j.test(ctx, slices.Sorted(slices.Values(packages)), edited)
}

// testForRaces blames a fix only for what the race detector did not find before it.
func (j *job) testForRaces(ctx context.Context, b *baseline, changed suite.Suite) (string, error) {
	if j.noRace {
		return "", nil
	}
	outcome, err := changed.Race(ctx)
	if err != nil {
		return "", err
	}
	if j.noRace = outcome.NoRace != nil; j.noRace {
		j.warn("The tests ran without the race detector: %v.", outcome.NoRace)
		return "", nil
	}
	if j.Tests.Race = true; outcome.Passed() {
		return "", nil
	}
	if b.raced == nil {
		if b.raced, err = b.suite.Race(ctx); err != nil {
			return "", err
		}
		if !b.raced.Passed() {
			j.warn("Even before any fix, under the race detector %s. A fix is blamed only for what is new.", describe(b.raced, false))
		}
	}
	functions := func(r suite.Race) []string {
		return slices.Sorted(slices.Values([]string{r.Accesses[0].Function, r.Accesses[1].Function}))
	}
	outcome.Races = slices.DeleteFunc(outcome.Races, func(race suite.Race) bool {
		return slices.ContainsFunc(b.raced.Races, func(known suite.Race) bool { return slices.Equal(functions(known), functions(race)) })
	})
	outcome.Failures = slices.DeleteFunc(outcome.Failures, func(f suite.Failure) bool {
		// A known race fails whichever test is running, with no word from the test itself.
		return len(b.raced.Races) > 0 && f.Output == "" || slices.ContainsFunc(b.raced.Failures, func(known suite.Failure) bool { return known.Test == f.Test })
	})
	if outcome.Passed() {
		return "", nil
	}
	return "under the race detector " + describe(outcome, false), nil
}

// describe words the first thing that went wrong, in one line or with the test's output.
func describe(outcome *suite.Outcome, inFull bool) string {
	switch {
	case len(outcome.Unbuilt) > 0 && inFull:
		return errors.Join(outcome.Unbuilt...).Error()
	case len(outcome.Unbuilt) > 0:
		return strings.Join(strings.Fields(outcome.Unbuilt[0].Error()), " ")
	case len(outcome.Races) > 0:
		return "there is a data race in " + cmp.Or(outcome.Races[0].Accesses[0].Function, "the tests")
	}
	failure := outcome.Failures[0]
	text, output := cmp.Or(failure.Test, "the test binary")+" fails", strings.TrimSpace(failure.Output)
	if others := len(outcome.Failures) - 1; others > 0 {
		text += fmt.Sprintf(", with %d more", others)
	}
	if !inFull {
		output, _, _ = strings.Cut(output, "\n")
	}
	return strings.TrimSuffix(text+": "+output, ": ")
}

func (j *job) haveTests(packages []string) bool {
	return slices.ContainsFunc(packages, func(pkg string) bool { return j.baselines[pkg].ran > 0 })
}

// reaches reports whether any of the packages' tests run a line of the code as it was.
func (j *job) reaches(packages []string, file string, line int) (tested *bool) {
	for _, pkg := range packages {
		if reached, known := j.baselines[pkg].coverage.Reaches(file, line); reached {
			return new(true)
		} else if known {
			tested = new(false)
		}
	}
	if !j.haveTests(packages) {
		return new(false)
	}
	return tested
}
