package finding

import (
	"github.com/hone/hone/internal/model/wall"
	"slices"
)

// The kinds that only an execution trace shows.
const (
	PoolWait    Kind = "pool-wait"
	SerialCalls Kind = "serial-calls"
	IOWait      Kind = "io-wait"
	Sleep       Kind = "sleep"
	GCDelay     Kind = "gc-delay"
	CPUQueue    Kind = "cpu-queue"
)

// IsDelay reports whether the finding is a wait whose part of the elapsed time is known.
func (f Finding) IsDelay() bool { return f.Kind.IsWaiting() && f.LatencyShare != nil }

// Latency accounts for the elapsed time of a request, an operation or a program.
type Latency struct {
	Unit wall.Unit `json:"unit"`
	// Count is how many were traced.
	Count float64 `json:"count"`
	// MeanNS is the time in the traced process, and SlowNS the same for the slowest hundredth.
	MeanNS float64  `json:"mean_ns"`
	SlowNS *float64 `json:"slow_ns"`
	P50NS  *float64 `json:"p50_ns"`
	P99NS  *float64 `json:"p99_ns"`
	// ClientNS is the mean that hone's load saw meanwhile. OutsideNS is the difference, if that is large.
	ClientNS  *float64 `json:"client_ns"`
	OutsideNS *float64 `json:"outside_ns"`
	// MostlyWaits is set if most of it is neither work nor a wait for a core to work on.
	MostlyWaits bool `json:"mostly_waits"`
	// Parts add up to the whole: each wait that has a finding, then Running, then OtherWaits.
	Parts     []Part        `json:"parts"`
	Histogram []wall.Bucket `json:"histogram,omitempty"`
	Typical   *Timeline     `json:"typical,omitempty"`
	Slow      *Timeline     `json:"slow,omitempty"`
}

// The parts that are no finding.
const (
	Running    Kind = "running"
	OtherWaits Kind = "other"
)

// Part is a share of the elapsed time. Key is its finding's.
type Part struct {
	Kind      Kind     `json:"kind"`
	Key       string   `json:"key,omitempty"`
	File      string   `json:"file,omitempty"`
	Line      int      `json:"line,omitempty"`
	Share     float64  `json:"latency_share"`
	SlowShare *float64 `json:"slow_share"`
}

// Timeline is one request across its goroutines, each of which is a lane.
type Timeline struct {
	Handler   string   `json:"handler,omitempty"`
	ElapsedNS int64    `json:"elapsed_ns"`
	Lanes     []string `json:"lanes"`
	Spans     []Span   `json:"spans"`
}

// Span is a stretch of a timeline, with the user's line that it was on.
type Span struct {
	Lane       int        `json:"lane"`
	StartNS    int64      `json:"start_ns"`
	EndNS      int64      `json:"end_ns"`
	State      wall.State `json:"state"`
	IsCritical bool       `json:"critical"`
	Function   string     `json:"function,omitempty"`
	File       string     `json:"file,omitempty"`
	Line       int        `json:"line,omitempty"`
}

// RunningShare is the part of the elapsed time that is work.
func (l *Latency) RunningShare() (share float64) {
	for _, part := range l.Parts {
		if part.Kind == Running {
			share += part.Share
		}
	}
	return share
}

// FoldWork leaves the work to the rest, if that is next to none of the elapsed time. What the collector or the cores delay is not folded.
func (l *Lists) FoldWork(latency *Latency, limit int) {
	const little = 0.02
	if limit > 0 && latency.RunningShare() < little && !slices.ContainsFunc(l.Delays, func(f Finding) bool { return f.Kind == GCDelay || f.Kind == CPUQueue }) {
		l.Rest, l.Ranked, l.Elsewhere = slices.Concat(l.Ranked, l.Elsewhere, l.Rest), nil, nil
	}
}
