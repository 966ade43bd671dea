// Package stringbuild explains the joining of strings.
package stringbuild

import (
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

// Rule is the kind string-build.
var Rule = engine.Rule{Kind: finding.StringBuild, Needs: []attribute.Op{attribute.OpConcat}, Run: run}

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
	loop, isInFront := target.GrowsIn(), statement.Added() == nil
	if claim.Subject = engine.About("adding to", target); isInFront {
		claim.Subject = engine.About("putting before", target)
	}
	if !loop.Exists() {
		claim.Cause = fmt.Sprintf("Adding to %s copies all of it into a new string%s.", target, upTo)
		if claim.Advice = "Join all the parts in one expression."; !v.IsPrivate() && !isInFront {
			claim.Advice = "If the same string is added to many times, keep it as a []byte, and append to that. Otherwise join all the parts in one expression."
		}
		return claim, true
	}
	claim.Cause = fmt.Sprintf("Each pass of the loop copies all of %s into a new, longer string%s.", target, upTo)
	claim.Advice = fmt.Sprintf("Write the pieces to a strings.Builder, and set %s once, after the loop.", target)
	var front, rewrite, other program.Node
	// An outer loop or a closure may come between two passes too.
	outermost := slices.Concat([]program.Loop{loop}, v.LoopsAround(join))
	for _, use := range join.Top().All().Where(func(n program.Node) bool {
		return target.IsSame(n) && n != v.Definition() && (loop.Contains(n) || n.IsWritten() && (n.Func() != join.Func() || outermost[len(outermost)-1].Contains(n) && !n.Statement().Values().At(0).IsConstant()))
	}) {
		switch at := use.Statement(); {
		case !use.IsWritten():
			if at.Added() == nil || !at.Targets()[0].IsSame(target) || at.Added().Any(func(added program.Node) bool { return added.Contains(use) }) {
				other = use
			}
		case at.Added() != nil:
		case isAmongOperands(target, at.Values().At(0).Unparen()):
			front = at
		case at.Values().At(0).IsConstant():
			other = use
		default:
			rewrite = at
		}
	}
	switch {
	case isInFront, front.Exists():
		if isInFront {
			claim.Cause += " The new text goes in front."
		} else {
			claim.Cause += fmt.Sprintf(" Line %d puts text in front.", front.FirstLine())
		}
		claim.Advice = "Gather the pieces in a slice, and join them once after the loop, in the order in which they should stand."
	case rewrite.Exists():
		claim.Advice = fmt.Sprintf("The loop also rewrites %s, at line %d. Keep it as a []byte, append to that, and make the same change there.", target, rewrite.FirstLine())
	case other.Exists():
		claim.Advice = fmt.Sprintf("Write the pieces to a strings.Builder. Where the loop reads %s, use its String, which makes no copy; where it starts again, Reset.", target)
	}
	if !v.IsPrivate() {
		claim.Assumes = []string{fmt.Sprintf("nothing else looks at %s while the loop runs", target)}
	}
	return claim, true
}

func isAmongOperands(target, sum program.Node) bool {
	return sum.Op() == token.ADD && slices.ContainsFunc([]program.Node{sum.X(), sum.Y()}, func(operand program.Node) bool {
		return operand.IsSame(target) || isAmongOperands(target, operand)
	})
}
