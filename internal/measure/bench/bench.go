// Package bench times and profiles benchmarks. docs/bench.md gives the method.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/data/format/benchtext"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Options say what to measure.
type Options struct {
	capture.Options
	Packages []string
	// Bench selects benchmarks, and Tests the tests to run before them.
	Bench, Tests string
	// Args go to the test binary.
	Args []string

	// Iterations or SampleTime sets the length of a sample, and Count how many are taken. Zero leaves it to hone.
	Iterations int64
	SampleTime time.Duration
	Count      int
	// Timeout limits one call of a benchmark function. Zero is no limit.
	Timeout time.Duration
	// StockRuntime leaves the runtime unpatched, at the price of estimates for tiny objects.
	StockRuntime bool

	// Files maps a kind of profile to a file that also gets it. Trace is a file for an execution trace.
	Files map[string]string
	Trace string
	// Emulator, if set, is the command that runs the test binary.
	Emulator []string
	// Echo, if not nil, receives what the benchmarks print.
	Echo io.Writer
}

// Result is what came of a call of Run.
type Result struct {
	// Stored is nil if nothing was measured.
	Stored *store.Run
	// Unmeasured holds the failed and skipped benchmarks, if there is no stored run to hold them.
	Unmeasured []run.Target
	// Problems are the packages that did not build, and files that could not be written.
	Problems []error
}

// ErrNoBenchmarks means that there is nothing to run.
var ErrNoBenchmarks = errors.New("there are no benchmarks")

type job struct {
	Options
	ctx        context.Context
	recording  *capture.Recording
	compiler   *toolchain.Compiler
	countsTiny bool
	goVersion  string
	// interleaved is set when the binaries are for a comparison.
	interleaved bool
	pace        *pace
	profiles    map[string][]*profile.Profile
	problems    []error
}

// suite is a package with benchmarks to run.
type suite struct {
	pkg        *toolchain.Package
	benchmarks []string
	binary     Binary
}

func (s *suite) target(name, status string) run.Target {
	return run.Target{Package: s.pkg.Path(), Dir: filepath.ToSlash(s.pkg.Dir), Name: name, Per: run.PerOp, Status: status}
}

// Run measures benchmarks and stores the run. If ctx is cancelled, it keeps what was measured.
func Run(ctx context.Context, options Options) (*Result, error) {
	pattern, err := run.ParsePattern(options.Bench)
	if err != nil {
		return nil, err
	}
	recording, err := capture.Begin(ctx, "bench", options.Options)
	if err != nil {
		return nil, err
	}
	defer recording.Close()
	j := &job{Options: options, ctx: ctx, recording: recording, profiles: map[string][]*profile.Profile{}}
	g, err := recording.FindGo()
	if err != nil {
		return nil, err
	}
	suites, err := j.build(g, pattern)
	if err != nil {
		return nil, err
	}
	if err := j.measureAll(suites); err != nil && ctx.Err() == nil {
		return nil, err
	}
	targets := recording.Run.Targets
	if !slices.ContainsFunc(targets, func(t run.Target) bool { return t.Status == run.StatusOK }) {
		if len(targets) == 0 && ctx.Err() == nil {
			causes := "TestMain does not call m.Run"
			if len(j.Emulator) > 0 {
				causes += ", or -exec does not pass on the environment and open files"
			}
			j.problems = append(j.problems, fmt.Errorf("no benchmark ran: no sub-benchmark matches --bench %q, or %s", j.Bench, causes))
		}
		return &Result{Unmeasured: targets, Problems: j.problems}, nil
	}
	if err := recording.AddFile("bench.txt", benchtext.Write(recording.Run)); err != nil {
		return nil, err
	}
	stored, err := recording.Commit()
	if err != nil {
		return nil, err
	}
	if err := j.writeFiles(); err != nil {
		j.problems = append(j.problems, err)
	}
	return &Result{Stored: stored, Problems: j.problems}, nil
}

// build builds every test binary before anything is timed, so that the compiler does not disturb the timing.
func (j *job) build(g *toolchain.Go, pattern run.Pattern) ([]*suite, error) {
	j.Progress("finding benchmarks", 0)
	g, err := g.WithEditableRoot()
	if err != nil {
		return nil, err
	}
	if g, j.countsTiny, err = instrument(g, !j.StockRuntime); err != nil {
		return nil, err
	}
	graph, err := g.List(j.ctx, true, j.Packages...)
	if err != nil {
		return nil, err
	}
	if j.interleaved {
		if g, err = g.Frozen(graph); err != nil {
			return nil, err
		}
	}
	dir, err := os.MkdirTemp(j.recording.WorkDir(), "tests")
	if err != nil {
		return nil, err
	}
	j.recording.Variant().NoteInput(run.InputArguments, slices.DeleteFunc(slices.Clone(j.Args), leavesFigures)...)
	j.compiler, j.goVersion = j.recording.UseBuild(g, graph), g.Vars["GOVERSION"]
	suites, err := j.findSuites(g, graph, pattern)
	if err != nil {
		return nil, err
	}
	if j.Trace != "" && len(suites) > 1 {
		return nil, errors.New("-trace needs a single package, since traces cannot be merged")
	}
	var built []*suite
	for i, s := range suites {
		j.Progress("building "+s.pkg.Path(), 0)
		s.binary = Binary{
			Path: filepath.Join(dir, fmt.Sprintf("%d-%s.test%s", i, s.pkg.Name, g.Vars["GOEXE"])),
			Dir:  s.pkg.Dir, Args: j.Args, Echo: j.Echo, Emulator: j.Emulator,
			// As go test does, for tests that run the go command themselves.
			Env: append(slices.Clone(g.Env), "PATH="+filepath.Join(g.Vars["GOROOT"], "bin")+string(os.PathListSeparator)+os.Getenv("PATH")),
		}
		s.binary.Env = append(s.binary.Env, "HONE_TRACES="+dir)
		link := func() error { return j.compiler.BuildTest(j.ctx, s.pkg, s.binary.Path) }
		// Most builds for a comparison are trials, whose evidence is never stored.
		if files := append(s.pkg.Files(), s.pkg.TestFiles()...); !j.interleaved && len(files) > 0 {
			err = j.recording.ReadWhile(files[0], link)
		} else {
			err = link()
		}
		if j.ctx.Err() != nil {
			return nil, j.ctx.Err()
		}
		if err != nil {
			j.problems = append(j.problems, toolchain.DoesNotBuild(s.pkg.Path(), err))
			continue
		}
		built = append(built, s)
	}
	if len(built) == 0 {
		return nil, errors.Join(j.problems...)
	}
	return built, nil
}

// leavesFigures reports whether a test binary's flag only chooses what runs, or how it reports.
func leavesFigures(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return slices.Contains([]string{"-test.v", "-test.cpu", "-test.skip", "-test.shuffle", "-test.failfast", "-test.fullpath"}, name)
}

func (j *job) findSuites(g *toolchain.Go, graph *toolchain.Graph, pattern run.Pattern) ([]*suite, error) {
	var suites []*suite
	var others []string
	for _, p := range graph.Roots {
		if p.Error != nil && len(p.TestFiles()) == 0 {
			j.problems = append(j.problems, p.LoadError())
			continue
		}
		declared, broken := declaredBenchmarks(g, p)
		others = append(others, declared...)
		chosen := slices.DeleteFunc(declared, func(name string) bool { return !pattern.MatchesTop(name) })
		if len(chosen) > 0 || broken || p.Error != nil {
			suites = append(suites, &suite{pkg: p, benchmarks: chosen})
		}
	}
	where := strings.Join(j.Packages, " ")
	switch {
	case len(suites) > 0:
		return suites, nil
	case len(j.problems) > 0:
		return nil, errors.Join(j.problems...)
	case len(graph.Roots) == 0:
		return nil, fmt.Errorf("no package matches %s", where)
	case len(others) == 0:
		return nil, fmt.Errorf("%w in %s; add a func BenchmarkXxx(b *testing.B) to a _test.go file, or look below it with ./... as the package", ErrNoBenchmarks, where)
	}
	const mostListed = 8
	if len(others) > mostListed {
		others = append(others[:mostListed], fmt.Sprintf("and %d more", len(others)-mostListed))
	}
	return nil, fmt.Errorf("%w in %s that match --bench %q; there are %s", ErrNoBenchmarks, where, j.Bench, strings.Join(others, ", "))
}

func (j *job) measureAll(suites []*suite) error {
	total := 0
	for _, s := range suites {
		total += len(s.benchmarks)
	}
	j.pace = newPace(j.Progress, total)
	for _, s := range suites {
		// As with go test, failing tests keep the benchmarks from running.
		if failure := j.runTests(s); failure != "" {
			target := s.target("tests", run.StatusFailed)
			target.Output = failure
			j.recording.AddTarget(target)
			continue
		}
		if err := j.recording.AddBinary(s.pkg.Path(), s.binary.Path); err != nil {
			return err
		}
		if err := j.measureSuite(s); err != nil {
			return err
		}
		if err := j.recordStockProfiles(s); err != nil {
			j.problems = append(j.problems, err)
		}
	}
	return nil
}

// measureSuite adds a package's targets to the run. If it is interrupted, those that were timed are kept.
func (j *job) measureSuite(s *suite) error {
	var all []*measurement
	defer func() {
		for _, t := range all {
			if t.Status != run.StatusOK || t.Samples != nil {
				t.Warnings = append(t.Warnings, describeNonFinite(t.Samples)...)
				j.recording.AddTarget(t.Target)
			}
		}
	}()
	w := &walker{
		binary: s.binary, pkg: s.pkg.Path(), pattern: j.Bench, timeout: j.Timeout,
		measure: func(c *inProcess) error {
			t, err := j.measure(s, c)
			if err == nil || j.ctx.Err() != nil {
				all = append(all, t)
			}
			return err
		},
		unmeasured: func(name, status, output string) {
			target := s.target(name, status)
			target.Output = output
			all = append(all, &measurement{Target: target})
		},
		entered: func(name string, top bool) {
			if top {
				j.pace.enter(s.pkg.Path() + "." + name)
			}
			j.pace.report(name+": starting", timingBudget)
		},
		between: func() error {
			for _, t := range all {
				if rest := t.rest; rest != nil {
					t.rest = nil
					err := rest()
					if failed, ok := errors.AsType[*FailedError](err); ok {
						t.Target = failed.Target
					} else if err != nil {
						return err
					}
				}
			}
			return nil
		},
	}
	if err := w.walk(j.ctx); err != nil {
		return err
	}
	j.count(s, all)
	return j.findHolders(s, all)
}
