package render

import (
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

func shortName(function string) string { return clip(symbol.Short(function), 200) }

// heading says what a view is of.
func (p *Printer) heading(origin input.Origin, s view.Summary) {
	from := strings.Join(origin.Sources, ", ")
	if len(origin.Sources) > 3 {
		from = fmt.Sprintf("%d profiles", len(origin.Sources))
	}
	total := units.Value(s.Total, s.Unit)
	if s.BaseTotal != nil {
		total = fmt.Sprintf("%s → %s (%s)", units.Value(*s.BaseTotal, s.Unit), total, change(*s.BaseTotal, s.Total))
	}
	if origin.Per != run.PerTotal {
		total += " per " + origin.Per
	}
	if len(origin.Targets) == 1 {
		from += " " + origin.Targets[0]
	} else if len(origin.Targets) > 1 {
		total += fmt.Sprintf(", added up over %d benchmarks (--bench picks one)", len(origin.Targets))
	}
	p.Line("%s   %s   %s", p.bold(from), s.Metric, total)
	if s.Filtered != nil {
		p.Line("The filters leave %s (%s).", units.Value(*s.Filtered, s.Unit), share(*s.Filtered, s.Total))
	}
	if s.CutShare >= 0.005 {
		p.prose("", "", units.Percent(s.CutShare)+" is in stacks that the profiler cut short, so outer functions show less cum than they have.")
	}
}

func share(value, total float64) string {
	if total == 0 {
		return "-"
	}
	return strconv.FormatFloat(100*value/total, 'f', 1, 64) + "%"
}

func change(before, after float64) string {
	switch {
	case before == after:
		return "0%"
	case before == 0:
		return "new"
	case after == 0:
		return "gone"
	}
	return units.Change((after-before)/max(before, -before), 0)
}

// costColumns returns the headings and cells for a cost, which differ when there is a base.
func costColumns(s view.Summary, shares bool) (headings []string, row func(view.Cost) []string) {
	cell := func(value float64) string {
		if value == 0 {
			return "."
		}
		return units.Value(value, s.Unit)
	}
	switch {
	case s.BaseTotal != nil:
		return []string{"flat before", "after", "change", "cum before", "after", "change"}, func(c view.Cost) (row []string) {
			for _, pair := range [][2]float64{{*c.BaseFlat, c.Flat}, {*c.BaseCum, c.Cum}} {
				changed := ""
				if pair != [2]float64{} {
					changed = change(pair[0], pair[1])
				}
				row = append(row, cell(pair[0]), cell(pair[1]), changed)
			}
			return row
		}
	case shares:
		return []string{"flat", "flat%", "cum", "cum%"}, func(c view.Cost) []string {
			return []string{cell(c.Flat), share(c.Flat, s.Total), cell(c.Cum), share(c.Cum, s.Total)}
		}
	}
	return []string{"flat", "cum"}, func(c view.Cost) []string { return []string{cell(c.Flat), cell(c.Cum)} }
}

// Top writes the table of a Top.
func (p *Printer) Top(origin input.Origin, top *view.Top) {
	p.heading(origin, top.Summary)
	if len(top.Rows) == 0 {
		p.Line("\nThere are no samples.")
		return
	}
	headings, costs := costColumns(top.Summary, true)
	rows := [][]styled{cells(p.dim, headings...)}
	for _, row := range top.Rows {
		name := plain(shortName(row.Name))
		if row.File != "" {
			name += " " + p.place(fmt.Sprintf("%s:%d", row.File, row.Line))
		}
		rows = append(rows, append(cells(plain, costs(row.Cost)...), name))
	}
	p.Line("")
	p.table("", strings.Repeat("r", len(headings))+"l", rows)
	p.omitted(top.Omitted)
}

func (p *Printer) omitted(count int) {
	if count > 0 {
		p.Line("\n%s", p.dim(units.Number(float64(count))+" more; --limit 0 shows all."))
	}
}

// TopCSV writes a Top with its figures in base units.
func TopCSV(w io.Writer, top *view.Top) error {
	number := func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
	records := [][]string{{"name", "file", "line", "flat", "cum"}}
	if top.BaseTotal != nil {
		records[0] = append(records[0], "base_flat", "base_cum")
	}
	for _, row := range top.Rows {
		record := []string{spreadsheetText(row.Name), spreadsheetText(row.File), strconv.Itoa(row.Line), number(row.Flat), number(row.Cum)}
		if row.BaseFlat != nil {
			record = append(record, number(*row.BaseFlat), number(*row.BaseCum))
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// spreadsheetText keeps a name from being run as a formula.
func spreadsheetText(text string) string {
	if text = Clean(text); strings.IndexAny(text, "=+-@\t") == 0 {
		return "'" + text
	}
	return text
}

// Listing writes annotated source.
func (p *Printer) Listing(origin input.Origin, listing *view.Listing) {
	p.heading(origin, listing.Summary)
	headings, costs := costColumns(listing.Summary, false)
	for _, function := range listing.Functions {
		p.Line("\n%s  %s", p.bold(shortName(function.Name)), p.place(function.File))
		if function.GoFile != "" {
			p.Line("The text is from %s, numbered as its line directives say.", p.place(function.GoFile))
		}
		if function.BaseCum != nil {
			p.Line("flat %s, cum %s", figure(function.Self(), listing.Summary), figure(function.Whole(), listing.Summary))
		} else {
			p.Line("%s flat, %s cum (%s)", units.Value(function.Flat, listing.Unit), units.Value(function.Cum, listing.Unit), share(function.Cum, listing.Total))
		}
		rows := [][]styled{cells(p.dim, headings...)}
		for _, line := range function.Lines {
			style := plain
			if line.Cum != 0 {
				style = p.bold
			}
			number := strconv.Itoa(line.Line)
			if line.Removed {
				number = "was " + number
			}
			row := append(cells(style, costs(line.Cost)...), p.dim(number), style(strings.ReplaceAll(line.Text, "\t", "    ")))
			if line.Counts != nil {
				row[len(row)-1] += p.dim("  ← " + line.Counts.Text)
			}
			rows = append(rows, row)
		}
		p.table("  ", strings.Repeat("r", len(headings)+1)+"l", rows)
	}
	p.omitted(listing.Omitted)
}
