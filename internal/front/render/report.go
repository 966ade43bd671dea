package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

// Report writes each target's figures and its first findings. A limit of 0 shows them all.
func (p *Printer) Report(report *finding.Report, limit int) {
	if report.Suite != nil {
		p.suite(report, limit)
		return
	}
	several := func(differ func(finding.Target) bool) bool { return slices.ContainsFunc(report.Targets, differ) }
	pkg := ""
	for i, t := range report.Targets {
		if i > 0 {
			p.Line("")
		}
		if t.Package != pkg && several(func(other finding.Target) bool { return other.Package != t.Package }) {
			pkg = t.Package
			p.Line("%s\n", p.dim("package "+pkg))
		}
		name := t.Name
		if t.Procs > 0 && several(func(other finding.Target) bool { return other.Procs > 0 && other.Procs != t.Procs }) {
			name += " (" + units.Count(float64(t.Procs), "CPU") + ")"
		}
		if t.Variant != "" {
			name += " in " + t.Variant
		}
		p.target(name, t, limit)
	}
}

func (p *Printer) target(name string, t finding.Target, limit int) {
	if t.Status != run.StatusOK {
		p.Line("%s   %s", p.bold(name), p.status(t.Status))
		p.indented(t.Output)
		return
	}
	p.headline(name, t)
	if t.Load != nil {
		p.loadSummary(t.Load)
	}
	worded, rank := Word(t, limit), 0
	for _, lead := range worded.Leads {
		p.Line("")
		p.prose("", "", lead)
	}
	for _, list := range worded.Lists {
		if list.Folded {
			p.Line("")
			p.prose("    ", "", list.Title+". --limit 0 shows them.")
			continue
		}
		if list.Title != "" {
			p.Line("\n%s", p.bold(list.Title))
		}
		for _, f := range list.Findings {
			rank++
			p.Line("")
			p.finding(rank, f)
		}
	}
	if len(worded.Notes) > 0 {
		p.Line("")
	}
	for _, note := range worded.Notes {
		p.prose("    ", p.caution("Note: "), note)
	}
}

func cost(f finding.Finding, per string) string {
	if f.Kind.IsHeld() {
		return held(f)
	}
	var parts []string
	allocates := finding.Value(f.Allocs) >= 0.0005 || finding.Value(f.Bytes) >= 0.05
	if f.CPUShare != nil && (f.WaitNS == nil || *f.CPUShare >= 0.005) && (*f.CPUShare > 0 || !allocates) {
		share := units.Percent(*f.CPUShare)
		if finding.Value(f.CPUShareError) >= 0.005 {
			share += fmt.Sprintf(" ±%.0f", 100**f.CPUShareError)
		}
		if share += " of CPU"; f.IsWithinError() && *f.CPUShare > 0 {
			share += ", within its error"
		}
		parts = append(parts, share)
	}
	if allocates {
		memory := units.Bytes(finding.Value(f.Bytes)) + ", " + units.Count(finding.Value(f.Allocs), "alloc")
		if !f.AllocsExact {
			memory = "about " + memory
		}
		if per != run.PerTotal {
			memory += " per " + per
		}
		if finding.Value(f.AllocsError) >= 0.05 {
			memory += " (±" + units.Percent(*f.AllocsError) + ")"
		}
		parts = append(parts, memory)
	}
	if f.WaitNS != nil && per == run.PerTotal {
		parts = append(parts, units.Duration(*f.WaitNS)+" waiting")
	} else if f.WaitNS != nil {
		parts = append(parts, units.Duration(*f.WaitNS)+" waiting per "+per)
	}
	return cmp.Or(strings.Join(parts, " · "), "next to nothing")
}

func (p *Printer) finding(rank int, f WordedFinding) {
	const indent = "    "
	if head, kind := p.bold(fmt.Sprintf("%2d  %s", rank, f.Cost)), p.caution(string(f.Kind)); width(head)+2+width(kind) <= p.Width {
		p.Line("%s%s%s", head, spaces(max(min(p.Width, usualWidth)-width(head)-width(kind), 2)), kind)
	} else {
		p.Line("%s  %s", p.bold(fmt.Sprintf("%2d", rank)), kind)
		p.prose(indent, "", f.Cost)
	}
	if f.File != "" {
		p.sourceLine(indent, finding.Site{File: f.File, Line: f.Line, Function: f.Function, Source: f.Source, Directive: f.Directive})
	} else if f.Function != "" {
		p.Line("%sin %s", indent, shortName(f.Function))
	}
	p.related(indent, f.Finding)
	p.prose(indent, "", f.FullCause)
	p.evidence(indent, f.Evidence)
	p.prose(indent, p.good("Fix: "), f.Advice)
	if f.Outlook != "" {
		p.prose(indent, p.good("Gain: "), f.Outlook)
	}
	p.excerpt(indent, f.Finding)
}

// evidence writes each step beside its place, or under it if the places leave too little room.
func (p *Printer) evidence(indent string, steps []finding.Evidence) {
	var rows [][]styled
	widest := 0
	for _, step := range steps {
		place := fmt.Sprintf("%s:%d", step.File, step.Line)
		if d := step.Directive; d != nil {
			place = fmt.Sprintf("%s:%d (%s)", d.File, d.Line, place)
		}
		rows, widest = append(rows, []styled{p.place(place), plain(step.Text)}), max(widest, len(place))
	}
	if p.Width >= usualWidth && widest <= p.Width*2/3 {
		p.table(indent+"  ", "ll", rows)
		return
	}
	for i, step := range steps {
		p.Line("%s  %s", indent, rows[i][0])
		p.prose(indent+indent, "", step.Text)
	}
}

// related writes the costliest of a finding's other lines, each with its part.
func (p *Printer) related(indent string, f finding.Finding) {
	const mostLines = 3
	for i, site := range f.Related {
		if i == mostLines && f.Excerpt == nil && len(f.Related) > mostLines+1 {
			p.Line("%s%s", indent, p.dim(fmt.Sprintf("and %d more lines", len(f.Related)-mostLines)))
			return
		}
		p.sourceLine(indent, site)
	}
}

// usualWidth is the least at which a place and its text may stand side by side.
const usualWidth = 80

func (p *Printer) sourceLine(indent string, site finding.Site) {
	place, text, part := fmt.Sprintf("%s:%d", site.File, site.Line), cmp.Or(site.Source, "in "+shortName(site.Function)), ""
	if share := finding.Value(site.CPUShare); share >= 0.005 {
		part = "  (" + units.Percent(share) + ")"
	} else if share := finding.Value(site.LatencyShare); share >= 0.005 {
		part = "  (" + units.Percent(share) + ")"
	}
	d := site.Directive
	if d == nil {
		p.placedText(indent, place, text, part)
		return
	}
	p.placedText(indent, fmt.Sprintf("%s:%d", d.File, d.Line), cmp.Or(d.Source, "in "+shortName(site.Function)), part)
	p.placedText(indent+"  ", place, text, OtherLines(d))
}

// OtherLines says which lines of Go may share a cost, to follow the one that was charged.
func OtherLines(d *finding.Directive) string {
	const mostListed = 3
	if len(d.OtherGoLines) > mostListed {
		return fmt.Sprintf("  (or %d other lines)", len(d.OtherGoLines))
	}
	var numbers []string
	for _, line := range d.OtherGoLines {
		numbers = append(numbers, strconv.Itoa(line))
	}
	if numbers == nil {
		return ""
	}
	return "  (or line " + units.List(numbers, "or") + ")"
}

func (p *Printer) placedText(indent, place, text, part string) {
	const leastText = 40
	at := p.place(place)
	room := p.Width - len(indent) - width(at) - 2 - len(part)
	if room >= leastText || p.Width >= usualWidth {
		p.Line("%s%s  %s%s", indent, at, clip(text, max(room, leastText)), p.dim(part))
		return
	}
	p.Line("%s%s%s", indent, at, p.dim(part))
	p.Line("%s  %s", indent, clip(text, max(p.Width-len(indent)-2, 20)))
}

func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// Changes writes what differs from a base. It is no verdict: the two were not measured in turn.
func (p *Printer) Changes(changes []compare.Explanation) {
	for _, change := range changes {
		title := "Since the base"
		if len(changes) > 1 {
			title += ", in " + change.Name
		}
		p.Line("\n%s", p.bold(title+", which may also have had other load or a machine of another speed:"))
		for _, reason := range change.Reasons {
			p.prose("    ", "", reasonText(reason))
		}
		if len(change.Reasons) == 0 {
			p.Line("    Nothing differs by more than its sampling error.")
		}
	}
}
