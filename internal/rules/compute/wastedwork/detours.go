package wastedwork

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/compute"
)

// usesOf returns where an expression's value goes: the uses of the local variable that it sets for good, or else the expression itself.
func usesOf(n program.Node) program.Nodes {
	if v := n.Assignee().Variable(); v.Is(types.LocalVar) && v.IsFixed() {
		return v.Uses()
	}
	return program.Nodes{n}
}

// isInSearch reports whether a line is part of a long search, for which a map is the better cure.
func isInSearch(pass *engine.Pass, line attribute.Line) bool {
	_, ok := compute.SearchAt(pass, line)
	return ok
}

// foldedToCompare finds a text that is put into one case, only to be compared once.
func foldedToCompare(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	folds := func(n program.Node) bool {
		return n.Call().Is("strings.ToLower", "strings.ToUpper", "bytes.ToLower", "bytes.ToUpper")
	}
	isCompared := func(n program.Node) bool {
		uses := usesOf(n)
		test := uses.At(0).Parent()
		// To compare a text with itself asks what case it is in.
		asksCase := test.All().Any(func(side program.Node) bool { return side.IsSame(n.Call().Arg(0)) && !n.Contains(side) })
		return len(uses) == 1 && !asksCase && len(test.Loops()) == len(n.Loops()) &&
			(test.HasOp(token.EQL, token.NEQ) || test.Call().Is("bytes.Equal") || uses[0].Index() == 0 && library.Matches(test.Call().Name, "strings.Has*", "bytes.Has*"))
	}
	// The profile does not tell the calls on a line apart.
	calls := compute.Watched(pass, line).Where(folds)
	if len(calls) == 0 || !calls.Every(isCompared) || isInSearch(pass, line) {
		return claim, false
	}
	n := calls[0]
	claim = engine.Claim{At: n, Through: compute.Through(n), Removes: engine.Everything}
	claim.Cause = fmt.Sprintf("%s goes through all of a text of %s, and copies it if a letter changes, only for it to be compared.", compute.Name(n), units.Count(pass.Counts.Of(n).Operand(0).Size.Mean(), "byte"))
	claim.Advice, claim.Assumes = "Use EqualFold, which copies nothing and stops at the first difference.", []string{"case is to be ignored on both sides, and the few letters that fold in other ways do not matter"}
	if library.Matches(usesOf(n)[0].Parent().Call().Name, "strings.Has*", "bytes.Has*") {
		claim.Advice, claim.Assumes = "Check the length, slice off just that end, and compare it with EqualFold.", append(claim.Assumes, "that end is ASCII")
	}
	return claim, true
}

// pastTheAnswer finds a loop that only sets a flag, and goes on when it has.
func pastTheAnswer(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	const long = 16
	for _, loop := range compute.LoopsAround(pass, line) {
		only := loop.Body().Statements().At(0)
		set, site := only.Child(edge.IfStmt_Body).Statements().At(0), pass.Counts.Of(loop.Node)
		flag := set.Targets().At(0)
		isFlagOnly := len(loop.Body().Statements()) == 1 && !only.Child(edge.IfStmt_Else).Exists() && len(only.Child(edge.IfStmt_Body).Statements()) == 1 &&
			set.Op() == token.ASSIGN && len(set.Targets()) == 1 && set.Values().At(0).IsConstant() && program.Is[*ast.Ident](flag) && !loop.Contains(flag.Definition())
		doesMore := loop.All().Any(func(n program.Node) bool {
			isSet := n.IsIn(edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value) && n != flag && !n.IsBlank()
			return n.HasOp(token.ARROW) || isSet && (!program.Is[*ast.Ident](n) || compute.Outlasts(n.Variable(), loop))
		})
		hits, _ := pass.Counts.Reached(set)
		if !isFlagOnly || doesMore || site.MeanPasses() < long || 2*hits < site.Times || program.IsChan(loop.X().Type()) || program.IsFunc(loop.X().Type()) ||
			!loop.Collection().Exists() || !only.All().Every(func(n program.Node) bool { return !n.Call().Exists() || n.LeavesNoTrace().IsYes() }) || isInSearch(pass, line) {
			continue
		}
		return engine.Claim{
			Subject: fmt.Sprint("flag ", flag, " ", line.File, ":", loop.FirstLine()), At: set, IsMoved: true, Region: loop.Node, Removes: engine.Everything,
			Cause: fmt.Sprintf("Once this line has run, the loop can change nothing more, yet it goes on through all %s. The test passes for %s of them.",
				units.Count(site.MeanPasses(), "element"), units.Number(float64(hits)/float64(site.Times))),
			Advice: "Leave the loop here.", Assumes: []string{"the first match is well before the end"},
		}, true
	}
	return claim, false
}

// copiedByEncoding finds a value that is written out as JSON only to be read back as the same type.
func copiedByEncoding(_ *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	for _, call := range line.Nodes().Calls() {
		write := call
		if call.Is("encoding/json.Unmarshal") {
			write = call.Arg(0).Definition().Parent().Values().At(0).Call()
		}
		text := write.Parent().Targets().At(0).Variable()
		if !write.Is("encoding/json.Marshal") || !text.Is(types.LocalVar) || len(text.Uses()) != 1 {
			continue
		}
		read, from := text.Uses()[0].Parent().Call(), write.Arg(0).Type()
		if to := read.Arg(1).Type(); !read.Is("encoding/json.Unmarshal") || program.IsInterface(from) || !program.IsPointer(to) || !types.Identical(from, to) && !types.Identical(from, program.Elem(to)) {
			continue
		}
		assumes := []string{"nothing relies on what JSON leaves out or changes, such as unexported fields or the types of values in interfaces"}
		if target := read.Arg(1).All().Last().Variable(); !target.Is(types.LocalVar, types.ResultVar) || target.Declaration().Value.Exists() || !read.Contains(target.Uses().At(0)) {
			assumes = append(assumes, "the target starts empty, since Unmarshal merges into what is there")
		}
		return engine.Claim{
			Subject: "copy through " + text.ID(), At: write.Node, IsMoved: true, Through: compute.Through(call.Node), Removes: engine.Everything,
			Cause:  fmt.Sprintf("%s is written as JSON only to be read back into the same type. The text has no other use.", write.Arg(0)),
			Advice: "Copy it directly, with what it points to.", Assumes: assumes,
			Evidence: []program.Step{read.Step("it is read back here")},
		}, true
	}
	return claim, false
}
