package testing

import _ "unsafe" // for go:linkname

// honeProbes is nil unless the binary was built with probes.
//
//go:linkname honeProbes honeprobe.control
var honeProbes func(verb string) []byte

func init() {
	if honeProbes != nil {
		honeProbes("off")
	}
}

// honeTellProbes has them follow the timer, in a round that counts.
func honeTellProbes(b *B, verb string) {
	if b == honeTimer.b && honeTimer.order.verb == "count" {
		honeProbes(verb)
	}
}

func honeReportCounts(event *honeObject) {
	honeProbes("off")
	event.text("counts", string(honeProbes("report")))
}
