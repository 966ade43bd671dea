// Package lockcontention explains who waits for a lock, and who holds it.
package lockcontention

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/wait"
)

// Rule is the kind lock-contention.
var Rule = engine.Rule{Kind: finding.LockContention, Needs: []attribute.Op{attribute.OpLock}, Run: run, Join: join}

func run(_ *engine.Pass, cost *attribute.Cost) (engine.Claim, bool) {
	return engine.Claim{Subject: subjectOf(cost)}, true
}

func isLock(function string) bool { return library.Of(function).Has(library.Locks | library.Unlocks) }

// lockingOf returns the call that takes the lock which a cost waits for or releases.
// A deferred Unlock stands at the function's end, so there it is the last lock taken.
func lockingOf(cost *attribute.Cost) (locking program.Call) {
	named := cost.Call().Receiver()
	for _, call := range cost.Code().FuncOn(cost.Line).All().Calls() {
		if isLock(cost.Callee) && call.Has(library.Locks) && call.Place().Line <= cost.Line && (!named.Exists() || call.Receiver().IsSame(named)) {
			locking = call
		}
	}
	return locking
}

// subjectOf is the same for each use of a lock.
func subjectOf(cost *attribute.Cost) string {
	if mutex, _ := lockingOf(cost).Mutex(); mutex.Exists() {
		return "lock " + mutex.ID()
	}
	return "lock in " + cost.Function + " " + symbol.Package(cost.Callee)
}

func join(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	// Both profiles measure the same loss, one from each side.
	lead, sum := story[0].Cost, pass.Sum(story)
	if claim.WaitNS = sum.Blocked; !slices.ContainsFunc(pass.Of(attribute.OpLock), func(c *attribute.Cost) bool { return c.Blocked > 0 }) {
		claim.WaitNS = sum.Held
	}
	// A goroutine spins for a while before it sleeps, and only the CPU profile sees that.
	const leastSpin, fewestSamples = 0.03, 5
	spin := sum.Where(func(p attribute.Part) bool { return p.Traits.Contention }).CPU / max(pass.Total.CPU, 1e-9)
	var held float64
	if !wait.IsWorthTelling(pass, claim.WaitNS) && (spin < leastSpin || spin*float64(pass.CPUSamples) < fewestSamples) {
		if held, ok = crowded(pass, story); !ok {
			return claim, false
		}
	}
	if !isLock(lead.Callee) {
		claim.Cause = fmt.Sprintf("Goroutines wait for a lock inside %s, which they all share.", symbol.Brief(lead.Callee))
		claim.Advice = "Call it less often, or give each goroutine its own instance."
		if library.Of(lead.Callee).Has(library.Logs) {
			claim.Advice = "A logger writes one message at a time. Log less on this path, or buffer its writer so that the lock is held for less."
		}
		return claim, true
	}
	locking := lockingOf(lead)
	claim.At, claim.IsMoved, claim.Evidence = locking.Node, locking.Exists(), waitersAndHolders(pass, story, sum)
	claim.Cause = fmt.Sprintf("Goroutines wait for %s while another holds it.", cmp.Or(locking.Receiver().String(), "this lock"))
	if held > 0 {
		claim.Cause += fmt.Sprintf(" They waited little here, as on a busy machine, but %s of the CPU time runs with it held, which more cores cannot share.", units.Percent(held))
	}
	claim.Advice = "Hold it for less: do what needs no lock before or after. Or split the data, with a lock for each part."
	advise(pass, story, locking, &claim)
	return claim, true
}

func waitersAndHolders(pass *engine.Pass, story engine.Story, sum *attribute.Cost) (steps []program.Step) {
	const leastShare = 0.1
	for _, c := range story {
		if c.Blocked >= leastShare*sum.Blocked && c.Blocked > 0 {
			steps = append(steps, c.Step("waiter: %s, %s of the wait", symbol.Brief(c.Function), units.Percent(c.Blocked/sum.Blocked)))
		}
	}
	for _, c := range slices.SortedStableFunc(slices.Values(story), func(a, b engine.Claimed) int { return cmp.Compare(b.Held, a.Held) }) {
		if c.Held >= leastShare*sum.Held && c.Held > 0 {
			steps = append(steps, c.Step("holder: %s, which unlocks here, causes %s of the wait", symbol.Brief(c.Function), units.Percent(c.Held/sum.Held)))
		}
	}
	// The holder may have the lock under a name that no waiter uses.
	var stray *attribute.Cost
	for _, c := range pass.Of(attribute.OpLock) {
		if sum.Held < leastShare*sum.Blocked && c.Held >= sum.Blocked/2 && isLock(c.Callee) && (stray == nil || c.Held > stray.Held) &&
			!slices.ContainsFunc(pass.Of(attribute.OpLock), func(waiter *attribute.Cost) bool { return waiter.Blocked > 0 && subjectOf(waiter) == subjectOf(c) }) {
			stray = c
		}
	}
	if stray != nil {
		steps = append(steps, stray.Step("holder, probably: %s, which unlocks here a lock that it names differently", symbol.Brief(stray.Function)))
	}
	return steps
}

// slowestWhileHeld names the call under the lock that takes longest: one that takes much of the CPU, or else one that waits.
// A method of a field beside the mutex is the very work that it guards.
func slowestWhileHeld(pass *engine.Pass, holder *attribute.Cost) (work program.Step) {
	const leastShare = 0.1
	section, _ := lockingOf(holder).Section()
	_, guarded := section.Lock.Mutex()
	most := leastShare * pass.Total.CPU
	for _, statement := range section.Statements {
		for _, call := range slices.DeleteFunc(statement.All().Calls(), program.Call.IsBuiltin) {
			if waits, cpu := call.Avoids(program.Waits), pass.ShareBeneath(attribute.ScopeAt(call.Place()))*pass.Total.CPU; waits.IsNo() && call.Is("time.Sleep") {
				return call.Step("sleeps in %s", call.Fun())
			} else if waits.IsNo() {
				return call.Step("calls %s, which waits: %s", call.Fun(), waits.Err())
			} else if cpu > most && !call.Has(library.Unlocks) && !call.Receiver().X().IsSame(guarded) {
				work, most = call.Step("calls %s, which takes %s of CPU", call.Fun(), units.Percent(cpu/pass.Total.CPU)), cpu
			}
		}
	}
	return work
}
