package finding

import (
	"cmp"
	"slices"
)

// SourceLine is a line of a finding's excerpt.
type SourceLine struct {
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Narrow leaves only some findings, and the targets that have one. What is left is no account of a suite.
func (r *Report) Narrow(keep func(Finding) bool) {
	r.Suite, r.Tests = nil, nil
	for i := range r.Targets {
		t := &r.Targets[i]
		t.Unchosen = append(t.Unchosen, slices.DeleteFunc(slices.Clone(t.Findings), keep)...)
		t.Findings = slices.DeleteFunc(t.Findings, func(f Finding) bool { return !keep(f) })
	}
	r.Targets = slices.DeleteFunc(r.Targets, func(t Target) bool { return len(t.Findings) == 0 })
}

// IsIn reports whether a line of the finding is in a wanted file. That is asked by its short name, and by its path if that is known.
func (f Finding) IsIn(wanted func(file, path string) bool) bool {
	own := Site{File: f.File, Path: f.Path, Directive: f.Directive}
	return slices.ContainsFunc(append([]Site{own}, f.Related...), func(s Site) bool {
		return s.File != "" && wanted(s.File, s.Path) || s.Directive != nil && wanted(s.Directive.File, "")
	})
}

// ByCost orders findings of different targets by their parts of those.
func ByCost(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(max(Value(a.CPUShare), Value(a.LatencyShare)), max(Value(b.CPUShare), Value(b.LatencyShare))),
		cmp.Compare(Value(a.Bytes)+Value(a.RetainedBytes), Value(b.Bytes)+Value(b.RetainedBytes)),
	)
}
