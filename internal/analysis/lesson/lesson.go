// Package lesson holds a short lesson on each kind of finding.
package lesson

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/hone/hone/internal/model/units"
)

//go:embed kinds/*.txt
var files embed.FS

// Lesson says why a kind of cost arises, and shows the same code with and without it.
type Lesson struct {
	Kind   string `json:"kind"`
	Text   string `json:"text"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Kinds lists the kinds of finding.
func Kinds() (kinds []string) {
	entries, _ := files.ReadDir("kinds")
	for _, entry := range entries {
		kinds = append(kinds, strings.TrimSuffix(entry.Name(), ".txt"))
	}
	return kinds
}

// On returns the lesson on a kind.
func On(kind string) (Lesson, error) {
	if !slices.Contains(Kinds(), kind) {
		return Lesson{}, fmt.Errorf("there is no kind of finding called %q; choose one of %s", kind, units.List(Kinds(), "or"))
	}
	content, err := files.ReadFile("kinds/" + kind + ".txt")
	if err != nil {
		return Lesson{}, err
	}
	parts := txtar.Parse(content)
	return Lesson{kind, strings.TrimSpace(string(parts.Comment)), string(parts.Files[0].Data), string(parts.Files[1].Data)}, nil
}
