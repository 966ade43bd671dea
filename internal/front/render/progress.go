package render

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// Progress keeps one line of a terminal up to date with what hone is doing.
type Progress struct {
	out   io.Writer
	width int

	mu       sync.Mutex
	stage    string
	deadline time.Time
	stop     chan struct{}
	// drawn is true while the line is on screen. Erasing at other times could erase a program's own output.
	stopped, drawn bool
	// told is the last stage written, and nil for a terminal.
	told *string
}

// NewProgress starts the line. With a nil writer it shows nothing.
func NewProgress(out io.Writer, width int) *Progress {
	p := &Progress{out: out, width: width, stop: make(chan struct{}), stopped: out == nil}
	if out != nil {
		go p.animate()
	}
	return p
}

// StageMark starts a line that gives a stage, among whatever else is written to the same stream.
const StageMark = "\x1e"

// NewStages is NewProgress for a program to read: a marked line for each new stage, at the same slow pace.
func NewStages(out io.Writer) *Progress {
	p := &Progress{out: out, stop: make(chan struct{}), told: new("")}
	go p.animate()
	return p
}

// Update sets the stage, and the time left, or 0 if that is unknown. An empty stage clears the line.
func (p *Progress) Update(stage string, left time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if stage == "" && p.drawn && !p.stopped {
		p.drawn = false
		_, _ = io.WriteString(p.out, eraseLine)
	}
	p.stage, p.deadline = stage, time.Time{}
	if left > 0 {
		p.deadline = time.Now().Add(left)
	}
}

// Stop erases the line for good.
func (p *Progress) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.stopped {
		p.stopped = true
		close(p.stop)
		if p.drawn {
			_, _ = io.WriteString(p.out, eraseLine)
		}
	}
}

const eraseLine = "\r\x1b[K"

// animate draws at its own slow pace, so that updates cost a measurement nothing.
func (p *Progress) animate() {
	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	for frame := 0; ; frame++ {
		select {
		case <-p.stop:
			return
		case <-ticker.C:
			p.draw(`|/-\`[frame%4])
		}
	}
}

func (p *Progress) draw(spinner byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped || p.stage == "" {
		return
	}
	if p.told != nil {
		if *p.told != p.stage {
			*p.told = p.stage
			_, _ = io.WriteString(p.out, StageMark+Clean(p.stage)+"\n")
		}
		return
	}
	p.drawn = true
	left := ""
	if !p.deadline.IsZero() {
		left = fmt.Sprintf(", about %v left", max(time.Until(p.deadline).Round(time.Second), time.Second))
	}
	_, _ = fmt.Fprintf(p.out, "%s%c %s%s", eraseLine, spinner, clip(Clean(p.stage), max(p.width-len(left)-3, 10)), left)
}
