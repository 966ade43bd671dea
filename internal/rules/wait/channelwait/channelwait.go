// Package channelwait explains waits to send on a channel, or for an answer.
package channelwait

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/wait"
)

// Rule is the kind channel-wait.
var Rule = engine.Rule{Kind: finding.ChannelWait, Needs: []attribute.Op{attribute.OpChannel}, Run: run, Join: join}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	lost, isLoss := lostExchange(pass, cost)
	claim.Subject = cmp.Or(engine.About(fmt.Sprint("channel ", lost.Sends), lost.Channel), fmt.Sprint("channel at ", cost.Function, ":", cost.Line))
	return claim, isLoss && cost.Blocked > 0
}

// isSignal reports whether a receive waits for an event or a time, and not for data.
func isSignal(x program.Exchange) bool {
	t := program.Elem(x.Channel.Type())
	return !x.Sends && (types.Identical(t, types.NewStruct(nil, nil)) || program.IsKind(t, types.Bool) || program.IsError(t) || program.IsNamed(t, "time.Time", "os.Signal"))
}

// lostExchange returns the send or receive for which a wait is a loss, if the code shows which. It is no loss if the goroutine was only idle.
func lostExchange(pass *engine.Pass, cost *attribute.Cost) (lost program.Exchange, isLoss bool) {
	// Fewer waits than this are a goroutine that waits for others to finish.
	const fewestWaits = 20
	if cost.Events*max(pass.Divisor, 1) < fewestWaits && (!pass.PerUnit || cost.Events < 0.5) {
		return lost, false
	}
	exchanges, isInFront := cost.Nodes().Exchanges(), cost.InFront > cost.Blocked/2
	if len(exchanges) == 0 {
		return lost, cost.Sending > cost.Blocked/2 || isInFront
	}
	// A select that takes work in and hands results on is idle too, for all that hone can tell.
	if !isInFront && slices.ContainsFunc(exchanges, func(x program.Exchange) bool { return !isSignal(x) && x.AwaitsWork() }) {
		return lost, false
	}
	if i := slices.IndexFunc(exchanges, func(x program.Exchange) bool {
		return x.Sends || !isSignal(x) && (isInFront || !x.Func().IsGoroutine())
	}); i >= 0 {
		return exchanges[i], true
	}
	return lost, false
}

func join(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	lead := story[0].Cost
	claim.WaitNS = pass.Sum(story).Blocked
	lost, _ := lostExchange(pass, lead)
	name, sends := "a channel", lead.Sending > lead.Blocked/2
	if lost.Exists() {
		name, sends, claim.Evidence = lost.Channel.String(), lost.Sends, otherSide(lost)
	}
	claim.Cause = fmt.Sprintf("The receive waits until something is sent on %s.", name)
	claim.Advice = "The sending side sets the pace: make it quicker, or do other work before asking for the result."
	if sends {
		claim.Cause = fmt.Sprintf("The send waits until a receiver is ready or %s has room.", name)
		claim.Advice = "The receiving side sets the pace: make it quicker, or run more receivers if order does not matter. A larger buffer only smooths bursts."
	} else if !lost.Exists() && lead.Sending == 0 {
		claim.Cause = "This waits for another goroutine, on a channel. Without the code's types, hone cannot tell for what."
	}
	// A wait this short is the handing over itself, and not the other side's work.
	const handOver = 20e3
	if lead.Callee != "" {
		claim.Cause = "All of the database pool's connections are in use, so this waits for one to come free."
		claim.Advice = "Close rows and end transactions sooner, or raise SetMaxOpenConns if the database can take more."
	} else if lead.Blocked/lead.Events < handOver && pass.CPU != nil {
		claim.Cause += " The waits are many and short: each value is handed over by itself."
		claim.Advice = "Send values in batches, or call the other side's work directly. A buffer also helps, if nothing relies on the two sides meeting."
	}
	return claim, wait.IsWorthTelling(pass, claim.WaitNS)
}

// otherSide finds the counterparts of a send or receive in its package: on the same variable, or else the only one for that type.
func otherSide(x program.Exchange) []program.Step {
	const mostLines = 3
	var same, alike []program.Step
	for _, root := range x.File().Package().Roots() {
		for _, other := range root.All().Exchanges() {
			step := other.Step("%s is in %s", map[bool]string{true: "the sender", false: "the receiver"}[other.Sends], other.Top().Child(edge.FuncDecl_Name))
			if other.Sends == x.Sends || !types.Identical(program.Elem(other.Channel.Type()), program.Elem(x.Channel.Type())) || slices.Contains(alike, step) {
				continue
			}
			if alike = append(alike, step); other.Channel.Base().Variable() == x.Channel.Base().Variable() {
				same = append(same, step)
			}
		}
	}
	if same == nil && len(alike) == 1 {
		alike[0].Text = "probably " + alike[0].Text
		return alike
	}
	return same[:min(len(same), mostLines)]
}
