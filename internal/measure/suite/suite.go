// Package suite runs the user's tests, and reads what came of them: failures, races, coverage, and where the time went.
package suite

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/sys/proc"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Suite is the tests of some packages.
type Suite struct {
	Go *toolchain.Go
	// Packages are the patterns, and Graph what they load to, with tests.
	Packages []string
	Graph    *toolchain.Graph
	// Watched, if set, are the packages whose coverage is taken, in place of Packages.
	Watched []string
	// Pattern selects tests, and Args go to the test binaries.
	Pattern string
	Args    []string
	// Exec, if set, is the command that runs them.
	Exec string
	// Count is how often each test runs, and Timeout limits one package. Zero is once, and no limit.
	Count   int
	Timeout time.Duration
	// Echo, if not nil, receives what the tests print.
	Echo io.Writer

	// keepsRaces leaves the race detector's reports in the output of the tests.
	keepsRaces bool
}

// Outcome is what came of one run.
type Outcome struct {
	// Ran counts the tests and examples that passed or failed, without subtests.
	Ran      int
	Failures []Failure
	Races    []Race
	// Unbuilt holds the compiler's complaint about each package that does not build.
	Unbuilt []error
	// unbuilt names the package of each.
	unbuilt []string
	// NoRace is why the race detector did not run, if it was asked for.
	NoRace error
}

// Failure is a test that failed. Test is empty if a package failed outside any test.
type Failure struct {
	Package string `json:"package"`
	Test    string `json:"test"`
	// Output is what it printed, without the race detector's reports.
	Output string `json:"output"`
}

// Passed reports whether all was well.
func (o *Outcome) Passed() bool { return len(o.Failures)+len(o.Races)+len(o.Unbuilt) == 0 }

// Run runs the tests as they are.
func (s *Suite) Run(ctx context.Context) (*Outcome, error) {
	return s.run(ctx, s.Packages, s.selection()...)
}

// RunWithBenchmarks also runs one iteration of the benchmarks that match a pattern.
func (s *Suite) RunWithBenchmarks(ctx context.Context, pattern string) (*Outcome, error) {
	return s.run(ctx, s.Packages, append(s.selection(), "-bench="+pattern, "-benchtime=1x")...)
}

// Race runs the tests under the race detector, or without it where it cannot run.
func (s *Suite) Race(ctx context.Context) (*Outcome, error) {
	trouble := s.Go.RaceTrouble(ctx)
	if trouble == nil {
		outcome, err := s.run(ctx, s.Packages, append(s.selection(), "-race")...)
		if err != nil || outcome.NoRace == nil {
			return outcome, err
		}
		trouble = outcome.NoRace
	}
	outcome, err := s.Run(ctx)
	if err == nil {
		outcome.NoRace = trouble
	}
	return outcome, err
}

func (s *Suite) selection() []string {
	return []string{"-run=" + s.Pattern, fmt.Sprint("-count=", max(s.Count, 1))}
}

func (s *Suite) run(ctx context.Context, packages []string, flags ...string) (*Outcome, error) {
	events, err := os.CreateTemp(s.Go.WorkDir, "events")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(events.Name())
	defer events.Close()
	// These come first, to undo any in GOFLAGS that would run something other than what is asked for.
	flags = append([]string{"-bench=", "-list=", "-fuzz="}, flags...)
	if s.Exec != "" {
		flags = append(flags, "-exec="+s.Exec)
	}
	passed, err := s.Go.Test(ctx, events, slices.Concat(flags, []string{"-vet=off", "-timeout=" + s.Timeout.String()}, packages, []string{"-args"}, withoutVerbose(s.Args))...)
	if err != nil {
		return nil, err
	}
	if _, err := events.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	outcome, err := s.read(events)
	if err == nil && !passed && outcome.Passed() {
		err = errors.New("go test failed without naming a test or a package; run it by itself to see why")
	}
	return outcome, err
}

// withoutVerbose is needed as go test has chosen the form of verbose output that it can parse.
func withoutVerbose(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg+"=", "-test.v=") })
}

// event is a line of go test -json.
type event struct{ Action, Package, ImportPath, Test, Output, FailedBuild string }

// transcript is what one package has printed and concluded so far.
type transcript struct {
	outputs map[string]*proc.Tail
	// open holds the tests that have begun and not ended, which are to blame if the binary dies.
	open, failed []string
	races        raceReader
}

func (s *Suite) read(r io.Reader) (*Outcome, error) {
	outcome, builds, packages := &Outcome{}, map[string]string{}, map[string]*transcript{}
	for decoder := json.NewDecoder(bufio.NewReader(r)); decoder.More(); {
		var e event
		if err := decoder.Decode(&e); err != nil {
			return nil, fmt.Errorf("cannot understand the output of go test: %w", err)
		}
		if s.Echo != nil {
			_, _ = io.WriteString(s.Echo, e.Output)
		}
		if packages[e.Package] == nil {
			packages[e.Package] = &transcript{outputs: map[string]*proc.Tail{}, races: raceReader{graph: s.Graph, pkg: e.Package}}
		}
		switch t := packages[e.Package]; {
		case e.Action == "build-output":
			builds[e.ImportPath] += e.Output
		case e.Action == "output" && !s.keepsRaces && t.races.take(e.Test, e.Output):
		case e.Action == "output":
			t.print(e.Test, e.Output)
		case e.FailedBuild != "":
			failure := s.Go.Failure("test", builds[e.FailedBuild])
			outcome.Unbuilt, outcome.unbuilt = append(outcome.Unbuilt, toolchain.DoesNotBuild(e.Package, failure)), append(outcome.unbuilt, e.Package)
		case e.Action == "run":
			t.open = append(t.open, e.Test)
		case !slices.Contains([]string{"pass", "fail", "skip", "bench"}, e.Action):
		case e.Test != "":
			t.end(e, outcome)
		default:
			t.conclude(e, outcome)
			delete(packages, e.Package)
		}
	}
	slices.SortStableFunc(outcome.Failures, func(a, b Failure) int { return cmp.Compare(a.Package, b.Package) })
	return outcome, nil
}

// isFraming reports whether a line is go test's own. A test may print much the same, as in a diff.
func isFraming(test, line string) bool {
	words := strings.Fields(line)
	if len(words) >= 3 && (words[2] == test || test == "" || strings.HasPrefix(words[2], test+"-")) {
		if words[0] == "---" && slices.Contains([]string{"PASS:", "FAIL:", "SKIP:", "BENCH:"}, words[1]) ||
			words[0] == "===" && slices.Contains([]string{"RUN", "PAUSE", "CONT", "NAME", "ATTR", "ARTIFACTS"}, words[1]) {
			return true
		}
	}
	// The package's last lines are put down to a benchmark, since nothing ends that.
	return (test == "" || strings.HasPrefix(test, "Benchmark")) &&
		slices.ContainsFunc([]string{"FAIL\t", "FAIL\n", "PASS\n", "coverage: ", "exit status 1\n"}, func(start string) bool { return strings.HasPrefix(line, start) })
}

func (t *transcript) print(test, text string) {
	if isFraming(test, text) {
		return
	}
	if t.outputs[test] == nil {
		t.outputs[test] = &proc.Tail{}
	}
	_, _ = io.WriteString(t.outputs[test], text)
}

func (t *transcript) output(test string) string {
	if t.outputs[test] == nil {
		return ""
	}
	return strings.TrimRight(t.outputs[test].String(), "\n")
}

func (t *transcript) end(e event, outcome *Outcome) {
	t.open = slices.DeleteFunc(t.open, func(test string) bool { return test == e.Test })
	if e.Action != "skip" && !strings.Contains(e.Test, "/") {
		outcome.Ran++
	}
	if e.Action == "fail" && !slices.Contains(t.failed, e.Test) {
		t.failed = append(t.failed, e.Test)
	} else if !slices.Contains(t.failed, e.Test) {
		delete(t.outputs, e.Test)
	}
}

func (t *transcript) conclude(e event, outcome *Outcome) {
	outcome.Races = MergeRaces(outcome.Races, t.races.found)
	outcome.NoRace = cmp.Or(outcome.NoRace, t.races.refusal)
	if e.Action != "fail" {
		return
	}
	// A benchmark that passes has no event to end it, so only the last one can be to blame.
	last := len(t.open) - 1
	for i, test := range t.open {
		if !strings.HasPrefix(test, "Benchmark") || i == last && len(t.failed) == 0 {
			t.failed = append(t.failed, test)
		}
	}
	if len(t.failed) == 0 {
		t.failed = []string{""}
	}
	for _, test := range t.failed {
		outcome.Failures = append(outcome.Failures, Failure{e.Package, test, t.output(test)})
	}
}
