package fix

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hone/hone/internal/refactor/edit"
	"github.com/hone/hone/internal/sys/source"
	"github.com/hone/hone/internal/sys/toolchain"
)

// patchDir returns the folder that git reads a patch's paths from: the root of the repository.
// Outside one, it is the nearest folder that holds the working folder and all of the user's modules.
func patchDir(dir string, graph *toolchain.Graph) string {
	holdsAll := func(root string) bool {
		return !slices.ContainsFunc(graph.MainModules(), func(m toolchain.Module) bool {
			_, inside := source.Inside(root, m.Dir+"/")
			return !inside
		})
	}
	nearest := ""
	for root := dir; ; root = filepath.Dir(root) {
		if holdsAll(root) {
			if _, err := os.Stat(filepath.Join(root, ".git")); err == nil {
				return root
			}
			nearest = cmp.Or(nearest, root)
		}
		if root == filepath.Dir(root) {
			return cmp.Or(nearest, dir)
		}
	}
}

func relative(dir, path string) string {
	if rest, err := filepath.Rel(dir, filepath.FromSlash(path)); err == nil {
		path = rest
	}
	return filepath.ToSlash(path)
}

// content returns a file as it is with some edits.
func (j *job) content(edited map[string]string, path string) string {
	return cmp.Or(edited[path], j.workspace.Original(path))
}

// diff returns the patch from one set of edited files to a later one.
func (j *job) diff(before, after map[string]string) string {
	var patch strings.Builder
	for _, path := range slices.Sorted(maps.Keys(after)) {
		patch.WriteString(edit.Diff(relative(j.PatchDir, path), j.content(before, path), after[path]))
	}
	return patch.String()
}

// overlay returns files as they are with some edits. Those that only later edits
// change are in it too, so that what the user saves meanwhile is not measured.
func (j *job) overlay(edited, later map[string]string) map[string][]byte {
	files := map[string][]byte{}
	for path := range later {
		files[filepath.FromSlash(path)] = []byte(j.content(edited, path))
	}
	return files
}

// originalLine returns where a line of the edited code was before, or else where the edit that made it begins.
func (j *job) originalLine(edited map[string]string, path string, line int) (original int) {
	for at := line; at > 0; at-- {
		if original = edit.Follow(j.content(edited, path), j.workspace.Original(path), at); original > 0 {
			return original + min(line-at, 1)
		}
	}
	return line
}
