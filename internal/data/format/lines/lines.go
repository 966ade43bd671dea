// Package lines is what the readers of text formats share: decoding, and counting what they skip.
package lines

import (
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hone/hone/internal/model/profile"
)

// Line is a line that is not blank, without the space at its end.
type Line struct {
	Number int
	Text   string
}

// Read decodes UTF-8, or the UTF-16 that a byte order mark announces.
func Read(r io.Reader) ([]Line, error) {
	var all strings.Builder
	if _, err := io.Copy(&all, transform.NewReader(r, unicode.BOMOverride(transform.Nop))); err != nil {
		return nil, err
	}
	var lines []Line
	number := 0
	for text := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(all.String())) {
		number++
		if text = strings.TrimRight(text, " \t\r\n"); text != "" {
			lines = append(lines, Line{number, text})
		}
	}
	return lines, nil
}

// Errorf returns an error that shows the line.
func (l Line) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d, %.60q: %s", l.Number, l.Text, fmt.Sprintf(format, args...))
}

// CheckDepth refuses a stack that has grown past the limit on this line.
func (l Line) CheckDepth(frames int) error {
	if frames > profile.MaxStackDepth {
		return l.Errorf("a stack has more than %d frames", profile.MaxStackDepth)
	}
	return nil
}

// Skipped counts the lines that a reader had no use for.
type Skipped struct {
	count int
	first Line
}

// Add counts a line.
func (s *Skipped) Add(line Line) {
	if s.count++; s.count == 1 {
		s.first = line
	}
}

// Warn adds the count to the profile's warnings, and returns the profile.
func (s *Skipped) Warn(p *profile.Profile, format string) *profile.Profile {
	switch {
	case s.count == 1:
		p.Warnings = append(p.Warnings, fmt.Sprintf("skipped 1 line that is not %s: line %d, %.40q", format, s.first.Number, s.first.Text))
	case s.count > 1:
		p.Warnings = append(p.Warnings, fmt.Sprintf("skipped %d lines that are not %s; the first is line %d, %.40q", s.count, format, s.first.Number, s.first.Text))
	}
	return p
}

// CutLast splits text at the last of any of the separators. With none, all of it is before.
func CutLast(text, separators string) (before, after string) {
	i := strings.LastIndexAny(text, separators)
	if i < 0 {
		return text, ""
	}
	return text[:i], text[i+1:]
}
