package render

import (
	"fmt"
	"strings"

	"github.com/hone/hone/internal/app/behaviour"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

func resultsRow(r *behaviour.Report) checkRow {
	row, calls, unreached := checkRow{outcome: checkPassed, part: "Results"}, 0, 0
	for _, same := range r.Same {
		calls, unreached = calls+same.Calls, unreached+len(same.Unreached)
	}
	var parts []string
	if len(r.Different) > 0 {
		parts = append(parts, "different in "+countOf(len(r.Different), "function"))
	}
	if len(r.Same) > 0 {
		parts = append(parts, fmt.Sprintf("the same in %s, over %s", countOf(len(r.Same), "function"), countOf(calls, "call")))
	}
	if unreached > 0 {
		parts = append(parts, "some changed lines never ran")
	}
	if len(r.Skipped) > 0 {
		parts = append(parts, countOf(len(r.Skipped), "function")+" not compared")
	}
	switch row.text = strings.Join(parts, "; "); {
	case len(r.Different) > 0:
		row.outcome = checkFailed
	case len(r.Skipped)+unreached > 0:
		row.outcome = checkNoted
	case len(parts) == 0:
		row.outcome, row.text = checkSkipped, "no function has changed"
	}
	return row
}

func differenceTitle(d behaviour.Difference) string {
	return symbol.Brief(d.Function) + " gives other results"
}

func inputsOf(d behaviour.Difference) string {
	if d.IsReal {
		return "It first showed on an input from the tests."
	}
	return "hone made this input up, so see whether a caller could pass it."
}

// agreement says how far calls that agreed go.
func agreement(same behaviour.Same) string {
	text := "the same as before in " + countOf(same.Calls, "call")
	if same.Panics > 0 {
		text += fmt.Sprintf(", of which %d panicked on both sides", same.Panics)
	}
	var places []string
	for _, at := range same.Unreached {
		places = append(places, fmt.Sprintf("%s:%d", at.File, at.Line))
	}
	if len(places) > 0 {
		text += "; none reached " + units.List(places, "or")
	}
	return strings.TrimSuffix(text+"; "+same.Note, "; ")
}

func (p *Printer) results(r *behaviour.Report) {
	for _, d := range r.Different {
		p.Line("%s  %s", p.bad(differenceTitle(d)), p.place(fmt.Sprintf("%s:%d", d.File, d.Line)))
		p.table("    ", "ll", [][]styled{cells(plain, "Input:", d.Input), cells(plain, "Differs:", d.What), cells(plain, "Before:", d.Old), cells(plain, "Now:", d.New)})
		p.Line("    %s This test passed before:\n", inputsOf(d))
		p.indented(d.Test)
		p.Line("")
	}
	if p.agreements("", r); len(r.Same)+len(r.Skipped) > 0 {
		p.Line("")
	}
}

func (p *Printer) agreements(indent string, r *behaviour.Report) {
	for _, same := range r.Same {
		p.prose(indent, "", symbol.Brief(same.Function)+" did "+agreement(same)+".")
	}
	for _, skip := range r.Skipped {
		p.prose(indent, p.caution(symbol.Brief(skip.Function)+" was not compared: "), skip.Reason+".")
	}
}

func resultsMarkdown(text *strings.Builder, r *behaviour.Report) {
	for _, d := range r.Different {
		fmt.Fprintf(text, "\n**%s**: %s. %s\n\n", markdownText(differenceTitle(d)), markdownText(d.Summary()), inputsOf(d))
		(&Printer{Out: text}).indented(d.Test)
	}
	text.WriteString("\n")
	for _, same := range r.Same {
		fmt.Fprintf(text, "- %s\n", markdownText(symbol.Brief(same.Function)+" did "+agreement(same)))
	}
	for _, skip := range r.Skipped {
		fmt.Fprintf(text, "- %s\n", markdownText(symbol.Brief(skip.Function)+" was not compared: "+skip.Reason))
	}
}
