package run

// Load is the outcome of sending HTTP traffic.
type Load struct {
	// URL has no credentials and no query values.
	URL         string `json:"url"`
	Method      string `json:"method"`
	Connections int    `json:"connections"`
	// Rate is the requests per second that were asked for; it is nil for a closed loop.
	Rate       *float64 `json:"rate"`
	DurationNS int64    `json:"duration_ns"`

	// Requests counts those that got a whole response, whatever its status.
	Requests       int64   `json:"requests"`
	RPS            float64 `json:"rps"`
	BytesPerSecond float64 `json:"bytes_per_second"`
	Latency        Latency `json:"latency_ns"`
	// OwnCPUNS is the CPU time that hone took for each response. A server on the same machine did not get it.
	OwnCPUNS float64 `json:"generator_cpu_ns_per_request,omitempty"`
	// Histogram has a bucket for each doubling of latency.
	Histogram []Bucket         `json:"histogram"`
	Status    map[string]int64 `json:"status"`
	// Errors counts the requests with no response by kind, and Causes has a message for each kind that occurred.
	Errors map[string]int64  `json:"errors"`
	Causes map[string]string `json:"error_causes,omitempty"`
	// Unsent counts the requests that were due, but that no connection was free for in time.
	Unsent   int64    `json:"unsent"`
	Warnings []string `json:"warnings"`
}

// Latency is in nanoseconds. Its figures are nil if no request got a response.
type Latency struct {
	Mean   *float64 `json:"mean"`
	Stddev *float64 `json:"stddev"`
	P50    *float64 `json:"p50"`
	P90    *float64 `json:"p90"`
	P99    *float64 `json:"p99"`
	P999   *float64 `json:"p999"`
	Max    *float64 `json:"max"`
}

// Bucket counts the responses that took up to UpToNS, and more than those of the bucket before.
type Bucket struct {
	UpToNS int64 `json:"up_to_ns"`
	Count  int64 `json:"count"`
}

// Failures counts the requests with no response, or with a status of 400 or more.
func (l *Load) Failures() (failures, attempts int64) {
	for _, count := range l.Errors {
		failures += count
	}
	attempts = l.Requests + failures
	for status, count := range l.Status {
		if status >= "400" {
			failures += count
		}
	}
	return failures, attempts
}

// WhyNoResponse gives the cause when no request was answered.
func (l *Load) WhyNoResponse() string {
	if len(l.Warnings) == 0 {
		return "no request was due"
	}
	return l.Warnings[0]
}

// Values returns the headline figures by unit.
func (l *Load) Values() map[string]float64 {
	values := map[string]float64{UnitRate: l.RPS}
	if failures, attempts := l.Failures(); attempts > 0 {
		values[UnitErrorShare] = float64(failures) / float64(attempts)
	}
	if l.Latency.P50 != nil && l.Latency.P99 != nil {
		values[UnitMedianLatency], values[UnitTailLatency] = *l.Latency.P50, *l.Latency.P99
	}
	return values
}
