package bench

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

const (
	shortSample = 100 * time.Millisecond
	// longSample is go test's own length, over which it spreads a benchmark's fixed costs.
	longSample    = time.Second
	timingBudget  = 3 * time.Second
	usualSamples  = 10
	fewestSamples = 3
	mostIteration = 1_000_000_000
	// shortestCPUWindow is the least timed stretch whose CPU time can be told from the cost of reading it.
	shortestCPUWindow = time.Millisecond
)

// meter measures one benchmark at one CPU count.
type meter struct {
	caller
	options *Options
	began   time.Time
	// shortest, if set, replaces shortSample.
	shortest time.Duration
	// countsTiny is false if the runtime cannot place every tiny object on its line.
	countsTiny bool
	// status reports the stage, and how long this benchmark may still take.
	status func(stage string, left time.Duration)

	// n is the iteration count of every sample, and last the latest round of that length.
	n    int64
	last *event

	samples []run.Sample
	// allocs and bytes are each sample's totals per operation.
	allocs, bytes        []float64
	elapsed, cpu, queued time.Duration
}

func (j *job) newMeter(c caller) *meter {
	return &meter{caller: c, options: new(j.Options), began: time.Now(), countsTiny: j.countsTiny, status: func(string, time.Duration) {}}
}

func (m *meter) timeRound(n int64) (*event, error) { return m.round(order{verb: "time", n: n}) }

// outOfTime reports whether optional rounds should give way to the timeout.
func (m *meter) outOfTime() bool {
	return m.options.Timeout > 0 && time.Since(m.began) > m.options.Timeout/2
}

// calibrate chooses the iteration count. first is a round of one iteration, or a call that is yet to run its first.
func (m *meter) calibrate(first *event) (err error) {
	m.status("choosing the iteration count", timingBudget)
	if m.options.Iterations > 0 {
		m.n = m.options.Iterations
		return nil
	}
	if first.Loops {
		if first, err = m.timeRound(1); err != nil {
			return err
		}
	}
	// The first iteration paid for cold caches and lazy initialisation.
	one := first
	if first.Elapsed < longSample {
		if one, err = m.timeRound(1); err != nil {
			return err
		}
		m.last = one
	}
	overhead := m.unqueued(one.Wall-one.Elapsed, one)
	goal := m.options.SampleTime
	if goal == 0 {
		// Costly setup, or a large heap to collect before each call, makes few long samples the better buy.
		goal = min(max(5*overhead, cmp.Or(m.shortest, shortSample)), longSample)
	}
	m.n = 1
	if err := m.growTo(m.withinTimeout(goal), one, overhead); err != nil || m.options.SampleTime != 0 || one.Elapsed >= longSample {
		return err
	}
	if m.n == 1 && !m.outOfTime() {
		// One call fills a sample. A second iteration tells a slow operation from setup inside the timer.
		two, err := m.timeRound(2)
		if err != nil || two.Elapsed > one.Elapsed*3/2 {
			return err
		}
		m.n, m.last = 2, two
	}
	if m.n > 1 {
		perOp := (m.last.Elapsed - one.Elapsed) / time.Duration(m.n-1)
		if fixed := one.Elapsed - perOp; fixed > one.Elapsed/2 && fixed > m.last.Elapsed/50 {
			return m.growTo(m.withinTimeout(min(10*goal, longSample)), m.last, overhead)
		}
	}
	return nil
}

// unqueued takes the waits for a core out of a part of a round, so that a neighbour does not choose the length of
// paired samples. They may have been in another part, so a quarter always stays.
func (m *meter) unqueued(part time.Duration, e *event) time.Duration {
	if m.shortest == 0 {
		return part
	}
	return max(part-e.queued, part/4)
}

func (m *meter) withinTimeout(goal time.Duration) time.Duration {
	if m.options.Timeout > 0 {
		return min(goal, m.options.Timeout/8)
	}
	return goal
}

// growTo raises n until a round is timed for about goal. A loop that stops the timer
// can take far longer than it is timed for, so the untimed part counts too, at a quarter.
func (m *meter) growTo(goal time.Duration, e *event, overhead time.Duration) (err error) {
	growth := 100.0
	if overhead > shortSample {
		growth = 10_000
	}
	for m.n < mostIteration {
		spent := max(m.unqueued(e.Elapsed, e), min(e.CPU, e.Elapsed), (m.unqueued(e.Wall, e)-overhead)/4, 1)
		if spent >= goal*3/4 {
			break
		}
		next := float64(m.n) * min(float64(goal)/float64(spent), growth)
		m.n = min(max(roundIterations(next), m.n+1), mostIteration)
		if e, err = m.timeRound(m.n); err != nil {
			return err
		}
		m.last = e
	}
	return nil
}

// roundIterations keeps two significant digits, and prefers even counts, so that work
// done on every second or tenth iteration comes out as a clean fraction.
func roundIterations(n float64) int64 {
	if n < 2 {
		return max(int64(math.Round(n)), 1)
	}
	step := max(math.Pow(10, math.Floor(math.Log10(n))-1), 2)
	return int64(math.Round(n/step) * step)
}

// time takes the unprofiled samples.
func (m *meter) time() error {
	began := time.Now()
	for !m.enoughSamples(time.Since(began)) {
		if m.last != nil {
			m.status("timing", max(timingBudget/3-time.Since(began), m.last.Wall)+m.profilingTime())
		}
		e, err := m.timeRound(m.n)
		if err != nil {
			return err
		}
		m.addSample(e)
		if err := m.retakeIfStray(); err != nil {
			return err
		}
	}
	return nil
}

// retakeIfStray takes the last sample once more if it may have caught the runtime starting a thread. That
// allocates a few objects and some kilobytes, which in a round of few iterations can double the bytes of each.
func (m *meter) retakeIfStray() error {
	const mostStrays = 16
	if strays := m.last.Allocs % m.n; m.options.Iterations == 0 || m.last.Wall > longSample || strays == 0 || strays > mostStrays {
		return nil
	}
	again, err := m.timeRound(m.n)
	if err == nil && again.Bytes < m.last.Bytes {
		kept := len(m.samples) - 1
		m.samples, m.allocs, m.bytes = m.samples[:kept], m.allocs[:kept], m.bytes[:kept]
		m.addSample(again)
	}
	return err
}

func (m *meter) addSample(e *event) {
	m.last = e
	m.samples = append(m.samples, newSample(e, m.n, len(m.samples)))
	m.allocs, m.bytes = append(m.allocs, float64(e.Allocs)/float64(m.n)), append(m.bytes, float64(e.Bytes)/float64(m.n))
	if m.queued += e.queued; hasCPUTime(e) {
		m.elapsed, m.cpu = m.elapsed+e.Elapsed, m.cpu+e.CPU
	}
}

func (m *meter) enoughSamples(spent time.Duration) bool {
	taken := len(m.samples)
	if m.options.Count > 0 {
		return taken >= m.options.Count
	}
	return taken >= usualSamples || taken >= fewestSamples && spent >= timingBudget || taken > 0 && m.outOfTime()
}

// profilingTime estimates how long the profiled rounds take.
func (m *meter) profilingTime() time.Duration {
	return max(cpuGoal, m.last.Wall) + max(allocationTime, m.last.Wall)
}

func hasCPUTime(e *event) bool { return e.Elapsed >= time.Duration(e.Windows)*shortestCPUWindow }

// waitShare is the share of timed time in which no thread ran or was ready to, or nil if unknown.
func (m *meter) waitShare() *float64 {
	// Windows counts CPU time in ticks of 16 ms.
	if m.elapsed < 5*shortestCPUWindow || m.cpu == 0 && m.elapsed < shortSample {
		return nil
	}
	return new(max(1-float64(m.cpu+m.queued)/float64(m.elapsed), 0))
}

func newSample(e *event, n int64, block int) run.Sample {
	perOp := func(total int64) float64 { return float64(total) / float64(n) }
	values := map[string]float64{run.UnitTime: perOp(int64(e.Elapsed)), run.UnitBytes: perOp(e.Bytes), run.UnitAllocs: perOp(e.Allocs)}
	if hasCPUTime(e) {
		values[run.UnitCPU] = perOp(int64(e.CPU))
	}
	if e.Processed > 0 && e.Elapsed > 0 {
		values[run.UnitThroughput] = float64(e.Processed) * float64(n) / 1e6 / e.Elapsed.Seconds()
	}
	sample := run.Sample{Block: block, Iterations: n, Values: values}
	for i := 0; i+1 < len(e.Metrics); i += 2 {
		unit := e.Metrics[i]
		value, err := strconv.ParseFloat(e.Metrics[i+1], 64)
		switch {
		case err != nil:
		case unit == run.UnitTime && value == 0: // how a benchmark asks for no time to be shown
			delete(values, unit)
		default:
			sample.Set(unit, value)
		}
	}
	return sample
}

// describeNonFinite shows what a benchmark reported that has no place among numbers.
func describeNonFinite(samples []run.Sample) (remarks []string) {
	counts := map[string]int{}
	for _, sample := range samples {
		for unit, text := range sample.NonFinite {
			counts[text+" "+unit]++
		}
	}
	for _, figure := range slices.Sorted(maps.Keys(counts)) {
		remarks = append(remarks, fmt.Sprintf("It reported %s, in %d of %s. A division by zero gives that.", figure, counts[figure], units.Count(float64(len(samples)), "sample")))
	}
	return remarks
}
