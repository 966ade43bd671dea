package attribute

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/wall"
	"github.com/hone/hone/internal/program/library"
)

// The operations whose costs are only elapsed time. Waits for locks and channels join the costs of OpLock and OpChannel.
const (
	OpIO        Op = "io"
	OpConnect   Op = "connect"
	OpSleep     Op = "sleep"
	OpCollector Op = "collector"
	OpRunnable  Op = "runnable"
	// OpRunning is used only where there is no CPU profile.
	OpRunning Op = "running"
)

// Delay is nanoseconds on the critical path, added up over all requests, and over the slowest hundredth.
type Delay struct{ NS, Slow float64 }

// Plus adds two delays.
func (d Delay) Plus(other Delay) Delay { return Delay{d.NS + other.NS, d.Slow + other.Slow} }

// Times scales a delay.
func (d Delay) Times(factor float64) Delay { return Delay{d.NS * factor, d.Slow * factor} }

// Trace is what a ledger knows of elapsed time.
type Trace struct {
	wall.Summary
	Total Delay
	// Running has the time that is work, by line. Short system calls count as that.
	Running map[Site]Delay
	ByOp    map[Op]Delay
	// Assists is the part of OpCollector in which goroutines did the collector's work, or waited for it.
	Assists Delay
	// divisor turns a delay into a figure for each of the target's operations or requests.
	divisor float64
}

// Each is a delay for each request, task or operation.
func (t *Trace) Each(d Delay) float64 { return d.NS / t.Count }

// OnPath is how many units the critical path runs through. Of operations in parallel, those are one goroutine's.
func (t *Trace) OnPath() float64 { return t.Count / float64(max(t.Parallel, 1)) }

// PerUnit is a delay in the terms of the target's other figures.
func (t *Trace) PerUnit(d Delay) float64 { return d.NS / t.divisor }

// Shares are a delay's parts of the mean, and of the slowest hundredth.
func (t *Trace) Shares(d Delay) (mean, slow float64) {
	return d.NS / max(t.Total.NS, 1), d.Slow / max(t.Total.Slow, 1)
}

// Wait is how a line waits.
type Wait struct {
	// Path has the user's lines on the goroutine that waits, the innermost first. Callees has what each calls.
	Path    []Site
	Callees []string
	// IsDelegated is set if that is not the request's own goroutine.
	IsDelegated bool
	// Inside has the frames below the line, leaf first, and State and Root the state and the goroutine's function, where it waits longest.
	Inside []profile.Call
	State  wall.State
	Root   string
	// IsQueue is set if it mostly waits for its turn. Ahead is what those before it were doing, the most first.
	IsQueue bool
	Ahead   []Activity
	// Times is how often it waited in all, and Trips how often it sent something that has an answer.
	Times, Trips float64
	// Requests is how many requests had one of its Handlers. In a package's tests, those are the tests.
	Requests float64
	Handlers []string
	// DropsBodies is set if an HTTP response's body is closed here before its end.
	DropsBodies bool

	longest, queued float64
	counts          map[string]float64
}

// Through reports whether the wait is inside a function whose name starts with any of these.
func (w *Wait) Through(prefixes ...string) bool { return passesThrough(w.Inside, prefixes...) }

func passesThrough(calls []profile.Call, prefixes ...string) bool {
	return profile.AnyCall(calls, func(function string) bool { return HasAnyPrefix(function, prefixes...) })
}

// Activity is what the holder of a lock or a resource did.
type Activity struct {
	Site
	Callee string
	State  wall.State
	// Outermost is the user's first line on the holder's goroutine, and Root that goroutine's function.
	Outermost Site
	Root      string
	NS        float64
}

// elapsed is one sample of a wall profile.
type elapsed struct {
	Delay
	state, holder wall.State
	waits         float64
	// own is the stack that waits, and ahead that of whoever it waits behind, with the marker between them.
	own, ahead []profile.Call
	marker     string
}

func isMarker(c profile.Call) bool { return c.File == "" && strings.HasPrefix(c.Function, "(") }

func (a *attribution) addElapsed() {
	p := a.Wall
	metric, slow, waits := p.MetricIndex(wall.Metric), p.MetricIndex(wall.Slow), p.MetricIndex(wall.Waits)
	// A profile that was exported has lost its summary.
	summary := cmp.Or(p.Wall, &wall.Summary{Unit: wall.Program, Elapsed: p.DurationNanos})
	t := &Trace{Summary: *summary, Running: map[Site]Delay{}, ByOp: map[Op]Delay{}, divisor: cmp.Or(p.Metrics[metric].Divisor, 1)}
	a.Trace, t.Count = t, max(t.Count, 1)
	byPath, assists, followed := map[string]*Cost{}, map[Site]float64{}, map[Site]bool{}
	var calls []profile.Call
	for s, value := range p.Values[metric] {
		calls = p.SourceCalls(calls, s)
		state, _, _ := p.Label(s, wall.StateLabel)
		holder, _, _ := p.Label(s, wall.HolderLabel)
		e := elapsed{Delay: Delay{NS: float64(max(value, 0))}, state: wall.State(state), holder: wall.State(holder), waits: float64(p.Values[waits][s]), own: calls}
		if slow >= 0 {
			e.Slow = float64(max(p.Values[slow][s], 0))
		}
		if i := slices.IndexFunc(calls, func(c profile.Call) bool { return isMarker(c) && c.Function != wall.WaitsFor }); i >= 0 {
			e.ahead, e.marker, e.own = calls[:i], calls[i].Function, calls[i+1:]
		}
		for i, call := range e.own {
			if call.Function == wall.WaitsFor {
				followed[a.siteIn(e.own[i:])] = true
			}
		}
		op, site := a.operationOf(&e), a.siteIn(e.own)
		isWork := op == OpRunning || op == OpIO && isSystemWork(e)
		if setup := a.testSetupIn(e.own); setup != nil && (isWork || op == OpIO || op == OpConnect) {
			g := a.cost(setup.Key)
			if isWork {
				op = OpRunning
			}
			t.Total, t.ByOp[op], g.Delay = t.Total.Plus(e.Delay), t.ByOp[op].Plus(e.Delay), g.Delay.Plus(e.Delay)
			continue
		}
		if t.Total = t.Total.Plus(e.Delay); isWork {
			t.Running[site], t.ByOp[OpRunning] = t.Running[site].Plus(e.Delay), t.ByOp[OpRunning].Plus(e.Delay)
			e.Delay = Delay{}
		}
		switch t.ByOp[op] = t.ByOp[op].Plus(e.Delay); {
		case op == OpCollector && passesThrough(e.own, "runtime.GC"):
			g := a.cost(Key{Site: site, Op: OpCollector, Callee: "runtime.GC"})
			g.Delay = g.Delay.Plus(e.Delay)
		case op == OpCollector && e.marker != wall.Paused:
			assists[site] += e.NS
			t.Assists = t.Assists.Plus(e.Delay)
		case op != OpRunning && op != OpRunnable && op != OpCollector:
			handler, _, _ := p.Label(s, wall.RequestLabel)
			test, _, _ := p.Label(s, wall.TestLabel)
			a.addWait(byPath, op, e, cmp.Or(handler, test))
		}
	}
	a.shareCollectorsDelay(assists)
	a.placeWork()
	a.settleWaits(followed)
}

func (a *attribution) operationOf(e *elapsed) Op {
	// One goroutine reads the replies for all callers of some libraries, which is no queue.
	if e.marker == wall.Behind && e.holder == wall.Network && !slices.ContainsFunc(e.ahead, a.owns) && passesThrough(e.ahead, "net.") &&
		slices.IndexFunc(e.own, a.owns) > 1 && rootOf(e.ahead) != rootOf(e.own) && !passesThrough(e.own, "database/sql.", "golang.org/x/sync/") {
		e.state, e.marker = wall.Network, ""
	}
	switch e.state {
	case wall.Running:
		return OpRunning
	case wall.Runnable:
		return OpRunnable
	case wall.Collector:
		return OpCollector
	case wall.Lock:
		return OpLock
	}
	switch opens := passesThrough(e.own, "database/sql.(*DB).conn") && !passesThrough(e.own, "database/sql.(*driverConn).resetSession"); {
	case e.marker == wall.Connecting, e.marker == "" && (opens || passesThrough(e.own, "net.(*Dialer).Dial", "crypto/tls.(*Conn).clientHandshake")):
		return OpConnect
	case e.state == wall.Sleep:
		return OpSleep
	case e.state == wall.Network, e.state == wall.Syscall:
		return OpIO
	}
	return OpChannel
}

// isSystemWork tells a system call that takes CPU from one that waits. Go's sockets never block in one.
func isSystemWork(e elapsed) bool {
	const longest = float64(100 * time.Microsecond)
	return e.state == wall.Syscall && (e.NS < longest*e.waits || passesThrough(e.own, "net.(*netFD)."))
}

// rootOf is the first function of the innermost goroutine of a stack.
func rootOf(calls []profile.Call) (root string) {
	for _, call := range calls {
		if isMarker(call) {
			break
		}
		root = call.Function
	}
	return root
}

func (a *attribution) siteIn(calls []profile.Call) Site {
	if i := slices.IndexFunc(calls, a.owns); i >= 0 {
		return a.named(calls[i])
	}
	return Site{}
}

func (a *attribution) named(call profile.Call) Site {
	site := SiteOf(call)
	site.Function = cmp.Or(a.functions[Site{File: call.File, Line: call.Line}].Name, call.Function)
	return site
}

// calleeAt is the library function that a frame calls on its own goroutine.
func calleeAt(calls []profile.Call, i int) string {
	if i <= 0 || isMarker(calls[i-1]) || IsRuntimeInternal(calls[i-1].Function) {
		return ""
	}
	return calls[i-1].Function
}

// addWait keeps waits for the network or a timer apart by their paths, since a caller may be what repeats them.
func (a *attribution) addWait(byPath map[string]*Cost, op Op, e elapsed, handler string) {
	owner := slices.IndexFunc(e.own, a.owns)
	key, w := Key{Site: a.siteIn(e.own), Op: op, Callee: calleeAt(e.own, owner)}, &Wait{counts: map[string]float64{}}
	for i := max(owner, 0); i < len(e.own) && !w.IsDelegated; i++ {
		if w.IsDelegated = isMarker(e.own[i]); a.owns(e.own[i]) {
			w.Path, w.Callees = append(w.Path, a.named(e.own[i])), append(w.Callees, calleeAt(e.own, i))
		}
	}
	if owner < 0 {
		owner = len(e.own)
	}
	path := fmt.Sprint(key, w.Path, w.IsDelegated)
	g := byPath[path]
	if op == OpLock || op == OpChannel {
		g = a.cost(key)
	} else if g == nil {
		g = a.NewCost(key)
		byPath[path], a.Costs = g, append(a.Costs, g)
	}
	g.Delay, g.Wait = g.Delay.Plus(e.Delay), cmp.Or(g.Wait, w)
	w = g.Wait
	if e.NS >= w.longest {
		w.longest, w.Inside, w.State, w.Root = e.NS, slices.Clone(e.own[:owner]), e.state, cmp.Or(rootOf(e.own[owner:]), rootOf(e.own))
	}
	if !slices.Contains(w.Handlers, handler) {
		w.Handlers, w.Requests = append(w.Handlers, handler), w.Requests+a.Trace.Handlers[handler]
	}
	// One call may wait in several places, so the most that any one stack has is the number of calls.
	stack := fmt.Sprint(e.own, e.state)
	if w.counts[stack] += e.waits; !isSystemWork(e) {
		w.Times = max(w.Times, w.counts[stack])
	}
	if asks(e) {
		w.Trips = max(w.Trips, w.counts[stack])
	}
	w.DropsBodies = w.DropsBodies || passesThrough(e.own, "net/http.(*bodyEOFSignal).Close")
	if e.marker == wall.Behind {
		w.queued += e.NS
	}
	if e.holder != "" {
		a.addActivity(w, e)
	}
}

// asks reports whether a sample is the sending of a question, or a wait that only one can cause.
func asks(e elapsed) bool {
	if e.state == wall.Syscall {
		return passesThrough(e.own, "net.(*netFD).Write", "net.(*netFD).write", "os.(*Process).Wait")
	}
	return e.state == wall.Network && !passesThrough(e.own, "net.(*netFD).") && profile.AnyCall(e.own, func(function string) bool {
		return strings.HasSuffix(function, ".RoundTrip") || HasAnyPrefix(function, "google.golang.org/grpc.(*ClientConn).Invoke")
	})
}

func (a *attribution) addActivity(w *Wait, e elapsed) {
	owner := slices.IndexFunc(e.ahead, a.owns)
	activity := Activity{Site: a.siteIn(e.ahead), Callee: calleeAt(e.ahead, owner), State: e.holder, Root: rootOf(e.ahead)}
	for _, call := range e.ahead {
		if a.owns(call) {
			activity.Outermost = a.named(call)
		}
	}
	i := slices.IndexFunc(w.Ahead, func(other Activity) bool { return other.Site == activity.Site && other.State == activity.State })
	if i < 0 {
		i, w.Ahead = len(w.Ahead), append(w.Ahead, activity)
	}
	w.Ahead[i].NS += e.NS
}

// shareCollectorsDelay charges assists and pauses to the lines that allocate. Assists fall on those, if no heap profile says.
func (a *attribution) shareCollectorsDelay(blame map[Site]float64) {
	delay := a.Trace.ByOp[OpCollector]
	if a.Total.Bytes > 0 {
		clear(blame)
	}
	for _, g := range a.Costs {
		if g.Op == OpCollector {
			delay = delay.Plus(g.Delay.Times(-1))
		} else if g.Bytes > 0 {
			blame[g.Site] += g.Bytes
		}
	}
	if len(blame) == 0 {
		blame[Site{}] = 1
	}
	total, sites := 0.0, slices.SortedFunc(maps.Keys(blame), Site.Compare)
	for _, site := range sites {
		total += blame[site]
	}
	for _, site := range sites {
		if delay.NS > 0 && total > 0 {
			a.cost(Key{Site: site, Op: OpCollector}).Delay = delay.Times(blame[site] / total)
		}
	}
}

// placeWork puts the wait for a core on the line that keeps the cores busiest.
func (a *attribution) placeWork() {
	busy := map[Site]float64{}
	for _, g := range a.Costs {
		busy[g.Site] += g.CPU + g.GC
	}
	for _, site := range slices.SortedFunc(maps.Keys(a.Trace.Running), Site.Compare) {
		if delay := a.Trace.Running[site]; a.Total.CPU == 0 {
			// Without CPU samples, often only the function is known.
			if site.Line == 0 {
				site.File = ""
			}
			busy[site], a.cost(Key{Site: site, Op: OpRunning}).Delay = delay.NS, delay
		}
	}
	busy[Site{}] = 0
	busiest := slices.MaxFunc(slices.SortedFunc(maps.Keys(busy), Site.Compare), func(x, y Site) int { return cmp.Compare(busy[x], busy[y]) })
	a.cost(Key{Site: busiest, Op: OpRunnable}).Delay = a.Trace.ByOp[OpRunnable]
}

// settleWaits lets the rules that read block profiles speak from a trace alone. They keep silent on the
// lines where a request waits for other goroutines, as the trace has followed those.
func (a *attribution) settleWaits(followed map[Site]bool) {
	for _, g := range a.Costs {
		w := g.Wait
		if g.Op == OpChannel && a.Trace.Unit.IsRequest() && followed[g.Site] {
			g.Blocked = 0
		}
		if w == nil {
			continue
		}
		w.IsQueue, w.Requests = w.queued > g.Delay.NS/2, cmp.Or(w.Requests, a.Trace.OnPath())
		slices.SortStableFunc(w.Ahead, func(x, y Activity) int { return cmp.Compare(y.NS, x.NS) })
		isLock := g.Op == OpLock && g.Site != (Site{}) && (library.Of(g.Callee).Has(library.Locks) || symbol.Package(g.Callee) != "sync")
		if ns := a.Trace.PerUnit(g.Delay); isLock && ns > g.Blocked {
			g.Blocked, g.Events = ns, w.Times/a.Trace.divisor
		}
	}
	if a.Divisor == 0 {
		a.Divisor = a.Trace.divisor
	}
	if each := a.Trace.PerUnit(a.Trace.Total); a.Trace.Unit != wall.Goroutines && (a.Elapsed == 0 || each < a.Elapsed) {
		a.Elapsed = each
	}
}
