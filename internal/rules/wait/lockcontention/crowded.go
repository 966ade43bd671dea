package lockcontention

import (
	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/program/library"
)

// crowded returns the share of CPU time that runs with a lock held, if that is so much that goroutines must queue for it. On a busy
// machine they seldom run at the same moment, so they wait little. The few waits still show that they share the one lock.
func crowded(pass *engine.Pass, story engine.Story) (held float64, ok bool) {
	const leastHeld, mostly = 1.0 / 3, 0.5
	locking, sum := lockingOf(story[0].Cost), pass.Sum(story)
	if mutex, _ := locking.Mutex(); !mutex.Exists() || sum.Blocked == 0 || pass.BesideShare() < mostly || mutex.IsOneOfMany() {
		return 0, false
	}
	var scopes []attribute.Scope
	ofWaiter := 0.0
	for _, s := range locking.Sections() {
		if last := s.Statements.Last(); last.Exists() && !s.Lock.Has(library.Shares) {
			scope := attribute.ScopeOf(s.Lock.Node)
			scope.Last = max(last.LastLine(), s.Unlock.Place().Line)
			if scopes = append(scopes, scope); s.Lock == locking {
				ofWaiter = pass.ShareBeneath(scope)
			}
		}
	}
	// One busy holder and a rare visitor would look the same, except that the visitor would do the waiting.
	held = pass.ShareBeneath(scopes...)
	return held, held >= leastHeld && ofWaiter >= held/4
}
