// Package serialtests finds the tests that wait one after another, and could wait together.
package serialtests

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/wait"
)

// Rule is the kind serial-tests.
var Rule = engine.Rule{Kind: finding.SerialTests, Needs: []attribute.Op{attribute.OpSerialWait}, Run: claimOn, Join: join}

const apart = "they share no file, port or other outside state, and none relies on another having run"

func testOf(pass *engine.Pass, cost *attribute.Cost) (run.Test, program.Func) {
	i := slices.IndexFunc(pass.Tests.Each, func(t run.Test) bool { return t.Name == cost.Callee })
	return pass.Tests.Each[i], cost.Code().FuncOn(cost.Line)
}

// fits asks whether a test could call t.Parallel.
func fits(test run.Test, fn program.Func) program.Answer {
	answer := fn.MayRunBesideOthers()
	if test.SetsProcess && !answer.IsNo() {
		return program.Answer{Truth: program.No, Witness: fn.Step("this test calls t.Setenv or t.Chdir")}
	}
	return answer
}

func claimOn(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	test, fn := testOf(pass, cost)
	if !fn.Exists() || !strings.HasPrefix(test.Name, "Test") {
		return claim, false
	}
	answer := fits(test, fn)
	if answer.IsNo() {
		return claim, false
	}
	var subtests []float64
	for _, t := range pass.Tests.Each {
		if rest, isBelow := strings.CutPrefix(t.Name, test.Name+"/"); isBelow && !strings.Contains(rest, "/") && pass.Suite.OnlyWaits(t) {
			subtests = append(subtests, float64(t.WallNS))
		}
	}
	if call, alone := fn.SubtestsStandAlone(); len(subtests) > 1 && call.Exists() && !alone.IsNo() {
		claim = together(pass, fmt.Sprintf("%d subtests of %s", len(subtests), test.Name), subtests)
		claim.Advice, claim.At, claim.IsMoved = "Call t.Parallel() first in the function that t.Run is given."+claim.Advice, call.Node, true
		claim.Assume(alone.And(answer), "the code below changes nothing that they share")
		return claim, true
	}
	claim.Subject = "the tests"
	claim.Assume(answer, "the code below changes nothing that the tests share")
	return claim, true
}

func join(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	const mostListed = 6
	if claim = story[0].Claim; claim.Subject != "" {
		var times []float64
		for _, c := range story {
			times = append(times, c.Blocked)
		}
		names, count := story.Names(func(c engine.Claimed) []string { return []string{c.Callee} })
		if count < 2 {
			return claim, false
		}
		claim = together(pass, names, times)
		claim.Advice = "Call t.Parallel() first in each of them." + claim.Advice
		for i, c := range story {
			if i < mostListed || i == len(story)-1 && i == mostListed {
				claim.Evidence = append(claim.Evidence, c.Step("%s takes %s", c.Callee, units.Duration(c.Blocked)))
			} else if i == mostListed {
				claim.Cause += " hone test --json lists the tests; these are the slowest."
			}
		}
		if i := slices.IndexFunc(story, func(c engine.Claimed) bool { return c.Claim.Assumes != nil }); i >= 0 {
			claim.Assumes, claim.Evidence = append(claim.Assumes, story[i].Claim.Assumes...), append(claim.Evidence, story[i].Claim.Evidence...)
		}
		claim.Evidence = append(claim.Evidence, leftOut(pass)...)
	}
	return claim, wait.Matters(pass, attribute.Delay{NS: claim.WaitNS})
}

// together words the gain from running some tests side by side.
func together(pass *engine.Pass, who string, times []float64) (claim engine.Claim) {
	for _, ns := range times {
		claim.WaitNS += ns
	}
	longest, atOnce := slices.Max(times), max(pass.Tests.AtOnce, 1)
	claim.Cause = fmt.Sprintf("%s run one after another, for %s in all, and mostly wait. Side by side they would take as long as the slowest, %s.",
		who, units.Duration(claim.WaitNS), units.Duration(longest))
	if atOnce < len(times) {
		claim.Advice = fmt.Sprintf(" go test runs only %d at a time here, so also give it -parallel %d.", atOnce, len(times))
	}
	claim.Assumes = []string{apart}
	return claim
}

// leftOut shows why the first few of the other tests that only wait have to stay as they are.
func leftOut(pass *engine.Pass) (steps []program.Step) {
	const most = 2
	for _, cost := range pass.Of(attribute.OpSerialWait) {
		if test, fn := testOf(pass, cost); fn.Exists() && len(steps) < most {
			if answer := fits(test, fn); answer.IsNo() {
				answer.Witness.Text = "another test must stay serial: " + answer.Witness.Text
				steps = append(steps, answer.Witness)
			}
		}
	}
	return slices.Compact(steps)
}
