// Package wait holds what the rules about waiting share. Each rule is in a folder below it.
package wait

import (
	"slices"
	"time"

	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/run"
)

// IsWorthTelling reports whether a wait is long beside the elapsed time, and more than a chance delay.
func IsWorthTelling(pass *engine.Pass, ns float64) bool {
	const leastShare, leastTotal = 0.03, 3 * time.Millisecond
	return ns >= leastShare*pass.Elapsed && ns*max(pass.Divisor, 1) >= float64(leastTotal)
}

// HoldsUp is a sentence that names the test functions which have a story's waits. It is "" outside a package's tests.
func HoldsUp(pass *engine.Pass, story engine.Story) (sentence string, count int) {
	names, count := story.Names(func(c engine.Claimed) (tests []string) {
		for _, name := range c.Wait.Handlers {
			tests = append(tests, run.TopTest(name))
		}
		slices.Sort(tests)
		return tests
	})
	if pass.Suite == nil || count == 0 {
		return "", 0
	}
	return " It holds up " + names + ".", count
}
