package program

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/hone/hone/internal/model/reason"
)

// File is one file of the program. Without its source, every question has an empty answer.
type File struct {
	Name  string
	model *Model

	// text is only the declarations unless isWhole. isRead is set once anything has asked for more than those.
	text            []byte
	isWhole, isRead bool
	isParsed        bool
	syntax          *ast.File
	syntaxErr       error
	tokens          *token.File
	cursor          inspector.Cursor
	lines           [][]byte
	covering        map[int]Nodes

	reasons    map[int][]reason.Diagnostic
	hasReasons bool
}

// File returns the file with this name in the profile.
func (m *Model) File(name string) *File {
	m.guard.step()
	f := m.open(name)
	f.isRead = true
	return f
}

func (m *Model) open(name string) *File {
	if m.files[name] == nil {
		f := &File{Name: name, model: m, covering: map[int]Nodes{}}
		f.text, f.isWhole = m.evidence.Source(name)
		m.files[name] = f
	}
	return m.files[name]
}

// parse may run for several files at once.
func (f *File) parse() {
	if f.isParsed || !strings.HasSuffix(f.Name, ".go") || f.text == nil {
		return
	}
	f.isParsed = true
	f.syntax, f.syntaxErr = parser.ParseFile(f.model.fset, f.Name, f.text, parser.SkipObjectResolution|parser.ParseComments)
	if f.syntax == nil || !f.syntax.Pos().IsValid() {
		f.syntax = nil
		return
	}
	f.tokens = f.model.fset.File(f.syntax.Pos())
}

// Root is the node of the whole file.
func (f *File) Root() Node {
	if f.parse(); f.syntax == nil {
		return Node{}
	}
	if !f.cursor.Valid() {
		f.cursor, _ = inspector.New([]*ast.File{f.syntax}).Root().FirstChild()
	}
	return Node{f, f.cursor}
}

// HasSource reports whether the file's text is known.
func (f *File) HasSource() bool { return f.isWhole }

// IsTest reports whether a file is compiled only for tests.
func IsTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// UsesCgo reports whether the file imports "C".
func (f *File) UsesCgo() bool {
	f.parse()
	return f.syntax != nil && slices.ContainsFunc(f.syntax.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
}

// Text returns the text of a line, without its indentation.
func (f *File) Text(line int) string {
	if f.lines == nil && f.isWhole {
		f.lines = bytes.Split(f.text, []byte("\n"))
	}
	if line < 1 || line > len(f.lines) {
		return ""
	}
	return string(bytes.TrimSpace(f.lines[line-1]))
}

// Between returns the source from one position to another.
func (f *File) Between(from, to token.Pos) string { return string(f.text[f.Offset(from):f.Offset(to)]) }

// Offset returns how many bytes of the file come before a position.
func (f *File) Offset(pos token.Pos) int { return f.tokens.Offset(pos) }

// LineOf returns the line of a position.
func (f *File) LineOf(pos token.Pos) int { return f.tokens.PositionFor(pos, false).Line }

// Reasons returns the compiler's decisions that stand at a line, and whether they are known.
func (f *File) Reasons(line int) ([]reason.Diagnostic, bool) {
	if f.reasons == nil && f.isWhole {
		defer f.model.guard.loading()()
		var all []reason.Diagnostic
		all, f.hasReasons = f.model.evidence.Reasons(f.Name)
		f.reasons = map[int][]reason.Diagnostic{}
		for _, d := range all {
			// Generic code is compiled once for each shape of its arguments.
			if at := d.At.Outermost().Line; !slices.ContainsFunc(f.reasons[at], d.Equal) {
				f.reasons[at] = append(f.reasons[at], d)
			}
		}
	}
	return f.reasons[line], f.hasReasons
}

// At returns the innermost node at a position that the compiler gave.
func (m *Model) At(at reason.Position) Node {
	f := m.File(at.File)
	if !f.isWhole || !f.Root().Exists() || at.Line < 1 || at.Line > f.tokens.LineCount() {
		return Node{}
	}
	return f.nodeAt(f.tokens.LineStart(at.Line) + token.Pos(max(at.Column, 1)-1))
}

func (f *File) nodeAt(pos token.Pos) Node {
	cursor, ok := f.Root().cursor.FindByPos(pos, pos+1)
	if !ok {
		return Node{}
	}
	if n := (Node{f, cursor}); !Is[*ast.FuncType](n) {
		return n
	}
	return Node{f, cursor.Parent()}
}

// Covering returns the nodes that begin on a line, end on it or span it, outermost first.
func (f *File) Covering(line int) Nodes {
	if nodes, known := f.covering[line]; known {
		return nodes
	}
	var nodes Nodes
	if root := f.Root(); f.isWhole && root.Exists() && 1 <= line && line <= f.tokens.LineCount() {
		start, next := f.tokens.LineStart(line), token.Pos(math.MaxInt)
		if line < f.tokens.LineCount() {
			next = f.tokens.LineStart(line + 1)
		}
		root.cursor.Inspect(nil, func(c inspector.Cursor) bool {
			covers := c.Node().Pos() < next && start <= c.Node().End()
			if covers {
				nodes = append(nodes, Node{f, c})
			}
			return covers
		})
	}
	f.covering[line] = slices.Clip(nodes)
	return f.covering[line]
}

// On returns the nodes whose code the compiler puts on a line, outermost first.
func (f *File) On(line int) Nodes {
	return f.Covering(line).Where(func(n Node) bool { return n.Place().Line == line })
}

// FuncOn returns the innermost function that a line is in, or else the one that it declares.
func (f *File) FuncOn(line int) (fn Func) {
	for _, n := range f.Covering(line) {
		if Is[*ast.FuncDecl](n) || Is[*ast.FuncLit](n) && (n.FirstLine() < line || !fn.Exists()) {
			fn = Func{n}
		}
	}
	return fn
}

// Funcs returns the functions that the file declares.
func (f *File) Funcs() (all []Func) {
	for _, n := range f.Root().Children().Where(Is[*ast.FuncDecl]) {
		all = append(all, Func{n})
	}
	return all
}
