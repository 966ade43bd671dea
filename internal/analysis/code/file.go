package code

import (
	"go/ast"
	"go/token"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/sys/source"
)

// Code is the profiled code, read as it is asked for.
type Code struct {
	evidence Evidence
	files    map[string]*File
}

// New returns the code that the evidence describes.
func New(evidence Evidence) *Code { return &Code{evidence, map[string]*File{}} }

// File is one file of the code. Without its source, every question has an empty answer.
type File struct {
	Name string

	evidence Evidence
	text     *source.File
	syntax   *ast.File
	tokens   *token.File

	facts        map[[2]int]Fact
	typed        map[ast.Decl]bool
	reasons      map[int][]reason.Diagnostic
	reasonsKnown bool
}

// File returns the file with this name in the profile.
func (c *Code) File(name string) *File {
	if c.files[name] != nil {
		return c.files[name]
	}
	f := &File{Name: name, evidence: c.evidence, facts: map[[2]int]Fact{}, typed: map[ast.Decl]bool{}}
	c.files[name] = f
	if content, ok := c.evidence.Source(name); ok {
		f.text = source.NewFile(name, content)
		if fset, syntax := f.text.Syntax(); syntax != nil && syntax.Pos().IsValid() {
			f.syntax, f.tokens = syntax, fset.File(syntax.Pos())
		}
	}
	return f
}

// HasSource reports whether the file's text is known.
func (f *File) HasSource() bool { return f.text != nil }

// UsesCgo reports whether the file imports "C".
func (f *File) UsesCgo() bool {
	return f.syntax != nil && slices.ContainsFunc(f.syntax.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
}

// Line returns the text of a line, without its indentation.
func (f *File) Line(number int) string {
	if f.text == nil {
		return ""
	}
	return strings.TrimSpace(f.text.Line(number))
}

// Reasons returns the compiler's decisions that stand at a line, and whether they are known.
func (f *File) Reasons(line int) ([]reason.Diagnostic, bool) {
	if f.reasons == nil {
		f.reasons = map[int][]reason.Diagnostic{}
		var all []reason.Diagnostic
		if f.text != nil {
			all, f.reasonsKnown = f.evidence.Reasons(f.Name)
		}
		for _, d := range all {
			line := d.At.Outermost().Line
			// Generic code is compiled once for each shape of its arguments.
			if !slices.ContainsFunc(f.reasons[line], func(seen reason.Diagnostic) bool {
				return seen.Code == d.Code && seen.Message == d.Message && slices.Equal(seen.At, d.At)
			}) {
				f.reasons[line] = append(f.reasons[line], d)
			}
		}
	}
	return f.reasons[line], f.reasonsKnown
}

// LineOf returns the line of a position.
func (f *File) LineOf(pos token.Pos) int { return f.tokens.PositionFor(pos, false).Line }

// ColumnOf returns the column of a position.
func (f *File) ColumnOf(pos token.Pos) int { return f.tokens.PositionFor(pos, false).Column }

// Pos returns the position of a line and column, or token.NoPos.
func (f *File) Pos(line, column int) token.Pos {
	if f.syntax == nil || line < 1 || line > f.tokens.LineCount() {
		return token.NoPos
	}
	return f.tokens.LineStart(line) + token.Pos(max(column, 1)-1)
}

// Enclosing returns the nodes around a position, innermost first.
func (f *File) Enclosing(pos token.Pos) []ast.Node {
	if !pos.IsValid() {
		return nil
	}
	path, _ := astutil.PathEnclosingInterval(f.syntax, pos, pos+1)
	return path
}

// Parents returns the nodes around a node, innermost first.
func (f *File) Parents(node ast.Node) []ast.Node {
	path, _ := astutil.PathEnclosingInterval(f.syntax, node.Pos(), node.End())
	return path[slices.Index(path, node)+1:]
}

// On yields the nodes whose code the compiler puts on a line, outermost first.
func (f *File) On(line int) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		if f.syntax == nil {
			return
		}
		more := true
		ast.Inspect(f.syntax, func(node ast.Node) bool {
			if node == nil || !more || f.LineOf(node.End()) < line || f.LineOf(node.Pos()) > line {
				return false
			}
			if f.LineOf(Anchor(node)) == line {
				more = yield(node)
			}
			return true
		})
	}
}

// Anchor is the position that the compiler gives to a node: its operator or opening bracket.
func Anchor(node ast.Node) token.Pos {
	switch node := node.(type) {
	case *ast.CallExpr:
		return node.Lparen
	case *ast.BinaryExpr:
		return node.OpPos
	case *ast.AssignStmt:
		return node.TokPos
	case *ast.IndexExpr:
		return node.Lbrack
	case *ast.CompositeLit:
		return node.Lbrace
	}
	return node.Pos()
}

// Text returns a node's source on one line, shortened if it is long.
func (f *File) Text(node ast.Node) string {
	const longest = 60
	text := strings.Join(strings.Fields(string(f.text.Content[f.tokens.Offset(node.Pos()):f.tokens.Offset(node.End())])), " ")
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest-1]) + "…"
	}
	return text
}

// Fact returns what the type checker knows about an expression, which may be nothing.
func (f *File) Fact(expr ast.Expr) Fact {
	for _, decl := range f.syntax.Decls {
		if decl.Pos() <= expr.Pos() && expr.Pos() < decl.End() && !f.typed[decl] {
			f.typed[decl] = true
			facts, _ := f.evidence.Types(f.Name, f.tokens.Offset(decl.Pos()), f.tokens.Offset(decl.End()))
			for _, fact := range facts {
				f.facts[[2]int{fact.Start, fact.End}] = fact
			}
		}
	}
	return f.facts[[2]int{f.tokens.Offset(expr.Pos()), f.tokens.Offset(expr.End())}]
}

// Callee returns the fact about the function that a call names.
func (f *File) Callee(call *ast.CallExpr) Fact {
	fun := ast.Unparen(call.Fun)
	fact := f.Fact(fun)
	generic := fun
	switch indexed := fun.(type) {
	case *ast.IndexExpr:
		generic = indexed.X
	case *ast.IndexListExpr:
		generic = indexed.X
	}
	if base := f.Fact(generic); base.Object == ObjectFunc {
		return base
	}
	return fact
}

// Builtin returns node as a call if it calls the named built-in function.
func (f *File) Builtin(node ast.Node, name string) (*ast.CallExpr, bool) {
	call, ok := node.(*ast.CallExpr)
	if !ok {
		return nil, false
	}
	fun, ok := ast.Unparen(call.Fun).(*ast.Ident)
	if !ok || fun.Name != name || len(call.Args) == 0 {
		return nil, false
	}
	object := f.Fact(fun).Object
	return call, object == ObjectBuiltin || object == ""
}

// FuncAt returns the function that is declared on a line, or nil.
func (f *File) FuncAt(line int) *ast.FuncDecl {
	for node := range f.On(line) {
		if fn, ok := node.(*ast.FuncDecl); ok {
			return fn
		}
	}
	return nil
}

// Funcs yields the functions that the file declares.
func (f *File) Funcs() iter.Seq[*ast.FuncDecl] {
	return func(yield func(*ast.FuncDecl) bool) {
		for i := 0; f.syntax != nil && i < len(f.syntax.Decls); i++ {
			if fn, ok := f.syntax.Decls[i].(*ast.FuncDecl); ok && !yield(fn) {
				return
			}
		}
	}
}
