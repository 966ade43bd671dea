// Package escape explains values that outlive their frames, or that the compiler cannot show not to.
package escape

import (
	"fmt"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/alloc"
)

// Rule is the kind escape.
var Rule = engine.Rule{Kind: finding.Escape, Needs: append([]attribute.Op{attribute.OpMoveSlice}, alloc.Making...), Run: run}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	if cost.Op == attribute.OpMoveSlice {
		return engine.Claim{
			Cause:  "A slice that append built on the stack is copied to the heap here, as it leaves the function.",
			Advice: "Let the caller pass in a slice to append to, and reuse that between calls." + engine.WhenReusing,
		}, true
	}
	o := alloc.Made(cost)
	if o.Kind != finding.Escape {
		return claim, false
	} else if o.At == nil {
		return engine.Claim{Cause: "A value is put on the heap here. " + alloc.WithoutReason(cost), Advice: "Make it once and reuse it." + engine.WhenReusing}, true
	}
	name, chain := o.String(), o.Chain
	switch {
	case cost.Callee != "":
		name = "What " + symbol.Brief(cost.Callee) + " makes"
	case o.Shape == program.ShapeVariable:
		name = "The variable " + name
	case o.Shape == program.ShapeArguments:
		name = "The slice of variadic arguments"
	}
	cause := fmt.Sprintf("%s moves to the heap because %s.", name, alloc.Because(chain))
	if chain.InStruct && chain.End != program.EndReturned && chain.Via.Exists() && cost.Callee == "" {
		cause += " The compiler does not tell a struct's fields apart, so the last steps may be about another field."
	}
	if o.Shape == program.ShapeVariable && cost.Callee == "" && chain.Branch.Exists() && chain.End.IsAssumed() &&
		!slices.ContainsFunc(chain.Ways, func(way program.Use) bool { return !chain.Branch.Contains(way.From) }) {
		if onlyRead := o.Flow().Within(chain.Branch).Avoids(program.Kept | program.Changed); !onlyRead.IsNo() && program.IsCopyable(o.Expr.Type()) {
			claim = o.Claim(pass, cost, cause, fmt.Sprintf("It escapes in a branch, at line %d, but is allocated whether or not that runs. Copy it there, and use the copy.", chain.Branch.FirstLine()))
			claim.Assume(onlyRead, "the branch only reads it")
			return claim, true
		}
	}
	return o.Claim(pass, cost, cause, advise(cost, o)), true
}

func advise(cost *attribute.Cost, o alloc.Object) string {
	end, isSlice := o.Chain.End, cost.Op == attribute.OpMakeSlice || o.Shape == program.ShapeMake
	switch size := cost.Nodes().CallOf("make").Args().Last(); {
	case library.Alternative(cost.Callee) != "" && (end != program.EndInterfaceCall || library.Of(cost.Callee).Has(library.Resets)):
		return alloc.Alternative(cost)
	case cost.Callee != "" && end.OutlivesCall():
		return fmt.Sprintf("It has to outlive the call, so call %s less often, or share one result where that is safe.", symbol.Brief(cost.Callee))
	case cost.Op == attribute.OpMakeMap && end.OutlivesCall():
		return "It has to outlive the call. Make it only once it is needed; or, if it holds only a few entries, use a slice."
	case isSlice && cost.Nodes().CallOf("make").IsFallback() && end == program.EndReturned:
		return "This is the branch for sizes that the existing buffer has no room for. If they are common, give that buffer more room."
	case isSlice && end == program.EndReturned && !o.Chain.InStruct:
		return fmt.Sprintf("Let the caller of %s pass in a slice to append to, and reuse that between calls.", o.Chain.Name) + engine.WhenReusing
	case isSlice && end.IsStore():
		return "If an earlier slice is no longer in use, reuse its capacity; otherwise cut these from one larger allocation."
	case cost.Op == attribute.OpMakeSlice && cost.Callee == "" && cost.Largest() > alloc.StackBuffer && size.Exists() && !size.IsConstant() &&
		(end == program.EndInterfaceCall || end == program.EndFuncValue || end == program.EndFormatted):
		return alloc.Remedy(o.Chain) + " Its size is not constant, so it would also need a fixed buffer to stay on the stack."
	}
	return alloc.Remedy(o.Chain)
}
