package poolwait

import (
	"fmt"
	"go/constant"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/wait"
)

// reconnects explains connections that are opened again and again. A few, as a pool fills, are left to io-wait.
func reconnects(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	// On a loopback a connection costs next to nothing, and would cost much more in production.
	const fewest, leastRate, leastShare = 10, 0.1, 0.002
	opened := 0.0
	requests, _ := wait.Requests(pass, story)
	for _, c := range story {
		opened += c.Wait.Times
	}
	lead, delay := story[0].Cost, pass.Sum(story).Delay
	if share, _ := pass.Trace.Shares(delay); opened < fewest || opened < leastRate*requests || share < leastShare {
		return claim, false
	}
	why := whyNew(pass, lead)
	claim.Cause = fmt.Sprintf("A new connection is opened %s, which takes %s. %s", wait.HowOften(pass, story, opened), units.Duration(delay.NS/opened), why.cause)
	if claim.Advice = why.advice; why.at.File != "" {
		claim.Evidence = []program.Step{why.at}
	}
	return claim, true
}

type reason struct {
	cause, advice string
	at            program.Step
}

func whyNew(pass *engine.Pass, cost *attribute.Cost) reason {
	switch w := cost.Wait; {
	case w.Through("net/http.(*Transport)."):
		return whyNewHTTP(pass, cost)
	case w.Through("database/sql."):
		return whyNewSQL(pass, cost)
	case w.Through("google.golang.org/grpc."):
		if made := madeEachTime(pass, cost, "google.golang.org/grpc.NewClient", "google.golang.org/grpc.Dial", "google.golang.org/grpc.DialContext"); made.Exists() {
			return reason{"Each call makes its own ClientConn.", "Make it once, and share it.", made.Step("makes the ClientConn")}
		}
		return reason{cause: "hone cannot tell why the ClientConn loses its connection.", advice: "Make one ClientConn and share it, and see whether the other server closes connections."}
	}
	return reason{cause: "Nothing keeps it for the next call.", advice: "Keep connections in a pool, and use them again."}
}

// madeEachTime finds a call of one of some functions that makes what the line uses, in a function that runs for each call.
func madeEachTime(pass *engine.Pass, cost *attribute.Cost, makers ...string) program.Node {
	for _, maker := range makers {
		for _, setting := range pass.Model.Settings(maker) {
			if isOnPath(pass, cost, setting.Node) {
				return setting.Node
			}
		}
	}
	return program.Node{}
}

// isOnPath reports whether a node runs each time that a line does: in a function on its path, or one that the line's own calls.
func isOnPath(pass *engine.Pass, cost *attribute.Cost, n program.Node) bool {
	for i, site := range cost.Wait.Path {
		at := pass.Model.File(site.File).On(site.Line).At(0)
		region := at.Func().Node
		if loops := at.Loops(); len(loops) > 0 {
			region = loops[0].Node
		} else if site.Function == "main.main" {
			return false
		}
		if region.Contains(n) || i == 0 && slices.ContainsFunc(region.All().Calls(), func(c program.Call) bool { return c.Target().Contains(n) }) {
			return true
		} else if len(at.Loops()) > 0 {
			return false
		}
	}
	return false
}

func isTrue(n program.Node) bool {
	return n.Constant() != nil && n.Constant().Kind() == constant.Bool && constant.BoolVal(n.Constant())
}

func whyNewHTTP(pass *engine.Pass, cost *attribute.Cost) reason {
	for _, s := range settingsOn(cost, pass.Model.Settings("net/http.Transport.DisableKeepAlives")) {
		if isTrue(s.Value) {
			return reason{"The Transport has keep-alives turned off.", "Remove DisableKeepAlives.", s.Step("turns them off")}
		}
	}
	for _, s := range pass.Model.Settings("net/http.Request.Close") {
		if isTrue(s.Value) && isOnPath(pass, cost, s.Node) {
			return reason{"The request asks for its connection to be closed.", "Leave Request.Close unset.", s.Step("asks for that")}
		}
	}
	origins := cost.Call().Receiver().Origins()
	if made := origins.First(func(n program.Node) bool {
		return program.IsNamed(n.Type(), "net/http.Transport") && (n.IsMade() || n.Call().Is("net/http.(*Transport).Clone")) && isOnPath(pass, cost, n)
	}); made.Exists() {
		return reason{"Each call makes its own Transport, and so starts with an empty pool.", "Make the Transport once, and share it.", made.Step("makes the Transport")}
	}
	const drain = "Read the body to its end, as with io.Copy(io.Discard, resp.Body), and then close it."
	for _, other := range slices.Concat(pass.Of(attribute.OpChannel), pass.Of(attribute.OpIO)) {
		if other.Wait != nil && other.Wait.DropsBodies && other.Function == cost.Function && !cost.Call().ReadsBody().IsYes() {
			return reason{"The response's body is closed before it is read to its end, which closes the connection.", drain, other.Step("closes the body")}
		}
	}
	if read := cost.Call().ReadsBody(); read.IsNo() {
		return reason{"The response's body is never read, so its connection cannot be used again.", drain, read.Witness}
	}
	idle := program.Setting{}
	if all := settingsOn(cost, pass.Model.Settings("net/http.Transport.MaxIdleConnsPerHost")); len(all) > 0 {
		idle = all[0]
	}
	return tooFewIdle(pass, cost, idle, "Transport", "MaxIdleConnsPerHost")
}

func whyNewSQL(pass *engine.Pass, cost *attribute.Cost) reason {
	if made := madeEachTime(pass, cost, "database/sql.Open", "database/sql.OpenDB"); made.Exists() {
		return reason{"Each call opens its own sql.DB, and so starts with an empty pool.", "Open it once, and share it.", made.Step("opens it")}
	}
	if life := settingFor(pass, cost, "database/sql.(*DB).SetConnMaxLifetime"); life.Exists() {
		if ns, known := life.Value.Number(); known && ns > 0 && ns < 1e9 {
			return reason{fmt.Sprintf("A connection may live only %s.", units.Duration(float64(ns))), "Raise SetConnMaxLifetime to minutes.", life.Step("sets that")}
		}
	}
	return tooFewIdle(pass, cost, settingFor(pass, cost, "database/sql.(*DB).SetMaxIdleConns"), "pool", "SetMaxIdleConns")
}

// tooFewIdle is the cause only if more calls are under way than the pool keeps connections. Both libraries keep two by default.
func tooFewIdle(pass *engine.Pass, cost *attribute.Cost, setting program.Setting, pool, name string) reason {
	kept, known := setting.Value.Number()
	if !setting.Exists() {
		kept, known = 2, cost.Code().HasSource()
	}
	// Requests that are elsewhere now come here together later, so all that are under way count.
	underWay := pass.Trace.Total.NS / float64(max(pass.Trace.Elapsed, 1))
	if !known || kept > 0 && underWay <= float64(kept) && !cost.Wait.IsDelegated {
		return reason{cause: "hone cannot tell why the last one was not kept.", advice: fmt.Sprintf("See whether the other side closes connections, and whether %s is as high as the number of calls at a time.", name)}
	}
	r := reason{
		cause:  fmt.Sprintf("The %s keeps only %s, and closes the rest as they come free.", pool, units.Count(float64(max(kept, 0)), "idle connection")),
		advice: fmt.Sprintf("Raise %s to the number of calls at a time. If that does not help, the other side closes them.", name),
	}
	if setting.Exists() {
		r.at = setting.Step("sets that")
	}
	return r
}
