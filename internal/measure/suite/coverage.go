package suite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/cover"
)

// Coverage holds the blocks of each file, by its path with slashes.
type Coverage map[string][]cover.ProfileBlock

// ErrOverlay means that coverage was asked of a build that replaces files.
var ErrOverlay = errors.New("go ignores -overlay when it measures coverage")

// Cover runs the tests, and notes what they reach in the suite's packages. It does not
// use the race detector, since the atomic counters that coverage then needs can hide a race.
func (s *Suite) Cover(ctx context.Context) (*Outcome, Coverage, error) {
	if s.Go.HasOverlay() {
		return nil, nil, ErrOverlay
	}
	dir, err := os.MkdirTemp(s.Go.WorkDir, "coverage")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "profile")
	flags := []string{"-run=" + s.Pattern, "-count=1", "-race=false", "-covermode=set", "-coverprofile=" + path}
	if s.Watched != nil {
		flags = append(flags, "-coverpkg="+strings.Join(s.Watched, ","))
	} else if len(s.Graph.Roots) > 1 {
		// One package's tests may be all that reaches another's code.
		flags = append(flags, "-coverpkg="+strings.Join(s.Packages, ","))
	}
	outcome, err := s.run(ctx, s.Packages, flags...)
	if err != nil {
		return nil, nil, err
	}
	profiles, err := cover.ParseProfiles(path)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the coverage that go test wrote: %w", err)
	}
	coverage := Coverage{}
	for _, p := range profiles {
		coverage[filepath.ToSlash(s.Graph.Resolve(p.FileName))] = p.Blocks
	}
	return outcome, coverage, nil
}

// Reaches reports whether a test ran any code on a line. known is false if the line holds no statement that was watched.
func (c Coverage) Reaches(file string, line int) (reached, known bool) {
	for _, block := range c[filepath.ToSlash(file)] {
		if block.StartLine <= line && line <= block.EndLine && block.NumStmt > 0 {
			reached, known = reached || block.Count > 0, true
		}
	}
	return reached, known
}

// Statements counts those that ran, and all of them.
func Statements(blocks []cover.ProfileBlock) (reached, all int) {
	for _, block := range blocks {
		reached, all = reached+block.NumStmt*min(block.Count, 1), all+block.NumStmt
	}
	return reached, all
}
