package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/diagnose"
	"github.com/hone/hone/internal/app/experiment"
	"github.com/hone/hone/internal/app/results"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/git"
	"github.com/hone/hone/internal/sys/proc"
	"github.com/hone/hone/internal/sys/toolchain"
)

// lab answers questions by experiment, or from the stored run of an earlier one.
type lab struct {
	Options
	ctx context.Context
	// setting is all that a measurement depends on besides its question, and stored has the runs of earlier searches by their steps.
	setting string
	stored  map[string]*store.Run
	// runs are those that were used, and warnings theirs.
	runs, warnings []string
}

func newLab(ctx context.Context, options Options) (*lab, error) {
	l := &lab{Options: options, ctx: ctx, stored: map[string]*store.Run{}}
	if err := l.noteSetting(); err != nil {
		return nil, err
	}
	numbers, err := l.Store.Numbers()
	for i := 0; i < len(numbers) && !l.Fresh; i++ {
		// One that is damaged is measured again.
		if r, err := l.Store.Load(numbers[i]); err == nil && r.Step != "" && !r.Incomplete && !r.Imported {
			l.stored[r.Step] = r
		}
	}
	return l, err
}

func (l *lab) noteSetting() error {
	g, err := toolchain.Find(l.ctx, toolchain.Settings{Dir: l.Dir, Flags: l.BuildFlags})
	if err != nil {
		return err
	}
	head, err := git.Read(l.ctx, l.Dir, "HEAD")
	if err != nil {
		return err
	}
	// Every revision gets the working tree's tests, and the program its input.
	inputs := []string{l.Stdin}
	for _, path := range slices.Sorted(maps.Keys(head.Files)) {
		if strings.HasSuffix(path, "_test.go") || strings.Contains(filepath.ToSlash(path), "/testdata/") {
			inputs = append(inputs, path)
		}
	}
	for i, path := range inputs {
		content, _ := os.ReadFile(path)
		inputs[i] += " " + store.Hash(content)
	}
	// These may hold a password, so they count only by their marks.
	var marks run.Variant
	marks.NoteInput(run.InputArguments, slices.Concat(l.Programs, l.Axes.Args, l.Measuring.Args, []string{l.Prepare})...)
	if load := l.Load; load != nil {
		marks.NoteInput(run.InputRequest, append(load.Details(), fmt.Sprintln(load.Method, load.URL.Host, load.URL.Path, load.Connections, load.Rate, load.Duration))...)
	}
	machine := proc.Machine()
	l.setting = fmt.Sprintln(head.Commit, inputs, marks.Inputs, l.Dir, l.BuildFlags, l.Emulators, g.Vars["GOVERSION"], g.Vars["GOARCH"], g.RecordedEnv(),
		machine.CPU, machine.Cores, l.Threshold, l.Budget, l.Tests, l.Iterations, l.SampleTime, l.StockRuntime, l.SkipUnreached)
	return nil
}

// optionsFor narrows the experiment to what a question is about.
func (l *lab) optionsFor(q question) experiment.Options {
	// From these sizes on, no layout of the binary could pass for the slowdown, and short rounds show it.
	const beyondLayout, beyondNoise, shortRound = math.Ln2, 0.25, 100 * time.Millisecond
	const usualBudget, growth = 25 * time.Second, 3
	o := l.Options.Options
	o.Name, o.Revs, o.Explain = "", []string{short(q.from), short(q.to)}, q.explains && l.Explain
	o.Enough = func(rows []compare.Row, rounds int) bool { return q.isSettled(rows, rounds, l.Threshold) }
	if q.keys != nil && len(o.Programs) == 0 {
		var names, packages []string
		for _, key := range q.keys {
			names, packages = append(names, run.ExactPattern("Benchmark"+key.Name)), append(packages, key.Package)
		}
		if o.Bench = strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), "|"); !slices.Contains(packages, toolchain.LooseFiles) {
			o.Packages = slices.Compact(slices.Sorted(slices.Values(packages)))
		}
	}
	// What the first comparison announces stands for all.
	if q.keys != nil || q.effort > 0 {
		o.Announce = func(string) {}
	}
	onlyCounts := q.keys != nil && !slices.ContainsFunc(q.keys, func(key compare.Key) bool { return !isCounted(key.Unit) })
	if o.SameBinary = onlyCounts || q.whole >= beyondLayout; q.effort == 0 && (onlyCounts || q.whole >= beyondNoise) {
		o.Round = shortRound
	}
	if q.effort > 0 {
		o.Budget = cmp.Or(o.Budget, usualBudget) * time.Duration(math.Pow(growth, float64(q.effort)))
	}
	o.Step = store.Hash(fmt.Appendln(nil, l.setting, q.from, q.to, q.keys, q.whole > 0, q.effort, o.Explain, o.Bench, o.Packages))[:32]
	o.Progress = func(stage string, left time.Duration) {
		l.Progress(fmt.Sprintf("%s..%s: %s", short(q.from), short(q.to), stage), left)
	}
	return o
}

func (l *lab) measure(q question) (answer, error) {
	o := l.optionsFor(q)
	r, isOld := l.stored[o.Step]
	var failures []error
	if !isOld {
		result, err := experiment.Run(l.ctx, o)
		if l.ctx.Err() != nil {
			return answer{}, l.ctx.Err()
		} else if err != nil && blamed(q, err) == "" && !errors.Is(err, experiment.ErrNothingInCommon) {
			return answer{}, err
		} else if err != nil {
			return l.unmeasured(q, err), nil
		}
		r, failures = result.Stored, result.Failures
	}
	var c *compare.Comparison
	set := results.NewSet()
	if r != nil {
		set.AddRun(r, "")
		c, _ = set.Judge(results.Layout{}, l.Threshold)
	}
	if c == nil || len(q.rowsFor(c.Rows)) == 0 {
		return l.unmeasured(q, append(failures, errors.New("it lacks the benchmark"))[0]), nil
	}
	if o.Explain {
		if err := diagnose.Changes(c, set); err != nil {
			c.Warnings = append(c.Warnings, "The changes are not explained: "+err.Error())
		}
	}
	l.stored[o.Step] = r
	for _, failure := range failures {
		l.warnings = append(l.warnings, "A benchmark is left out, since "+failure.Error())
	}
	if !slices.Contains(l.runs, r.Ref()) {
		l.runs = append(l.runs, r.Ref())
		l.Tell(Step{From: q.from, To: q.to, Left: q.left, Rows: q.rowsFor(c.Rows), Run: r.Ref(), IsStored: isOld, Side: map[side]string{
			earlier: "it is among these", later: "it comes later", undecided: "not clear yet",
		}[sideOf(q.rowsFor(c.Rows)[0], q.whole)], IsProbe: q.whole > 0})
	}
	return answer{Comparison: c}, nil
}

// blamed returns the commit that an experiment's error is about, or "".
func blamed(q question, err error) string {
	for _, commit := range []string{q.from, q.to} {
		if strings.HasPrefix(err.Error(), "in "+short(commit)+", ") {
			return commit
		}
	}
	return ""
}

func (l *lab) unmeasured(q question, err error) answer {
	a := answer{broken: blamed(q, err)}
	a.reason = strings.TrimPrefix(err.Error(), "in "+short(a.broken)+", ")
	if errors.Is(err, experiment.ErrNothingInCommon) {
		a.reason = "it has no such benchmark, or the working tree's does not compile there"
		if q.keys == nil {
			a.reason = fmt.Sprintf("no benchmark in %s that matches --bench %q builds at both revisions", strings.Join(l.Packages, " "), l.Bench)
		}
	}
	if q.keys != nil {
		l.Tell(Step{From: q.from, To: q.to, Left: q.left, Skipped: &Skipped{cmp.Or(a.broken, q.to), a.reason}})
	}
	return a
}
