package repeatedwork

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/compute"
)

// overlappingSums finds a loop that adds up a stretch of a list, most of which the last such loop added up too.
func overlappingSums(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	const long = 32
	for _, loop := range compute.LoopsAround(pass, line) {
		site, outer := pass.Counts.Of(loop.Node), loopOf(loop.Node)
		list, total := summed(loop)
		low, high := loop.Child(edge.ForStmt_Init).Values().At(0), loop.Child(edge.ForStmt_Cond).Y()
		if !list.Exists() || site.MeanPasses() < long || pass.ShareBeneath(attribute.ScopeOf(loop.Node)) < compute.Worth {
			continue
		}
		step := outer.Counter()
		isWindow := step.Exists() && !outer.IsBenchmark() && outer.Keeps(list) && (low.IsZero() || movesByOne(low, step, outer)) && movesByOne(high, step, outer) &&
			!loop.SeesNoChangeBy(outer.Reach(steps), true).IsNo()
		isHead := !outer.Exists() && list.IsField() && list.Root().Is(types.RecvVar) && low.IsZero() && high.Variable().Is(types.ParamVar) && site.Each.Min < site.Each.Max
		claim = engine.Claim{Subject: fmt.Sprint("sums of ", list, " ", line.File, ":", loop.FirstLine()), At: loop.Node, IsMoved: true, Region: loop.Node, Removes: engine.Everything}
		switch amount := units.Count(site.MeanPasses(), "element"); {
		case isWindow:
			claim.Cause = fmt.Sprintf("This loop adds up %s of %s on average, and nearly all of them are those of the time before.", amount, list)
			claim.Advice = "Keep the sum from one pass of the outer loop to the next: add what comes in, and take away what goes out."
		case isHead:
			claim.Cause = fmt.Sprintf("Each call adds up %s from its start again: %s on average.", list, amount)
			claim.Advice = "Keep running totals beside it: in a slice if the elements seldom change, or else in a Fenwick tree."
			claim.Assumes = []string{"one receiver serves many calls"}
		default:
			continue
		}
		if program.Has(total.Type(), types.IsFloat) {
			claim.Assumes = append(claim.Assumes, "the sum may round differently")
		}
		return claim, true
	}
	return claim, false
}

// summed returns the list of a loop that is only "total += list[i]", perhaps with a conversion or a field.
func summed(loop program.Loop) (list, total program.Node) {
	only := loop.Body().Statements().At(0)
	term := only.Values().At(0)
	for term.Converted().Exists() || term.IsField() {
		if term.IsField() {
			term = term.X()
		} else {
			term = term.Converted()
		}
	}
	total = only.Targets().At(0)
	if len(loop.Body().Statements()) != 1 || only.Op() != token.ADD_ASSIGN || !program.Is[*ast.Ident](total) || !program.Has(total.Type(), types.IsNumeric) ||
		!program.Is[*ast.IndexExpr](term) || !loop.IsElement(term) || loop.Child(edge.ForStmt_Post).Op() != token.INC {
		return list, total
	}
	return term.X(), total
}

// movesByOne reports whether a bound is a loop's counter, give or take something that the loop does not change.
func movesByOne(bound program.Node, counter program.Variable, loop program.Loop) bool {
	return bound.Variable() == counter || bound.HasOp(token.ADD, token.SUB) && movesByOne(bound.X(), counter, loop) && !counter.IsIn(bound.Y()) && loop.Keeps(bound.Y())
}
