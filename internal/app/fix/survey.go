package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hone/hone/internal/app/diagnose"
	"github.com/hone/hone/internal/app/experiment"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/measure/bench"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/program"
)

// survey is the findings of one version of the code.
type survey struct {
	// stored is nil if nothing ran.
	stored   *store.Run
	targets  []*target
	failures []error
}

// target is a benchmark or the program, as it was with some edits. Its findings are one for each line.
type target struct {
	finding.Target
	edited map[string]string
}

func (t *target) isSame(other *target) bool {
	return t.Package == other.Package && t.Name == other.Name && t.Procs == other.Procs
}

// distinct joins two lists, with each benchmark once.
func distinct(some, more []*target) []*target {
	return append(slices.Clone(some), slices.DeleteFunc(slices.Clone(more), func(t *target) bool { return slices.ContainsFunc(some, t.isSame) })...)
}

func targetsOf(batch []*attempt) (targets []*target) {
	for _, a := range batch {
		targets = distinct(targets, a.targets)
	}
	return targets
}

// profileAgain renews the targets of some fixes, and reports whether all of those still build and run.
func (j *job) profileAgain(ctx context.Context, batch []*attempt) (bool, error) {
	targets := targetsOf(batch)
	s, err := j.survey(ctx, targets)
	if errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
		return false, cmp.Or(ctx.Err(), err)
	}
	ran := err == nil && len(s.failures) == 0 && len(distinct(s.targets, targets)) == len(s.targets)
	if ran {
		j.newest = distinct(s.targets, j.newest)
	}
	return ran, nil
}

// survey profiles the current code: all of it at first, and later only some targets.
func (j *job) survey(ctx context.Context, only []*target) (*survey, error) {
	s, edited, options := &survey{}, j.workspace.Edited(), j.Options.Options
	options.Progress = func(stage string, left time.Duration) { j.Progress("profiling: "+stage, left) }
	if j.first != nil {
		g, err := j.g.WithFiles(j.overlay(edited, edited))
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
		s.stored, err = j.profileBenchmarks(ctx, options.Measuring, s)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil || s.stored == nil {
		return s, err
	}
	for i := range s.stored.Targets {
		t := &s.stored.Targets[i]
		if status := t.Measured[run.UnitExitCode]; status != 0 && j.Load == nil {
			s.failures = append(s.failures, fmt.Errorf("%s exits with status %.0f, so there is nothing to compare with; hone run shows its output", t.Name, status))
		} else if t.Status == run.StatusOK {
			explained, _, err := diagnose.Target(s.stored, t)
			if err != nil {
				return nil, err
			}
			explained.Findings = finding.ByLine(explained.Findings)
			s.targets = append(s.targets, &target{explained, edited})
		}
	}
	return s, nil
}

func (j *job) profileBenchmarks(ctx context.Context, options bench.Options, s *survey) (*store.Run, error) {
	// The profiles are what matters here. The times come later, from comparisons.
	const samples = 3
	options.Count, options.Tests = samples, ""
	// Counting compiles the code once more. Most drafts start from counts, and few proved rules need them afresh.
	options.Probes = j.first == nil || j.WithDrafts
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
		if j.first == nil {
			j.warn("%v", problem)
		}
	}
	for _, t := range targets {
		if t.Status != run.StatusOK && t.Status != run.StatusSkipped {
			s.failures = append(s.failures, &bench.FailedError{Target: t})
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
	claim finding.Claim
	cost  place
	// cpu and share are the line's largest in any target, and shares has each target's.
	cpu, share float64
	shares     map[*target]float64
	allocates  bool
}

// candidates returns the lines of the newest findings as they now stand, costliest first, without those too cheap for a gain to be proved.
func (j *job) candidates() (all []*candidate) {
	type key struct {
		program.Place
		kind    finding.Kind
		onTrail bool
	}
	byPlace, edited := map[key]*candidate{}, j.workspace.Edited()
	add := func(t *target, f finding.Finding, claim finding.Claim) {
		if claim.Line = j.follow(place{t.edited, claim.Path, claim.Line}, edited); claim.Line == 0 {
			return
		}
		at := key{program.Place{File: claim.Path, Line: claim.Line}, claim.Kind, claim.OnTrail}
		if byPlace[at] == nil {
			byPlace[at] = &candidate{Finding: f, claim: claim, cost: place{t.edited, f.Path, f.Line}, shares: map[*target]float64{}}
			all = append(all, byPlace[at])
		}
		c := byPlace[at]
		c.claim.Largest, c.claim.Escapes = max(c.claim.Largest, claim.Largest), c.claim.Escapes || claim.Escapes
		c.allocates, c.cpu = c.allocates || finding.Value(f.Bytes) > 0, max(c.cpu, finding.Value(f.CPUShare))
		// One rewrite may remove all that a line costs.
		c.shares[t] = 0
		for _, other := range t.Findings {
			if other.Path == f.Path && other.Line == f.Line {
				c.shares[t] += t.share(other)
			}
		}
		c.share = max(c.share, c.shares[t])
	}
	for _, t := range j.newest {
		for _, f := range t.Findings {
			for _, claim := range f.Claims {
				if claim.Path != f.Path || claim.Line != f.Line || j.baselines[t.Package].fails {
					continue
				}
				add(t, f, claim)
				for _, step := range claim.Trail {
					add(t, f, finding.Claim{Kind: claim.Kind, Path: step.File, Line: step.Line, OnTrail: true})
				}
			}
		}
	}
	all = slices.DeleteFunc(all, func(c *candidate) bool { return c.share < j.Threshold*2/3 })
	slices.SortStableFunc(all, func(a, b *candidate) int { return cmp.Or(cmp.Compare(b.cpu, a.cpu), cmp.Compare(b.share, a.share)) })
	return all
}

// costliest returns the targets that score above zero, highest first.
func costliest(targets []*target, score func(*target) float64) []*target {
	targets = slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return score(t) <= 0 })
	slices.SortStableFunc(targets, func(a, b *target) int { return cmp.Compare(score(b), score(a)) })
	return targets
}

// affected returns the targets that spend anything in a file that has been edited.
func (j *job) affected(fixes []*attempt, edited map[string]string) []*target {
	return costliest(j.first.targets, func(t *target) (total float64) {
		for _, f := range t.Findings {
			if edited[f.Path] != "" || slices.ContainsFunc(fixes, func(a *attempt) bool { return a.Function == f.Function }) {
				total += t.share(f) + 1e-9
			}
		}
		return total
	})
}
