package index

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program"
)

// search looks for the first element of a slice that equals a key, or whose field does.
type search struct {
	// node is the loop or the call. path leads from an element to what is compared, as ".ID", and compared is code that follows it.
	node, list, key, compared program.Node
	path                      string
	// found is the block that a loop runs for that element. A call gives a position, or else only whether there is one.
	found         program.Node
	givesPosition bool
}

// searchAt matches a loop that only searches, or a call of slices.Contains or its kin.
func searchAt(n program.Node) (search, bool) {
	if call := n.Call(); call.Node == n && call.Is("slices.Contains", "slices.Index") {
		return search{node: n, list: call.Arg(0), key: call.Arg(1), givesPosition: call.Is("slices.Index")}, true
	} else if call.Node == n && call.Is("slices.ContainsFunc", "slices.IndexFunc") {
		test, ok := call.Search()
		element := program.Func{Node: call.Arg(1)}.Params().At(0).Variable()
		path, isPath := pathOf(test, func(root program.Node) bool { return root.Variable() == element })
		return search{node: n, list: call.Arg(0), key: test.Key, compared: test.Element, path: path, givesPosition: call.Is("slices.IndexFunc")}, ok && isPath && test.Test.IsIn(edge.ReturnStmt_Results)
	}
	loop := n.Loop()
	test, ok := loop.Search()
	branch := loop.Body().Statements().At(0)
	if !ok || len(loop.Body().Statements()) != 1 || len(branch.Children()) != 2 || branch.Child(edge.IfStmt_Cond).Unparen() != test.Test || !walksAll(loop) || !n.IsListed() {
		return search{}, false
	}
	s := search{node: n, list: loop.Collection(), key: test.Key, compared: test.Element, found: test.Found, givesPosition: true}
	s.path, ok = pathOf(test, func(root program.Node) bool {
		return loop.IsElement(root) && (program.Is[*ast.Ident](root) || root.X().IsSame(s.list))
	})
	return s, ok && leavesAtItsEnd(loop, s.found)
}

// walksAll reports whether a loop goes from the first element to the last, with variables of its own.
func walksAll(loop program.Loop) bool {
	if ranging := program.As[*ast.RangeStmt](loop.Node); ranging != nil {
		return ranging.Tok == token.DEFINE && (loop.X() == loop.Collection() || loop.X().Call().Is("len"))
	}
	passes, known := loop.Passes()
	return known.IsYes() && loop.Child(edge.ForStmt_Init).Op() == token.DEFINE && loop.Child(edge.ForStmt_Post).Op() == token.INC && passes.String() == "len("+loop.Collection().Text()+")" &&
		len(loop.Child(edge.ForStmt_Init).Values()) == 1 && loop.Child(edge.ForStmt_Init).Values().Every(program.Node.IsZero)
}

func pathOf(test program.Search, isElement func(program.Node) bool) (path string, ok bool) {
	n := test.Element
	for ; n.IsField(); n = n.X() {
		path = "." + n.Y().Text() + path
	}
	return path, n.Exists() && isElement(n) && test.Test.Op() == token.EQL && types.Identical(test.Element.Type(), test.Key.Type())
}

// leavesAtItsEnd reports whether a block always leaves its loop, and only its last statement may need the loop to do that.
func leavesAtItsEnd(loop program.Loop, block program.Node) bool {
	_, branches := block.Jumps()
	last := block.Statements().Last()
	isOuter := func(branch program.Node) bool { return branch.Child(edge.BranchStmt_Label).Exists() }
	return (block.LeavesLoop() || isOuter(last)) && !loop.IsIn(edge.LabeledStmt_Stmt) && branches.Every(func(branch program.Node) bool { return branch == last || isOuter(branch) })
}

// callsOf returns the calls in loops of a function that is only this search, as slices.Contains and slices.Index are.
func (s search) callsOf(fn program.Func) (calls []search) {
	statements, hit := fn.Body().Statements(), s.found.Statements().At(0).Values()
	miss := statements.Last().Values()
	if len(statements) != 2 || statements[0] != s.node || len(s.found.Statements()) != 1 || len(hit) != 1 || len(miss) != 1 || !program.Is[*ast.ReturnStmt](hit[0].Parent()) ||
		len(fn.Params()) != 2 || !s.list.Variable().Is(types.ParamVar) || !s.key.Variable().Is(types.ParamVar) || !miss[0].IsConstant() || fn.Signature().Recv() != nil || fn.Signature().Variadic() {
		return nil
	}
	givesPosition := miss[0].Constant().String() == "-1" && hit[0].Variable().Exists() && hit[0].Variable() == s.node.Loop().Counter() && program.IsKind(miss[0].Type(), types.Int)
	if !givesPosition && (miss[0].Constant().String() != "false" || !hit[0].IsConstant() || hit[0].Constant().String() != "true") {
		return nil
	}
	at := 0
	if fn.Params()[1].Variable() == s.list.Variable() {
		at = 1
	}
	for _, mention := range fn.Mentions() {
		if call := mention.Call(); call.Target() == fn && !call.IsSpread() && !program.IsTest(mention.File().Name) {
			calls = append(calls, search{node: mention, list: call.Arg(at), key: call.Arg(1 - at), compared: s.compared, path: s.path, givesPosition: givesPosition})
		}
	}
	return calls
}
