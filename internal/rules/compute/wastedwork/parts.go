package wastedwork

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/compute"
)

// need is how much of a list some code looks at. Each takes in those before it.
type need int

const (
	emptiness need = iota
	oneEnd
	length
	everything
)

func needOf(uses program.Nodes) (most need) {
	isLast := func(index, list program.Node) bool {
		return index.Op() == token.SUB && index.Y().Text() == "1" && index.X().Call().Is("len") && index.X().Call().Arg(0).IsSame(list)
	}
	for _, use := range uses {
		parent, needed := use.Parent(), everything
		bound, isConstant := parent.Parent().Y().Int()
		switch isLength := parent.Call().Is("len"); {
		case use.IsIn(edge.IndexExpr_X) && !parent.IsWritten() && (parent.Y().IsZero() || isLast(parent.Y(), use)):
			needed = oneEnd
		case isLength && isLast(parent.Parent(), use) && parent.Parent().IsIn(edge.IndexExpr_Index):
			needed = emptiness
		case isLength && isConstant && (bound == 0 || bound == 1 && parent.Parent().HasOp(token.LSS, token.GEQ)) && program.Has(parent.Parent().Type(), types.IsBoolean):
			needed = emptiness
		case isLength:
			needed = length
		}
		if needed == length && most == oneEnd || needed == oneEnd && most == length {
			needed = everything
		}
		most = max(most, needed)
	}
	return most
}

func isAllocation(cost *attribute.Cost) bool { return !engine.IsComputation(cost) }

// partlyUsed finds a string or a slice that is made for its length, or for one end.
func partlyUsed(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	const several = 3
	for _, n := range compute.Watched(pass, line) {
		size, needed := pass.Counts.Of(n).Result.Size, needOf(usesOf(n))
		if n.IsCopy() {
			size = pass.Counts.Of(n).Operand(0).Size
		}
		// The compiler counts without making the copy.
		if needed == everything || !program.IsSlice(n.Type()) && !program.IsString(n.Type()) || size.Mean() < several && needed == oneEnd ||
			n.Call().IsBuiltin() || n.IsCopy() && n.Parent().Call().Is("len") || compute.CostOf(pass, n).Allocs < 0.5 {
			continue
		}
		isClean := n.LeavesNoTrace()
		if isClean.IsNo() || needed != emptiness && readsItsResult(n.Call().Target()) {
			continue
		}
		claim = engine.Claim{At: n, Through: compute.Through(n), Removes: engine.Everything}
		made := fmt.Sprintf("%s makes %s on average, %s", compute.Name(n), units.Count(size.Mean(), unitOf(n)), compute.Times(pass, pass.Counts.Of(n).Times, "time"))
		claim.Cause = made + map[need]string{emptiness: ", only to see whether there are any.", oneEnd: ", and only one of them is used.", length: ", and only their number is used."}[needed]
		if claim.Advice = instead(n, needed); needed == length && n.Call().Target().IsOwn() {
			claim.Removes = isAllocation
		}
		claim.Assume(isClean, "making it has no other effect")
		return claim, true
	}
	return claim, false
}

// joinedToMeasure finds strings that are joined only for the length of the whole.
func joinedToMeasure(_ *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	for _, n := range line.Nodes().Where(program.Is[*ast.BinaryExpr]).Where(program.Node.IsConcatenation) {
		uses := usesOf(n)
		if needed := needOf(uses); len(uses) > 0 && (needed == length || needed == emptiness) {
			return engine.Claim{
				At: n, Through: func(callee string) bool { return callee == "" }, Removes: func(cost *attribute.Cost) bool { return cost.Op == attribute.OpConcat },
				Cause: fmt.Sprintf("%s copies the parts into a new string, and only its length is used.", n), Advice: "Add up the lengths of the parts.",
			}, true
		}
	}
	return claim, false
}

// readsItsResult reports whether a function of the user's needs the elements that it returns to work out others, as for a table of subproblems.
func readsItsResult(fn program.Func) bool {
	returns, _ := fn.Body().Jumps()
	return fn.IsOwn() && returns.Any(func(exit program.Node) bool {
		result := exit.Values().At(0).Base().Variable()
		if len(exit.Values()) == 0 {
			result = fn.Child(edge.FuncDecl_Type).Child(edge.FuncType_Results).Child().Child(edge.Field_Names).Variable()
		}
		return result.IsLocal() && result.Uses().Any(func(use program.Node) bool {
			isRead := use.IsIn(edge.IndexExpr_X) && (!use.Parent().IsWritten() || use.Statement().Op() != token.ASSIGN)
			return use.Func() == fn && (isRead || use.IsIn(edge.RangeStmt_X) && use.Parent().Child(edge.RangeStmt_Value).Exists() || use.Parent().Call().Has(library.Searches))
		})
	})
}

func unitOf(n program.Node) string {
	if program.IsString(n.Type()) || program.IsBytes(n.Type()) {
		return "byte"
	}
	return "element"
}

func instead(n program.Node, needed need) string {
	name := n.Call().Name
	switch isSplit := library.Matches(name, "strings.Split*", "bytes.Split*"); {
	case isSplit && needed == oneEnd:
		return "Cut gives the first part, and LastIndex the start of the last, with no slice."
	case isSplit:
		return "Count or Contains tells that with no slice."
	case library.Matches(name, "strings.Fields*", "bytes.Fields*"):
		return "Range over FieldsSeq, which makes no slice, and stop as soon as you can."
	case library.Matches(name, "regexp.(*Regexp).FindAll*") && needed != length:
		return "Use Match, or the Find without All, which stop at the first."
	case n.IsCopy() && needed != emptiness && !program.IsBytes(n.Type()) && !program.IsString(n.Type()):
		return "Use utf8.RuneCountInString, DecodeRuneInString or DecodeLastRuneInString on the string."
	case needed == length:
		return "Count them without making them."
	}
	return "Make only the one that is needed, and stop there."
}

// listedToCount finds a local slice that a loop fills, and of which only the length or an end is used.
func listedToCount(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	for _, n := range line.Nodes() {
		v := n.Targets().At(0).Variable()
		if !n.Grown().Is("append") || !v.Is(types.LocalVar) || !v.IsPrivate() || len(v.LoopsAround(n)) == 0 {
			continue
		}
		uses := v.Uses().Where(func(use program.Node) bool {
			return !use.Parent().Grown().Exists() && use.Parent().Parent().Grown().Arg(0) != use
		})
		appended, _ := pass.Counts.Reached(n)
		needed := needOf(uses)
		if needed == everything || len(uses) == 0 || appended == 0 {
			continue
		}
		claim = engine.Claim{Subject: engine.About("filling of", n.Targets()[0]), At: n, Through: func(callee string) bool { return callee == "" }, Removes: engine.Everything}
		claim.Cause = fmt.Sprintf("%s gets %s, but only its length is used.", v.Name(), compute.Times(pass, appended, "append"))
		claim.Advice, claim.Evidence = "Keep a count in its place.", []program.Step{uses[0].Step("it is used here")}
		if needed != length {
			claim.Cause = fmt.Sprintf("%s gets %s, but at most one element is used.", v.Name(), compute.Times(pass, appended, "append"))
			claim.Advice = "Keep only that element. If the loop has no other work, leave it as soon as that is known."
		}
		return claim, true
	}
	return claim, false
}

// partOfOrder says what little some uses need of a sorted list, and how else to get it. It is "" if they need more.
func partOfOrder(pass *engine.Pass, uses program.Nodes, length float64) (part, advice string) {
	const fraction, long = 16, 256
	if needOf(uses) == oneEnd {
		return "an end", "Find the least or the greatest in one pass, as slices.MinFunc and slices.MaxFunc do."
	}
	uses = uses.Where(func(use program.Node) bool { return !use.Parent().Call().Is("len") })
	if len(uses) != 1 || len(uses[0].Variable().LoopsAround(uses[0])) > 0 {
		return "", ""
	}
	taken := uses[0].Parent()
	high := taken.Child(edge.SliceExpr_High)
	most, isKnown := high.Int()
	if position := slices.Index(high.Func().Params(), high.Definition()); position >= 0 {
		seen := pass.Counts.Of(high.Func().Node).Operand(position).Size
		most, isKnown = seen.Max, seen.N > 0 && high.Variable().IsFixed()
	}
	switch {
	case isKnown && !taken.Child(edge.SliceExpr_Low).Exists() && fraction*float64(most) <= length:
		return fmt.Sprint("the first ", most), "Keep the best so far in a heap or a short sorted list of that size, in one pass."
	case uses[0].IsIn(edge.IndexExpr_X) && !taken.IsWritten() && length >= long:
		return "one element", "Select it: partition as quicksort does, but go on only into the side that has that position."
	}
	return "", ""
}

// sortedForOne finds a local slice that is sorted for a few of its elements.
func sortedForOne(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	const several = 8
	for _, n := range compute.Watched(pass, line) {
		list, size := n.Call().Arg(0), pass.Counts.Of(n).Operand(0).Size
		if list.Converted().Exists() {
			list = list.Converted()
		}
		v := list.Variable()
		if !n.Call().Has(library.Sorts) || !v.Is(types.LocalVar) || !program.Is[*ast.Ident](list) || size.Mean() < several || len(v.LoopsAround(n)) > 0 {
			continue
		}
		later := v.Uses().Where(func(use program.Node) bool { return use.Pos() >= n.End() })
		start := v.Declaration()
		isOwnCopy := start.Statement.Exists() && !start.Value.Exists() || start.Value.IsMade() || start.Value.Call().Has(library.Copies) ||
			start.Value.Call().Is("append") && !start.Value.Call().Arg(0).Base().Variable().Exists()
		isAssigned := v.Uses().Any(func(use program.Node) bool { return use.IsIn(edge.AssignStmt_Lhs) && !use.Parent().Grown().Exists() })
		part, advice := partOfOrder(pass, later, size.Mean())
		isLent := v.Uses().Any(func(use program.Node) bool {
			return use.Pos() < n.Pos() && !use.Parent().Call().IsBuiltin() && !use.IsIn(edge.IndexExpr_X, edge.RangeStmt_X) && !use.IsWritten()
		})
		// A closure may run at any time, and any number of times.
		isCaptured := v.Uses().Any(func(use program.Node) bool { return use.Func().Node != n.Func().Node && !n.Contains(use) })
		if part == "" || isCaptured || !isOwnCopy || isAssigned || isLent && v.Flow().Trusting(program.Boxed).Stays().IsNo() {
			continue
		}
		var assumes []string
		if !program.IsBasic(program.Elem(list.Type())) || len(n.Call().Args()) > 1 {
			assumes = []string{"any of several that compare equal will do"}
		}
		return engine.Claim{
			At: n, Region: n, Removes: engine.Everything, Evidence: []program.Step{later.Last().Step("it is used here")},
			Cause:   fmt.Sprintf("%s are sorted, and only %s of the result is used.", units.Count(size.Mean(), "element"), part),
			Advice:  advice,
			Assumes: assumes,
		}, true
	}
	return claim, false
}

// decodedToCheck finds a document that is decoded into a variable which nothing reads.
func decodedToCheck(_ *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	for _, call := range line.Nodes().Calls() {
		into := call.Arg(1).X()
		isUntyped := program.IsInterface(into.Type()) || program.IsInterface(program.Elem(into.Type()))
		if call.Is("encoding/json.Unmarshal") && call.Arg(1).Op() == token.AND && into.Variable().Is(types.LocalVar) && len(into.Uses()) == 1 && isUntyped {
			return engine.Claim{
				At: call.Node, Through: compute.Through(call.Node), Removes: engine.Everything,
				Cause:  fmt.Sprintf("The whole document is built in %s, which nothing reads: only the error is used.", into),
				Advice: "Use json.Valid, which builds nothing. If the kind of value matters, look at its first byte too.",
			}, true
		}
	}
	return claim, false
}
