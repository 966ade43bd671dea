package finding

import "github.com/hone/hone/internal/model/run"

// SerialTests is the kind for tests that run one after another, and mostly wait.
const SerialTests Kind = "serial-tests"

// Suite is what a Report of hone test has besides its targets.
type Suite struct {
	run.Suite
	// Last is nil if only one package ran.
	Last *LastPackage `json:"last"`
}

// LastPackage is the package whose tests ended last.
type LastPackage struct {
	Package string `json:"package"`
	StartNS int64  `json:"start_ns"`
	// AloneNS is for how long no other package's tests ran before its end.
	AloneNS int64  `json:"alone_ns"`
	Cause   string `json:"cause"`
	// Advice is empty if it held the suite up by little.
	Advice string `json:"advice"`
}

// Test is one test of a package.
type Test struct {
	Package string `json:"package"`
	run.Test
}

// Elapsed is how much of a target's elapsed time a finding is about, in nanoseconds.
func (t Target) Elapsed(f Finding) float64 {
	if f.Kind == SerialTests {
		return Value(f.WaitNS)
	} else if f.LatencyShare != nil && t.Latency != nil {
		return *f.LatencyShare * t.Latency.MeanNS
	} else if t.Latency != nil || f.Kind.IsWaiting() {
		return 0
	}
	return Value(f.CPUShare) * min(Value(t.Measured[run.UnitUser])+Value(t.Measured[run.UnitSystem]), Value(t.Measured[run.UnitReal]))
}
