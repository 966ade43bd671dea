// Package evidence holds the sources that a model of a program is made from: a build, a checkout, and a stored run.
package evidence

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/sys/source"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Build is evidence from a build on this machine.
type Build struct {
	ctx      context.Context
	compiler *toolchain.Compiler
	sources  map[string][]byte
}

// NewBuild returns the evidence of a compiler's packages. It reads the files of the
// user's own packages at once, so that an edit during the measurement is not mistaken
// for the code that was measured.
func NewBuild(ctx context.Context, compiler *toolchain.Compiler) *Build {
	b := &Build{ctx: ctx, compiler: compiler, sources: map[string][]byte{}}
	for _, file := range compiler.Graph.EditableFiles() {
		if content, ok := b.Source(file); ok {
			b.sources[file] = content
		}
	}
	return b
}

// Source implements program.Evidence.
func (b *Build) Source(file string) ([]byte, bool) {
	if content, ok := b.sources[file]; ok {
		return content, true
	}
	content, err := b.compiler.Go.ReadFile(file)
	return content, err == nil
}

// Reasons implements program.Evidence.
func (b *Build) Reasons(file string) ([]reason.Diagnostic, bool) {
	diagnostics, err := b.compiler.Reasons(b.ctx, file)
	return diagnostics, err == nil
}

// Listing implements program.Evidence.
func (b *Build) Listing() *program.Listing {
	listing := &program.Listing{Arch: b.compiler.Go.Vars["GOARCH"]}
	for _, p := range b.compiler.Graph.Packages() {
		// The main package that go test generates has files that are no one's.
		if files := p.Files(); len(files) == 0 || b.compiler.Graph.PackageOf(files[0]) == nil {
			continue
		}
		u := &program.Unit{ID: p.ImportPath, Path: p.Path(), Name: p.Name, Own: p.IsEditable(), Files: p.Files(), Imports: map[string]string{}}
		if p.Module != nil {
			u.GoVersion = "go" + cmp.Or(p.Module.GoVersion, "1.16")
		}
		if u.Own {
			u.Unbuilt = p.IgnoredFiles()
			u.Directed = slices.DeleteFunc(p.Files(), func(file string) bool { return !source.HasDirectives(b.sources[file]) })
		}
		for _, id := range p.Imports {
			path, _, _ := strings.Cut(id, " ")
			u.Imports[path] = id
		}
		maps.Copy(u.Imports, p.ImportMap)
		listing.Units = append(listing.Units, u)
	}
	return listing
}

// buildOf lists packages with the go command at hand. It returns nil if that fails.
func buildOf(ctx context.Context, dir, workDir string, tests bool, patterns []string) *Build {
	g, err := toolchain.Find(ctx, toolchain.Settings{Dir: dir, WorkDir: workDir})
	if err != nil || len(patterns) == 0 {
		return nil
	}
	graph, err := g.List(ctx, tests, patterns...)
	if err != nil {
		return nil
	}
	return NewBuild(ctx, toolchain.NewCompiler(g, graph))
}

// renamed gives the files of a listing other names, and returns the former name of each.
func renamed(listing *program.Listing, rename func(file string) string) (former map[string]string) {
	former = map[string]string{}
	for _, u := range listing.Units {
		for i, file := range u.Files {
			u.Files[i], former[rename(file)] = rename(file), file
		}
		for i, file := range u.Directed {
			u.Directed[i] = rename(file)
		}
	}
	return former
}
