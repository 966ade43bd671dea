// Package retained finds what makes up most of the live heap, or grows: the holder if a heap dump shows it, and otherwise the line that allocated.
package retained

import (
	"cmp"
	"fmt"
	"go/types"
	"math"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
)

// Rule is the kind retained.
var Rule = engine.Rule{Kind: finding.Retained, Needs: []attribute.Op{attribute.OpHeld}, Run: claimOn}

func claimOn(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	if cost.Holding != nil {
		return claimOnHolder(pass, cost.Holding)
	}
	const leastBytes, leastShare = 4 << 20, 0.05
	moment, hasStart := run.RoleEnd, pass.InUse[run.RoleStart] != nil
	if cost.Moments[run.RoleEnd].Value < 0.9*cost.Moments[run.RolePeak].Value && !hasStart {
		moment = run.RolePeak
	}
	held, live := cost.Moments[moment], pass.Live[moment]
	if hasStart {
		claim.Growth = growth(cost.Moments[run.RoleStart], cost.Moments[run.RoleEnd])
	}
	if cost.Callee == attribute.RuntimeWork || claim.Growth == 0 && held.Value < max(leastBytes, leastShare*live) {
		return claim, false
	}
	allocated := 0.0
	for _, other := range pass.Costs {
		if other.Site == cost.Site && (cost.Function != "" || other.Callee == cost.Callee) {
			allocated += other.Bytes * max(pass.HeapDivisor, 1)
		}
	}
	if mayBeGarbage(pass, cost, held.Value, allocated, live) {
		return claim, false
	} else if claim.Growth < 0.02*allocated {
		claim.Growth = 0
	}
	claim.RetainedBytes, claim.RetainedError = held.Value, engine.Z95*math.Sqrt(held.Variance)/held.Value
	what := "What this line allocates"
	if cost.Function == "" {
		what = "What is allocated under " + symbol.Brief(cost.Callee) + ", with no line of yours in the stack,"
	} else if cost.Callee != "" {
		what = "What " + symbol.Brief(cost.Callee) + " allocates here"
	}
	claim.Cause = fmt.Sprintf("%s is %s of the live heap", what, units.Percent(held.Value/live))
	claim.Advice = "If all of it is needed at once, store it more compactly. Otherwise work through it in pieces, and let go of each when it is done."
	const bound = "Bound what holds it: delete or evict entries, or cap their number."
	switch {
	case claim.Growth > 0:
		claim.Cause += fmt.Sprintf(", and grew by %s over the window.", units.Bytes(claim.Growth))
		claim.Advice = "If it goes on growing under steady load, it is a leak. " + bound + " A cache that is still filling looks the same, so measure again later."
	case hasStart:
		claim.Cause += ". It was not seen to grow over the window."
	case moment == run.RolePeak:
		claim.Cause += " at its peak."
	case pass.IsProgram:
		claim.Cause += ", and is still held when the program ends."
		claim.Advice = "If it is not needed until then, drop the reference. " + bound
	default:
		claim.Cause += "."
	}
	if most := pass.PeakMemory; most > 0 && held.Value*(1-claim.RetainedError) > most {
		claim.Cause += fmt.Sprintf(" That is more than the process's peak memory, %s: a profile counts an object whole, but pages that were never written take none.", units.Bytes(most))
	} else if most > 0 {
		claim.RetainedBytes = min(held.Value, most)
	}
	if holder, steps := keeper(cost); holder != "" {
		claim.Cause, claim.Evidence = claim.Cause+" It is kept in "+holder+".", steps
	} else if pass.IsProgram && len(pass.Holders) == 0 {
		claim.Advice += " hone run --holders says what keeps it."
	}
	return claim, true
}

// growth is how much more is in use at the end than at the start, or 0 if sampling could explain it.
// What was there at the start is the same samples at the end, so only the difference is in doubt.
func growth(start, end attribute.Amount) float64 {
	const leastBytes, leastShare = 1 << 20, 0.05
	if gained := end.Value - start.Value; gained >= max(leastBytes, leastShare*start.Value, 3*math.Sqrt(max(end.Variance-start.Variance, 0))) {
		return gained
	}
	return 0
}

// mayBeGarbage allows for a collection counting as live all that was allocated while it ran. So some
// of any busy line seems to stay: a small part of what it allocates, or more values than its code can hold.
func mayBeGarbage(pass *engine.Pass, cost *attribute.Cost, held, allocated, live float64) bool {
	const fewValues, plenty = 4, 16 << 20
	if held < 0.01*allocated && (held < plenty || held < live/4) {
		return true
	}
	made := cost.Nodes().CallOf("make")
	if !made.Exists() || held <= fewValues*float64(cost.Largest()) || held >= 0.9*allocated {
		return false
	}
	// Each goroutine may hold a local value of its own.
	goroutines := 0.0
	for _, p := range pass.Goroutines {
		goroutines = max(goroutines, p.Total(0))
	}
	return made.Assignee().Variable().Is(types.PackageVar) || held > goroutines*float64(cost.Largest()) && made.Flow().Trusting(program.Lent).Stays().IsYes()
}

// keeper says what refers to an allocation, as far as the line and the compiler show. A heap profile itself has no references.
func keeper(cost *attribute.Cost) (string, []program.Step) {
	nodes := cost.Nodes()
	if holder := cmp.Or(nodes.CallOf("append").Assignee(), nodes.First(program.Node.IsMapWrite).X()); holder.Exists() {
		return holder.String(), nil
	}
	if escapes, _ := cost.Objects(); len(escapes) > 0 && escapes[0].Chain().End.IsStore() {
		return escapes[0].Chain().Name, escapes[0].Chain().Steps
	}
	for _, n := range nodes.Where(func(n program.Node) bool { return n.IsMade() || n.IsNew() || n.IsCopy() || n.Call().Exists() }) {
		if use, ok := n.Flow().First(program.Stored); ok && use.Holder().Exists() {
			return use.Holder().String(), []program.Step{use.At.Step("stored in %s", use.Holder())}
		}
	}
	return "", nil
}
