// Package render writes reports and views as text, JSON and CSV. It does no arithmetic beyond shares.
package render

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Printer writes text for a terminal or a file. Every string that it is given as an
// argument is cleaned first, since names in a profile are untrusted.
type Printer struct {
	Out   io.Writer
	Color bool
	// Width is where prose wraps.
	Width int
}

// styled is text that has already been cleaned, and may hold colour codes.
type styled string

func (p *Printer) paint(code, text string) styled {
	if !p.Color || text == "" {
		return styled(Clean(text))
	}
	return styled("\x1b[" + code + "m" + Clean(text) + "\x1b[0m")
}

func (p *Printer) bold(text string) styled    { return p.paint("1", text) }
func (p *Printer) dim(text string) styled     { return p.paint("2", text) }
func (p *Printer) bad(text string) styled     { return p.paint("31", text) }
func (p *Printer) good(text string) styled    { return p.paint("32", text) }
func (p *Printer) caution(text string) styled { return p.paint("33", text) }
func (p *Printer) place(text string) styled   { return p.paint("36", text) }

// Line writes one line. A failed write surfaces when the caller flushes.
func (p *Printer) Line(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = Clean(text)
		}
	}
	_, _ = io.WriteString(p.Out, strings.TrimRight(fmt.Sprintf(format, args...), " ")+"\n")
}

// prose writes a wrapped paragraph after an indent and an optional label.
func (p *Printer) prose(indent string, label styled, text string) {
	line, used := styled(indent)+label, len(indent)+width(label)
	for i, word := range unbreakable().FindAllString(Clean(text), -1) {
		length := utf8.RuneCountInString(word)
		switch {
		case i > 0 && used+1+length > p.Width:
			p.Line("%s", line)
			line, used = styled(indent), len(indent)
		case i > 0:
			line, used = line+" ", used+1
		}
		line, used = line+styled(word), used+length
	}
	p.Line("%s", line)
}

// unbreakable matches a word. A string literal is one with its spaces, so that suggested code can be pasted.
var unbreakable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:"(?:\\.|[^"\\]){0,60}"|` + "`[^`]{0,60}`" + `|[^ ])+`)
})

// Warn writes a warning.
func (p *Printer) Warn(text string) { p.prose("", p.caution("warning: "), text) }

// Error writes an error, which may have several lines.
func (p *Printer) Error(err error) {
	label := p.bad("hone: ")
	for line := range strings.SplitSeq(err.Error(), "\n") {
		p.Line("%s%s", label, line)
		label = ""
	}
}

// Clean writes out the characters that could move the cursor or reorder text. Tabs stay.
func Clean(text string) string {
	unsafe := func(r rune) bool {
		return r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == utf8.RuneError
	}
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var cleaned strings.Builder
	for _, r := range text {
		if unsafe(r) {
			cleaned.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			cleaned.WriteRune(r)
		}
	}
	return cleaned.String()
}

// width counts the characters that show.
func width(text styled) (n int) {
	inCode := false
	for _, r := range text {
		switch {
		case r == '\x1b':
			inCode = true
		case inCode:
			inCode = r != 'm'
		default:
			n++
		}
	}
	return n
}

func spaces(n int) styled { return styled(strings.Repeat(" ", max(n, 0))) }

// table writes rows in columns. align has an "l" or an "r" for each.
func (p *Printer) table(indent, align string, rows [][]styled) {
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range rows {
		line := styled(indent)
		for i, cell := range row {
			if padding := spaces(widths[i] - width(cell)); align[i] == 'r' {
				line += padding + cell + "  "
			} else {
				line += cell + padding + "  "
			}
		}
		p.Line("%s", line)
	}
}

func plain(text string) styled { return styled(Clean(text)) }

// cells styles each text alike.
func cells(style func(string) styled, texts ...string) []styled {
	row := make([]styled, len(texts))
	for i, text := range texts {
		row[i] = style(text)
	}
	return row
}

// JSON writes a value as indented JSON.
func JSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
