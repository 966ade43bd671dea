package program

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/tools/go/callgraph"
)

// Package is a package whose function bodies have been type-checked, as far as they are at hand.
type Package struct {
	*Unit
	Types *types.Package
	Info  *types.Info
	// Err is the first thing wrong with the package. What does not check simply has no types.
	Err error

	model  *Model
	files  []*File
	faults []token.Pos
	uses   map[types.Object]Nodes
	// These are made when they are first needed.
	code    *code
	calls   *callgraph.Graph
	unbuilt *unbuilt
}

// Package returns the package of the file. If that is not known, it has no types and an error.
func (f *File) Package() *Package {
	m := f.model
	m.guard.step()
	u := m.unit(f.Name)
	// Of a library, only the bodies of one file are checked, since all that is asked of those is where an escape leads.
	var key any = u
	if u != nil && !u.Own {
		key = f
	}
	if m.packages[key] == nil {
		p := &Package{Unit: cmp.Or(u, &Unit{}), model: m, uses: map[types.Object]Nodes{}, Info: &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{}, Scopes: map[ast.Node]*types.Scope{},
			Instances: map[*ast.Ident]types.Instance{}, FileVersions: map[*ast.File]string{},
		}}
		if m.packages[key] = p; u == nil {
			p.Err = errors.New("its package is not known")
		} else {
			p.check(f)
		}
	}
	return m.packages[key]
}

// Roots returns the node of each of the package's files.
func (p *Package) Roots() (roots Nodes) {
	for _, f := range p.files {
		roots = append(roots, f.Root())
	}
	return roots
}

// Since reports whether the module's go line allows what came with a release, such as "go1.21".
func (p *Package) Since(release string) bool {
	return p.GoVersion == "" || version.Compare(version.Lang(p.GoVersion), release) >= 0
}

// load parses a package's files, and returns those that have any syntax.
func (m *Model) load(u *Unit) (files []*File) {
	var group sync.WaitGroup
	opened := map[*File]bool{}
	for _, name := range u.Files {
		if f := m.open(name); !opened[f] {
			opened[f] = true
			group.Go(f.parse)
		}
	}
	group.Wait()
	for _, name := range u.Files {
		if f := m.files[name]; f.syntax != nil {
			files = append(files, f)
		}
	}
	return files
}

// check works from source. Export data would be quicker to read, but its format changes
// with each release of Go, and hone must work with later ones and keep old runs open.
func (p *Package) check(asked *File) {
	defer p.model.guard.loading()()
	// The checker is that of the Go which built hone, and code for a later one may make it panic.
	defer func() {
		if fault := recover(); fault != nil {
			p.Types, p.Err = nil, fmt.Errorf("the type checker failed: %v", fault)
		}
	}()
	p.files = p.model.load(p.Unit)
	for _, f := range p.files {
		p.Err = cmp.Or(p.Err, f.syntaxErr)
	}
	config, syntax := p.model.config(p.Unit, nil), syntaxOf(p.files)
	if !p.Own {
		needed := p.model.neededBy(p.Unit, p.files)
		for i, f := range p.files {
			syntax[i] = withoutBodies(f.syntax, func(*ast.FuncDecl) bool { return f != asked })
			for _, spec := range f.syntax.Imports {
				path, _ := strconv.Unquote(spec.Path.Value)
				needed[path] = needed[path] || f == asked
			}
		}
		config = p.model.config(p.Unit, needed)
	}
	config.Error = func(err error) {
		p.Err = cmp.Or(p.Err, err)
		if failure, ok := errors.AsType[types.Error](err); ok && !failure.Soft {
			p.faults = append(p.faults, failure.Pos)
		}
	}
	if version.Compare(version.Lang(p.GoVersion), version.Lang(runtime.Version())) <= 0 {
		config.GoVersion = p.GoVersion
	}
	p.Types, _ = config.Check(p.Path, p.model.fset, syntax, p.Info)
}

// withoutBodies returns a copy of a file in which some functions are only declared.
func withoutBodies(file *ast.File, drops func(*ast.FuncDecl) bool) *ast.File {
	copied := *file
	copied.Decls = slices.Clone(file.Decls)
	for i, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && drops(fn) {
			copied.Decls[i] = &ast.FuncDecl{Recv: fn.Recv, Name: fn.Name, Type: fn.Type}
		}
	}
	return &copied
}

func syntaxOf(files []*File) (syntax []*ast.File) {
	for _, f := range files {
		syntax = append(syntax, f.syntax)
	}
	return syntax
}

type importer func(path string) (*types.Package, error)

func (i importer) Import(path string) (*types.Package, error) { return i(path) }

// config imports only the needed paths, or all if that is nil.
func (m *Model) config(u *Unit, needed map[string]bool) *types.Config {
	return &types.Config{Sizes: m.sizes, FakeImportC: true, Error: func(error) {}, Importer: importer(func(path string) (*types.Package, error) {
		if path == "unsafe" {
			return types.Unsafe, nil
		}
		// The edits of a rewrite may import what the package did not.
		if target := cmp.Or(m.units[u.Imports[path]], m.units[path]); target != nil && (needed == nil || needed[path]) {
			if imported := m.declared(target); imported != nil {
				return imported, nil
			}
		}
		return nil, fmt.Errorf("%s is not in the build", path)
	})}
}

// declared checks a package's declarations. To stay quick it ignores function bodies, and the imports that only those use.
func (m *Model) declared(u *Unit) *types.Package {
	if _, begun := m.imported[u]; !begun {
		m.imported[u] = nil // a damaged listing may have a cycle
		files := m.load(u)
		config := m.config(u, m.neededBy(u, files))
		if config.IgnoreFuncBodies = true; len(files) > 0 {
			m.imported[u], _ = config.Check(u.Path, m.fset, syntaxOf(files), nil)
		}
	}
	return m.imported[u]
}

// neededBy returns the paths of the imports that are used outside function bodies.
func (m *Model) neededBy(u *Unit, files []*File) map[string]bool {
	needed := map[string]bool{}
	for _, f := range files {
		used := map[string]bool{".": true}
		ast.Inspect(f.syntax, func(node ast.Node) bool {
			if selector, ok := node.(*ast.SelectorExpr); ok {
				if qualifier, ok := selector.X.(*ast.Ident); ok {
					used[qualifier.Name] = true
				}
			}
			_, isBody := node.(*ast.BlockStmt)
			return !isBody
		})
		for _, spec := range f.syntax.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			if target := m.units[u.Imports[path]]; spec.Name != nil && used[spec.Name.Name] || spec.Name == nil && target != nil && used[target.Name] {
				needed[path] = true
			}
		}
	}
	return needed
}
