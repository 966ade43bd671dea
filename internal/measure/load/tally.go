package load

import (
	"fmt"
	"maps"
	"math"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	hdr "github.com/HdrHistogram/hdrhistogram-go"

	"github.com/hone/hone/internal/data/remote"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

const longestLatency = 24 * time.Hour

// tally is the results of a few connections. A histogram is too large for each to have its own.
type tally struct {
	sync.Mutex
	latencies *hdr.Histogram
	longest   time.Duration
	bytes     int64
	status    map[int]int64
	errors    map[string]*failures
	// last is when the last response came.
	last time.Duration
	// sent counts requests at a fixed rate, queued those that waited for a connection, and overslept those that hone woke late for.
	sent, queued, overslept int64
}

type failures struct {
	count int64
	first error
	when  time.Duration
}

func newTally() *tally {
	return &tally{latencies: hdr.New(1, int64(longestLatency), 3), status: map[int]int64{}, errors: map[string]*failures{}}
}

func (t *tally) response(status int, bytes int64, latency, now time.Duration) {
	t.Lock()
	defer t.Unlock()
	_ = t.latencies.RecordValue(int64(min(latency, longestLatency)))
	t.status[status]++
	t.bytes, t.longest, t.last = t.bytes+bytes, max(t.longest, latency), max(t.last, now)
}

func (t *tally) failure(kind string, err error, when time.Duration) {
	t.Lock()
	defer t.Unlock()
	t.addFailures(kind, &failures{1, err, when})
}

func (t *tally) addFailures(kind string, more *failures) {
	if known := t.errors[kind]; known != nil {
		if more.when > known.when {
			more.first, more.when = known.first, known.when
		}
		more.count += known.count
	}
	t.errors[kind] = more
}

func (t *tally) delayed(queued, overslept bool) {
	t.Lock()
	defer t.Unlock()
	t.sent++
	if queued {
		t.queued++
	}
	if overslept {
		t.overslept++
	}
}

func (g *Generator) total() *tally {
	total := newTally()
	for _, t := range g.tallies {
		total.latencies.Merge(t.latencies)
		total.bytes, total.longest, total.last = total.bytes+t.bytes, max(total.longest, t.longest), max(total.last, t.last)
		total.sent, total.queued, total.overslept = total.sent+t.sent, total.queued+t.queued, total.overslept+t.overslept
		for status, count := range t.status {
			total.status[status] += count
		}
		for kind, f := range t.errors {
			total.addFailures(kind, new(*f))
		}
	}
	return total
}

func (g *Generator) summarize(ownCPU time.Duration) *run.Load {
	t := g.total()
	elapsed := max(g.end(), t.last, 1)
	result := &run.Load{
		URL: remote.Redact(g.URL), Method: g.Method, Connections: g.Connections, DurationNS: int64(elapsed),
		Requests: t.latencies.TotalCount(), BytesPerSecond: float64(t.bytes) / elapsed.Seconds(), Histogram: histogram(t.latencies),
		Status: map[string]int64{}, Errors: map[string]int64{errorConnect: 0, errorWrite: 0, errorRead: 0, errorTimeout: 0}, Causes: map[string]string{},
	}
	result.RPS = float64(result.Requests) / elapsed.Seconds()
	if g.Rate > 0 {
		result.Rate = &g.Rate
		if g.ctx.Err() == nil {
			result.Unsent = max(int64(g.Rate*g.end().Seconds())-t.sent, 0)
		}
	}
	if result.Requests > 0 {
		result.OwnCPUNS = float64(ownCPU) / float64(result.Requests)
		at := func(percentile float64) *float64 {
			return new(float64(min(t.latencies.ValueAtPercentile(percentile), int64(t.longest))))
		}
		result.Latency = run.Latency{
			Mean: new(t.latencies.Mean()), Stddev: new(t.latencies.StdDev()), P50: at(50), P90: at(90), P99: at(99), P999: at(99.9), Max: new(float64(t.longest)),
		}
	}
	for status, count := range t.status {
		result.Status[strconv.Itoa(status)] = count
	}
	for kind, f := range t.errors {
		result.Errors[kind], result.Causes[kind] = f.count, remote.Cause(f.first, g.Timeout)
	}
	result.Warnings = append(g.serverWarnings(t, result), g.ownWarnings(t, result, ownCPU)...)
	return result
}

func histogram(latencies *hdr.Histogram) []run.Bucket {
	buckets := []run.Bucket{}
	for _, bar := range latencies.Distribution() {
		if bar.Count == 0 {
			continue
		}
		upTo := int64(1000 * math.Exp2(math.Ceil(math.Log2(max(float64(bar.To), 1000)/1000))))
		if len(buckets) == 0 {
			buckets = append(buckets, run.Bucket{UpToNS: upTo})
		}
		for buckets[len(buckets)-1].UpToNS < upTo {
			buckets = append(buckets, run.Bucket{UpToNS: 2 * buckets[len(buckets)-1].UpToNS})
		}
		buckets[len(buckets)-1].Count += bar.Count
	}
	return buckets
}

func (g *Generator) serverWarnings(t *tally, result *run.Load) []string {
	warnings := []string{}
	for _, kind := range slices.Sorted(maps.Keys(t.errors)) {
		f := t.errors[kind]
		warning := fmt.Sprintf("%s got no response (%s): %s.", units.Count(float64(f.count), "request"), kind, result.Causes[kind])
		if kind == errorConnect && result.Requests > 0 && t.last < f.when+time.Second && t.last < g.end()*9/10 {
			warning += fmt.Sprintf(" The server seems to have died after %s.", units.Duration(float64(t.last)))
		}
		if kind == errorTimeout && result.Requests > 0 {
			warning += " The latencies leave these out, so the true tail is longer."
		}
		warnings = append(warnings, warning)
	}
	for _, status := range slices.Sorted(maps.Keys(t.status)) {
		if share := float64(t.status[status]) / float64(result.Requests); status >= 300 && status != http.StatusNotModified && share >= 0.01 {
			warnings = append(warnings, fmt.Sprintf("%s of the responses were %d %s, so the figures are partly or wholly those of that reply.",
				units.Percent(share), status, http.StatusText(status)))
		}
	}
	if upper := strings.ToUpper(g.Method); upper != g.Method {
		warnings = append(warnings, fmt.Sprintf("The method went out as typed, and to a server %s is not %s.", g.Method, upper))
	}
	return warnings
}

// ownWarnings say when the figures are hone's limits rather than the server's.
func (g *Generator) ownWarnings(t *tally, result *run.Load, ownCPU time.Duration) (warnings []string) {
	cores := float64(ownCPU) / float64(result.DurationNS)
	local := g.URL.Hostname() == "localhost" || net.ParseIP(g.URL.Hostname()).IsLoopback()
	switch available := float64(runtime.GOMAXPROCS(0)); {
	case cores > 0.85*available || t.overslept > t.sent/10 && t.sent >= 100:
		warnings = append(warnings, "The load generator itself is the limit: it was short of CPU, so the server may be faster than this. Run it on a machine with more to spare.")
	case local && cores > float64(runtime.NumCPU())/3:
		warnings = append(warnings, fmt.Sprintf("The load generator took %.1f of the %d cores that it shares with the server, so it is part of the limit.", cores, runtime.NumCPU()))
	}
	if result.Unsent > 0 {
		warnings = append(warnings, fmt.Sprintf("%s came due but could not be sent in time, so the true latencies are longer than these.", units.Count(float64(result.Unsent), "request")))
	}
	if t.queued > t.sent/20 {
		warnings = append(warnings, fmt.Sprintf("%s of the requests waited for a free connection, which counts in their latency. If the server can take more at once, raise --connections.",
			units.Percent(float64(t.queued)/float64(t.sent))))
	}
	return warnings
}
