package delta

import (
	"fmt"
	"math"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
)

// holders gives the paths that keep much more or less alive. Each side has one dump, so it asks for a large change.
func holders(before, after Side) (reasons []compare.Reason) {
	const ofWhole, ofItself, leastBytes = 0.05, 0.15, 256 << 10
	if before.HeldBytes == nil || after.HeldBytes == nil {
		return nil
	}
	held, places := map[string][2]float64{}, map[string]finding.Finding{}
	for i, side := range []Side{before, after} {
		for _, f := range side.Findings {
			if bytes := held[f.Holder]; f.Holder != "" {
				bytes[i] += finding.Value(f.RetainedBytes)
				held[f.Holder], places[f.Holder] = bytes, f
			}
		}
	}
	word := func(bytes float64) string {
		if bytes == 0 {
			return "too little to list"
		}
		return units.Bytes(bytes)
	}
	for holder, bytes := range held {
		was, is, at := bytes[0], bytes[1], places[holder]
		if math.Abs(is-was) >= max(ofWhole*max(*before.HeldBytes, *after.HeldBytes), ofItself*max(was, is), leastBytes) {
			text := fmt.Sprintf("What `%s` keeps went from %s to %s.", holder, word(was), word(is))
			reasons = append(reasons, compare.Reason{Kind: "held", Function: at.Function, File: at.File, Line: at.Line, Base: &was, Value: &is, Text: text})
		}
	}
	return byChange(reasons)
}
