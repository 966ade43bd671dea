package finding

// What a Gain's speed-up is of.
const (
	OfElapsed = "elapsed"
	OfCPU     = "cpu"
)

// Gain is the most that doing away with a finding's whole cost could bring. A real fix leaves some of the cost.
type Gain struct {
	// Speedup is the time now over the time without the cost.
	Speedup float64 `json:"speedup"`
	// Of is OfCPU where the evidence does not say what the elapsed time would do.
	Of string `json:"of"`
	// IsOpen is set if so little would be left that the measurement cannot tell how little. Speedup is then as far as it reaches.
	IsOpen bool `json:"open,omitempty"`
}

// Scaling is how the time grows over benchmarks that differ only by a size.
type Scaling struct {
	// From and To name the two benchmarks that the ratios compare.
	From      string  `json:"from"`
	To        string  `json:"to"`
	SizeRatio float64 `json:"size_ratio"`
	TimeRatio float64 `json:"time_ratio"`
	// Exponent is the power of the size that fits the times of those two and of all between them.
	Exponent float64 `json:"exponent"`
	// IsSteep is set if the time outgrows the size by more than noise and caches explain.
	IsSteep bool `json:"steep"`
	// File and Line are where most of the growth is, if that is one finding.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Text string `json:"text"`
}

// Overview adds up a profile whose findings are all small.
type Overview struct {
	// Kinds are the findings by kind. Calls are functions with all that runs beneath them, which hardly overlap. Each list has the largest first.
	Kinds []Portion `json:"kinds"`
	Calls []Portion `json:"calls"`
	// GCShare is that of garbage collection, which the portions include.
	GCShare float64 `json:"gc_share"`
}

// Portion is a named part of the CPU time.
type Portion struct {
	Name     string  `json:"name"`
	CPUShare float64 `json:"cpu_share"`
	Findings int     `json:"findings,omitempty"`
}
