package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hone/hone/internal/finding"
	"github.com/hone/hone/internal/run"
	"github.com/hone/hone/internal/symbol"
	"github.com/hone/hone/internal/units"
)

// Report writes each target's figures and its first findings. A limit of 0 shows them all.
func (p *Printer) Report(report *finding.Report, limit int) {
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
		status := map[string]styled{run.StatusFailed: p.bad("FAILED"), run.StatusTimedOut: p.bad("TIMED OUT"), run.StatusSkipped: p.dim("skipped")}
		p.Line("%s   %s", p.bold(name), status[t.Status])
		for line := range strings.Lines(t.Output) {
			p.Line("    %s", strings.TrimRight(line, "\r\n"))
		}
		return
	}
	p.headline(name, t)
	if t.Load != nil {
		p.loadSummary(t.Load)
	}
	if t.Waiting != "" {
		p.Line("")
		p.prose("", "", t.Waiting)
	}
	shown, rest := pick(t.Findings, limit)
	for i, f := range shown {
		p.Line("")
		p.finding(i+1, f, t.Per)
	}
	if len(rest) > 0 {
		p.Line("")
		p.prose("    ", "", fmt.Sprintf("%s more: %s. --limit 0 shows them.", units.Number(float64(len(rest))), cost(sum(rest), t.Per)))
	}
	warnings := slices.DeleteFunc(slices.Clone(t.Warnings), func(warning string) bool { return warning == t.Waiting })
	if t.Load != nil {
		warnings = slices.Concat(warnings, t.Load.Warnings)
	}
	if len(warnings) > 0 {
		p.Line("")
	}
	for _, warning := range warnings {
		p.prose("    ", p.caution("Note: "), warning)
	}
}

func value(figure *float64) float64 { return *cmp.Or(figure, new(0.0)) }

// pick leaves out, besides what is past the limit, findings too small to act on.
func pick(findings []finding.Finding, limit int) (shown, rest []finding.Finding) {
	const leastShare = 0.01
	total := sum(findings)
	for _, f := range findings {
		least := leastShare
		if f.Kind == finding.HotSpot {
			least *= 3 // with no cause to remove, a small one is not worth reading
		}
		matters := value(f.CPUShare) >= least && value(f.CPUShare) > value(f.CPUShareError) ||
			value(f.Bytes) >= max(leastShare*value(total.Bytes), 0.05) || value(f.Allocs) >= max(leastShare*value(total.Allocs), 0.0005)
		if limit == 0 || matters && len(shown) < limit {
			shown = append(shown, f)
		} else {
			rest = append(rest, f)
		}
	}
	return shown, rest
}

func sum(findings []finding.Finding) finding.Finding {
	total := finding.Finding{AllocsExact: true}
	add := func(to **float64, figure *float64) {
		if figure != nil {
			*to = new(value(*to) + *figure)
		}
	}
	for _, f := range findings {
		add(&total.CPUShare, f.CPUShare)
		add(&total.Bytes, f.Bytes)
		add(&total.Allocs, f.Allocs)
		total.AllocsExact = total.AllocsExact && (f.AllocsExact || value(f.Allocs) == 0)
	}
	return total
}

func cost(f finding.Finding, per string) string {
	var parts []string
	if f.CPUShare != nil {
		share := units.Percent(*f.CPUShare)
		if value(f.CPUShareError) >= 0.005 {
			share += fmt.Sprintf(" ±%.0f", 100**f.CPUShareError)
		}
		parts = append(parts, share+" of CPU")
	}
	if value(f.Allocs) >= 0.0005 || value(f.Bytes) >= 0.05 {
		memory := units.Bytes(value(f.Bytes)) + ", " + units.Count(value(f.Allocs), "alloc")
		if !f.AllocsExact {
			memory = "about " + memory
		}
		if per != run.PerTotal {
			memory += " per " + per
		}
		if value(f.AllocsError) >= 0.05 {
			memory += " (±" + units.Percent(*f.AllocsError) + ")"
		}
		parts = append(parts, memory)
	}
	return cmp.Or(strings.Join(parts, " · "), "next to nothing")
}

func (p *Printer) finding(rank int, f finding.Finding, per string) {
	const indent = "    "
	head := p.bold(fmt.Sprintf("%2d  %s", rank, cost(f, per)))
	p.Line("%s%s%s", head, spaces(max(min(p.Width, 80)-width(head)-len(f.Kind), 2)), p.caution(string(f.Kind)))
	if f.File != "" {
		at := p.place(fmt.Sprintf("%s:%d", f.File, f.Line))
		p.Line("%s%s  %s", indent, at, clip(cmp.Or(f.Source, "in "+shortName(f.Function)), max(p.Width-width(at)-len(indent)-2, 40)))
	} else if f.Function != "" {
		p.Line("%sin %s", indent, shortName(f.Function))
	}
	cause := f.Cause
	if gc := value(f.GCShare); gc >= 0.01 && f.File != "" {
		cause += fmt.Sprintf(" Collecting its garbage takes %s of CPU, counted above.", units.Percent(gc))
	}
	p.prose(indent, "", cause)
	var rows [][]styled
	for _, step := range f.Evidence {
		rows = append(rows, []styled{p.place(fmt.Sprintf("%s:%d", step.File, step.Line)), plain(step.Text)})
	}
	p.table(indent+"  ", "ll", rows)
	p.prose(indent, p.good("Fix: "), f.Advice)
}

func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// NextSteps suggests commands that look closer at a stored run's first finding.
func NextSteps(report *finding.Report) string {
	for _, t := range report.Targets {
		for _, f := range t.Findings {
			if f.Function == "" {
				continue
			}
			flags := ""
			if len(report.Targets) > 1 {
				flags = " --bench " + symbol.ShellWord(t.Name)
			}
			if f.CPUShare == nil {
				flags += " --metric alloc_space"
			}
			return fmt.Sprintf(" Next: hone list %s%s · hone top%[2]s", symbol.ShellWord(symbol.Ending(f.Function)), flags)
		}
	}
	return ""
}
