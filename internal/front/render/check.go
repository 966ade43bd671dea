package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/check"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// How one part of a check came out.
const (
	checkPassed  = "ok"
	checkFailed  = "FAIL"
	checkNoted   = "note"
	checkSkipped = "-"
)

// checkRow sums up one part of a check.
type checkRow struct{ outcome, part, text string }

func countOf(n int, noun string) string { return units.Count(float64(n), noun) }

func checkRows(r *check.Report) []checkRow {
	tests := checkRow{checkPassed, "Tests", fmt.Sprint(r.Tests, " passed")}
	switch {
	case len(r.Unbuilt) > 0:
		tests.outcome, tests.text = checkFailed, countOf(len(r.Unbuilt), "package")+" did not build"
	case len(r.FailedTests) > 0:
		tests.outcome, tests.text = checkFailed, fmt.Sprint(len(r.FailedTests), " failed: ", clip(strings.Join(r.FailedTests, ", "), 70))
	case r.Tests == 0:
		tests.outcome, tests.text = checkSkipped, "none ran"
	}
	seenIn := " in " + countOf(r.Tests, "test") + " and " + countOf(r.ParallelBenchmarks, "parallel benchmark")
	races := checkRow{checkPassed, "Races", "no race observed" + seenIn}
	if !r.RaceDetector {
		races.outcome, races.text = checkSkipped, "not looked for: the race detector cannot run here"
	} else if len(r.Races) > 0 {
		races.outcome, races.text = checkFailed, countOf(len(r.Races), "race")+seenIn
	}
	coverage, hot := checkRow{checkSkipped, "Coverage", "not measured"}, checkRow{checkSkipped, "Hot lines", "not checked"}
	if r.Coverage != nil {
		coverage.outcome, coverage.text = checkPassed, fmt.Sprintf("%.1f%% of %s", 100**r.Coverage, countOf(r.Statements, "statement"))
		hot.text = "not checked: measure this code first, with hone bench or hone run"
	}
	switch {
	case r.HotRun == nil:
	case r.HotLines == 0:
		hot.text = *r.HotRun + " has none in this code"
	case len(r.HotUntested) > 0:
		hot.outcome, hot.text = checkNoted, fmt.Sprintf("no test reaches %d of the %d in %s", len(r.HotUntested), r.HotLines, *r.HotRun)
	default:
		hot.outcome, hot.text = checkPassed, fmt.Sprintf("tests reach all %d in %s", r.HotLines, *r.HotRun)
	}
	rows := []checkRow{tests, races, coverage, hot}
	if r.Results != nil {
		rows = append(rows, resultsRow(r.Results))
	}
	if c := r.Comparison; c != nil {
		speed := checkRow{checkPassed, "Speed", fmt.Sprintf("no regression proved beyond %s against %s", units.Percent(c.Threshold), c.Labels[0])}
		if len(r.Regressions) > 0 {
			speed.outcome, speed.text = checkFailed, fmt.Sprintf("%s beyond %s against %s", countOf(len(r.Regressions), "regression"), units.Percent(c.Threshold), c.Labels[0])
		} else if c.Verdict == compare.Inconclusive {
			speed.outcome, speed.text = checkNoted, speed.text+", but some results are inconclusive"
		}
		rows = append(rows, speed)
	} else if r.NotCompared != "" {
		rows = append(rows, checkRow{checkNoted, "Speed", r.NotCompared})
	}
	return rows
}

// failuresWorthTelling leaves out the tests that failed only because of a race or of a subtest.
func failuresWorthTelling(r *check.Report) []check.Failure {
	return slices.DeleteFunc(slices.Clone(r.Failures), func(f check.Failure) bool {
		isParent := slices.ContainsFunc(r.FailedTests, func(name string) bool { return strings.HasPrefix(name, f.Test+"/") })
		return f.Output == "" && (isParent || len(r.Races) > 0)
	})
}

func failureTitle(f check.Failure) string {
	if f.Test == "" {
		return f.Package + " failed outside any test"
	}
	return strings.TrimSuffix(f.Test+" failed in "+f.Package+", "+f.Note, ", ")
}

// failureText keeps the start, which has the complaint or the panic.
func failureText(f check.Failure) string {
	const mostLines = 40
	lines := strings.Split(f.Output, "\n")
	if len(lines) > mostLines {
		lines = append(lines[:mostLines], fmt.Sprintf("… and %d more lines", len(lines)-mostLines))
	}
	return strings.Join(lines, "\n")
}

func placeText(at check.Place) string {
	if at.File == "" {
		return "(the race detector lost this stack)"
	}
	return fmt.Sprintf("%s:%d", at.File, at.Line)
}

func accessText(a check.Access) string {
	switch {
	case a.Started:
		return a.Operation + " in " + symbol.Brief(a.Inside) + ", on a goroutine started here"
	case a.Inside != "":
		return a.Operation + " inside " + symbol.Brief(a.Inside)
	}
	return a.Operation
}

func hotText(line check.HotLine) string {
	if finding.Value(line.CPUShare) < 0.01 {
		return fmt.Sprintf("%s in %s", line.Kind, line.Target)
	}
	return fmt.Sprintf("%s of CPU in %s", units.Percent(*line.CPUShare), line.Target)
}

const hotUntestedTitle = "Hot lines that no test reaches, so they are not safe to optimise"

// Check writes what is wrong, and then a line for each part of the check.
func (p *Printer) Check(r *check.Report) {
	for _, f := range failuresWorthTelling(r) {
		p.Line("%s", p.bad(failureTitle(f)))
		p.indented(failureText(f))
		p.Line("")
	}
	for _, race := range r.Races {
		p.Line("%s, seen in %s", p.bad("Data race"), clip(units.List(race.Tests, "and"), 80))
		var rows [][]styled
		for _, a := range []check.Access{race.Access, race.Other} {
			rows = append(rows, []styled{p.place(placeText(a.Place)), plain(clip(a.Source, 50)), p.dim(accessText(a))})
		}
		p.table("    ", "lll", rows)
		p.Line("")
	}
	if len(r.HotUntested) > 0 {
		p.Line("%s", p.caution(hotUntestedTitle))
		var rows [][]styled
		for _, line := range r.HotUntested {
			rows = append(rows, []styled{p.place(placeText(line.Place)), plain(clip(line.Source, 50)), p.dim(hotText(line))})
		}
		p.table("    ", "lll", rows)
		p.Line("")
	}
	if r.Results != nil {
		p.results(r.Results)
	}
	if r.Comparison != nil {
		p.Comparison(r.Comparison)
		p.Line("")
	}
	styles := map[string]func(string) styled{checkPassed: p.good, checkFailed: p.bad, checkNoted: p.caution}
	var rows [][]styled
	for _, row := range checkRows(r) {
		style := styles[row.outcome]
		if style == nil {
			style = p.dim
		}
		rows = append(rows, []styled{style(row.outcome), p.bold(row.part), plain(row.text)})
	}
	p.table("", "lll", rows)
}

func checkVerdict(r *check.Report) string {
	if r.OK {
		return "hone check passed"
	}
	return "hone check failed"
}
