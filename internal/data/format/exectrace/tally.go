package exectrace

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"

	"golang.org/x/exp/trace"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/model/wall"
)

// tally adds up the requests of one unit. Which are the slowest is known only at the end, so it keeps sums for each narrow band of latency.
type tally struct {
	count    int64
	handlers map[string]*handler
	rows     []row
	bands    map[int]*band
}

type handler struct {
	count int64
	rows  map[key]int32
}

type row struct {
	key
	amount
	handler string
	slow    float64
}

type band struct {
	count   int64
	elapsed trace.Time
	ns      map[int32]int64
	example *wall.Timeline
}

func newTally() *tally { return &tally{handlers: map[string]*handler{}, bands: map[int]*band{}} }

// A band is one of 32 in each doubling, and a bucket of the histogram one of 4.
const bandBits, bucketBands = 5, 8

func bandOf(elapsed int64) int {
	shift := max(bits.Len64(uint64(elapsed))-1-bandBits, 0)
	return shift<<bandBits + int(elapsed>>shift)
}

func bandStart(band int) int64 {
	shift := max(band>>bandBits-1, 0)
	return int64(band-shift<<bandBits) << shift
}

// mostHandlers keeps tasks with a name each from filling the memory.
const mostHandlers = 200

func (t *tally) add(r *reader, q *request, parts []part, elapsed trace.Time) {
	b := t.bands[bandOf(int64(elapsed))]
	if b == nil {
		b = &band{ns: map[int32]int64{}}
		t.bands[bandOf(int64(elapsed))] = b
	}
	t.count, b.count, b.elapsed = t.count+1, b.count+1, b.elapsed+elapsed
	// A later example is less likely to be one of warming up.
	if b.count&(b.count-1) == 0 && b.count <= 16 && q.earlier == nil && q.unit != wall.Operation {
		b.example = r.timeline(q, parts, elapsed)
	}
	for k, sum := range q.earlier {
		parts = append(parts, part{key: k, amount: sum})
	}
	t.addParts(parts, q.handler, b).count++
}

func (t *tally) addParts(parts []part, name string, b *band) *handler {
	if t.handlers[name] == nil && len(t.handlers) >= mostHandlers {
		name = ""
	}
	h := t.handlers[name]
	if h == nil {
		h = &handler{rows: map[key]int32{}}
		t.handlers[name] = h
	}
	for i := range parts {
		p := &parts[i]
		index, known := h.rows[p.key]
		if !known {
			index = int32(len(t.rows))
			h.rows[p.key], t.rows = index, append(t.rows, row{key: p.key, handler: name})
		}
		if t.rows[index].add(p.amount); b != nil {
			b.ns[index] += p.ns
		}
	}
	return h
}

// isMostlyIdle reports whether the time went to listening, or to waits that nothing explains.
func (t *tally) isMostlyIdle(unsure trace.Time) bool {
	all, idle := int64(0), int64(unsure)
	for _, row := range t.rows {
		if all += row.ns; row.stack.isIdle || row.via == nil && row.state == channel {
			idle += row.ns
		}
	}
	return 2*idle >= all
}

// summarize also works out each row's part in the slowest hundredth.
func (t *tally) summarize(s *wall.Summary) {
	s.Count, s.SlowCount, s.Handlers = float64(t.count), math.Ceil(float64(t.count)/100), map[string]float64{}
	for name, h := range t.handlers {
		s.Handlers[name] = float64(h.count)
	}
	slower := 0.0
	for _, index := range slices.Backward(slices.Sorted(maps.Keys(t.bands))) {
		b := t.bands[index]
		count, mean := float64(b.count), int64(b.elapsed)/b.count
		if slower < s.SlowCount {
			for i, ns := range b.ns {
				t.rows[i].slow += float64(ns) * min((s.SlowCount-slower)/count, 1)
			}
			s.P99 = mean
		}
		if slower < s.SlowCount/2 {
			s.Slowest = b.example
		}
		if slower < s.Count/2 {
			s.P50, s.Typical = mean, b.example
		}
		slower += count
		first := index / bucketBands * bucketBands
		if len(s.Histogram) == 0 || s.Histogram[0].FromNS != bandStart(first) {
			s.Histogram = slices.Insert(s.Histogram, 0, wall.Bucket{FromNS: bandStart(first), UpToNS: bandStart(first + bucketBands)})
		}
		s.Histogram[0].Count += b.count
	}
}

// placeRunning shares each handler's running time out by the CPU samples on its path, where there are enough.
func (t *tally) placeRunning() {
	const fewest = 10
	sums := map[string]*row{}
	for name := range t.handlers {
		sums[name] = &row{}
	}
	for _, row := range t.rows {
		if sum := sums[row.handler]; row.state == running {
			sum.add(row.amount)
			sum.slow += row.slow
		}
	}
	for i := range t.rows {
		if row, sum := &t.rows[i], sums[t.rows[i].handler]; row.state == running && sum.samples >= fewest {
			share := float64(row.samples) / float64(sum.samples)
			row.ns, row.slow = int64(share*float64(sum.ns)), share*sum.slow
		}
	}
}

func (r *reader) finish() *profile.Profile {
	unit, elapsed := r.choose(), int64(r.now-r.began)
	t := r.tallies[unit]
	summary := &wall.Summary{Unit: unit, Count: 1, Elapsed: elapsed, Procs: r.procs, Busy: float64(r.busy) / float64(max(elapsed, 1)), Collections: r.collections}
	metrics := []profile.Metric{{Name: wall.Waits, Unit: "count"}, {Name: wall.Metric, Unit: "nanoseconds"}}
	if unit.IsRequest() {
		t.summarize(summary)
		metrics = append(metrics, profile.Metric{Name: wall.Slow, Unit: "nanoseconds"})
		for q := range r.open {
			if q.unit == unit {
				summary.Unfinished++
			}
		}
		summary.Unfinished += r.unfinished
	} else if unit == wall.Program {
		for _, only := range t.bands {
			summary.Typical = only.example
		}
	}
	t.placeRunning()
	b := profile.NewBuilder(profile.Info{PeriodType: metrics[1], Period: 1, TimeNanos: r.wallClock, DurationNanos: elapsed, Wall: summary}, metrics...)
	var total int64
	for _, row := range t.rows {
		labels := []profile.Label{b.Label(wall.StateLabel, string(stateNames[row.state]))}
		if row.holder != noState {
			labels = append(labels, b.Label(wall.HolderLabel, string(stateNames[row.holder])))
		}
		if row.handler != "" {
			labels = append(labels, b.Label(wall.RequestLabel, row.handler))
		}
		if total += row.ns; row.ns > 0 || row.waits > 0 {
			b.Add(b.Stack(row.calls()...), labels, []int64{row.waits, row.ns, int64(row.slow)}[:len(metrics)]...)
		}
	}
	p := b.Profile()
	if p.DefaultMetric = wall.Metric; !unit.IsRequest() && unit != wall.Goroutines && int64(r.guessed) > total/20 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("For %s, hone did not see which goroutine was being waited for, and followed the one that was last active.", units.Duration(float64(r.guessed))))
	}
	return p
}

// calls joins the stacks of all the goroutines on the way, leaf first.
func (k key) calls() []profile.Call {
	calls := slices.Clone(k.stack.calls)
	for l := k.via; l != nil; l = l.outer {
		if len(calls) > 0 || l.marker != wall.HeldBy {
			calls = append(calls, profile.Call{Function: l.marker})
		}
		calls = append(calls, l.stack.calls...)
	}
	if len(calls) == 0 {
		return []profile.Call{{Function: "(" + string(stateNames[k.state]) + ")"}}
	}
	return calls
}
