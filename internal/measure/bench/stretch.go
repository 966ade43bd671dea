package bench

import (
	"slices"
	"time"

	"github.com/hone/hone/internal/model/run"
)

// On a shared machine even CPU time is noisy: from one millisecond to the next, another guest takes half of the core
// or gives it back. No whole sample escapes that, but some of many short stretches do.
const (
	stretchTime   = 100 * time.Microsecond
	stretchesTime = 10 * time.Millisecond
	// fewestStretches leaves out slow operations and costly setup.
	fewestStretches = 8
)

// stretch returns how many iterations make a short stretch, or 0 if the benchmark has none or its samples' length is given.
func (m *meter) stretch() int64 {
	if m.last == nil || m.options.Iterations > 0 || m.options.SampleTime > 0 || !hasCPUTime(m.last) {
		return 0
	}
	spent := m.last.Elapsed
	if m.last.CPU > 0 {
		spent = min(spent, m.last.CPU)
	}
	perOp := float64(spent) / float64(m.n)
	if perOp <= 0 || perOp > float64(stretchesTime/fewestStretches) {
		return 0
	}
	return max(int64(float64(stretchTime)/perOp), 1)
}

// quietFigures returns nil unless enough stretches followed a round of n. A stored binary's agent may know of none.
func quietFigures(e *event, n, stretch int64) *run.Quiet {
	s := e.stretches
	reportsItsOwn := slices.Contains(e.Metrics, run.UnitTime) || slices.Contains(e.Metrics, run.UnitThroughput)
	if s == nil || reportsItsOwn || s.Stretches < fewestStretches || s.Fastest <= 0 || s.Tick <= 0 || !hasCPUTime(e) {
		return nil
	}
	return &run.Quiet{Own: float64(max(e.CPU, e.Elapsed-e.queued)) / float64(n), Fastest: float64(s.Fastest) / float64(stretch), Tick: float64(s.Tick)}
}
