// Package reach tells which benchmarks a change to the source cannot reach. docs/compare.md gives the rules.
//
// It follows names, not calls. Code can run only if something that runs names it, or names its type, and that holds
// through interfaces, function values, generics and reflection alike. It also covers what inlining and escape analysis
// make of a function that is named and never called. A local name that hides another only adds to what is reached.
package reach

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hone/hone/internal/sys/toolchain"
)

// Build is one side of a change. The sides must share their toolchain, flags and environment.
type Build struct {
	Go    *toolchain.Go
	Graph *toolchain.Graph
	// Files are its differences from the working tree, with nil for a file that it lacks.
	Files map[string][]byte
}

// Change is the difference between two builds.
type Change struct {
	before, after Build
	// files are the paths that differ, and hints caches what each source file says that its syntax does not.
	files []string
	hints map[string]hints
}

// Between returns the change from one build to another.
func Between(before, after Build) *Change {
	c := &Change{before: before, after: after, hints: map[string]hints{}}
	for _, file := range slices.Concat(slices.Collect(maps.Keys(before.Files)), slices.Collect(maps.Keys(after.Files))) {
		a, inBefore := before.Files[file]
		b, inAfter := after.Files[file]
		if inBefore != inAfter || (a == nil) != (b == nil) || !bytes.Equal(a, b) {
			c.files = append(c.files, file)
		}
	}
	c.files = slices.Compact(slices.Sorted(slices.Values(c.files)))
	return c
}

// Unreached returns the benchmark functions of a package that run the same code on the same data in both builds.
// An error says why that can be shown of none.
func (c *Change) Unreached(importPath string) (map[string]bool, error) {
	before, after := binaryOf(c.before, importPath), binaryOf(c.after, importPath)
	if err := c.checkSurroundings(before, after, importPath); err != nil {
		return nil, err
	}
	outside, err := c.readHints(after)
	if err != nil {
		return nil, err
	}
	g := newGraph()
	// Only a package that has changed, or that imports one, can name a change.
	affected := map[string]bool{}
	for _, p := range after.order {
		old := before.packages[p.Path()]
		edited, err := c.isEdited(old, p)
		if err != nil {
			return nil, err
		}
		affected[p.Path()] = edited || slices.ContainsFunc(p.Imports, func(id string) bool { return affected[pathOf(id)] })
		if !affected[p.Path()] && p.Path() != importPath && p.Path() != importPath+"_test" {
			continue
		}
		now, err := after.declarations(p)
		if err != nil {
			return nil, err
		}
		g.add(now, outside)
		if !edited {
			continue
		}
		if p.Standard || len(p.CgoFiles)+len(old.CgoFiles) > 0 {
			return nil, fmt.Errorf("%s has changed, and uses cgo or is part of Go", p.Path())
		}
		then, err := before.declarations(old)
		if err != nil {
			return nil, err
		}
		// What is gone may have been tied to something by its own text alone.
		g.add(then, outside)
		changed, err := now.changedSince(then)
		if err != nil {
			return nil, err
		}
		g.changed = append(g.changed, changed...)
	}
	return g.unreached(importPath)
}

// binary is the packages of a test binary, without its generated main.
type binary struct {
	Build
	packages map[string]*toolchain.Package
	// order is the one in which they are initialised.
	order []*toolchain.Package
}

func pathOf(id string) string { return (&toolchain.Package{ImportPath: id}).Path() }

func binaryOf(build Build, importPath string) *binary {
	b := &binary{Build: build, packages: map[string]*toolchain.Package{}}
	for _, p := range build.Graph.TestBinary(importPath) {
		b.packages[p.Path()] = p
	}
	done := map[string]bool{}
	for waiting := slices.Sorted(maps.Keys(b.packages)); len(waiting) > 0; {
		// There is no cycle in what has been built.
		next := max(slices.IndexFunc(waiting, func(path string) bool {
			return !slices.ContainsFunc(b.packages[path].Imports, func(id string) bool { return b.packages[pathOf(id)] != nil && !done[pathOf(id)] })
		}), 0)
		done[waiting[next]], b.order = true, append(b.order, b.packages[waiting[next]])
		waiting = slices.Delete(waiting, next, next+1)
	}
	return b
}

// checkSurroundings looks at all but the Go source.
func (c *Change) checkSurroundings(before, after *binary, importPath string) error {
	for _, file := range c.files {
		if c.mayBeInput(file) {
			return fmt.Errorf("%s has changed", c.shorten(file))
		}
	}
	tested := after.packages[importPath]
	if tested == nil {
		tested = after.packages[importPath+"_test"]
	}
	if tested == nil {
		return errors.New("go does not list what its tests import")
	}
	if !maps.EqualFunc(before.packages, after.packages, func(a, b *toolchain.Package) bool { return a.Dir == b.Dir }) {
		return errors.New("its dependencies have changed")
	}
	ownOrder := func(b *binary) []*toolchain.Package {
		return slices.DeleteFunc(slices.Clone(b.order), func(p *toolchain.Package) bool { return p.Standard })
	}
	if !slices.EqualFunc(ownOrder(before), ownOrder(after), func(a, b *toolchain.Package) bool { return a.Path() == b.Path() }) {
		return errors.New("its packages are initialised in another order")
	}
	_, err := os.Stat(filepath.Join(tested.Dir, "default.pgo"))
	if err == nil || slices.ContainsFunc(after.Go.AllFlags(), func(flag string) bool {
		return strings.HasPrefix(strings.TrimLeft(flag, "-"), "pgo=") && !strings.HasSuffix(flag, "=off")
	}) {
		return errors.New("a profile guides its build, and so even a moved line counts")
	}
	if after.packages["plugin"] != nil {
		return errors.New("it can load plugins")
	}
	return nil
}

// buildInputs are the endings of the files besides Go's that go builds from.
var buildInputs = strings.Fields(".mod .sum .work .pgo .s .sx .syso .c .cc .cpp .cxx .m .h .hh .hpp .hxx .f .for .f90 .swig .swigcxx .a .o .so")

// mayBeInput reports whether a file that differs could be built or read, other than as Go source or by embedding.
func (c *Change) mayBeInput(file string) bool {
	folders, ending := strings.Split(filepath.ToSlash(filepath.Dir(c.shorten(file))), "/"), strings.ToLower(filepath.Ext(file))
	content, differs := c.before.Files[file]
	switch {
	case slices.Contains(folders, "testdata"), slices.Contains(buildInputs, ending):
		return true
	case ending == ".go", ending == ".md", strings.Contains(filepath.ToSlash("/"+c.shorten(file)), "/.git"):
		return false
	}
	// A stray new file, such as a report, is there for both sides.
	return !differs || content != nil
}

func (c *Change) shorten(file string) string {
	if relative, err := filepath.Rel(c.after.Go.Dir, file); err == nil {
		return relative
	}
	return file
}

// isEdited reports whether the compiler is given other source for a package.
func (c *Change) isEdited(before, after *toolchain.Package) (bool, error) {
	if !slices.Equal(before.Files(), after.Files()) {
		return true, nil
	}
	for _, file := range after.Files() {
		if !c.before.Go.Replaces(file) && !c.after.Go.Replaces(file) {
			continue
		}
		then, thenErr := c.before.Go.ReadFile(file)
		now, nowErr := c.after.Go.ReadFile(file)
		if err := errors.Join(thenErr, nowErr); err != nil || !bytes.Equal(then, now) {
			return true, err
		}
	}
	return false, nil
}
