// Package logging finds what log calls cost, with the making of their arguments.
package logging

import (
	"fmt"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
)

// Rule is the kind logging.
var Rule = engine.Rule{Kind: finding.Logging, Needs: attribute.Spending, Run: run, Join: join}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	// Looking first at what the profile has spares the type checker the functions that cannot have a log call.
	if slices.Contains([]attribute.Op{attribute.OpLock, attribute.OpChannel, attribute.OpBeforeLoop}, cost.Op) ||
		!slices.ContainsFunc(pass.Of(attribute.OpLog), func(other *attribute.Cost) bool { return other.Function == cost.Function }) {
		return claim, false
	}
	fn := cost.Code().FuncOn(cost.Line)
	statement := cost.Code().Covering(cost.Line).First(func(n program.Node) bool { return n.Child(edge.ExprStmt_X).Call().Has(library.Logs) && n.Func() == fn })
	if !statement.Exists() {
		return engine.Claim{Subject: fmt.Sprint("log ", cost.File, ":", cost.Line)}, cost.Op == attribute.OpLog
	}
	return engine.Claim{Subject: fmt.Sprint("log ", statement, " ", cost.File, ":", statement.FirstLine())}, true
}

func join(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	const leastPart, fewestSamples, mostCallers = 0.1, 10, 3
	calls := story.Only(attribute.OpLog)
	if len(calls) == 0 {
		return claim, false
	}
	lead, whole, inside := calls[0], pass.Sum(story), pass.Sum(calls)
	writing := inside.Where(func(p attribute.Part) bool { return p.Traits.SystemCall }).CPU / whole.CPU
	locating := inside.Where(func(p attribute.Part) bool { return p.Traits.CallerLookup }).CPU / whole.CPU
	arguments := 1 - inside.CPU/whole.CPU
	claim.Cause = "This line logs, through " + symbol.Brief(lead.Callee) + "."
	claim.Advice = "If the message is not needed every time, remove it, log a sample, or put it behind a check of the level, so that its arguments are not even made."
	var parts []string
	for _, use := range []struct {
		share        float64
		what, advice string
	}{
		{writing, "writing each message with a system call of its own", " To keep it, buffer the log's writer; what is not flushed is lost in a crash."},
		{locating, "finding the caller's file and line", " A logger that does not record its caller is cheaper."},
		{arguments, "making the arguments", ""},
		{1 - writing - locating - arguments, "the logger's other work, such as formatting", ""},
	} {
		if use.share >= leastPart && whole.Samples >= fewestSamples {
			parts, claim.Advice = append(parts, units.Percent(use.share)+" is "+use.what), claim.Advice+use.advice
		}
	}
	if len(parts) > 0 {
		claim.Cause += " Of its time, " + units.List(parts, "and") + "."
	}
	// A function that only passes its arguments on logs for its callers.
	for _, caller := range lead.MainCallers() {
		if share := lead.Callers[caller].CPU / lead.CPU; share >= leastPart && len(claim.Evidence) < mostCallers && lead.Call().IsSpread() {
			claim.Evidence = append(claim.Evidence, caller.Step("%s of it is called from here, in %s", units.Percent(share), symbol.Brief(caller.Function)))
		}
	}
	return claim, true
}
