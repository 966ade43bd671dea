// Package wall holds the plain types of elapsed time, as an execution trace gives it.
// Their JSON is stored with a run.
package wall

import (
	"cmp"
	"maps"
	"slices"
)

// The metrics of a wall profile. Slow is the part of Metric that lies in the slowest hundredth of the requests.
const (
	Metric = "wall"
	Slow   = "slow_wall"
	Waits  = "waits"
)

// The labels of a sample. HolderLabel is the state of whoever held the lock or was ahead in the queue.
const (
	StateLabel   = "state"
	HolderLabel  = "holder"
	RequestLabel = "request"
)

// State is what a goroutine is doing.
type State string

// The states.
const (
	Running   State = "running"
	Runnable  State = "runnable"
	Network   State = "network"
	Syscall   State = "syscall"
	Lock      State = "lock"
	Channel   State = "channel"
	Sleep     State = "sleep"
	Collector State = "collector"
)

// Frames that are no function. The first three join the stack of a goroutine that waits to that of another.
const (
	WaitsFor   = "(waits for)"
	HeldBy     = "(lock held by)"
	Behind     = "(queued behind)"
	Connecting = "(connecting)"
	Paused     = "(collector's pause)"
)

// Unit is what the elapsed time is that of.
type Unit string

// The units. With Goroutines no request could be told, and the time of all goroutines is added up.
const (
	Request    Unit = "request"
	Task       Unit = "task"
	Operation  Unit = "op"
	Program    Unit = "program"
	Goroutines Unit = "goroutines"
)

// IsRequest reports whether there are many, each with its own latency.
func (u Unit) IsRequest() bool { return u == Request || u == Task }

// Summary is what a trace says besides its stacks. Times are in nanoseconds.
type Summary struct {
	Unit Unit `json:"unit"`
	// Count is how many units lay whole within the trace, and SlowCount how many are in the slowest hundredth.
	Count     float64 `json:"count"`
	SlowCount float64 `json:"slow_count,omitempty"`
	// Unfinished is how many more were under way at either end.
	Unfinished int   `json:"unfinished,omitempty"`
	Elapsed    int64 `json:"elapsed_ns"`
	P50        int64 `json:"p50_ns,omitempty"`
	P99        int64 `json:"p99_ns,omitempty"`
	// ClientMean is the latency that hone's load saw during the trace, and Sent how many requests it had.
	Sent       float64  `json:"sent,omitempty"`
	ClientMean float64  `json:"client_mean_ns,omitempty"`
	Histogram  []Bucket `json:"histogram,omitempty"`
	// Handlers counts the requests by the text of RequestLabel.
	Handlers map[string]float64 `json:"handlers,omitempty"`
	// Parallel is how many goroutines shared the operations, under b.RunParallel.
	Parallel int `json:"parallel,omitempty"`
	// Inner are the handlers that were left out, as they served the process itself.
	Inner []string `json:"inner,omitempty"`

	// Procs is GOMAXPROCS, and Busy the mean number of goroutines that ran.
	Procs int     `json:"procs"`
	Busy  float64 `json:"busy"`
	// Cores and CPULimit are the machine's and the container's. They are 0 where there is none, or hone cannot see it.
	Cores       int     `json:"cores,omitempty"`
	CPULimit    float64 `json:"cpu_limit,omitempty"`
	Collections int     `json:"collections"`

	// Ties has, for a trace of tests, the weightiest of each test function that has any.
	Ties map[string]Tie `json:"ties,omitempty"`

	Typical *Timeline `json:"typical,omitempty"`
	Slowest *Timeline `json:"slow,omitempty"`
}

// HasOtherTraffic reports whether many of the requests were not those of hone's load.
func (s *Summary) HasOtherTraffic() bool {
	return s.Sent > 0 && s.Unit == Request && s.Count > 1.2*s.Sent+2
}

// Bucket counts the requests that took from FromNS up to UpToNS.
type Bucket struct {
	FromNS int64 `json:"from_ns"`
	UpToNS int64 `json:"up_to_ns"`
	Count  int64 `json:"count"`
}

// Timeline is one request, across its goroutines.
type Timeline struct {
	Handler string `json:"handler,omitempty"`
	Elapsed int64  `json:"elapsed_ns"`
	// Lanes names each goroutine by its first function.
	Lanes  []string `json:"lanes"`
	Spans  []Span   `json:"spans"`
	Frames []Frame  `json:"frames"`
}

// Span is a stretch of one goroutine in one state.
type Span struct {
	Lane  int   `json:"lane"`
	Start int64 `json:"start_ns"`
	End   int64 `json:"end_ns"`
	State State `json:"state"`
	// IsCritical is set if the request's time was charged to it.
	IsCritical bool `json:"critical,omitempty"`
	// Stack indexes Frames, leaf first. It leaves out most of the standard library.
	Stack []int `json:"stack,omitempty"`
}

// Frame is a line in a function.
type Frame struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// WithFiles returns the summary with each file renamed.
func (s *Summary) WithFiles(rename func(string) string) *Summary {
	if s == nil {
		return nil
	}
	renamed := *s
	renamed.Ties = maps.Clone(s.Ties)
	for test, tie := range s.Ties {
		renamed.Ties[test] = Tie{tie.Kind, withFiles(tie.Stack, rename)}
	}
	for _, timeline := range []**Timeline{&renamed.Typical, &renamed.Slowest} {
		if *timeline == nil {
			continue
		}
		own := **timeline
		own.Frames = withFiles(own.Frames, rename)
		*timeline = &own
	}
	return &renamed
}

func withFiles(frames []Frame, rename func(string) string) []Frame {
	frames = slices.Clone(frames)
	for i := range frames {
		frames[i].File = rename(frames[i].File)
	}
	return frames
}

// Only returns the summary of the requests to some handlers. Their percentiles are not known.
func (s *Summary) Only(handlers map[string]bool) *Summary {
	if s == nil || !s.Unit.IsRequest() || len(handlers) == 0 || len(handlers) >= len(s.Handlers) {
		return s
	}
	only := *s
	only.Count, only.SlowCount, only.Unfinished, only.Sent, only.ClientMean, only.Histogram = 0, 0, 0, 0, 0, nil
	for name := range handlers {
		only.Count += s.Handlers[name]
	}
	for _, timeline := range []**Timeline{&only.Typical, &only.Slowest} {
		if *timeline != nil && !handlers[(*timeline).Handler] {
			*timeline = nil
		}
	}
	return &only
}

// Merge adds up two traces, as if one came after the other. It is nil unless both have one unit.
func Merge(a, b *Summary) *Summary {
	if a == nil || b == nil || a.Unit != b.Unit {
		return nil
	} else if b.P99 > a.P99 {
		a, b = b, a
	}
	sum := *a
	sum.Count, sum.SlowCount, sum.Unfinished = a.Count+b.Count, a.SlowCount+b.SlowCount, a.Unfinished+b.Unfinished
	sum.Elapsed, sum.Collections = a.Elapsed+b.Elapsed, a.Collections+b.Collections
	sum.Busy = (a.Busy*float64(a.Elapsed) + b.Busy*float64(b.Elapsed)) / float64(max(sum.Elapsed, 1))
	sum.Handlers, sum.Histogram = map[string]float64{}, nil
	for _, part := range []*Summary{a, b} {
		for name, count := range part.Handlers {
			sum.Handlers[name] += count
		}
		for _, bucket := range part.Histogram {
			i, found := slices.BinarySearchFunc(sum.Histogram, bucket, func(x, y Bucket) int { return cmp.Compare(x.FromNS, y.FromNS) })
			if found {
				sum.Histogram[i].Count += bucket.Count
			} else {
				sum.Histogram = slices.Insert(sum.Histogram, i, bucket)
			}
		}
	}
	sum.P50, sum.P99 = sum.quantile(0.5), sum.quantile(0.99)
	return &sum
}

func (s *Summary) quantile(q float64) int64 {
	left := q * s.Count
	for _, bucket := range s.Histogram {
		if count := float64(bucket.Count); count >= left && count > 0 {
			return bucket.FromNS + int64(left/count*float64(bucket.UpToNS-bucket.FromNS))
		}
		left -= float64(bucket.Count)
	}
	return 0
}
