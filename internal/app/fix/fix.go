// Package fix tries rewrites for the costliest findings, and keeps those that pass the tests and measure better.
package fix

import (
	"cmp"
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

// Options say what to improve. Budget, if set, limits the whole job, and Count, if set, is the number of rounds of each comparison.
type Options struct {
	experiment.Options
	// Settings are the kinds of Offer to try.
	Settings []string
	// WithDrafts also tries edits that rest on an assumption.
	WithDrafts bool
	// Concluded is told of each attempt as it ends, and Plan of what a tight budget allows.
	Concluded func(Fix)
	Plan      func(string)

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
	scratch         *store.Store
	deadline        time.Time
	isDefaultBudget bool
	allowance       allowance
	// first is the survey of the code as it was. newest holds each target as it was last profiled.
	first     *survey
	newest    []*target
	baselines map[string]*baseline
	testsTook time.Duration
	// attempts holds the latest for each key. doubted are the keys of proposals that have to be measured by themselves.
	attempts map[string]*attempt
	doubted  map[string]bool
	// all holds the attempts in order, and standing those that are proved or tested.
	all, standing []*attempt
	batches       int
	// isDrafting is set once the proved fixes are done with. confirmed is the code that was last measured as a whole.
	isDrafting bool
	confirmed  map[string]string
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
	isDefault := options.Budget == 0
	options.Budget = cmp.Or(options.Budget, DefaultBudget)
	j := &job{
		Options: options, scratch: store.At(filepath.Join(workDir, "runs")), deadline: time.Now().Add(options.Budget), isDefaultBudget: isDefault,
		baselines: map[string]*baseline{}, attempts: map[string]*attempt{}, doubted: map[string]bool{},
	}
	j.Report = Report{Fixes: []Fix{}, Rows: noRows(), Drafts: []Fix{}, DraftRows: noRows(), Written: []string{}, Offers: []Offer{}, Warnings: []string{}}
	if j.propose == nil {
		j.propose = (*refactor.Workspace).Propose
	}
	if err := j.begin(ctx, workDir); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("--budget %v ended before anything could be tried; raise it, or choose fewer benchmarks with --bench", j.Budget)
	} else if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithDeadline(ctx, j.deadline)
	defer cancel()
	for _, stage := range j.stages() {
		if err := stage(ctx); ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) {
			j.Incomplete = true
		} else if err != nil && len(j.standing) == 0 {
			return nil, err
		} else if err != nil {
			j.warn("hone could not go on: %v", err)
		}
	}
	if j.Incomplete && !errors.Is(ctx.Err(), context.Canceled) {
		j.warn("--budget %v did not leave time for everything. Raise it, choose fewer benchmarks with --bench, or run hone fix again after this patch.", j.Budget)
	}
	j.finish()
	return &j.Result, nil
}

// stages puts drafts on top of the proved fixes, so that those can be taken without them. With time for one comparison, both go into it.
func (j *job) stages() []func(context.Context) error {
	draft := func(ctx context.Context) error {
		j.isDrafting = true
		return j.improve(ctx)
	}
	switch {
	case j.first == nil:
		return nil
	case !j.WithDrafts:
		return []func(context.Context) error{j.improve, j.confirm, j.offer}
	case j.allowance.isTight:
		return []func(context.Context) error{draft, j.confirm}
	}
	return []func(context.Context) error{j.improve, j.confirm, draft, j.confirm, j.offer}
}

// begin reads the code, profiles it, and runs its tests.
func (j *job) begin(whole context.Context, workDir string) (err error) {
	ctx, cancel := context.WithDeadline(whole, j.deadline)
	defer cancel()
	j.Progress("reading the code", 0)
	if j.g, err = toolchain.Find(ctx, toolchain.Settings{Dir: j.Dir, Flags: j.BuildFlags, WorkDir: workDir}); err != nil {
		return err
	}
	if len(j.Programs) > 0 {
		if j.Packages, err = j.ProgramSource(); err != nil {
			return err
		}
	}
	// The workspace keeps its context, and the deadline may yet move.
	if err := j.load(whole); err != nil {
		return err
	}
	first, err := j.survey(ctx, nil)
	if err != nil {
		return err
	} else if j.Failures = first.failures; first.stored == nil {
		return nil
	}
	j.first, j.newest, j.Run = first, first.targets, new(first.stored.Ref())
	began := time.Now()
	for _, t := range j.first.targets {
		if _, err := j.baselineOf(ctx, t.Package); err != nil {
			return err
		}
	}
	j.testsTook = time.Since(began)
	j.plan()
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

func (j *job) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(j.Warnings, warning) {
		j.Warnings = append(j.Warnings, warning)
	}
}

func (j *job) finish() {
	var proved map[string]string
	for _, a := range j.all {
		if a.isDraft {
			j.Drafts = append(j.Drafts, a.Fix)
		} else {
			j.Fixes = append(j.Fixes, a.Fix)
		}
	}
	for _, a := range j.standing {
		if !a.isDraft {
			proved = a.after
		}
	}
	edited := j.workspace.Edited()
	if j.Patch = j.diff(nil, proved); !maps.Equal(proved, edited) {
		j.PatchWithDrafts = j.diff(nil, edited)
	}
	for _, path := range slices.Sorted(maps.Keys(edited)) {
		j.files = append(j.files, edit.File{Path: filepath.FromSlash(path), Before: j.workspace.Original(path), After: edited[path]})
	}
	if j.Patch == "" {
		j.Rows, j.Comparison = noRows(), nil
	}
	if j.PatchWithDrafts == "" {
		j.DraftRows, j.DraftComparison = noRows(), nil
	}
	if len(edited) > 0 && !maps.Equal(j.confirmed, edited) || j.Patch != "" && j.Comparison == nil {
		j.warn("Each fix was measured on top of those before it, but the whole set was not measured again.")
		if j.withdrawnFor != "" {
			j.warn("A fix was withdrawn because %s, and one of these may be the cause. Check with hone ab after the edit.", j.withdrawnFor)
		}
	}
}

// Write puts the proved fixes, and the tested drafts if those were asked for, into the files, unless any has changed since it was measured.
func (r *Result) Write() error {
	if err := edit.Write(r.files); err != nil {
		return err
	}
	for _, file := range r.files {
		r.Written = append(r.Written, relative(r.PatchDir, file.Path))
	}
	return nil
}
