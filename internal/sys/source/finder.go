// Package source finds the files that a profile names, on a machine that may not be
// the one that built the program, and tells whether they still match the profile.
package source

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/module"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
)

// Finder finds source files.
type Finder struct {
	// Snapshot, if set, returns a file as it was when the profile was taken.
	Snapshot func(file string) ([]byte, bool)
	// BaseSnapshot, if set, does the same for the profile that this one is compared with.
	BaseSnapshot func(file string) ([]byte, bool)
	// Unchanged, if set, reports whether content is what was profiled, where that is known.
	Unchanged func(file string, content []byte) (same, known bool)
	// Trim, if set, gives another name to look for a file by.
	Trim func(file string) string
	// Roots is lazy, since most commands need no source.
	Roots func() *Roots

	files     map[string]*File
	generated map[profile.Function]*File
}

// NewFinder returns a finder for the module around dir and the extra folders.
func NewFinder(dir string, extra []string) *Finder {
	return &Finder{
		Roots: sync.OnceValue(func() *Roots { return new(FindRoots(dir, extra)) }),
		files: map[string]*File{}, generated: map[profile.Function]*File{},
	}
}

// Find returns the source of a file in a profile. The name of a function in it tells its package.
func (f *Finder) Find(file, function string) (*File, error) {
	if found := f.files[file]; found != nil {
		return found, nil
	}
	if file == "" {
		return nil, fmt.Errorf("the profile does not say which file holds %s", symbol.Short(function))
	}
	found := f.find(file, function)
	if found == nil && f.Trim != nil {
		found = f.find(f.Trim(file), function)
	}
	if found == nil {
		return nil, fmt.Errorf("cannot find %s in this module, the module cache or GOROOT; run hone in the program's checkout, or give --source-path", file)
	}
	f.files[file] = found
	return found, nil
}

// Before returns a file as it was when the base was taken, or nil if that was not stored.
func (f *Finder) Before(file string) *File {
	if f.BaseSnapshot != nil {
		if content, ok := f.BaseSnapshot(file); ok {
			return NewFile(file, content)
		}
	}
	return nil
}

func (f *Finder) find(file, function string) *File {
	if f.Snapshot != nil {
		if content, ok := f.Snapshot(file); ok {
			return NewFile(file, content)
		}
	}
	roots := f.Roots()
	for _, c := range roots.candidates(slashed(file), strings.TrimSuffix(symbol.Package(function), "_test")) {
		if !roots.Allows(c.path) {
			continue
		}
		content, err := os.ReadFile(c.path)
		if err != nil {
			continue
		}
		found := NewFile(c.path, content)
		if c.guess && !found.mayHold(function) {
			continue
		}
		found.Doubt = c.doubt
		if f.Unchanged != nil {
			if same, known := f.Unchanged(file, content); known && !same {
				found.Doubt = c.path + " is not the version that was profiled: it has changed since"
			}
		}
		return found
	}
	return nil
}

type candidate struct {
	path, doubt string
	// guess marks a file that shares only the end of its path with the one wanted.
	guess bool
}

// candidates lists where file could be, the surest first.
func (r *Roots) candidates(file, pkg string) []candidate {
	list := []candidate{{path: filepath.FromSlash(file)}}
	modulePath, version, rest := splitModuleVersion(file)
	if version != "" {
		list = append(list, candidate{path: r.inCache(modulePath, version, rest)})
		if modulePath == "golang.org/toolchain" {
			version = ""
		}
	}
	if r.GoRoot != "" && version == "" && (symbol.IsStandard(pkg) || pkg == "" || pkg == "main" || strings.HasPrefix(pkg, "cmd/")) {
		relative := file
		if i := strings.LastIndex(file, "/src/"); i >= 0 {
			relative = file[i+len("/src/"):]
		}
		list = append(list, candidate{path: filepath.Join(r.GoRoot, "src", relative)})
	}

	// The import path and the file's name, which is how -trimpath writes a path.
	trimmed := []string{file, pkg + "/" + path.Base(file)}
	if version != "" {
		trimmed[0] = modulePath + "/" + rest
	} else if _, vendored, ok := strings.Cut(file, "/vendor/"); ok {
		trimmed[0] = vendored
	}
	for _, name := range trimmed {
		list = append(list, r.byImportPath(name, version)...)
	}

	dirs := slices.Clone(r.Extra)
	if len(r.Main) > 0 && (pkg == "main" || pkg == "command-line-arguments") {
		dirs = append(dirs, r.Main[0].Dir)
	}
	for tail, more := file, true; more; _, tail, more = strings.Cut(tail, "/") {
		for _, dir := range dirs {
			list = append(list, candidate{path: filepath.Join(dir, tail), guess: true})
		}
	}
	return list
}

// byImportPath looks for "import/path/file.go" in the modules that this checkout uses.
func (r *Roots) byImportPath(name, version string) []candidate {
	var list []candidate
	for _, m := range slices.Concat(r.Main, r.Replaced) {
		if rest, ok := Inside(m.Path, name); ok {
			list = append(list, candidate{path: filepath.Join(m.Dir, rest)})
		}
	}
	for owner := path.Dir(name); owner != "." && owner != "/"; owner = path.Dir(owner) {
		required, ok := r.Required[owner]
		if !ok {
			continue
		}
		doubt := ""
		if version != "" && version != required {
			doubt = fmt.Sprintf("the source of %s is %s, but %s was profiled; go mod download %s@%s fetches it", owner, required, version, owner, version)
		}
		for _, vendor := range r.Vendor {
			list = append(list, candidate{path: filepath.Join(vendor, name), doubt: doubt})
		}
		list = append(list, candidate{path: r.inCache(owner, required, strings.TrimPrefix(name, owner)), doubt: doubt})
	}
	return list
}

func (r *Roots) inCache(modulePath, version, rest string) string {
	escapedPath, pathErr := module.EscapePath(modulePath)
	escapedVersion, versionErr := module.EscapeVersion(version)
	if pathErr != nil || versionErr != nil {
		return ""
	}
	return filepath.Join(r.ModCache, escapedPath+"@"+escapedVersion, rest)
}

// splitModuleVersion takes apart a path in any machine's module cache, or one that -trimpath wrote.
func splitModuleVersion(file string) (modulePath, version, rest string) {
	at := strings.LastIndex(file, "@v")
	if at < 0 {
		return "", "", ""
	}
	version, rest, _ = strings.Cut(file[at+1:], "/")
	if unescaped, err := module.UnescapeVersion(version); err == nil {
		version = unescaped
	}
	head := file[:at]
	if _, inCache, ok := strings.Cut(head, "/pkg/mod/"); ok {
		head = inCache
	}
	// A cache can be anywhere, so the module's path starts where it first becomes valid.
	for tail, more := head, true; more; _, tail, more = strings.Cut(tail, "/") {
		if unescaped, err := module.UnescapePath(tail); err == nil {
			return unescaped, version, rest
		}
		if module.CheckPath(tail) == nil {
			return tail, version, rest
		}
	}
	return "", "", ""
}

// IsDependency reports whether a path lies in a module cache or a vendor folder.
func IsDependency(file string) bool {
	file = slashed(file)
	_, version, _ := splitModuleVersion(file)
	return version != "" || strings.Contains(file, "/vendor/") || strings.HasPrefix(file, "vendor/")
}
