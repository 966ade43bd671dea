// Package compute holds what the rules that rest on counts share.
package compute

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
)

// LikeTheseInputs is what advice assumes if only the values that were seen speak for it.
const LikeTheseInputs = "real inputs are like those measured"

// Worth is the least share of the time for which it is worth changing an algorithm.
const Worth = 0.03

// First returns a rule's Above, which gives a line the first claim that any of several checks makes.
func First(checks ...func(*engine.Pass, attribute.Line) (engine.Claim, bool)) func(*engine.Pass, attribute.Line) (engine.Claim, bool) {
	return func(pass *engine.Pass, line attribute.Line) (engine.Claim, bool) {
		// Without counts, nothing is worth checking types for.
		if pass.Counts.Counts == nil {
			return engine.Claim{}, false
		}
		for _, check := range checks {
			if claim, ok := check(pass, line); ok {
				return claim, true
			}
		}
		return engine.Claim{}, false
	}
}

// IfWorthIt is a Join that drops a claim on too little.
func IfWorthIt(pass *engine.Pass, story engine.Story) (engine.Claim, bool) {
	return story[0].Claim, pass.Share(story) >= Worth
}

// Times writes a count for each operation or request, as "12 calls per op".
func Times(pass *engine.Pass, n int64, noun string) string {
	text := units.Count(pass.Counts.PerOperation(n), noun)
	if text == "1 time" {
		text = "once"
	}
	if pass.Connections > 0 {
		return text + " per request"
	} else if pass.PerUnit {
		return text + " per op"
	}
	return text
}

// Watched returns the calls and conversions on a line that probes saw, outermost first.
func Watched(pass *engine.Pass, line attribute.Line) program.Nodes {
	return line.Nodes().Where(func(n program.Node) bool {
		return pass.Counts.At(n.Probe(count.Call)).Times > 0 && (n.Call().Exists() || n.IsCopy())
	})
}

// LoopsAround returns the loops that a line is in or heads, innermost first.
func LoopsAround(pass *engine.Pass, line attribute.Line) (loops []program.Loop) {
	if pass.Counts.Counts == nil {
		return nil
	}
	for _, n := range slices.Backward(pass.Model.File(line.File).Covering(line.Line)) {
		if n.Loop().Exists() && pass.Counts.Of(n).Times > 0 {
			loops = append(loops, n.Loop())
		}
	}
	return loops
}

// Operand returns the expression at a position among a call's operands, or a conversion's.
func Operand(n program.Node, position int) program.Node {
	if n.Converted().Exists() {
		return n.Converted()
	} else if position == count.Receiver {
		return n.Call().Receiver()
	}
	return n.Call().Arg(position)
}

// Through picks the callees of a line that belong to one expression on it.
func Through(n program.Node) func(callee string) bool {
	all := n.All()
	worksItself := all.Any(func(part program.Node) bool {
		return part.IsCopy() || part.IsConcatenation() || part.IsMade() || part.Call().IsBuiltin() && !part.Call().Is("len") ||
			part.Parent().Call().Exists() && part.Parent().Call().Format().Exists()
	})
	isDynamic := slices.ContainsFunc(all.Calls(), func(c program.Call) bool { return c.Name == "" })
	return func(callee string) bool {
		return callee == "" && worksItself || all.CallOf(callee).Exists() || callee != "" && isDynamic && !n.Statement().All().CallOf(callee).Exists()
	}
}

// Cost is what one run of an expression costs, with all that is beneath it.
type Cost struct {
	Nanoseconds, Allocs, Share float64
	// IsSetup is set if most of it is the compiling of constant patterns, or the like.
	IsSetup bool
}

// CostOf divides what the profiles have beneath an expression by its count.
func CostOf(pass *engine.Pass, n program.Node) (each Cost) {
	scope := attribute.ScopeAt(n.Place())
	scope.Through = Through(n)
	// The profile does not tell two calls of one function on a line apart.
	var times int64
	for _, other := range n.File().On(n.Place().Line) {
		if other == n || program.Is[*ast.CallExpr](other) && n.Call().Name != "" && other.Call().Name == n.Call().Name && !n.Contains(other) {
			times += pass.Counts.Of(other).Times
		}
	}
	if times == 0 {
		times, _ = pass.Counts.Reached(n)
	}
	if times == 0 {
		return each
	}
	setup := 0.0
	for _, part := range pass.PartsBeneath(scope) {
		each.Allocs += part.Allocs / pass.Counts.PerOperation(times)
		if part.Op == attribute.OpSetup && part.Call().Arg(0).IsConstant() {
			setup += part.CPU + part.GC
		}
	}
	each.Share = pass.ShareBeneath(scope)
	each.IsSetup = 2*setup > each.Share*pass.Total.CPU
	each.Nanoseconds = each.Share * pass.Total.CPU / pass.Counts.PerOperation(times)
	return each
}

// Name is what a sentence calls a call or a conversion.
func Name(n program.Node) string {
	if call := n.Call(); call.Callee != nil && !call.Target().IsOwn() {
		return symbol.Brief(call.Name)
	} else if call.Exists() {
		return call.Fun().String()
	}
	return n.String()
}

// Units is what the length of a value counts.
func Units(v count.Value) string {
	if v.Measure == count.Text {
		return "byte"
	}
	return "element"
}

// IsText reports whether an expression is a string or bytes.
func IsText(n program.Node) bool {
	return program.IsString(n.Type()) || program.IsSlice(n.Type()) && program.IsKind(program.Elem(n.Type()).Underlying(), types.Byte)
}

// IsSame reports whether a collection was mostly one that the same operation had met before.
func IsSame(v count.Value) bool {
	const often = 4
	return v.Each() >= often || v.Size.Steps > 0 && 2*v.SameStart >= v.Size.N
}

// IsSteady reports whether an operand was nearly always what it had been the time before.
func IsSteady(v count.Value) bool { return v.Examined > 1 && 10*v.Unchanged >= 9*(v.Examined-1) }
