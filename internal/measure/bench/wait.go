package bench

import (
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
)

const (
	waitGoal       = 300 * time.Millisecond
	mostWaitRounds = 20
)

// mayWait reports whether a benchmark is idle at times or works on other goroutines, or whether the CPU profile is too thin to tell.
func mayWait(cpu *profile.Profile, waitShare *float64) bool {
	const fewSamples, idle = 20, 0.1
	if cpu == nil || cpu.Total(0) < fewSamples || waitShare != nil && *waitShare > idle {
		return true
	}
	var calls []profile.Call
	for s := range cpu.Len() {
		calls = cpu.AppendCalls(calls[:0], s)
		onOwnGoroutine := slices.ContainsFunc(calls, func(c profile.Call) bool { return c.Function == "testing.(*B).runN" })
		inProgram := slices.ContainsFunc(calls, func(c profile.Call) bool {
			return !symbol.IsRuntime(c.Function) && !strings.HasPrefix(c.Function, "testing.hone")
		})
		if inProgram && !onOwnGoroutine {
			return true
		}
	}
	return false
}

// profileWaits takes the block and mutex profiles, in rounds of their own, since recording a wait lengthens it.
func (j *job) profileWaits(m *meter, target *run.Target) error {
	// Where events are many, recording a tenth of them keeps that distortion small.
	rate := int64(1)
	if m.n >= 10_000 {
		rate = 10
	}
	var stacks []rawStack
	var elapsed time.Duration
	began, rounds := time.Now(), 0
	for ; rounds == 0 || time.Since(began) < waitGoal && rounds < mostWaitRounds; rounds++ {
		m.status("profiling waits", allocationTime)
		e, err := m.round(order{verb: "wait", n: m.n, rate: rate})
		if err != nil {
			return err
		}
		stacks, elapsed = append(stacks, e.Stacks...), elapsed+e.Elapsed
	}
	contentions := profile.Metric{Name: "contentions", Unit: "count"}
	for _, kind := range []string{run.ProfileBlock, run.ProfileMutex} {
		b := newStackBuilder(m.symbols(), j.compiler.Graph.Resolve,
			profile.Info{PeriodType: contentions, Period: 1, TimeNanos: began.UnixNano(), DurationNanos: int64(elapsed)},
			contentions, profile.Metric{Name: "delay", Unit: "nanoseconds"})
		for _, stack := range stacks {
			if slices.Contains(stack.Labels, kind) && !b.isOverhead(stack.PCs) && !b.isHarnessWaiting(stack.PCs) {
				b.Add(b.locations(stack.PCs), nil, stack.Count, stack.Size)
			}
		}
		artifact := run.Artifact{Kind: kind, Role: run.RoleWindow, Divisor: float64(m.n) * float64(rounds), Rate: rate, Complete: true}
		if err := j.recording.AddProfile(target, artifact, b.Profile()); err != nil {
			return err
		}
	}
	return nil
}

// isHarnessWaiting reports whether it is package testing that waits, as RunParallel does for its workers.
func (b *stackBuilder) isHarnessWaiting(pcs []uint64) bool {
	for _, pc := range pcs {
		if name := b.frames[pc].Function; !symbol.IsRuntime(name) && symbol.Package(name) != "sync" {
			return symbol.Package(name) == "testing"
		}
	}
	return false
}
