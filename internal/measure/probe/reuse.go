package probe

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/sys/toolchain"
)

// choice is where a set had its probes.
type choice struct {
	Functions, Lines []program.Place
	// Source is a hash of those functions.
	Source string
}

func hashOf(functions []program.Func) string {
	var source []byte
	for _, fn := range functions {
		source = append(source, fn.Text()...)
	}
	return store.Hash(source)
}

// Settle takes the choice that was last made for some subject, if that has all that a finding could need, and otherwise notes this one.
// Samples make the fringe of each choice differ, and any difference has whole packages compiled again.
func (s *Set) Settle(subject string) {
	dir, err := toolchain.CacheDir()
	if err != nil {
		return
	}
	file := filepath.Join(dir, "probes", store.Hash([]byte(subject)))
	var last choice
	if content, err := os.ReadFile(file); err == nil && json.Unmarshal(content, &last) == nil && s.adopt(last) {
		return
	}
	this := choice{Lines: slices.Collect(maps.Keys(s.hotLines)), Source: hashOf(s.chosen)}
	for _, fn := range s.chosen {
		this.Functions = append(this.Functions, program.Place{File: fn.File().Name, Line: fn.FirstLine()})
	}
	// Without it, the next run only compiles once more.
	if content, err := json.Marshal(this); err == nil && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		_ = os.WriteFile(file, content, 0o600)
	}
}

func (s *Set) adopt(last choice) bool {
	var functions []program.Func
	for _, at := range last.Functions {
		if !s.model.Owns(at.File) {
			return false
		}
		functions = append(functions, outermost(s.model.File(at.File).FuncOn(at.Line)))
	}
	if hashOf(functions) != last.Source || slices.ContainsFunc(s.needed, func(fn program.Func) bool { return !slices.Contains(functions, fn) }) ||
		slices.ContainsFunc(s.neededLines, func(line program.Place) bool { return !slices.Contains(last.Lines, line) }) {
		return false
	}
	s.chosen = functions
	clear(s.hotLines)
	for _, line := range last.Lines {
		s.hotLines[line] = true
	}
	return true
}
