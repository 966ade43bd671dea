package render

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

// section is the rows of one side, package and unit, with their geometric mean last.
type section struct {
	title, unit, label string
	rows               []compare.Row
}

func sections(c *compare.Comparison) (all []*section) {
	type place struct{ group, pkg, label, unit string }
	index := map[place]*section{}
	severalProcs := slices.ContainsFunc(c.Rows, func(r compare.Row) bool { return r.Procs != c.Rows[0].Procs })
	for _, row := range slices.Concat(c.Rows, c.Geomeans) {
		at := place{row.Group, row.Package, row.Label, row.Unit}
		if index[at] == nil {
			index[at] = &section{title: strings.TrimSpace(row.Package + " " + row.Group), unit: row.Unit, label: row.Label}
			all = append(all, index[at])
		}
		if severalProcs && row.Procs > 0 {
			row.Name += "-" + strconv.Itoa(row.Procs)
		}
		index[at].rows = append(index[at].rows, row)
	}
	return all
}

func isGeomean(row compare.Row) bool {
	return row.Name == "geomean" && row.BaseN == 0 && row.Note == ""
}

// verdictLine sums up one side in a sentence.
func verdictLine(c *compare.Comparison, label string) string {
	tally := map[string]int{}
	for _, row := range c.Rows {
		if row.Label == label && row.Compared() {
			tally[row.Verdict]++
		}
	}
	var parts []string
	for _, verdict := range []string{compare.Worse, compare.Better, compare.Inconclusive, compare.Same} {
		if tally[verdict] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", tally[verdict], verdict))
		}
	}
	lead := "Same"
	switch {
	case tally[compare.Worse] > 0 && tally[compare.Better] > 0:
		lead = "Mixed"
	case tally[compare.Worse] > 0:
		lead = "Worse"
	case tally[compare.Better] > 0:
		lead = "Better"
	case tally[compare.Inconclusive] > 0 || len(parts) == 0:
		lead = "Inconclusive"
	}
	return fmt.Sprintf("%s: %s against %s (%s)", lead, label, c.Labels[0], cmp.Or(strings.Join(parts, ", "), "nothing in common"))
}

func figureIn(unit string, figure *float64) string {
	switch {
	case figure == nil:
		return "-"
	case strings.HasSuffix(unit, "ns/op"), strings.HasSuffix(unit, "_ns"):
		return units.Duration(*figure)
	case unit == run.UnitBytes:
		return units.Bytes(withoutNoise(*figure, 0.05))
	case unit == run.UnitAllocs:
		return units.Number(withoutNoise(*figure, 0.0005))
	case strings.HasSuffix(unit, "bytes"):
		return units.Bytes(*figure)
	case unit == run.UnitErrorShare:
		return units.Percent(*figure)
	}
	return units.Number(*figure)
}

func withSpread(unit string, center, low, high *float64) string {
	if center == nil || low == nil || high == nil || *high-*low <= 0.0005*math.Abs(*center) || math.Abs(*center) < 0.05 && unit != run.UnitTime {
		return figureIn(unit, center)
	}
	return fmt.Sprintf("%s ±%.0f%%", figureIn(unit, center), 100*max(*high-*center, *center-*low)/math.Abs(*center))
}

func signedPercent(change float64) string {
	return units.Change(change, 1)
}

// comparisonCells gives a row's verdict, name, base, value, change, interval, and evidence.
func comparisonCells(row compare.Row) []string {
	verdict, change, interval, evidence := row.Verdict, "", "", ""
	if row.Change != nil {
		change = signedPercent(*row.Change)
	} else if row.Compared() {
		change = "from 0"
	}
	if row.ChangeLow != nil && row.ChangeHigh != nil && *row.ChangeLow != *row.ChangeHigh {
		interval = signedPercent(*row.ChangeLow) + " to " + signedPercent(*row.ChangeHigh)
	}
	if row.P != nil && interval != "" {
		evidence = fmt.Sprintf("p=%.3f ", *row.P)
	}
	if evidence += fmt.Sprint("n=", row.N); row.BaseN != row.N {
		evidence = strings.TrimSuffix(evidence, fmt.Sprint(row.N)) + fmt.Sprint(row.BaseN, "+", row.N)
	}
	if !row.Compared() || isGeomean(row) {
		verdict, evidence = "", ""
	}
	figure := func(center, low, high *float64, nonFinite string) string {
		if center == nil && nonFinite != "" {
			return nonFinite
		}
		if row.Clamped && *center == compare.ClampedTime {
			return "≥ " + figureIn(row.Unit, center)
		}
		return withSpread(row.Unit, center, low, high)
	}
	return []string{
		verdict, cmp.Or(row.Name, "Benchmark"), figure(row.Base, row.BaseLow, row.BaseHigh, row.BaseNonFinite),
		figure(row.Value, row.ValueLow, row.ValueHigh, row.ValueNonFinite), change, interval, evidence,
	}
}

// footnotes numbers the notes of rows, each once.
type footnotes []string

func (f *footnotes) mark(note string) string {
	if note == "" {
		return ""
	}
	if !slices.Contains(*f, note) {
		*f = append(*f, note)
	}
	return fmt.Sprintf(" [%d]", slices.Index(*f, note)+1)
}

func explanationTitle(c *compare.Comparison, e compare.Explanation) string {
	title := strings.TrimSpace("Why " + e.Name + " changed " + e.Group)
	if len(c.Labels) > 2 {
		title += " in " + e.Label
	}
	return title
}

func reasonText(r compare.Reason) string {
	if r.File == "" {
		return r.Text
	}
	return fmt.Sprintf("%s:%d %s", r.File, r.Line, r.Text)
}

// Comparison writes the verdicts, the tables, and why things changed.
func (p *Printer) Comparison(c *compare.Comparison) {
	for _, label := range c.Labels[1:] {
		p.Line("%s", p.bold(verdictLine(c, label)))
	}
	if len(c.Labels) == 1 {
		p.Line("There is only one side. Give another, or split this one with --col.")
	}
	var notes footnotes
	var rows [][]styled
	title := ""
	flush := func() {
		p.table("", "llrrrll", rows)
		rows = nil
	}
	styles := map[string]func(string) styled{compare.Better: p.good, compare.Worse: p.bad, compare.Inconclusive: p.caution, compare.Same: plain, "": plain}
	for _, s := range sections(c) {
		if s.title != title {
			flush()
			title = s.title
			p.Line("\n%s", p.place(title))
		}
		base := c.Labels[0]
		if len(c.Labels) == 1 {
			base = ""
		}
		rows = append(rows, nil, cells(p.dim, "", s.unit, base, s.label, "change", "interval"))
		for _, row := range s.rows {
			texts := comparisonCells(row)
			texts[6] = strings.TrimSpace(texts[6] + notes.mark(row.Note))
			line := cells(plain, texts...)
			line[0], line[4] = styles[texts[0]](texts[0]), styles[texts[0]](texts[4])
			rows = append(rows, line)
		}
	}
	flush()
	for i, note := range notes {
		if i == 0 {
			p.Line("")
		}
		p.Line("[%d] %s", i+1, note)
	}
	for _, e := range c.Explanations {
		p.Line("\n%s", p.bold(explanationTitle(c, e)+":"))
		for _, r := range e.Reasons {
			p.prose("    ", "", reasonText(r))
		}
	}
}

// ComparisonCSV writes the rows and then the geometric means, in base units.
func ComparisonCSV(w io.Writer, c *compare.Comparison) error {
	records := [][]string{strings.Fields("package group name procs unit label base value change p verdict base_low base_high value_low value_high change_low change_high base_n n note")}
	numbers := func(figures ...*float64) (texts []string) {
		for _, figure := range figures {
			text := ""
			if figure != nil {
				text = strconv.FormatFloat(*figure, 'g', -1, 64)
			}
			texts = append(texts, text)
		}
		return texts
	}
	for _, r := range slices.Concat(c.Rows, c.Geomeans) {
		if isGeomean(r) {
			r.Verdict = ""
		}
		records = append(records, slices.Concat(
			[]string{spreadsheetText(r.Package), spreadsheetText(r.Group), spreadsheetText(r.Name), strconv.Itoa(max(r.Procs, 1)), spreadsheetText(r.Unit), spreadsheetText(r.Label)},
			numbers(r.Base, r.Value, r.Change, r.P), []string{r.Verdict},
			numbers(r.BaseLow, r.BaseHigh, r.ValueLow, r.ValueHigh, r.ChangeLow, r.ChangeHigh), []string{strconv.Itoa(r.BaseN), strconv.Itoa(r.N), spreadsheetText(r.Note)}))
	}
	return csv.NewWriter(w).WriteAll(records)
}

// markdownText keeps a name from being read as markup, a link or a mention.
func markdownText(text string) string {
	return strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`,
		"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8203;", "#", "#&#8203;", "://", ":&#8203;//").Replace(Clean(text))
}

// ComparisonMarkdown writes a comparison for a pull request.
func ComparisonMarkdown(w io.Writer, c *compare.Comparison) error {
	var text strings.Builder
	for _, label := range c.Labels[1:] {
		fmt.Fprintf(&text, "**%s**\n\n", markdownText(verdictLine(c, label)))
	}
	title := ""
	for _, s := range sections(c) {
		if s.title != title {
			title = s.title
			fmt.Fprintf(&text, "#### %s\n\n", markdownText(title))
		}
		fmt.Fprintf(&text, "| Verdict | %s | %s | %s | Change | Interval | Samples |\n| --- | --- | ---: | ---: | ---: | --- | --- |\n",
			markdownText(s.unit), markdownText(c.Labels[0]), markdownText(s.label))
		for _, row := range s.rows {
			texts := comparisonCells(row)
			texts[6] = strings.Trim(texts[6]+"; "+row.Note, "; ")
			for i := range texts {
				texts[i] = markdownText(texts[i])
			}
			if texts[0] == compare.Better || texts[0] == compare.Worse {
				texts[0] = "**" + texts[0] + "**"
			}
			fmt.Fprintf(&text, "| %s |\n", strings.Join(texts, " | "))
		}
		text.WriteString("\n")
	}
	for _, e := range c.Explanations {
		fmt.Fprintf(&text, "%s:\n\n", markdownText(explanationTitle(c, e)))
		for _, r := range e.Reasons {
			fmt.Fprintf(&text, "- %s\n", markdownText(reasonText(r)))
		}
		text.WriteString("\n")
	}
	for _, warning := range c.Warnings {
		fmt.Fprintf(&text, "> %s\n\n", markdownText(warning))
	}
	_, err := io.WriteString(w, text.String())
	return err
}
