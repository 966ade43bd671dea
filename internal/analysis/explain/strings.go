package explain

import (
	"fmt"
	"go/ast"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
)

func (e *explainer) stringBuild(g *group) verdict {
	v := verdict{
		kind:   finding.StringBuild,
		cause:  "Joining strings copies them into a new one.",
		advice: "Write the parts one after another to where they are going, or append them to a buffer that is reused." + whenReusing,
	}
	file := e.Code.File(g.file)
	join := concatenationOn(file, g.line)
	if join != nil {
		v.column = file.ColumnOf(code.Anchor(join))
	}
	if target := accumulator(file, join); target != nil {
		name := file.Text(target)
		v.story = storyOf("adding to", file, target)
		if fact := file.Fact(target); fact.Object != code.ObjectLocal && len(loopsAround(file, join)) > 0 || len(loopsSince(file, join, fact)) > 0 {
			v.cause = fmt.Sprintf("Each pass of the loop copies all of %s into a new, longer string%s.", name, upTo(g))
			v.advice = fmt.Sprintf("Write the pieces to a strings.Builder, and set %s once, after the loop.", name)
			return v
		}
		v.cause = fmt.Sprintf("Adding to %s copies all of it into a new string%s.", name, upTo(g))
		v.advice = "Join all the parts in one expression, or write them to a strings.Builder."
		return v
	}
	e.explainCopy(g, &v, "The joined string", shapeConcat)
	return v
}

// accumulator returns s in "s += x" or "s = s + x".
func accumulator(file *code.File, join ast.Node) ast.Expr {
	if assignment, ok := join.(*ast.AssignStmt); ok {
		return assignment.Lhs[0]
	}
	sum, ok := join.(*ast.BinaryExpr)
	if !ok {
		return nil
	}
	if assignment, ok := file.Parents(sum)[0].(*ast.AssignStmt); ok && len(assignment.Lhs) == 1 {
		if name := file.Text(assignment.Lhs[0]); strings.HasPrefix(file.Text(sum), name+" +") || strings.HasSuffix(file.Text(sum), "+ "+name) {
			return assignment.Lhs[0]
		}
	}
	return nil
}

func upTo(g *group) string {
	if g.largest() == 0 {
		return ""
	}
	return ", of up to " + units.Bytes(float64(g.largest()))
}

// explainCopy adds why a string's copy is on the heap: it escapes, or it is too long for the stack.
// It returns how an escape ends.
func (e *explainer) explainCopy(g *group, v *verdict, copyName string, of shape) endKind {
	escapes, known := e.escapesIn(g.mainFrame(), of)
	switch {
	case e.Heap != nil && e.HeapRate == 1 && g.allocs == 0:
		v.cause += " The copy stays on the stack, so the cost is only the copying."
	case len(escapes) > 0:
		way := e.trace(escapes[0])
		v.cause += fmt.Sprintf(" %s is on the heap because %s.", copyName, way.because())
		v.evidence, v.files = append(e.inliningEvidence(g, way), way.steps...), way.files
		return way.end.kind
	case known && g.largest() > stackBuffer:
		elements := "bytes"
		if g.routine() == "runtime.stringtoslicerune" {
			elements = "runes"
		}
		v.cause += fmt.Sprintf(" %s does not escape. It is on the heap for its size: it takes up to %s, and the stack keeps room for only %d %s.",
			copyName, units.Bytes(float64(g.largest())), stackBuffer, elements)
	}
	return endUnknown
}

func (e *explainer) conversion(g *group) verdict {
	v := verdict{kind: finding.Conversion}
	routine := g.routine()
	file := e.Code.File(g.file)
	toString := strings.HasSuffix(routine, "string")
	var call *ast.CallExpr
	for _, candidate := range conversionsOn(file, g.line) {
		isToString := file.Fact(candidate).Kind == code.KindString
		if operation, _ := allocatorOp(routine); call == nil && (isToString == toString || operation != opConvert) {
			call, toString = candidate, isToString
		}
	}
	what := "A conversion between string and []byte"
	if call != nil {
		what, v.column = file.Text(call), file.ColumnOf(call.Lparen)
	}
	v.cause = what + " copies the bytes."
	switch {
	case strings.Contains(routine, "rune"):
		if call == nil {
			what = "A conversion between string and []rune"
		}
		v.cause = what + " converts every character into a new copy."
		v.advice = "Range over the string, or use package utf8, to work on it in place."
		if toString {
			v.advice = "If the runes came from a string, keep their offsets in it, and slice that instead."
		}
	case routine == "runtime.intstring":
		v.cause = "Converting one character to a string makes a new string."
		v.advice = "Use WriteRune, WriteByte or utf8.AppendRune to add the character to a buffer."
	case call != nil && file.Fact(call.Args[0]).Value != "":
		v.advice = "The string is constant: if nothing changes the bytes, convert it once, into a package-level variable."
	case call != nil && isWriteArgument(file, call):
		v.advice = "Use io.WriteString or the writer's WriteString method, which most writers do without a copy."
	case toString:
		v.advice = "Keep working on the []byte: package bytes mirrors strings, and m[string(b)] and string(b) == s make no copy."
	default:
		v.advice = "Keep working on the string, or append it to a buffer that is reused." + whenReusing
	}
	if end := e.explainCopy(g, &v, "The copy", shapeConversion); routine == "runtime.slicebytetostring" && !end.isAssumed() {
		v.advice = "A string that is kept needs bytes of its own. If the same ones repeat, look them up in a map of those already made. If many come from one input, convert that once and slice it."
	}
	return v
}

func isWriteArgument(file *code.File, conversion ast.Expr) bool {
	call, ok := file.Parents(conversion)[0].(*ast.CallExpr)
	return ok && strings.HasSuffix(file.Callee(call).Name, ".Write")
}
