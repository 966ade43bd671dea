package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/model/wall"
)

// withPickedRequests counts only the requests that a filter on their label has left.
func withPickedRequests(p *profile.Profile, filter profile.Filter) *profile.Profile {
	isAboutRequests := func(tag string) bool { return strings.HasPrefix(tag, wall.RequestLabel+"=") }
	if p.Wall == nil || !slices.ContainsFunc(filter.Tags, isAboutRequests) && !isAboutRequests(filter.TagIgnore) {
		return p
	}
	picked, handlers := *p, map[string]bool{}
	for s := range p.Len() {
		name, _, _ := p.Label(s, wall.RequestLabel)
		handlers[name] = true
	}
	picked.Wall = p.Wall.Only(handlers)
	return &picked
}

// doubtsOfTrace says where a trace's figures are less than they seem.
func doubtsOfTrace(t *attribute.Trace) (doubts []string) {
	const few = 100
	if t.Unit == wall.Goroutines {
		return []string{"No request could be told in the trace, so elapsed time is added up over goroutines, without the idle ones. " +
			"hone knows net/http and gRPC; mark any other work with runtime/trace.NewTask."}
	}
	if t.SlowCount > 0 && t.Count < few {
		doubts = append(doubts, fmt.Sprintf("The trace has only %s, so its slowest hundredth is just the slowest one.", units.Count(t.Count, string(t.Unit))))
	}
	if len(t.Inner) > 0 {
		var names []string
		for _, name := range t.Inner {
			names = append(names, cmp.Or(symbol.Brief(name), "a handler"))
		}
		doubts = append(doubts, fmt.Sprintf("Requests to %s seem to come from the process itself, so they count only as the waits of their callers.", units.List(names, "and")))
	}
	if t.HasOtherTraffic() {
		doubts = append(doubts, fmt.Sprintf("The trace has %s requests, and hone sent only %s. The mean is of them all; --tag request=NAME picks a handler's, and hone tags --metric wall lists those.",
			units.Number(t.Count), units.Number(t.Sent)))
	}
	if float64(t.Unfinished) > t.Count/4 {
		doubts = append(doubts, fmt.Sprintf("%d more were under way as the trace began or ended, and are left out. Those tend to be the slow ones, so trace for longer.", t.Unfinished))
	}
	return doubts
}
