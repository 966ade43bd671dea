// Package wait holds what the rules about waiting share. Each rule is in a folder below it.
package wait

import (
	"time"

	"github.com/hone/hone/internal/analysis/engine"
)

// IsWorthTelling reports whether a wait is long beside the elapsed time, and more than a chance delay.
func IsWorthTelling(pass *engine.Pass, ns float64) bool {
	const leastShare, leastTotal = 0.03, 3 * time.Millisecond
	return ns >= leastShare*pass.Elapsed && ns*max(pass.Divisor, 1) >= float64(leastTotal)
}
