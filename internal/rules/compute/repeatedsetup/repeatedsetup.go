// Package repeatedsetup finds constant work that is done again on every call.
package repeatedsetup

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
)

// Rule is the kind repeated-setup.
var Rule = engine.Rule{Kind: finding.RepeatedSetup, Needs: []attribute.Op{attribute.OpSetup}, Run: run}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	setup, _ := library.SetupOf(cost.Callee)
	call, once := cost.Call(), setup.Instead+", into a package-level variable."
	inputs := append(call.Args(), call.Receiver())
	if setup.Within != "" {
		// A replacer is built on its first use, which may be far from where it was made.
		inputs = program.Nodes{cmp.Or(call.Receiver(), call.Arg(0))}
	}
	if call.Callee == nil || setup.Within != "" && call.Receiver().Exists() && !cmp.Or(call.Receiver().Declaration().Value, call.Receiver()).Call().Is("strings.NewReplacer") {
		claim.Cause = fmt.Sprintf("The %s is %s each time that %s runs here. hone cannot see whether it is always the same.", setup.Input, setup.Done, symbol.Brief(cost.Callee))
		claim.Advice, claim.Assumes = once, []string{"it is"}
		return claim, true
	}
	claim.At, claim.Advice = call.Node, once
	claim.Cause = fmt.Sprintf("The %s is constant, but it is %s on every call.", setup.Input, setup.Done)
	same, result := program.Each(inputs, program.Node.IsInvariant), program.Flow{}
	if setup.Within == "" && !program.IsPlain(call.Callee.Signature().Results().At(0).Type()) {
		result = call.DeepFlow()
	}
	switch unchanged := result.Onward().Avoids(program.Changed | program.Appended); {
	case same.IsNo():
		claim.Cause = fmt.Sprintf("The %s is %s on every call. It comes from %s, which is not a constant.", setup.Input, setup.Done, same.Witness.Text)
		claim.Advice = "If the same few values come up again and again, keep the results in a map, or have the caller pass one in."
		if program.Each(call.Args(), program.Node.IsInvariant).IsYes() {
			claim.Advice = "Calls cannot share it as it is. Pass what differs between them as data, when it is used."
		}
	case unchanged.IsNo() && isOnlyConfigured(result):
		claim.Advice = setup.Instead + ", into a package-level variable, and make the call that configures it there too."
		claim.Evidence = []program.Step{unchanged.Witness}
		return claim, true
	case unchanged.IsNo():
		claim.Cause = fmt.Sprintf("The %s is %s on every call. The result is then changed, so calls cannot share it.", setup.Input, setup.Done)
		claim.Advice, claim.Evidence = "Build the value directly, or from a deep copy of one that is kept.", []program.Step{unchanged.Witness}
	default:
		if !same.IsYes() {
			claim.Cause = fmt.Sprintf("The %s comes from the package-level variable %s, but it is %s on every call.", setup.Input, same.Witness.Text, setup.Done)
			claim.Assumes = []string{same.Witness.Text + " never changes"}
		}
		if library.Of(cost.Callee).Has(library.Waits) {
			claim.Assumes = append(claim.Assumes, "the files do not change while the program runs")
		}
		claim.Assume(result.Stays(), "whatever gets the result does not change it")
		return claim, true
	}
	// Moving it out would be wrong, so it is no finding of this kind.
	if claim.Kind = finding.LibraryAlloc; pass.Heap != nil && cost.Allocs == 0 {
		claim.Kind = finding.HotSpot
	}
	return claim, true
}

// isOnlyConfigured reports whether all that changes a pattern is a setting that takes no argument, and is always made.
func isOnlyConfigured(result program.Flow) bool {
	return !slices.ContainsFunc(result.Onward().Uses, func(use program.Use) bool {
		call := use.At.Statement().Child(edge.ExprStmt_X).Call()
		return use.Event&(program.Changed|program.Appended) != 0 && (!call.Is("regexp.(*Regexp).Longest") || !call.Statement().Sibling(-1).Targets().Any(call.Receiver().IsSame))
	})
}
