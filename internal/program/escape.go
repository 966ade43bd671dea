package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/reason"
)

// Shape is the kind of thing that escapes.
type Shape int

// The shapes.
const (
	ShapeBox Shape = iota
	ShapeVariable
	ShapeObject
	ShapeClosure
	ShapeArguments
	ShapeMake
	ShapeMapLiteral
	ShapeAppend
	ShapeConversion
	ShapeConcat
)

// The compiler's words for the steps of a flow.
const (
	whyTooLarge = "too large for stack"
	whyCaptured = "captured by a closure"
	// whyVariableSize is what compilers before 1.25 give as an escape.
	whyVariableSize = "non-constant size"
	whyCall         = "call parameter"
	whyReturn       = "return"
	whyInterface    = "interface-converted"
)

// Escape is the compiler's decision to put a value on the heap.
type Escape struct {
	reason.Diagnostic
	Shape Shape
	// Expr is the expression that it stands at, if that is known.
	Expr  Node
	model *Model
}

func (m *Model) escapeOf(d reason.Diagnostic) Escape {
	e, subject := Escape{Diagnostic: d, model: m}, d.Subject()
	if at := m.At(d.At.Innermost()); Is[ast.Expr](at) {
		e.Expr = at
	}
	begins := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(subject, prefix) })
	}
	switch t, isLiteral := e.Expr.Type(), strings.HasSuffix(subject, "}"); {
	case len(d.Flows) > 0 && d.Flows[0].From == "&"+subject, token.IsIdentifier(subject) && e.IsTooLarge():
		e.Shape = ShapeVariable
	case subject == "func literal", e.Expr.IsMethod():
		e.Shape = ShapeClosure
	case subject == "... argument":
		e.Shape = ShapeArguments
	case subject == "append" || begins("append("):
		e.Shape = ShapeAppend
	case begins("make("):
		e.Shape = ShapeMake
	case begins("string(", "([]byte)(", "([]rune)("):
		e.Shape = ShapeConversion
	case begins("map["), isLiteral && IsMap(t):
		e.Shape = ShapeMapLiteral
	case begins("&", "new(", "[]"), isLiteral && IsSlice(t):
		e.Shape = ShapeObject
	case strings.Contains(subject, " + ") && (IsString(t) || IsKind(t, types.Invalid)) && !Is[*ast.CallExpr](e.Expr):
		e.Shape = ShapeConcat
	}
	return e
}

// IsTooLarge reports whether the value is on the heap for its size alone.
func (e Escape) IsTooLarge() bool { return e.Has(whyTooLarge) }

// IsCaptured reports whether a closure carries the value to the heap.
func (e Escape) IsCaptured() bool { return e.Has(whyCaptured) }

// String returns the user's own words for what escapes, where the compiler's differ.
func (e Escape) String() string {
	switch {
	case e.Shape == ShapeClosure && !e.Expr.IsMethod():
		return "the function literal"
	case e.Shape == ShapeVariable:
		return unqualified(e.Subject())
	case e.Shape == ShapeArguments:
		return "the slice of variadic arguments"
	case e.Shape == ShapeBox && e.Expr.Exists(), e.Shape == ShapeMake && e.Expr.Call().Is("make"):
		return e.Expr.String()
	}
	return shortened(strings.ReplaceAll(e.Subject(), "go.shape.", ""))
}

// Size is that of a variable or an object, and 0 where it is not known.
func (e Escape) Size() int64 {
	switch {
	case e.Shape == ShapeVariable && e.Expr.Variable().Exists():
		return e.model.SizeOf(e.Expr.Type())
	case e.Shape == ShapeObject && IsPointer(e.Expr.Type()):
		return e.model.ElemSize(e.Expr.Type())
	}
	return 0
}

// Flow follows what escapes, within the user's code.
func (e Escape) Flow() Flow {
	switch {
	// The slice of variadic arguments has no expression. The call's value is something else.
	case !e.Expr.IsOwn(), e.Shape == ShapeArguments:
		return Flow{Uses: []Use{{Event: Lost}}}
	case e.Shape == ShapeVariable:
		return e.Expr.Variable().AddressFlow()
	}
	return e.Expr.Flow()
}

// unqualified drops the package that the compiler puts before a variable from elsewhere.
func unqualified(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// Escapes returns those on the line of a physical frame, which is given from its innermost inlined call outwards, and whether the
// compiler's reasons are known. The whole chain of calls must match, since the same code can escape at one call site and not at another.
// With no shapes it returns all.
func (m *Model) Escapes(frame []profile.Call, shapes ...Shape) (escapes []Escape, known bool) {
	if len(frame) == 0 {
		return nil, false
	}
	outermost, innermost := frame[len(frame)-1], frame[0]
	_, known = m.File(outermost.File).Reasons(outermost.Line)
	// Code from cgo keeps its generated positions where it is inlined, so finding no record would prove nothing.
	if !known || slices.ContainsFunc(frame, func(c profile.Call) bool { return m.File(c.File).UsesCgo() }) {
		return nil, false
	}
	// An instruction can carry the line of its statement, where the escape has that of its operand.
	low, high := m.File(innermost.File).statementLines(innermost.Line)
	from, to := outermost.Line, outermost.Line
	if len(frame) == 1 {
		from, to = low, high
	}
	var nearby []Escape
	for line := from; line <= to; line++ {
		diagnostics, _ := m.File(outermost.File).Reasons(line)
		for _, d := range diagnostics {
			if at := d.At.Innermost().Line; d.Code != reason.Escapes || d.Has(whyVariableSize) || !isSameFrame(d.At, frame) || at < low || at > high {
				continue
			}
			if e := m.escapeOf(d); shapes != nil && !slices.Contains(shapes, e.Shape) {
				continue
			} else if d.At.Innermost().Line == innermost.Line || shapes == nil {
				escapes = append(escapes, e)
			} else {
				nearby = append(nearby, e)
			}
		}
	}
	if len(escapes) == 0 {
		return nearby, known
	}
	return escapes, known
}

// isSameFrame compares everything but the innermost line. Folders are left out, as the profile may be from another machine.
func isSameFrame(place reason.Place, frame []profile.Call) bool {
	for i, at := range place {
		if len(place) != len(frame) || filepath.Base(at.File) != filepath.Base(frame[len(frame)-1-i].File) || at.Line != frame[len(frame)-1-i].Line && i < len(place)-1 {
			return false
		}
	}
	return true
}

// statementLines returns the lines of the outermost expression or simple statement on a line.
func (f *File) statementLines(line int) (first, last int) {
	first, last = line, line
	for _, n := range f.On(line) {
		for ; Is[ast.Expr](n) || Is[*ast.AssignStmt](n) || Is[*ast.ReturnStmt](n) || Is[*ast.SendStmt](n) || Is[*ast.ValueSpec](n); n = n.Parent() {
			first, last = min(first, n.FirstLine()), max(last, n.LastLine())
		}
	}
	return first, last
}

// IsChecked reports whether a bounds check is left on an index expression, in the copy of its code that a frame of its function ran.
func (n Node) IsChecked(frame []profile.Call) bool {
	frame = slices.Clone(frame)
	frame[0].Line = n.Place().Line
	diagnostics, _ := n.file.model.File(frame[len(frame)-1].File).Reasons(frame[len(frame)-1].Line)
	return slices.ContainsFunc(diagnostics, func(d reason.Diagnostic) bool {
		at := d.At.Innermost()
		return d.Code == reason.BoundsCheck && isSameFrame(d.At, frame) && at.Line == frame[0].Line && at.Column == n.Column()
	})
}

// OutlivesItsPass reports whether storage that a loop makes, or a variable that it declares, gets into a variable from outside that loop.
func (n Node) OutlivesItsPass() bool {
	if v := n.Variable(); v.Exists() {
		n = v.Definition()
	}
	if len(n.Loops()) == 0 {
		return false
	}
	flow := n.DeepFlow()
	if n.Variable().Exists() {
		flow = n.Variable().DeepFlow()
	}
	return flow.Aliases().Any(func(name Node) bool { return name.Func() == n.Func() && len(name.Variable().LoopsAround(n)) > 0 })
}

// PutAway returns where a reference is stored or returned, or is assigned to something that hone does not follow.
func (f Flow) PutAway() (Use, bool) {
	return f.where(func(use Use) bool {
		return use.Event != Lost || use.At.Statement().Targets().Any(func(target Node) bool { return target.Contains(use.At) && !Is[*ast.Ident](target) })
	}).First(Kept | Lost)
}

// hasFixedTwin reports whether the function also has storage of a make's type and of a fixed size, and chooses between the two by the make's size.
func (c Call) hasFixedTwin() bool {
	isChosenBySize := func(branch Node) bool {
		return append(branch.Children(edge.CaseClause_List), branch.Parent().Child(edge.IfStmt_Cond)).Any(func(test Node) bool {
			return test.All().Any(Node.IsOrdering) && c.Args().Last().All().Any(func(part Node) bool { return part.Variable().IsIn(test) })
		})
	}
	return c.Func().All().Any(func(n Node) bool {
		isFixed := Is[*ast.SliceExpr](n) && IsArray(n.X().Type()) || n.Call().Is("make") && n.Call().Args().Last().IsConstant() && !n.Call().Args().Last().IsZero()
		return isFixed && n != c.Node && types.Identical(n.Type(), c.Type()) &&
			(n.Assignee().IsSame(c.Assignee()) && len(c.Branches(Node{})) > 0 || n.Branches(Node{}).Any(func(branch Node) bool { return !branch.Contains(c.Node) && isChosenBySize(branch) }))
	})
}

// Onward adds what the package then does with what is returned or stored: in the function's callers, or where it reads that variable or field.
func (f Flow) Onward() Flow {
	for _, use := range f.Uses {
		var readers Nodes
		if name := use.At.Func().Child(edge.FuncDecl_Name); use.Event == Returned && name.Exists() {
			for _, mention := range name.Uses() {
				readers = append(readers, mention.Whole().Parent().Call().Node)
			}
		} else if use.Event == Stored {
			for _, target := range use.At.Statement().Targets() {
				for _, mention := range target.Variable().Uses().Where(func(n Node) bool { return !n.IsWritten() }) {
					readers = append(readers, mention.Whole())
				}
			}
		}
		for _, reader := range readers.Where(Node.Exists) {
			f.Uses = append(slices.Clip(f.Uses), reader.DeepFlow().Uses...)
		}
	}
	return f
}
