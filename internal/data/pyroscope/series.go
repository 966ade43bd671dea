package pyroscope

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
)

// FromRun returns a run's profiles with their totals, as they were recorded. Of a comparison it takes the last variant.
func FromRun(r *store.Run, targets []*run.Target, labels map[string]string, limit int64) (all []Series, err error) {
	for _, t := range targets {
		own := map[string]string{"service_name": path.Base(cmp.Or(t.Package, t.Name)), "hone_run": r.ID}
		if t.Per == run.PerOp {
			own["benchmark"], own["package"], own["procs"] = t.Name, t.Package, strconv.Itoa(max(t.Procs, 1))
		}
		if commit := r.Variants[t.Variant].Commit; commit != "" {
			own["service_git_ref"] = commit
		}
		maps.Copy(own, labels)
		for _, artifact := range t.Profiles {
			// The server would add the snapshots of one kind together.
			hasPeak := slices.ContainsFunc(t.Profiles, func(other run.Artifact) bool { return other.Kind == artifact.Kind && other.Role == run.RolePeak })
			if t.Variant != len(r.Variants)-1 || artifact.Role == run.RoleStart || artifact.Role == run.RoleEnd && hasPeak {
				continue
			}
			p, err := r.Profile(artifact, limit)
			if err != nil {
				return nil, err
			}
			if p.TimeNanos = cmp.Or(p.TimeNanos, r.Created.UnixNano()); p.Len() > 0 {
				all = append(all, Series{artifact.Kind, own, withoutOwnLabels(p)})
			}
		}
	}
	return all, nil
}

// withoutOwnLabels drops what would make a series of each allocator and size.
func withoutOwnLabels(p *profile.Profile) *profile.Profile {
	filtered, _, _ := profile.Filter{TagHide: "^(" + run.AllocatorLabel + "|bytes)$"}.Lenient().Apply(p)
	return filtered
}

// FromProfile tells the kind of a profile that hone did not record.
func FromProfile(p *profile.Profile, labels map[string]string) (Series, error) {
	series := Series{Labels: labels, Profile: withoutOwnLabels(p)}
	switch {
	case p.Base != nil || slices.Contains(p.Strings, profile.BaseLabel):
		return series, fmt.Errorf("the profile is a difference, which Pyroscope cannot hold")
	case p.MetricIndex("cpu") >= 0:
		series.Kind = run.ProfileCPU
	case p.MetricIndex("alloc_space") >= 0 || p.MetricIndex("inuse_space") >= 0:
		series.Kind = run.ProfileHeap
	case p.MetricIndex("goroutine") >= 0:
		series.Kind = run.ProfileGoroutine
	case p.MetricIndex("delay") >= 0:
		// Only their stacks tell the two apart.
		series.Kind = run.ProfileMutex
		for s := range p.Len() {
			if calls := p.AppendCalls(nil, s); len(calls) > 0 && !strings.Contains(calls[0].Function, "nlock") && !strings.Contains(calls[0].Function, "RuntimeLock") {
				series.Kind = run.ProfileBlock
			}
		}
	default:
		return series, fmt.Errorf("only CPU, heap, block, mutex and goroutine profiles can be pushed, and this has %s", p.MetricNames())
	}
	return series, nil
}
