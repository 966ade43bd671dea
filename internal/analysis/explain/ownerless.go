package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// Callees of the groups that have no stack worth naming.
const (
	collectorWork = "(collector)"
	runtimeWork   = "(runtime)"
	cutStack      = "(cut)"
)

// deepStack is the fewest frames, above the runtime's own, at which a stack may have been cut.
const deepStack = 26

// ownerlessCharge groups a stack with none of the user's frames by the goroutine that it ran on.
func ownerlessCharge(c charge, calls []profile.Call) charge {
	if c.op != opCompute {
		c.op = opLibraryAlloc
	}
	c.groupKey.callee = runtimeWork
	for _, call := range slices.Backward(calls) {
		if !isRuntimeInternal(call.Function) {
			c.groupKey.callee = call.Function
			break
		}
	}
	// A goroutine's first function is not called again further in.
	root := c.groupKey.callee
	if len(calls) > deepStack && has(calls[:len(calls)-1], func(f string) bool { return f == root }) {
		c.groupKey.callee = cutStack
	}
	if strings.HasPrefix(root, "testing.") {
		c.groupKey.callee = "testing"
	}
	return c
}

func (e *explainer) ownerless(g *group) verdict {
	v := verdict{kind: finding.HotSpot}
	verb := "runs"
	if g.op != opCompute {
		v.kind, verb = finding.LibraryAlloc, "allocates"
	}
	switch g.callee {
	case collectorWork:
		v.cause = "Garbage collection. No allocation was seen that hone could charge it to."
		v.advice = "Look at a heap profile of the same run."
	case runtimeWork:
		v.cause = "The runtime's own work, on no goroutine of yours. Most often this is the scheduler, as goroutines block, wake and look for work."
		if e.collection > g.cpu {
			v.cause = "The runtime's own work, on no goroutine of yours: mostly scheduling and waking threads, which each garbage collection also causes."
			v.advice = "Allocate less first, and see what is left."
			break
		}
		v.advice = "If this is large, hand work between goroutines in bigger batches, or use fewer of them."
	case cutStack:
		v.cause = "These stacks were so deep that the runtime cut off their outer frames, and your line with them."
		v.advice = "hone top shows the library functions that were running."
	case "net/http.(*conn).serve":
		v.cause = "This is net/http's own work outside your handlers: reading and parsing each request, and sending the reply."
		v.advice = "It is the price of a request, so only fewer requests or smaller headers will lower it."
	case "testing":
		v.kind, v.cause = finding.Harness, "Package testing's own work around the benchmark."
		v.advice = "Nothing to change in the code under test."
	default:
		v.cause = fmt.Sprintf("No line of yours is in these stacks: this %s under %s.", verb, symbol.Brief(g.callee))
		v.advice = fmt.Sprintf("hone top --focus %s shows what it does.", symbol.ShellWord(symbol.Short(g.callee)))
	}
	if g.callee != collectorWork && g.callee != runtimeWork {
		v.evidence = e.innerEvidence(g)
	}
	return v
}

// uncounted is the row for tiny objects that an unpatched runtime cannot place.
func (e *explainer) uncounted() finding.Finding {
	return finding.Finding{
		Kind: finding.HotSpot, Key: "uncounted", Allocs: &e.Uncounted, Bytes: new(0.0), Evidence: []finding.Evidence{},
		Cause: fmt.Sprintf("%s under 16 bytes could not be placed on a line. Such objects share a block, and this runtime records only the one that opens it.",
			units.Count(e.Uncounted, "allocation")),
		Advice: "They belong to the lines whose figures are marked as estimates, or to lines like them.",
	}
}
