package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/model/run"
)

// walker takes a test binary through its benchmarks. Each top-level one gets a fresh
// process, so that the goroutines and heap it leaves are not charged to the next. After
// a crash or a timeout it starts again, and skips what is done.
type walker struct {
	binary  Binary
	pkg     string
	pattern string
	timeout time.Duration
	// procs, if set, is the only CPU count to measure at.
	procs int
	// skip names benchmarks that are not to run.
	skip map[string]bool
	// together runs all in one process, as go test does.
	together bool

	// measure is called for each benchmark that has no sub-benchmarks, at each CPU count.
	measure func(*inProcess) error
	// unmeasured is called for each benchmark that failed or was skipped.
	unmeasured func(name, status, output string)
	// entered is called as each benchmark begins.
	entered func(name string, top bool)
	// between, if set, is called after each process has ended.
	between func() error

	done   map[string]bool
	failed []string
}

// slowStart is the time in init and TestMain past which benchmarks share one process.
const slowStart = time.Second

// outsideBenchmarks names a failure in init or TestMain.
const outsideBenchmarks = "TestMain"

func (w *walker) walk(ctx context.Context) error {
	w.done = map[string]bool{}
	maps.Copy(w.done, w.skip)
	for more := true; more; {
		p, err := startProcess(ctx, w.binary, w.pattern, w.timeout)
		if err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		more, err = w.drive(ctx, p)
		p.stop()
		if err == nil && w.between != nil {
			err = w.between()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// drive answers one process until it ends, and reports whether another is needed.
func (w *walker) drive(ctx context.Context, p *process) (more bool, err error) {
	var open []string
	began, failuresBefore := time.Now(), len(w.failed)
	used, shared := false, w.together
	for err == nil {
		var e *event
		if e, err = p.next(); err != nil {
			break
		}
		switch e.Event {
		case "enter":
			top := len(open) == 0
			if w.done[e.Name] || top && used && !shared {
				more = more || !w.done[e.Name]
				p.send(order{verb: "skip"})
				continue
			}
			shared = shared || !used && time.Since(began) > slowStart
			used, open = true, append(open, e.Name)
			w.entered(e.Name, top)
			p.send(order{verb: "run", procs: w.procs})
		case "ready":
			if err = w.measureEach(p, e); err == nil && p.unread == nil {
				p.send(order{verb: "done"})
			}
		case "leave":
			open = open[:len(open)-1]
			w.leave(e)
		}
	}
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case !errors.Is(err, errExited) && !errors.Is(err, errTimedOut):
		return false, err
	case len(open) > 0:
		w.fail(open[len(open)-1], p, err)
		return true, nil
	case (errors.Is(err, errTimedOut) || p.exitErr != nil && len(w.failed) == failuresBefore) && !w.done[outsideBenchmarks]:
		w.fail(outsideBenchmarks, p, err)
	}
	return more, nil
}

func (w *walker) measureEach(p *process, ready *event) error {
	counts := ready.Procs
	if w.procs > 0 {
		counts = []int{w.procs}
	}
	for _, procs := range counts {
		if err := w.measure(&inProcess{process: p, ready: ready, procs: procs}); errors.Is(err, errStopped) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) leave(e *event) {
	w.done[e.Name] = true
	childFailed := slices.ContainsFunc(w.failed, func(name string) bool { return strings.HasPrefix(name, e.Name+"/") })
	switch {
	case e.Failed && (!childFailed || e.Output != ""):
		w.failed = append(w.failed, e.Name)
		w.unmeasured(e.Name, run.StatusFailed, dedent(e.Output))
	case e.Skipped:
		w.unmeasured(e.Name, run.StatusSkipped, dedent(e.Output))
	}
}

func (w *walker) fail(name string, p *process, cause error) {
	w.done[name], w.failed = true, append(w.failed, name)
	if errors.Is(cause, errTimedOut) {
		summary := fmt.Sprintf("It did not finish within --timeout %v.", w.timeout)
		w.unmeasured(name, run.StatusTimedOut, strings.TrimSpace(summary+"\n"+stuckGoroutines(p.output.String(), w.binary.Dir, w.pkg)))
		return
	}
	w.unmeasured(name, run.StatusFailed, describeExit(p.output.String(), p.exitErr, w.binary.Dir, w.pkg))
}
