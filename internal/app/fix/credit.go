package fix

import (
	"cmp"
	"slices"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/refactor/edit"
)

// place is a line of the code with some edits.
type place struct {
	edited map[string]string
	path   string
	line   int
}

// follow returns where a line is in the code with other edits, or 0.
func (j *job) follow(at place, edited map[string]string) int {
	if at.edited[at.path] == edited[at.path] {
		return at.line
	}
	return edit.Follow(j.content(at.edited, at.path), j.content(edited, at.path), at.line)
}

// costs are for each operation: CPU time, bytes, allocations and waiting.
type costs [4]float64

// costsIn returns what some lines of a target cost, and all of them.
func costsIn(t *target, isCounted func(place) bool) (some, all costs) {
	m := t.Measured
	cpu := cmp.Or(finding.Value(m[run.UnitCPU]), finding.Value(m[run.UnitTime]), finding.Value(m[run.UnitRequestCPU]), finding.Value(m[run.UnitUser])+finding.Value(m[run.UnitSystem]))
	for _, f := range t.Findings {
		counts := isCounted(place{t.edited, f.Path, f.Line})
		for i, cost := range (costs{cpu * finding.Value(f.CPUShare), finding.Value(f.Bytes), finding.Value(f.Allocs), finding.Value(f.WaitNS)}) {
			if all[i] += cost; counts {
				some[i] += cost
			}
		}
	}
	return some, all
}

// isCredited reports whether the newest profile shows a saving on a fix's own lines: its finding's, and those that it took out or put in.
// Times come from two runs at different moments, so only a large step counts.
func (j *job) isCredited(a *attempt) bool {
	old := a.targets[0]
	now := j.newest[slices.IndexFunc(j.newest, old.isSame)]
	ownIn := func(has, lacks map[string]string) func(place) bool {
		return func(at place) bool {
			line := j.follow(at, has)
			return at.path == a.cost.path && at.line == j.follow(a.cost, at.edited) || line > 0 && j.follow(place{has, at.path, line}, lacks) == 0
		}
	}
	before, _ := costsIn(old, ownIn(a.before, a.after))
	after, all := costsIn(now, ownIn(a.after, a.before))
	keptAtMost, risesAtMost := costs{0.5, 1, 1, 0.5}, costs{1.5, 1, 1, 1.5}
	saves := false
	for i := range all {
		noticeable := j.Threshold * (all[i] + max(before[i]-after[i], 0))
		if after[i] > before[i]*risesAtMost[i]+noticeable {
			return false
		}
		// A comparison of programs sees allocation only as time and peak memory.
		isSeen := now.Per == run.PerOp || keptAtMost[i] < 1
		saves = saves || isSeen && before[i]-after[i] > noticeable && after[i] <= before[i]*keptAtMost[i]
	}
	return saves
}
