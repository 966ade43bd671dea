package exectrace

import (
	"cmp"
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
}

type handler struct {
	name string
	// inner is how many of its requests seemed to come from the process itself.
	count, inner int64
	rows         []row
	index        map[key]int
	// last has the rows of the latest path, which the next one often repeats.
	last  []int
	bands map[int]*band
	// examples has a request for each bucket of the histogram.
	examples map[int]*wall.Timeline
}

type row struct {
	key
	amount
	slow float64
}

type band struct {
	count   int64
	elapsed trace.Time
	// ns is by the handler's rows.
	ns []int64
}

func newTally() *tally { return &tally{handlers: map[string]*handler{}} }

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

func (t *tally) add(r *reader, q *request, parts []part, elapsed trace.Time) *handler {
	h, index := t.handlerOf(q.handler), bandOf(int64(elapsed))
	b := h.bands[index]
	if b == nil {
		b = &band{}
		h.bands[index] = b
	}
	t.count, h.count, b.count, b.elapsed = t.count+1, h.count+1, b.count+1, b.elapsed+elapsed
	// A later example is less likely to be one of warming up.
	if (b.count == 4 || b.count == 1 && h.examples[index/bucketBands] == nil) && q.earlier == nil && q.unit != wall.Operation {
		h.examples[index/bucketBands] = r.timeline(q, parts, elapsed)
	}
	for k, sum := range q.earlier {
		parts = append(parts, part{key: k, amount: sum})
	}
	h.add(parts, b)
	return h
}

func (t *tally) handlerOf(name string) *handler {
	h := t.handlers[name]
	if h == nil && name != "" && len(t.handlers) >= mostHandlers {
		return t.handlerOf("")
	} else if h == nil {
		h = &handler{name: name, index: map[key]int{}, bands: map[int]*band{}, examples: map[int]*wall.Timeline{}}
		t.handlers[name] = h
	}
	return h
}

func (h *handler) add(parts []part, b *band) {
	for i := range parts {
		p := &parts[i]
		if i == len(h.last) {
			h.last = append(h.last, h.rowOf(p.key))
		} else if h.rows[h.last[i]].key != p.key {
			h.last[i] = h.rowOf(p.key)
		}
		index := h.last[i]
		if h.rows[index].add(p.amount); b == nil {
			continue
		} else if index >= len(b.ns) {
			b.ns = append(b.ns, make([]int64, index+1-len(b.ns))...)
		}
		b.ns[index] += p.ns
	}
}

func (h *handler) rowOf(k key) int {
	index, known := h.index[k]
	if !known {
		index = len(h.rows)
		h.index[k], h.rows = index, append(h.rows, row{key: k})
	}
	return index
}

// isMostlyIdle reports whether the time went to listening, or to waits that nothing explains.
func (t *tally) isMostlyIdle(unsure trace.Time) bool {
	all, idle := int64(0), int64(unsure)
	for _, row := range t.handlerOf("").rows {
		if all += row.ns; row.stack.isIdle || row.via == nil && row.state == channel {
			idle += row.ns
		}
	}
	return 2*idle >= all
}

// summarize also works out each row's part in the slowest hundredth.
func (t *tally) summarize(s *wall.Summary) {
	s.Count, s.SlowCount, s.Handlers = float64(t.count), math.Ceil(float64(t.count)/100), map[string]float64{}
	bands, examples := map[int]*band{}, map[int]*wall.Timeline{}
	// The handler with most requests gives the example.
	for _, h := range slices.SortedFunc(maps.Values(t.handlers), func(a, b *handler) int { return cmp.Or(cmp.Compare(a.count, b.count), cmp.Compare(a.name, b.name)) }) {
		s.Handlers[h.name] = float64(h.count)
		maps.Copy(examples, h.examples)
		for index, own := range h.bands {
			b := cmp.Or(bands[index], &band{})
			bands[index], b.count, b.elapsed = b, b.count+own.count, b.elapsed+own.elapsed
		}
	}
	slower := 0.0
	for _, index := range slices.Backward(slices.Sorted(maps.Keys(bands))) {
		b := bands[index]
		count, mean := float64(b.count), int64(b.elapsed)/b.count
		if slower < s.SlowCount {
			for _, h := range t.handlers {
				for i, ns := range cmp.Or(h.bands[index], &band{}).ns {
					h.rows[i].slow += float64(ns) * min((s.SlowCount-slower)/count, 1)
				}
			}
			s.P99 = mean
		}
		if slower < s.SlowCount/2 {
			s.Slowest = examples[index/bucketBands]
		}
		if slower < s.Count/2 {
			s.P50, s.Typical = mean, examples[index/bucketBands]
		}
		slower += count
		first := index / bucketBands * bucketBands
		if len(s.Histogram) == 0 || s.Histogram[0].FromNS != bandStart(first) {
			s.Histogram = slices.Insert(s.Histogram, 0, wall.Bucket{FromNS: bandStart(first), UpToNS: bandStart(first + bucketBands)})
		}
		s.Histogram[0].Count += b.count
	}
}

// placeRunning shares the running time out by the CPU samples on the path, if there are enough.
func (h *handler) placeRunning() {
	const fewest = 10
	var sum row
	for _, row := range h.rows {
		if row.state == running {
			sum.add(row.amount)
			sum.slow += row.slow
		}
	}
	for i := range h.rows {
		if row := &h.rows[i]; row.state == running && sum.samples >= fewest {
			share := float64(row.samples) / float64(sum.samples)
			row.ns, row.slow = int64(share*float64(sum.ns)), share*sum.slow
		}
	}
}

// addTo gives each row a sample. It has the slowest hundredth's part only if the builder has a metric for that.
func (h *handler) addTo(b *profile.Builder, withSlow bool) (total int64) {
	h.placeRunning()
	for _, row := range h.rows {
		labels, values := []profile.Label{b.Label(wall.StateLabel, string(stateNames[row.state]))}, []int64{row.waits, row.ns}
		if row.holder != noState {
			labels = append(labels, b.Label(wall.HolderLabel, string(stateNames[row.holder])))
		}
		if h.name != "" {
			labels = append(labels, b.Label(wall.RequestLabel, h.name))
		}
		if row.test != nil {
			labels = append(labels, b.Label(wall.TestLabel, row.test.name))
		}
		if withSlow {
			values = slices.Insert(values, 1, int64(row.slow))
		}
		if total += row.ns; row.ns > 0 || row.waits > 0 {
			b.Add(b.Stack(row.calls()...), labels, values...)
		}
	}
	return total
}

func (r *reader) finish() *profile.Profile {
	inner := r.tallies[wall.Request].dropInner()
	unit, elapsed := r.choose(), int64(r.now-r.began)
	t := r.tallies[unit]
	summary := &wall.Summary{Unit: unit, Count: 1, Elapsed: elapsed, Procs: r.procs, Busy: float64(r.busy) / float64(max(elapsed, 1)), Collections: r.collections}
	summary.Ties = r.ties()
	inAll := profile.Metric{Name: wall.Metric, Unit: "nanoseconds"}
	metrics := []profile.Metric{{Name: wall.Waits, Unit: "count"}}
	if unit.IsRequest() {
		t.summarize(summary)
		summary.Inner = inner
		metrics = append(metrics, profile.Metric{Name: wall.Slow, Unit: "nanoseconds"})
		for _, q := range r.open {
			if q.unit == unit && !slices.Contains(inner, q.handler) {
				summary.Unfinished++
			}
		}
		summary.Unfinished += r.unfinished
	} else if unit == wall.Operation {
		summary.Parallel = r.mostWorkers
	} else if unit == wall.Program {
		for _, only := range t.handlerOf("").examples {
			summary.Typical = only
		}
	}
	b := profile.NewBuilder(profile.Info{PeriodType: inAll, Period: 1, TimeNanos: r.wallClock, DurationNanos: elapsed, Wall: summary}, append(metrics, inAll)...)
	var total int64
	for _, name := range slices.Sorted(maps.Keys(t.handlers)) {
		total += t.handlers[name].addTo(b, unit.IsRequest())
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
