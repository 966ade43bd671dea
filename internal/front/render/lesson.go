package render

import (
	"strings"

	"github.com/hone/hone/internal/model/finding"
)

// Lesson writes a lesson on a kind of finding.
func (p *Printer) Lesson(l finding.Lesson) {
	p.Line("%s", p.bold(l.Kind))
	for paragraph := range strings.SplitSeq(l.Text, "\n\n") {
		p.Line("")
		p.prose("", "", paragraph)
	}
	for _, side := range []struct {
		title styled
		code  string
	}{{p.bad("Before:"), l.Before}, {p.good("After:"), l.After}} {
		p.Line("\n%s\n", side.title)
		p.indented(strings.ReplaceAll(side.code, "\t", "    "))
	}
}

// indented writes text line for line.
func (p *Printer) indented(text string) {
	for line := range strings.Lines(text) {
		p.Line("    %s", strings.TrimRight(line, "\r\n"))
	}
}
