package bisect

import "slices"

// history is a graph of commits.
type history struct {
	// order has each commit before its parents.
	order   []string
	parents map[string][]string
}

// ancestors includes the commit itself.
func (h history) ancestors(commit string) map[string]bool {
	found := map[string]bool{commit: true}
	for _, c := range h.order {
		for i := 0; found[c] && i < len(h.parents[c]); i++ {
			found[h.parents[c][i]] = true
		}
	}
	return found
}

// base returns the latest ancestor that two commits share, or "".
func (h history) base(a, b string) string {
	ofA, ofB := h.ancestors(a), h.ancestors(b)
	if i := slices.IndexFunc(h.order, func(c string) bool { return ofA[c] && ofB[c] }); i >= 0 {
		return h.order[i]
	}
	return ""
}

// path leads from a commit to one that descends from it, both included. It keeps to first parents where it can.
func (h history) path(from, to string) []string {
	descends := map[string]bool{from: true}
	isBelow := func(c string) bool { return descends[c] }
	for _, c := range slices.Backward(h.order) {
		descends[c] = descends[c] || slices.ContainsFunc(h.parents[c], isBelow)
	}
	path := []string{to}
	for to != from {
		to = h.parents[to][slices.IndexFunc(h.parents[to], isBelow)]
		path = append(path, to)
	}
	slices.Reverse(path)
	return path
}

// added returns the commits that to has and from lacks, the oldest first.
func (h history) added(from, to string) (commits []string) {
	had, has := h.ancestors(from), h.ancestors(to)
	for _, c := range slices.Backward(h.order) {
		if has[c] && !had[c] {
			commits = append(commits, c)
		}
	}
	return commits
}
