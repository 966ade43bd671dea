// Package quadratic finds steps whose work grows with the steps before them.
package quadratic

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"math"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/compute"
)

// Rule is the kind quadratic.
var Rule = engine.Rule{Kind: finding.Quadratic, Above: compute.First(sortByPairs, growingSearch, moves, joined, rewalkedSubtree, callOnAll, growingScan, loopOverAll), Join: compute.IfWorthIt}

const squared = "With twice as many, this takes about four times as long."

func growingSearch(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	s, ok := compute.SearchAt(pass, line)
	if !ok || !s.Grows {
		return claim, false
	}
	claim = s.Claim()
	claim.Cause = fmt.Sprintf("There are %s, and what they walk grows with the input, here to %s: %s. %s",
		compute.Times(pass, s.Site.Times, "search"), units.Number(float64(max(s.Site.Each.Max, s.Site.Operand(0).Size.Max))), s.Walk(), squared)
	return claim, true
}

func growingScan(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	claim, grows, ok := compute.ScanAt(pass, line)
	site := pass.Counts.Of(claim.At)
	claim.Cause = fmt.Sprintf("There are %s, and what they walk grows with the input, here to %s: %s %s",
		compute.Times(pass, site.Times, "search"), units.Number(float64(site.Each.Max)), claim.Cause, squared)
	return claim, ok && grows
}

// isRedone reports whether a value is the one before with more at its end, or is an ever shorter rest.
func isRedone(v count.Value) bool {
	return v.Size.Accumulates() && 2*v.SameStart >= v.Size.N || v.Size.Drains()
}

// callOnAll finds a call that goes through all of something that grows or shrinks by a little each time.
func callOnAll(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	for _, n := range compute.Watched(pass, line) {
		call, site := n.Call(), pass.Counts.Of(n)
		// A sort moves what comes first.
		i := slices.IndexFunc(site.Operands, func(v count.Value) bool {
			return isRedone(v) || call.Has(library.Sorts) && (v.Size.Accumulates() || v.Size.Drains())
		})
		if i < 0 || !goesThroughAll(pass, n, site, site.Operands[i]) {
			continue
		}
		v := site.Operands[i]
		operand := compute.Operand(n, v.Position)
		if operand.Converted().Exists() && !operand.IsCopy() {
			operand = operand.Converted()
		}
		if 2*v.SameStart < v.Size.N && isOneOfMany(pass, operand, recursionSteps) {
			continue
		}
		claim = engine.Claim{At: n, Through: compute.Through(n), Removes: engine.Everything}
		sizes := fmt.Sprintf("in %s, at up to %s", compute.Times(pass, site.Times, "call"), units.Count(float64(v.Size.Max), compute.Units(v)))
		switch {
		case call.Has(library.Sorts):
			claim.Cause = fmt.Sprintf("%s is sorted again after each small change: %s. %s", operand, sizes, squared)
			claim.Advice = "Sort once, after the loop. If the order is needed on the way, insert at the place that slices.BinarySearch gives, or keep a heap."
		case v.Size.Drains():
			claim.Cause = fmt.Sprintf("%s goes through all that is left of %s at each step: %s. %s", compute.Name(n), operand.Base(), sizes, squared)
			claim.Advice = "Do it once, before the first step, and keep a position; or give it only the part that this step needs."
		default:
			claim.Cause = fmt.Sprintf("%s goes through all of %s again each time that it has grown: %s. %s", compute.Name(n), operand, sizes, squared)
			claim.Advice = "Keep the result so far and go on from where it stopped, with only the new part; or do it once, at the end."
		}
		return claim, true
	}
	return claim, false
}

// isOneOfMany reports whether a value is an element of a list, or a copy of one. Those may just be in order of size.
func isOneOfMany(pass *engine.Pass, n program.Node, depth int) bool {
	n = sliced(n)
	v, call := n.Variable(), n.Call()
	switch {
	case program.Is[*ast.IndexExpr](n):
		return true
	case n.Converted().Exists():
		return isOneOfMany(pass, n.Converted(), depth)
	case call.Is("append") || call.Has(library.Copies):
		return isOneOfMany(pass, call.Args().Last(), depth)
	case depth == 0 || !v.Exists() || v.Uses().Any(program.Node.IsWritten):
		return false
	case n.IsField():
		return isOneOfMany(pass, n.X(), depth)
	}
	if position := slices.Index(n.Func().Params(), v.Definition()); position >= 0 {
		calls := callsOf(pass, n.Func())
		return len(calls) > 0 && calls.Every(func(caller program.Node) bool { return isOneOfMany(pass, caller.Call().Arg(position), depth-1) })
	}
	return v.Definition().IsIn(edge.RangeStmt_Value) || v.IsLocal() && isOneOfMany(pass, v.Declaration().Value, depth-1)
}

// stepOf is by how much a length grows or shrinks each time.
func stepOf(s count.Series) float64 {
	climbs := max(s.N-s.Steps, min(s.Rises, s.Falls), 1)
	return float64((s.Max-s.Min)*climbs) / float64(max(s.Rises, s.Falls, 1))
}

func goesThroughAll(pass *engine.Pass, n program.Node, site *count.Site, v count.Value) bool {
	call, length, step := n.Call(), v.Size.Mean(), stepOf(v.Size)
	// What it does with the same elements is new work if another operand is new.
	isNew := slices.ContainsFunc(site.Operands, func(other count.Value) bool { return other.Position != v.Position && !compute.IsSteady(other) })
	// Those that stop at a match may have a long text and read little of it, so their time has to show it:
	// enough for all of it at their quickest, and too much for one step at their slowest. Both are nanoseconds for a byte.
	readsOn := func(quickest, slowest float64) bool {
		const long, anyCall = 1024, 40
		return length >= long && compute.CostOf(pass, n).Nanoseconds >= max(quickest*length, slowest*step, anyCall)
	}
	switch {
	case call.Has(library.Sorts), n.IsCopy():
		return true
	case isNew:
		return false
	case call.Has(library.Walks):
		return true
	case library.Matches(call.Name, "strings.Index*", "strings.Contains*", "strings.Cut", "bytes.Index*", "bytes.Contains*", "bytes.Cut"):
		if strings.HasSuffix(call.Name, "Func") || strings.HasSuffix(call.Name, "Any") {
			return readsOn(0.5, 50)
		}
		return readsOn(0.005, 2)
	case library.Matches(call.Name, "regexp.(*Regexp).*"):
		return readsOn(2, 300)
	case v.Measure != count.Text || !call.Target().IsOwn() || call.Target().Contains(n) || n.Assignee().IsSame(compute.Operand(n, v.Position)):
		return false
	}
	// A parser has no one loop over its text, but some part of it runs for every few bytes, and far more often than one step needs.
	const steps, bytesEach = 4, 16
	return slices.ContainsFunc(call.Target().Reach(steps), func(fn program.Node) bool {
		return fn.All().Any(func(part program.Node) bool {
			inner := pass.Counts.Of(part)
			each := float64(max(inner.Passes, inner.Times)) / float64(site.Times)
			return each >= max(length/bytesEach, bytesEach) && (each >= bytesEach*step || inner.Each.Accumulates() || inner.Each.Drains())
		})
	})
}

// loopOverAll finds a loop that works out the same thing again from a collection that has only grown.
func loopOverAll(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	for _, loop := range compute.LoopsAround(pass, line) {
		site := pass.Counts.Of(loop.Node)
		v := site.Operand(0)
		if !v.Size.Accumulates() || !isRedone(v) || !site.Each.Accumulates() {
			continue
		}
		inputs := loop.Inputs().Where(func(name program.Node) bool {
			position := slices.IndexFunc(loop.Func().Params(), func(param program.Node) bool { return param.Variable() == name.Variable() })
			isSetting := position >= 0 && program.IsPlain(name.Type()) && compute.IsSteady(pass.Counts.Of(loop.Func().Node).Operand(position))
			return !isSetting && (!name.Variable().Is(types.PackageVar) || name.IsInvariant().IsNo())
		})
		changesElements := loop.Body().All().Any(func(n program.Node) bool {
			return n.IsWritten() && (n.IsField() || n.X().IsSame(loop.Collection())) || n.Call().Receiver().Exists() && loop.Contains(n.Call().Receiver().Base().Definition()) && !n.IsInert()
		})
		if len(inputs) > 0 || changesElements || loop.Body().Avoids(program.UsesState).IsNo() {
			continue
		}
		return engine.Claim{
			Subject: fmt.Sprint("all of ", loop.Collection(), " ", line.File, ":", loop.FirstLine()), At: loop.Node, IsMoved: true, Region: loop.Node, Removes: engine.Everything,
			Cause: fmt.Sprintf("This loop goes through all of %s again each time that it has grown: %s, over up to %s. %s",
				loop.Collection(), compute.Times(pass, site.Times, "time"), units.Count(float64(v.Size.Max), compute.Units(v)), squared),
			Advice:  "Keep the result so far, and update it with only what is new; or work it out once, at the end.",
			Assumes: []string{"the earlier elements do not change"},
		}, true
	}
	return claim, false
}

// rewalkedSubtree finds a recursive function that calls another at each node, which walks all that is below.
// The line is one of the walker's own, since the runtime cuts the callers off deep stacks.
func rewalkedSubtree(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	const often = 3
	walker := pass.Model.File(line.File).FuncOn(line.Line)
	site := pass.Counts.Of(walker.Node)
	if !site.Inputs.IsShallow || site.Inputs.Each() < often || pass.Counts.MixesOperations || !callsItself(walker.Node) {
		return claim, false
	}
	cycle := walker.Reach(recursionSteps)
	starts := callsOf(pass, walker).Where(func(n program.Node) bool { return !slices.Contains(cycle, n.Func().Node) })
	// The walker may be behind a function that only starts it.
	if len(starts) == 1 && !callsItself(starts[0].Func().Node) {
		starts = callsOf(pass, starts[0].Func())
	}
	var all, atNodes int64
	for _, n := range starts {
		times, _ := pass.Counts.Reached(n)
		if all += times; callsItself(n.Func().Node) && pass.Counts.Of(n).Inputs.Each() < often && !n.LeavesNoTrace().IsNo() {
			atNodes, claim.At = atNodes+times, cmp.Or(claim.At, n)
		}
	}
	if 2*atNodes <= all || site.Times < often*all {
		return claim, false
	}
	outer := cmp.Or(claim.At.Func().Name(), "the function")
	claim.Subject, claim.IsMoved, claim.Region, claim.Removes = "subtrees in "+line.Function, true, walker.Node, engine.Everything
	claim.Cause = fmt.Sprintf("At each node, %s has %s walk all that is below it. That makes %s, and visits each node about %s. The deeper the tree, the more.",
		outer, walker.Name(), compute.Times(pass, site.Times, "call"), units.Count(math.Round(site.Inputs.Each()), "time"))
	claim.Advice = fmt.Sprintf("Work it out from the bottom up in the same walk, by having %s return it too; or keep it in each node.", outer)
	return claim, true
}

// callsOf returns the calls of a function in its package that probes saw made.
func callsOf(pass *engine.Pass, fn program.Func) (calls program.Nodes) {
	for _, use := range fn.Child(edge.FuncDecl_Name).Uses() {
		if times, _ := pass.Counts.Reached(use); times > 0 && use.Whole().IsIn(edge.CallExpr_Fun) {
			calls = append(calls, use.Whole().Parent())
		}
	}
	return calls
}

const recursionSteps = 3

func callsItself(fn program.Node) bool {
	return slices.Contains(program.Func{Node: fn}.Body().Reach(recursionSteps), fn)
}
