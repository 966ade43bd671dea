package input

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
)

// OpenRun opens a stored run such as "@7".
func (l *Loader) OpenRun(ref string) (*store.Run, error) {
	s, err := store.Locate(l.Dir)
	if err != nil {
		return nil, err
	}
	return s.Open(ref)
}

// NewestRun returns the newest run with a selected target that is useful. If there is
// none it returns the newest of all, so that the error which follows can say what that lacks.
func (l *Loader) NewestRun(useful func(*run.Target) bool) (*store.Run, error) {
	s, err := store.Locate(l.Dir)
	if err != nil {
		return nil, err
	}
	numbers, err := s.Numbers()
	if err != nil {
		return nil, err
	}
	if len(numbers) == 0 {
		return nil, fmt.Errorf("there is nothing to show: give a profile, or measure something first with hone bench (%s has no runs)", s.Dir)
	}
	for _, number := range slices.Backward(numbers) {
		r, err := s.Load(number)
		if err != nil {
			return nil, err
		}
		if targets, _ := l.Targets(r); slices.ContainsFunc(targets, useful) {
			return r, nil
		}
	}
	return s.Load(numbers[len(numbers)-1])
}

// Targets returns the targets of a run that --bench selects.
func (l *Loader) Targets(r *store.Run) ([]*run.Target, error) {
	pattern, err := run.ParsePattern(l.Bench)
	var targets []*run.Target
	var names []string
	for i := range r.Targets {
		if t := &r.Targets[i]; pattern.Matches(t, l.Bench) && (l.Only == nil || l.Only(t)) {
			targets = append(targets, t)
		}
		names = append(names, r.Targets[i].Name)
	}
	if len(targets) > 0 {
		return targets, nil
	}
	const mostListed = 8
	if names = slices.Compact(names); len(names) > mostListed {
		names = append(names[:mostListed], "…")
	}
	return nil, cmp.Or(err, fmt.Errorf("nothing in %s matches --bench %q; it has %s", r.Ref(), l.Bench, strings.Join(names, ", ")))
}

func (l *Loader) variantOf(r *store.Run) int { return *cmp.Or(l.Variant, new(len(r.Variants)-1)) }

// artifactOf returns the target's first profile that has the metric asked for, and the role if one is given, or nil.
func (l *Loader) artifactOf(t *run.Target, role string) *run.Artifact {
	for i, artifact := range t.Profiles {
		if (role == "" || role == artifact.Role) && (l.Metric == "" || artifact.Kind == l.Metric || slices.Contains(artifact.Metrics, l.Metric)) {
			return &t.Profiles[i]
		}
	}
	return nil
}

// fromRuns reads one profile for each selected target. With divide it is per operation,
// and the same target in several runs is averaged rather than added.
func (l *Loader) fromRuns(runs []*store.Run, roles []string, divide bool, loaded *Loaded) ([]*profile.Profile, error) {
	origin := &loaded.Origin
	type pool struct {
		profiles []*profile.Profile
		divisor  float64
	}
	pools, order, pers := map[string]*pool{}, []string{}, map[string]bool{}
	for i, r := range runs {
		targets, err := l.Targets(r)
		if err != nil {
			return nil, err
		}
		found, ref := false, r.Ref()
		for _, t := range targets {
			artifact := l.artifactOf(t, roles[i])
			// The variants of a comparison are different code, so a view takes only one.
			if artifact == nil || t.Variant != l.variantOf(r) {
				continue
			}
			p, err := r.Profile(*artifact, l.Limit)
			if err != nil {
				return nil, err
			}
			key := fmt.Sprint(t.Package, " ", t.FullName(), " ", t.Instance)
			if pools[key] == nil {
				pools[key], order = &pool{}, append(order, key)
				origin.Targets, loaded.targets = append(origin.Targets, t.Name), append(loaded.targets, t)
			}
			pools[key].profiles, pools[key].divisor = append(pools[key].profiles, p), pools[key].divisor+artifact.Divisor
			// What is in use at one moment is not a cost of each request.
			if origin.Per = t.Per; artifact.Role != run.RoleWindow {
				origin.Per, ref = run.PerTotal, r.Ref()+":"+artifact.Role
			}
			found, pers[origin.Per] = true, true
		}
		if !found && roles[i] != "" {
			return nil, fmt.Errorf("%s has no profile from its %s with that metric", ref, roles[i])
		} else if !found {
			return nil, missingMetric(r, targets, l.Metric)
		}
		origin.Sources = append(origin.Sources, ref)
	}
	if !divide || len(pers) > 1 {
		origin.Per = run.PerTotal
	}
	var profiles []*profile.Profile
	for _, key := range order {
		merged, err := profile.Merge(pools[key].profiles...)
		if err != nil {
			return nil, err
		}
		if origin.Per != run.PerTotal {
			merged = merged.DividedBy(pools[key].divisor)
		}
		profiles = append(profiles, merged)
	}
	return profiles, nil
}

func missingMetric(r *store.Run, targets []*run.Target, metric string) error {
	var available []string
	for _, t := range targets {
		for _, artifact := range t.Profiles {
			available = append(available, artifact.Metrics...)
		}
	}
	if len(available) == 0 {
		return fmt.Errorf("%s has no profile of %s", r.Ref(), targets[0].Name)
	}
	if metric == run.ProfileWall {
		return fmt.Errorf("%s has no execution trace, and so no metric %q; measure again with --wall", r.Ref(), metric)
	}
	slices.Sort(available)
	return fmt.Errorf("%s has no metric %q; choose one of: %s", r.Ref(), metric, strings.Join(slices.Compact(available), ", "))
}

// Counts returns what probes saw of each target in the profile. It is nil unless they all come from one build, and match the profile's figures.
func (l *Loaded) Counts() (all []*count.Counts) {
	for _, t := range l.targets {
		counts, _ := l.Runs[0].Counts(t)
		if counts == nil || len(l.Sources) > 1 || t.Per != l.Per || t.Package != l.targets[0].Package {
			return nil
		}
		all = append(all, counts)
	}
	return all
}
