// Package outlook says what findings mean for the whole: what each could gain, and how the time grows with the input.
package outlook

import (
	"cmp"
	"slices"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
)

// leastLeft is the smallest rest of the time that a measurement is trusted to tell from none.
const leastLeft = 0.02

// AddGains works out each finding's gain. beside is the share of the CPU time that was spent
// on goroutines other than the one that is timed, the collector's apart.
func AddGains(t *finding.Target, beside float64) {
	c := clockOf(t, beside)
	// A queue is as long as those ahead take, so a shorter wait of theirs would gain more than its own share.
	const longQueue = 0.1
	isQueue := func(f finding.Finding) bool {
		return (f.Kind == finding.PoolWait || f.Kind == finding.LockContention) && finding.Value(f.LatencyShare) >= longQueue
	}
	hasQueue := slices.ContainsFunc(t.Findings, isQueue)
	for i, f := range t.Findings {
		part, of := c.partOf(f)
		if part <= 0 || hasQueue && f.IsDelay() && !isQueue(f) {
			continue
		}
		left := max(leastLeft, finding.Value(f.CPUShareError)*c.running)
		t.Findings[i].Gain = &finding.Gain{Speedup: 1 / max(1-part, left), Of: of, IsOpen: 1-part < left}
	}
}

// clock relates a target's CPU time to its elapsed time.
type clock struct {
	// cpu and elapsed are nanoseconds, or 0. elapsed leaves out the time spent waiting for a core.
	cpu, elapsed, cores float64
	// running is the share of the elapsed time that is not waiting.
	running float64
	// collection is the collector's share of the CPU time, and background the part of that which ran beside the timed goroutine.
	collection, background float64
	// isSerial is set if one goroutine does the work, so that its time is the elapsed time.
	isSerial bool
	// isTracedWaiting is set if a trace shows that the elapsed time is mostly waits, so that a gain in CPU time would mislead.
	isTracedWaiting bool
}

func clockOf(t *finding.Target, beside float64) clock {
	const littleBeside = 0.1
	figure := func(unit string) float64 { return finding.Value(t.Measured[unit]) }
	c := clock{cores: float64(t.Procs), running: 1 - finding.Value(t.WaitShare), isTracedWaiting: t.Latency != nil && t.Latency.MostlyWaits}
	switch {
	case t.Per == run.PerOp:
		c.cpu, c.elapsed = figure(run.UnitCPU), figure(run.UnitTime)
	case t.WaitShare != nil && t.Load == nil:
		c.cpu, c.elapsed = figure(run.UnitUser)+figure(run.UnitSystem), figure(run.UnitReal)
	}
	for _, f := range t.Findings {
		c.collection += finding.Value(f.GCShare)
	}
	if c.isSerial = c.elapsed > 0 && beside < littleBeside; c.cpu > 0 {
		c.background = min(max(1-c.elapsed*c.running/c.cpu, 0), c.collection)
		c.elapsed = min(c.elapsed, c.cpu+c.elapsed*(1-c.running))
	}
	return c
}

// partOf is the most of the time that a finding can be to blame for.
func (c clock) partOf(f finding.Finding) (part float64, of string) {
	share := finding.Value(f.CPUShare)
	if f.IsWithinError() {
		share = 0
	}
	switch wait := finding.Value(f.WaitNS); {
	case f.Kind.IsHeld():
		return 0, ""
	case finding.Value(f.LatencyShare) > 0 && (wait > 0 || share == 0 || c.isTracedWaiting):
		return *f.LatencyShare, finding.OfElapsed
	case wait > 0 && c.elapsed > 0 && c.cpu > 0 && (c.cores > 0 || wait < c.elapsed):
		// Waits add up over goroutines, but the work that is left still has to fit on the cores.
		left := max(c.elapsed-wait-share*c.cpu, c.cpu*(1-share)/cmp.Or(c.cores, 1e9))
		return 1 - left/c.elapsed, finding.OfElapsed
	case wait > 0:
		return 0, ""
	case !c.isSerial:
		return share, finding.OfCPU
	}
	// What the collector did on another core took none of the elapsed time, so the rest took more than its share.
	if share > 0 && c.background > 0 && c.background < 1 {
		share = max(share, (share-finding.Value(f.GCShare)*c.background/c.collection)/(1-c.background))
	}
	return share * c.running, finding.OfElapsed
}
