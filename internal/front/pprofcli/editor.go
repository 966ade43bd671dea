package pprofcli

import (
	"cmp"
	"errors"
	"flag"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/symbol"
)

// editedLines reads from a terminal, with history and completion. The terminal is raw
// only while a line is typed, so that Ctrl-C still ends a long report.
func (s *workbench) editedLines() func() (string, error) {
	fd := int(s.Stdin.(*os.File).Fd())
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{s.Stdin, s.Stdout}, prompt)
	editor.AutoCompleteCallback = func(line string, cursor int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		completed, choices := s.complete(line[:cursor])
		if completed == line[:cursor] && len(choices) > 1 {
			const mostListed = 20
			if len(choices) > mostListed {
				choices = append(choices[:mostListed], "…")
			}
			_, _ = io.WriteString(editor, strings.Join(choices, "\n")+"\n")
		}
		return completed + line[cursor:], len(completed), true
	}
	return func() (string, error) {
		state, err := term.MakeRaw(fd)
		if err != nil {
			return "", err
		}
		if width, height, err := term.GetSize(fd); err == nil && width > 0 {
			_ = editor.SetSize(width, height)
		}
		line, err := editor.ReadLine()
		if errors.Is(err, io.EOF) {
			_, _ = io.WriteString(s.Stdout, "\r\n")
		}
		return line, cmp.Or(term.Restore(fd, state), err)
	}
}

// complete extends the last word of a line as far as its choices agree.
func (s *workbench) complete(line string) (completed string, choices []string) {
	start := strings.LastIndexAny(line, " =|") + 1
	if strings.HasPrefix(line[start:], "-") {
		start++
	}
	word := line[start:]
	known := s.vocabulary(line[:start])
	choices = slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !strings.HasPrefix(name, word) })
	if len(choices) == 0 && start > 0 {
		// People remember a function's name sooner than its package.
		choices = slices.DeleteFunc(known, func(name string) bool { return !strings.Contains(name, word) })
	}
	slices.Sort(choices)
	if choices = slices.Compact(choices); len(choices) == 0 {
		return line, nil
	}
	common := choices[0]
	for !strings.HasPrefix(choices[len(choices)-1], common) {
		common = common[:len(common)-1]
	}
	if !strings.Contains(common, word) {
		return line, choices
	}
	return line[:start] + strings.ToValidUTF8(common, ""), choices
}

// vocabulary lists the words that could follow the start of a line.
func (s *workbench) vocabulary(before string) (words []string) {
	p := s.loaded.Profile
	switch before = strings.TrimSpace(before); {
	case before == "" || before == "help":
		words = append(slices.Collect(maps.Keys(commands())), "help", "options", "quit")
		s.variables.VisitAll(func(f *flag.Flag) { words = append(words, f.Name) })
	case strings.HasPrefix(before, "sample_index"):
		for _, metric := range p.Metrics {
			words = append(words, render.Clean(metric.Name))
		}
	default:
		for _, function := range p.Functions {
			// What follows a space or type arguments would not be one word.
			name, _, _ := strings.Cut(strings.ReplaceAll(symbol.Short(function.Name), "[...]", " "), " ")
			words = append(words, render.Clean(name))
		}
	}
	return words
}
