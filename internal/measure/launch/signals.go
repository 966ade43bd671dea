package launch

import (
	"os"
	"syscall"
	"time"
)

// relayDelay is how long hone waits to hear that the program got a signal by itself.
const relayDelay = 250 * time.Millisecond

// relay passes on the signals that were sent to hone alone. Ctrl-C at a terminal, and
// a signal to the process group, reach the program too, and it must not get them twice.
func (p *process) relay(signals <-chan os.Signal) {
	for {
		select {
		case <-p.exited:
			return
		case signal := <-signals:
			received, number := time.Now(), int(signal.(syscall.Signal))
			time.AfterFunc(relayDelay, func() {
				p.observe(func(o *observed) {
					if o.signalled[number].Before(received.Add(-relayDelay)) || o.relayed[number].After(received.Add(-relayDelay)) {
						o.relayed[number] = time.Now()
						_ = p.cmd.Process.Signal(signal)
					}
				})
			})
		}
	}
}
