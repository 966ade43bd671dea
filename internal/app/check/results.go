package check

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/app/behaviour"
	"github.com/hone/hone/internal/app/experiment"
	"github.com/hone/hone/internal/model/units"
)

func (c *checker) compareResults(ctx context.Context) error {
	if c.Former == nil || len(c.Unbuilt) > 0 {
		return nil
	}
	old, err := experiment.AtRevision(c.Suite.Go, c.Former, false)
	if err != nil {
		return err
	}
	c.Results, err = behaviour.Compare(ctx, behaviour.Options{Old: old, Tests: c.Suite, Bench: c.Bench, Seed: c.Seed, Each: 3 * time.Second, Progress: c.Progress})
	if err != nil {
		return fmt.Errorf("cannot compare results: %w", err)
	}
	if unfollowed := c.otherChanges(); len(unfollowed) > 0 {
		c.warn("Results were compared only for changes to the Go code of this module. %s changed too, and what depends on that alone was not compared.", units.List(unfollowed, "and"))
	}
	return nil
}

// otherChanges returns the first few changed files that may go into the build, and are not Go of the user's modules.
func (c *checker) otherChanges() (names []string) {
	const most = 3
	embedding := map[string]bool{}
	for _, file := range c.Suite.Graph.EditableFiles() {
		if content, _ := c.Suite.Go.ReadFile(file); strings.Contains(string(content), "//go:embed") && !strings.HasSuffix(file, "_test.go") {
			embedding[filepath.Dir(filepath.FromSlash(file))] = true
		}
	}
	for _, file := range slices.Sorted(maps.Keys(c.Former.Files)) {
		isBuilt := slices.Contains([]string{".mod", ".work", ".s", ".c", ".h", ".syso"}, filepath.Ext(file))
		if p := c.Suite.Graph.PackageOf(filepath.ToSlash(file)); p != nil && !p.IsEditable() {
			isBuilt = true
		}
		for dir := filepath.Dir(file); dir != filepath.Dir(dir) && filepath.Ext(file) != ".go"; dir = filepath.Dir(dir) {
			isBuilt = isBuilt || embedding[dir]
		}
		if isBuilt && len(names) < most {
			names = append(names, c.shorten(filepath.ToSlash(file)))
		}
	}
	return names
}
