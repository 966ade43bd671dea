package bench

import (
	"time"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
)

const (
	// cpuGoal is how much timed work the CPU profile covers.
	cpuGoal   = 1500 * time.Millisecond
	cpuBudget = 3 * time.Second
	// cpuHertz is more than many kernels deliver, so a sample's weight comes from the CPU time that was used.
	cpuHertz = 1000
	// mostCPURounds bounds a short -benchtime=Nx, whose rounds gather next to nothing.
	mostCPURounds = 200
	// mostRestarting is the time that may go into starting processes for those rounds.
	mostRestarting = time.Second
)

// profileCPU repeats the sample's round under the profiler. It gives no profile if the profiler is taken.
func (m *meter) profileCPU(resolve func(string) string) (*profile.Profile, run.Artifact, error) {
	var stacks []rawStack
	var elapsed, used time.Duration
	began, rounds := time.Now(), 0
	for rounds == 0 || elapsed < cpuGoal && time.Since(began) < cpuBudget && rounds < mostCPURounds && !m.outOfTime() {
		m.status("profiling the CPU", m.profilingTime()-min(elapsed, cpuGoal))
		e, err := m.round(order{verb: "cpu", n: m.n, rate: cpuHertz})
		if err != nil || e.ProfilerBusy {
			return nil, run.Artifact{}, err
		}
		rounds++
		stacks, elapsed = append(stacks, e.Stacks...), elapsed+e.Elapsed
		if hasCPUTime(e) {
			used += e.CPU
		} else {
			used += e.Elapsed
		}
		if _, restarts := m.caller.(*ownProcesses); restarts {
			// A process for each is not worth it if all of them together would get a handful of samples.
			const handful = 20 * time.Second / cpuHertz
			if spent := time.Since(began) - elapsed; spent > mostRestarting || elapsed.Seconds()/spent.Seconds() < handful.Seconds()/mostRestarting.Seconds() {
				break
			}
		}
	}
	var count int64
	for _, stack := range stacks {
		count += stack.Count
	}
	period := int64(used) / max(count, 1)
	cpu := profile.Metric{Name: "cpu", Unit: "nanoseconds"}
	b := newStackBuilder(m.symbols(), resolve,
		profile.Info{PeriodType: cpu, Period: period, TimeNanos: began.UnixNano(), DurationNanos: int64(elapsed)},
		profile.Metric{Name: "samples", Unit: "count"}, cpu)
	for _, stack := range stacks {
		if b.isOverhead(stack.PCs) {
			continue
		}
		var labels []profile.Label
		for i := 0; i+1 < len(stack.Labels); i += 2 {
			labels = append(labels, profile.Label{Key: b.String(stack.Labels[i]), Text: b.String(stack.Labels[i+1])})
		}
		b.Add(b.locations(stack.PCs), labels, stack.Count, stack.Count*period)
	}
	artifact := run.Artifact{Kind: run.ProfileCPU, Role: run.RoleWindow, Divisor: float64(m.n) * float64(rounds), Rate: period, Complete: true}
	return b.Profile(), artifact, nil
}
