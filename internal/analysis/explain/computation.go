package explain

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/sys/source"
)

// worthTuning is the least share of CPU at which a call or a bounds check, a small part of it, is worth a word.
const worthTuning = 0.05

// worthNaming is the least share of a finding's time at which a second cause is told.
const worthNaming = 0.2

func noSpecificFix(function string) string {
	return fmt.Sprintf("hone knows no specific fix: do this less often, or on less data. hone list %s shows the cost of each line.", symbol.ShellWord(symbol.Brief(function)))
}

// computation tells of the lines of one function whose time is in their own instructions.
func (e *explainer) computation(s story) (verdict, bool) {
	g := s[0].group
	v := verdict{kind: finding.HotSpot, cause: "Plain computation in " + symbol.Brief(g.function) + e.loopDepth(g) + ".", advice: noSpecificFix(g.function)}
	if e.share(s) < worthTuning {
		return v, true
	}
	if callee, share := mainCallee(s); share >= worthNaming {
		v.cause += fmt.Sprintf(" %s of it is inside %s.", units.Percent(share), symbol.Brief(callee))
	}
	var advice []string
	for _, look := range []func(story) verdict{e.failedInlining, e.boundsChecks} {
		if found := look(s); found.cause != "" {
			v.cause, v.evidence, advice = v.cause+" "+found.cause, append(v.evidence, found.evidence...), append(advice, found.advice)
		}
	}
	if advice != nil {
		v.advice = strings.Join(advice, " ") + " Expect a modest gain, and confirm it with hone ab."
	} else if caller, share := e.mainCaller(s); share >= 0.5 && caller.function != g.function && !isTestFile(caller.file) {
		v.evidence = append(v.evidence, e.evidenceAt(caller.file, caller.line, "%s of it is called from here", units.Percent(share)))
	}
	return v, true
}

// mainCallee returns the library function that takes most of a story's time, and its share of that.
func mainCallee(s story) (callee string, share float64) {
	whole, shares := s.sum(func(g *group) float64 { return g.cpu }), map[string]float64{}
	for _, j := range s {
		callees, sums := ranked(j.group, func(p part) string { return p.callee })
		for _, name := range callees {
			if shares[name] += sums[name].cpu / whole; name != "" && shares[name] > share {
				callee, share = name, shares[name]
			}
		}
	}
	return callee, share
}

func (e *explainer) loopDepth(g *group) string {
	file := e.Code.File(g.file)
	depth := 0
	for node := range file.On(g.line) {
		depth = max(depth, len(loopsAround(file, node)))
	}
	switch depth {
	case 0:
		return ""
	case 1:
		return ", in a loop"
	}
	return fmt.Sprintf(", inside %d nested loops", depth)
}

// mainCaller returns the line that calls a story's function most, and its share of the story's time.
func (e *explainer) mainCaller(s story) (caller site, share float64) {
	all := &group{callers: map[site]*weight{}}
	for _, j := range s {
		all.cpu += j.cpu
		for at, w := range j.callers {
			if all.callers[at] == nil {
				all.callers[at] = &weight{}
			}
			all.callers[at].add(*w)
		}
	}
	if len(all.callers) == 0 {
		return site{}, 0
	}
	caller = all.mainCallers()[0]
	return caller, all.callers[caller].cpu / all.cpu
}

// failedInlining speaks up only where the call is a real part of the cost: a short function, with no loop, called directly from one.
func (e *explainer) failedInlining(s story) (v verdict) {
	const nearBudget, shortFunction = 2, 15
	g, file := s[0].group, e.Code.File(s[0].file)
	function, ok := first[*ast.FuncDecl](file.Enclosing(file.Pos(g.line, 1)))
	caller, share := e.mainCaller(s)
	if !ok || share < 0.5 || function.Body != bodyOn(file, g.line) || caller.function == g.function || hasLoop(function.Body) {
		return v
	}
	outer := e.Code.File(caller.file)
	var call *ast.CallExpr
	for node := range outer.On(caller.line) {
		if candidate, ok := node.(*ast.CallExpr); ok && outer.Callee(candidate).DeclLine == file.LineOf(function.Name.Pos()) && strings.HasSuffix(outer.Callee(candidate).Name, "."+function.Name.Name) {
			call = candidate
		}
	}
	if call == nil || len(loopsAround(outer, call)) == 0 || isTestFile(caller.file) && isBenchmarkLoop(outer, loopsAround(outer, call)[0]) {
		return v
	}
	line, name := file.LineOf(function.Pos()), source.DeclaredName(function)
	diagnostics, _ := file.Reasons(line)
	for _, d := range diagnostics {
		var cost, budget int
		_, err := fmt.Sscanf(d.Message, "function too complex: cost %d exceeds budget %d", &cost, &budget)
		isShort := file.LineOf(function.End())-line <= shortFunction
		switch {
		case d.Code != reason.CannotInline:
			continue
		case err == nil && cost <= nearBudget*budget:
			v.cause = fmt.Sprintf("It is called in a loop, and is not inlined: its cost is %d, against the compiler's budget of %d.", cost, budget)
			v.advice = fmt.Sprintf("Shorten %s until it fits, by moving what it rarely does into a function of its own; or build with a profile (hone export -o default.pgo), which raises the budget for hot calls.", name)
		case d.Message == "marked go:noinline" && isShort:
			v.cause, v.advice = "It is called in a loop, and //go:noinline keeps it from being inlined.", "Remove //go:noinline, unless something relies on it."
		case d.Message == "unhandled op DEFER" && isShort:
			v.cause, v.advice = "It is called in a loop, and its defer keeps it from being inlined.", "If nothing in "+name+" can panic, make the deferred call directly, on each way out."
		default:
			continue
		}
		v.evidence = []finding.Evidence{e.evidenceAt(caller.file, caller.line, "called here"), e.evidenceAt(g.file, line, "cannot inline %s: %s", name, d.Message)}
	}
	return v
}

func hasLoop(within ast.Node) bool {
	for node := range ast.Preorder(within) {
		switch node.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			return true
		}
	}
	return false
}

// boundsChecks speaks up only for a short innermost loop that has most of the story's time, and checks that its counter could settle.
func (e *explainer) boundsChecks(s story) (v verdict) {
	const shortLoop = 8
	g, file := s[0].group, e.Code.File(s[0].file)
	loop, body := innermostLoopOn(file, g.line)
	if loop == nil || hasLoop(body) {
		return v
	}
	from, to := file.LineOf(loop.Pos()), file.LineOf(loop.End())
	inLoop := slices.DeleteFunc(slices.Clone(s), func(j judged) bool { return j.file != g.file || j.line < from || j.line > to })
	if to-from > shortLoop || e.share(inLoop) < worthTuning {
		return v
	}
	var bySelf, byOffset []string
	counter, count := counterOf(file, loop), tripCount(file, loop)
	for node := range ast.Preorder(body) {
		index, ok := node.(*ast.IndexExpr)
		if !ok || counter == "" || !e.isChecked(g, file, index) || mentions(index.X, counter) || !mentions(index.Index, counter) {
			continue
		}
		switch sum, isSum := index.Index.(*ast.BinaryExpr); {
		case file.Text(index.Index) == counter:
			bySelf = append(bySelf, file.Text(index.X))
		case isSum && sum.Op.String() == "+" && (file.Text(sum.X) == counter) != (file.Text(sum.Y) == counter) && mentions(sum.X, counter) != mentions(sum.Y, counter):
			byOffset = append(byOffset, file.Text(index.X))
		default:
			continue
		}
		v.evidence = append(v.evidence, e.evidenceAt(g.file, file.LineOf(index.Lbrack), "bounds check on %s", file.Text(index)))
	}
	if v.evidence == nil {
		return v
	}
	v.cause = fmt.Sprintf("The compiler cannot prove that the index is in range, so each pass makes %s.", units.Count(float64(len(v.evidence)), "bounds check"))
	v.advice = fmt.Sprintf("Before the loop, slice off just the part of %s that it uses into a local variable, and range over that.", append(byOffset, bySelf...)[0])
	if len(bySelf) > 0 && count != "" {
		v.advice = fmt.Sprintf("Before the loop, put %s[:%s] in a local variable and index that, so that one check serves for all passes. This assumes that %[1]s is never shorter.", bySelf[0], count)
	}
	return v
}

// innermostLoopOn returns the loop that a line heads or is in.
func innermostLoopOn(file *code.File, line int) (loop ast.Stmt, body *ast.BlockStmt) {
	for node := range file.On(line) {
		for _, candidate := range append([]ast.Node{node}, file.Parents(node)...) {
			switch candidate := candidate.(type) {
			case *ast.ForStmt:
				return candidate, candidate.Body
			case *ast.RangeStmt:
				return candidate, candidate.Body
			case *ast.FuncLit:
				return nil, nil
			}
		}
	}
	return nil, nil
}

func counterOf(file *code.File, loop ast.Stmt) string {
	switch loop := loop.(type) {
	case *ast.RangeStmt:
		if loop.Key != nil && file.Fact(loop.X).Kind != code.KindMap {
			return file.Text(loop.Key)
		}
	case *ast.ForStmt:
		if step, ok := loop.Post.(*ast.IncDecStmt); ok {
			return file.Text(step.X)
		}
	}
	return ""
}

func mentions(expr ast.Node, name string) bool {
	for node := range ast.Preorder(expr) {
		if ident, ok := node.(*ast.Ident); ok && ident.Name == name {
			return true
		}
	}
	return false
}

// isChecked reports whether a bounds check is left in the code that ran. Inlining can remove one, so it asks about the costliest copy.
func (e *explainer) isChecked(g *group, file *code.File, index *ast.IndexExpr) bool {
	calls := slices.Clone(g.mainFrame())
	calls = calls[max(e.libraryDepth(g), 0):]
	calls[0].Line = file.LineOf(index.Lbrack)
	outermost := calls[len(calls)-1]
	diagnostics, _ := e.Code.File(outermost.File).Reasons(outermost.Line)
	return slices.ContainsFunc(diagnostics, func(d reason.Diagnostic) bool {
		at := d.At.Innermost()
		return d.Code == reason.BoundsCheck && sameCalls(d.At, calls) && at.Line == calls[0].Line && at.Column == file.ColumnOf(index.Lbrack)
	})
}
