package fastpath

import (
	"cmp"
	"fmt"
	"go/constant"
	"go/types"
	"slices"

	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/compute"
)

// steps is how many calls deep the variables that a function reads are looked for.
const steps = 4

// smallDomain finds a function of so few values that a table could hold all of its results.
func smallDomain(pass *engine.Pass, n program.Node, site *count.Site) (claim engine.Claim, ok bool) {
	// Slower calls are worth a cache, which needs no bound on their inputs.
	const longestTable, lookup, slow, several = 256, 3, 100, 8
	call := n.Call()
	isAlphabet := library.Matches(call.Name, "strings.IndexByte", "strings.IndexRune", "strings.ContainsRune") && call.Arg(0).IsConstant() && len(constant.StringVal(call.Arg(0).Constant())) >= several
	// Other operands may be settings, or the table that it searches.
	varying := slices.DeleteFunc(slices.Clone(site.Operands), func(v count.Value) bool {
		return v.Measure != count.Number && compute.IsSteady(v) || v.Measure == count.Number && v.Size.Min == v.Size.Max
	})
	isOwn := call.Target().IsOwn() && !call.Target().Contains(n) && (program.IsPlain(n.Type()) || program.IsTuple(n.Type()))
	if len(varying) != 1 || site.Inputs.Examined == 0 || !isAlphabet && !isOwn {
		return claim, false
	}
	v, each := varying[0], compute.CostOf(pass, n)
	operand := compute.Operand(n, v.Position)
	isInteger := program.IsInteger(operand.Type())
	isByte, isRune := isInteger && pass.Model.SizeOf(operand.Type()) == 1, isASCIIRune(v, operand)
	isNarrow := isInteger && v.Size.Max-v.Size.Min < longestTable && v.Size.Max > v.Size.Min+several && v.Each() >= several && each.Nanoseconds < slow && len(site.Operands) == 1
	if !isByte && !isRune && !isNarrow || each.Nanoseconds < lookup || site.Contradicted > 0 {
		return claim, false
	}
	if !isAlphabet && (!n.LeavesNoTrace().IsYes() || readsVariables(call.Target()) || isLookup(call.Target())) {
		return claim, false
	}
	subject := "table for " + call.Name
	cause := fmt.Sprintf("%s takes %s, %s, and only %s varies", compute.Name(n), units.Duration(each.Nanoseconds), compute.Times(pass, site.Times, "time"), operand)
	switch {
	case isByte && len(site.Operands) == 1:
		claim = engine.Claim{Subject: subject, Cause: cause + ", which is one byte.", Advice: "Fill an array of all 256 results once, and look them up."}
	case isRune:
		claim, _ = onTheseInputs(pass, subject, fmt.Sprintf("%s. In %s of the calls that was ASCII.", cause, units.Percent(float64(v.ASCII)/float64(v.Size.N))),
			"Answer for ASCII first, with comparisons or from an array of 128 results. Keep this code for the rest.")
	default:
		claim, _ = onTheseInputs(pass, subject, fmt.Sprintf("%s, from %d to %d.", cause, v.Size.Min, v.Size.Max), "Fill an array with the results for that range once, and look them up. Keep this code for the rest.")
	}
	claim.Remedy = finding.Table
	setting := looseVariable(call.Target())
	for _, other := range site.Operands {
		if other.Position != v.Position {
			setting = compute.Operand(n, other.Position)
		}
	}
	if setting.Exists() {
		claim.Assumes = append(claim.Assumes, fmt.Sprintf("the array is filled again whenever %s changes", setting))
	}
	return claim, true
}

// looseVariable returns a package variable of the user's that a function reads, and that could change without an assignment to it.
func looseVariable(fn program.Func) (found program.Node) {
	for _, reached := range fn.Reach(steps) {
		found = cmp.Or(found, reached.All().First(func(n program.Node) bool {
			v := n.Variable()
			return fn.IsOwn() && v.Is(types.PackageVar) && v.Pkg().Path() == reached.File().Package().Path && (v.Exported() || !program.IsPlain(v.Type()))
		}))
	}
	return found
}

// readsVariables reports whether a function depends on a package variable that may change.
func readsVariables(fn program.Func) bool {
	return fn.Reach(steps).Any(func(reached program.Node) bool {
		return reached.All().Any(func(n program.Node) bool {
			return n.Variable().Is(types.PackageVar) && n.Variable().Uses().Any(func(use program.Node) bool {
				return (use.IsWritten() || use.Parent().IsWritten()) && use.Func().Name() != "init"
			})
		})
	})
}

// isLookup reports whether a function is so plain that its time can only be that of the call, or of a stall.
func isLookup(fn program.Func) bool {
	return len(fn.Body().Statements()) == 1 && !fn.HasLoop() && len(fn.All().Calls()) == 0 && !fn.All().Any(program.Node.IsMapUse) && fn.LastLine()-fn.FirstLine() <= 2
}
