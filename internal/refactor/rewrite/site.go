package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/hone/hone/internal/refactor/edit"
)

// site is a node that a rule looks at, and the edits that the rule makes.
type site struct {
	*unit
	Hint
	at inspector.Cursor

	summary string
	// subject is the node that the proposal is about, if that is not the one looked at.
	subject ast.Node
	edits   []textEdit
	imports []neededImport
	// names are those that the edits declare, and declared the text of the new declarations of the package.
	names    []string
	declared string
}

type textEdit struct {
	from, to token.Pos
	text     string
}

type neededImport struct {
	edit.Import
	file string
}

// propose says what the rule would do. From here on, it has matched.
func (s *site) propose(format string, args ...any) { s.summary = fmt.Sprintf(format, args...) }

// identity tells the proposal from others in its file, in terms that survive a shift of lines.
func (s *site) identity() string {
	subject := s.at
	if s.subject != nil {
		subject = s.cursor(s.subject)
	}
	top, text, twins := topLevel(subject), s.text(subject.Node()), 0
	for c := range top.Preorder(subject.Node()) {
		if c.Node().Pos() > subject.Node().Pos() && s.text(c.Node()) == text {
			twins++
		}
	}
	heading, _, _ := strings.Cut(s.text(top.Node()), "\n")
	return fmt.Sprint(heading, text, twins)
}

func (s *site) splice(from, to token.Pos, text string) {
	s.edits = append(s.edits, textEdit{from, to, text})
}

func (s *site) replace(node ast.Node, text string) { s.splice(node.Pos(), node.End(), text) }

// restOfLine returns what follows pos on its line, and startOfLine what precedes it.
func (u *unit) restOfLine(pos token.Pos) string {
	file := u.Fset.File(pos)
	rest, _, _ := strings.Cut(u.plain[file.Name()][file.Offset(pos):], "\n")
	return rest
}

func (u *unit) startOfLine(pos token.Pos) string {
	return u.between(u.Fset.File(pos).LineStart(u.line(pos)), pos)
}

// remove deletes a node, and its line if nothing else is there.
func (s *site) remove(node ast.Node) {
	before, after := s.startOfLine(node.Pos()), s.restOfLine(node.End())
	switch {
	case strings.TrimSpace(before+after) == "":
		s.splice(node.Pos()-token.Pos(len(before)), node.End()+token.Pos(len(after)+1), "")
	case strings.HasPrefix(after, ";"):
		s.splice(node.Pos(), node.End()+1, "")
	default:
		s.replace(node, "")
	}
}

// insertBefore puts statements before one, and before the comment on the lines above it.
func (s *site) insertBefore(statement ast.Node, text string) {
	pos := statement.Pos()
	for _, group := range s.fileOf(pos).Comments {
		if s.line(group.End()) == s.line(statement.Pos())-1 && strings.TrimSpace(s.startOfLine(group.Pos())+s.startOfLine(statement.Pos())+s.restOfLine(group.End())) == "" {
			pos = group.Pos()
		}
	}
	s.splice(pos, pos, text+"\n")
}

// insertAfter puts statements after one, and after the comment that ends its line.
func (s *site) insertAfter(statement ast.Node, text string) {
	pos := statement.End()
	if rest := s.restOfLine(pos); strings.HasPrefix(strings.TrimSpace(rest), "//") {
		pos += token.Pos(len(rest))
	}
	s.splice(pos, pos, "\n"+text)
}

// declare adds declarations to the package, just before the site's own.
func (s *site) declare(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	s.declared += text + "\n"
	top := topLevel(s.at).Node()
	pos := top.Pos()
	if fn, ok := top.(*ast.FuncDecl); ok && fn.Doc != nil {
		pos = fn.Doc.Pos()
	} else if gen, ok := top.(*ast.GenDecl); ok && gen.Doc != nil {
		pos = gen.Doc.Pos()
	}
	s.splice(pos, pos, text+"\n\n")
}

func (u *unit) fileOf(pos token.Pos) *ast.File {
	return u.Files[slices.IndexFunc(u.Files, func(f *ast.File) bool { return f.FileStart <= pos && pos <= f.FileEnd })]
}

// atPackageLevel is a place in the site's file where no function's names are in scope.
func (s *site) atPackageLevel() token.Pos { return s.fileOf(s.at.Node().Pos()).Name.End() }

// pkg returns the name by which the site can refer to a standard package, and imports it if need be.
func (s *site) pkg(importPath string) string { return s.pkgAt(s.at, importPath) }

func (s *site) pkgAt(at inspector.Cursor, importPath string) string {
	top, file := topLevel(at).Node(), s.fileOf(at.Node().Pos())
	isShadowed := func(name string) bool {
		return has(top, func(id *ast.Ident) bool {
			return id.Name == name && s.Info.Defs[id] != nil && s.Info.Defs[id].Parent() != nil
		})
	}
	for _, spec := range file.Imports {
		if name := s.Info.PkgNameOf(spec); name != nil && name.Imported().Path() == importPath && !strings.ContainsAny(name.Name()[:1], "._") && !isShadowed(name.Name()) {
			return name.Name()
		}
	}
	name := path.Base(importPath)
	for isShadowed(name) || s.lookUp(name, file.Name.End()) != nil {
		name = "std" + name
	}
	s.imports = append(s.imports, neededImport{edit.Import{Name: name, Path: importPath}, s.path(file.Pos())})
	return name
}

// local returns a name that the site's function does not use.
func (s *site) local(stem string) string {
	return s.fresh(stem, func(name string) bool { return hasName(topLevel(s.at).Node(), name) })
}

// global returns a name that the package does not use, beginning with that of the site's function.
func (s *site) global(suffix string) string {
	stem := "shared"
	if fn, ok := topLevel(s.at).Node().(*ast.FuncDecl); ok && !token.IsExported(uncapitalized(fn.Name.Name)) && fn.Name.Name != "_" {
		stem = uncapitalized(fn.Name.Name)
	}
	return s.globalNamed(stem + capitalized(suffix))
}

func (s *site) globalNamed(stem string) string {
	return s.fresh(stem, func(name string) bool {
		return s.unbuilt[name] || slices.ContainsFunc(s.Files, func(file *ast.File) bool { return hasName(file, name) })
	})
}

func (s *site) fresh(stem string, isTaken func(string) bool) string {
	name := stem
	for n := 2; isTaken(name) || slices.Contains(s.names, name) || token.IsKeyword(name) || types.Universe.Lookup(name) != nil; n++ {
		name = stem + strconv.Itoa(n)
	}
	s.names = append(s.names, name)
	return name
}

// once returns text that has an expression's value however often it is written. If that takes
// a variable, init is the statement that declares it.
func (s *site) once(expr ast.Expr, stem string) (init, text string) {
	if s.isConstant(expr) || s.isStable(s.varOf(expr)) {
		return "", s.text(expr)
	}
	name := s.local(stem)
	return name + " := " + s.text(expr), name
}
