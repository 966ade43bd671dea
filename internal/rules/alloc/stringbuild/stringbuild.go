// Package stringbuild explains the joining of strings.
package stringbuild

import (
	_ "embed"
	"fmt"
	"go/token"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/alloc"
)

//go:embed lesson.txt
var lesson string

// Rule is the kind string-build.
var Rule = engine.Rule{Kind: finding.StringBuild, Lesson: lesson, Needs: []attribute.Op{attribute.OpConcat}, Run: run}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	join := cost.Nodes().First(program.Node.IsConcatenation)
	claim.At, claim.Cause = join, "Joining strings copies them into a new one."
	claim.Advice = "Write the parts one after another to where they are going, or append them to a buffer that is reused." + engine.WhenReusing
	statement := join.Statement()
	target := statement.Targets().At(0)
	if len(statement.Targets()) != 1 || join != statement && (join.Parent() != statement || !isAmongOperands(target, join)) {
		alloc.ExplainCopy(pass, cost, &claim, "The joined string", program.ShapeConcat)
		return claim, true
	}
	upTo, v := "", target.Variable()
	if cost.Largest() > 0 {
		upTo = ", of up to " + units.Bytes(float64(cost.Largest()))
	}
	claim.Subject = engine.About("adding to", target)
	loops := v.LoopsAround(join)
	if len(loops) == 0 {
		claim.Cause = fmt.Sprintf("Adding to %s copies all of it into a new string%s.", target, upTo)
		claim.Advice = "Join all the parts in one expression."
		return claim, true
	}
	claim.Cause = fmt.Sprintf("Each pass of the loop copies all of %s into a new, longer string%s.", target, upTo)
	claim.Advice = fmt.Sprintf("Write the pieces to a strings.Builder, and set %s once, after the loop.", target)
	putsInFront := func(use program.Node) bool {
		value := use.Statement().Values().At(0)
		return use.IsWritten() && use.Statement().Added() == nil && isAmongOperands(target, value)
	}
	if statement.Added() == nil || v.UsesIn(loops[0].Node).Any(putsInFront) {
		claim.Cause += " The new text goes in front."
		claim.Advice = "Gather the pieces in a slice, and join them once after the loop, in the order in which they should stand."
	} else if !v.IsPrivate() {
		claim.Assumes = []string{fmt.Sprintf("nothing else looks at %s while the loop runs", target)}
	}
	return claim, true
}

func isAmongOperands(target, sum program.Node) bool {
	return sum.Op() == token.ADD && slices.ContainsFunc([]program.Node{sum.X(), sum.Y()}, func(operand program.Node) bool {
		return operand.IsSame(target) || isAmongOperands(target, operand)
	})
}
