// Package variablesize explains a make that allocates although nothing escapes.
package variablesize

import (
	"fmt"
	"math/bits"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/rules/alloc"
)

// Rule is the kind variable-size.
var Rule = engine.Rule{Kind: finding.VariableSize, Needs: alloc.Making, Run: run}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	if alloc.Made(cost).Kind != finding.VariableSize {
		return claim, false
	}
	made := cost.Nodes().CallOf("make")
	size, largest, element := made.Args().Last(), cost.Largest(), pass.Model.ElemSize(made.Type())
	// It may be returned and still not escape, where its function is inlined.
	const letCallers = "The function returns it, so let its callers pass in one that they reuse." + engine.WhenReusing
	isReturned, stays := made.Flow().Stays().IsNo(), "does not escape"
	if isReturned {
		stays += " from the caller that its function is inlined into"
	}
	if claim.At = made.Node; cost.Op == attribute.OpMakeMap {
		claim.Cause = fmt.Sprintf("The map %s, but only a map of up to 8 entries fits on the stack, and this one is sized for %s.", stays, size)
		if claim.Advice = "Keep one map and clear it between uses, if no two uses overlap."; isReturned {
			claim.Advice = letCallers
		}
		return claim, true
	}
	claim.Cause = fmt.Sprintf("The slice %s, but its size, %s, is not known when compiling. Above %d bytes such a slice goes on the heap.", stays, size, alloc.StackBuffer)
	claim.Advice = "Keep one buffer and reuse it between calls, if no two overlap."
	if isReturned {
		claim.Advice = letCallers
	}
	if largest > 0 {
		claim.Cause += fmt.Sprintf(" The largest seen took %s.", units.Bytes(float64(largest)))
	}
	if largest == 0 || largest > alloc.LargestAdvisedBuffer || element == 0 {
		return claim, true
	}
	capacity := 1 << bits.Len64(uint64(max(largest/element, 1)-1))
	claim.Advice = fmt.Sprintf("Start from a constant capacity, make(%s, 0, %d), which stays on the stack, and allocate only when %s is larger.", made.Arg(0), capacity, size)
	if made.IsFallback() {
		claim.Cause += " This is the branch for sizes that the existing buffer has no room for."
		claim.Advice = fmt.Sprintf("If such sizes are common, give that buffer room for %d.", capacity)
	}
	return claim, true
}
