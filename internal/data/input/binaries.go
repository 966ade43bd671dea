package input

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hone/hone/internal/data/objfile"
)

// Binaries opens the binaries of stored runs, or else the one that the profile names. A profile
// is untrusted, so that must lie where source may be read from.
func (l *Loader) Binaries(loaded *Loaded) ([]*objfile.Binary, error) {
	var paths []string
	missing := errors.New("the profile does not name its binary")
	for _, r := range loaded.Runs {
		targets, _ := l.Targets(r)
		for _, target := range targets {
			if target.Variant != l.variantOf(r) {
				continue
			}
			stored := r.Variants[target.Variant].Binaries
			hashes := []string{stored[target.Package]}
			if hashes[0] == "" {
				hashes = slices.Sorted(maps.Values(stored))
			}
			for _, hash := range hashes {
				if file, ok := r.Binary(hash); ok && !slices.Contains(paths, file) {
					paths = append(paths, file)
				}
			}
		}
		missing = fmt.Errorf("%s has no stored binary, or a damaged one", r.Ref())
	}
	if mappings := loaded.Profile.Mappings; len(paths) == 0 && len(mappings) > 0 && mappings[0].File != "" {
		name := path.Base(strings.ReplaceAll(mappings[0].File, `\`, "/"))
		candidates := []string{mappings[0].File, filepath.Join(l.Dir, name)}
		for _, dir := range l.SourcePath {
			candidates = append(candidates, filepath.Join(dir, name))
		}
		if i := slices.IndexFunc(candidates, func(file string) bool { return loaded.Finder.Roots().Allows(file) && objfile.IsExecutable(file) }); i >= 0 {
			paths = candidates[i : i+1]
		} else if len(loaded.Runs) == 0 {
			missing = fmt.Errorf("the profile's binary, %s, is not in this module", mappings[0].File)
		}
	}
	if len(paths) == 0 {
		return nil, missing
	}
	binaries := make([]*objfile.Binary, len(paths))
	for i, file := range paths {
		var err error
		if binaries[i], err = objfile.Open(file); err != nil {
			return nil, err
		}
	}
	return binaries, nil
}
