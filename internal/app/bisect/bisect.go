// Package bisect finds the commits that made a benchmark or a program worse. docs/bisect.md gives the method.
package bisect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/experiment"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/sys/git"
)

// Options say what to measure, and between which revisions.
type Options struct {
	experiment.Options
	Good, Bad string
	// Fresh measures again what an earlier search has stored.
	Fresh bool
	// Tell hears of each step as it ends.
	Tell func(Step)
}

// Step is one comparison of the search.
type Step struct {
	From, To string
	// Left is how many commits were suspected before it, or 0.
	Left int
	// Skipped is set if there was no comparison.
	Skipped *Skipped
	Rows    []compare.Row
	Run     string
	// IsStored is set if an earlier search measured it.
	IsStored bool
	// IsProbe is set if it only asked which half has the slowdown. Side then says.
	IsProbe bool
	Side    string
}

// Report is the outcome. Commits are full hashes.
type Report struct {
	// Commit is set if there is one slowdown, and it is down to one commit. Candidates has those of all slowdowns.
	Commit     *string   `json:"commit"`
	Candidates []string  `json:"candidates"`
	Skipped    []Skipped `json:"skipped"`
	// Rows and Explanations are those of the slowdowns, or of the ends if there is none.
	Rows         []compare.Row         `json:"rows"`
	Explanations []compare.Explanation `json:"explanations"`

	Good string              `json:"good"`
	Bad  string              `json:"bad"`
	Ends *compare.Comparison `json:"ends"`
	// Slowdowns are in the order of the history.
	Slowdowns []Slowdown `json:"slowdowns"`
	// Incomplete is set if the search was interrupted. Candidates then also has the commits that it was narrowing.
	Incomplete bool                       `json:"incomplete,omitempty"`
	Commits    map[string]git.Description `json:"commits"`
	Runs       []string                   `json:"runs"`
	Warnings   []string                   `json:"warnings"`
}

// Skipped is a commit that could not be measured.
type Skipped struct {
	Commit string `json:"commit"`
	Reason string `json:"reason"`
}

// Slowdown is one step for the worse.
type Slowdown struct {
	Commit     *string  `json:"commit"`
	Candidates []string `json:"candidates"`
	// Note says why there are several candidates, or why the commit is a merge.
	Note string `json:"note,omitempty"`
	// Comparison is of the commit before the candidates with the last of them.
	Comparison *compare.Comparison `json:"comparison"`
}

// Run searches. If ctx is cancelled after the ends were compared, it reports how far it got.
func Run(ctx context.Context, options Options) (*Report, error) {
	report := &Report{}
	h, err := report.settleEnds(ctx, options)
	if err != nil {
		return nil, err
	}
	l, err := newLab(ctx, options)
	if err != nil {
		return nil, err
	}
	s := &search{history: h, measure: l.measure, threshold: options.Threshold}
	err = s.run(report.Good, report.Bad)
	if end, ok := errors.AsType[*endError](err); ok {
		which := map[string]string{report.Good: "the good revision, " + options.Good + ",", report.Bad: "the bad revision, " + options.Bad + ","}[end.broken]
		return nil, fmt.Errorf("%s cannot be measured: %w", cmp.Or(which, "the two ends"), end)
	} else if err != nil && (ctx.Err() == nil || s.ends == nil) {
		return nil, err
	}
	report.Incomplete, report.Runs = err != nil, l.runs
	report.warn(l.warnings...)
	report.conclude(s)
	described := slices.Concat([]string{report.Good, report.Bad}, report.Candidates)
	for _, skipped := range report.Skipped {
		described = append(described, skipped.Commit)
	}
	report.Commits, err = git.Describe(context.WithoutCancel(ctx), options.Dir, described...)
	return report, err
}

func (r *Report) settleEnds(ctx context.Context, options Options) (h history, err error) {
	if r.Good, err = git.Resolve(ctx, options.Dir, options.Good); err != nil {
		return h, err
	}
	if r.Bad, err = git.Resolve(ctx, options.Dir, options.Bad); err != nil {
		return h, err
	}
	if h.order, h.parents, err = git.Ancestry(ctx, options.Dir, r.Bad, r.Good); err != nil {
		return h, err
	}
	switch base := h.base(r.Good, r.Bad); {
	case r.Good == r.Bad:
		return h, fmt.Errorf("%s and %s are the same commit, so there is nothing to search; hone ab compares the working tree with it", options.Good, options.Bad)
	case base == r.Bad:
		return h, fmt.Errorf("%s comes before %s; --good is the older revision, and --bad the newer and slower one", options.Bad, options.Good)
	case base == "":
		return h, fmt.Errorf("%s and %s have no history in common; a shallow clone may need git fetch --unshallow", options.Good, options.Bad)
	case base != r.Good:
		r.Good = base
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s does not descend from %s, so the search starts where they parted, at %s.", options.Bad, options.Good, short(base)))
	}
	if head, isDirty := git.Commit(ctx, options.Dir); isDirty && head == r.Bad {
		r.Warnings = append(r.Warnings, "Changes that are not committed are left out, apart from those to tests. hone ab measures them.")
	}
	return h, nil
}

func (r *Report) conclude(s *search) {
	r.Ends, r.Skipped, r.Slowdowns = s.ends, append([]Skipped{}, s.skipped...), []Slowdown{}
	r.Candidates, r.Rows, r.Explanations = []string{}, []compare.Row{}, []compare.Explanation{}
	slices.SortStableFunc(s.found, func(a, b slowdown) int { return slices.Index(s.order, b.to) - slices.Index(s.order, a.to) })
	r.warn(s.ends.Warnings...)
	for _, one := range s.found {
		found := Slowdown{Candidates: one.candidates, Note: one.doubt, Comparison: one.comparison}
		if len(found.Candidates) == 1 {
			found.Commit = &found.Candidates[0]
		}
		r.Slowdowns, r.Candidates = append(r.Slowdowns, found), append(r.Candidates, found.Candidates...)
		r.Rows, r.Explanations = append(r.Rows, one.comparison.Rows...), append(r.Explanations, one.comparison.Explanations...)
		r.warn(one.comparison.Warnings...)
	}
	if s.open != (span{}) {
		r.Candidates = append(r.Candidates, slices.DeleteFunc(s.added(s.open.from, s.open.to), func(c string) bool { return slices.Contains(r.Candidates, c) })...)
	}
	if len(s.found) == 0 {
		r.Rows = s.ends.Rows
	} else if len(s.found) == 1 && s.open == (span{}) {
		r.Commit = r.Slowdowns[0].Commit
	}
	for _, c := range s.unsure {
		r.warn(describeUnsure(c, s.keys))
	}
	r.Warnings = append([]string{}, r.Warnings...)
}

// warn keeps one of the warnings that differ only in their figures, as each run's about the machine do.
func (r *Report) warn(warnings ...string) {
	figures := regexp.MustCompile(`@\d+|\d+\.\d+`)
	for _, warning := range warnings {
		if !slices.ContainsFunc(r.Warnings, func(other string) bool {
			return figures.ReplaceAllString(other, "") == figures.ReplaceAllString(warning, "")
		}) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
}

func describeUnsure(c *compare.Comparison, keys []compare.Key) string {
	rows := question{keys: keys}.rowsFor(c.Rows)
	row, bound := rows[slices.IndexFunc(rows, func(row compare.Row) bool { return row.Verdict == compare.Inconclusive })], ""
	if row.ChangeLow != nil && row.ChangeHigh != nil {
		bound = fmt.Sprintf(", between %s and %s", units.Change(*row.ChangeLow, 0), units.Change(*row.ChangeHigh, 0))
	}
	return fmt.Sprintf("From %s to %s, the change in %s of %s is inconclusive%s. A smaller slowdown may hide there.", c.Labels[0], c.Labels[1], row.Unit, row.Name, bound)
}
