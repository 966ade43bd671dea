package render

import (
	"slices"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
)

// NextStep suggests the command that looks closer at the finding which a stored run's report leads with.
func NextStep(report *finding.Report) string {
	if report.Suite != nil {
		return nextInSuite(report)
	}
	for i, t := range report.Targets {
		for _, list := range Word(t, 0).Lists {
			for _, f := range list.Findings {
				if view := viewOf(f.Finding, t); view != "" {
					return " Next: hone " + view + benchFlag(report.Targets, i)
				}
			}
		}
	}
	return ""
}

// viewOf is the command that shows a finding's cost, by the metric that it was found in.
func viewOf(f finding.Finding, t finding.Target) string {
	if f.Holder != "" {
		return "top --metric held_space"
	} else if f.Function == "" {
		return ""
	}
	list := "list " + symbol.ShellWord(nameAmong(t.Findings, f.Function))
	switch {
	case f.LatencyShare != nil && (f.IsDelay() || f.CPUShare == nil):
		return list + " --metric wall"
	case f.Kind == finding.Retained:
		return list + " --metric inuse_space"
	case f.Kind.IsHeld() || f.Kind.IsWaiting():
		// These come from whichever of several profiles the run has.
		return "why --finding " + symbol.ShellWord(f.Key)
	case f.CPUShare == nil:
		return list + " --metric alloc_space"
	}
	return list
}

// benchFlag selects one of a run's targets.
func benchFlag(targets []finding.Target, chosen int) string {
	if len(targets) == 1 || targets[chosen].Per != run.PerOp {
		return ""
	}
	var named []*run.Target
	for _, t := range targets {
		named = append(named, &run.Target{Package: t.Package, Name: t.Name, Procs: t.Procs})
	}
	return " --bench " + symbol.ShellWord(run.PatternFor(named[chosen], slices.Concat(named[:chosen], named[chosen+1:])))
}

// nameAmong is a function's brief name, or its full one if that of another finding is the same.
func nameAmong(findings []finding.Finding, function string) string {
	brief, full := symbol.Brief(function), symbol.Short(function)
	if slices.ContainsFunc(finding.ByLine(findings), func(f finding.Finding) bool {
		return symbol.Brief(f.Function) == brief && symbol.Short(f.Function) != full
	}) {
		return full
	}
	return brief
}
