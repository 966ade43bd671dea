package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Options say which tests to measure.
type Options struct {
	capture.Options
	Packages []string
	// Flags are go test's own, and Args go to the test binaries.
	Flags, Args []string
	// CPUProfile and Trace are files that also get those.
	CPUProfile, Trace string
	// Echo, if not nil, receives what go test prints.
	Echo io.Writer
}

// Result is what came of a call of Measure.
type Result struct {
	// Stored is nil if no package has tests, or none of them could be loaded.
	Stored *store.Run
	Passed bool
	// Problems are what failed and has no target, and files that could not be written.
	Problems []error
}

type job struct {
	Options
	ctx       context.Context
	recording *capture.Recording
	compiler  *toolchain.Compiler
	problems  []error
	// cpu has the CPU profiles of all packages, if a file is to get them.
	cpu []*profile.Profile
}

// Measure runs go test once, with an agent in each test binary, and stores the run. If ctx is cancelled, it keeps what was measured.
// docs/tests.md gives the method.
func Measure(ctx context.Context, options Options) (*Result, error) {
	recording, err := capture.Begin(ctx, run.KindTest, options.Options)
	if err != nil {
		return nil, err
	}
	defer recording.Close()
	j := &job{Options: options, ctx: ctx, recording: recording}
	if err := j.prepare(); err != nil {
		return nil, err
	}
	wanted := []string{"cpu"}
	if j.Traces(true) || j.Trace != "" {
		wanted = append(wanted, "trace")
	}
	stepsFile := filepath.Join(recording.WorkDir(), "steps.json")
	j.Progress("building", 0)
	p, err := j.goTest(j.compiler.Go, wanted, j.Echo, append([]string{"-debug-actiongraph=" + stepsFile}, j.Packages...))
	if err != nil {
		return nil, err
	}
	recording.Run.Suite = &run.Suite{ElapsedNS: int64(p.elapsed)}
	targets, err := j.collect(p)
	if err != nil {
		return nil, err
	} else if len(targets) == 0 {
		return &Result{Passed: p.passed, Problems: j.problems}, ctx.Err()
	}
	if !addSteps(stepsFile, recording.Run, targets) && ctx.Err() == nil {
		recording.Run.Warnings = append(recording.Run.Warnings, "This release of Go did not say how long it compiled and linked.")
	}
	for _, target := range targets {
		if j.Probes && target.Status == run.StatusOK && target.IsWorthReasons() && ctx.Err() == nil {
			j.count(target)
		}
		recording.AddTarget(*target)
	}
	stored, err := recording.Commit()
	if err != nil {
		return nil, err
	}
	if err := j.writeCPUProfile(); err != nil {
		j.problems = append(j.problems, err)
	}
	return &Result{Stored: stored, Passed: p.passed, Problems: j.problems}, nil
}

func (j *job) prepare() error {
	j.Progress("finding tests", 0)
	g, err := j.recording.FindGo()
	if err == nil {
		g, err = instrument(g)
	}
	if err != nil {
		return err
	}
	graph, err := g.List(j.ctx, true, j.Packages...)
	if err != nil {
		return err
	} else if len(graph.Roots) == 0 {
		return fmt.Errorf("no package matches %s", strings.Join(j.Packages, " "))
	} else if j.Trace != "" && len(graph.Roots) > 1 {
		return errors.New("-trace needs a single package, since traces cannot be merged")
	}
	j.compiler = j.recording.UseBuild(g, graph)
	return nil
}

// pass is one go test command that has ended.
type pass struct {
	*timeline
	outcome   *Outcome
	processes map[string]*process
	elapsed   time.Duration
	passed    bool
}

// goTest runs the tests. rest is the packages, with any flags that override the user's.
func (j *job) goTest(g *toolchain.Go, wanted []string, echo io.Writer, rest []string) (*pass, error) {
	dir, err := os.MkdirTemp(j.recording.WorkDir(), "tests")
	if err != nil {
		return nil, err
	}
	events, err := os.Create(dir + ".json")
	if err != nil {
		return nil, err
	}
	defer events.Close()
	p := &pass{timeline: &timeline{began: time.Now(), echo: echo, packages: map[string]*packageRun{}, progress: func(running []string, ended int) {
		j.Progress(fmt.Sprintf("%d of %d packages done; %s", ended, len(j.compiler.Graph.Roots), cmp.Or(strings.Join(running, ", "), "building")), 0)
	}}}
	// A result from go's cache would have no time to explain.
	args := slices.Concat([]string{"-count=1"}, j.Flags, rest, []string{"-args"}, withoutVerbose(j.Args))
	p.passed, err = withOrders(g, dir, wanted...).Test(j.ctx, io.MultiWriter(events, p.timeline), args...)
	if p.elapsed, p.processes = time.Since(p.began), readProcesses(dir); err != nil && j.ctx.Err() == nil {
		return nil, err
	}
	// After Ctrl-C the last event may be half there.
	size, _ := events.Seek(0, io.SeekCurrent)
	p.outcome, err = (&Suite{Go: g, Graph: j.compiler.Graph, keepsRaces: true}).read(io.NewSectionReader(events, 0, size-int64(len(p.partial))))
	return p, err
}

// count runs a package's tests once more, with probes in their hot code. If that fails, the target gets a warning.
func (j *job) count(target *run.Target) {
	j.Progress("running "+target.Package+" again, to count what the hot code does", 0)
	if err := j.countOrFail(target); err != nil && j.ctx.Err() == nil {
		target.Warnings = append(target.Warnings, capture.NoCounts(err))
	}
}

func (j *job) countOrFail(target *run.Target) error {
	probes, g, err := j.recording.PlaceProbes(j.compiler, target)
	if g == nil {
		return err
	} else if slices.ContainsFunc(j.Flags, func(flag string) bool { return strings.HasPrefix(flag, "-cover") }) {
		return errors.New("go builds no probes into code whose coverage it takes")
	}
	packages := []string{target.Package}
	if target.Package == toolchain.LooseFiles {
		packages = j.Packages
	}
	p, err := j.goTest(g, nil, nil, append([]string{"-vet=off"}, packages...))
	if err != nil {
		return err
	}
	process := p.processes[realPath(filepath.FromSlash(target.Dir))]
	if !p.passed || process == nil {
		return cmp.Or(errors.Join(p.outcome.Unbuilt...), errors.New("with probes, its tests failed"))
	}
	report, err := os.ReadFile(filepath.Join(process.dir, "counts.json"))
	if err != nil {
		return errors.New("with probes, it ended without a report")
	}
	counts, err := probes.Read(report, 1)
	if err != nil {
		return err
	}
	return j.recording.AddCounts(target, counts)
}
