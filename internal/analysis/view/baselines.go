package view

import (
	"maps"
	"slices"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/sys/source"
)

// baseLines moves the lines of a base to where they now are. It follows their text where the base's
// own source was stored, and otherwise takes each function to have shifted as a whole.
type baseLines struct {
	sources Sources
	edits   map[Place]*edit
}

// edit is the base's version of a function's file, and what became of its lines.
type edit struct {
	older *source.File
	moves map[int]source.Moved
}

// move returns the line's number in the listed function, which starts at start. A line that was removed keeps its own, negated.
func (b baseLines) move(listed Place, start int, function *profile.Function, line int) int {
	e := b.edits[listed]
	if e == nil {
		e = &edit{older: b.sources.Before(function.File)}
		if newer, err := b.sources.Find(listed.File, listed.Name); err == nil && e.older != nil {
			e.moves = source.Align(e.older, newer)
		}
		b.edits[listed] = e
	}
	switch moved, known := e.moves[line]; {
	case moved.Removed:
		return -line
	case known:
		return moved.Line
	case start > 0 && function.StartLine > 0:
		return line + start - int(function.StartLine)
	}
	return line
}

// withRemoved puts the costly lines that only the base has among the others.
func (e *edit) withRemoved(lines []ListedLine, costs map[int]Cost) []ListedLine {
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(costs))) {
		if key >= 0 || e == nil || !e.moves[-key].Removed {
			continue
		}
		at := slices.IndexFunc(lines, func(l ListedLine) bool { return !l.Removed && l.Line > e.moves[-key].Line })
		if at < 0 {
			at = len(lines)
		}
		lines = slices.Insert(lines, at, ListedLine{Line: -key, Text: e.older.Line(-key), Cost: costs[key], Removed: true})
	}
	return lines
}

// olderSources finds the base's files first, for a function that only the base has.
type olderSources struct{ Sources }

func (s olderSources) Find(file, function string) (*source.File, error) {
	if older := s.Before(file); older != nil {
		return older, nil
	}
	return s.Sources.Find(file, function)
}
