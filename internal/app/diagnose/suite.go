package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

// rankByElapsed orders the findings of a package's tests by the time that a user waits for them.
func rankByElapsed(t *finding.Target) {
	slices.SortStableFunc(t.Findings, func(a, b finding.Finding) int { return cmp.Compare(t.Elapsed(b), t.Elapsed(a)) })
}

// addSuite adds what a run of tests says beyond its targets.
func addSuite(report *finding.Report, r *run.Run, targets []*run.Target) {
	if r.Suite == nil {
		return
	}
	report.Suite, report.Tests = &finding.Suite{Suite: *r.Suite, Last: lastPackage(r)}, []finding.Test{}
	for _, t := range targets {
		for _, test := range cmp.Or(t.Tests, &run.Tests{}).Each {
			report.Tests = append(report.Tests, finding.Test{Package: t.Package, Test: test})
		}
	}
	slices.SortStableFunc(report.Tests, func(a, b finding.Test) int { return cmp.Compare(b.WallNS, a.WallNS) })
}

func lastPackage(r *run.Run) *finding.LastPackage {
	const leastShare, leastTime, late = 0.1, 100 * time.Millisecond, 0.25
	ran := slices.DeleteFunc(slices.Clone(r.Targets), func(t run.Target) bool { return t.Tests == nil || t.Measured[run.UnitReal] == 0 })
	if len(ran) < 2 || r.Incomplete {
		return nil
	}
	slices.SortStableFunc(ran, func(a, b run.Target) int { return cmp.Compare(b.Tests.EndNS, a.Tests.EndNS) })
	last, first := ran[0], slices.MinFunc(ran, func(a, b run.Target) int { return cmp.Compare(a.Tests.StartNS, b.Tests.StartNS) })
	alone, behind := last.Tests.EndNS-max(ran[1].Tests.EndNS, last.Tests.StartNS), last.Tests.StartNS-first.Tests.StartNS
	l := &finding.LastPackage{Package: last.Package, StartNS: last.Tests.StartNS, AloneNS: alone}
	l.Cause = fmt.Sprintf("%s ends last. It began after %s, and was the only one running for the last %s.",
		last.Package, units.Duration(float64(l.StartNS)), units.Duration(float64(alone)))
	switch {
	case float64(alone) < leastShare*float64(r.Suite.ElapsedNS) || alone < int64(leastTime):
	case r.Machine.Cores == 1 || slices.Contains(r.Variants[0].BuildFlags, "-p=1") || strings.Contains(r.Variants[0].Env["GOFLAGS"]+" ", "-p=1 "):
		l.Advice = "The packages ran one at a time, so their order does not matter. Make its tests quicker."
	case float64(behind) > late*float64(alone):
		l.Advice = fmt.Sprintf("go test starts packages in the order given, so name it first, as in go test %s ./... . Or make its tests quicker.", last.Package)
	default:
		l.Advice = "Making the other packages quicker will not end the suite sooner. Make its tests quicker, or split it, since packages run side by side."
	}
	return l
}
