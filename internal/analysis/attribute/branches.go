package attribute

import (
	"cmp"
	"maps"
	"slices"
)

// Branches divides the CPU time among some functions that the user's lines call, each with all that runs beneath it: the
// largest that are still only a part of the program, and that hardly overlap.
func (l *Ledger) Branches(most int) (branches []Callee) {
	const leastShare, mostShare, mostOverlap = 0.02, 0.25, 0.2
	t, spans := l.tree(), map[string][]span{}
	for _, file := range t.files {
		for _, line := range file {
			for _, call := range line.calls {
				if call.callee != "" {
					spans[call.callee] = append(spans[call.callee], call.spans...)
				}
			}
		}
	}
	covered := make([]bool, len(t.samples))
	uncovered := func(function string) (time float64) {
		for i := range samplesIn(spans[function]) {
			if !covered[i] {
				time += t.samples[i].CPU + t.samples[i].gc
			}
		}
		return l.shareOf(time)
	}
	var candidates []Callee
	for _, function := range slices.Sorted(maps.Keys(spans)) {
		spans[function] = union(spans[function])
		if share := uncovered(function); leastShare <= share && share <= mostShare {
			candidates = append(candidates, Callee{function, share})
		}
	}
	slices.SortStableFunc(candidates, func(a, b Callee) int { return cmp.Compare(b.Share, a.Share) })
	for _, c := range candidates {
		if len(branches) < most && uncovered(c.Name) >= (1-mostOverlap)*c.Share {
			branches = append(branches, c)
			for i := range samplesIn(spans[c.Name]) {
				covered[i] = true
			}
		}
	}
	return branches
}
