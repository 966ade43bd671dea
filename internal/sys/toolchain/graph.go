package toolchain

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Package is a package as go list describes it. A variant that is built for a
// test has an ImportPath such as "p [p.test]".
type Package struct {
	ImportPath, Name, Dir, ForTest string
	Standard, DepOnly              bool
	GoFiles, CgoFiles              []string
	IgnoredGoFiles, SFiles, HFiles []string
	TestGoFiles, XTestGoFiles      []string
	Imports                        []string
	ImportMap                      map[string]string
	Module                         *Module
	Error                          *struct{ Pos, Err string }
}

// Module is the module of a Package.
type Module struct {
	Path, Version, Dir, GoVersion string
	Main                          bool
	Replace                       *Module
}

// Path is the import path without the variant.
func (p *Package) Path() string {
	path, _, _ := strings.Cut(p.ImportPath, " ")
	return path
}

// Files returns the paths of the Go files that are compiled.
func (p *Package) Files() []string { return p.inDir(p.GoFiles, p.CgoFiles) }

// IgnoredFiles returns the paths of the Go files for other systems and build tags.
func (p *Package) IgnoredFiles() []string { return p.inDir(p.IgnoredGoFiles) }

// AssemblyFiles returns the paths of the assembly that is built, and of the headers beside it.
func (p *Package) AssemblyFiles() []string { return p.inDir(p.SFiles, p.HFiles) }

// IsEditable reports whether the package is a root, or in one of the user's modules.
func (p *Package) IsEditable() bool { return !p.DepOnly || p.Module != nil && p.Module.Main }

// TestFiles returns the paths of the package's test files, external ones included.
func (p *Package) TestFiles() []string { return p.inDir(p.TestGoFiles, p.XTestGoFiles) }

func (p *Package) inDir(lists ...[]string) []string {
	files := slices.Concat(lists...)
	for i, name := range files {
		if !filepath.IsAbs(name) {
			files[i] = filepath.ToSlash(filepath.Join(p.Dir, name))
		}
	}
	return files
}

// LooseFiles is the import path that go gives to files named on the command line.
const LooseFiles = "command-line-arguments"

// Graph is some packages and all that they import.
type Graph struct {
	// Roots are the packages that were asked for.
	Roots    []*Package
	patterns []string
	byID     map[string]*Package
	byFile   map[string]*Package
	// trimmed maps a folder as -trimpath writes it to the real one.
	trimmed map[string]string
}

// List loads the packages that the patterns match, with their tests if asked.
func (g *Go) List(ctx context.Context, tests bool, patterns ...string) (*Graph, error) {
	args := []string{"-e", "-deps", fmt.Sprint("-test=", tests),
		"-json=ImportPath,Name,Dir,ForTest,Standard,DepOnly,GoFiles,CgoFiles,IgnoredGoFiles,SFiles,HFiles,TestGoFiles,XTestGoFiles,Imports,ImportMap,Module,Error"}
	out, err := g.build(ctx, "list", append(args, patterns...)...)
	if err != nil {
		return nil, err
	}
	graph := &Graph{patterns: patterns, byID: map[string]*Package{}, byFile: map[string]*Package{}, trimmed: map[string]string{}}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		p := new(Package)
		if err := decoder.Decode(p); err != nil {
			return nil, fmt.Errorf("cannot understand the output of go list: %w", err)
		}
		graph.add(p)
	}
	return graph, nil
}

func (g *Graph) add(p *Package) {
	g.byID[p.ImportPath] = p
	if tested, ok := strings.CutSuffix(p.ImportPath, ".test"); ok && p.Name == "main" && g.byID[tested] != nil {
		return
	}
	if !p.DepOnly && p.ForTest == "" {
		g.Roots = append(g.Roots, p)
	}
	for _, file := range p.Files() {
		// A package's own test variant has all of its files, so it serves for each.
		if g.byFile[file] == nil || p.ForTest == p.Path() {
			g.byFile[file] = p
		}
	}
	dir := filepath.ToSlash(p.Dir)
	g.trimmed[p.Path()] = dir
	if m := p.Module; m != nil && m.Version != "" {
		g.trimmed[m.Path+"@"+m.Version+strings.TrimPrefix(p.Path(), m.Path)] = dir
	}
	if p.Path() == LooseFiles {
		g.trimmed["."] = dir
	}
}

// Resolve turns a file's name in a binary into its path, undoing -trimpath.
func (g *Graph) Resolve(file string) string {
	if dir, ok := g.trimmed[path.Dir(file)]; ok && !strings.HasPrefix(file, "<") && !strings.HasPrefix(file, "_cgo") {
		return dir + "/" + path.Base(file)
	}
	return file
}

// Packages returns all, in a fixed order.
func (g *Graph) Packages() []*Package {
	return slices.SortedFunc(maps.Values(g.byID), func(a, b *Package) int { return strings.Compare(a.ImportPath, b.ImportPath) })
}

// PackageOf returns the package that compiles a file, or nil.
func (g *Graph) PackageOf(file string) *Package { return g.byFile[file] }

// MainModules returns the modules that the user works in, apart from Go's own.
func (g *Graph) MainModules() []Module {
	var modules []Module
	for _, p := range g.byID {
		if m := p.Module; m != nil && m.Main && m.Dir != "" && !p.Standard && !slices.Contains(modules, Module{Path: m.Path, Dir: m.Dir}) {
			modules = append(modules, Module{Path: m.Path, Dir: m.Dir})
		}
	}
	slices.SortFunc(modules, func(a, b Module) int { return strings.Compare(a.Dir, b.Dir) })
	return modules
}

// closure returns the packages with the given IDs and all that they import.
func (g *Graph) closure(ids ...string) []*Package {
	var all []*Package
	seen := map[string]bool{}
	for len(ids) > 0 {
		id := ids[0]
		ids = ids[1:]
		if p := g.byID[id]; p != nil && !seen[id] {
			seen[id] = true
			all = append(all, p)
			ids = append(ids, p.Imports...)
		}
	}
	return all
}

// arguments returns what to pass to go to build the package with this path.
func (g *Graph) arguments(importPath string) []string {
	if importPath == LooseFiles {
		return g.patterns
	}
	return []string{importPath}
}

// TestBinary returns the packages that a root's test binary is linked from, without its generated main.
func (g *Graph) TestBinary(importPath string) []*Package {
	all := g.closure(importPath + ".test")
	return all[min(len(all), 1):]
}

// OwnPackagesUnderTest returns a package, and those of the main modules that its tests are built from.
func (g *Graph) OwnPackagesUnderTest(importPath string) []string {
	paths := []string{importPath}
	for _, p := range g.closure(importPath + ".test") {
		if path := p.Path(); p.Module != nil && p.Module.Main && path != importPath+".test" && path != importPath+"_test" && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// EditableFiles returns the files of the roots and of the user's modules.
func (g *Graph) EditableFiles() []string {
	var files []string
	for file, p := range g.byFile {
		if p.IsEditable() {
			files = append(files, file)
		}
	}
	return files
}

// LoadError is why go could not load the package.
func (p *Package) LoadError() error {
	if p.Error.Pos != "" {
		return fmt.Errorf("cannot load %s: %s: %s", p.Path(), p.Error.Pos, p.Error.Err)
	}
	return fmt.Errorf("cannot load %s: %s", p.Path(), p.Error.Err)
}

// Include loads more packages into a graph, as imports rather than roots.
func (g *Go) Include(ctx context.Context, graph *Graph, importPaths ...string) error {
	more, err := g.List(ctx, false, importPaths...)
	if err != nil {
		return err
	}
	for id, p := range more.byID {
		if graph.byID[id] == nil {
			p.DepOnly = true
			graph.add(p)
		}
	}
	return nil
}
