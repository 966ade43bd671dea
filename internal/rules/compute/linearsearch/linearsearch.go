// Package linearsearch finds long collections that are walked to find one element.
package linearsearch

import (
	"fmt"
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/compute"
)

// Rule is the kind linear-search.
var Rule = engine.Rule{Kind: finding.LinearSearch, Above: compute.First(search, scan, byteSearch), Join: compute.IfWorthIt}

func search(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	s, ok := compute.SearchAt(pass, line)
	if !ok {
		return claim, false
	}
	claim = s.Claim()
	claim.Cause = howOften(pass, s.Site.Times) + s.Walk() + "."
	if !s.IsRepeated && !s.IsOrdering {
		claim.Assumes = []string{"the collection is searched far more often than it is built"}
	} else if s.IsOrdering {
		claim.Assumes = []string{"they always are"}
	}
	if s.IsOrdering && s.IsNarrowed {
		claim.Assumes = append(claim.Assumes, "those that pass all of the tests stand together, as for ranges that do not overlap")
	}
	return claim, true
}

func scan(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	claim, _, ok = compute.ScanAt(pass, line)
	claim.Cause = howOften(pass, pass.Counts.Of(claim.At).Times) + claim.Cause
	return claim, ok
}

func howOften(pass *engine.Pass, searches int64) string {
	if pass.Counts.PerOperation(searches) == 1 {
		return "To find one, "
	}
	return "In each of " + compute.Times(pass, searches, "search") + ", "
}

// byteSearch finds a loop that looks for one byte in a long text.
func byteSearch(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	const long = 32
	for _, loop := range compute.LoopsAround(pass, line) {
		s, isSearch := loop.Search()
		site, condition := pass.Counts.Of(loop.Node), s.Test.Parent()
		isOfText := compute.IsText(s.Element.X()) && program.Is[*ast.IndexExpr](s.Element) || program.IsBytes(loop.X().Type()) && s.Element.Variable().Exists()
		isAlone := !condition.HasOp(token.LAND, token.LOR) && len(loop.Body().Statements()) == 1 || !s.Found.Exists() && condition.IsIn(edge.ForStmt_Cond) && condition.X().Op() == token.LSS
		found, _ := pass.Counts.Reached(s.Found)
		// Count is quick however many there are.
		if only := s.Found.Statements(); len(only) == 1 && only[0].Op() == token.INC && program.Is[*ast.Ident](only[0].Targets()[0]) {
			found = 0
		}
		if !isSearch || s.IsOrdering || !isOfText || !isAlone || site.Passes < long*max(site.Times, found) || line.Line > s.Test.LastLine() && s.Found.Exists() {
			continue
		}
		return engine.Claim{
			Subject: fmt.Sprint("search for ", s.Key, " ", line.File, ":", loop.FirstLine()), At: s.Test,
			Cause:  fmt.Sprintf("This loop looks for %s one byte at a time, %s in a row on average.", s.Key, units.Number(float64(site.Passes/max(site.Times, found)))),
			Advice: "Use IndexByte or Count, of package bytes or strings, which look at many bytes at once.",
		}, true
	}
	return claim, false
}
