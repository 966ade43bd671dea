package render

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/behaviour"
	"github.com/hone/hone/internal/app/fix"
	"github.com/hone/hone/internal/model/units"
)

func placeOfFix(f fix.Fix) string { return f.File + ":" + strconv.Itoa(f.Line) }

// Attempt writes one line about a fix that has just got its verdict.
func (p *Printer) Attempt(f fix.Fix) {
	verdict := p.dim(f.Verdict)
	if f.Verdict != fix.Rejected {
		verdict = p.good(f.Verdict + "  ")
	}
	p.Line("%s  %s  %s", verdict, placeOfFix(f), f.Summary)
}

// Fixes writes the report, and last of all the patch. git apply skips what comes before
// that, in which no line begins as a patch's does, so the whole can be given to it.
func (p *Printer) Fixes(r *fix.Report, limit int, next string) {
	with := func(verdict string) []fix.Fix {
		return slices.DeleteFunc(slices.Concat(r.Fixes, r.Drafts), func(f fix.Fix) bool { return f.Verdict != verdict })
	}
	proved, tested, rejected := with(fix.Proved), with(fix.Tested), with(fix.Rejected)
	switch {
	case len(r.Fixes)+len(r.Drafts) == 0 && !r.Incomplete:
		p.Line("%s", p.bold("Nothing to propose: no rule applies to a costly line."))
	case len(proved)+len(tested) == 0:
		p.Line("%s", p.bold("No fix was proved."))
	case len(tested) > 0:
		p.Line("%s %s", p.bold(fmt.Sprintf("%d proved, %s tested, %d rejected.", len(proved), countOf(len(tested), "draft"), len(rejected))), judgedBy(r.Tests))
	default:
		p.Line("%s %s", p.bold(fmt.Sprintf("%d proved, %d rejected.", len(proved), len(rejected))), judgedBy(r.Tests))
	}
	p.kept(proved, 0, r.Rows, "All together, measured again:")
	if len(tested) > 0 {
		p.Line("\n%s", p.caution("Drafts, which are right only while what they assume holds:"))
	}
	p.kept(tested, len(proved), r.DraftRows, "All together with the drafts, measured again:")
	p.rejections(rejected, limit)
	p.offers(r.Offers)
	if next != "" {
		p.Line("")
		p.prose("", "", next)
	}
	if r.WholePatch() != "" {
		p.Line("")
		p.Patch(r.WholePatch())
	}
}

// kept writes fixes that stand, with the figures of each batch after its last.
func (p *Printer) kept(fixes []fix.Fix, earlier int, whole []compare.Row, heading string) {
	first := 0
	for i, f := range fixes {
		p.Line("\n%2d  %s  %s  %s", earlier+i+1, p.place(placeOfFix(f)), f.Summary, p.dim("("+string(f.Kind)+")"))
		for _, assumption := range f.Assumes {
			p.prose("    ", p.caution("Assumes: "), strings.TrimSuffix(assumption, ".")+".")
		}
		switch {
		case f.Tested == nil:
			p.Line("    %s", p.caution("It is not known whether the tests reach this line."))
		case *f.Tested:
			p.Line("    The tests reach this line.")
		default:
			p.Line("    %s", p.caution("No test reaches this line, so read the patch with care."))
		}
		if i+1 < len(fixes) && fixes[i+1].Batch == f.Batch {
			continue
		} else if i > first {
			p.Line("\n%s", p.bold(fmt.Sprintf("%d to %d, tested and measured together:", earlier+first+1, earlier+i+1)))
		}
		p.compared(f.Results)
		p.gains(f.Rows)
		first = i + 1
	}
	isRepeat := len(fixes) > 0 && slices.EqualFunc(whole, fixes[0].Rows, func(a, b compare.Row) bool { return a.Key == b.Key && a.Value == b.Value })
	if len(whole) > 0 && !isRepeat {
		p.Line("\n%s", p.bold(heading))
		p.gains(whole)
	}
}

func (p *Printer) compared(r *behaviour.Report) {
	if r == nil {
		p.Line("    %s", p.caution("The old and the new code were not run on the same inputs."))
		return
	}
	p.agreements("    ", r)
}

func judgedBy(tests fix.Tests) string {
	switch {
	case tests.Ran == 0:
		return "There are no tests to run."
	case tests.Race:
		return "Judged by " + units.Count(float64(tests.Ran), "test") + ", also under the race detector."
	}
	return "Judged by " + units.Count(float64(tests.Ran), "test") + "."
}

// gains writes each benchmark's first figure, and the others that moved.
func (p *Printer) gains(rows []compare.Row) {
	styles := map[string]func(string) styled{compare.Better: p.good, compare.Worse: p.bad, compare.Inconclusive: p.caution, compare.Same: plain}
	var table [][]styled
	for i, row := range rows {
		name := row.Name
		if i > 0 && rows[i-1].Name == row.Name && rows[i-1].Package == row.Package && rows[i-1].Procs == row.Procs {
			if name = ""; row.Verdict == compare.Same || row.Unit == "MB/s" {
				continue
			}
		}
		change := comparisonCells(row)[4]
		table = append(table, append(cells(plain, name, row.Unit, figureIn(row.Unit, row.Base), "→", figureIn(row.Unit, row.Value)), cells(styles[row.Verdict], change, row.Verdict)...))
	}
	p.table("    ", "llrlrrl", table)
}

func (p *Printer) rejections(rejected []fix.Fix, limit int) {
	if len(rejected) > 0 {
		p.Line("\n%s", p.bold("Rejected:"))
	}
	for i, f := range rejected {
		if limit > 0 && i == limit {
			p.Line("    and %d more, which --limit 0 shows", len(rejected)-limit)
			return
		}
		p.Line("    %s  %s", p.place(placeOfFix(f)), f.Summary)
		label := "Tried, but "
		if f.Patch == "" {
			label = "Not tried: "
		}
		p.prose("      ", "", label+f.Reason+".")
	}
}

func (p *Printer) offers(offers []fix.Offer) {
	if len(offers) > 0 {
		p.Line("\n%s", p.bold("With no edit, and never applied by hone:"))
	}
	for _, offer := range offers {
		if offer.Verdict != fix.Proved {
			p.prose("    ", p.dim(offer.Setting+" is not offered: "), offer.Reason+".")
			continue
		}
		p.prose("    ", p.good(offer.Setting+": "), offer.Reason+".")
		p.Line("      %s", offer.Apply)
	}
}

// Patch writes a patch byte for byte, except on a terminal, where it is cleaned and coloured.
func (p *Printer) Patch(patch string) {
	if !p.Color {
		_, _ = io.WriteString(p.Out, patch)
		return
	}
	styles := map[byte]func(string) styled{'+': p.good, '-': p.bad, '@': p.place, 'd': p.bold, ' ': plain, '\\': p.dim}
	for line := range strings.Lines(patch) {
		_, _ = io.WriteString(p.Out, string(styles[line[0]](strings.TrimRight(line, "\r\n")))+"\n")
	}
}
