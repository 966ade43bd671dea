package diagnose

import (
	"fmt"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/model/wall"
)

// doubtsOfTrace says where a trace's figures are less than they seem.
func doubtsOfTrace(t *attribute.Trace) (doubts []string) {
	const few = 100
	if t.Unit == wall.Goroutines {
		return []string{"No request could be told in the trace, so elapsed time is added up over goroutines, without the idle ones. " +
			"hone knows net/http and gRPC; mark any other work with runtime/trace.NewTask."}
	}
	if t.Unit.IsRequest() && t.Count < few {
		doubts = append(doubts, fmt.Sprintf("The trace has only %s, so its slowest hundredth is just the slowest one.", units.Count(t.Count, string(t.Unit))))
	}
	if float64(t.Unfinished) > t.Count/4 {
		doubts = append(doubts, fmt.Sprintf("%d more were under way as the trace began or ended, and are left out. Those tend to be the slow ones, so trace for longer.", t.Unfinished))
	}
	return doubts
}
