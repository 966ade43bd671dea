// Package stride finds inner loops that walk down a column of a table that is stored by rows.
package stride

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
)

// Rule is the kind memory-stride.
var Rule = engine.Rule{Kind: finding.MemoryStride, Above: above}

const (
	cacheLine = 64
	// cacheBytes is about what one core's own caches hold, and fewestRows how many lines they would keep whatever their addresses.
	cacheBytes, fewestRows = 1 << 20, 64
	// A pass of fewer nanoseconds than quickPass has not waited for memory, and one of more than slowPass mostly does something else.
	quickPass, slowPass = 1, 150
	leastShare          = 0.03
)

func above(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	if line.Share < leastShare {
		return claim, false
	}
	file := pass.Model.File(line.File)
	loop := file.Covering(line.Line).Where(func(n program.Node) bool { return n.Loop().Exists() && n.Func() == file.FuncOn(line.Line) }).Last().Loop()
	s, found := loop.Stride()
	if !found {
		return claim, false
	}
	rows, rowBytes := passes(pass, loop), columns(pass, s)*float64(s.ColumnBytes)
	if rows < fewestRows || rowBytes < cacheLine || rows*rowBytes < cacheBytes {
		return claim, false
	}
	// The wait may show on any line of the loop, but not in the other functions that it calls.
	scope, accessor := attribute.ScopeOf(loop.Node), s.At.Call().Callee
	all := pass.ShareBeneath(scope)
	scope.Only, scope.Through = engine.IsComputation, func(callee string) bool {
		return callee == "" || accessor != nil && strings.HasSuffix(callee, "."+accessor.Name())
	}
	own := pass.ShareBeneath(scope)
	claim = engine.Claim{At: s.At, IsMoved: true, Region: loop.Node, Through: scope.Through}
	claim.Subject = engine.About("rows of "+s.Table.String()+" in "+line.Function+" by", s.Column.Definition())
	claim.Cause = fmt.Sprintf("Each pass of the inner loop goes to another row of %s, so it loads a whole cache line for one element. It crosses %s of %s, %s in all, which is too much for a core's own cache.",
		s.Table, units.Count(rows, "row"), units.Bytes(rowBytes), units.Bytes(rows*rowBytes))
	if times := pass.Counts.PerOperation(pass.Counts.Of(loop.Node).Passes); times > 0 {
		each := own * pass.Total.CPU / times
		if claim.Cause += fmt.Sprintf(" A pass takes %s.", units.Duration(each)); each < quickPass || each > slowPass {
			return claim, false
		}
	}
	advise(&claim, loop, s)
	return claim, own >= leastShare && own >= all/2
}

func advise(claim *engine.Claim, loop program.Loop, s program.Stride) {
	claim.Evidence = []program.Step{loop.Step("the inner loop picks the row")}
	claim.Assumes = []string{"the passes may be made in another order"}
	switch column := s.Column.Name(); {
	case !s.Outer.Exists():
		claim.Evidence = append(claim.Evidence, s.Column.Definition().Step("each call has one column, %s", column))
		claim.Advice = fmt.Sprintf("Handle all columns in one walk along the rows, or store %s by columns.", s.Table)
		return
	case s.IsTransposed:
		claim.Advice = "The loop walks along the rows of other data, so exchanging the loops would only move the cost. Work in tiles of about 16 by 16."
	default:
		claim.Advice = fmt.Sprintf("Exchange the loops, so that %s changes fastest. Where each column has a result of its own, keep those in a slice. Or store %s by columns.", column, s.Table)
	}
	claim.Evidence = append(claim.Evidence, s.Outer.Step("the loop over %s picks the column", s.Column.Name()))
}

// passes is how many a loop makes each time: as counted, else as the code fixes it, else 0.
func passes(pass *engine.Pass, loop program.Loop) float64 {
	if site := pass.Counts.Of(loop.Node); site.Exists() {
		return site.MeanPasses()
	}
	count, known := loop.Passes()
	high, _ := count.High.Int()
	if array, ok := count.Over.Type().Underlying().(*types.Array); ok {
		high = array.Len()
	}
	if !known.IsYes() || count.Low.Exists() {
		return 0
	}
	return float64(high)
}

// columns is how many are walked.
func columns(pass *engine.Pass, s program.Stride) float64 {
	if s.Outer.Exists() {
		return passes(pass, s.Outer)
	}
	fn := s.Column.Owner()
	seen := pass.Counts.Of(fn.Node).Operand(slices.Index(fn.Params(), s.Column.Definition()))
	return min(float64(seen.Size.Max-seen.Size.Min+1), float64(seen.Distinct))
}
