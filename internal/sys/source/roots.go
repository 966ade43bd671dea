package source

import (
	"encoding/json"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
)

// Module is a module whose source is in a folder of its own.
type Module struct {
	Path string `json:"path"`
	Dir  string `json:"dir"`
}

// Roots are the only folders from which a profile can make hone read.
type Roots struct {
	// Main holds the current module first, then the rest of its workspace.
	Main []Module
	// Replaced holds the modules that go.mod replaces with a folder.
	Replaced []Module
	// Required maps a module's path to the version that go.mod asks for.
	Required         map[string]string
	Vendor           []string
	ModCache, GoRoot string
	Extra            []string
}

// ModuleRoot returns the folder of the go.mod that governs dir, or "".
func ModuleRoot(dir string) string { return findUpwards(dir, "go.mod") }

func findUpwards(dir, name string) string {
	for {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// FindRoots looks around dir. It asks go where things are, but also works without it.
func FindRoots(dir string, extra []string) Roots {
	env := struct{ GOROOT, GOMODCACHE, GOWORK string }{os.Getenv("GOROOT"), os.Getenv("GOMODCACHE"), os.Getenv("GOWORK")}
	if work := findUpwards(dir, "go.work"); work != "" && env.GOWORK == "" {
		env.GOWORK = filepath.Join(work, "go.work")
	}
	ask := exec.Command("go", "env", "-json", "GOROOT", "GOMODCACHE", "GOWORK")
	ask.Dir = dir
	if out, err := ask.Output(); err == nil {
		_ = json.Unmarshal(out, &env)
	}
	if gopath := filepath.SplitList(build.Default.GOPATH); env.GOMODCACHE == "" && len(gopath) > 0 {
		env.GOMODCACHE = filepath.Join(gopath[0], "pkg", "mod")
	}
	roots := Roots{ModCache: env.GOMODCACHE, GoRoot: env.GOROOT, Required: map[string]string{}}
	for _, path := range extra {
		if abs, err := filepath.Abs(path); err == nil {
			roots.Extra = append(roots.Extra, abs)
		}
	}
	if root := ModuleRoot(dir); root != "" {
		roots.addModule(root)
	}
	if data, err := os.ReadFile(env.GOWORK); err == nil {
		if work, err := modfile.ParseWork(env.GOWORK, data, nil); err == nil {
			base := filepath.Dir(env.GOWORK)
			roots.Vendor = append(roots.Vendor, filepath.Join(base, "vendor"))
			for _, use := range work.Use {
				roots.addModule(resolve(base, use.Path))
			}
			roots.addReplacements(base, work.Replace)
		}
	}
	return roots
}

func (r *Roots) addModule(dir string) {
	path := filepath.Join(dir, "go.mod")
	data, err := os.ReadFile(path)
	if err != nil {
		return
	}
	r.Main = append(r.Main, Module{modfile.ModulePath(data), dir})
	r.Vendor = append(r.Vendor, filepath.Join(dir, "vendor"))
	file, err := modfile.Parse(path, data, nil)
	if err != nil {
		return
	}
	for _, require := range file.Require {
		r.Required[require.Mod.Path] = require.Mod.Version
	}
	r.addReplacements(dir, file.Replace)
}

func (r *Roots) addReplacements(base string, replacements []*modfile.Replace) {
	for _, replace := range replacements {
		if replace.New.Version == "" {
			r.Replaced = append(r.Replaced, Module{replace.Old.Path, resolve(base, replace.New.Path)})
		}
	}
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

// Allows reports whether path is a regular file inside a root, symbolic links followed.
func (r *Roots) Allows(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(path) {
		return false
	}
	if info, err := os.Stat(resolved); err != nil || !info.Mode().IsRegular() {
		return false
	}
	dirs := append(append([]string{r.ModCache, r.GoRoot}, r.Extra...), r.Vendor...)
	if r.GoRoot != "" {
		dirs = append(dirs, filepath.Join(r.GoRoot, "src")) // a link to elsewhere on Debian
	}
	for _, module := range append(append([]Module{}, r.Main...), r.Replaced...) {
		dirs = append(dirs, module.Dir)
	}
	for _, dir := range dirs {
		if resolvedDir, err := filepath.EvalSymlinks(dir); dir != "" && err == nil {
			if _, inside := Inside(resolvedDir, resolved); inside {
				return true
			}
		}
	}
	return false
}

// Inside returns path relative to dir, with slashes, if it lies there.
func Inside(dir, path string) (string, bool) {
	if dir == "" {
		return "", false
	}
	return strings.CutPrefix(slashed(path), strings.TrimSuffix(slashed(dir), "/")+"/")
}

// slashed also converts paths that were recorded on Windows.
func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// Shorten gives the path by which a report names a file: relative to the main
// module, or as -trimpath would have it.
func Shorten(path, mainDir, goRoot, modCache string) string {
	for _, dir := range []string{goRoot + "/src", mainDir, modCache} {
		if rest, inside := Inside(dir, path); inside && dir != "/src" {
			return rest
		}
	}
	return path
}

// Lengthen undoes Shorten: it returns the file on this machine that a report means, or "". The profile's own path for it may be empty.
func (r *Roots) Lengthen(short, profiled string) string {
	paths := []string{profiled, short}
	if len(r.Main) > 0 {
		paths = append(paths, filepath.Join(r.Main[0].Dir, short))
	}
	for _, path := range append(paths, filepath.Join(r.GoRoot, "src", short), filepath.Join(r.ModCache, short)) {
		if r.Allows(path) {
			return filepath.Clean(path)
		}
	}
	return ""
}
