package fastpath

import (
	"cmp"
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

// oneByOne finds a loop over text that mostly writes out what it reads, a character at a time.
func oneByOne(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	const mostly, run = 0.8, 8
	for _, call := range line.Nodes().Calls() {
		isAppend := call.Is("append") && len(call.Args()) == 2 && !call.IsSpread() && program.IsBytes(call.Type())
		if !isAppend && !call.Has(library.Builds) && !call.Is("bufio.(*Writer).WriteByte", "bufio.(*Writer).WriteRune") || len(call.Loops()) == 0 {
			continue
		}
		loop, written := call.Loops()[0], call.Args().Last()
		site := pass.Counts.Of(loop.Node)
		times, _ := pass.Counts.Reached(call.Node)
		if site.MeanPasses() < run || float64(times) < mostly*float64(site.Passes) || !isCharacterOf(loop, written) || !makesRuns(pass, loop, call) {
			continue
		}
		// A rune that is cut down to a byte is as it was only in ASCII.
		if written.Converted().Exists() && program.IsKind(written.Converted().Type(), types.Int32) && !isASCII(site.Operand(0)) {
			continue
		}
		claim, ok = onTheseInputs(pass, "copying"+in(call.Node),
			fmt.Sprintf("%s of this loop's passes only copy one character as it is, and it makes %s on average.", units.Percent(min(float64(times)/float64(site.Passes), 1)), units.Count(site.MeanPasses(), "pass")),
			"Note where each unchanged run begins, and write it whole when it ends. If nothing changed at all, use the input itself.")
		if program.IsKind(written.Type(), types.Int32) {
			claim.Assumes = append(claim.Assumes, "bytes that are not UTF-8 may stay as they are")
		}
		claim.At, claim.Removes = call.Node, engine.Everything
		return claim, ok
	}
	return claim, false
}

// makesRuns reports whether what a call writes in one pass mostly comes right after what it wrote in the last, and is not read back.
func makesRuns(pass *engine.Pass, loop program.Loop, call program.Call) bool {
	destination := func(c program.Call) program.Node {
		if c.Is("append") {
			return c.Arg(0)
		}
		return c.Receiver()
	}
	to := destination(call)
	times, _ := pass.Counts.Reached(call.Node)
	isPicked := to.All().Any(func(n program.Node) bool {
		return loop.Contains(n.Definition()) || n.IsIn(edge.IndexExpr_Index) && !loop.Keeps(n)
	})
	return !isPicked && !loop.Body().All().Any(func(n program.Node) bool {
		others, _ := pass.Counts.Reached(n)
		return 2*others >= times && (n != call.Node && n.Call().Exists() && destination(n.Call()).IsSame(to) && len(n.Call().Args()) > 0 || n.IsIn(edge.IndexExpr_X) && n.IsSame(to))
	})
}

// isCharacterOf reports whether a value is the byte or rune of a text that a loop is at, going forward.
func isCharacterOf(loop program.Loop, n program.Node) bool {
	if n.Converted().Exists() {
		n = n.Converted()
	}
	v := n.Variable()
	if v.Exists() && v.Uses().Any(program.Node.IsWritten) {
		return false
	} else if v.Exists() && v == loop.Child(edge.RangeStmt_Value).Variable() {
		return compute.IsText(loop.X())
	} else if v.IsLocal() && loop.Contains(v.Definition()) {
		n = v.Definition().Parent().Values().At(0)
	}
	// A loop that also takes whole runes steps its index in its body.
	index := cmp.Or(loop.Counter(), loop.Child(edge.ForStmt_Cond).X().Variable())
	isForward := !index.UsesIn(loop.Node).Any(func(use program.Node) bool { return use.IsWritten() && use.Parent().HasOp(token.DEC, token.SUB_ASSIGN) })
	return isForward && (program.Is[*ast.IndexExpr](n) && compute.IsText(n.X()) && index.Exists() && n.Y().Variable() == index ||
		n.Call().Is("unicode/utf8.DecodeRuneInString", "unicode/utf8.DecodeRune"))
}

// atTheEnd finds the search for where to insert, if what is inserted always comes last.
func atTheEnd(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	const enough, last = 20, 1.1
	for _, search := range line.Nodes().Calls() {
		place, fn := search.Parent().Targets().At(0).Variable(), search.Func()
		if !place.Is(types.LocalVar) || !program.IsInteger(place.Type()) || search.IsBuiltin() {
			continue
		}
		for _, shift := range fn.All().Calls() {
			rest, from := pass.Counts.Of(shift.Node).Operand(1).Size, shift.Arg(1).Child(edge.SliceExpr_Low)
			searches, _ := pass.Counts.Reached(search.Node)
			if !shift.Is("copy") || !shift.Arg(0).X().IsSame(shift.Arg(1).X()) || !shift.Arg(0).Child(edge.SliceExpr_Low).X().IsSame(from) ||
				from.Variable() != place && !place.IsIn(from.Declaration().Value) || rest.N < enough || rest.Mean() > last || float64(pass.Counts.Of(shift.Node).Times) < nearlyAll*float64(searches) {
				continue
			}
			claim, ok = onTheseInputs(pass, "", fmt.Sprintf("%s looks for the place of a new element, but in %s that was nearly always the end.", compute.Name(search.Node), compute.Times(pass, searches, "call")),
				"Compare with the last element first, and append if the new one comes after it.")
			claim.At, claim.Through, claim.Evidence = search.Node, compute.Through(search.Node), []program.Step{shift.Step("there is nothing to move here")}
			return claim, ok
		}
	}
	return claim, false
}
