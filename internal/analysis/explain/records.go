package explain

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/reason"
)

// shape is the kind of thing that an escape is about.
type shape int

const (
	shapeBox shape = iota
	shapeVariable
	shapeObject
	shapeClosure
	shapeArguments
	shapeMake
	shapeMapLiteral
	shapeAppend
	shapeConversion
	shapeConcat
)

func (e *explainer) shapeOf(d reason.Diagnostic) shape {
	subject := d.Subject()
	file, expr := e.exprAt(d.At.Innermost())
	kind := ""
	if expr != nil {
		kind = file.Fact(expr).Kind
	}
	switch {
	case len(d.Flows) > 0 && d.Flows[0].From == "&"+subject, token.IsIdentifier(subject) && d.Has(whyTooLarge):
		return shapeVariable
	case subject == "func literal", isMethodValue(file, expr):
		return shapeClosure
	case subject == "... argument":
		return shapeArguments
	case subject == "append" || hasAnyPrefix(subject, "append("):
		return shapeAppend
	case hasAnyPrefix(subject, "make("):
		return shapeMake
	case hasAnyPrefix(subject, "string(", "([]byte)(", "([]rune)("):
		return shapeConversion
	case hasAnyPrefix(subject, "map["), strings.HasSuffix(subject, "}") && kind == code.KindMap:
		return shapeMapLiteral
	case hasAnyPrefix(subject, "&", "new(", "[]"), strings.HasSuffix(subject, "}") && kind == code.KindSlice:
		return shapeObject
	case strings.Contains(subject, " + ") && (kind == code.KindString || kind == ""):
		if _, isCall := expr.(*ast.CallExpr); !isCall {
			return shapeConcat
		}
	}
	return shapeBox
}

func isMethodValue(file *code.File, expr ast.Expr) bool {
	if _, ok := expr.(*ast.SelectorExpr); !ok {
		return false
	}
	object := file.Fact(expr).Object
	return object == code.ObjectMethod || object == code.ObjectInterfaceMethod
}

// exprAt returns the expression at a position that the compiler gave, or nil.
func (e *explainer) exprAt(at reason.Position) (*code.File, ast.Expr) {
	file := e.Code.File(at.File)
	if nodes := file.Enclosing(file.Pos(at.Line, at.Column)); len(nodes) > 0 {
		if expr, ok := nodes[0].(ast.Expr); ok {
			return file, expr
		}
	}
	return file, nil
}

// escapesIn returns the escapes of the given shapes that a physical frame's line holds,
// and whether the compiler's reasons are known. The whole chain of inlined calls must
// match, since the same code can escape at one call site and not at another.
func (e *explainer) escapesIn(calls []profile.Call, shapes ...shape) (escapes []reason.Diagnostic, known bool) {
	outermost, innermost := calls[len(calls)-1], calls[0]
	// Such code keeps its generated positions where it is inlined, so finding no record would prove nothing.
	if slices.ContainsFunc(calls, func(c profile.Call) bool { return e.Code.File(c.File).UsesCgo() }) {
		return nil, false
	}
	outer := e.Code.File(outermost.File)
	// An instruction can carry the line of its statement, where the escape has that of its operand.
	low, high := statementLines(e.Code.File(innermost.File), innermost.Line)
	from, to := outermost.Line, outermost.Line
	if len(calls) == 1 {
		from, to = low, high
	}
	var nearby []reason.Diagnostic
	for line := from; line <= to; line++ {
		var diagnostics []reason.Diagnostic
		diagnostics, known = outer.Reasons(line)
		for _, d := range diagnostics {
			if d.Code != reason.Escapes || !sameCalls(d.At, calls) || !slices.Contains(shapes, e.shapeOf(d)) {
				continue
			}
			if at := d.At.Innermost().Line; at == innermost.Line {
				escapes = append(escapes, d)
			} else if low <= at && at <= high {
				nearby = append(nearby, d)
			}
		}
	}
	if len(escapes) == 0 {
		return nearby, known
	}
	return escapes, known
}

// sameCalls compares everything but the innermost line. Folders are left out, as the profile may be from another machine.
func sameCalls(place reason.Place, calls []profile.Call) bool {
	if len(place) != len(calls) {
		return false
	}
	for i, at := range place {
		call := calls[len(calls)-1-i]
		if path.Base(at.File) != path.Base(call.File) || at.Line != call.Line && i < len(place)-1 {
			return false
		}
	}
	return true
}

// nameOf returns the user's own words for what escapes, where the compiler's differ.
func (e *explainer) nameOf(d reason.Diagnostic) string {
	file, expr := e.exprAt(d.At.Innermost())
	switch shape := e.shapeOf(d); {
	case shape == shapeClosure && d.Subject() == "func literal":
		return "the function literal"
	case shape == shapeVariable:
		return unqualified(d.Subject())
	case shape == shapeArguments:
		return "the slice of variadic arguments"
	case shape == shapeBox && expr != nil, shape == shapeMake && expr != nil && strings.HasPrefix(file.Text(expr), "make("):
		return file.Text(expr)
	}
	const longest = 60
	name := []rune(strings.ReplaceAll(d.Subject(), "go.shape.", ""))
	if len(name) > longest {
		return string(name[:longest-1]) + "…"
	}
	return string(name)
}
