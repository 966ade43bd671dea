package toolchain

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Error is a go command that failed, with what it printed.
type Error struct {
	Command, Output string
	// dir is what the paths in Output are relative to.
	dir string
}

func (e *Error) Error() string { return fmt.Sprintf("go %s failed:\n%s", e.Command, e.Output) }

// Failure makes an error of what go printed. The compiler names the copies that it
// read through the overlay, so those get back the names of the files that they stand for.
func (g *Go) Failure(command, output string) *Error {
	nearby, _ := filepath.Rel(g.Dir, g.WorkDir)
	for original, replacement := range g.overlay {
		name := filepath.Base(replacement)
		if filepath.Dir(replacement) != filepath.Clean(g.WorkDir) || !strings.Contains(output, name) {
			continue
		}
		if inside, err := filepath.Rel(g.Dir, original); err == nil && len(inside) < len(original) {
			original = inside
		}
		spellings := regexp.MustCompile(`(?:` + regexp.QuoteMeta(g.WorkDir) + `|` + regexp.QuoteMeta(nearby) + `|[^\s(]*)[/\\]` + regexp.QuoteMeta(name))
		output = spellings.ReplaceAllLiteralString(output, original)
	}
	return &Error{command, strings.TrimSpace(output), g.Dir}
}

// BuildError is a package that does not build.
type BuildError struct {
	text string
	// Messages are those of the compiler's that have a place.
	Messages []Message
}

// Message is one complaint of the compiler's. File is absolute.
type Message struct {
	File string
	Line int
	Text string
}

func (e *BuildError) Error() string { return e.text }

// DoesNotBuild words a failed build, keeping only the compiler's own messages.
func DoesNotBuild(what string, err error) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		return fmt.Errorf("%s does not build: %w", what, err)
	}
	lines := slices.DeleteFunc(strings.Split(failure.Output, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "FAIL")
	})
	unbuilt := &BuildError{text: fmt.Sprintf("%s does not build:\n  %s", what, strings.Join(lines, "\n  "))}
	// Indented lines go on from the one above.
	for _, match := range regexp.MustCompile(`(?m)^(\S.*?\.\w+):(\d+)(?::\d+)?: (.*(?:\n\t.*)*)`).FindAllStringSubmatch(failure.Output, -1) {
		message := Message{File: match[1], Text: match[3]}
		if message.Line, _ = strconv.Atoi(match[2]); !filepath.IsAbs(message.File) {
			message.File = filepath.Join(failure.dir, message.File)
		}
		unbuilt.Messages = append(unbuilt.Messages, message)
	}
	return unbuilt
}
