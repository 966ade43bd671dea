package poolwait

import (
	"go/ast"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
)

// channelPool recognises a pool that the user has made of a channel.
func channelPool(pass *engine.Pass, cost *attribute.Cost) (p pool, ok bool) {
	w := cost.Wait
	var ahead attribute.Activity
	if len(w.Ahead) > 0 {
		ahead = w.Ahead[0]
	}
	if p, ok = workers(pass, ahead); ok {
		// One consumer of one producer is a pipeline, and channel-wait speaks of that.
		return p, p.limit.Exists() || pass.Trace.Unit.IsRequest()
	}
	for _, x := range cost.Nodes().Exchanges() {
		made := x.Channel.Origins().First(func(n program.Node) bool { return n.Call().Is("make") && n.Call().Arg(1).Exists() }).Call()
		// A channel for one answer is made anew each time, and is only received from.
		if made.Exists() && (x.Sends && isGivenBack(x) || !x.Sends && made.Func() != x.Func() && isGivenBack(x)) {
			return pool{what: "a place in " + x.Channel.String(), allows: "the channel is a semaphore with room for %s", advice: raise, at: made.Node, limit: made.Arg(1)}, true
		}
	}
	if cost.Code().HasSource() || ahead.Root == "" {
		return p, false
	} else if ahead.Root != w.Root {
		return pool{what: "a turn with " + symbol.Brief(ahead.Root), advice: moreWorkers, id: ahead.Root}, pass.Trace.Unit.IsRequest()
	}
	return pool{what: "a place in a channel that others of their kind give back, as in a semaphore", advice: raise}, w.Through("runtime.chansend")
}

// isGivenBack reports whether the package does the opposite with the channel, and not as a worker that takes jobs from it.
func isGivenBack(x program.Exchange) bool {
	for _, root := range x.File().Package().Roots() {
		for _, other := range root.All().Exchanges() {
			isSame := other.Channel.Base().Variable() == x.Channel.Base().Variable() || program.Setting{Of: other.Channel}.IsFor(x.Channel)
			if other.Sends != x.Sends && isSame && !other.AwaitsWork() {
				return true
			}
		}
	}
	return false
}

const moreWorkers = "Start more workers if what they call can take more, or make each job quicker. A longer queue only makes the wait longer."

// workers recognises a holder that takes one job after another, and finds the statement that starts it.
func workers(pass *engine.Pass, ahead attribute.Activity) (p pool, ok bool) {
	file := pass.Model.File(ahead.Outermost.File)
	fn := file.FuncOn(ahead.Outermost.Line)
	if !takesJobs(fn, 2) || program.IsTest(file.Name) && len(fn.Params()) == 1 && fn.Params()[0].IsBenchmarkState() {
		return p, false
	}
	p = pool{what: "a worker", holder: "A worker", allows: "the jobs go to only %s, running " + symbol.Brief(ahead.Outermost.Function), advice: moreWorkers, id: ahead.Outermost.Function}
	starts := fn.Mentions().Where(func(n program.Node) bool { return program.Is[*ast.GoStmt](n.Statement()) || !n.Call().Exists() })
	if len(starts) != 1 {
		return p, len(starts) > 0
	}
	loops := starts[0].Loops()
	if p.at = starts[0]; len(loops) == 0 {
		return p, true
	}
	count, _ := loops[0].Passes()
	if low, _ := count.Low.Int(); count.High.Exists() && (low == 0 && !count.IsInclusive || low == 1 && count.IsInclusive) {
		p.at, p.limit = loops[0].Node, count.High
	} else {
		p.at, p.limit, p.allows = loops[0].Node, loops[0].Node, "a loop starts them%.0s"
	}
	return p, true
}

func takesJobs(fn program.Func, depth int) bool {
	return slices.ContainsFunc(fn.Body().All().Exchanges(), func(x program.Exchange) bool { return x.Func() == fn && x.AwaitsWork() }) ||
		depth > 1 && slices.ContainsFunc(fn.Body().All().Calls(), func(call program.Call) bool {
			return !call.IsDelayed() && call.Target().IsOwn() && takesJobs(call.Target(), depth-1)
		})
}
