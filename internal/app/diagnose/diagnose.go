// Package diagnose builds the report of findings for stored runs and for profiles from elsewhere.
package diagnose

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/evidence"
)

// Request says what to explain.
type Request struct {
	Loader *input.Loader
	// Filter is applied to each profile first. The loader's metric, if set, ranks the findings.
	Filter profile.Filter
	// NoSource keeps the code and the compiler's reasons from the rules, so that no finding can quote them.
	NoSource bool
}

// model is what the rules may see of the code.
func (q Request) model(from program.Evidence) *program.Model {
	if q.NoSource {
		return program.New(nil)
	}
	return program.New(from)
}

// Sources explains the SOURCE arguments of a command.
func (q Request) Sources(ctx context.Context, specs []string) (*finding.Report, error) {
	if metric := q.Loader.Metric; metric != "" && metric != "cpu" && rankings[metric] == nil {
		return nil, fmt.Errorf("findings can be ranked by cpu, %s, not %q; hone top shows any metric", units.List(slices.Sorted(maps.Keys(rankings)), "or"), metric)
	}
	var r *store.Run
	var err error
	switch {
	case len(specs) == 0:
		r, err = q.Loader.NewestRun(func(t *run.Target) bool { return len(t.Profiles) > 0 })
	case len(specs) == 1 && input.IsRun(specs[0]):
		r, err = q.Loader.OpenRun(specs[0])
	case slices.ContainsFunc(specs, input.IsRun):
		err = fmt.Errorf("hone why explains one stored run at a time, or any number of files; try hone why %s", specs[slices.IndexFunc(specs, input.IsRun)])
	default:
		return q.files(ctx, specs)
	}
	if err != nil {
		return nil, err
	}
	return q.Run(ctx, r)
}

// Run explains a stored run from the evidence that it holds.
func (q Request) Run(ctx context.Context, r *store.Run) (*finding.Report, error) {
	targets, err := q.Loader.Targets(r)
	if err != nil {
		return nil, err
	}
	explain := func() (*finding.Report, error) { return q.explainRun(ctx, r, targets) }
	// A run that was exported without its source falls back on the checkout, which may change.
	if state, isWhole := r.State(); isWhole && q.Filter.IsZero() && !q.NoSource {
		explain = cached([]any{state, r.Ref(), targets}, explain)
	}
	report, err := explain()
	for i := 0; err == nil && i < len(report.Targets); i++ {
		report.Targets[i] = q.ranked(report.Targets[i])
	}
	return report, err
}

func (q Request) explainRun(ctx context.Context, r *store.Run, targets []*run.Target) (*finding.Report, error) {
	report := &finding.Report{Run: new(r.Ref()), Incomplete: r.Incomplete, Warnings: r.Caveats()}
	local := evidence.NewCheckout(ctx, q.Loader.Finder(r))
	defer local.Close()
	models := map[int]*program.Model{}
	explain := func(t *run.Target) (finding.Target, error) {
		variant := &r.Variants[t.Variant]
		if models[t.Variant] == nil {
			models[t.Variant] = q.model(local)
			if stored, ok := evidence.Open(ctx, r, variant); ok {
				models[t.Variant] = q.model(stored)
			}
		}
		counts, err := r.Counts(t)
		if err != nil {
			report.Warnings = append(report.Warnings, "Some causes will be missed: "+err.Error()+".")
		}
		return explainStored(t, r.Targets, variant, func(artifact run.Artifact) (*profile.Profile, error) {
			p, err := r.Profile(artifact, q.Loader.Limit)
			if err != nil {
				return nil, err
			}
			local.Add(p)
			return q.filtered(p, report)
		}, counts, models[t.Variant])
	}
	if q.Filter.IsZero() {
		explain = withScaling(r.Targets, explain)
	}
	for _, t := range targets {
		target, err := explain(t)
		if err != nil {
			return nil, err
		}
		if len(r.Variants) > 1 {
			target.Variant = r.Variants[t.Variant].Label
		}
		report.Targets = append(report.Targets, target)
	}
	addSuite(report, r.Run, targets)
	return report, nil
}

// Target explains one target of a stored run, and also returns its code as it was.
func Target(r *store.Run, t *run.Target) (finding.Target, *program.Model, error) {
	variant := &r.Variants[t.Variant]
	stored, _ := evidence.Open(context.Background(), r, variant)
	model := program.New(stored)
	// Without its counts a target only has fewer causes.
	counts, _ := r.Counts(t)
	target, err := explainStored(t, r.Targets, variant, func(artifact run.Artifact) (*profile.Profile, error) { return r.Profile(artifact, format.DefaultLimit) }, counts, model)
	return target, model, err
}

// Unmeasured reports targets that failed before anything could be stored.
func Unmeasured(targets []run.Target) *finding.Report {
	report := &finding.Report{Targets: []finding.Target{}, Warnings: []string{}}
	for i := range targets {
		// With no profiles, nothing is loaded and nothing can fail.
		target, _ := explainStored(&targets[i], nil, &run.Variant{}, nil, nil, program.New(nil))
		report.Targets = append(report.Targets, target)
	}
	return report
}

func (q Request) files(ctx context.Context, specs []string) (*finding.Report, error) {
	profiles, from, err := q.Loader.ReadEveryKind(ctx, specs)
	if err != nil {
		return nil, err
	}
	specs = slices.Compact(slices.Clone(from))
	var cpu, heap, goroutines, waits, holders, traces []*profile.Profile
	for i, p := range profiles {
		switch {
		case slices.Contains(p.Strings, "pprof::base"):
			return nil, fmt.Errorf("%s is the difference of two profiles, and findings need a whole one; hone top shows it", from[i])
		case p.AddsUpSnapshots:
			return nil, fmt.Errorf("%s adds up many snapshots, so it cannot say how much is held; hone top shows the shares", from[i])
		case p.CPUMetric() >= 0:
			cpu = append(cpu, p)
		case p.HasAllocations():
			heap = append(heap, p)
		case p.HasGoroutines():
			goroutines = append(goroutines, p)
		case p.HasHolders():
			holders = append(holders, p)
		case p.HasElapsedTime():
			traces = append(traces, p)
		case p.HasWaits():
			waits = append(waits, p)
		default:
			return nil, fmt.Errorf("findings need a CPU profile, an execution trace, or one of Go's heap, block, mutex or goroutine profiles, and %s has only %q; hone top shows it", from[i], p.MetricNames())
		}
	}
	report := &finding.Report{Warnings: []string{}}
	for _, p := range profiles {
		report.Warnings = append(report.Warnings, p.Warnings...)
	}
	report.Warnings = slices.Compact(report.Warnings)
	finder := q.Loader.Finder()
	local := evidence.NewCheckout(ctx, finder)
	defer local.Close()
	var merged [6]*profile.Profile
	for i, kind := range [][]*profile.Profile{cpu, heap, goroutines, waits, holders, traces} {
		if len(kind) == 0 {
			continue
		}
		if merged[i], err = profile.Merge(kind...); err != nil {
			return nil, err
		}
		local.Add(merged[i])
		if merged[i], err = q.filtered(merged[i], report); err != nil {
			return nil, err
		}
	}
	if !q.NoSource {
		local.ReadAhead()
	}
	var modules []string
	for _, m := range finder.Roots().Main {
		modules = append(modules, m.Path)
	}
	name := strings.Join(specs, ", ")
	if len(specs) > 3 {
		name = fmt.Sprintf("%d profiles", len(specs))
	}
	given := bareProfiles{CPU: merged[0], Heap: merged[1], Goroutines: merged[2], Holders: merged[4], Wall: merged[5]}
	if merged[3] != nil {
		given.Waits = merged[3:4]
	}
	target := explainBare(name, given, modules, q.model(local), local.Shorten)
	target.Warnings = append(target.Warnings, local.Doubts...)
	report.Targets = []finding.Target{q.ranked(target)}
	return report, nil
}

func (q Request) filtered(p *profile.Profile, report *finding.Report) (*profile.Profile, error) {
	const note = "Shares are of what the filters leave."
	if !q.Filter.IsZero() && !slices.Contains(report.Warnings, note) {
		report.Warnings = append(report.Warnings, note)
	}
	// A name may be in the CPU profile and not in the heap profile.
	p, _, err := q.Filter.Lenient().Apply(p)
	if err != nil {
		return nil, err
	}
	return withPickedRequests(p, q.Filter), nil
}

// rankings gives the figure that stands for each metric.
var rankings = map[string]func(finding.Finding) *float64{
	"alloc_space":   func(f finding.Finding) *float64 { return f.Bytes },
	"alloc_objects": func(f finding.Finding) *float64 { return f.Allocs },
	"inuse_space":   func(f finding.Finding) *float64 { return f.RetainedBytes },
	"held_space":    func(f finding.Finding) *float64 { return f.RetainedBytes },
	"block":         func(f finding.Finding) *float64 { return f.WaitNS },
	"mutex":         func(f finding.Finding) *float64 { return f.WaitNS },
	"wall":          func(f finding.Finding) *float64 { return f.LatencyShare },
	"slow_wall":     func(f finding.Finding) *float64 { return f.SlowShare },
	"goroutine":     func(f finding.Finding) *float64 { return f.Goroutines },
}

func (q Request) ranked(target finding.Target) finding.Target {
	// A share of what the filters leave says nothing of the whole.
	for i := 0; i < len(target.Findings) && !q.Filter.IsZero(); i++ {
		target.Findings[i].Gain = nil
	}
	return RankedBy(q.Loader.Metric, target)
}

// RankedBy returns the target with its findings in the order of a metric, if that has one of its own.
func RankedBy(metric string, target finding.Target) finding.Target {
	if figure := rankings[metric]; figure != nil {
		target.Findings = slices.Clone(target.Findings)
		slices.SortStableFunc(target.Findings, func(a, b finding.Finding) int {
			return cmp.Compare(finding.Value(figure(b)), finding.Value(figure(a)))
		})
	}
	return target
}
