package code

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"runtime"

	"github.com/hone/hone/internal/sys/toolchain"
)

// Typed is a whole package with its comments and types, for those who edit it.
type Typed struct {
	Fset  *token.FileSet
	Types *types.Package
	Info  *types.Info
	Files []*ast.File
	Sizes types.Sizes
	// GoVersion is the release that the package's module asks for, such as "go1.21".
	GoVersion string
}

// Typer checks versions of a package, and keeps what they import.
type Typer struct{ checker *checker }

// NewTyper returns a Typer for the packages of a graph.
func NewTyper(g *toolchain.Go, graph *toolchain.Graph) *Typer {
	return &Typer{newChecker(graph, g.Vars["GOARCH"], func(file string) ([]byte, bool) {
		content, err := g.ReadFile(file)
		return content, err == nil
	})}
}

// Check checks a package whose files have the given content. Unlike evidence, it allows no error.
func (t *Typer) Check(p *toolchain.Package, content map[string]string) (typed *Typed, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			typed, err = nil, fmt.Errorf("the type checker failed: %v", fault)
		}
	}()
	c := t.checker
	typed = &Typed{Fset: c.fset, Sizes: c.sizes, GoVersion: "go1.16", Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{}, Scopes: map[ast.Node]*types.Scope{},
	}}
	for _, name := range p.Files() {
		file, err := parser.ParseFile(c.fset, name, content[name], parser.SkipObjectResolution|parser.ParseComments)
		if err != nil {
			return nil, err
		}
		typed.Files = append(typed.Files, file)
	}
	own := version.Lang(runtime.Version())
	if p.Module == nil {
		typed.GoVersion = own
	} else if p.Module.GoVersion != "" {
		typed.GoVersion = "go" + p.Module.GoVersion
	}
	config := types.Config{Importer: importer(func(path string) (*types.Package, error) { return c.load(p, path) }), Sizes: c.sizes, FakeImportC: true}
	if version.Compare(version.Lang(typed.GoVersion), own) <= 0 {
		config.GoVersion = typed.GoVersion
	}
	typed.Types, err = config.Check(p.Path(), c.fset, typed.Files, typed.Info)
	return typed, err
}
