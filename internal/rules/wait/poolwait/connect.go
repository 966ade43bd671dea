package poolwait

import (
	"cmp"
	"fmt"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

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
		at := cmp.Or(wait.CallAt(pass, cost.Wait, i).Node, pass.Model.File(site.File).On(site.Line).At(0))
		region := at.Func().Node
		if loops := at.Loops(); len(loops) > 0 {
			region = loops[0].Node
		} else if site.Function == "main.main" {
			return false
		}
		if region.Contains(n) || i == 0 && slices.ContainsFunc(region.All().Calls(), func(c program.Call) bool { return c.Target().Contains(n) }) {
			return !isKept(n)
		} else if len(at.Loops()) > 0 {
			return false
		}
	}
	return false
}

// isKept reports whether the function that makes something also stores it for later calls, as one does that makes it on first use.
func isKept(made program.Node) bool {
	return made.Top().All().Any(func(value program.Node) bool {
		root := value.Parent().Targets().At(0).Root()
		isShared := root.Exists() && (!root.IsLocal() || root.Is(types.RecvVar, types.ParamVar))
		return isShared && value.IsIn(edge.AssignStmt_Rhs) && slices.Contains(value.Origins(), made)
	})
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
	for _, s := range slices.Concat(pass.Model.Settings("net/http.Header.Set"), pass.Model.Settings("net/http.Header.Add")) {
		if strings.EqualFold(s.Call().Arg(0).Text()+s.Value.Text(), `"Connection""close"`) && isOnPath(pass, cost, s.Node) && program.IsNamed(s.Of.X().Type(), "net/http.Request") {
			return reason{"The request asks for its connection to be closed.", "Leave that header out.", s.Step("asks for that")}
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
	all := pass.Model.Settings("net/http.Transport.MaxIdleConnsPerHost")
	isDefault := func(n program.Node) bool { return n.Text() == "http.DefaultTransport" }
	isTraced := origins.Any(func(n program.Node) bool { return program.IsNamed(n.Type(), "net/http.Transport") && n.IsMade() }) ||
		!cost.Call().Receiver().Exists() && !slices.ContainsFunc(all, func(s program.Setting) bool { return s.Of.Top().All().Any(isDefault) })
	return tooFewIdle(pass, cost, all, isTraced, "Transport", "MaxIdleConnsPerHost")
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
	isTraced := cost.Call().Receiver().Origins().Any(func(n program.Node) bool { return n.Call().Is("database/sql.Open", "database/sql.OpenDB") })
	return tooFewIdle(pass, cost, pass.Model.Settings("database/sql.(*DB).SetMaxIdleConns"), isTraced, "pool", "SetMaxIdleConns")
}

// tooFewIdle is the cause only if more calls are under way than the pool keeps connections. Both libraries keep two by default,
// which holds if the program has no setting, or if the pool is traced to where it is made, and none is for it.
func tooFewIdle(pass *engine.Pass, cost *attribute.Cost, all []program.Setting, isTraced bool, pool, name string) reason {
	var setting program.Setting
	kept, known := int64(2), cost.Code().HasSource() && (isTraced || len(all) == 0)
	if own := settingsOn(cost, all); len(own) > 0 {
		setting = own[len(own)-1]
		kept, known = setting.Value.Number()
	}
	// Requests that are elsewhere now come here together later, so all that are under way count.
	underWay := pass.Trace.Total.NS / float64(max(pass.Trace.Elapsed, 1))
	calls := 0.0
	for _, other := range pass.Of(attribute.OpIO) {
		if other.Site == cost.Site && slices.Equal(other.Wait.Path, cost.Wait.Path) {
			calls = max(calls, other.Wait.Trips)
		}
	}
	// Even a small pool gives some calls an old connection.
	if reused := 1 - cost.Wait.Times/calls; calls > 0 && kept > 0 && !cost.Wait.IsDelegated && reused < 0.5*min(float64(kept)/underWay, 0.1) {
		return reason{cause: "Hardly any is used twice, and hone cannot tell why.", advice: "See whether the other side closes each connection, whether the calls time out, and whether they share one " + pool + "."}
	} else if !known || kept > 0 && underWay <= float64(kept) && !cost.Wait.IsDelegated {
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
