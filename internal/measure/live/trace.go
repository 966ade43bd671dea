package live

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/hone/hone/internal/data/format/exectrace"
	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/measure/load"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/wall"
)

// rawTrace is read only once all measuring is over, since that takes a core.
type rawTrace struct {
	content []byte
	err     error
	// sent is hone's load during the trace.
	sent *run.Load
}

// traceUnderLoad gives the trace a window of its own, so that its cost is in no profile.
func (j *job) traceUnderLoad(ctx context.Context, instances []*instance, options load.Options, measured *run.Load) {
	window := time.Duration(j.Seconds) * time.Second
	seconds := int(capture.TraceLength(measured, window).Seconds())
	length := time.Duration(seconds) * time.Second
	j.Progress("tracing", length+window)
	// The load has to cover the trace, however late that starts. It is stopped when the trace is in; this is only a bound.
	options.Duration = 2*length + 2*j.Remote.Timeout
	generator, err := load.Start(ctx, options)
	if err != nil {
		for _, in := range instances {
			in.trace.err = err
		}
		return
	}
	var group sync.WaitGroup
	for _, in := range instances {
		group.Go(func() { in.fetchTrace(ctx, seconds) })
		// While the CPU profiler runs, the trace gets its samples, which say where a running goroutine is.
		if slices.Contains(j.Kinds, run.ProfileCPU) {
			group.Go(func() { _, _ = in.fetch(ctx, "profile", length, "seconds", strconv.Itoa(seconds)) })
		}
	}
	group.Wait()
	sent := generator.Stop()
	for _, in := range instances {
		in.trace.sent = sent
	}
}

func (in *instance) fetchTrace(ctx context.Context, seconds int) {
	for ; seconds > 0; seconds /= 2 {
		in.trace.content, in.trace.err = in.client.Stream(ctx, in.server.URL("trace", "seconds", strconv.Itoa(seconds)), time.Duration(seconds)*time.Second, capture.MostTrace)
		if len(in.trace.content) > 0 || in.trace.err == nil || !isTooLong(in.trace.err) {
			return
		}
	}
}

func (in *instance) readTrace() {
	switch t := in.trace; {
	case len(t.content) > 0:
	case t.err == nil || errors.Is(t.err, context.Canceled):
		return
	case isBusy(t.err):
		in.warn("Another execution trace is already running in the server, so elapsed time is not explained.")
		return
	default:
		in.warn("There is no execution trace, so elapsed time is not explained: %v.", t.err)
		return
	}
	p, err := exectrace.Read(bytes.NewReader(in.trace.content), exectrace.Options{Limit: capture.MostTrace, Unit: wall.Request})
	if in.trace.content = nil; err != nil {
		in.warn("Elapsed time is not explained, since %v.", err)
		return
	}
	for _, warning := range p.Warnings {
		in.warn("%s", warning)
	}
	g := &gathered{profile: p}
	if p.Warnings = nil; in.trace.sent != nil {
		g.requests = int64(capture.UnderLoad(p, in.trace.sent))
	}
	in.gathered[slot{run.ProfileWall, run.RoleWindow}] = g
}
