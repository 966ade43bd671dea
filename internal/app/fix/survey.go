package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/app/diagnose"
	"github.com/hone/hone/internal/app/experiment"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/measure/bench"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/refactor/rewrite"
)

// survey is the findings of one version of the code.
type survey struct {
	stored  *store.Run
	edited  map[string]string
	targets []*target
}

// target is a benchmark or the program.
type target struct {
	finding.Target
	code *code.Code
}

// survey profiles the current code: all of it at first, and later only some targets. It returns nil if nothing ran.
func (j *job) survey(ctx context.Context, only []*target) (*survey, error) {
	s, options := &survey{edited: j.workspace.Edited()}, j.Options.Options
	options.Progress = func(stage string, left time.Duration) { j.Progress("profiling: "+stage, left) }
	if j.first != nil {
		g, err := j.g.WithFiles(j.overlay(s.edited, s.edited))
		if err != nil {
			return nil, err
		}
		if options.BuildFlags, err = g.BuildFlags(); err != nil {
			return nil, err
		}
		options.Store, options.Name = j.scratch, ""
		narrow(&options, only)
	}
	var err error
	if len(j.Programs) > 0 {
		j.Progress("profiling the program", 0)
		s.stored, err = experiment.ProfileProgram(ctx, options)
	} else {
		s.stored, err = j.profileBenchmarks(ctx, options.Measuring)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil || s.stored == nil {
		return nil, err
	}
	for i := range s.stored.Targets {
		t := &s.stored.Targets[i]
		if status := t.Measured[run.UnitExitCode]; status != 0 && j.Load == nil {
			j.Failures = append(j.Failures, fmt.Errorf("%s exits with status %.0f, so there is nothing to compare with; hone run shows its output", t.Name, status))
		} else if t.Status == run.StatusOK {
			explained, c, err := diagnose.Target(s.stored, t)
			if err != nil {
				return nil, err
			}
			explained.Findings = finding.ByLine(explained.Findings)
			s.targets = append(s.targets, &target{explained, c})
			j.newest = append(slices.DeleteFunc(j.newest, func(old *target) bool {
				return old.Package == t.Package && old.Name == t.Name && old.Procs == explained.Procs
			}), s.targets[len(s.targets)-1])
		}
	}
	return s, nil
}

func (j *job) profileBenchmarks(ctx context.Context, options bench.Options) (*store.Run, error) {
	// The profiles are what matters here. The times come later, from comparisons.
	const samples = 3
	options.Count, options.Tests = samples, ""
	// With many benchmarks, those that were profiled in half of the time have to do.
	deadline, _ := ctx.Deadline()
	half, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
	defer cancel()
	outcome, err := bench.Run(half, options)
	if half.Err() != nil && (err != nil || outcome.Stored == nil) {
		return nil, half.Err()
	} else if err != nil {
		return nil, err
	}
	j.Incomplete = j.Incomplete || half.Err() != nil
	targets := outcome.Unmeasured
	if outcome.Stored != nil {
		targets = outcome.Stored.Targets
	} else if len(outcome.Problems) > 0 {
		return nil, errors.Join(outcome.Problems...)
	}
	for _, problem := range outcome.Problems {
		j.warn("%v", problem)
	}
	for _, t := range targets {
		if t.Status != run.StatusOK && t.Status != run.StatusSkipped {
			j.Failures = append(j.Failures, &bench.FailedError{Target: t})
		}
	}
	return outcome.Stored, nil
}

// share is the largest part that a finding has of any of the target's costs.
func (t *target) share(f finding.Finding) float64 {
	var bytes, allocs float64
	for _, other := range t.Findings {
		bytes, allocs = bytes+finding.Value(other.Bytes), allocs+finding.Value(other.Allocs)
	}
	elapsed := cmp.Or(finding.Value(t.Measured[run.UnitTime]), finding.Value(t.Measured[run.UnitReal]), finding.Value(t.Measured[run.UnitRequestCPU]))
	part := func(figure *float64, whole float64) float64 {
		if whole == 0 {
			return 0
		}
		return min(finding.Value(figure)/whole, 1)
	}
	if t.Per != run.PerOp {
		// A comparison of programs sees allocation only as time and peak memory.
		allocs = 0
	}
	return max(finding.Value(f.CPUShare), part(f.Bytes, bytes), part(f.Allocs, allocs), part(f.WaitNS, elapsed))
}

// candidate is a line that is worth trying the rules on.
type candidate struct {
	finding.Finding
	hint rewrite.Hint
	// cpu and share are the line's largest in any target, and shares has each target's.
	cpu, share float64
	shares     map[*target]float64
	allocates  bool
}

// candidates returns the lines of the latest findings, costliest first, without those too cheap for a gain to be proved.
func (j *job) candidates() (all []*candidate) {
	byPlace := map[rewrite.Hint]*candidate{}
	add := func(t *target, f finding.Finding, at rewrite.Hint) *candidate {
		if byPlace[at] == nil {
			byPlace[at] = &candidate{Finding: f, hint: at, shares: map[*target]float64{}}
			all = append(all, byPlace[at])
		}
		c := byPlace[at]
		c.shares[t] += t.share(f)
		c.allocates = c.allocates || finding.Value(f.Bytes) > 0
		c.cpu, c.share = max(c.cpu, finding.Value(f.CPUShare)), max(c.share, c.shares[t])
		return c
	}
	for _, t := range j.latest.targets {
		for _, f := range t.Findings {
			if f.Path == "" || f.Kind == finding.Harness || j.baselines[t.Package].fails {
				continue
			}
			c := add(t, f, rewrite.Hint{Place: rewrite.Place{File: f.Path, Line: f.Line}})
			c.hint.Largest, c.hint.Escapes = max(c.hint.Largest, f.LargestBytes), c.hint.Escapes || t.escapes(f)
			for i := 0; t.escapes(f) && i < len(f.Evidence); i++ {
				if file := j.findFile(f, f.Evidence[i].File); file != "" {
					add(t, f, rewrite.Hint{Place: rewrite.Place{File: file, Line: f.Evidence[i].Line}, OnTrail: true})
				}
			}
		}
	}
	all = slices.DeleteFunc(all, func(c *candidate) bool { return c.share < j.Threshold*2/3 })
	slices.SortStableFunc(all, func(a, b *candidate) int { return cmp.Or(cmp.Compare(b.cpu, a.cpu), cmp.Compare(b.share, a.share)) })
	return all
}

// escapes is false for a size that older compilers report as an escape.
func (t *target) escapes(f finding.Finding) bool {
	reasons, _ := t.code.File(f.Path).Reasons(f.Line)
	return slices.ContainsFunc(reasons, func(d reason.Diagnostic) bool { return d.Code == reason.Escapes && !d.Has("non-constant size") })
}

// findFile turns the name that evidence gives a file into its path, or into "" if it is not the user's.
func (j *job) findFile(f finding.Finding, name string) string {
	paths := []string{name, path.Join(path.Dir(f.Path), path.Base(name))}
	if path.Dir(name) != path.Dir(f.File) {
		paths = paths[:1]
	}
	for _, m := range j.graph.MainModules() {
		paths = append(paths, filepath.ToSlash(filepath.Join(m.Dir, name)))
	}
	for _, file := range paths {
		if j.workspace.Original(file) != "" {
			return file
		}
	}
	return ""
}

// costliest returns the targets that score above zero, highest first.
func costliest(targets []*target, score func(*target) float64) []*target {
	targets = slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return score(t) <= 0 })
	slices.SortStableFunc(targets, func(a, b *target) int { return cmp.Compare(score(b), score(a)) })
	return targets
}

// affected returns the targets that spend anything in a file that has been edited.
func (j *job) affected() []*target {
	edited := j.workspace.Edited()
	return costliest(j.first.targets, func(t *target) (total float64) {
		for _, f := range t.Findings {
			if edited[f.Path] != "" || slices.ContainsFunc(j.proved, func(a *attempt) bool { return a.Function == f.Function }) {
				total += t.share(f) + 1e-9
			}
		}
		return total
	})
}
