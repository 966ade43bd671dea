package exectrace

import (
	"encoding/binary"
	"slices"
	"strings"

	"golang.org/x/exp/trace"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/wall"
)

// stack is a list of calls, leaf first, with all that the reader needs to know of it. Equal ones are one.
type stack struct {
	calls []profile.Call
	phase phase
	// waitsAs is how a goroutine that blocks here waits, if the library says.
	waitsAs cause
	// handler is the function that serves a request, below so many layers of middleware.
	handler string
	layers  int

	// tie is what a system call here is for, if it is input or output.
	tie wall.TieKind

	isCollector, isIdle, isReceive, isDial, isTracer bool
	// toward caches the result of between, by the later stack.
	toward map[*stack]*stack
}

// phase is what a stack shows of a server's goroutine.
type phase uint8

const (
	unclear phase = iota
	awaiting
	handling
	answering
	// answered is the tidying up after a response has gone.
	answered
	// notServing is a connection that has stopped speaking HTTP/1, or a request for a profile.
	notServing
)

type stacks struct {
	byHandle  map[trace.Stack]*stack
	byContent map[string]*stack
	empty     *stack
	key       []byte
	calls     []profile.Call
}

func newStacks() stacks {
	return stacks{byHandle: map[trace.Stack]*stack{}, byContent: map[string]*stack{}, empty: &stack{}}
}

// forgetHandles is for each new part of the trace. A handle keeps all the tables of its part alive.
func (s *stacks) forgetHandles() { clear(s.byHandle) }

func (s *stacks) stackOf(handle trace.Stack) *stack {
	if handle == trace.NoStack {
		return s.empty
	}
	known := s.byHandle[handle]
	if known == nil {
		s.calls = s.calls[:0]
		for frame := range handle.Frames() {
			if frame.Func != "runtime.goexit" && frame.Func != "runtime.main" && frame.Func != "" {
				s.calls = append(s.calls, profile.Call{Function: frame.Func, File: frame.File, Line: int(frame.Line)})
			}
		}
		known = s.intern(s.calls)
		s.byHandle[handle] = known
	}
	return known
}

func (s *stacks) intern(calls []profile.Call) *stack {
	if len(calls) == 0 {
		return s.empty
	}
	s.key = s.key[:0]
	for _, call := range calls {
		s.key = binary.AppendVarint(append(append(s.key, call.Function...), 0), int64(call.Line))
	}
	known := s.byContent[string(s.key)]
	if known == nil {
		known = classify(slices.Clone(calls))
		s.byContent[string(s.key)] = known
	}
	return known
}

// between returns the calls that two stacks of one goroutine share. A trace does not say where a goroutine
// runs, only where it stops, so this is all that is certain of the time in between.
func (s *stacks) between(from, to *stack) *stack {
	if from == to {
		return to
	} else if known := from.toward[to]; known != nil {
		return known
	}
	a, b := from.calls, to.calls
	if len(a) == 0 || len(b) == 0 {
		a, b = slices.Concat(a, b), nil
	}
	same := 0
	for same < min(len(a), len(b)) && a[len(a)-1-same] == b[len(b)-1-same] {
		same++
	}
	shared := slices.Clone(a[len(a)-same:])
	if i, j := len(a)-1-same, len(b)-1-same; i >= 0 && (b == nil || j >= 0 && a[i].Function == b[j].Function) {
		shared = slices.Insert(shared, 0, profile.Call{Function: a[i].Function, File: a[i].File})
	}
	if from.toward == nil {
		from.toward = map[*stack]*stack{}
	}
	from.toward[to] = s.intern(shared)
	return from.toward[to]
}

// root is the first function of the goroutine, unless the stack was cut.
func (s *stack) root() string {
	if len(s.calls) == 0 {
		return ""
	}
	return s.calls[len(s.calls)-1].Function
}

// has reports whether any function starts with one of these.
func (s *stack) has(prefixes ...string) bool {
	return profile.AnyCall(s.calls, func(function string) bool { return hasPrefix(function, prefixes...) })
}

func hasPrefix(function string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
}

// The goroutines on which servers run their handlers.
const (
	http1Connection = "net/http.(*conn).serve"
	grpcWorker      = "google.golang.org/grpc.(*Server).serverWorker"
	grpcStream      = "google.golang.org/grpc.(*Server).serveStreams.func"
)

const parallelWorker = "testing.(*B).RunParallel.func1"

// inHTTP2 returns a function's name within the package for HTTP/2, of which there are three copies.
func inHTTP2(function string) string {
	for _, prefix := range []string{"net/http.(*http2", "net/http/internal/http2.(*", "golang.org/x/net/http2.(*"} {
		if name, ok := strings.CutPrefix(function, prefix); ok {
			return name
		}
	}
	return ""
}

func classify(calls []profile.Call) *stack {
	s := &stack{calls: calls}
	s.phase, s.waitsAs, s.tie = s.findPhase(), s.findCause(), s.findTie()
	s.isCollector = s.has("runtime.gcStart", "runtime.gcMarkDone", "runtime.gcAssistAlloc", "runtime.GC")
	s.isReceive = strings.HasPrefix(calls[0].Function, "runtime.chanrecv")
	s.isDial = s.has("net/http.(*Transport).startDialConnForLocked")
	s.isTracer = s.has("runtime/trace.Stop", "runtime.StopTrace", "runtime/pprof.honeEnd", "testing.honeEnd")
	s.isIdle = s.phase == awaiting || s.has("internal/poll.(*FD).Accept", "os/signal.", "runtime/trace.", "runtime/pprof.", "net/http/pprof.",
		"net/http.(*persistConn).readLoop", "net/http.(*connReader).backgroundRead", "google.golang.org/grpc/internal/transport.(*framer).readFrame") ||
		profile.AnyCall(calls, func(function string) bool { return strings.HasPrefix(inHTTP2(function), "Framer).ReadFrame") })
	for i := len(calls) - 1; i > 0; i-- {
		caller, callee := calls[i].Function, calls[i-1].Function
		dispatches := strings.HasSuffix(caller, ".ServeHTTP") || strings.HasSuffix(caller, ".(*Context).Next") || strings.Contains(caller, "_Handler") ||
			strings.HasPrefix(caller, "google.golang.org/grpc.(*Server).process")
		if pkg := symbol.Package(callee); dispatches && (pkg == "main" || !symbol.IsStandard(pkg) && !symbol.IsRuntime(callee)) {
			s.handler, s.layers = callee, s.layers+1
		}
	}
	return s
}

func (s *stack) findPhase() phase {
	isHTTP2 := func(function string) bool { return inHTTP2(function) == "serverConn).serve" }
	switch root := s.root(); {
	case s.has("net/http/pprof.", "net/http.(*response).Hijack") || profile.AnyCall(s.calls, isHTTP2):
		return notServing
	case root == grpcWorker && !s.has(grpcStream):
		return awaiting
	case root != http1Connection || s.has("net/http.serverHandler.ServeHTTP"):
		return handling
	case s.has("net/http.(*conn).close", "net/http.(*conn).serve.func"):
		return answered
	case s.has("net/http.(*response).finishRequest") && s.has("net/http.(*connReader).abortPendingRead"):
		return answered
	case s.has("net/http.(*response).finishRequest"):
		return answering
	case s.has("net/http.(*connReader).startBackgroundRead"):
		return handling
	case s.has("net/http.(*conn).readRequest", "bufio.(*Reader).Peek", "crypto/tls.(*Conn).Handshake"):
		return awaiting
	}
	return unclear
}

// findCause knows the libraries in which a wait on a channel is one for the network, or for a pool.
func (s *stack) findCause() cause {
	i := slices.IndexFunc(s.calls, func(c profile.Call) bool {
		return !symbol.IsRuntime(c.Function) && !hasPrefix(c.Function, "sync.", "internal/sync.")
	})
	if i < 0 {
		return plain
	}
	switch function := s.calls[i].Function; {
	case s.has("sync.(*Mutex).", "sync.(*RWMutex).", "internal/sync.(*Mutex).", "internal/poll.(*fdMutex)."):
		return locked
	case function == "net/http.(*Transport).getConn":
		return pooled
	case function == "database/sql.(*DB).conn", function == "golang.org/x/sync/semaphore.(*Weighted).Acquire":
		return queued
	case hasPrefix(function, "google.golang.org/grpc.(*pickerWrapper).pick", "google.golang.org/grpc.(*ClientConn).waitForResolvedAddrs"):
		return connecting
	case hasPrefix(function, "net/http.(*persistConn).roundTrip", "google.golang.org/grpc/internal/transport."), inHTTP2(function) != "":
		return remote
	}
	return plain
}
