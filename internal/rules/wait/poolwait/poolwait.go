// Package poolwait explains queues for a bounded resource, and pools that keep no connections.
package poolwait

import (
	"cmp"
	"fmt"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/wall"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/wait"
)

// Rule is the kind pool-wait.
var Rule = engine.Rule{Kind: finding.PoolWait, Needs: []attribute.Op{attribute.OpChannel, attribute.OpConnect}, Run: run, Join: join}

// pool is something of which there are only so many.
type pool struct {
	// what is waited for, and allows words the limit, with a %s for it.
	what, allows, advice string
	// holder names the one ahead, if that has nothing to give back.
	holder string
	// at is where the limit is set, and limit its expression. Either may be missing.
	at, limit program.Node
	// id is the same for all that wait for one pool, if no line sets its limit.
	id string
}

func run(pass *engine.Pass, cost *attribute.Cost) (engine.Claim, bool) {
	if cost.Wait == nil || cost.File == "" {
		return engine.Claim{}, false
	} else if cost.Op == attribute.OpConnect {
		return wait.OnItsLine(pass, cost)
	}
	p, ok := poolOf(pass, cost)
	if p.at.Exists() {
		p.id = fmt.Sprintf("at %s:%d %s", p.at.Place().File, p.at.Place().Line, p.at)
	}
	return engine.Claim{Subject: "pool " + cmp.Or(p.id, cost.Function+" "+cost.Callee)}, ok
}

func join(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	if story[0].Op == attribute.OpConnect {
		return reconnects(pass, story)
	}
	p, _ := poolOf(pass, story[0].Cost)
	delay := pass.Sum(story).Delay
	claim.Cause, claim.Advice = fmt.Sprintf("%s queue for %s", wait.Waiters(pass), p.what), p.advice
	n, isKnown := p.limit.Number()
	if p.at.Exists() {
		if isKnown || !p.limit.Exists() || p.limit == p.at {
			claim.Cause += ": " + fmt.Sprintf(p.allows, fmt.Sprint(max(n, 1)))
		} else {
			claim.Cause += ": the limit is the value of " + p.limit.String()
		}
		claim.Evidence = []program.Step{p.at.Step("sets the limit")}
	}
	// A limit of one is often a lock, or keeps an order.
	if isKnown && n == 1 || p.at.Exists() && !p.limit.Exists() {
		claim.Assumes = []string{"the limit of one is not there to guard data, or to keep an order"}
	} else if p.advice == moreWorkers && !isKnown || p.advice == raise && !isKnown {
		claim.Assumes = []string{"several may safely run at once"}
	}
	// By Little's law. Elsewhere only one goroutine at a time is on the critical path, so their number is not known.
	if queue := delay.NS / float64(max(pass.Trace.Elapsed, 1)); pass.Trace.Unit.IsRequest() && queue >= 1.5 {
		claim.Cause += fmt.Sprintf(", and on average %s are waiting", wait.Rounded(queue))
	}
	if claim.Cause += "."; !p.at.Exists() {
		claim.Cause += " hone did not find the line that sets the limit."
	}
	if ahead, total := wait.Ahead(story); len(ahead) > 0 && ahead[0].NS > total/2 {
		claim.Cause += fmt.Sprintf(" %s mostly %s.", cmp.Or(p.holder, "Whoever has one"), wait.Doing(ahead[0]))
		if ahead[0].State == wall.Running || ahead[0].State == wall.Runnable {
			claim.Advice = "The work itself takes CPU, so a higher limit helps only while cores are free. Make the work quicker."
		}
	}
	claim.Evidence = append(claim.Evidence, wait.AheadSteps(story, "the one ahead")...)
	return claim, wait.Matters(pass, delay)
}

// libraries are the pools that are known by a function on the stack.
var libraries = []struct {
	through, setting string
	pool
}{
	{"net/http.(*Transport).getConn", "net/http.Transport.MaxConnsPerHost", pool{
		what: "a connection", allows: "the Transport allows %s for each host",
		advice: "Raise MaxConnsPerHost if the other server can take more, and MaxIdleConnsPerHost with it. Close each body as soon as it is read.",
	}},
	{"database/sql.(*DB).conn", "database/sql.(*DB).SetMaxOpenConns", pool{
		what: "a connection to the database", allows: "the pool allows %s",
		advice: "Raise SetMaxOpenConns if the database can take more, and SetMaxIdleConns with it. Close rows and end transactions sooner.",
	}},
	{"github.com/jackc/pgx/v5/pgxpool.", "github.com/jackc/pgx/v5/pgxpool.Config.MaxConns", pool{
		what: "a connection to the database", allows: "the pool allows %s",
		advice: "Raise MaxConns, or pool_max_conns in the connection string, if the database can take more. The default is 4, or the number of cores. Close rows and end transactions sooner.",
	}},
	{"golang.org/x/sync/semaphore.", "golang.org/x/sync/semaphore.NewWeighted", pool{what: "a semaphore", allows: "it has room for %s", advice: raise}},
	{"golang.org/x/sync/errgroup.(*Group).Go", "golang.org/x/sync/errgroup.(*Group).SetLimit", pool{
		what: "a place in an errgroup", allows: "it runs %s at a time", advice: "Raise SetLimit, if what the goroutines call can take more.",
	}},
}

const raise = "Raise the limit if what it protects can take more, or hold a place for less time."

func poolOf(pass *engine.Pass, cost *attribute.Cost) (p pool, ok bool) {
	w := cost.Wait
	if !w.IsQueue {
		return p, false
	}
	for _, known := range libraries {
		if w.Through(known.through) {
			p, setting := known.pool, settingFor(pass, cost, known.setting)
			p.at, p.limit, p.id = setting.Node, setting.Value, known.setting+" "+cost.Call().Receiver().String()
			return p, true
		}
	}
	if cost.Callee == "" {
		return channelPool(pass, cost)
	}
	// Those who wait for one shared result are in no queue.
	isShared := w.Through("sync.", "golang.org/x/sync/singleflight.", "io.(*pipe)")
	return pool{what: "something that " + symbol.Brief(cost.Callee) + " has only so many of", advice: "Look for the size of a pool among that library's options."}, !isShared
}

// settingFor finds the setting of the client or the pool that a line uses. The only one in the program has to be that.
func settingFor(pass *engine.Pass, cost *attribute.Cost, name string) program.Setting {
	all := pass.Model.Settings(name)
	if own := settingsOn(cost, all); len(own) > 0 {
		return own[len(own)-1]
	} else if len(all) == 1 {
		return all[0]
	}
	return program.Setting{}
}

func settingsOn(cost *attribute.Cost, all []program.Setting) (own []program.Setting) {
	for _, setting := range all {
		if setting.IsFor(cost.Call().Receiver()) {
			own = append(own, setting)
		}
	}
	return own
}
