package patch

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/edit"
)

// Import returns the name by which new code can refer to a standard package, and imports it if need be.
func (p *Patch) Import(importPath string) string { return p.ImportAt(p.at, importPath) }

// ImportAt is Import for code in another declaration.
func (p *Patch) ImportAt(at program.Node, importPath string) string {
	root := at.File().Root()
	isShadowed := func(name string) bool {
		return at.Top().All().Any(func(n program.Node) bool {
			return program.Is[*ast.Ident](n) && n.Text() == name && n.Object() != nil && n.Object().Pos() == n.Pos() && n.Object().Parent() != nil
		})
	}
	for _, spec := range program.As[*ast.File](root).Imports {
		if name := at.File().Package().Info.PkgNameOf(spec); name != nil && name.Imported().Path() == importPath && !strings.ContainsAny(name.Name()[:1], "._") && !isShadowed(name.Name()) {
			return name.Name()
		}
	}
	name := path.Base(importPath)
	for isShadowed(name) || at.File().LookUp(name, root.Pos()) != nil || at.File().Package().IsUnbuiltGlobal(name) {
		name = "std" + name
	}
	p.Imports[at.File()] = append(p.Imports[at.File()], edit.Import{Name: name, Path: importPath})
	return name
}

// Local returns a name that the function does not use.
func (p *Patch) Local(stem string) string { return p.fresh(stem, p.at.Top().HasName) }

// LocalAt is Local for code in another declaration.
func (p *Patch) LocalAt(at program.Node, stem string) string { return p.fresh(stem, at.Top().HasName) }

// Global returns a name that the package does not use, beginning with that of the function.
func (p *Patch) Global(suffix string) string {
	stem := "shared"
	if name := p.at.Top().Child(edge.FuncDecl_Name); name.Exists() && !name.IsBlank() && !token.IsExported(Uncapitalized(name.Text())) {
		stem = Uncapitalized(name.Text())
	}
	return p.GlobalNamed(stem + Capitalized(suffix))
}

// GlobalNamed returns a name like the stem that the package does not use, in any build.
func (p *Patch) GlobalNamed(stem string) string {
	pkg := p.at.File().Package()
	return p.fresh(stem, func(name string) bool {
		return pkg.IsUnbuiltName(name) || pkg.Roots().Any(func(root program.Node) bool { return root.HasName(name) })
	})
}

func (p *Patch) fresh(stem string, isTaken func(string) bool) string {
	name := stem
	for n := 2; isTaken(name) || slices.Contains(p.Names, name) || token.IsKeyword(name) || types.Universe.Lookup(name) != nil; n++ {
		name = stem + strconv.Itoa(n)
	}
	p.Names = append(p.Names, name)
	return name
}

// Capitalized turns "parse" into "Parse".
func Capitalized(name string) string {
	runes := []rune(name)
	return strings.ToUpper(string(runes[:1])) + string(runes[1:])
}

// Uncapitalized turns "Parse" into "parse" and "URLPath" into "urlPath".
func Uncapitalized(name string) string {
	runes, end := []rune(name), 1
	isUpper := func(i int) bool { return i >= len(runes) || token.IsExported(string(runes[i])) }
	for end < len(runes) && isUpper(end) && isUpper(end+1) {
		end++
	}
	return strings.ToLower(string(runes[:end])) + string(runes[end:])
}
