package source

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"sync"

	"github.com/hone/hone/internal/model/symbol"
)

// File is the text of one source file.
type File struct {
	Path    string
	Content []byte
	// Doubt says why this may not be the version that was profiled.
	Doubt string
	// SyntaxErr is set by Syntax if the file does not parse.
	SyntaxErr error

	lines         func() [][]byte
	hasDirectives func() bool
	parsing       sync.Once
	fset          *token.FileSet
	syntax        *ast.File
	spans         map[int][]Span
}

// NewFile wraps the content of a file.
func NewFile(path string, content []byte) *File {
	return &File{
		Path: path, Content: content, hasDirectives: sync.OnceValue(func() bool { return HasDirectives(content) }),
		lines: sync.OnceValue(func() [][]byte { return slices.Collect(bytes.Lines(bytes.TrimPrefix(content, []byte("\uFEFF")))) }),
	}
}

// Line returns a line by number, without its ending; it is empty past the end of the file.
func (f *File) Line(number int) string {
	if number < 1 || number > len(f.lines()) {
		return ""
	}
	return strings.TrimRight(string(f.lines()[number-1]), "\r\n")
}

// Syntax parses the file, as far as it parses. It returns nil for anything but Go. Goroutines may call it at once.
func (f *File) Syntax() (*token.FileSet, *ast.File) {
	f.parsing.Do(func() {
		if strings.HasSuffix(f.Path, ".go") {
			f.fset = token.NewFileSet()
			f.syntax, f.SyntaxErr = parser.ParseFile(f.fset, f.Path, f.Content, parser.SkipObjectResolution)
		}
	})
	return f.fset, f.syntax
}

// declarations returns the functions that the file declares under the name in a profile.
func (f *File) declarations(function string) []ast.Node {
	_, syntax := f.Syntax()
	if syntax == nil {
		return nil
	}
	_, name, _ := strings.Cut(strings.NewReplacer("(*", "", ")", "").Replace(symbol.Brief(function)), ".")
	var found []ast.Node
	for _, decl := range syntax.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Name.Name != "init" && DeclaredName(fn) == name {
			found = append(found, fn)
		}
	}
	return found
}

// DeclaredName is "F" for a function and "T.M" for a method.
func DeclaredName(fn *ast.FuncDecl) string {
	name := fn.Name.Name
	if fn.Recv != nil && len(fn.Recv.List) > 0 {
		for node := range ast.Preorder(fn.Recv.List[0].Type) {
			if receiver, ok := node.(*ast.Ident); ok {
				return receiver.Name + "." + name
			}
		}
	}
	return name
}

// mayHold tells a file from an unrelated one of the same name.
func (f *File) mayHold(function string) bool {
	if _, syntax := f.Syntax(); syntax == nil {
		return true
	}
	parts := strings.FieldsFunc(symbol.Brief(function), func(r rune) bool { return strings.ContainsRune(".(*)-", r) })
	return len(parts) < 2 || parts[1] == "init" || bytes.Contains(f.Content, []byte(parts[1]))
}

// Extent returns the lines of a function, given the line where the profile says that it
// starts (or 0) and the sorted lines that have samples. matches is false if the file contradicts them.
func (f *File) Extent(function string, startLine int, sampled []int) (first, last int, matches bool) {
	sampled = slices.DeleteFunc(slices.Clone(sampled), func(line int) bool { return line <= 0 })
	if len(sampled) == 0 {
		sampled = []int{max(startLine, 1)}
	}
	low, high := sampled[0], sampled[len(sampled)-1]
	blank := func(line int) bool {
		text := strings.TrimSpace(f.Line(line))
		return text == "" || strings.HasPrefix(text, "//")
	}
	var allCode bool
	fits := func(node ast.Node) bool {
		first, last = f.fset.PositionFor(node.Pos(), false).Line, f.fset.PositionFor(node.End(), false).Line
		if startLine != 0 && startLine != first {
			return false
		}
		// Inlining can leave an instruction with the line of another function, even in another file.
		own := slices.DeleteFunc(slices.Clone(sampled), func(line int) bool { return line < first || line > last })
		allCode = !slices.ContainsFunc(own, blank)
		return startLine != 0 || 2*len(own) > len(sampled)
	}
	declared := f.declarations(function)
	if slices.ContainsFunc(declared, fits) {
		return first, last, allCode
	}
	// Closures, loop bodies and functions renamed by a linkname are known only by where they start.
	if len(declared) == 0 && startLine > 0 && f.syntax != nil {
		for node := range ast.Preorder(f.syntax) {
			switch node.(type) {
			case *ast.FuncDecl, *ast.FuncLit, *ast.RangeStmt, *ast.GoStmt, *ast.DeferStmt:
				if fits(node) {
					return first, last, allCode
				}
			}
		}
	}
	const margin = 2
	unplaceable := len(declared) == 0 && (f.syntax == nil || startLine == 0 || strings.HasSuffix(function, ".init"))
	return max(low-margin, 1), min(high+margin, len(f.lines())), unplaceable && !slices.ContainsFunc(sampled, blank)
}
