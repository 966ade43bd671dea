package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// lockCalls returns the calls of Lock and RLock within a node.
func lockCalls(file *code.File, within ast.Node) (calls []*ast.CallExpr) {
	for node := range ast.Preorder(within) {
		// The name is looked at first, since a fact costs the types of a whole declaration.
		if call, ok := node.(*ast.CallExpr); ok && receiverOf(call) != nil && strings.HasSuffix(file.Text(call.Fun), "Lock") && lockVerb(file.Callee(call).Name) != "" {
			calls = append(calls, call)
		}
	}
	return calls
}

// lockingOf returns the call that takes the lock which a group waits for or releases, or nil.
// A deferred Unlock stands at the function's end, so there it is the last lock taken.
func (e *explainer) lockingOf(g *group) (locking *ast.CallExpr) {
	file := e.Code.File(g.file)
	body := bodyOn(file, g.line)
	if body == nil || lockVerb(g.callee) == "" {
		return nil
	}
	named := receiverOf(callOn(file, g.line, g.callee))
	for _, call := range lockCalls(file, body) {
		if file.LineOf(call.Lparen) <= g.line && (named == nil || file.Text(receiverOf(call)) == file.Text(named)) {
			locking = call
		}
	}
	return locking
}

// lockIdentity is the same for each use of a lock. One that is embedded goes by the type that embeds it.
func lockIdentity(file *code.File, locking *ast.CallExpr) string {
	lock := receiverOf(locking)
	if fact := file.Fact(variableOf(lock)); !strings.Contains(fact.Type, "sync.") && fact.Object != code.ObjectGlobal {
		return path.Dir(file.Name) + " " + strings.TrimPrefix(file.Fact(lock).Type, "*")
	}
	return cmp.Or(identityOf(file, lock), file.Name+" "+file.Text(lock))
}

func (e *explainer) lockStory(g *group) string {
	if locking := e.lockingOf(g); locking != nil {
		return "lock " + lockIdentity(e.Code.File(g.file), locking)
	}
	return "lock in " + g.function + " " + symbol.Package(g.callee)
}

func (e *explainer) lockContention(g *group) (v verdict) {
	if len(g.parts) > 0 {
		v = e.hotSpot(g)
	}
	v.story, v.retell = e.lockStory(g), e.contendedLock
	return v
}

func (e *explainer) contendedLock(s story) (verdict, bool) {
	// Both profiles measure the same loss, one from each side.
	blocked, held := s.sum(func(g *group) float64 { return g.blocked }), s.sum(func(g *group) float64 { return g.held })
	v := verdict{kind: finding.LockContention, wait: blocked}
	if !slices.ContainsFunc(e.ordered, func(g *group) bool { return g.op == opLock && g.blocked > 0 }) {
		v.wait = held
	}
	// A goroutine spins for a while before it sleeps, and only the CPU profile sees that.
	const leastSpin, fewestSamples = 0.03, 5
	spin := s.sum(func(g *group) float64 { return g.cpuWhere(func(p part) bool { return p.traits.contention }) }) / max(e.cpu, 1e-9)
	if !e.isWorthTelling(v.wait) && (spin < leastSpin || spin*float64(e.cpuSamples) < fewestSamples) {
		return v, false
	}
	g, file := s[0].group, e.Code.File(s[0].file)
	if lockVerb(g.callee) == "" {
		v.cause = fmt.Sprintf("Goroutines wait for a lock inside %s, which they all share.", symbol.Brief(g.callee))
		v.advice = "Call it less often, or give each goroutine its own instance."
		if isLogger(g.callee) {
			v.advice = "A logger writes one message at a time. Log less on this path, or buffer its writer so that the lock is held for less."
		}
		return v, true
	}
	locking, name := e.lockingOf(g), "this lock"
	if locking != nil {
		name, v.column = file.Text(receiverOf(locking)), file.ColumnOf(locking.Lparen)
		v.moveTo = file.LineOf(locking.Lparen)
	}
	v.cause = fmt.Sprintf("Goroutines wait for %s while another holds it.", name)
	v.advice = "Hold it for less: do what needs no lock before or after. Or split the data, with a lock for each part."
	v.evidence = e.waitersAndHolders(s, blocked, held)
	if locking == nil {
		return v, true
	}
	if counter := guardedCounter(file, locking); counter != nil {
		v.cause += fmt.Sprintf(" In this file it guards only the integer %s.", file.Text(counter))
		v.advice = fmt.Sprintf("Make %s an atomic.Int64, or the atomic of its size, use what Add returns where the new value is read, and drop the lock. "+
			"This assumes that no other file uses the lock to keep %[1]s in step with something else.", file.Text(counter))
	} else if work, share := e.slowestWhileHeld(s); work != "" {
		v.cause += fmt.Sprintf(" While it is held, %s%s.", work, share)
		v.advice = "If that does not need what the lock guards, copy out what it needs and do it after unlocking. Otherwise split the data, with a lock for each part."
	}
	return v, true
}

func (e *explainer) waitersAndHolders(s story, blocked, held float64) (evidence []finding.Evidence) {
	const leastShare = 0.1
	for _, j := range s {
		if j.blocked >= leastShare*blocked && j.blocked > 0 {
			evidence = append(evidence, e.evidenceAt(j.file, j.line, "waiter: %s, %s of the wait", symbol.Brief(j.function), units.Percent(j.blocked/blocked)))
		}
	}
	for _, j := range slices.SortedStableFunc(slices.Values(s), func(a, b judged) int { return cmp.Compare(b.held, a.held) }) {
		if j.held >= leastShare*held && j.held > 0 {
			evidence = append(evidence, e.evidenceAt(j.file, j.line, "holder: %s, which unlocks here, causes %s of the wait", symbol.Brief(j.function), units.Percent(j.held/held)))
		}
	}
	if holder := e.strayHolder(); held < leastShare*blocked && holder != nil && holder.held >= blocked/2 {
		evidence = append(evidence, e.evidenceAt(holder.file, holder.line, "holder, probably: %s, which unlocks here a lock that it names differently", symbol.Brief(holder.function)))
	}
	return evidence
}

// strayHolder returns the line that makes others wait most, among those whose lock no waiter is known to use.
func (e *explainer) strayHolder() (stray *group) {
	awaited := map[string]bool{}
	for _, g := range e.ordered {
		if g.op == opLock && g.blocked > 0 {
			awaited[e.lockStory(g)] = true
		}
	}
	for _, g := range e.ordered {
		if g.op == opLock && (stray == nil || g.held > stray.held) && lockVerb(g.callee) != "" && !awaited[e.lockStory(g)] {
			stray = g
		}
	}
	return stray
}

// slowestWhileHeld names what the main holder does under the lock that takes longest, if the profile or the code shows it.
func (e *explainer) slowestWhileHeld(s story) (work, share string) {
	holder := slices.MaxFunc(s, func(a, b judged) int { return cmp.Compare(a.held, b.held) }).group
	file, locking := e.Code.File(holder.file), e.lockingOf(holder)
	if locking == nil {
		return "", ""
	}
	held, _ := heldStatements(file, locking)
	var slowest *ast.CallExpr
	most := 0.0
	for _, statement := range held {
		for node := range ast.Preorder(statement) {
			call, ok := node.(*ast.CallExpr)
			if !ok || file.Callee(call).Object == code.ObjectBuiltin || file.Callee(call).Object == code.ObjectType {
				continue
			}
			line := file.LineOf(call.Lparen)
			if file.Callee(call).Name == "time.Sleep" {
				return fmt.Sprintf("line %d sleeps", line), ""
			}
			if cpu := e.beneath[site{file: holder.file, line: line}]; cpu > most {
				slowest, most = call, cpu
			}
		}
	}
	if most < 0.1*e.cpu || slowest == nil {
		return "", ""
	}
	return fmt.Sprintf("line %d calls %s", file.LineOf(slowest.Lparen), file.Text(slowest.Fun)), ", which takes " + units.Percent(most/e.cpu) + " of CPU"
}
