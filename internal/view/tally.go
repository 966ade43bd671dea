package view

import (
	"github.com/hone/hone/internal/profile"
)

// grouping names the group of a frame, or reports that it belongs to none.
// A location without symbols is passed with a nil function.
type grouping[K comparable] func(location int, function *profile.Function, frame profile.Frame) (K, bool)

// tally adds up a metric by group. A sample counts once towards a group's cum,
// however often recursion repeats the group in its stack.
func tally[K comparable](s *selection, groupOf grouping[K]) map[K]Cost {
	// Group 0 collects the frames that belong to none.
	keys, ids := make([]K, 1), map[K]uint32{}
	id := func(key K, ok bool) uint32 {
		if !ok {
			return 0
		}
		if ids[key] == 0 {
			ids[key] = uint32(len(keys))
			keys = append(keys, key)
		}
		return ids[key]
	}
	var groups profile.Rows[uint32]
	for l := range s.Locations {
		frames := s.Frames.Row(l)
		if len(frames) == 0 {
			groups.Items = append(groups.Items, id(groupOf(l, nil, profile.Frame{})))
		}
		for _, frame := range frames {
			groups.Items = append(groups.Items, id(groupOf(l, &s.Functions[frame.Function], frame)))
		}
		groups.Add()
	}

	costs := map[K]Cost{}
	for i, sum := range accumulate(s, &groups, len(keys)) {
		if i > 0 && (sum.flat != 0 || sum.cum != 0) {
			costs[keys[i]] = Cost{Flat: s.scale(sum.flat), Cum: s.scale(sum.cum)}
		}
	}
	return costs
}

type sum struct {
	flat, cum int64
	// lastSample is one more than the last sample that was added to cum.
	lastSample int
}

func accumulate(s *selection, groups *profile.Rows[uint32], count int) []sum {
	sums := make([]sum, count)
	starts := append([]uint32{0}, groups.Ends...)
	for sample, value := range s.Values[s.metric] {
		stack := s.Stacks.Row(sample)
		if value == 0 || len(stack) == 0 {
			continue
		}
		sums[groups.Items[starts[stack[0]]]].flat += value
		for _, location := range stack {
			for _, group := range groups.Items[starts[location]:starts[location+1]] {
				if sum := &sums[group]; sum.lastSample != sample+1 {
					sum.lastSample = sample + 1
					sum.cum += value
				}
			}
		}
	}
	return sums
}

// tallyAgainst is tally with a base's figures beside each group, if there is a base.
func tallyAgainst[K comparable](main, base *selection, groupOf func(*selection) grouping[K]) map[K]Cost {
	costs := tally(main, groupOf(main))
	if base == nil {
		return costs
	}
	before := tally(base, groupOf(base))
	for key, cost := range costs {
		costs[key] = cost.against(before[key])
	}
	for key, cost := range before {
		costs[key] = costs[key].against(cost)
	}
	return costs
}
