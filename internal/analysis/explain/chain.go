package explain

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/model/symbol"
)

// The compiler's words for the steps of a flow.
const (
	whyTooLarge  = "too large for stack"
	whyCaptured  = "captured by a closure"
	whyCall      = "call parameter"
	whyReturn    = "return"
	whyInterface = "interface-converted"
)

// mostHops bounds a chain, which can loop through recursive functions.
const mostHops = 16

// chain is the way of a value to the heap.
type chain struct {
	steps []finding.Evidence
	files []string
	end   ending
	// via is the function, inlined or not, that first takes the value as an interface; or else the first that takes it at all.
	via          string
	viaInterface bool
	// captured is true if a closure carries it, and branch is the first step that runs only sometimes.
	captured bool
	branch   *finding.Evidence
	// inStruct is true if the value is put in a struct, and goes on as a part of that.
	inStruct bool
	// depth is the least depth of inlining on the way: 1 if it reaches the function that was compiled.
	depth int
}

type tracer struct {
	*explainer
	chain
	// seen holds the diagnostics that have been followed.
	seen []reason.Diagnostic
}

// trace follows an escape through inlined calls, other objects and callees, to where it ends.
func (e *explainer) trace(d reason.Diagnostic) chain {
	t := &tracer{explainer: e}
	for next := &d; next != nil && len(t.seen) < mostHops; {
		t.seen = append(t.seen, *next)
		next = t.follow(*next)
	}
	// What holds the value may have a second way too.
	for _, escape := range t.seen {
		if t.end.kind.isAssumed() && escape.Code == reason.Escapes {
			t.addCertainWay(escape, len(t.seen) > 1 && !slices.Equal(escape.At, d.At))
		}
	}
	return t.chain
}

func (t *tracer) note(at reason.Position, format string, args ...any) {
	step := t.evidenceAt(at.File, at.Line, format, args...)
	if !slices.Contains(t.steps, step) {
		t.steps, t.files = append(t.steps, step), append(t.files, at.File)
	}
}

// follow tells one diagnostic's flows, and returns the diagnostic in which the way goes on, or nil.
func (t *tracer) follow(d reason.Diagnostic) *reason.Diagnostic {
	var steps []reason.Step
	var last reason.Flow
	for _, flow := range d.Flows {
		if len(flow.Steps) > 0 {
			steps, last = append(steps, flow.Steps...), flow
		}
		// A call that lets out only what its argument points to ends in a flow with no steps.
		if flow.To != "{temp}" {
			last.To = flow.To
		}
	}
	if len(steps) == 0 {
		return nil
	}
	if len(t.seen) == 1 {
		t.depth = len(d.At)
		for _, step := range steps {
			t.depth = min(t.depth, len(step.At))
			t.noteBranch(d.At, step.At)
		}
	}
	final := steps[len(steps)-1]
	asInterface := false
	for _, step := range steps[:len(steps)-1] {
		// Functions that call each other are analysed together, so a flow can go on past a return.
		if step.Why == whyReturn && len(step.At) == 1 && d.Code == reason.Escapes && t.inSameFunction(d.At[0], step.At[0]) {
			t.returned(step)
			return nil
		}
		if asInterface = asInterface || step.Why == whyInterface; t.tell(step, asInterface) {
			asInterface = false
		}
		if t.end.kind != endUnknown {
			return nil
		}
	}
	switch {
	case final.Why == whyTooLarge:
		t.end = ending{kind: endTooLarge}
	case final.Why == whyCall && last.To == reason.Heap:
		return t.intoCall(last, steps, asInterface)
	case final.Why == whyReturn && len(final.At) == 1:
		t.returned(final)
	case last.To == reason.Heap:
		t.stored(final)
	default:
		t.tell(final, asInterface)
		return t.intoHolder(last.To, final)
	}
	return nil
}

// tell adds a step on the way, and reports whether it was worth a line.
func (t *tracer) tell(step reason.Step, asInterface bool) bool {
	at := step.At.Innermost()
	file, expr := t.exprAt(at)
	call, isCall := expr.(*ast.CallExpr)
	switch assigns := strings.HasPrefix(step.Why, "assign"); {
	case step.Why == whyCaptured:
		t.captured = true
		t.note(at, "%s is captured by a closure", unqualified(step.Expr))
	case assigns && strings.HasPrefix(step.Expr, "~r"):
		return false
	case isCall && (assigns || step.Why == whyCall) && file.Callee(call).Name != "" && file.Callee(call).Object != code.ObjectBuiltin:
		t.passed(at, file.Callee(call), asInterface)
	case assigns && (len(step.At) == 1 || t.Owns("", at.File)):
		target := assignedAt(file, at)
		if target == nil || slices.ContainsFunc(t.seen[len(t.seen)-1].At, func(p reason.Position) bool { return p.File == at.File && p.Line == at.Line }) {
			return false
		}
		t.note(at, "assigned to %s", file.Text(target))
	case step.Why == "struct literal element":
		t.inStruct = t.inStruct || t.via == ""
		t.note(at, "put in %s", strings.ReplaceAll(step.Expr, "go.shape.", ""))
	default:
		return false
	}
	return true
}

func (t *tracer) passed(at reason.Position, callee code.Fact, asInterface bool) {
	name := symbol.Brief(callee.Name)
	t.files = append(t.files, callee.DeclFile)
	if t.via == "" || asInterface && !t.viaInterface {
		t.via, t.viaInterface = name, asInterface
	}
	if asInterface {
		t.note(at, "becomes an interface value, passed to %s", name)
	} else {
		t.note(at, "passed to %s", name)
	}
	if symbol.Package(callee.Name) == "fmt" {
		t.end = ending{kind: endFormatted, name: name}
	}
}

func (t *tracer) noteBranch(origin, step reason.Place) {
	if len(step) < len(origin) || t.branch != nil {
		return
	}
	made, at := origin.Innermost(), step[len(origin)-1]
	file := t.Code.File(at.File)
	nodes, pos := file.Enclosing(file.Pos(at.Line, at.Column)), file.Pos(made.Line, made.Column)
	common := slices.IndexFunc(nodes, func(n ast.Node) bool { return n.Pos() <= pos && pos < n.End() })
	if at.File == made.File && common > 0 && isConditional(file, nodes[0], nodes[common]) {
		t.branch = new(t.evidenceAt(at.File, at.Line, ""))
	}
}

// assignedAt returns the left side of the assignment at a position, or nil.
func assignedAt(file *code.File, at reason.Position) ast.Expr {
	if assignment, ok := first[*ast.AssignStmt](file.Enclosing(file.Pos(at.Line, at.Column))); ok &&
		file.LineOf(assignment.TokPos) == at.Line && len(assignment.Lhs) == 1 {
		return assignment.Lhs[0]
	}
	return nil
}

// intoHolder goes on with the object or variable that the value was put in.
func (t *tracer) intoHolder(holder string, step reason.Step) *reason.Diagnostic {
	name, isObject := strings.CutPrefix(holder, "{storage for ")
	if isObject {
		name = strings.TrimSuffix(name, "}")
	}
	at := step.At.Outermost()
	file := t.Code.File(at.File)
	function := outermostFunction(file.Enclosing(file.Pos(at.Line, at.Column)))
	if function == nil {
		return nil
	}
	// The nearest, since a function can make several objects that are spelled alike.
	for distance := range file.LineOf(function.End()) - file.LineOf(function.Pos()) + 1 {
		for _, line := range []int{at.Line - distance, at.Line + distance} {
			diagnostics, _ := file.Reasons(line)
			for _, d := range diagnostics {
				inFunction := file.LineOf(function.Pos()) <= line && line <= file.LineOf(function.End())
				if inFunction && d.Code == reason.Escapes && d.Subject() == name && !t.hasSeen(d) {
					if shape := t.shapeOf(d); shape == shapeVariable {
						t.note(d.At.Innermost(), "%s is itself on the heap", unqualified(name))
					}
					return &d
				}
			}
		}
	}
	if !isObject {
		t.keptIn(name, step)
	}
	return nil
}

// keptIn ends a chain at a variable that is not itself on the heap.
func (t *tracer) keptIn(name string, step reason.Step) {
	at := step.At.Outermost()
	file := t.Code.File(at.File)
	switch body := bodyAround(file.Enclosing(file.Pos(at.Line, at.Column))); {
	case body != nil && slices.Contains(fieldNames(resultsOf(file, body)), unqualified(name)):
		// The compiler ends a flow at a named result, with no step for the return.
		if exit := nextReturn(file, at, func(expr ast.Expr) bool {
			ident, ok := expr.(*ast.Ident)
			return ok && ident.Name == unqualified(name)
		}); exit != nil {
			at = positionOf(at.File, file, exit)
		}
		t.returned(reason.Step{At: reason.Place{at}})
	case step.Why == whyCall && len(step.At) == 1:
		// Only among functions that call each other does a flow end at a callee's parameter.
		t.end = ending{kind: endRecursiveCall}
	case !hasAnyPrefix(name, "~", ".", "{"):
		t.end = ending{kind: endOuterVariable, name: unqualified(name)}
	}
}

// outermostFunction may be a literal, in the value of a package-level variable, such as a pool's New.
func outermostFunction(nodes []ast.Node) ast.Node {
	for _, node := range slices.Backward(nodes) {
		switch node.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			return node
		}
	}
	return nil
}

func (t *tracer) hasSeen(d reason.Diagnostic) bool {
	return slices.ContainsFunc(t.seen, func(seen reason.Diagnostic) bool { return seen.Message == d.Message && slices.Equal(seen.At, d.At) })
}
