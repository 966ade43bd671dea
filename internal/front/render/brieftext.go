package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

// Brief writes the findings of a Brief, each with its key.
func (p *Printer) Brief(b *Brief) {
	const indent = "    "
	if b.Suite != nil {
		p.Line("%s", p.bold("The tests took "+units.Duration(float64(b.Suite.ElapsedNS))+" in all."))
		for _, t := range b.Tests {
			p.Line("%s%8s  %s  %s", indent, units.Duration(float64(t.WallNS)), t.Name, p.status(t.Status))
		}
	}
	for i, t := range b.Targets {
		if i > 0 || b.Suite != nil {
			p.Line("")
		}
		name := t.Name
		if t.Variant != "" {
			name += " in " + t.Variant
		}
		switch {
		case t.Status != run.StatusOK:
			p.Line("%s   %s", p.bold(name), p.status(t.Status))
			p.indented(t.Output)
		case b.Suite != nil:
			p.Line("%s   %s", p.bold(t.Package), units.Duration(finding.Value(t.Measured[run.UnitReal])))
		default:
			p.headline(name, t.whole)
		}
		for _, note := range t.Notes {
			p.prose("", "", note)
		}
		for rank, f := range t.Findings {
			p.Line("\n%s  %s  %s", p.bold(fmt.Sprintf("%2d  %s", rank+1, f.cost)), p.caution(string(f.Kind)), p.dim(f.Key))
			if f.IsRepeated {
				p.Line("%sAs above.", indent)
			} else if f.File != "" {
				p.sourceLine(indent, finding.Site{File: f.File, Line: f.Line, Function: f.Function, Source: f.Source})
			}
			if !f.IsRepeated {
				p.prose(indent, "", f.Cause)
				p.prose(indent, p.good("Fix: "), f.Advice)
			}
		}
		for _, warning := range t.Warnings {
			p.prose(indent, p.caution("Note: "), warning)
		}
	}
	if len(b.Targets)+b.TargetsLeft == 0 {
		return
	}
	left := "Left out: " + units.Count(float64(b.FindingsLeft), "finding")
	if b.TargetsLeft > 0 {
		left += fmt.Sprintf(", and %s (%s), which --bench chooses", units.Count(float64(b.TargetsLeft), "target"), clip(strings.Join(b.OtherTargets, ", "), 200))
	}
	p.Line("")
	p.prose("", "", left+". hone why --finding KEY gives one in full.")
}

// excerpt writes the source around a finding, and marks its lines.
func (p *Printer) excerpt(indent string, f finding.Finding) {
	if len(f.Excerpt) == 0 {
		return
	}
	marks := map[int]styled{f.Line: p.caution(">")}
	for _, site := range f.Related {
		if site.File == f.File {
			marks[site.Line] = p.caution(">")
		}
	}
	p.Line("")
	digits := len(strconv.Itoa(f.Excerpt[len(f.Excerpt)-1].Line))
	for _, line := range f.Excerpt {
		p.Line("%s%1s %s  %s", indent, marks[line.Line], p.dim(fmt.Sprintf("%*d", digits, line.Line)), strings.ReplaceAll(line.Text, "\t", "    "))
	}
}
