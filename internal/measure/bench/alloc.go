package bench

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
)

// Recording an allocation takes about a microsecond.
const (
	quickCount     = 300_000
	mostCounted    = 3_000_000
	allocationTime = 500 * time.Millisecond
	tinyBlock      = 16
	// tolerance is how far the lines may be from the benchmark's own totals.
	tolerance = 0.015
)

// allocation is what one stack allocated in objects of one size, over a sample's iterations.
type allocation struct {
	pcs          []uint64
	size         int64
	tiny         bool
	count, bytes float64
}

// census is the allocations of one sample.
type census struct {
	allocations []allocation
	// iterations is how many the allocations stand for.
	iterations, rate int64
	// allocs and bytes are the runtime's own totals for the counted round, per operation.
	allocs, bytes float64
}

// countAllocations finds where a sample's allocations are made. It first counts fewer
// iterations, if a whole sample would be slow, and counts or samples a whole one only
// if that does not reproduce the totals of the timed runs.
func (m *meter) countAllocations(allocsPerOp, bytesPerOp float64) (*census, error) {
	if slices.Max(m.allocs) == 0 {
		return &census{iterations: m.n, rate: 1}, nil
	}
	m.status("counting allocations", max(allocationTime, m.last.Wall))
	total := allocsPerOp * float64(m.n)
	if total > 2*quickCount && m.n > 1 && allocsPerOp <= mostCounted {
		n := roundIterations(quickCount / allocsPerOp)
		c, err := m.countPart(n)
		if err != nil || c.agrees(allocsPerOp, bytesPerOp, m.countsTiny) || m.outOfTime() {
			return c, err
		}
		m.status("counting allocations again, over a whole sample", time.Duration(min(total, mostCounted))*time.Microsecond)
		// Reading the counts collected garbage, which emptied any sync.Pool.
		if _, err := m.timeRound(n); err != nil {
			return nil, err
		}
	}
	rate := int64(1)
	if total > mostCounted {
		// Small objects are the likeliest to be missed, so a few huge ones must not set the rate.
		rate = int64(min(max(bytesPerOp/allocsPerOp, tinyBlock), 128) * total / quickCount)
	}
	return m.count(m.n, rate)
}

// countPart counts n iterations and scales them up to a sample's. What is allocated
// once for each call of the benchmark must not be scaled; a shorter round tells it apart.
func (m *meter) countPart(n int64) (*census, error) {
	c, err := m.count(n, 1)
	if err != nil {
		return nil, err
	}
	inShorter := map[string]float64{}
	if n >= 4 {
		shorter, err := m.count(n/4, 1)
		if err != nil {
			return nil, err
		}
		inShorter = countsByStack(shorter.allocations)
	}
	inLonger := countsByStack(c.allocations)
	factor := float64(m.n) / float64(n)
	for i, a := range c.allocations {
		if key := a.key(); inLonger[key] >= 2*inShorter[key] {
			c.allocations[i].count, c.allocations[i].bytes = a.count*factor, a.bytes*factor
		}
	}
	c.iterations = m.n
	return c, nil
}

func (a allocation) key() string { return fmt.Sprint(a.size, a.pcs) }

func countsByStack(allocations []allocation) map[string]float64 {
	counts := map[string]float64{}
	for _, a := range allocations {
		counts[a.key()] += a.count
	}
	return counts
}

// count runs n iterations under the allocation profiler. Nothing before the last
// ResetTimer may count, and which call is the last is known only from a round before.
func (m *meter) count(n, rate int64) (*census, error) {
	o := order{verb: "alloc", n: n, rate: rate, skipResets: m.last.Resets}
	e, err := m.round(o)
	if err == nil && e.Resets != o.skipResets {
		o.skipResets = e.Resets
		e, err = m.round(o)
	}
	if err != nil {
		return nil, err
	}
	c := &census{iterations: n, rate: rate, allocs: float64(e.Allocs) / float64(n), bytes: float64(e.Bytes) / float64(n)}
	overhead := stackBuilder{frames: m.symbols()}
	var blockBytes, tinyBytes float64
	for _, stack := range e.Stacks {
		if overhead.isOverhead(stack.PCs) {
			continue
		}
		a := allocation{pcs: stack.PCs, size: stack.Size, count: float64(stack.Count), tiny: stack.Size&1 == 1}
		sampledSize := a.size
		if a.tiny { // see _agent/runtime
			a.size, sampledSize = stack.Size>>2, tinyBlock
		}
		a.count /= profile.SampleChance(sampledSize, rate)
		a.bytes = a.count * float64(a.size)
		if a.tiny {
			tinyBytes += a.bytes
			blockBytes += a.count * tinyBlock * float64(stack.Size>>1&1)
		}
		c.allocations = append(c.allocations, a)
	}
	// Which tiny object opens a block is chance, so the blocks are shared out by size.
	for i, a := range c.allocations {
		if a.tiny {
			c.allocations[i].bytes *= blockBytes / tinyBytes
		}
	}
	return c, nil
}

// perOp adds up the lines.
func (c *census) perOp() (allocs, bytes float64) {
	for _, a := range c.allocations {
		allocs, bytes = allocs+a.count, bytes+a.bytes
	}
	return allocs / float64(c.iterations), bytes / float64(c.iterations)
}

// agrees reports whether the lines add up to the given totals. The runtime allocates
// a little by itself, so the smallest differences are ignored.
func (c *census) agrees(allocsPerOp, bytesPerOp float64, countsTiny bool) bool {
	near := func(got, want, floor float64) bool { return math.Abs(got-want) <= max(tolerance*want, floor) }
	allocs, bytes := c.perOp()
	return near(bytes, bytesPerOp, 0.1) && (near(allocs, allocsPerOp, 0.001) || !countsTiny && allocs < allocsPerOp)
}

// profile writes the census as a heap profile. As in Go's own, the runtime's frames
// are left off the stacks; a label keeps the one that was called.
func (c *census) profile(frames map[uint64]rawFrame, resolve func(string) string) *profile.Profile {
	b := newStackBuilder(frames, resolve,
		profile.Info{PeriodType: profile.Metric{Name: "space", Unit: "bytes"}, Period: c.rate, TimeNanos: time.Now().UnixNano()},
		profile.Metric{Name: "alloc_objects", Unit: "count"}, profile.Metric{Name: "alloc_space", Unit: "bytes"})
	var counts, bytes rounder
	for _, a := range c.allocations {
		allocator, pcs := capture.DirectAllocator, a.pcs
		i := slices.IndexFunc(pcs, func(pc uint64) bool { return !symbol.IsRuntime(frames[pc].Function) })
		if i > 0 && slices.ContainsFunc(pcs[:i], func(pc uint64) bool { return strings.HasPrefix(frames[pc].Function, "runtime.gc") }) {
			// The collector allocates a little for itself, on whichever line happened to set it off.
			pcs = pcs[:i]
		} else if i > 0 {
			allocator, pcs = frames[pcs[i-1]].Function, pcs[i:]
		}
		labels := []profile.Label{
			{Key: b.String("bytes"), Number: a.size, Unit: b.String("bytes")},
			{Key: b.String(run.AllocatorLabel), Text: b.String(allocator)},
		}
		b.Add(b.locations(pcs), labels, counts.round(a.count), bytes.round(a.bytes))
	}
	return b.Profile()
}

// rounder rounds a series so that its sum stays right.
type rounder struct{ carry float64 }

func (r *rounder) round(value float64) int64 {
	rounded := math.Round(value + r.carry)
	r.carry += value - rounded
	return int64(rounded)
}
