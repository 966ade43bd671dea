// Package testsetup explains the setup that many tests of a package repeat.
package testsetup

import (
	"fmt"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// Rule is the kind repeated-setup, across tests.
var Rule = engine.Rule{Kind: finding.RepeatedSetup, Needs: []attribute.Op{attribute.OpTestSetup}, Run: run}

func run(pass *engine.Pass, cost *attribute.Cost) (engine.Claim, bool) {
	const mostCallers = 3
	setup, total := pass.Suite.Setups[cost.Callee], 0.0
	for _, ns := range setup.ByTest {
		total += ns
	}
	name := symbol.Brief(setup.Function)
	claim := engine.Claim{
		Subject: "the setup " + cost.Callee,
		Cause: fmt.Sprintf("At least %d tests call %s with the same arguments, and each pays for it again: about %s a test.",
			setup.Tests, name, units.Duration(total/float64(len(setup.ByTest)))),
		Advice:  "Do the slow part once, with sync.OnceValue or in TestMain, and share the result or give each test a copy.",
		Assumes: []string{"no test needs it fresh, or changes what the others would get"},
	}
	callers := attribute.Costliest(setup.ByCaller)
	if lasts := pass.Model.File(callers[0].File).On(callers[0].Line).CallOf(setup.Function).OutlivesItsTest(); lasts.IsNo() {
		claim.Advice = "Do the slow part once, in TestMain and without a test's t, and share the result or give each test a copy." +
			" As it stands, what it sets up would be undone when the first test ends."
		claim.Evidence = append(claim.Evidence, lasts.Witness)
	}
	for _, caller := range callers {
		if caller != cost.Site && len(claim.Evidence) < mostCallers {
			claim.Evidence = append(claim.Evidence, caller.Step("%s calls it", symbol.Brief(caller.Function)))
		}
	}
	return claim, true
}
