package exectrace

import (
	"maps"
	"slices"
	"time"

	"golang.org/x/exp/trace"
)

// A process may call a server inside itself, as one with a stand-in for its backend does. Those requests are
// parts of others, and would dilute the mean. No event ties the two ends of a connection together, so they
// are told by their times: such a request fills a wait for the network that another has.

type interval struct {
	start, end trace.Time
	// handler is set for a request, and not for a wait.
	handler *handler
}

// recent holds the last few requests and waits that have found no counterpart.
type recent struct {
	items [64]interval
	next  int
}

func (r *recent) match(now interval) {
	const shortest = trace.Time(200 * time.Microsecond)
	if now.end-now.start < shortest {
		return
	}
	for i := range r.items {
		other := &r.items[i]
		if (other.handler == nil) == (now.handler == nil) {
			continue
		}
		request, wait := &now, other
		if now.handler == nil {
			request, wait = other, &now
		}
		// Either end of a request is known only once its goroutine gets to run.
		length := wait.end - wait.start
		if request.start >= wait.start-length/20 && request.end <= wait.end+length/20 && 3*(request.end-request.start) >= 2*length {
			request.handler.inner++
			*other = interval{}
			return
		}
	}
	r.items[r.next%len(r.items)], r.next = now, r.next+1
}

// dropInner removes the handlers that mostly serve the process itself, and returns their names.
func (t *tally) dropInner() (names []string) {
	for _, name := range slices.Sorted(maps.Keys(t.handlers)) {
		if h := t.handlers[name]; 5*h.inner > 3*h.count && !h.mostlyCalls() {
			names, t.count = append(names, name), t.count-h.count
			delete(t.handlers, name)
		}
	}
	return names
}

// mostlyCalls reports whether a handler's time goes to other servers. Its requests are then as long as its own waits, and as those of its like.
func (h *handler) mostlyCalls() bool {
	var all, calling int64
	for _, row := range h.rows {
		if all += row.ns; row.state == network && !row.stack.has("net/http.checkConnErrorWriter.", "net/http.(*connReader).") {
			calling += row.ns
		}
	}
	return 2*calling > all
}
