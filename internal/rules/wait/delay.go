package wait

import (
	"cmp"
	"fmt"
	"go/ast"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/model/wall"
	"github.com/hone/hone/internal/program"
)

// Matters reports whether a delay is enough of the mean, or of the slowest hundredth, to be worth telling.
func Matters(pass *engine.Pass, d attribute.Delay) bool {
	const leastShare, leastSlowShare, leastTotal = 0.02, 0.1, float64(time.Millisecond)
	if d.NS < leastTotal {
		return false
	}
	mean, slow := pass.Trace.Shares(d)
	return mean >= leastShare || slow >= leastSlowShare
}

// OnItsLine is a Run that claims any delay, and joins those of one line that came by different paths.
func OnItsLine(_ *engine.Pass, cost *attribute.Cost) (engine.Claim, bool) {
	return engine.Claim{Subject: fmt.Sprint(cost.Op, " in ", cost.Function, ": ", cmp.Or(cost.Code().Text(cost.Line), fmt.Sprint(cost.Line)))}, cost.Delay.NS > 0
}

// Waiters names those who wait.
func Waiters(pass *engine.Pass) string {
	return cmp.Or(map[wall.Unit]string{wall.Request: "Requests", wall.Task: "Tasks"}[pass.Trace.Unit], "Goroutines")
}

// Noun is what the elapsed time is that of, or "" if there is only one of it.
func Noun(pass *engine.Pass) string {
	return map[wall.Unit]string{wall.Request: "request", wall.Task: "task", wall.Operation: "operation"}[pass.Trace.Unit]
}

// Count returns how many calls the costs of a story waited for.
func Count(story engine.Story) (times float64) {
	for _, c := range story {
		times += cmp.Or(c.Wait.Trips, c.Wait.Times)
	}
	return times
}

// Requests counts those whose handlers have any of a story's waits, and names the handler if there is only one.
func Requests(pass *engine.Pass, story engine.Story) (requests float64, only string) {
	var handlers []string
	for _, c := range story {
		handlers = append(handlers, c.Wait.Handlers...)
	}
	handlers = slices.Compact(slices.Sorted(slices.Values(handlers)))
	for _, handler := range handlers {
		requests += pass.Trace.Handlers[handler]
	}
	if len(handlers) == 1 {
		only = handlers[0]
	}
	return cmp.Or(requests, pass.Trace.OnPath()), only
}

// HowOften words a number of times as "3 times for each request".
func HowOften(pass *engine.Pass, story engine.Story, times float64) string {
	requests, handler := Requests(pass, story)
	noun, of, each := Noun(pass), "", times/requests
	if requests < 0.9*pass.Trace.Count && handler != "" {
		of = map[bool]string{true: " named ", false: " to "}[pass.Trace.Unit == wall.Task] + symbol.Brief(handler)
	}
	switch {
	case noun == "":
		return Times(times)
	case each < 0.67 && times > 0:
		return fmt.Sprintf("once in %s %ss%s", Rounded(1/each), noun, of)
	}
	return fmt.Sprintf("%s for each %s%s", Times(each), noun, of)
}

// Overlap is a sentence to follow a count of waits, if others may have run beside them.
func Overlap(w *attribute.Wait) string {
	if !w.IsDelegated || attribute.HasAnyPrefix(w.Root, "net/http.", "testing.") {
		return ""
	}
	return " Those that overlap count as one."
}

// Rounded keeps a decimal only where it says something.
func Rounded(n float64) string {
	if whole := float64(int64(n + 0.5)); n >= 10 || max(n-whole, whole-n) < 0.05*max(whole, 1) {
		return units.Number(whole)
	}
	return fmt.Sprintf("%.1f", n)
}

// Times words a number of times.
func Times(n float64) string {
	if Rounded(n) == "1" {
		return "once"
	}
	return Rounded(n) + " times"
}

// LoopsAround leaves out the loop that brings the next operation or the next job, and any around that.
func LoopsAround(n program.Node) (loops []program.Loop) {
	for _, loop := range n.Loops() {
		if loop.IsBenchmark() || slices.ContainsFunc(loop.All().Exchanges(), program.Exchange.AwaitsWork) {
			break
		}
		loops = append(loops, loop)
	}
	return loops
}

// CallAt returns the call on the i-th line of a wait's path.
func CallAt(pass *engine.Pass, w *attribute.Wait, i int) program.Call {
	nodes := pass.Model.File(w.Path[i].File).On(w.Path[i].Line)
	// A literal may share its line with the call that takes it.
	if literal := nodes.Where(program.Is[*ast.FuncLit]).Last(); literal.Exists() && literal.LastLine() == w.Path[i].Line && strings.Contains(w.Path[i].Function, ".func") {
		nodes = nodes.Where(literal.Contains)
	}
	if call := nodes.CallOf(w.Callees[i]); call.Exists() {
		return call
	} else if call = nodes.First(func(n program.Node) bool { return n.Call().IsDynamic() }).Call(); call.Exists() {
		return call
	}
	return nodes.First(func(n program.Node) bool { return n.Call().Exists() && !n.Call().IsBuiltin() }).Call()
}

// Doing says what the holder of a lock or a resource does, to follow "it".
func Doing(a attribute.Activity) string {
	text := map[wall.State]string{
		wall.Running: "computes", wall.Runnable: "waits for a core", wall.Network: "waits for the network", wall.Syscall: "is in a system call",
		wall.Lock: "waits for another lock", wall.Channel: "waits for another goroutine", wall.Sleep: "sleeps", wall.Collector: "waits for the collector",
	}[a.State]
	if a.Callee != "" && a.State != wall.Runnable {
		text += " in " + symbol.Brief(a.Callee)
	} else if a.Function != "" && a.State != wall.Runnable {
		text += " in " + symbol.Brief(a.Function)
	}
	return text
}

// Ahead adds up what the holders did during the waits of a story, the most first.
func Ahead(story engine.Story) (all []attribute.Activity, total float64) {
	for _, c := range story {
		if c.Wait == nil {
			continue
		}
		for _, a := range c.Wait.Ahead {
			if i := slices.IndexFunc(all, func(other attribute.Activity) bool { return other.Site == a.Site && other.State == a.State }); i >= 0 {
				all[i].NS += a.NS
			} else {
				all = append(all, a)
			}
			total += a.NS
		}
	}
	slices.SortStableFunc(all, func(a, b attribute.Activity) int { return cmp.Compare(b.NS, a.NS) })
	return all, total
}

// AheadSteps shows the lines on which the holders spent much of the wait.
func AheadSteps(story engine.Story, who string) (steps []program.Step) {
	const leastShare = 0.15
	all, total := Ahead(story)
	for _, a := range all {
		if a.NS >= leastShare*total && a.Line > 0 && a.State != wall.Runnable {
			steps = append(steps, a.Step("%s %s, for %s of the wait", who, Doing(a), units.Percent(a.NS/total)))
		}
	}
	return steps
}

// Callers shows the lines that lead to a wait in a function that several call.
func Callers(story engine.Story) (steps []program.Step) {
	const leastShare = 0.1
	var callers []attribute.Site
	delays, total := map[attribute.Site]float64{}, 0.0
	for _, c := range story {
		if total += c.Delay.NS; len(c.Wait.Path) > 1 {
			if delays[c.Wait.Path[1]] += c.Delay.NS; !slices.Contains(callers, c.Wait.Path[1]) {
				callers = append(callers, c.Wait.Path[1])
			}
		}
	}
	for _, caller := range callers {
		if share := delays[caller] / total; len(callers) > 1 && share >= leastShare {
			steps = append(steps, caller.Step("called from %s, for %s of it", symbol.Brief(caller.Function), units.Percent(share)))
		}
	}
	return steps
}
