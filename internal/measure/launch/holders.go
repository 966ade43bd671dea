package launch

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"time"

	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/sys/proc"
)

// dumps are those of the heap that the agent has written.
type dumps struct {
	// earlier has the two largest before the last, the smaller first.
	earlier []*capture.Dump
	last    *capture.Dump
	failure string
	// paused is how long the earlier ones stopped the program for.
	paused time.Duration
}

func (j *job) askForHolders(cmd *exec.Cmd) {
	if j.Holders && j.Load == nil {
		cmd.Env = append(cmd.Env, "HONE_HOLDERS=watched")
	} else if j.Holders {
		cmd.Env = append(cmd.Env, "HONE_HOLDERS=window")
	}
}

func (d *dumps) hear(p *process, verb, rest string) {
	switch verb {
	case "watch":
		go p.dumpAsItGrows()
	case "failed":
		d.failure = rest
	case "dump":
		var name, when string
		var live, at int64
		var pause time.Duration
		_, _ = fmt.Sscan(rest, &name, &when, &live, &at, &pause)
		dump, err := capture.TakeDump(filepath.Join(p.dir, name), live, pause)
		if err != nil {
			d.failure = err.Error()
		} else if when == "last" {
			d.last = dump
		} else {
			d.addEarlier(dump)
		}
	}
}

func (d *dumps) addEarlier(dump *capture.Dump) {
	d.earlier, d.paused = append(d.earlier, dump), d.paused+dump.Pause
	slices.SortStableFunc(d.earlier, func(a, b *capture.Dump) int { return cmp.Compare(a.Live, b.Live) })
	if len(d.earlier) > 2 {
		d.earlier[0].Close()
		d.earlier = d.earlier[1:]
	}
}

// dumpAsItGrows has a program dump its heap whenever that has doubled, or has levelled off. Nobody knows how long
// it will run, and by its end main has let go of its own variables.
func (p *process) dumpAsItGrows() {
	const interval, least, level = 25 * time.Millisecond, 2 << 20, 4
	var dumped, highest float64
	for steady := 0; ; steady++ {
		time.Sleep(interval)
		var live float64
		var isOver bool
		if !p.order("heap-size") {
			return
		}
		p.observe(func(o *observed) {
			if isOver = o.ending != nil || o.memory.failure != "" || o.memory.latest == nil; !isOver {
				live = o.memory.latest.LiveNow()
			}
		})
		if isOver {
			return
		} else if live > 1.02*highest {
			steady, highest = 0, live
		}
		if live >= least && (live >= 2*dumped || steady >= level && live >= 1.25*dumped) {
			dumped = live
			p.order("dump")
		}
	}
}

// moments picks the dumps that are worth reading, the one to show first. An earlier one is the peak if it is well
// above the last, and otherwise the start of the growth up to it.
func (d *dumps) moments(isServer bool) (chosen []capture.Moment) {
	if d.last != nil {
		chosen = []capture.Moment{{Role: run.RoleEnd, Dump: d.last}}
	}
	if len(d.earlier) == 0 {
		return chosen
	}
	larger := d.earlier[len(d.earlier)-1]
	switch {
	case isServer:
	case d.last == nil || larger.Live > d.last.Live+d.last.Live/4:
		return slices.Insert(chosen, 0, capture.Moment{Role: run.RolePeak, Dump: larger})
	case larger.Live > d.last.Live-d.last.Live/5:
		larger = d.earlier[0]
	}
	return append(chosen, capture.Moment{Role: run.RoleStart, Dump: larger})
}

func (d *dumps) close() {
	for _, dump := range append(d.earlier, d.last) {
		dump.Close()
	}
}

func (c *collector) addHolders() {
	d := &c.process.memory.dumps
	defer d.close()
	switch {
	case d.failure != "":
		c.warn("A heap dump could not be written: " + d.failure + ". It needs a little more room than the heap takes; HONE_DIR can name a larger disk.")
	case d.last == nil:
		c.warn("The program did not get to write its last heap dump.")
	}
	if d.paused > 0 && c.Load == nil {
		warning := fmt.Sprintf("Heap dumps stopped the program for %s in all, which its times include.", units.Duration(float64(d.paused)))
		if c.Traces(false) {
			warning += " The trace leaves that out, so a wait that was under way seems shorter."
		}
		c.warn(warning)
	}
	// The program has ended, so a signal now is meant for hone.
	ctx, stop := signal.NotifyContext(context.Background(), proc.UnlessNohup(proc.Relayed...)...)
	defer stop()
	if c.err == nil {
		c.err = c.recording.AddHolders(ctx, c.target, c.built.Path, d.moments(c.Load != nil))
	}
}
