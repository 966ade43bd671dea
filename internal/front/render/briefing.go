package render

import (
	"cmp"
	"slices"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
)

// briefing chooses what goes into a Brief.
type briefing struct {
	report *finding.Report
	tests  []finding.Test
	// targets have all of the findings that the text would show.
	targets []BriefTarget
	// shown is how many of those each target keeps, or -1 if it is left out.
	shown []int
}

// NewBrief gives each target its first finding, then each its second, for as long as there is room.
// Benchmarks of one function share most findings, so what would only repeat one waits until all others are in.
func NewBrief(report *finding.Report, limit int) *Brief {
	const alwaysShown = 4
	b := &briefing{report: report, tests: briefTests(report.Tests), shown: slices.Repeat([]int{-1}, len(report.Targets))}
	rounds := 1
	for i, worded := range wordEach(report, limit) {
		b.targets = append(b.targets, briefTarget(report.Targets[i], worded))
		rounds = max(rounds, len(b.targets[i].Findings))
	}
	order, told := b.byNews(), map[string]bool{}
	for _, onlyNews := range []bool{true, false} {
		for round := range rounds {
			for place, i := range order {
				t, isNews := b.targets[i], false
				if round < len(t.Findings) {
					isNews = !told[t.Findings[round].identity()]
				} else if round > 0 {
					continue
				}
				if !onlyNews || isNews || round == 0 && (place < alwaysShown || t.hasFailed()) {
					b.extend(i, min(round+1, len(t.Findings)), told)
				}
			}
		}
	}
	return b.assemble()
}

func (f BriefFinding) identity() string { return f.File + " " + f.Key }

func (t BriefTarget) hasFailed() bool {
	return t.Status == run.StatusFailed || t.Status == run.StatusTimedOut
}

// extend shows more of a target, if that fits.
func (b *briefing) extend(target, findings int, told map[string]bool) {
	before := b.shown[target]
	if findings <= before {
		return
	}
	if b.shown[target] = findings; sizeOf(b.assemble()) > briefBytes {
		b.shown[target] = before
		return
	}
	for _, f := range b.targets[target].Findings[:findings] {
		told[f.identity()] = true
	}
}

// byNews orders the targets that could fit: failures, then a first finding that no earlier target has, then the rest.
// Among packages of tests, the slower comes first.
func (b *briefing) byNews() (order []int) {
	const mostThatFit = 30
	told, tiers := map[string]bool{}, make([]int, len(b.targets))
	for i, t := range b.targets {
		switch order = append(order, i); {
		case t.hasFailed():
		case len(t.Findings) == 0:
			tiers[i] = 3
		case told[t.Findings[0].identity()]:
			tiers[i] = 2
		default:
			tiers[i], told[t.Findings[0].identity()] = 1, true
		}
	}
	elapsed := func(i int) float64 { return finding.Value(b.targets[i].Measured[run.UnitReal]) }
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Or(tiers[x]-tiers[y], cmp.Compare(elapsed(y), elapsed(x))) })
	return order[:min(len(order), mostThatFit)]
}

func (b *briefing) assemble() *Brief {
	const mostNamed = 12
	r, told := b.report, map[string]bool{}
	brief := &Brief{
		Run: r.Run, Incomplete: r.Incomplete, Targets: []BriefTarget{}, Warnings: fewWords(r.Warnings), Suite: r.Suite, Tests: b.tests, TestsLeft: len(r.Tests) - len(b.tests),
	}
	for i, t := range b.targets {
		t.Findings = slices.Clone(t.Findings[:max(b.shown[i], 0)])
		for j := range t.Findings {
			f := &t.Findings[j]
			if f.IsRepeated = told[f.identity()]; f.IsRepeated {
				f.Function, f.Source, f.Cause, f.Advice = "", "", "", ""
			}
			told[f.identity()] = true
		}
		t.FindingsLeft = len(t.whole.Findings) - len(t.Findings)
		if brief.FindingsLeft += t.FindingsLeft; b.shown[i] >= 0 {
			brief.Targets = append(brief.Targets, t)
		} else if brief.TargetsLeft++; brief.TargetsLeft <= mostNamed {
			brief.OtherTargets = append(brief.OtherTargets, clipBytes(t.Name, 80))
		}
	}
	return brief
}
