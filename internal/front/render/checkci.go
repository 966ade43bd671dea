package render

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/check"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/sys/toolchain"
)

// CheckMarkdown writes a check for a pull request or a job's summary.
func CheckMarkdown(w io.Writer, r *check.Report) error {
	var text strings.Builder
	fmt.Fprintf(&text, "### %s\n\n| | Part | Result |\n| --- | --- | --- |\n", checkVerdict(r))
	for _, row := range checkRows(r) {
		fmt.Fprintf(&text, "| %s | %s | %s |\n", strings.Replace(row.outcome, checkFailed, "**"+checkFailed+"**", 1), row.part, markdownText(row.text))
	}
	item := func(at check.Place, remark string) {
		fmt.Fprintf(&text, "- %s: %s (%s)\n", markdownText(placeText(at)), markdownText(at.Source), markdownText(remark))
	}
	// An indented block, unlike a fenced one, cannot be closed by what it holds.
	code := &Printer{Out: &text}
	for _, err := range r.Unbuilt {
		text.WriteString("\n**Does not build**\n\n")
		code.indented(err.Error())
	}
	for _, f := range failuresWorthTelling(r) {
		fmt.Fprintf(&text, "\n**%s**\n\n", markdownText(failureTitle(f)))
		code.indented(failureText(f))
	}
	for _, race := range r.Races {
		fmt.Fprintf(&text, "\n**Data race**, seen in %s\n\n", markdownText(units.List(race.Tests, "and")))
		item(race.Place, accessText(race.Access))
		item(race.Other.Place, accessText(race.Other))
	}
	for i, line := range r.HotUntested {
		if i == 0 {
			fmt.Fprintf(&text, "\n**%s**\n\n", hotUntestedTitle)
		}
		item(line.Place, hotText(line))
	}
	if r.Results != nil {
		resultsMarkdown(&text, r.Results)
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(&text, "\n> %s\n", markdownText(warning))
	}
	if _, err := io.WriteString(w, text.String()+"\n"); err != nil || r.Comparison == nil {
		return err
	}
	told := *r.Comparison
	told.Warnings = nil
	return ComparisonMarkdown(w, &told)
}

// CheckAnnotations writes GitHub's workflow commands. inRepository turns a file's name into its path from the repository's root.
func CheckAnnotations(w io.Writer, r *check.Report, inRepository func(file string) string) error {
	var text strings.Builder
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	annotate := func(level, file string, line int, title, message string) {
		at := ""
		if file != "" {
			at = fmt.Sprintf("file=%s,line=%d,", property.Replace(inRepository(file)), line)
		}
		fmt.Fprintf(&text, "::%s %stitle=%s::%s\n", level, at, property.Replace(Clean(title)), data.Replace(message))
	}
	told := map[toolchain.Message]bool{}
	for _, err := range r.Unbuilt {
		unbuilt, ok := errors.AsType[*toolchain.BuildError](err)
		if !ok || len(unbuilt.Messages) == 0 {
			annotate("error", "", 0, "Does not build", err.Error())
			continue
		}
		for _, message := range unbuilt.Messages {
			// Each package that imports a broken one repeats its errors.
			if !told[message] {
				annotate("error", message.File, message.Line, "Does not build", message.Text)
			}
			told[message] = true
		}
	}
	for _, f := range failuresWorthTelling(r) {
		annotate("error", f.File, f.Line, failureTitle(f), cmp.Or(strings.TrimSpace(failureText(f)), failureTitle(f)))
	}
	for _, race := range r.Races {
		annotate("error", race.File, race.Line, "Data race", fmt.Sprintf("This %s races with the %s at %s. Seen in %s.",
			accessText(race.Access), accessText(race.Other), placeText(race.Other.Place), units.List(race.Tests, "and")))
	}
	for _, line := range r.HotUntested {
		annotate("warning", line.File, line.Line, "Hot line with no test", "No test reaches this line, so it is not safe to optimise: "+hotText(line)+".")
	}
	for i := 0; r.Results != nil && i < len(r.Results.Different); i++ {
		d := r.Results.Different[i]
		annotate("error", d.File, d.Line, differenceTitle(d), "It differs: "+d.Summary()+".")
	}
	for _, row := range r.Regressions {
		cells, at := comparisonCells(row), compare.Reason{}
		message := fmt.Sprintf("%s went from %s to %s (%s) in %s.", row.Name, cells[2], cells[3], cells[4], row.Unit)
		for _, e := range r.Comparison.Explanations {
			for i := 0; i < len(e.Reasons) && e.Package == row.Package && e.Name == row.Name && e.Procs == row.Procs; i++ {
				if message += "\n" + reasonText(e.Reasons[i]); at.File == "" {
					at = e.Reasons[i]
				}
			}
		}
		annotate("error", at.File, at.Line, "Regression in "+row.Name, message)
	}
	for _, warning := range r.Warnings {
		annotate("warning", "", 0, "hone check", warning)
	}
	var summary []string
	for _, row := range checkRows(r) {
		summary = append(summary, row.part+": "+row.text)
	}
	annotate("notice", "", 0, checkVerdict(r), strings.Join(summary, "\n"))
	_, err := io.WriteString(w, text.String())
	return err
}
