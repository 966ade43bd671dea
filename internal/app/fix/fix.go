// Package fix tries rewrites for the costliest findings, and keeps those that pass the tests and measure better.
package fix

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hone/hone/internal/app/experiment"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/refactor"
	"github.com/hone/hone/internal/refactor/edit"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Options say what to improve. Budget limits the whole job, and Count, if set, is the number of rounds of each comparison.
type Options struct {
	experiment.Options
	// Settings are the kinds of Offer to try.
	Settings []string
	// Drafts also tries edits that rest on an assumption.
	Drafts bool
	// Concluded is told of each attempt as it ends.
	Concluded func(Fix)

	// propose stands in for the rules, so that a test can supply a broken one.
	propose func(*refactor.Workspace, finding.Claim) iter.Seq[refactor.Proposal]
}

// Result is what came of a call of Run.
type Result struct {
	Report
	// Failures are the tests and benchmarks that failed before any change.
	Failures []error
	files    []edit.File
}

type job struct {
	Options
	Result
	g         *toolchain.Go
	graph     *toolchain.Graph
	workspace *refactor.Workspace
	// scratch takes the runs of code that exists only in an overlay.
	scratch  *store.Store
	deadline time.Time
	// first is the survey of the code as it was. newest holds each target as it was last profiled.
	first, latest *survey
	newest        []*target
	baselines     map[string]*baseline
	attempts      map[string]*attempt
	// all holds the attempts in order, and proved those that stand.
	all, proved []*attempt
	// withdrawnFor is the harm for which a fix was last taken out of the whole set.
	withdrawnFor string
	// noRace is set once the race detector is known not to run here.
	noRace bool
	// slowest is the longest that a comparison has taken for each benchmark in it.
	slowest time.Duration
}

// Run changes no file. If ctx is cancelled or the budget ends, it reports what was proved so far.
func Run(ctx context.Context, options Options) (*Result, error) {
	workDir, err := os.MkdirTemp("", "hone-fix")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(workDir)
	j := &job{
		Options: options, scratch: store.At(filepath.Join(workDir, "runs")), deadline: time.Now().Add(options.Budget),
		baselines: map[string]*baseline{}, attempts: map[string]*attempt{},
	}
	j.Report = Report{Fixes: []Fix{}, Rows: noRows(), Written: []string{}, Offers: []Offer{}, Warnings: []string{}}
	if j.propose == nil {
		j.propose = (*refactor.Workspace).Propose
	}
	ctx, cancel := context.WithDeadline(ctx, j.deadline)
	defer cancel()
	if err := j.begin(ctx, workDir); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("--budget %v ended before anything could be tried; raise it, or choose fewer benchmarks with --bench", j.Budget)
	} else if err != nil {
		return nil, err
	}
	for _, stage := range []func(context.Context) error{j.improve, j.confirm, j.offer} {
		if err := stage(ctx); ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) {
			j.Incomplete = true
		} else if err != nil && len(j.proved) == 0 {
			return nil, err
		} else if err != nil {
			j.warn("hone could not go on: %v", err)
		}
	}
	if j.Incomplete && !errors.Is(ctx.Err(), context.Canceled) {
		j.warn("--budget %v did not leave time for everything. Raise it, choose fewer benchmarks with --bench, or run hone fix again after this patch.", j.Budget)
	}
	j.conclude()
	return &j.Result, nil
}

// begin reads the code, profiles it, and runs its tests.
func (j *job) begin(ctx context.Context, workDir string) (err error) {
	j.Progress("reading the code", 0)
	if j.g, err = toolchain.Find(ctx, toolchain.Settings{Dir: j.Dir, Flags: j.BuildFlags, WorkDir: workDir}); err != nil {
		return err
	}
	if len(j.Programs) > 0 {
		if j.Packages, err = j.ProgramSource(); err != nil {
			return err
		}
	}
	if err := j.load(ctx); err != nil {
		return err
	}
	if j.first, err = j.survey(ctx, nil); err != nil || j.first == nil {
		return err
	}
	j.latest, j.Run = j.first, new(j.first.stored.Ref())
	for _, t := range j.first.targets {
		if _, err := j.baselineOf(ctx, t.Package); err != nil {
			return err
		}
	}
	return nil
}

// load lists the packages, and then the user's own that they import, since a rule must see their tests too.
func (j *job) load(ctx context.Context) (err error) {
	if j.graph, err = j.g.List(ctx, true, j.Packages...); err != nil {
		return err
	}
	own := map[string]bool{}
	for _, file := range j.graph.EditableFiles() {
		if p := j.graph.PackageOf(file); !isTestOnly(p) {
			own[p.Path()] = true
		}
	}
	if len(own) > len(j.graph.Roots) && !own[toolchain.LooseFiles] {
		if j.graph, err = j.g.List(ctx, true, slices.Sorted(maps.Keys(own))...); err != nil {
			return err
		}
	}
	j.PatchDir = patchDir(j.Dir, j.graph)
	j.workspace, err = refactor.Open(ctx, j.g, j.graph)
	return err
}

func isTestOnly(p *toolchain.Package) bool { return p.ForTest != "" && p.Path() == p.ForTest+"_test" }

// improve goes through the findings, and profiles again after any gain, since one cost can hide another.
func (j *job) improve(ctx context.Context) error {
	for j.latest != nil {
		before := len(j.proved)
		for _, c := range j.candidates() {
			if err := j.tryAll(ctx, c); err != nil {
				return err
			}
		}
		if len(j.proved) == before {
			break
		}
		var changed []*target
		for _, a := range j.proved[before:] {
			changed = append(changed, a.targets...)
		}
		limited, cancel := j.beforeConfirming(ctx)
		next, err := j.survey(limited, changed)
		cancel()
		if err != nil || next == nil {
			return err
		}
		j.latest = next
	}
	return nil
}

// beforeConfirming returns a context that leaves time to measure the whole set.
func (j *job) beforeConfirming(ctx context.Context) (context.Context, context.CancelFunc) {
	reserve := time.Duration(0)
	if len(j.proved) > 0 {
		reserve = min(j.slowest*time.Duration(min(len(j.affected()), mostConfirmed))*5/4, j.Budget/3)
	}
	return context.WithDeadline(ctx, j.deadline.Add(-reserve))
}

func (j *job) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(j.Warnings, warning) {
		j.Warnings = append(j.Warnings, warning)
	}
}

func (j *job) conclude() {
	for _, a := range j.all {
		j.Fixes = append(j.Fixes, a.Fix)
	}
	edited := j.workspace.Edited()
	j.Patch = j.diff(nil, edited)
	for _, path := range slices.Sorted(maps.Keys(edited)) {
		j.files = append(j.files, edit.File{Path: filepath.FromSlash(path), Before: j.workspace.Original(path), After: edited[path]})
	}
	if len(j.proved) > 0 && j.Comparison == nil {
		j.warn("Each fix was proved on top of those before it, but the whole set was not measured again.")
		if j.withdrawnFor != "" {
			j.warn("A fix was withdrawn because %s, and one of these may be the cause. Check with hone ab after the edit.", j.withdrawnFor)
		}
	}
}

// Write puts the proved fixes into the files, unless any has changed since it was measured.
func (r *Result) Write() error {
	if err := edit.Write(r.files); err != nil {
		return err
	}
	for _, file := range r.files {
		r.Written = append(r.Written, relative(r.PatchDir, file.Path))
	}
	return nil
}
