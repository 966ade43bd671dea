package launch

import (
	"fmt"
	"strings"

	"github.com/hone/hone/internal/model/run"
)

// memoryWatch is what hone has learned about a process's size.
type memoryWatch struct {
	// largest is the look that was taken nearest to the peak, when that was largestPeak. latest is the last look at the heap.
	largest, latest *run.Memory
	largestPeak     int64
	dumps
}

// hear takes a line of the agent's that began with "memory".
func (w *memoryWatch) hear(p *process, line string) {
	switch verb, rest, _ := strings.Cut(line, " "); verb {
	case "heap":
		w.latest = parseMemory(rest)
	case "size":
		m, peak := parseMemory(rest), p.peakMemory
		if p.ending != nil {
			peak = max(peak, p.ending.peakMemory)
		}
		if m != nil && (w.largest == nil || w.hasGrownTo(peak) || peak == 0 && m.Mapped() > w.largest.Mapped()) {
			w.largest, w.largestPeak = m, peak
		}
	default:
		w.dumps.hear(p, verb, rest)
	}
}

// hasGrownTo keeps the look from when the peak was first reached. Later, what made it shows only as memory that is not yet returned.
func (w *memoryWatch) hasGrownTo(peak int64) bool { return peak > w.largestPeak+w.largestPeak/32 }

func parseMemory(text string) *run.Memory {
	var m run.Memory
	if _, err := fmt.Sscan(text, &m.Objects, &m.Idle, &m.Stacks, &m.Runtime, &m.GOGC, &m.Limit, &m.Collections, &m.Live, &m.Allocated, &m.Kept,
		&m.Largest, &m.LargestLive, &m.Resident.Heap, &m.Resident.Binary, &m.Resident.Files, &m.Resident.Other); err != nil {
		return nil
	}
	return &m
}

// watchMemory runs at each tick. A look costs the program time in proportion to its size, so it is taken only at a new peak.
func (p *process) watchMemory() {
	var isDue bool
	p.observe(func(o *observed) { isDue = o.peakMemory == 0 || o.memory.hasGrownTo(o.peakMemory) })
	if isDue {
		p.order("size")
	}
}

func (c *collector) addMemory() {
	c.target.Memory = c.process.memory.largest
	if c.Holders {
		c.addHolders()
	}
}
