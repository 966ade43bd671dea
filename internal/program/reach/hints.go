package reach

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// hints are what a file ties together without naming it in Go.
type hints struct {
	// names are those in assembly, in go:linkname, and exported to C.
	names []string
	// embeds are the patterns of go:embed.
	embeds []string
	// runsTests is set if it seems to start the test binary again.
	runsTests bool
}

func hintsOf(file string, content []byte) (h hints) {
	isGo := strings.HasSuffix(file, ".go")
	for line := range bytes.Lines(content) {
		if line = bytes.TrimSpace(line); !bytes.HasPrefix(line, []byte("//")) {
			h.runsTests = h.runsTests || bytes.Contains(line, []byte("-test.run")) || bytes.Contains(line, []byte("-test.bench"))
		}
		if patterns, ok := bytes.CutPrefix(line, []byte("//go:embed")); ok && bytes.ContainsAny(patterns, "\"`") {
			h.embeds = append(h.embeds, "*")
		} else if ok {
			h.embeds = append(h.embeds, strings.Fields(string(patterns))...)
		} else if bytes.HasPrefix(line, []byte("//go:linkname")) || bytes.HasPrefix(line, []byte("//export")) || !isGo && bytes.ContainsRune(line, '·') {
			h.names = append(h.names, strings.FieldsFunc(string(line), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })...)
		}
	}
	return h
}

// readHints returns the names that may be used from outside Go's rules of scope, in any package.
func (c *Change) readHints(b *binary) (map[string]bool, error) {
	names := map[string]bool{}
	for _, p := range b.order {
		if p.Standard && p.DepOnly {
			continue
		}
		for _, file := range append(p.Files(), p.AssemblyFiles()...) {
			h, known := c.hints[file]
			if !known {
				content, err := b.Go.ReadFile(file)
				if err != nil {
					return nil, err
				}
				h = hintsOf(file, content)
				c.hints[file] = h
			}
			// That is the runtime's list of all types.
			if slices.Contains(h.names, "typelinks") {
				return nil, fmt.Errorf("%s can find types by their names", p.Path())
			}
			if h.runsTests {
				return nil, fmt.Errorf("%s may run other tests in a child process", c.shorten(file))
			}
			if i := slices.IndexFunc(c.files, func(changed string) bool { return h.mayEmbed(p.Dir, changed) }); i >= 0 {
				return nil, fmt.Errorf("%s has changed, and may be embedded", c.shorten(c.files[i]))
			}
			for _, name := range h.names {
				names[name] = true
			}
		}
	}
	return names, nil
}

// mayEmbed reports whether a pattern of a package in dir matches a file, or a folder above it.
func (h hints) mayEmbed(dir, file string) bool {
	return slices.ContainsFunc(h.embeds, func(pattern string) bool {
		name, err := filepath.Rel(dir, file)
		if err != nil || !filepath.IsLocal(name) {
			return false
		}
		for name = filepath.ToSlash(name); name != "."; name = path.Dir(name) {
			if matches, err := path.Match(strings.TrimPrefix(pattern, "all:"), name); matches || err != nil {
				return true
			}
		}
		return false
	})
}
