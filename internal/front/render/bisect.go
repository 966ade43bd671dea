package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/bisect"
	"github.com/hone/hone/internal/model/units"
)

func shortHash(commit string) string { return commit[:min(len(commit), 10)] }

// BisectStep writes one line about a comparison of the search.
func (p *Printer) BisectStep(step bisect.Step) {
	left := ""
	if step.Left > 1 {
		left = fmt.Sprintf(" (%d commits were left)", step.Left)
	}
	if skipped := step.Skipped; skipped != nil {
		p.Line("%s is skipped: %s%s", shortHash(skipped.Commit), firstLine(skipped.Reason), p.dim(left))
		return
	}
	row := gravest(step.Rows)
	outcome, source := row.Verdict, "saved as "
	if step.IsProbe {
		outcome = step.Side
	}
	if step.IsStored {
		source = "from "
	}
	p.Line("%s..%s  %s: %s%s", shortHash(step.From), shortHash(step.To), changeOf(row), outcome, p.dim(left+", "+source+step.Run))
}

func firstLine(text string) string {
	lines := strings.SplitN(text, "\n", 3)
	if len(lines) > 1 && strings.HasSuffix(lines[0], ":") {
		return lines[0] + " " + strings.TrimSpace(lines[1])
	}
	return lines[0]
}

// gravest returns the first of the rows with the gravest verdict.
func gravest(rows []compare.Row) compare.Row {
	gravity := []string{compare.Worse, compare.Inconclusive, compare.Better, compare.Same}
	return slices.MinFunc(rows, func(a, b compare.Row) int {
		return cmp.Compare(slices.Index(gravity, a.Verdict), slices.Index(gravity, b.Verdict))
	})
}

func changeOf(row compare.Row) string {
	change := ""
	if row.Change != nil && math.Abs(*row.Change) >= 0.0005 {
		change = ", " + signedPercent(*row.Change)
	}
	return fmt.Sprintf("%s %s %s → %s%s", row.Name, row.Unit, figureIn(row.Unit, row.Base), figureIn(row.Unit, row.Value), change)
}

// Bisection writes each slowdown with its commits and its comparison.
func (p *Printer) Bisection(r *bisect.Report) {
	ends := shortHash(r.Good) + " to " + shortHash(r.Bad)
	if r.Ends.Verdict != compare.Worse {
		p.prose("", "", map[bool]string{
			false: "Nothing got worse from " + ends + ", so there is nothing to search for.",
			true:  "Nothing could be shown to be worse from " + ends + ", so there was no search. A quieter machine or a larger --budget may show it.",
		}[r.Ends.Verdict == compare.Inconclusive])
		p.Line("")
		p.Comparison(r.Ends)
		return
	}
	p.Line("From %s:", ends)
	for _, row := range r.Ends.Rows {
		if row.Verdict == compare.Worse {
			p.Line("    %s", changeOf(row))
		}
	}
	var told []string
	for i, s := range r.Slowdowns {
		title := "It got worse in"
		if len(r.Slowdowns) > 1 {
			title = fmt.Sprintf("Slowdown %d of %d is in", i+1, len(r.Slowdowns))
		}
		if s.Commit != nil {
			p.Line("\n%s", p.bold(title+" "+*s.Commit))
		} else {
			p.Line("\n%s", p.bold(fmt.Sprintf("%s these %d commits", title, len(s.Candidates))))
		}
		if p.commits(r, s.Candidates); s.Note != "" {
			p.prose("    ", p.caution("Note: "), s.Note+".")
		}
		p.Line("")
		p.Comparison(s.Comparison)
		told = append(told, s.Candidates...)
	}
	if open := slices.DeleteFunc(slices.Clone(r.Candidates), func(c string) bool { return slices.Contains(told, c) }); len(open) > 0 {
		p.Line("\n%s", p.bold("The search had come down to "+units.Count(float64(len(open)), "commit")))
		p.commits(r, open)
	}
	if len(r.Skipped) > 0 {
		p.Line("\n%s", p.bold("Skipped"))
	}
	for _, skipped := range r.Skipped {
		p.Line("    %s  %s", p.place(shortHash(skipped.Commit)), firstLine(skipped.Reason))
	}
}

func (p *Printer) commits(r *bisect.Report, commits []string) {
	const most = 20
	for i, commit := range commits {
		if i == most && len(commits) > most+1 {
			p.Line("    and %d more, which --json lists", len(commits)-most)
			return
		}
		d := r.Commits[commit]
		p.Line("    %s  %s  %s", p.place(shortHash(commit)), d.Subject, p.dim("("+d.Author+", "+d.Date+")"))
	}
}
