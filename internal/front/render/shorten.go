package render

import (
	"slices"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/behaviour"
	"github.com/hone/hone/internal/app/bisect"
	"github.com/hone/hone/internal/app/check"
	"github.com/hone/hone/internal/app/fix"
	"github.com/hone/hone/internal/sys/git"
)

// Left counts what --brief cut from each list of a result, by the list's name.
type Left struct {
	Left map[string]int `json:"left,omitzero"`
}

// Shorten returns a copy of a result with its lists cut, or a nil Left for a result that has no short form. No patch is ever cut short.
func Shorten(result any) (any, *Left) {
	l := &Left{map[string]int{}}
	switch r := result.(type) {
	case *compare.Comparison:
		return l.comparison(*r), l
	case *check.Report:
		return l.check(*r), l
	case *bisect.Report:
		return l.bisection(*r), l
	case fix.Report:
		return l.fixes(r), l
	}
	return result, nil
}

// first returns a copy of the head of a list.
func first[T any](l *Left, name string, list []T, most int) []T {
	if len(list) > most {
		l.Left[name] += len(list) - most
	}
	return slices.Clone(list[:min(len(list), most)])
}

// rows puts the worse first, then the better, the undecided and the same.
func (l *Left) rows(name string, rows []compare.Row, most int) []compare.Row {
	rows = slices.Clone(rows)
	order := []string{compare.Same, compare.Inconclusive, compare.Better, compare.Worse}
	slices.SortStableFunc(rows, func(a, b compare.Row) int { return slices.Index(order, b.Verdict) - slices.Index(order, a.Verdict) })
	rows = first(l, name, rows, most)
	for i := range rows {
		r := &rows[i]
		for _, figure := range []**float64{&r.Base, &r.Value, &r.Change, &r.P, &r.BaseLow, &r.BaseHigh, &r.ValueLow, &r.ValueHigh, &r.ChangeLow, &r.ChangeHigh} {
			*figure = rounded(*figure)
		}
	}
	return rows
}

func (l *Left) comparison(c compare.Comparison) *compare.Comparison {
	c.Rows, c.Geomeans, c.Warnings = l.rows("rows", c.Rows, 12), l.rows("geomeans", c.Geomeans, 0), fewWords(c.Warnings)
	c.Explanations = l.explanations(c.Explanations, 3)
	return &c
}

func (l *Left) explanations(all []compare.Explanation, most int) []compare.Explanation {
	kept := first(l, "explanations", all, most)
	for i, e := range kept {
		kept[i].Reasons = first(l, "reasons", e.Reasons, 3)
	}
	return kept
}

// bisection keeps only the labels and the verdict of each comparison, since the report's own rows repeat theirs.
func (l *Left) bisection(r bisect.Report) *bisect.Report {
	bare := func(c *compare.Comparison) *compare.Comparison {
		if c == nil {
			return nil
		}
		short := *c
		short.Rows, short.Geomeans, short.Explanations = l.rows("rows", c.Rows, 0), l.rows("geomeans", c.Geomeans, 0), l.explanations(c.Explanations, 0)
		return &short
	}
	r.Rows, r.Explanations, r.Ends, r.Warnings = l.rows("rows", r.Rows, 6), l.explanations(r.Explanations, 3), bare(r.Ends), fewWords(r.Warnings)
	r.Candidates, r.Skipped, r.Slowdowns = first(l, "candidates", r.Candidates, 10), first(l, "skipped", r.Skipped, 3), slices.Clone(r.Slowdowns)
	for i, s := range r.Slowdowns {
		r.Slowdowns[i].Candidates, r.Slowdowns[i].Comparison = first(l, "candidates", s.Candidates, 10), bare(s.Comparison)
	}
	described := map[string]git.Description{}
	for commit, description := range r.Commits {
		if slices.Contains(r.Candidates, commit) {
			described[commit] = description
		} else {
			l.Left["commits"]++
		}
	}
	r.Commits = described
	return &r
}

func (l *Left) check(r check.Report) *check.Report {
	r.FailedTests, r.Failures, r.Races = first(l, "failed_tests", r.FailedTests, 20), first(l, "failures", r.Failures, 3), first(l, "races", r.Races, 3)
	for i, failure := range r.Failures {
		r.Failures[i].Output = clipBytes(failure.Output, 1000)
	}
	r.Files, r.HotUntested, r.Regressions = first(l, "files", r.Files, 0), first(l, "hot_untested", r.HotUntested, 5), l.rows("regressions", r.Regressions, 3)
	r.Results = l.results(r.Results, 8, 3)
	if r.Warnings = fewWords(r.Warnings); r.Comparison != nil {
		r.Comparison = l.comparison(*r.Comparison)
	}
	return &r
}

func (l *Left) results(r *behaviour.Report, most, mostDifferent int) *behaviour.Report {
	if r == nil {
		return nil
	}
	return &behaviour.Report{
		Same: first(l, "same", r.Same, most), Different: first(l, "different", r.Different, mostDifferent), Skipped: first(l, "skipped", r.Skipped, most),
	}
}

// attempts keeps all that were kept, and a few of the rejected. Their patches and rows are in those of all together.
func (l *Left) attempts(name string, all []fix.Fix) []fix.Fix {
	kept := slices.DeleteFunc(slices.Clone(all), func(f fix.Fix) bool { return f.Verdict == fix.Rejected })
	rejected := slices.DeleteFunc(slices.Clone(all), func(f fix.Fix) bool { return f.Verdict != fix.Rejected })
	kept = append(kept, first(l, name, rejected, 3)...)
	for i := range kept {
		f := &kept[i]
		f.Patch, f.Reason, f.Rows, f.Results = "", clipBytes(f.Reason, 400), l.rows("rows", f.Rows, 0), l.results(f.Results, 1, 0)
	}
	return kept
}

func (l *Left) fixes(r fix.Report) fix.Report {
	r.Fixes, r.Drafts = l.attempts("fixes", r.Fixes), l.attempts("drafts", r.Drafts)
	r.Rows, r.DraftRows, r.Offers, r.Warnings = l.rows("rows", r.Rows, 4), l.rows("draft_rows", r.DraftRows, 4), slices.Clone(r.Offers), fewWords(r.Warnings)
	for i, offer := range r.Offers {
		r.Offers[i].Rows = l.rows("rows", offer.Rows, 0)
	}
	return r
}
