package attribute

import (
	"slices"

	"github.com/hone/hone/internal/model/profile"
)

// mender finds the user's line for a stack that was cut off inside a library. It does so
// only where the profile leaves no choice: every whole stack through the outermost
// remaining function comes from the same line.
type mender struct {
	owns func(profile.Call) bool
	// callers holds the way from a library function out to the root, or nil if there are several.
	callers map[string]*way
}

type way struct {
	calls []profile.Call
	line  profile.Call
}

func (a *attribution) newMender(p *profile.Profile, cutShare float64) mender {
	m := mender{a.owns, map[string]*way{}}
	if cutShare == 0 {
		return m
	}
	stacks := a.shortStacks(p)
	for index, calls := range stacks.calls {
		owner := slices.IndexFunc(calls, a.owns)
		for i := owner - 1; i >= 0; i-- {
			known, seen := m.callers[calls[i].Function]
			if !seen {
				m.callers[calls[i].Function] = &way{p.SourceCalls(nil, stacks.first[index])[i+1:], calls[owner]}
			} else if known != nil && known.line != calls[owner] {
				m.callers[calls[i].Function] = nil
			}
		}
	}
	return m
}

func (m mender) mend(calls []profile.Call) []profile.Call {
	if len(calls) < deepStack {
		return calls
	}
	if known := m.callers[calls[len(calls)-1].Function]; known != nil && !slices.ContainsFunc(calls, m.owns) {
		return append(calls, known.calls...)
	}
	return calls
}
