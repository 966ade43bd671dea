package bench

import (
	"fmt"
	"time"

	"github.com/hone/hone/internal/measure/capture"
)

// pace estimates the time left from how long the benchmarks so far have taken.
type pace struct {
	progress capture.Progress
	total    int
	seen     map[string]bool
	began    time.Time
	// average is the time of a top-level benchmark, sub-benchmarks included.
	average time.Duration
}

func newPace(progress capture.Progress, total int) *pace {
	return &pace{progress, total, map[string]bool{}, time.Now(), 3500 * time.Millisecond}
}

func (p *pace) enter(topLevel string) {
	if finished := len(p.seen); finished > 0 && !p.seen[topLevel] {
		p.average = time.Since(p.began) / time.Duration(finished)
	}
	p.seen[topLevel] = true
}

func (p *pace) report(stage string, left time.Duration) {
	waiting := max(p.total-len(p.seen), 0)
	if p.total > 1 {
		stage = fmt.Sprintf("[%d/%d] %s", len(p.seen), p.total, stage)
	}
	p.progress(stage, left+time.Duration(waiting)*p.average)
}
