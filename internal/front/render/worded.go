package render

import (
	"fmt"
	"slices"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
)

// Worded is one target of a report in the words and order of the text, for a front that lays it out itself.
type Worded struct {
	Figures []string
	// Leads are said before the findings, and Notes after.
	Leads, Notes []string
	Lists        []WordedList
}

// WordedList is findings under a title, which the main list may lack.
type WordedList struct {
	Title    string
	Findings []WordedFinding
	// Folded is true for the rest, of which the text gives only the title.
	Folded bool
}

// WordedFinding is a finding with its cost, its whole cause and its gain in words.
type WordedFinding struct {
	finding.Finding
	Cost, FullCause, Outlook string
}

// Word words a target, with at most limit findings in its main list.
func Word(t finding.Target, limit int) Worded {
	w := Worded{Figures: figures(t), Leads: slices.DeleteFunc([]string{t.Hollow, t.Waiting}, func(lead string) bool { return lead == "" })}
	w.Notes = slices.DeleteFunc(slices.Clone(t.Warnings), func(warning string) bool { return slices.Contains(w.Leads, warning) })
	if t.Load != nil {
		w.Notes = slices.Concat(w.Notes, t.Load.Warnings)
	}
	w.addLatency(t)
	w.addMemory(t)
	w.addOutlook(t)
	total := finding.Sum(slices.Concat(t.Findings, t.Unchosen))
	add := func(title string, findings []finding.Finding, folded bool) {
		list := WordedList{Title: title, Folded: folded}
		for _, f := range findings {
			cause := f.Cause
			if gc := finding.Value(f.GCShare); gc >= 0.01 && f.File != "" && f.Kind != finding.Scratch {
				cause += fmt.Sprintf(" Collecting its garbage takes %s of CPU, counted above.", units.Percent(gc))
			}
			list.Findings = append(list.Findings, WordedFinding{f, withDelay(f, t), cause, outlookOf(f, total)})
		}
		if len(findings) > 0 {
			w.Lists = append(w.Lists, list)
		}
	}
	const waiting = "Waiting, added up over goroutines"
	lists := finding.Arrange(t.Findings, limit)
	ranked := ""
	// Whoever asks for holders has come about memory.
	if slices.ContainsFunc(lists.Held, func(f finding.Finding) bool { return f.Holder != "" }) {
		add("Held", lists.Held, false)
		lists.Held, ranked = nil, "Time and allocation"
	}
	if t.Latency != nil && len(lists.Delays) > 0 && (t.Latency.MostlyWaits || len(lists.Ranked) == 0) {
		lists.FoldWork(t.Latency, limit)
		add(ranked, lists.Delays, false)
		add("CPU and allocation", lists.Ranked, false)
		add(waiting, lists.Waiting, false)
	} else if t.Waiting != "" && len(lists.Waiting) > 0 {
		add("Elapsed time", lists.Delays, false)
		add(waiting, lists.Waiting, false)
		add("CPU and allocation", lists.Ranked, false)
	} else {
		add(ranked, lists.Ranked, false)
		add("Elapsed time", lists.Delays, false)
		add(waiting, lists.Waiting, false)
	}
	add("Held", lists.Held, false)
	add("On no line of yours", lists.Elsewhere, false)
	add(fmt.Sprintf("%s more: %s", units.Number(float64(len(lists.Rest))), costOfRest(lists.Rest, t)), lists.Rest, true)
	return w
}

// wordEach words every target of a report. Those of a suite share one list, and each gets its part of that.
func wordEach(report *finding.Report, limit int) []Worded {
	all := make([]Worded, len(report.Targets))
	if report.Suite == nil {
		for i, t := range report.Targets {
			all[i] = Word(t, limit)
		}
		return all
	}
	shown, _ := suiteFindings(report, limit)
	for i := range report.Targets {
		var list WordedList
		for _, f := range shown {
			if f.target == &report.Targets[i] {
				list.Findings = append(list.Findings, f.WordedFinding)
			}
		}
		all[i].Lists = []WordedList{list}
	}
	return all
}
