package experiment

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hone/hone/internal/measure/bench"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program/reach"
)

// place is a package, for one architecture.
type place struct{ arch, pkg string }

func packageOf(s *bench.Subject) string { return s.Target(bench.Case{}).Package }

func (e *experiment) variantsFor(arch string) []*variant {
	return slices.DeleteFunc(slices.Clone(e.variants), func(v *variant) bool { return v.arch != arch })
}

// findUnreached returns the benchmark functions that run the same code on the same data in every variant.
func (e *experiment) findUnreached(subjects map[*variant][]*bench.Subject) map[place]map[string]bool {
	if !e.SkipUnreached || !e.onlyCodeVaries() {
		return nil
	}
	e.Progress("finding what the change can reach", 0)
	buildOf := func(v *variant) reach.Build {
		compiler, files := subjects[v][0].Build(), v.files
		if v.revision != nil {
			files = v.revision.Files
		}
		return reach.Build{Go: compiler.Go, Graph: compiler.Graph, Files: files}
	}
	unreached, obstacles := map[place]map[string]bool{}, map[string][]string{}
	for _, v := range e.variants {
		base := e.variantsFor(v.arch)[0]
		if v == base {
			continue
		}
		change := reach.Between(buildOf(base), buildOf(v))
		for _, subject := range subjects[base] {
			at := place{v.arch, packageOf(subject)}
			functions, err := change.Unreached(at.pkg)
			if err != nil && !slices.Contains(obstacles[err.Error()], at.pkg) {
				obstacles[err.Error()] = append(obstacles[err.Error()], at.pkg)
			}
			if earlier, ok := unreached[at]; ok {
				maps.DeleteFunc(functions, func(name string, _ bool) bool { return !earlier[name] })
			}
			unreached[at] = functions
		}
	}
	for _, obstacle := range slices.Sorted(maps.Keys(obstacles)) {
		where := obstacles[obstacle][0]
		if count := len(obstacles[obstacle]); count > 1 {
			where = units.Count(float64(count), "package")
		}
		e.Announce(fmt.Sprintf("No benchmark of %s is skipped, since %s.", where, obstacle))
	}
	return unreached
}

// addUnreached samples them in the last variant, for all. Their trials are over before they begin.
func (e *experiment) addUnreached(subjects map[*variant][]*bench.Subject, unreached map[place]map[string]bool) error {
	for _, v := range e.variants {
		peers := e.variantsFor(v.arch)
		for _, subject := range subjects[v] {
			functions := unreached[place{v.arch, packageOf(subject)}]
			if v != peers[len(peers)-1] || len(functions) == 0 {
				continue
			}
			sampled, failed, err := subject.Glance(functions)
			if err != nil {
				return err
			}
			e.addFailed(v, failed)
			for _, target := range sampled {
				t := &trial{over: true}
				target.Unreached, target.Samples[0].Order = true, e.taken
				for _, peer := range peers {
					t.arms = append(t.arms, &arm{variant: peer, target: e.addTarget(peer, target)})
				}
				e.trials, e.taken = append(e.trials, t), e.taken+1
			}
		}
	}
	return nil
}
