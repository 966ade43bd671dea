// Package hotspot speaks for the costs that no other rule claims: computation, and what hone cannot explain.
package hotspot

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/alloc"
)

// Rule is the kind hot-spot.
var Rule = engine.Rule{Kind: finding.HotSpot, Needs: attribute.Spending, Run: run, Join: join}

// worthNaming is the least share of a finding's time at which a second cause is told.
const worthNaming = 0.2

const ownInstructions = "on the line's own instructions"

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	switch {
	case !cost.IsSampled() && cost.GC == 0:
		return claim, false // a wait too short to matter
	case cost.Site == attribute.Site{}:
		return ownerless(pass, cost), true
	case !cost.Op.IsWork():
		return unexplained(pass, cost), true
	}
	activities := cost.By(func(p attribute.Part) string { text, _ := activity(p); return text })
	main := activities[0]
	claim.Cause = "The time is spent " + main.Name + "."
	if len(activities) > 1 && activities[1].CPU >= worthNaming*cost.CPU {
		claim.Cause = fmt.Sprintf("The time is spent %s (%s) and %s (%s).", main.Name, units.Percent(main.CPU/cost.CPU), activities[1].Name, units.Percent(activities[1].CPU/cost.CPU))
	}
	_, advice := activity(main.Main)
	switch callee := main.Main.Callee; {
	case callee != "":
		insideLibrary(cost, callee, &claim)
		advice = callAdvice(pass, callee, cost)
	case isOwnWork(main.Main) && slices.ContainsFunc(cost.Nodes().Calls(), func(call program.Call) bool { return isAtomicAdd(call.Name) }):
		// The compiler makes one instruction of the call, so the profile has no frame for it.
		claim.Cause, advice = "The time is spent on the line's own instructions, of which one is an atomic add.", addApart
	case isOwnWork(main.Main):
		claim.Subject = "computation in " + cost.Function
	case routineOf(main.Main).activity == copying:
		advice = cmp.Or(copyAdvice(cost.Nodes()), advice)
	}
	if cost.Op == attribute.OpMapAccess {
		claim.Subject = engine.About("use of", cost.Nodes().First(program.Node.IsMapUse).X())
	}
	claim.Advice = advice
	return claim, true
}

func join(pass *engine.Pass, story engine.Story) (engine.Claim, bool) {
	if story[0].Op == attribute.OpCompute && story[0].Claim.Subject != "" {
		if pass.Share(story) < worthTuning {
			return computation(pass, story), true
		}
		return withCounts(pass, story[0].Site, computation(pass, story)), true
	}
	claim := story[0].Claim
	if claim.Advice == "" {
		claim.Advice = noSpecificFix(pass, story[0].Function)
	}
	return claim, true
}

func noSpecificFix(pass *engine.Pass, function string) string {
	return fmt.Sprintf("hone knows no specific fix: do this less often, or on less data. %s shows the cost of each line.", listCommand(pass, function))
}

// unexplained is for an allocation whose cause is not known.
func unexplained(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim) {
	claim.Advice = "Make it once and reuse it." + engine.WhenReusing
	switch cost.Op {
	case attribute.OpMakeSlice:
		claim.Cause = "A slice is made on the heap here. Either it escapes, or its size is not known when compiling. " + alloc.WithoutReason(cost)
		return claim
	case attribute.OpMakeMap:
		claim.Cause = "A map is made on the heap here. Either it escapes, or it is sized for more than a few entries. " + alloc.WithoutReason(cost)
		return claim
	}
	claim.Cause, claim.Advice = "This line allocates. A heap profile alone does not say what for.", "Run hone why in the program's checkout, with a CPU profile too if you have one."
	if pass.HidesAllocator {
		claim.Advice = "With Go 1.26 or later, the profile would say which operation it is."
	} else if cost.Code().HasSource() {
		claim.Advice = "hone bench or hone run would record which operation it is."
	}
	var options []string
	for _, operation := range pass.Possible(cost.Frame()) {
		options = append(options, operation.Doing())
	}
	if len(options) > 1 {
		claim.Cause = fmt.Sprintf("This line %s. The heap profile does not say how the cost divides.", units.List(options, "and"))
	}
	return claim
}

// ownerless is for the stacks that have no line of the user's.
func ownerless(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim) {
	verb, metric := "runs", ""
	if claim.Evidence = cost.InnerSteps(); cost.Op != attribute.OpCompute {
		claim.Kind, verb, metric = finding.LibraryAlloc, "allocates", " --metric alloc_space"
	}
	switch cost.Callee {
	case attribute.CollectorWork:
		claim.Cause, claim.Advice = "Garbage collection. No allocation was seen that hone could charge it to.", "Look at a heap profile of the same run."
	case attribute.RuntimeWork:
		claim.Cause, claim.Advice, claim.Evidence = "The runtime's own work, on no goroutine of yours, such as scheduling and waking threads.", "hone knows no fix for this.", nil
		if pass.Collection > cost.CPU {
			claim.Cause, claim.Advice = claim.Cause+" Each garbage collection causes some.", "Allocate less first, and see what is left."
		} else if slices.ContainsFunc(pass.Costs, handsOver) {
			claim.Advice = "If this is large, hand work between goroutines in bigger batches, or use fewer of them."
		}
	case attribute.CutStack:
		claim.Cause, claim.Advice = "These stacks were so deep that the runtime cut off their outer frames, and your line with them.", "hone top"+pass.Selector+metric+" shows the library functions that were running."
	case "net/http.(*conn).serve":
		claim.Cause = "This is net/http's own work outside your handlers: reading and parsing each request, and sending the reply."
		claim.Advice = "It is the price of a request, so only fewer requests or smaller headers will lower it."
	default:
		claim.Cause = fmt.Sprintf("No line of yours is in these stacks: this %s under %s.", verb, symbol.Brief(cost.Callee))
		claim.Advice = topCommand(pass, cost.Callee) + metric + " shows what it does."
	}
	return claim
}

// handsOver reports whether a line was seen to start a goroutine, or to wait for another.
func handsOver(cost *attribute.Cost) bool {
	var exchanges []program.Exchange
	if cost.Blocked > 0 {
		exchanges = cost.Nodes().Exchanges()
	}
	awaitsTimer := len(exchanges) > 0 && !slices.ContainsFunc(exchanges, func(x program.Exchange) bool { return !program.IsNamed(program.Elem(x.Channel.Type()), "time.Time") })
	return cost.Function != "" && (cost.Blocked > 0 && !awaitsTimer || cost.Where(func(p attribute.Part) bool {
		return attribute.HasAnyPrefix(p.Routine, "runtime.newproc") || attribute.HasAnyPrefix(p.Callee, "sync.(*WaitGroup).", "sync.(*Cond).")
	}) != attribute.Weight{})
}
