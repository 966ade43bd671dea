// Package boxing explains values that are copied to the heap as they become interfaces.
package boxing

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/alloc"
)

// Rule is the kind boxing.
var Rule = engine.Rule{Kind: finding.Boxing, Needs: append([]attribute.Op{attribute.OpBox}, alloc.Making...), Run: run}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	if cost.Op != attribute.OpBox && alloc.Made(cost).Kind != finding.Boxing {
		return claim, false
	}
	claim.Cause = "A value is converted to an interface, which copies it to the heap."
	claim.Advice = "Use the concrete type or a type parameter instead of the interface, or pass a pointer that already exists."
	boxed := pass.Boxed(cost.Frame())
	if len(boxed) == 0 {
		// A joined string, a slice or a literal that is then boxed has one record for both.
		boxed, _ = cost.Escapes(program.ShapeConcat, program.ShapeConversion, program.ShapeMake, program.ShapeObject, program.ShapeAppend)
		boxed = slices.DeleteFunc(boxed, func(e program.Escape) bool { return strings.HasPrefix(e.Subject(), "&") })
	}
	if len(boxed) == 0 {
		return claim, true
	}
	if seen := slices.DeleteFunc(slices.Clone(boxed), func(e program.Escape) bool { return !mayHaveAllocated(pass, cost, e.Expr.Type()) }); len(seen) > 0 {
		boxed = seen
	}
	var names []string
	for _, e := range boxed {
		name := e.String()
		if e.Expr.TypeName() != "" {
			name = fmt.Sprintf("%s (%s)", e.Expr, e.Expr.TypeName())
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	chain := boxed[0].Chain()
	claim.Chain, claim.Evidence, claim.At = chain, alloc.Steps(cost, chain), boxed[0].Expr
	claim.Cause = fmt.Sprintf("%s %s a copy on the heap, because %s.", units.List(names, "and"),
		engine.Agree(len(names), "is converted to an interface. That needs", "are converted to interfaces. Each needs"), alloc.Because(chain))
	switch {
	case chain.End == program.EndFormatted:
		claim.Advice = "Build the text with strconv and append, which take concrete types."
	case chain.Via.Is("sync.(*Pool).Put") && program.IsSlice(boxed[0].Expr.Type()):
		claim.Advice = "Pool a pointer to the slice, and put back the same pointer that Get returned."
	case chain.Via.Is("sort.Slice", "sort.SliceStable", "sort.Sort"):
		claim.Advice = "Use slices.SortFunc or slices.SortStableFunc, which are generic."
	case chain.Via.Is("container/heap.Push"):
		claim.Advice = "Push pointers that already exist, or use a heap written for the concrete type."
	case chain.Via.Is("log/slog.Info", "log/slog.Debug", "log/slog.Warn", "log/slog.Error"):
		claim.Advice = "Use slog.LogAttrs with typed attributes such as slog.Int and slog.String."
	case chain.End == program.EndReturned && chain.Last.Func().ReturnsSeveralTypes():
		claim.Advice = fmt.Sprintf("%s returns several types. For the commonest values, return ones that were converted once; or return one struct that says which kind it holds.", chain.Name)
	case chain.End == program.EndReturned:
		claim.Advice = fmt.Sprintf("Have %s return the concrete type, if its callers allow; or, for the commonest values, return ones that were converted once.", chain.Name)
	}
	return claim, true
}

// mayHaveAllocated checks a type against the runtime functions that were seen to allocate. An integer under 256, for one, is boxed for free.
func mayHaveAllocated(pass *engine.Pass, cost *attribute.Cost, t types.Type) bool {
	var routine string
	switch {
	case program.IsString(t):
		routine = "runtime.convTstring"
	case program.IsSlice(t):
		routine = "runtime.convTslice"
	case program.Has(t, types.IsInteger|types.IsFloat):
		routine = fmt.Sprint("runtime.convT", 8*pass.Model.SizeOf(t))
	default:
		return true
	}
	return cost.Where(func(p attribute.Part) bool { return p.Routine == routine }).Allocs > 0
}
