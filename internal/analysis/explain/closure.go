package explain

import (
	"fmt"
	"go/ast"
	"slices"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/model/units"
)

func (e *explainer) closure(d reason.Diagnostic, way chain) verdict {
	v := verdict{kind: finding.Closure, evidence: way.steps, files: way.files}
	v.advice = "Pass what it needs as arguments to a function that captures nothing, or make the closure once, if it captures the same variables each time."
	switch {
	case e.shapeOf(d) == shapeVariable:
		v.cause = fmt.Sprintf("The variable %s moves to the heap because a closure shares it. The closure escapes because %s.", e.nameOf(d), way.because())
		v.advice = fmt.Sprintf("Keep %s in a struct that already exists, or pass it to the function as an argument if the closure only reads it.", e.nameOf(d))
	case d.Subject() != "func literal":
		v.cause = fmt.Sprintf("The method value %s is a closure over its receiver. It is allocated because %s.", d.Subject(), way.because())
		v.advice = "Take the method value once and keep it, or pass the receiver itself."
	default:
		holds := "the variables that it captures"
		if captured := e.captures(d.At.Innermost()); len(captured) > 0 {
			holds = units.List(captured, "and")
		}
		v.cause = fmt.Sprintf("A closure is allocated to hold %s, because %s.", holds, way.because())
	}
	if way.end.kind == endGoroutine || way.end.kind == endIterator {
		v.advice = way.remedy()
	}
	return v
}

// captures lists the variables of the enclosing function that a function literal uses.
func (e *explainer) captures(at reason.Position) (names []string) {
	file := e.Code.File(at.File)
	literal, ok := first[*ast.FuncLit](firstTwo(file.Enclosing(file.Pos(at.Line, at.Column))))
	if !ok {
		return nil
	}
	for node := range ast.Preorder(literal.Body) {
		if name, ok := node.(*ast.Ident); ok && !slices.Contains(names, name.Name) {
			if fact := file.Fact(name); (fact.Object == code.ObjectLocal || fact.Object == code.ObjectParameter) && fact.DeclLine < at.Line {
				names = append(names, name.Name)
			}
		}
	}
	return names
}
