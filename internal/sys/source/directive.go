package source

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// HasDirectives reports whether Go source may have line directives, which give its code other places in a profile.
func HasDirectives(content []byte) bool {
	return bytes.HasPrefix(bytes.TrimPrefix(content, []byte("\uFEFF")), []byte("//line ")) ||
		bytes.Contains(content, []byte("\n//line ")) || bytes.Contains(content, []byte("/*line "))
}

// DirectedLine is a line of a Go file, with a place that the file's directives give it.
type DirectedLine struct {
	GoLine int
	File   string
	Line   int
	// Distance is how many lines lie between it and its directive.
	Distance int
	// IsBrace is set if nothing but a block begins on it.
	IsBrace bool
}

// Place returns the place that directives give to a position. As in a profile, a file with no name is "??".
func Place(tokens *token.File, pos token.Pos) (file string, line int) {
	at := tokens.PositionFor(pos, true)
	return cmp.Or(filepath.ToSlash(at.Filename), "??"), at.Line
}

// DirectedLines returns the lines of a declaration that have code, in their order.
func DirectedLines(tokens *token.File, decl ast.Decl) (lines []DirectedLine) {
	begins := map[token.Pos]bool{}
	var positions []token.Pos
	ast.Inspect(decl, func(node ast.Node) bool {
		if _, isComment := node.(*ast.CommentGroup); isComment || node == nil {
			return false
		}
		_, isBlock := node.(*ast.BlockStmt)
		begins[node.Pos()], positions = begins[node.Pos()] || !isBlock, append(positions, node.Pos(), node.End()-1)
		return true
	})
	slices.Sort(positions)
	for _, pos := range positions {
		next := DirectedLine{GoLine: tokens.PositionFor(pos, false).Line, IsBrace: !begins[pos]}
		next.File, next.Line = Place(tokens, pos)
		if len(lines) > 0 {
			if last := &lines[len(lines)-1]; last.File == next.File && last.Line-last.GoLine == next.Line-next.GoLine {
				if next.Distance = last.Distance + next.Line - last.Line; last.Line == next.Line {
					last.IsBrace = last.IsBrace && next.IsBrace
					continue
				}
			}
		}
		lines = append(lines, next)
	}
	return lines
}

// Holds reports whether a function of a profile is a declaration or lies in it, as a closure does.
// A declared function must also begin where the profile says, unless that is 0.
func Holds(tokens *token.File, decl ast.Decl, function string, startLine int) bool {
	_, name, _ := strings.Cut(strings.NewReplacer("(*", "", ")", "", "-", ".").Replace(symbol.Brief(function)), ".")
	declared := "init"
	if fn, ok := decl.(*ast.FuncDecl); ok {
		if declared = DeclaredName(fn); declared == name && name != "init" {
			_, start := Place(tokens, fn.Pos())
			_, named := Place(tokens, fn.Name.Pos())
			return startLine == 0 || start <= startLine && startLine <= named || startLine == named
		}
	}
	// A closure that was inlined has its caller's name in front.
	return strings.Contains("."+name, "."+declared+".") || name == declared
}

// Generated returns the Go code of a function that directives put in a file, with each line at its number
// there. It is nil if no Go file at hand has any. Its Path is the Go file's, which it serves to name.
func (f *Finder) Generated(file, function string, startLine int) *File {
	key := profile.Function{Name: function, File: file, StartLine: int32(startLine)}
	if _, done := f.generated[key]; !done {
		f.generated[key] = f.findGenerated(file, function, startLine)
	}
	return f.generated[key]
}

func (f *Finder) findGenerated(file, function string, startLine int) *File {
	seen := map[string]bool{}
	for _, c := range f.Roots().candidates(slashed(file), strings.TrimSuffix(symbol.Package(function), "_test")) {
		dir := filepath.Dir(c.path)
		if seen[dir] || !filepath.IsAbs(dir) {
			continue
		}
		seen[dir] = true
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), ".go") {
				continue
			}
			if goFile, err := f.Find(filepath.ToSlash(filepath.Join(dir, entry.Name())), function); err == nil && goFile.hasDirectives() {
				if laidOut := goFile.laidOut(path.Base(slashed(file)), function, startLine); laidOut != nil {
					return laidOut
				}
			}
		}
	}
	return nil
}

func (f *File) laidOut(base, function string, startLine int) *File {
	// A directive may give any number up to a billion.
	const mostLines = 1 << 20
	fset, syntax := f.Syntax()
	if syntax == nil || !syntax.Pos().IsValid() {
		return nil
	}
	var lines []string
	for _, decl := range syntax.Decls {
		if tokens := fset.File(syntax.Pos()); Holds(tokens, decl, function, startLine) {
			for _, at := range DirectedLines(tokens, decl) {
				if path.Base(at.File) == base && at.Line <= mostLines {
					lines = append(lines, make([]string, max(at.Line-len(lines), 0))...)
					if lines[at.Line-1] == "" {
						lines[at.Line-1] = f.Line(at.GoLine)
					} else {
						lines[at.Line-1] += "  " + strings.TrimSpace(f.Line(at.GoLine))
					}
				}
			}
		}
	}
	if lines == nil {
		return nil
	}
	laidOut := NewFile(f.Path, []byte(strings.Join(lines, "\n")))
	laidOut.Doubt = f.Doubt
	// It is no longer Go, so it is never parsed.
	laidOut.parsing.Do(func() { laidOut.fset = token.NewFileSet() })
	return laidOut
}
