// Package pileup finds the places where many goroutines stand, or more and more.
package pileup

import (
	"fmt"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
)

// Rule is the kind goroutine-pileup.
var Rule = engine.Rule{Kind: finding.GoroutinePileup, Needs: []attribute.Op{attribute.OpPile}, Run: claimOn}

const leastGrowth, many, crowd, horde = 10, 100, 1000, 10_000

func claimOn(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	start, peak, end := cost.Moments[run.RoleStart].Value, cost.Moments[run.RolePeak].Value, cost.Moments[run.RoleEnd].Value
	// Each request in flight has its goroutines, which come and go.
	inFlight := float64(pass.Connections)
	if cost.Function == "" && (cost.Callee == "" || library.Matches(cost.Callee, "net/http.(*conn).serve", "net/http.(*connReader).*")) {
		inFlight += crowd
	}
	least := float64(many)
	if cost.Stop == "" || max(peak, end) >= many && isIdleWorker(cost) {
		least = horde
	}
	when, hasStart := "", pass.Goroutines[run.RoleStart] != nil
	switch claim.Goroutines = end; {
	case hasStart && end-start >= leastGrowth+inFlight && cost.Stop != "":
		claim.Growth = end - start
		when = fmt.Sprintf(" That is %s more than at the start of the window.", units.Number(claim.Growth))
	case end >= least+inFlight && hasStart:
		when = " Their number was not seen to grow."
	case end >= least+inFlight && pass.IsProgram:
		when = " They were still there when the program ended."
	case end >= least+inFlight:
	case peak >= max(least, crowd)+inFlight:
		claim.Goroutines, when = peak, " That was at the peak; most of them ended later."
	default:
		return claim, false
	}
	if cost.Longest > 0 {
		when += fmt.Sprintf(" The longest has waited %s.", units.Count(cost.Longest.Minutes(), "minute"))
	}
	where := "here"
	if cost.Function == "" {
		where = "under " + symbol.Brief(cost.Callee)
	}
	if cost.Stop != "" {
		where += ", " + string(cost.Stop)
	}
	claim.Cause = fmt.Sprintf("%s goroutines stand %s.%s Each keeps its stack, and all that it points to.", units.Number(claim.Goroutines), where, when)
	switch {
	case library.Matches(cost.Callee, "net/http.(*persistConn).*"):
		claim.Advice = "These are an HTTP client's connections. Read and close the body of every response, and share one http.Client instead of making a Transport for each call."
	case symbol.Package(cost.Callee) == "database/sql":
		claim.Advice = "Close every sql.Rows, end every transaction, and share one sql.DB."
	case claim.Goroutines > end:
		claim.Advice = "Start fewer at a time: a fixed number of workers, or a limit such as errgroup's SetLimit."
	case cost.Stop == attribute.StopSend:
		claim.Advice = "If the receiver can give up, nothing ever takes the value. Give the channel room for it, or also select on a context that ends."
	case cost.Stop == attribute.StopReceive || cost.Stop == attribute.StopSelect:
		claim.Advice = "See that each has a way to end: close the channel when nothing more will be sent, or also select on a context that ends."
	case cost.Stop == attribute.StopLock:
		claim.Advice = "They queue behind its holder: hold the lock for less, and check that every way out unlocks it."
	default:
		claim.Advice = "See that each has a way to end, such as a deadline or a context, and limit how many start."
	}
	return claim, true
}

func isIdleWorker(cost *attribute.Cost) bool {
	return cost.Stop == attribute.StopCond ||
		slices.Contains([]attribute.Stop{attribute.StopReceive, attribute.StopSelect, attribute.StopUnknown}, cost.Stop) &&
			slices.ContainsFunc(cost.Nodes().Exchanges(), program.Exchange.AwaitsWork)
}
