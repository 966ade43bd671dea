package profile

import "strings"

// Labels of goroutines that were read from text.
const (
	// StateLabel is the runtime's word for what a goroutine does, such as "chan send".
	StateLabel = "state"
	// WaitLabel is how long it has been blocked, in seconds. The runtime counts whole minutes, and says nothing below one.
	WaitLabel = "wait"
	// StateInRuntime is all that debug=1 tells of a goroutine on a channel or in a select: frames of the runtime are left out.
	StateInRuntime = "in runtime"
)

// WaitFunction returns the runtime's function that a protobuf profile would have on top of a
// goroutine's stack, where text leaves it out and gives a state. It is "" for any other sample.
func (p *Profile) WaitFunction(sample int) string {
	state, _, _ := p.Label(sample, StateLabel)
	state, _, _ = strings.Cut(state, " (")
	switch state {
	case "chan send":
		return "runtime.chansend"
	case "chan receive":
		return "runtime.chanrecv"
	case "select":
		return "runtime.selectgo"
	case StateInRuntime:
		return "runtime.gopark"
	}
	return ""
}
