// Package repeatedwork finds results that are worked out again from the same inputs.
package repeatedwork

import (
	"fmt"
	"go/ast"
	"go/types"
	"math"
	"slices"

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

// Rule is the kind repeated-work.
var Rule = engine.Rule{Kind: finding.RepeatedWork, Above: compute.First(overlap, eachCall, invariantLoop, overlappingSums)}

const (
	// often is how many times an input has to come.
	often = 4
	// A variable is free, but a cache costs a lookup, and code that a library's call is not worth unless it is slow. All are nanoseconds.
	worthMoving, worthCaching, worthWrapping = 8, 100, 1000
	steps                                    = 6
)

func eachCall(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	for _, n := range line.Nodes().Where(func(n program.Node) bool { return isCandidate(n.Call()) || n.IsCopy() }) {
		each := compute.CostOf(pass, n)
		// A constant pattern that is compiled further down is the better thing to tell.
		if each.Share < compute.Worth || each.Nanoseconds < worthMoving || !isSetup(n) && each.IsSetup {
			continue
		}
		for _, check := range []func(*engine.Pass, program.Node, compute.Cost) (engine.Claim, bool){sortedAgain, sortKey, constant, invariant, twice, fewInputs, fromReceiver} {
			if claim, ok = check(pass, n, each); ok {
				claim.At, claim.Through = n, compute.Through(n)
				return claim, true
			}
		}
	}
	return claim, false
}

// isCandidate leaves package reflect to the rules that know it.
func isCandidate(call program.Call) bool {
	return call.Callee != nil && !call.IsDelayed() && !library.Matches(call.Name, "reflect.**")
}

func isSetup(n program.Node) bool {
	_, ok := library.SetupOf(n.Call().Name)
	return ok
}

// constant finds a call of the user's own whose operands are always the same.
func constant(pass *engine.Pass, n program.Node, each compute.Cost) (claim engine.Claim, ok bool) {
	call := n.Call()
	if !call.Target().IsOwn() || each.Nanoseconds < worthCaching || !program.Each(operands(n), program.Node.IsInvariant).IsYes() {
		return claim, false
	}
	times, _ := pass.Counts.Reached(n)
	// A benchmark's subject may be just such a function, behind a wrapper; and what a constructor returns is its caller's own.
	if times < often || !n.LeavesNoTrace().IsYes() || !program.IsPlain(n.Type()) && !n.DeepFlow().IsOnlyRead().IsYes() || n.IsIn(edge.ReturnStmt_Results) ||
		!isReusable(pass, n, hotCode(pass), &claim) {
		return claim, false
	}
	claim.Removes = engine.Everything
	claim.Cause = fmt.Sprintf("%s has no input that can vary, so it gives the same every time. It runs %s, at %s each.", n, compute.Times(pass, times, "time"), units.Duration(each.Nanoseconds))
	claim.Advice = "Work it out once, into a package-level variable or with sync.OnceValue."
	return claim, true
}

// twice finds a call that its function has made already.
func twice(pass *engine.Pass, n program.Node, each compute.Cost) (claim engine.Claim, ok bool) {
	fn, times := n.Func(), pass.Counts.Of(n).Times
	first := fn.All().First(func(other program.Node) bool {
		// It has run whenever this one does.
		home := other.Statement()
		if home.IsIn(edge.IfStmt_Init, edge.SwitchStmt_Init) || !home.IsListed() {
			home = home.Parent()
		}
		return program.Is[*ast.CallExpr](other) && other.End() <= n.Pos() && other.IsSame(n) && home.Parent().Contains(n) && loopOf(other) == loopOf(n) && pass.Counts.Of(other).Times >= times
	})
	if !first.Exists() || times == 0 || each.Nanoseconds < worthCaching {
		return claim, false
	}
	between := fn.All().Where(func(other program.Node) bool { return other.Pos() >= first.End() && other.End() <= n.Pos() })
	isChanged := n.All().Any(func(name program.Node) bool {
		return between.Any(func(use program.Node) bool {
			isUse := name.Variable().Exists() && use.Variable() == name.Variable()
			return isUse && (use.IsWritten() || use.Parent().IsWritten() || !program.IsPlain(use.Type()) && use.IsIn(edge.CallExpr_Args, edge.SelectorExpr_X) && !use.Statement().IsInert())
		})
	})
	if isChanged || !operands(n).Every(program.Node.IsInert) || !isReusable(pass, first, between, &claim) || !isReusable(pass, n, nil, &engine.Claim{}) {
		return claim, false
	}
	claim.Removes = engine.Everything
	claim.Cause = fmt.Sprintf("%s was worked out already, from the same inputs. Doing it again takes %s, %s.", n, units.Duration(each.Nanoseconds), compute.Times(pass, times, "time"))
	claim.Advice = "Keep the first result in a variable."
	claim.Evidence = append([]program.Step{first.Step("the first time")}, claim.Evidence...)
	return claim, true
}

// fewInputs finds a function that gets the same few inputs again and again.
func fewInputs(pass *engine.Pass, n program.Node, each compute.Cost) (claim engine.Claim, ok bool) {
	call, site := n.Call(), pass.Counts.Of(n)
	least, length := float64(worthCaching), 0.0
	for _, v := range site.Operands {
		length += v.Size.Mean()
	}
	if !call.Target().IsOwn() && !isSetup(n) {
		least = worthWrapping
	}
	// The key has to be hashed and compared.
	const bytesEachNanosecond = 2
	if !call.Exists() || pass.Counts.MixesOperations || site.Inputs.Each() < 2*often || each.Nanoseconds < least+length/bytesEachNanosecond || call.Target().Contains(n) ||
		isSetup(n) && program.Each(operands(n), program.Node.IsInvariant).Truth != program.No {
		return claim, false
	}
	// Input that is one record over and over was made so by whoever wrote the benchmark.
	distinct := pass.Counts.PerOperation(site.Times) / site.Inputs.Each()
	isCopied := slices.ContainsFunc(site.Operands, func(v count.Value) bool { return v.Measure == count.Text && 2*v.SameStart < v.Size.N })
	if loop := loopOf(n); distinct < 2 && !isSetup(n) && (isCopied || loop.Exists() && !operands(n).Every(loop.Keeps)) || !isReusable(pass, n, hotCode(pass), &claim) {
		return claim, false
	}
	// Where the repeats may be those of made-up input, what each call allocates keeps its own findings.
	if isSetup(n) || distinct < 2 || site.Inputs.IsShallow {
		claim.Removes = engine.Everything
	}
	claim.Subject, claim.Remedy = "inputs of "+call.Name, finding.Cache
	claim.Cause = fmt.Sprintf("%s of the calls of %s repeat an earlier input: there are %s, at %s each, and each input comes about %s.",
		units.Percent(site.Inputs.Share()), compute.Name(n), compute.Times(pass, site.Times, "call"), units.Duration(each.Nanoseconds), units.Count(math.Round(site.Inputs.Each()), "time"))
	claim.Advice = "Keep the results in a map by input, with a bound on its size and a lock if goroutines share it."
	if distinct < 2 || site.Inputs.IsShallow {
		claim.Advice = "Work it out once, further up where its input is first known, and pass the result down or keep it beside that input."
	}
	claim.Assumes = append(claim.Assumes, "real inputs repeat as those measured do")
	return claim, true
}

// fromReceiver finds a collection that a method derives from its receiver alone, whatever it is asked.
// Here the benchmark's loop only shows that the receiver lasts: the waste is plain from the code.
func fromReceiver(pass *engine.Pass, n program.Node, each compute.Cost) (claim engine.Claim, ok bool) {
	const large = 0.2
	method, site := n.Func(), pass.Counts.Of(n)
	isAsked := method.Params().Any(func(param program.Node) bool { return len(param.Uses()) > 0 })
	isDerived := program.IsSlice(n.Type()) && !compute.IsText(n) || program.IsMap(n.Type())
	if each.Share < large || each.Allocs < 1 || !isAsked || !isDerived || !n.Call().Target().IsOwn() || !n.Call().Target().HasLoop() || site.Inputs.Examined == 0 ||
		!operands(n).Every(func(operand program.Node) bool {
			return operand.IsConstant() || operand.Root().Is(types.RecvVar) && !operand.All().Any(isArgument)
		}) ||
		slices.ContainsFunc(site.Operands, func(v count.Value) bool { return !compute.IsSteady(v) }) || !isReusable(pass, n, hotCode(pass), &claim) {
		return claim, false
	}
	claim.Removes = engine.Everything
	claim.Cause = fmt.Sprintf("%s is built anew on each call of %s, in %s, though it depends only on the receiver, which did not change.", n, method.Name(), units.Duration(each.Nanoseconds))
	claim.Advice = "Keep it in a field, and drop or update that where the receiver changes."
	claim.Assumes = append(claim.Assumes, "in real use too, one receiver serves many calls between changes")
	return claim, true
}

func isArgument(n program.Node) bool { return n.Variable().Is(types.ParamVar, types.LocalVar) }

// sortedAgain finds a sort of what has not changed since it was sorted.
func sortedAgain(pass *engine.Pass, n program.Node, _ compute.Cost) (claim engine.Claim, ok bool) {
	site := pass.Counts.Of(n)
	list := site.Operand(0)
	if !n.Call().Has(library.Sorts) || pass.Counts.MixesOperations || list.Measure != count.List || list.Each() < often || 2*list.SameStart < list.Size.N {
		return claim, false
	}
	// Probes know only the natural order. For another, the list has to be found as it was, with nothing that could put it back.
	if !n.Call().Is("sort.Ints", "sort.Strings", "sort.Float64s", "slices.Sort") {
		if !compute.IsSteady(list) || !isOnlySorted(pass, n) {
			return claim, false
		}
		claim.Assumes = []string{"what the comparison reads changes as seldom"}
	} else if !site.Order.IsNearlyAscending() {
		return claim, false
	}
	claim.Removes = engine.Everything
	claim.Cause = fmt.Sprintf("The same %s are sorted %s, and were in order already.", units.Count(list.Size.Mean(), "element"), compute.Times(pass, site.Times, "time"))
	claim.Advice = "Sort them once, and again only after a change."
	return claim, true
}

// sortKey finds what a sort's comparison works out from just one of its two elements.
func sortKey(pass *engine.Pass, n program.Node, each compute.Cost) (claim engine.Claim, ok bool) {
	// A key has to be stored, and moved with its element.
	const worthStoring, several = 20, 6
	less := n.Func()
	sorting := less.Parent().Call()
	if !sorting.Has(library.Sorts) || len(less.Params()) != 2 || less.Params()[0].Variable().IsIn(n) == less.Params()[1].Variable().IsIn(n) {
		return claim, false
	}
	// A variable of the comparison's own may come from the other element.
	isMixed := n.All().Any(func(name program.Node) bool {
		return name.Variable().Exists() && less.Body().Contains(name.Definition()) && !n.Contains(name.Definition())
	})
	// A key that only breaks ties, or one of a list that is nearly in order, is worked out about once for each element anyway.
	times, site := pass.Counts.Of(n).Times, pass.Counts.Of(sorting.Node)
	perSort := float64(times) / float64(max(site.Times, 1))
	if site.Times == 0 || isMixed || each.Nanoseconds < worthStoring || perSort < max(several*several, 2*site.Operand(0).Size.Mean()) || n.LeavesNoTrace().IsNo() {
		return claim, false
	}
	claim.Subject, claim.Removes = engine.About("keys of", sorting.Arg(0)), engine.Everything
	claim.Cause = fmt.Sprintf("%s depends on one element, but is worked out again in %s of each sort, at %s each.", n, units.Count(perSort, "comparison"), units.Duration(each.Nanoseconds))
	claim.Advice = "Work out each element's key once, and sort the elements together with their keys."
	claim.Assume(n.LeavesNoTrace(), "the call has no other effect")
	return claim, true
}

// isOnlySorted reports whether hot code does nothing but read the field that a call sorts.
func isOnlySorted(pass *engine.Pass, sorting program.Node) bool {
	list := sorting.Call().Arg(0)
	return list.IsField() && list.Root().Is(types.RecvVar) && hotCode(pass).Every(func(fn program.Node) bool {
		return list.Variable().UsesIn(fn).Every(func(use program.Node) bool {
			use = use.Whole()
			return sorting.Contains(use) || use.IsIn(edge.RangeStmt_X) || use.IsIn(edge.IndexExpr_X) && !use.Parent().IsWritten() || use.Parent().Call().Is("len")
		})
	})
}
