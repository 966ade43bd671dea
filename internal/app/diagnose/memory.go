package diagnose

import (
	"fmt"
	"math"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

// accountForMemory says what a process's size is made of, and how far its heap dumps can be trusted.
func accountForMemory(t *run.Target, subject attribute.Subject, report *finding.Target) {
	for _, artifact := range t.Profiles {
		if p := subject.Holders[artifact.Role]; artifact.Dump != nil && p != nil {
			report.Warnings = append(report.Warnings, describeDump(artifact, p, subject.Selector))
			break
		}
	}
	peak := t.Measured[run.UnitPeakMemory]
	if t.Memory == nil || peak == 0 {
		return
	}
	m := divide(t.Memory, peak)
	m.Verdict = verdictOn(m, t.Memory, t.Measured[run.UnitGCShare])
	// The heap profile's figure is only a sample.
	if report.Memory = m; report.Measured[run.UnitPeakHeap] != nil && m.IsCollected {
		report.Measured[run.UnitPeakHeap] = &m.Live
	}
}

func describeDump(artifact run.Artifact, p *profile.Profile, selector string) string {
	const agreement, slack = 0.02, 256 << 10
	held, live := p.Total(p.MetricIndex(profile.HeldSpace)), float64(artifact.Dump.Live)
	text := fmt.Sprintf("The heap dump has %s that can be reached, and stopped the program for %s.", units.Bytes(held), units.Duration(float64(artifact.Dump.PauseNS)))
	if math.Abs(held-live) > agreement*live+slack {
		text += fmt.Sprintf(" The collection just before found %s: the program was still at work, or the rest is held in a way that dumps leave out, such as by runtime.AddCleanup.", units.Bytes(live))
	}
	return text + untypedNote(p) + " hone flame --metric held_space" + selector + " shows all paths."
}

// untypedNote is "" unless a notable part of a dump has no type.
func untypedNote(p *profile.Profile) string {
	space, untyped := p.MetricIndex(profile.HeldSpace), 0.0
	for s, bytes := range p.Values[space] {
		if _, _, isTyped := p.Label(s, profile.TypeLabel); !isTyped && len(p.Stacks.Row(s)) > 0 {
			if at := p.Positions(p.Stacks.Row(s)[0]); len(at) > 0 && at[0].Name == profile.StepUntyped {
				untyped += float64(bytes)
			}
		}
	}
	if untyped < max(0.01*p.Total(space), 64<<10) {
		return ""
	}
	return fmt.Sprintf(" %s of it has no type that hone could find, and is counted under %s.", units.Bytes(untyped), profile.StepUntyped)
}

// largestHeap returns the heap at the peak and its live part, as the collector counts them: written to or not.
func largestHeap(look *run.Memory) (objects, live float64) {
	if look.Largest < look.Objects {
		return float64(look.Objects), look.LiveNow()
	}
	// The heap is at its largest as a collection ends, which a look only follows.
	objects, live = float64(look.Largest), float64(look.LargestLive)
	// GOGC lets no heap get this far ahead of what is live, so most was live until just now, and only the new part was garbage.
	const leastGoal = 4 << 20
	if pace := float64(look.GOGC) / 100; pace > 0 && objects > 2*max(live*(1+pace), leastGoal*pace) {
		live = max(live, objects-float64(look.Allocated-look.Kept))
	}
	return objects, live
}

// divide splits the peak by the look that was taken nearest to it.
func divide(look *run.Memory, peak float64) *finding.Memory {
	m := &finding.Memory{Peak: peak, IsCollected: look.Collections > 0, Stacks: float64(look.Stacks), Runtime: float64(look.Runtime)}
	objects, live := largestHeap(look)
	heap, rest := float64(look.Objects+look.Idle), 0.0
	if in := look.Resident; in.Heap > 0 {
		m.Stacks, m.Runtime = min(m.Stacks, float64(in.Heap)), min(m.Runtime, float64(in.Other))
		m.Binary, m.Files, m.Outside = new(float64(in.Binary)), new(float64(in.Files)), new(float64(in.Files+in.Other)-m.Runtime)
		heap, rest = float64(in.Heap)-m.Stacks, *m.Binary+*m.Outside
	}
	rest += m.Stacks + m.Runtime
	// What the runtime has returned since was in memory at the peak, and what was never written to was not.
	heap = max(min(max(heap, objects), peak-rest), 0)
	written := min(heap/max(objects, 1), 1)
	m.Live, m.Garbage = written*min(live, objects), written*max(objects-live, 0)
	m.Freed = max(heap-m.Live-m.Garbage, 0)
	// The kernel's count of the peak lags a little, and the process moves on between the two readings.
	const rounding = 0.04
	if m.Unseen = peak - heap - rest; m.Unseen < rounding*peak {
		for _, part := range []*float64{&m.Live, &m.Garbage, &m.Freed, &m.Stacks, &m.Runtime, m.Binary, m.Outside, m.Files} {
			if part != nil {
				*part *= peak / (heap + rest)
			}
		}
		m.Unseen = 0
	}
	return m
}

func verdictOn(m *finding.Memory, look *run.Memory, collecting float64) string {
	// Below this, the runtime and the binary are most of any process.
	const leastPeak, small, large = 32 << 20, 0.4, 1.0 / 3
	switch heap := m.Live + m.Garbage; {
	case m.Peak < leastPeak:
		return ""
	case heap < small*m.Peak && m.Freed > m.Peak/2:
		return fmt.Sprintf("%s of a peak of %s had been freed when hone looked, but not returned to the system. The heap or the stacks were that large earlier, so to return it sooner may not lower the peak.", units.Bytes(m.Freed), units.Bytes(m.Peak))
	case heap < small*m.Peak:
		return fmt.Sprintf("The Go heap is the small part of this process: %s of a peak of %s. ", units.Bytes(heap), units.Bytes(m.Peak)) + largestOtherPart(m)
	case look.GOGC < 0 && !m.IsCollected:
		return fmt.Sprintf("With GOGC=off nothing was collected, so garbage may be most of the heap's %s. GOMEMLIMIT would bound that, and cost CPU only near the limit.", units.Bytes(heap))
	case m.Garbage >= large*m.Peak && m.Garbage >= leastPeak/2:
		return tradeFor(m, look, collecting)
	}
	return ""
}

func largestOtherPart(m *finding.Memory) string {
	outside, files := finding.Value(m.Outside), finding.Value(m.Files)
	most, text := 0.0, ""
	for _, part := range []struct {
		bytes float64
		text  string
	}{
		{outside - files, "%s lies outside Go, as memory from cgo or mmap does. No heap profile shows that, and GOMEMLIMIT does not count it."},
		{files, "%s lies outside Go, in files that are mapped with mmap or as libraries. The system can take back those pages that are not changed."},
		{m.Stacks, "%s is goroutines' stacks: there are many goroutines, or they recurse deeply."},
		{m.Freed, "%s is heap that was freed but not returned to the system. The runtime does that slowly, and sooner under GOMEMLIMIT or debug.FreeOSMemory."},
		{finding.Value(m.Binary), "%s is the binary: its code, and its package variables."},
		{m.Runtime, "%s is the runtime's own records."},
		{m.Unseen, "%s was not seen: it came and went between two looks, or this system does not say whose it is."},
	} {
		if part.bytes > most {
			most, text = part.bytes, fmt.Sprintf(part.text, units.Bytes(part.bytes))
		}
	}
	return text
}

// tradeFor says what half the garbage would cost. The collector's work is the same each time, so twice as often is twice the CPU.
func tradeFor(m *finding.Memory, look *run.Memory, collecting float64) string {
	text := fmt.Sprintf("Garbage awaiting collection is %s of the peak memory: %s, beside %s that is live. ", units.Percent(m.Garbage/m.Peak), units.Bytes(m.Garbage), units.Bytes(m.Live))
	// The limit also counts pages that were never written.
	objects, live := largestHeap(look)
	setting := fmt.Sprintf("GOMEMLIMIT=%.0fMiB", math.Ceil(((objects+live)/2+float64(look.Stacks+look.Runtime))/(1<<20)))
	// Under a limit that binds, or with a heap this small, GOGC does not set the pace.
	if look.GOGC > 1 && m.Garbage > m.Live*float64(look.GOGC)/200 && m.Live > 4<<20 {
		setting = fmt.Sprintf("GOGC=%d or %s", look.GOGC/2, setting)
	}
	text += fmt.Sprintf("%s would save about %s, and collect about twice as often", setting, units.Bytes(m.Garbage/2))
	if collecting >= 0.005 {
		text += fmt.Sprintf(", which now takes %s of the CPU", units.Percent(collecting))
	}
	return text + ". That limit assumes that the live heap grows no further: near it, the collector runs all the time. To allocate less saves CPU, but not this memory."
}
