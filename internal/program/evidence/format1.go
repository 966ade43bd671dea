package evidence

import (
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"

	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/sys/source"
)

// migrate makes the listing of a run of format 1, which has the files that its profiles name, and no declarations.
// Those come from the Go at hand, and from the run's module if that is still in its place.
func (s *Stored) migrate() {
	v, units := s.variant, s.storedUnits()
	home, patterns := os.TempDir(), map[string]bool{}
	if len(v.Modules) > 0 && !s.run.Imported && source.ModuleRoot(v.Modules[0].Dir) != "" {
		home = v.Modules[0].Dir
	}
	for _, u := range units {
		for imported := range u.Imports {
			patterns[imported] = u.Own && symbol.IsStandard(imported) && module.CheckImportPath(imported) == nil || patterns[imported]
		}
		if _, err := os.Stat(path.Dir(u.Files[0])); err == nil && u.Own && home != os.TempDir() {
			patterns[path.Dir(u.Files[0])] = true
		}
	}
	maps.DeleteFunc(patterns, func(_ string, isWanted bool) bool { return !isWanted })
	workDir, _ := os.MkdirTemp("", "hone")
	defer os.RemoveAll(workDir)
	if build := buildOf(s.ctx, home, workDir, home != os.TempDir(), slices.Sorted(maps.Keys(patterns))); build != nil {
		s.listing.Units = build.Listing().Units
		vars := build.compiler.Go.Vars
		former := renamed(s.listing, strings.NewReplacer(filepath.ToSlash(vars["GOROOT"])+"/", v.GoRoot+"/", filepath.ToSlash(vars["GOMODCACHE"])+"/", v.ModCache+"/").Replace)
		s.standIn = func(file string) []byte {
			content, _ := os.ReadFile(former[file])
			return content
		}
	}
	for _, listed := range s.listing.Units {
		listed.Own = s.owns(listed.Files[0])
	}
	for _, u := range units {
		// Its test variant, if the package has one, comes later and has more files.
		var known *program.Unit
		for _, listed := range s.listing.Units {
			if listed.Name == u.Name && path.Dir(listed.Files[0]) == path.Dir(u.Files[0]) && (known == nil || len(listed.Files) > len(known.Files)) {
				known = listed
			}
		}
		if known == nil {
			s.listing.Units = append(s.listing.Units, u)
		} else if u.Own {
			known.Files = slices.Compact(slices.Sorted(slices.Values(append(known.Files, u.Files...))))
		}
	}
}

func (s *Stored) owns(file string) bool {
	return slices.ContainsFunc(s.run.Targets, func(t run.Target) bool { return Owns(&t, s.variant, file) })
}

// Owns reports whether a file is in a target's package, or in one of the user's modules.
func Owns(t *run.Target, v *run.Variant, file string) bool {
	if t.Dir != "" && path.Dir(file) == t.Dir {
		return true
	}
	for _, foreign := range []string{v.GoRoot, v.ModCache} {
		if _, inside := source.Inside(foreign, file); inside {
			return false
		}
	}
	return slices.ContainsFunc(v.Modules, func(m run.Module) bool {
		rest, inside := source.Inside(m.Dir, file)
		return inside && !strings.HasPrefix(rest, "vendor/")
	})
}

// storedUnits makes packages of the stored files, by their folders and package clauses.
func (s *Stored) storedUnits() (units []*program.Unit) {
	v, byID := s.variant, map[string]*program.Unit{}
	for _, file := range slices.Sorted(maps.Keys(v.Sources)) {
		content, _ := s.run.Object(v.Sources[file])
		syntax, err := parser.ParseFile(token.NewFileSet(), file, append([]byte{}, content...), parser.ImportsOnly)
		if err != nil {
			continue
		}
		// A folder in the module cache has its version after an @.
		id := regexp.MustCompile(`@[^/]*`).ReplaceAllString(path.Dir(source.Shorten(file, "", v.GoRoot, v.ModCache)), "")
		for _, m := range v.Modules {
			if rest, inside := source.Inside(m.Dir, file); inside {
				id = path.Join(m.Path, path.Dir(rest))
			}
		}
		if strings.HasSuffix(syntax.Name.Name, "_test") {
			id += "_test"
		}
		if byID[id] == nil {
			byID[id] = &program.Unit{ID: id, Path: id, Name: syntax.Name.Name, Own: s.owns(file), Imports: map[string]string{}}
			units = append(units, byID[id])
		}
		byID[id].Files = append(byID[id].Files, file)
		for _, spec := range syntax.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			byID[id].Imports[imported] = imported
		}
	}
	return units
}
