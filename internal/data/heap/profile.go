package heap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hone/hone/internal/data/format/heapdump"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// slack says why much of an object is out of sight.
type slack uint8

const (
	noSlack slack = iota
	slackPinned
	slackSpare
	slackEmpty
	slacks
)

var slackNames = [slacks]string{"", profile.SlackPinned, profile.SlackSpare, profile.SlackEmpty}

func (a *analysis) slackOf(o heapdump.Object) slack {
	// Below this, the allocator's rounding is as large as any slack.
	const leastSize = 64
	seen := uint64(a.seen[o.ID])
	if o.Size < leastSize || seen == everything || fills(seen, o.Size) {
		return noSlack
	}
	switch form := a.views[a.state[o.ID]].form; {
	// A table that has just grown is less than half full.
	case form == mapGroups && seen < o.Size/4:
		return slackEmpty
	case form != array && form != text || a.marks[o.ID]&rank != byWhole && form == text:
		return noSlack
	case a.marks[o.ID]&cut != 0 || a.marks[o.ID]&rank == byPart:
		return slackPinned
	}
	return slackSpare
}

type tally struct{ objects, bytes, seen uint64 }

func (t *tally) add(other tally) {
	t.objects, t.bytes, t.seen = t.objects+other.objects, t.bytes+other.bytes, t.seen+other.seen
}

// sample is what tells one of the profile's from the others.
type sample struct {
	path  uint32
	typ   string
	slack slack
}

func (v view) typeName() string {
	name := v.typ.Name
	if v.form == array {
		name = "[]" + name
	}
	// The name of an unnamed struct has all of its fields.
	const longest = 200
	if len(name) > longest {
		name = symbol.Short(name)
	}
	return string([]rune(name)[:min(len([]rune(name)), longest)])
}

// keptPaths maps each path to itself or, if it holds next to nothing, to the nearest above it that holds more.
func (a *analysis) keptPaths(tallies [][slacks]tally) []uint32 {
	const finest, alwaysKept = 100_000, 2
	below := make([]uint64, len(a.tree))
	for id, bySlack := range tallies {
		for _, t := range bySlack {
			below[a.views[id].path] += t.bytes
		}
	}
	for path := len(a.tree) - 1; path > 0; path-- {
		below[a.tree[path].parent] += below[path]
	}
	kept := make([]uint32, len(a.tree))
	for path, node := range a.tree {
		if kept[path] = uint32(path); node.depth > alwaysKept && below[path] < below[0]/finest {
			kept[path] = kept[node.parent]
		}
	}
	return kept
}

// origin is the line that allocated an object, and the one that called its function.
type origin [2]string

// origins returns where most of each sample's bytes were allocated, going by the objects that the heap profiler recorded.
func (a *analysis) origins(sampleOf func(view uint32, s slack) sample) map[sample]origin {
	// Whatever the rate was, a small object stands for about this many bytes.
	const usualRate = 512 << 10
	type candidate struct {
		sample
		origin
	}
	weights, best, byStack := map[candidate]uint64{}, map[sample]origin{}, map[*profile.Call]origin{}
	for _, recorded := range a.dump.Samples {
		o, ok := a.dump.Find(recorded.Address)
		if !ok || a.state[o.ID] == 0 || len(recorded.Stack) == 0 {
			continue
		}
		from, ok := byStack[&recorded.Stack[0]]
		if !ok {
			own := slices.CompactFunc(a.ownCalls(recorded.Stack), func(x, y profile.Call) bool { return x.File == y.File && x.Line == y.Line })
			for i, call := range own[:min(len(own), len(from))] {
				from[i] = fmt.Sprint(a.resolve(call.File), ":", call.Line)
			}
			byStack[&recorded.Stack[0]] = from
		}
		c := candidate{sampleOf(a.state[o.ID], a.slackOf(o)), from}
		if weights[c] += max(o.Size, usualRate); weights[c] >= weights[candidate{c.sample, best[c.sample]}] {
			best[c.sample] = from
		}
	}
	return best
}

func (p *Program) resolve(file string) string {
	if p.Resolve == nil || file == "" {
		return file
	}
	return p.Resolve(file)
}

func (a *analysis) profile() *profile.Profile {
	tallies := make([][slacks]tally, len(a.views))
	for o := range a.dump.Objects {
		if id := a.state[o.ID]; id != 0 {
			tallies[id][a.slackOf(o)].add(tally{1, o.Size, uint64(a.seen[o.ID])})
		}
	}
	kept := a.keptPaths(tallies)
	sampleOf := func(id uint32, s slack) sample {
		if v := a.views[id]; kept[v.path] == v.path {
			return sample{v.path, v.typeName(), s}
		}
		return sample{path: kept[a.views[id].path]}
	}
	sums := map[sample]*tally{}
	var total, withoutType uint64
	for id, bySlack := range tallies {
		for s, t := range bySlack {
			if t.objects == 0 {
				continue
			}
			key := sampleOf(uint32(id), slack(s))
			sums[key] = cmp.Or(sums[key], &tally{})
			sums[key].add(t)
			if total += t.bytes; a.views[id].form == untyped {
				withoutType += t.bytes
			}
		}
	}
	space := profile.Metric{Name: profile.HeldSpace, Unit: "bytes"}
	b := profile.NewBuilder(profile.Info{PeriodType: space, Period: 1}, profile.Metric{Name: profile.HeldObjects, Unit: "count"}, space)
	origins := a.origins(sampleOf)
	for _, key := range slices.SortedFunc(maps.Keys(sums), func(x, y sample) int {
		return cmp.Or(cmp.Compare(x.path, y.path), cmp.Compare(sums[y].bytes, sums[x].bytes), cmp.Compare(x.typ, y.typ), cmp.Compare(x.slack, y.slack))
	}) {
		a.addSample(b, key, *sums[key], origins[key])
	}
	p := b.Profile()
	p.DefaultMetric = profile.HeldSpace
	if withoutType > 0 {
		p.Comments = []string{fmt.Sprintf("%s of %s has no known type, and is counted under %s.", units.Bytes(float64(withoutType)), units.Bytes(float64(total)), profile.StepUntyped)}
	}
	return p
}

func (a *analysis) addSample(b *profile.Builder, key sample, sum tally, from origin) {
	var stack []uint32
	var sharers string
	for path := key.path; path != 0; path = a.tree[path].parent {
		s := a.last(path)
		function := b.Function(profile.Function{Name: s.name, SystemName: s.symbol, File: a.resolve(s.file), StartLine: int32(s.declared)})
		stack = append(stack, b.Location(profile.Location{Mapping: profile.NoMapping}, []profile.Frame{{Function: function, Line: int32(s.line)}}))
		sharers = cmp.Or(sharers, s.sharers)
	}
	var labels []profile.Label
	for _, pair := range [][2]string{
		{profile.TypeLabel, key.typ}, {profile.RootLabel, a.roots[a.tree[key.path].root].kind}, {profile.SharersLabel, sharers},
		{profile.SlackLabel, slackNames[key.slack]}, {profile.AllocatedLabel, from[0]}, {profile.CallerLabel, from[1]},
	} {
		if pair[1] != "" {
			labels = append(labels, b.Label(pair[0], pair[1]))
		}
	}
	if key.slack != noSlack {
		labels = append(labels, profile.Label{Key: b.String(profile.SeenLabel), Number: int64(sum.seen), Unit: b.String("bytes")})
	}
	if entries := a.entries[key.path]; entries > 0 {
		labels = append(labels, profile.Label{Key: b.String(profile.EntriesLabel), Number: int64(entries), Unit: b.String("count")})
		delete(a.entries, key.path)
	}
	b.Add(stack, labels, int64(sum.objects), int64(sum.bytes))
}
