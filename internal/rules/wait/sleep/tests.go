package sleep

import (
	"cmp"
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/model/wall"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/wait"
)

// inTests words a sleep for those who want their tests quicker.
func inTests(pass *engine.Pass, story engine.Story, claim *engine.Claim) {
	const fewestSharing = 3
	lead := story[0].Cost
	held, count := wait.HoldsUp(pass, story)
	claim.Cause += held
	switch loops := wait.LoopsAround(cmp.Or(lead.Call().Node, lead.Nodes().At(0))); {
	case lead.Wait.Through("golang.org/x/time/rate."):
		claim.Advice = "Give the limiter a higher rate in tests."
	case slices.ContainsFunc(lead.Nodes().Exchanges(), isForResult):
		claim.Advice = "The timer wins this select. If the test expects that, give it a shorter time."
	case len(loops) > 0 && polls(loops[0]):
		claim.Cause += " The loop around it polls or retries."
		claim.Advice = "Wait for the event itself, on a channel or a sync.WaitGroup, or pause for less between tries."
	case !program.IsTest(lead.File):
		claim.Advice = "This is outside the test files, so let the tests set a shorter time."
	default:
		claim.Advice = "Wait for the event itself, on a channel or a sync.WaitGroup, or for less time."
	}
	for i := 1; i < len(lead.Wait.Path) && count >= fewestSharing && len(wait.LoopsAround(lead.Nodes().At(0))) == 0; i++ {
		if call := wait.CallAt(pass, lead.Wait, i); program.IsTest(lead.Wait.Path[i].File) && call.AsSetup() != "" {
			claim.Cause += fmt.Sprintf(" It is part of %s, setup that each of them repeats.", call.Fun())
			claim.Advice += " If they can share what that makes, call it once, in TestMain."
			claim.Assume(call.OutlivesItsTest(), "the setup is first made to do without a test's t")
			break
		}
	}
	adviseFakeClock(pass, story, claim)
}

// polls reports whether a loop goes on until something has happened, and not for a number of passes.
func polls(loop program.Loop) bool {
	_, counted := loop.Passes()
	isEndless := program.Is[*ast.ForStmt](loop.Node) && !loop.Child(edge.ForStmt_Cond).Exists()
	return !loop.Body().All().Any(program.Is[*ast.SelectStmt]) && len(loop.Exits()) > 0 ||
		program.Is[*ast.ForStmt](loop.Node) && !isEndless && !counted.IsYes() && !loop.Counter().Exists()
}

// panicsInBubble reports whether the test or subtest that waits calls t.Run or t.Deadline.
func panicsInBubble(pass *engine.Pass, c engine.Claimed, name string) bool {
	if slices.ContainsFunc(pass.Tests.Each, func(t run.Test) bool { return strings.HasPrefix(t.Name, name+"/") }) {
		return true
	}
	files := []string{c.File}
	for _, frame := range c.Wait.Path {
		if program.IsTest(frame.File) {
			files = append(files, frame.File)
		}
	}
	return slices.ContainsFunc(slices.Compact(files), func(file string) bool {
		code := pass.Model.File(file)
		return code.HasSource() && code.Package().AsksForDeadline(run.TopTest(name))
	})
}

// adviseFakeClock names testing/synctest for the tests that the trace shows could run in a bubble.
func adviseFakeClock(pass *engine.Pass, story engine.Story, claim *engine.Claim) {
	var free, tied []string
	var leak *wall.Tie
	isParallel := false
	for _, c := range story {
		for _, name := range c.Wait.Handlers {
			test := run.TopTest(name)
			tie, isTied := pass.Trace.Ties[test]
			if test == "" || isTied && tie.Kind != wall.LeavesGoroutine || panicsInBubble(pass, c, name) {
				tied = append(tied, test)
				continue
			} else if isTied {
				leak = &tie
			}
			free = append(free, test)
			isParallel = isParallel || slices.ContainsFunc(pass.Tests.Each, func(t run.Test) bool { return t.Name == name && t.Parallel })
		}
	}
	free = slices.DeleteFunc(free, func(test string) bool { return slices.Contains(tied, test) })
	if code := story[0].Code(); len(free) == 0 || !code.HasSource() || !code.Package().Since("go1.25") {
		return
	}
	which, body := "the test", "the body"
	if slices.ContainsFunc(story[0].Wait.Handlers, func(name string) bool { return name != run.TopTest(name) }) {
		body = "each subtest" // t.Run is not allowed in a bubble
	}
	if free = slices.Compact(slices.Sorted(slices.Values(free))); len(tied) > 0 {
		const mostNamed = 4
		which = units.List(free[:min(len(free), mostNamed)], "and")
	} else if len(free) > 1 {
		which = "each test"
	}
	claim.Advice += fmt.Sprintf(" Or run %s of %s in synctest.Test, from testing/synctest, whose clock skips such waits.", body, which)
	if isParallel {
		claim.Advice += " Call t.Parallel before it, as that panics inside."
	}
	if leak != nil {
		claim.Assumes = append(claim.Assumes, "the goroutine that the test leaves behind is made to end, as synctest requires")
		if i := slices.IndexFunc(leak.Stack, func(f wall.Frame) bool { return pass.Owns(f.Function, f.File) }); i >= 0 {
			claim.Evidence = append(claim.Evidence, program.Step{Place: program.Place{File: leak.Stack[i].File, Line: leak.Stack[i].Line}, Text: "a goroutine is still here when the tests end"})
		}
	}
}
