// Package serialcalls finds calls that a request makes one after another.
package serialcalls

import (
	"cmp"
	"fmt"
	"go/ast"
	"maps"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/model/wall"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/wait"
)

// Rule is the kind serial-calls.
var Rule = engine.Rule{Kind: finding.SerialCalls, Needs: []attribute.Op{attribute.OpIO, attribute.OpSleep}, Run: run, Join: join}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	if cost.Delay.NS == 0 {
		return claim, false
	} else if i, ok := repeatsAt(pass, cost); ok {
		site := cost.Wait.Path[i]
		claim.Subject = fmt.Sprint("repeated in ", site.Function, ": ", cmp.Or(pass.Model.File(site.File).Text(site.Line), fmt.Sprint(site.Line)))
		return claim, true
	}
	lines := inARow(pass, cost)
	if lines != nil {
		claim.Subject = "in a row in " + lines[0].Function
	}
	return claim, lines != nil
}

func join(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	if i, repeats := repeatsAt(pass, story[0].Cost); repeats {
		claim = repeated(pass, story, i)
	} else {
		claim = sequence(story, inARow(pass, story[0].Cost))
	}
	if len(claim.Assumes) > 0 && slices.ContainsFunc(story, func(c engine.Claimed) bool { return sharesConnection(c.Cost) }) {
		claim.Advice = "A transaction or a connection takes one call at a time, so do not use goroutines: send them as one statement, or one batch."
	}
	if i := slices.Index(claim.Assumes, inAnyOrder); i >= 0 && story[0].Wait.Through("os/exec.") {
		claim.Assumes[i] = "no child process needs what an earlier one does, such as its files"
	}
	claim.IsMoved = claim.At.Exists()
	return claim, wait.Matters(pass, pass.Sum(story).Delay)
}

// callsAt is how many calls a cost makes for each request, as seen from a line of its path. A sleep is
// one only inside a function whose result is used, where it stands for work, and is no pause.
func callsAt(pass *engine.Pass, cost *attribute.Cost, i int) float64 {
	w := cost.Wait
	if cost.Op == attribute.OpIO {
		return w.Trips / w.Requests
	} else if call := wait.CallAt(pass, w, i); i == 0 || !call.Exists() || call.IsIn(edge.ExprStmt_X) || program.IsError(call.Type()) || len(wait.LoopsAround(wait.CallAt(pass, w, 0).Node)) > 0 {
		return 0
	}
	return w.Times / w.Requests
}

// repeater is a loop that repeats the call on the index-th line of a path.
type repeater struct {
	program.Loop
	call  program.Call
	index int
}

// repeaters returns the loops within a request that make a call for one thing after another, innermost first.
// To try again is no such thing.
func repeaters(pass *engine.Pass, w *attribute.Wait) (all []repeater) {
	last, begins := taskStart(pass, w)
	for i := range last + 1 {
		call := wait.CallAt(pass, w, i)
		loops := wait.LoopsAround(call.Node)
		if head := call.Around().First(func(n program.Node) bool { return n.IsIn(edge.ForStmt_Cond) }); head.Exists() && !head.Parent().Loop().IsBenchmark() {
			loops = slices.Insert(loops, 0, head.Parent().Loop())
		}
		for _, loop := range loops {
			if !loop.Contains(begins) && !call.IsRetriedBy(loop) {
				all = append(all, repeater{loop, call, i})
			}
		}
		if len(loops) < len(call.Loops()) {
			break
		}
	}
	return all
}

// taskStart finds the outermost function of a path that begins a task, itself or through a helper, and the call that does.
func taskStart(pass *engine.Pass, w *attribute.Wait) (index int, begins program.Node) {
	isStart := func(n program.Node) bool { return n.Call().Is("runtime/trace.NewTask") }
	for i := len(w.Path) - 1; i >= 0 && pass.Trace.Unit == wall.Task && !w.IsDelegated; i-- {
		call := wait.CallAt(pass, w, i)
		begins = call.Func().All().First(func(n program.Node) bool {
			return n.End() <= call.Pos() && (isStart(n) || n.Call().Target().IsOwn() && n.Call().Target().All().Any(isStart))
		})
		if begins.Exists() {
			return i, begins
		}
	}
	return len(w.Path) - 1, begins
}

// repeatsAt finds the line of a cost's path that makes the call several times for each request.
func repeatsAt(pass *engine.Pass, cost *attribute.Cost) (index int, ok bool) {
	const fewest, fewestUnseen = 1.9, 2.9
	for _, loop := range repeaters(pass, cost.Wait) {
		if callsAt(pass, cost, loop.index) >= fewest {
			return loop.index, true
		}
	}
	// One stack that is asked again and again on one goroutine is in a loop, whether or not that can be seen.
	return 0, cost.File != "" && !cost.Code().HasSource() && !cost.Wait.IsDelegated && callsAt(pass, cost, 0) >= fewestUnseen
}

func repeated(pass *engine.Pass, story engine.Story, i int) (claim engine.Claim) {
	w, call := story[0].Wait, wait.CallAt(pass, story[0].Wait, i)
	// One pass may make several calls.
	passes := 0.0
	for _, c := range story {
		passes = max(passes, cmp.Or(c.Wait.Trips, c.Wait.Times))
	}
	total := pass.Sum(story).Delay.NS
	claim.At, claim.Cause = call.Node, fmt.Sprintf("This is called %s, one call after another, and each waits %s.",
		wait.HowOften(pass, story[:1], passes), units.Duration(total/passes))
	// The figures are for the passes of all the loops around the call, so each has to allow it.
	var independent program.Answer
	loops := slices.DeleteFunc(repeaters(pass, w), func(loop repeater) bool { return loop.index < i })
	for n, loop := range loops {
		if answer := loop.call.NeedsNoEarlierPass(loop.Loop); n == 0 || independent.IsYes() || answer.IsNo() && !independent.IsNo() {
			independent = answer
		}
	}
	if len(loops) > 0 {
		claim.Evidence = append(claim.Evidence, loops[0].Step("the loop"))
	}
	if i > 0 {
		claim.Evidence = append(claim.Evidence, w.Path[0].Step("waits here"))
	}
	together := fmt.Sprintf("they would take about %s instead of %s", units.Duration(total/passes), units.Duration(total/w.Requests))
	claim.Advice = "Ask for all of them in one call. Or make the calls at once, with a limit, as errgroup does."
	if w.Through("database/sql.", "github.com/jackc/pgx") {
		claim.Advice = "Use one statement for all the rows: a JOIN, an IN list, or an INSERT of several."
	}
	conclude(&claim, independent, together)
	if len(claim.Assumes) > 0 && len(loops) > 0 {
		claim.Assume(neverPauses(pass, loops[0].Loop, passes), "the loop's pause is not there to spare the other side")
	}
	return claim
}

// neverPauses asks whether most of a loop's passes follow each other with no timer in between.
func neverPauses(pass *engine.Pass, loop program.Loop, passes float64) program.Answer {
	for _, pause := range pass.Of(attribute.OpSleep) {
		for i, site := range pause.Wait.Path {
			isIn := site.File == loop.Place().File && site.Line >= loop.FirstLine() && site.Line <= loop.LastLine()
			if isIn && pause.Wait.Times >= passes/2 && callsAt(pass, pause, i) == 0 {
				return program.Answer{Witness: site.Step("pauses")}
			}
		}
	}
	return program.Answer{Truth: program.Yes}
}

func conclude(claim *engine.Claim, independent program.Answer, together string) {
	switch {
	case independent.IsNo():
		claim.Cause += " One needs the result of another, so they cannot all be made together."
		claim.Advice = "Have the other side do the whole job in one call, ask for more in each, or keep the answers for a while."
		claim.Evidence = append(claim.Evidence, independent.Witness)
		return
	case independent.IsYes():
		claim.Cause += " None needs another's result. Made together, " + together + "."
	case independent.Witness.Text != "":
		claim.Cause += " One may depend on another. If none does, and they are made together, " + together + "."
	default:
		claim.Cause += " Made together, " + together + ". Without the source, hone cannot tell whether one needs another's result."
	}
	claim.Assume(independent, "none depends on another")
	claim.Assumes = append(claim.Assumes, inAnyOrder)
}

const inAnyOrder = "the other side may get them in any order, and get the rest if one fails"

// sharesConnection reports whether a call is made on a transaction or a connection that the caller holds.
func sharesConnection(cost *attribute.Cost) bool {
	return attribute.HasAnyPrefix(cost.Callee, "database/sql.(*Tx).", "database/sql.(*Conn).", "net.(*conn).", "crypto/tls.(*Conn).", "github.com/jackc/pgx/v5.(*Conn).") ||
		cost.Wait.Through("database/sql.(*Tx).", "github.com/jackc/pgx/v5.(*dbTx).")
}

// line is one of several in a function that each make a call.
type line struct {
	attribute.Site
	call program.Call
	ns   float64
}

// inARow returns the lines of the outermost function on a cost's path that makes several calls for each request, its own among them.
func inARow(pass *engine.Pass, cost *attribute.Cost) []line {
	// A line that most requests pass is no alternative to another such line.
	const most, leastPart, leastSaving = 0.8, 0.05, 0.25
	path := cost.Wait.Path
	for depth := 1; depth <= len(path) && cost.Delay.NS > 0; depth++ {
		i, byLine, total := len(path)-depth, map[int]line{}, 0.0
		for _, other := range slices.Concat(pass.Of(attribute.OpIO), pass.Of(attribute.OpSleep)) {
			w, j := other.Wait, len(other.Wait.Path)-depth
			if j < 0 || w.IsDelegated != cost.Wait.IsDelegated || w.Path[j].Function != path[i].Function || !slices.Equal(w.Path[j+1:], path[i+1:]) {
				continue
			}
			// What is deferred has to come last.
			call := wait.CallAt(pass, w, j)
			isDeferred := call.IsDelayed() || !call.Exists() && other.Code().HasSource()
			if _, repeats := repeatsAt(pass, other); !repeats && !isDeferred && callsAt(pass, other, j) >= most {
				byLine[w.Path[j].Line], total = line{w.Path[j], call, byLine[w.Path[j].Line].ns + other.Delay.NS}, total+other.Delay.NS
			}
		}
		maps.DeleteFunc(byLine, func(_ int, l line) bool { return l.ns < leastPart*total })
		lines := slices.SortedFunc(maps.Values(byLine), func(a, b line) int { return a.Line - b.Line })
		if _, isAmong := byLine[path[i].Line]; !isAmong || callsAt(pass, cost, i) < most {
			continue
		}
		// Two calls are only worth the name if they could be made together.
		if sum, shortest, _ := schedule(lines); len(lines) > 2 && slices.MaxFunc(lines, byTime).ns <= (1-leastSaving)*sum ||
			len(lines) == 2 && lines[0].call.Exists() && shortest <= (1-leastSaving)*sum {
			return lines
		}
	}
	return nil
}

func byTime(a, b line) int { return cmp.Compare(a.ns, b.ns) }

// schedule starts each call as soon as those that it needs, or may need, have ended.
func schedule(lines []line) (sum, shortest float64, needs []program.Step) {
	ends := make([]float64, len(lines))
	for i, l := range lines {
		var last program.Step
		for j, earlier := range lines[:i] {
			if answer := l.call.NeedsNothingOf(earlier.call); answer.Witness.Text != "" {
				ends[i], last = max(ends[i], ends[j]), answer.Witness
			}
		}
		if ends[i] += l.ns; last.Text != "" {
			needs = append(needs, last)
		}
		sum, shortest = sum+l.ns, max(shortest, ends[i])
	}
	return sum, shortest, needs
}

func sequence(story engine.Story, lines []line) (claim engine.Claim) {
	sum, shortest, needs := schedule(lines)
	isFree := len(needs) == 0
	each := func(ns float64) string { return units.Duration(ns / story[0].Wait.Requests) }
	claim.At, claim.Cause = slices.MaxFunc(lines, byTime).call.Node, fmt.Sprintf("%d calls are made one after another.", len(lines))
	for _, l := range lines {
		step := l.Step("waits %s", each(l.ns))
		if i := slices.IndexFunc(needs, func(need program.Step) bool { return need.Line >= l.call.FirstLine() && need.Line <= l.call.LastLine() }); i >= 0 {
			step.Text += ", and " + needs[i].Text
			needs = slices.Delete(needs, i, i+1)
		}
		claim.Evidence = append(claim.Evidence, step)
	}
	claim.Evidence = append(claim.Evidence, needs...)
	claim.Advice = "Make them at once, as errgroup does, and wait for all."
	together := fmt.Sprintf("they would take about %s instead of %s", each(shortest), each(sum))
	switch slowest := slices.MaxFunc(lines, byTime); {
	case !program.Is[*ast.CallExpr](slowest.call.Node):
		conclude(&claim, program.Answer{}, together)
	case isFree:
		conclude(&claim, program.Answer{Truth: program.Yes}, together)
	case shortest < 0.9*sum:
		claim.Cause += " Some need another's result. With the rest made together, " + together + "."
		claim.Advice, claim.Assumes = "Start each as soon as what it needs is there, as errgroup does.", []string{inAnyOrder}
	default:
		claim.Cause += " They seem to depend on one another, so little is gained by making them together."
		claim.Advice = "Have the other side do the whole job in one call, or keep the answers for a while."
	}
	return claim
}
