package behaviour

import (
	"context"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/evidence"
	"github.com/hone/hone/internal/sys/toolchain"
)

// version is the user's code on one side, without its tests.
type version struct {
	g     *toolchain.Go
	graph *toolchain.Graph
	model *program.Model
	all   program.Nodes
	// named finds a declaration by any of its keys.
	named map[string]program.Node
}

func readVersion(ctx context.Context, g *toolchain.Go, patterns []string) (*version, error) {
	graph, err := g.List(ctx, false, patterns...)
	if err != nil {
		return nil, err
	}
	v := &version{g: g, graph: graph, model: program.New(evidence.NewBuild(ctx, toolchain.NewCompiler(g, graph))), named: map[string]program.Node{}}
	for _, p := range v.model.OwnPackages() {
		for _, decl := range p.Declarations() {
			v.all = append(v.all, decl)
			for _, name := range namesOf(decl) {
				v.named[keyOf(name)] = decl
			}
		}
	}
	return v, nil
}

func (v *version) listed(importPath string) *toolchain.Package {
	all := v.graph.Packages()
	return all[slices.IndexFunc(all, func(p *toolchain.Package) bool { return p.ImportPath == importPath })]
}

func namesOf(decl program.Node) program.Nodes {
	return decl.Children(edge.FuncDecl_Name, edge.TypeSpec_Name, edge.ValueSpec_Names)
}

// keyOf is the same for one name in both versions.
func keyOf(name program.Node) string {
	decl, text := name.Parent(), name.Text()
	if program.Is[*ast.FuncDecl](decl) {
		text = program.Func{Node: decl}.Name()
	}
	// Any number of these may stand in one package.
	if text == "init" || name.IsBlank() {
		earlier := name.File().Root().All().Where(func(n program.Node) bool {
			return n.IsIn(edge.FuncDecl_Name, edge.ValueSpec_Names) && n.Text() == name.Text() && n.Pos() < name.Pos() && !n.Parent().Func().Exists()
		})
		text += fmt.Sprint(" ", path.Base(name.File().Name), len(earlier))
	}
	return name.File().Package().Path + "." + text
}

// wording is a declaration without its layout and comments, and with what its text leaves to iota, to the imports and to embedding.
func wording(decl program.Node) string {
	var words scanner.Scanner
	var all strings.Builder
	text := decl.Text()
	words.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	for _, kind, word := words.Scan(); kind != token.EOF; _, kind, word = words.Scan() {
		if word != "\n" {
			fmt.Fprint(&all, kind, " ", word, " ")
		}
	}
	for _, name := range decl.All().Where(program.Is[*ast.Ident]) {
		if constant, ok := name.Object().(*types.Const); ok && name.Parent() == decl {
			fmt.Fprint(&all, constant.Val().ExactString(), constant.Type())
		} else if imported, ok := name.Object().(*types.PkgName); ok {
			all.WriteString(imported.Imported().Path())
		} else if fn, ok := name.Object().(*types.Func); ok {
			all.WriteString(program.NameOf(fn))
		}
	}
	return all.String()
}
