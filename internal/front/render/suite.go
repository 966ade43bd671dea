package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// suite writes a run of tests: the packages, the slowest tests, and the findings of all packages in one list.
func (p *Printer) suite(report *finding.Report, limit int) {
	p.packages(report, limit)
	if last := report.Suite.Last; last != nil {
		p.Line("")
		p.prose("", "", strings.TrimSpace(last.Cause+" "+last.Advice))
	}
	p.slowestTests(report, limit)
	shown, rest := suiteFindings(report, limit)
	for i, f := range shown {
		p.Line("")
		p.finding(i+1, f.WordedFinding)
	}
	if len(rest) > 0 {
		p.Line("\n    %s more, small or seldom sampled. --limit 0 shows them.", units.Number(float64(len(rest))))
	}
	for _, t := range report.Targets {
		for _, warning := range t.Warnings {
			// These are about shares of CPU and bytes, which this report gives little of.
			if limit == 0 || !strings.HasPrefix(warning, "The CPU profile has") && !strings.HasPrefix(warning, "Allocations were sampled") {
				p.Line("")
				p.prose("    ", p.caution("Note: "), t.Package+": "+warning)
			}
		}
	}
	for _, t := range report.Targets {
		if t.Output != "" {
			p.Line("\n%s   %s", p.bold(t.Package), p.status(t.Status))
			p.indented(t.Output)
		}
	}
}

func (p *Printer) status(status string) styled {
	return map[string]styled{
		run.StatusFailed: p.bad("FAILED"), run.StatusTimedOut: p.bad("TIMED OUT"), run.StatusSkipped: p.dim("skipped"), run.StatusInterrupted: p.caution("interrupted"),
	}[status]
}

// timeCell is a dash for what was not measured, or did not happen.
func timeCell(ns float64) styled {
	if ns == 0 {
		return "-"
	}
	return plain(units.Duration(ns))
}

func (p *Printer) packages(report *finding.Report, limit int) {
	columns := [][]string{{run.UnitCompile}, {run.UnitLink}, {run.UnitVet}, {run.UnitReal}, {run.UnitUser, run.UnitSystem, run.UnitChildren}}
	times := func(targets ...finding.Target) (sums [5]float64) {
		for i, column := range columns {
			for _, t := range targets {
				for _, unit := range column {
					sums[i] += finding.Value(t.Measured[unit])
				}
			}
		}
		return sums
	}
	row := func(name string, sums [5]float64, note styled) []styled {
		return []styled{timeCell(sums[0]), timeCell(sums[1]), timeCell(sums[2]), timeCell(sums[3]), timeCell(sums[4]), plain(name) + "  " + note}
	}
	targets, all := slices.Clone(report.Targets), times(report.Targets...)
	slices.SortStableFunc(targets, func(a, b finding.Target) int {
		x, y := times(a), times(b)
		return cmp.Compare(y[0]+y[1]+y[2]+y[3], x[0]+x[1]+x[2]+x[3])
	})
	counts := map[string]float64{}
	for _, t := range report.Tests {
		if !strings.Contains(t.Name, "/") {
			counts[""]++
			counts[t.Status]++
		}
	}
	head := fmt.Sprintf("%s in %s", units.Count(counts[""], "test"), units.Count(float64(len(targets)), "package"))
	if failed := counts[run.StatusFailed] + counts[run.StatusTimedOut]; failed > 0 {
		head += fmt.Sprintf(", of which %s failed", units.Number(failed))
	}
	p.Line("%s   %s in all\n", p.bold(head), units.Duration(float64(report.Suite.ElapsedNS)))
	rows := [][]styled{cells(p.dim, "compile", "link", "vet", "run", "its CPU", "package")}
	var rest []finding.Target
	for i, t := range targets {
		note := p.status(t.Status)
		if share := t.Measured[run.UnitCoverage]; share != nil {
			note = p.dim(fmt.Sprintf("%.1f%% covered", 100**share)) + "  " + note
		}
		if limit > 0 && i >= limit && len(targets) > limit+1 && note == "" {
			rest = append(rest, t)
		} else {
			rows = append(rows, row(t.Package, times(t), note))
		}
	}
	if rest != nil {
		rows = append(rows, row(fmt.Sprintf("%d more", len(rest)), times(rest...), ""))
	}
	if other := [5]float64{float64(report.Suite.OtherCompileNS), 0, float64(report.Suite.OtherVetNS)}; other[0]+other[2] > 0 {
		rows, all[0], all[2] = append(rows, row("dependencies, and packages without tests", other, "")), all[0]+other[0], all[2]+other[2]
	}
	if len(rows) > 2 {
		rows = append(rows, row("added up; go does several at a time", all, ""))
	}
	p.table("  ", "rrrrrl", rows)
}

func (p *Printer) slowestTests(report *finding.Report, limit int) {
	const least = int64(time.Millisecond)
	rows := [][]styled{cells(p.dim, "elapsed", "CPU", "test", "")}
	for _, t := range report.Tests {
		if strings.Contains(t.Name, "/") || limit > 0 && (len(rows) > limit || t.WallNS < max(least, report.Tests[0].WallNS/100)) {
			continue
		}
		cpu, notes := styled("?"), []string{}
		if len(report.Targets) > 1 {
			notes = append(notes, t.Package[strings.LastIndex(t.Package, "/")+1:])
		}
		if t.CPUNS != nil && t.CPUSampled && *t.CPUNS == 0 {
			cpu = "~0"
		} else if t.CPUNS != nil && t.CPUSampled {
			cpu = plain("~" + units.Duration(float64(*t.CPUNS)))
		} else if t.CPUNS != nil {
			cpu = plain(units.Duration(float64(*t.CPUNS)))
		}
		if t.Parallel {
			notes = append(notes, "parallel")
		}
		if t.Runs > 1 {
			notes = append(notes, fmt.Sprint(t.Runs, " runs"))
		}
		if t.ChildrenNS != nil && *t.ChildrenNS > t.WallNS/20 {
			notes = append(notes, units.Duration(float64(*t.ChildrenNS))+" of CPU in child processes")
		}
		rows = append(rows, []styled{timeCell(float64(t.WallNS)), cpu, plain(t.Name), p.dim(strings.Join(notes, " · ")) + "  " + p.status(t.Status)})
	}
	if len(rows) > 1 {
		p.Line("")
		p.table("  ", "rrll", rows)
	}
}

type suiteFinding struct {
	WordedFinding
	target  *finding.Target
	elapsed float64
}

// suiteFindings ranks those of all packages by elapsed time.
func suiteFindings(report *finding.Report, limit int) (shown, rest []suiteFinding) {
	const leastShare, leastTime, fewestSamples = 0.01, float64(10 * time.Millisecond), 5
	var all []suiteFinding
	running := 0.0
	for i := range report.Targets {
		t := &report.Targets[i]
		running = max(running, finding.Value(t.Measured[run.UnitReal]))
		for _, f := range t.Findings {
			if elapsed := t.Elapsed(f); elapsed > 0 && (f.File != "" || limit == 0) {
				all = append(all, suiteFinding{WordedFinding{Finding: f, Cost: costInSuite(f, t, len(report.Targets) > 1), FullCause: f.Cause}, t, elapsed})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b suiteFinding) int { return cmp.Compare(b.elapsed, a.elapsed) })
	for _, f := range all {
		isRough := !f.Kind.IsWaiting() && f.Kind != finding.RepeatedSetup && finding.Value(f.CPUShare)*float64(f.target.CPUSamples) < fewestSamples
		if limit == 0 || len(shown) < limit && f.elapsed >= max(leastTime, leastShare*running) && !isRough {
			shown = append(shown, f)
		} else {
			rest = append(rest, f)
		}
	}
	return shown, rest
}

func costInSuite(f finding.Finding, t *finding.Target, namesPackage bool) string {
	elapsed, whole, of := t.Elapsed(f), finding.Value(t.Measured[run.UnitReal]), "the run"
	if t.Latency != nil {
		whole = max(whole, t.Latency.MeanNS)
	}
	if namesPackage {
		of = t.Name
	}
	text := fmt.Sprintf("%s · %s of %s", units.Duration(elapsed), units.Percent(min(elapsed/max(whole, 1), 1)), of)
	if share := finding.Value(f.CPUShare); share >= 0.005 && !f.Kind.IsWaiting() {
		text += fmt.Sprintf(" · %s ±%.0f of its CPU", units.Percent(share), 100*finding.Value(f.CPUShareError))
	}
	return text
}

func nextInSuite(report *finding.Report) string {
	shown, _ := suiteFindings(report, 1)
	if len(shown) == 0 || shown[0].Function == "" {
		return ""
	}
	f, flags := shown[0], ""
	if len(report.Targets) > 1 {
		flags = " --bench " + symbol.ShellWord(f.target.Name)
	}
	if f.target.Latency != nil {
		flags += " --metric wall"
	}
	return fmt.Sprintf(" Next: hone list %s%s", symbol.ShellWord(nameAmong(f.target.Findings, f.Function)), flags)
}
