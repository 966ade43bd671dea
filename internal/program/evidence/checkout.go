package evidence

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/sys/source"
)

// Checkout is evidence from the source at hand, for a profile that was taken elsewhere.
// A file that contradicts the profile counts as missing: its lines would give false causes.
type Checkout struct {
	ctx    context.Context
	finder *source.Finder
	// sampled holds the lines that the profiles have, by file and function.
	sampled map[string]map[profile.Function][]int
	files   map[string]*source.File
	// holders are the folders of packages whose variables and fields hold memory. A binary does not name their files.
	holders []string
	// Doubts names the user's files that were found to have changed.
	Doubts []string

	workDir string
	build   *Build
	listing *program.Listing
	// profiled maps a file's path here to its name in the profiles, and local maps each name in the listing back.
	profiled, local map[string]string
}

// NewCheckout returns the evidence around a finder. The caller must Close it.
func NewCheckout(ctx context.Context, finder *source.Finder) *Checkout {
	return &Checkout{ctx: ctx, finder: finder, sampled: map[string]map[profile.Function][]int{}, files: map[string]*source.File{}}
}

// Close removes the temporary files.
func (c *Checkout) Close() {
	if c.workDir != "" {
		_ = os.RemoveAll(c.workDir)
	}
}

// Add notes a profile, against which files are checked. It must come before any question about them.
func (c *Checkout) Add(p *profile.Profile) {
	for _, frame := range p.Frames.Items {
		function := p.Functions[frame.Function]
		if p.HasHolders() && !c.addHolder(&function) {
			continue
		}
		if c.sampled[function.File] == nil {
			c.sampled[function.File] = map[profile.Function][]int{}
		}
		c.sampled[function.File][function] = append(c.sampled[function.File][function], int(frame.Line))
	}
}

// ReadAhead parses the profiles' files on another core. Checking them is most of the work on a large program.
func (c *Checkout) ReadAhead() {
	var files []*source.File
	for name := range c.sampled {
		if functions := c.functionsIn(name); !symbol.IsRuntime(functions[0].Name) {
			if found, err := c.finder.Find(name, functions[0].Name); err == nil {
				files = append(files, found)
			}
		}
	}
	slices.SortFunc(files, func(a, b *source.File) int { return len(b.Content) - len(a.Content) })
	go func() {
		for i := 0; i < len(files) && c.ctx.Err() == nil; i++ {
			files[i].Syntax()
		}
	}()
}

func (c *Checkout) functionsIn(file string) []profile.Function {
	return slices.SortedFunc(maps.Keys(c.sampled[file]), func(a, b profile.Function) int { return strings.Compare(a.Name, b.Name) })
}

// addHolder notes the package of a step in a path of references. If the step has a line of code, it gets its function's name.
func (c *Checkout) addHolder(step *profile.Function) (isCode bool) {
	pkg := strings.TrimSuffix(symbol.Package(step.SystemName), "_test")
	for _, m := range c.finder.Roots().Main {
		if rest, ok := strings.CutPrefix(pkg+"/", m.Path+"/"); ok {
			c.holders = append(c.holders, filepath.Join(m.Dir, rest))
		}
	}
	isCode = step.File != "" && step.Name != profile.StepGoroutine
	step.Name, step.StartLine = step.SystemName, 0
	return isCode
}

// file returns the local copy of a file, or nil.
func (c *Checkout) file(name string) *source.File {
	if found, done := c.files[name]; done {
		return found
	}
	functions, inFile := c.functionsIn(name), ""
	if len(functions) > 0 {
		inFile = functions[0].Name
	}
	found, _ := c.finder.Find(name, inFile)
	for _, function := range functions {
		if found == nil {
			break
		}
		lines := slices.Compact(slices.Sorted(slices.Values(c.sampled[name][function])))
		_, _, matches := found.Extent(function.Name, int(function.StartLine), lines)
		if found.Doubt != "" || !matches && c.finder.Generated(name, function.Name, int(function.StartLine)) == nil {
			const mostDoubts = 3
			if len(c.Doubts) < mostDoubts && c.isUsers(found.Path) {
				c.Doubts = append(c.Doubts, c.shortenLocal(found.Path)+" is not the version that was profiled, so hone did not use it.")
			}
			found = nil
		}
	}
	c.files[name] = found
	return found
}

// Local returns the path here of a file that matches the profile, and otherwise its name unchanged.
func (c *Checkout) Local(name string) string {
	if found := c.file(name); found != nil {
		return filepath.ToSlash(found.Path)
	}
	return name
}

// Shorten gives the name by which a report calls a file.
func (c *Checkout) Shorten(name string) string {
	if found := c.file(name); found != nil {
		return c.shortenLocal(found.Path)
	}
	if _, inCache, ok := strings.Cut(name, "/pkg/mod/"); ok {
		return inCache
	}
	return name
}

func (c *Checkout) shortenLocal(path string) string {
	roots, mainDir := c.finder.Roots(), ""
	if len(roots.Main) > 0 {
		mainDir = roots.Main[0].Dir
	}
	return source.Shorten(path, mainDir, roots.GoRoot, roots.ModCache)
}

// Listing implements program.Evidence. It loads, once, the packages of the main modules that the profiles run through.
func (c *Checkout) Listing() *program.Listing {
	roots := c.finder.Roots()
	if c.profiled != nil || len(roots.Main) == 0 {
		return c.listing
	}
	c.profiled = map[string]string{}
	dirs, tests := map[string]bool{}, false
	for _, name := range slices.Sorted(maps.Keys(c.sampled)) {
		for function := range c.sampled[name] {
			if found, err := c.finder.Find(name, function.Name); err == nil {
				if local := filepath.ToSlash(found.Path); c.profiled[local] != local {
					c.profiled[local] = name
				}
				if c.isUsers(found.Path) {
					dirs[filepath.Dir(found.Path)], tests = true, tests || program.IsTest(name)
				}
			} else if !strings.HasSuffix(name, ".go") {
				if generated := c.finder.Generated(name, function.Name, int(function.StartLine)); generated != nil && c.isUsers(generated.Path) {
					dirs[filepath.Dir(generated.Path)] = true
				}
			}
			break
		}
	}
	for _, dir := range c.holders {
		if _, err := os.Stat(dir); err == nil {
			dirs[dir] = true
		}
	}
	c.workDir, _ = os.MkdirTemp("", "hone")
	if c.build = buildOf(c.ctx, roots.Main[0].Dir, c.workDir, tests, slices.Sorted(maps.Keys(dirs))); c.build != nil {
		c.listing = c.build.Listing()
		c.local = renamed(c.listing, c.profiledName)
	}
	return c.listing
}

func (c *Checkout) profiledName(local string) string { return cmp.Or(c.profiled[local], local) }

func (c *Checkout) isUsers(path string) bool {
	return slices.ContainsFunc(c.finder.Roots().Main, func(m source.Module) bool {
		rest, inside := source.Inside(m.Dir, path)
		return inside && !strings.HasPrefix(rest, "vendor/")
	})
}

// Source implements program.Evidence. A file that contradicts the profile still serves for its declarations.
func (c *Checkout) Source(name string) ([]byte, bool) {
	if c.sampled[name] == nil && c.local[name] != "" {
		return c.build.Source(name)
	} else if found := c.file(name); found != nil {
		return found.Content, true
	}
	if c.Listing(); c.local[name] == "" {
		return nil, false
	}
	content, _ := c.build.Source(c.local[name])
	return content, false
}

// Reasons implements program.Evidence.
func (c *Checkout) Reasons(name string) ([]reason.Diagnostic, bool) {
	if c.Listing(); c.local[name] == "" {
		return nil, false
	}
	diagnostics, ok := c.build.Reasons(c.local[name])
	for _, d := range diagnostics {
		for _, place := range d.Places() {
			for i := range place {
				place[i].File = c.profiledName(place[i].File)
			}
		}
	}
	return diagnostics, ok
}
