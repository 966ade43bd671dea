package view

import (
	"math"
	"sync"

	"github.com/hone/hone/internal/model/profile"
)

// grouping names the group of a frame, or reports that it belongs to none.
// A location without symbols is passed with a nil function.
type grouping[K comparable] func(location int, function *profile.Function, frame profile.Frame) (K, bool)

// index numbers the groups of one or more profiles. Group 0 collects the frames that belong to none.
type index[K comparable] struct {
	keys []K
	ids  map[K]uint32
}

func newIndex[K comparable]() *index[K] { return &index[K]{make([]K, 1), map[K]uint32{}} }

func (x *index[K]) id(key K, ok bool) uint32 {
	if !ok {
		return 0
	}
	id := x.ids[key]
	if id == 0 {
		id = uint32(len(x.keys))
		x.ids[key], x.keys = id, append(x.keys, key)
	}
	return id
}

// group returns a row for each location: the groups of its frames, of which there is at least one.
func (x *index[K]) group(p *profile.Profile, groupOf grouping[K]) *profile.Rows[uint32] {
	groups := profile.Rows[uint32]{Items: make([]uint32, 0, len(p.Frames.Items)+len(p.Locations)), Ends: make([]uint32, 0, len(p.Locations))}
	for l := range p.Locations {
		frames := p.Frames.Row(l)
		if len(frames) == 0 {
			groups.Items = append(groups.Items, x.id(groupOf(l, nil, profile.Frame{})))
		}
		for _, frame := range frames {
			groups.Items = append(groups.Items, x.id(groupOf(l, &p.Functions[frame.Function], frame)))
		}
		groups.Add()
	}
	return &groups
}

// tally adds up a metric by group. A sample counts once towards a group's cum,
// however often recursion repeats the group in its stack.
func tally[K comparable](s *selection, groupOf grouping[K]) map[K]Cost {
	index := newIndex[K]()
	groups := index.group(s.Profile, groupOf)
	keys := index.keys
	costs := map[K]Cost{}
	for i, sum := range accumulate(s, groups, len(keys)) {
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

func (s *sum) count(sample int, value int64) {
	if s.lastSample != sample+1 {
		s.lastSample, s.cum = sample+1, s.cum+value
	}
}

// accumulate leaves the cum of group 0 incomplete.
func accumulate(s *selection, groups *profile.Rows[uint32], count int) []sum {
	// Most locations are in one group or none, and then their row need not be read.
	const several = math.MaxUint32
	only := make([]uint32, groups.Len())
	for location := range only {
		for _, group := range groups.Row(location) {
			if only[location] == 0 {
				only[location] = group
			} else if group != 0 && group != only[location] {
				only[location] = several
			}
		}
	}
	total := make([]sum, count)
	var joining sync.Mutex
	s.InParts(func(from, to int) {
		sums := make([]sum, count)
		for sample := from; sample < to; sample++ {
			stack, value := s.Stacks.Row(sample), s.Values[s.metric][sample]
			if value == 0 || len(stack) == 0 {
				continue
			}
			sums[groups.Row(int(stack[0]))[0]].flat += value
			for _, location := range stack {
				switch group := only[location]; group {
				case 0:
				case several:
					for _, group := range groups.Row(int(location)) {
						sums[group].count(sample, value)
					}
				default:
					sums[group].count(sample, value)
				}
			}
		}
		joining.Lock()
		defer joining.Unlock()
		for i, sum := range sums {
			total[i].flat, total[i].cum = total[i].flat+sum.flat, total[i].cum+sum.cum
		}
	})
	return total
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
