package code

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/hone/hone/internal/sys/toolchain"
)

// checker type-checks from source. Export data would be quicker to read, but its
// format changes with each release of Go, and hone must work with later ones.
// To stay quick it ignores the function bodies of imported packages, and skips the
// imports that only those bodies use.
type checker struct {
	graph    *toolchain.Graph
	sizes    types.Sizes
	read     func(file string) ([]byte, bool)
	fset     *token.FileSet
	imported map[*toolchain.Package]*types.Package
	full     map[*toolchain.Package]*checked
}

type checked struct {
	pkg   *types.Package
	info  *types.Info
	files map[string]*ast.File
	// numbers is filled in when a map's keys are first asked about.
	numbers *numbers
}

func newChecker(graph *toolchain.Graph, arch string, read func(string) ([]byte, bool)) *checker {
	sizes := types.SizesFor("gc", arch)
	if sizes == nil {
		sizes = types.SizesFor("gc", "amd64")
	}
	return &checker{graph, sizes, read, token.NewFileSet(), map[*toolchain.Package]*types.Package{}, map[*toolchain.Package]*checked{}}
}

func (c *checker) facts(file string, start, end int) (facts []Fact, ok bool) {
	// The checker is that of the Go which built hone, and code for a later one may make it panic.
	defer func() {
		if recover() != nil {
			facts, ok = nil, false
		}
	}()
	p := c.graph.PackageOf(file)
	if p == nil {
		return nil, false
	}
	if c.full[p] == nil {
		c.full[p] = c.check(p, &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		})
	}
	result := c.full[p]
	syntax := result.files[file]
	if syntax == nil {
		return nil, false
	}
	offset := c.fset.File(syntax.Pos()).Offset
	facts = []Fact{}
	for _, decl := range syntax.Decls {
		if offset(decl.Pos()) < start || offset(decl.Pos()) >= end {
			continue
		}
		for node := range ast.Preorder(decl) {
			if expr, ok := node.(ast.Expr); ok {
				if fact := c.describe(result, expr); fact != (Fact{}) {
					fact.Start, fact.End = offset(expr.Pos()), offset(expr.End())
					facts = append(facts, fact)
				}
			}
		}
	}
	return facts, true
}

// check checks a whole package if info is given, and otherwise only its declarations.
// Errors are ignored: what does not check simply has no facts.
func (c *checker) check(p *toolchain.Package, info *types.Info) *checked {
	result := &checked{info: info, files: map[string]*ast.File{}}
	names := p.Files()
	parsed := make([]*ast.File, len(names))
	var group errgroup.Group
	for i, name := range names {
		group.Go(func() error {
			if content, ok := c.read(name); ok {
				parsed[i], _ = parser.ParseFile(c.fset, name, content, parser.SkipObjectResolution)
			}
			return nil
		})
	}
	_ = group.Wait()
	for i, file := range parsed {
		if file == nil || !file.Pos().IsValid() {
			parsed[i] = nil
			continue
		}
		result.files[names[i]] = file
		if info == nil {
			c.dropUnusedImports(p, file)
		}
	}
	config := types.Config{
		Importer: importer(func(path string) (*types.Package, error) { return c.load(p, path) }),
		Sizes:    c.sizes, FakeImportC: true, IgnoreFuncBodies: info == nil, Error: func(error) {},
	}
	result.pkg, _ = config.Check(p.Path(), c.fset, slices.DeleteFunc(parsed, func(f *ast.File) bool { return f == nil }), info)
	return result
}

type importer func(path string) (*types.Package, error)

func (i importer) Import(path string) (*types.Package, error) { return i(path) }

func (c *checker) load(from *toolchain.Package, path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	p := c.graph.Import(from, path)
	if p == nil {
		return nil, fmt.Errorf("%s is not in the build", path)
	}
	if c.imported[p] == nil {
		c.imported[p] = c.check(p, nil).pkg
	}
	return c.imported[p], nil
}

func (c *checker) dropUnusedImports(p *toolchain.Package, file *ast.File) {
	used := map[string]bool{".": true}
	ast.Inspect(file, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if qualifier, ok := selector.X.(*ast.Ident); ok {
				used[qualifier.Name] = true
			}
		}
		_, isBody := node.(*ast.BlockStmt)
		return !isBody
	})
	unused := func(spec ast.Spec) bool {
		imp := spec.(*ast.ImportSpec)
		if imp.Name != nil {
			return !used[imp.Name.Name]
		}
		path, _ := strconv.Unquote(imp.Path.Value)
		target := c.graph.Import(p, path)
		return target != nil && !used[target.Name]
	}
	file.Decls = slices.DeleteFunc(file.Decls, func(decl ast.Decl) bool {
		imports, ok := decl.(*ast.GenDecl)
		if !ok || imports.Tok != token.IMPORT {
			return false
		}
		imports.Specs = slices.DeleteFunc(imports.Specs, unused)
		return len(imports.Specs) == 0
	})
}
