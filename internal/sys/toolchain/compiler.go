package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/reason"
)

// Compiler builds the packages of a graph, and keeps the compiler's reasons.
//
// The compiler logs them only when it really runs, and the log's folder is part of
// the build cache's key. So each state of a package's inputs gets a folder of its
// own in hone's cache: a warm build then finds the log that a cold one wrote.
type Compiler struct {
	Go    *Go
	Graph *Graph
	// OnCompile, if set, is told of each package that is compiled only for its reasons.
	OnCompile func(importPath string)

	// logs lists the logs about each source file. Generic code is logged under the
	// package that instantiates it, so there may be several.
	logs     map[string][]string
	compiled map[unit]bool
	// flags holds each unit's -gcflags, which a relink must repeat to find it in the build cache.
	flags map[unit]string
}

// unit is one compilation: a package alone, or with its tests.
type unit struct {
	path string
	test bool
}

// NewCompiler returns a compiler for the graph.
func NewCompiler(g *Go, graph *Graph) *Compiler {
	return &Compiler{Go: g, Graph: graph, logs: map[string][]string{}, compiled: map[unit]bool{}, flags: map[unit]string{}}
}

// BuildTest writes the test binary of a root package to output.
func (c *Compiler) BuildTest(ctx context.Context, p *Package, output string) error {
	return c.compile(ctx, c.Go, unit{p.Path(), true}, "", "test", "-c", "-vet=off", "-o", output)
}

// Build writes the program of a root package to output.
func (c *Compiler) Build(ctx context.Context, p *Package, output string) error {
	return c.compile(ctx, c.Go, unit{p.Path(), false}, "", "build", "-o", output)
}

// Relink links a binary that was built before once more, with its functions in an order that the seed decides.
func (c *Compiler) Relink(ctx context.Context, p *Package, test bool, output string, seed int) error {
	return c.buildBare(ctx, c.Go, p, test, output, fmt.Sprint("-w -randlayout=", seed), "-gcflags="+c.flags[unit{p.Path(), test}])
}

// BuildWith builds a binary with another overlay, and keeps none of the compiler's reasons.
func (c *Compiler) BuildWith(ctx context.Context, g *Go, p *Package, test bool, output string) error {
	return c.buildBare(ctx, g, p, test, output, "-s -w")
}

// buildBare adds to the user's flags for the linker. Leaving out debug information saves half of its time.
func (c *Compiler) buildBare(ctx context.Context, g *Go, p *Package, test bool, output, linking string, flags ...string) error {
	linkerFlags := ""
	for _, flag := range c.Go.AllFlags() {
		if value, ok := strings.CutPrefix(strings.TrimLeft(flag, "-"), "ldflags="); ok {
			linkerFlags = value
		}
	}
	verb, args := "build", []string{"-buildvcs=false"}
	if test {
		verb, args = "test", []string{"-c", "-vet=off"}
	}
	args = append(args, "-o", output, "-ldflags="+strings.TrimSpace(linkerFlags+" "+linking))
	_, err := g.build(ctx, verb, slices.Concat(args, flags, c.Graph.arguments(p.Path()))...)
	return err
}

// Reasons returns the compiler's decisions about a file, compiling its package if need be.
func (c *Compiler) Reasons(ctx context.Context, file string) ([]reason.Diagnostic, error) {
	p := c.Graph.PackageOf(file)
	if p == nil {
		return nil, fmt.Errorf("%s is not part of the build", file)
	}
	// The log of such a file has the positions of the code that cgo generates from it.
	if slices.Contains(p.CgoFiles, path.Base(file)) {
		return nil, fmt.Errorf("%s uses cgo", file)
	}
	u := unit{p.Path(), false}
	if tested := strings.TrimSuffix(p.Path(), "_test"); p.ForTest == tested && (c.compiled[unit{tested, true}] || strings.HasSuffix(file, "_test.go")) {
		u = unit{tested, true}
	}
	if !c.compiled[u] {
		if err := c.compileForReasons(ctx, c.Go, u, ""); err != nil {
			return nil, err
		}
	}
	if len(c.logs[file]) == 0 {
		if err := c.compileRenamed(ctx, u, file); err != nil {
			return nil, err
		}
	}
	if len(c.logs[file]) == 0 {
		return nil, fmt.Errorf("the compiler gave no reasons for %s", file)
	}
	all := []reason.Diagnostic{}
	for _, log := range c.logs[file] {
		content, err := os.ReadFile(log)
		if err != nil {
			return nil, err
		}
		diagnostics, err := reason.Parse(bytes.NewReader(content), c.resolve)
		if err != nil {
			return nil, fmt.Errorf("the compiler's log %s is damaged; remove its folder: %w", log, err)
		}
		all = append(all, diagnostics...)
	}
	return all, nil
}

const renamedPrefix = "hone-renamed-"

// compileRenamed recovers a log that was lost: logs are named by a file's base name,
// so generic code from another package's file of the same name overwrites it.
func (c *Compiler) compileRenamed(ctx context.Context, u unit, file string) error {
	content, err := c.Go.ReadFile(file)
	if err != nil {
		return err
	}
	renamed, err := c.Go.WithFiles(map[string][]byte{
		filepath.FromSlash(file): nil,
		filepath.Join(filepath.Dir(file), renamedPrefix+filepath.Base(file)): content,
	})
	if err != nil {
		return err
	}
	return c.compileForReasons(ctx, renamed, u, file)
}

func (c *Compiler) resolve(file string) string {
	dir, base := path.Split(c.Graph.Resolve(filepath.ToSlash(file)))
	return dir + strings.TrimPrefix(base, renamedPrefix)
}

func (c *Compiler) compileForReasons(ctx context.Context, g *Go, u unit, only string) error {
	if c.OnCompile != nil {
		c.OnCompile(u.path)
	}
	if u.test {
		return c.compile(ctx, g, u, only, "test", "-c", "-vet=off", "-o", os.DevNull)
	}
	return c.compile(ctx, g, u, only, "list", "-export")
}

// compile runs go with the log switched on for one unit, and indexes the log: all of it, or only that of one file.
func (c *Compiler) compile(ctx context.Context, g *Go, u unit, only, verb string, args ...string) error {
	dir, err := c.logDir(g, u)
	if err != nil {
		return err
	}
	flags := strings.TrimSpace(c.userCompilerFlags(u.path) + " " + quoteArgument("-json=0,file://"+slashRooted(dir)))
	if u.path != LooseFiles {
		flags = u.path + "=" + flags
	} else if !strings.HasPrefix(flags, "-") {
		flags = "-e " + flags // without a pattern, go wants a bare flag first, and this one only lists more errors
	}
	if _, err := g.build(ctx, verb, slices.Concat(args, []string{"-gcflags=" + flags}, c.Graph.arguments(u.path))...); err != nil {
		return err
	}
	c.compiled[u] = true
	if only == "" {
		c.flags[u] = flags
	}
	packages, _ := os.ReadDir(dir)
	for _, pkg := range packages {
		entries, _ := os.ReadDir(filepath.Join(dir, pkg.Name()))
		for _, entry := range entries {
			c.index(filepath.Join(dir, pkg.Name(), entry.Name()), only)
		}
	}
	return nil
}

func (c *Compiler) index(log, only string) {
	reader, err := os.Open(log)
	if err != nil {
		return
	}
	defer reader.Close()
	if file, err := reason.Header(reader); err == nil {
		if file = c.resolve(file); only == "" || file == only {
			c.logs[file] = append(c.logs[file], log)
		}
	}
}

// userCompilerFlags returns the user's -gcflags for a package. Go uses only the last
// that matches, so hone's own must repeat them.
func (c *Compiler) userCompilerFlags(importPath string) (flags string) {
	isRoot := slices.ContainsFunc(c.Graph.Roots, func(p *Package) bool { return p.Path() == importPath })
	p := c.Graph.byID[importPath]
	for _, flag := range c.Go.AllFlags() {
		value, ok := strings.CutPrefix(strings.TrimLeft(flag, "-"), "gcflags=")
		if !ok {
			continue
		}
		if value == "" || strings.HasPrefix(value, "-") {
			if isRoot {
				flags = value
			}
		} else if pattern, rest, _ := strings.Cut(value, "="); p != nil && matchesPattern(pattern, p, c.Go.Dir) {
			flags = rest
		}
	}
	return flags
}

func matchesPattern(pattern string, p *Package, dir string) bool {
	name := p.Path()
	switch {
	case pattern == "all":
		return true
	case pattern == "std":
		return p.Standard
	case strings.HasPrefix(pattern, "."):
		pattern, name = path.Join(filepath.ToSlash(dir), pattern), filepath.ToSlash(p.Dir)
	}
	expression := strings.NewReplacer(`/\.\.\.`, `(/.*)?`, `\.\.\.`, `.*`).Replace(regexp.QuoteMeta(pattern))
	return regexp.MustCompile("^" + expression + "$").MatchString(name)
}

func quoteArgument(argument string) string {
	if strings.Contains(argument, "'") {
		return `"` + argument + `"`
	}
	return "'" + argument + "'"
}

// slashRooted writes a folder as the path of a file URL.
func slashRooted(dir string) string {
	escaped := strings.NewReplacer("%", "%25", "#", "%23", "?", "%3F").Replace(filepath.ToSlash(dir))
	return "/" + strings.TrimPrefix(escaped, "/")
}
