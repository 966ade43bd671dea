package capture

import (
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/hone/hone/internal/data/format/exectrace"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/model/wall"
	"github.com/hone/hone/internal/sys/proc"
)

// MostTrace is the size at which hone stops an execution trace. The agents have the same figure.
const MostTrace = 64 << 20

// Traces reports whether to take an execution trace.
func (e Evidence) Traces(byDefault bool) bool {
	return e.Wall == nil && byDefault || e.Wall != nil && *e.Wall
}

// TraceLength is how long to trace a server under load: a few seconds, or longer for slow requests.
func TraceLength(measured *run.Load, most time.Duration) time.Duration {
	const usual, requestsInARow = 5 * time.Second, 20
	if mean := measured.Latency.Mean; mean != nil {
		return min(max(usual, time.Duration(requestsInARow**mean)), most)
	}
	return min(usual, most)
}

// ReadTrace reads the trace of a process that hone started, and so adds what limits its CPU.
func ReadTrace(from io.Reader, unit wall.Unit) (*profile.Profile, error) {
	// An agent finishes the part that it is in.
	p, err := exectrace.Read(from, exectrace.Options{Limit: 8 * MostTrace, Unit: unit})
	if err == nil {
		NoteCores(p)
	}
	return p, err
}

// NoteCores adds this machine's limits on CPU to the profile of a trace.
func NoteCores(p *profile.Profile) { p.Wall.Cores, p.Wall.CPULimit = runtime.NumCPU(), proc.CPULimit() }

// TraceCut is the warning for a trace that reached MostTrace.
func TraceCut(p *profile.Profile) string {
	return fmt.Sprintf("The execution trace was stopped at %s, so elapsed time is that of its first %s.", units.Bytes(MostTrace), units.Duration(float64(p.Wall.Elapsed)))
}

// UnderLoad adds what the client saw during a trace, and returns how many requests that covers.
func UnderLoad(p *profile.Profile, sent *run.Load) (requests float64) {
	if sent.Latency.Mean != nil {
		p.Wall.ClientMean, p.Wall.Sent = *sent.Latency.Mean, float64(sent.Requests)
	}
	if p.Wall.Unit.IsRequest() {
		return p.Wall.Count
	}
	return max(float64(sent.Requests)*min(float64(p.Wall.Elapsed)/float64(max(sent.DurationNS, 1)), 1), 1)
}
