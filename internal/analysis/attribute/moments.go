package attribute

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// Amount is bytes in use, as a sampled heap profile estimates them, or a number of goroutines.
type Amount struct{ Value, Variance float64 }

// holdings returns the memory in use that each line allocated, as a cost that has the line's largest operation's frames and sizes.
func (a *attribution) holdings() (all []*Cost) {
	a.Live = map[string]float64{}
	moments, byKey := map[Site]map[string]Amount{}, map[Key]*Cost{}
	siteOf := func(key Key) Site { return cmp.Or(key.Site, Site{Function: key.Callee}) }
	for _, role := range slices.Sorted(maps.Keys(a.InUse)) {
		p := a.InUse[role]
		a.nameLines(p)
		objects, space := p.MetricIndex("inuse_objects"), p.MetricIndex("inuse_space")
		accountOf := a.allocations(p, mender{}, func(c charge) *account {
			if byKey[c.Key] == nil {
				byKey[c.Key] = a.NewCost(c.Key)
			}
			return byKey[c.Key].account(c)
		})
		for s, count := range p.Values[objects] {
			bytes := float64(p.Values[space][s])
			if count <= 0 || bytes <= 0 {
				continue
			}
			account, size := accountOf(s), bytes/float64(count)
			at, chance := siteOf(account.cost.Key), profile.SampleChance(int64(size), p.Period)
			if moments[at] == nil {
				moments[at] = map[string]Amount{}
			}
			moments[at][role] = Amount{moments[at][role].Value + bytes, moments[at][role].Variance + bytes*size*(1-chance)/chance}
			a.Live[role] += bytes
			account.add(Weight{Bytes: bytes})
			account.cost.Sizes[int64(size)] += float64(count)
		}
	}
	for _, g := range slices.SortedFunc(maps.Values(byKey), func(a, b *Cost) int {
		return cmp.Or(siteOf(a.Key).Compare(siteOf(b.Key)), cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Op, a.Op), cmp.Compare(a.Callee, b.Callee))
	}) {
		if len(all) == 0 || siteOf(all[len(all)-1].Key) != siteOf(g.Key) {
			// Other costs have its time and its allocation.
			g.Op, g.Weight, g.Moments = OpHeld, Weight{}, moments[siteOf(g.Key)]
			all = append(all, g)
		}
	}
	return all
}

// Stop is what goroutines stand still for, in words that follow "they are".
type Stop string

// The stops. Goroutines that run have none.
const (
	StopSend    Stop = "sending on a channel"
	StopReceive Stop = "receiving from a channel"
	StopSelect  Stop = "in a select"
	StopUnknown Stop = "stopped in the runtime, as on a channel or in a select"
	StopLock    Stop = "waiting for a lock"
	StopCond    Stop = "waiting on a sync.Cond"
)

var stops = map[Stop][]string{
	StopSend: {"runtime.chansend"}, StopReceive: {"runtime.chanrecv"}, StopSelect: {"runtime.selectgo", "runtime.block"},
	StopLock: {"sync.(*Mutex).Lock", "sync.(*RWMutex)."}, StopCond: {"sync.(*Cond).Wait"}, "waiting for a WaitGroup": {"sync.(*WaitGroup).Wait"},
	"sleeping": {"time.Sleep"}, "waiting for the network or a file": {"internal/poll."},
}

// piles returns the places where goroutines stand: a line of the user's, or else the function that they began in.
func (a *attribution) piles() []*Cost {
	piles := map[string]*Cost{}
	var calls []profile.Call
	for role, p := range a.Goroutines {
		for s, count := range p.Values[p.MetricIndex("goroutine")] {
			key, stop := Key{Op: OpPile}, Stop("")
			calls = p.SourceCalls(calls, s)
			// A dump as text leaves out the runtime's frames.
			waitsIn := p.WaitFunction(s)
			if waitsIn != "" {
				calls = slices.Insert(calls, 0, profile.Call{Function: waitsIn})
			}
			for _, call := range calls {
				for candidate, prefixes := range stops {
					if stop == "" && HasAnyPrefix(call.Function, prefixes...) {
						stop = candidate
					}
				}
				if a.owns(call) {
					key.Site, key.Callee = SiteOf(call), ""
					break
				} else if !symbol.IsRuntime(call.Function) {
					key.Callee = call.Function
				}
			}
			if stop == "" && waitsIn != "" {
				stop = StopUnknown
			}
			name := fmt.Sprint(key, stop)
			if piles[name] == nil {
				piles[name] = a.NewCost(key)
				piles[name].Stop, piles[name].Moments = stop, map[string]Amount{}
			}
			_, seconds, _ := p.Label(s, profile.WaitLabel)
			piles[name].Longest = max(piles[name].Longest, time.Duration(seconds)*time.Second)
			piles[name].Moments[role] = Amount{Value: piles[name].Moments[role].Value + float64(count)}
		}
	}
	return slices.SortedFunc(maps.Values(piles), func(a, b *Cost) int {
		return cmp.Or(a.Compare(b.Site), cmp.Compare(a.Callee, b.Callee), cmp.Compare(a.Stop, b.Stop))
	})
}
