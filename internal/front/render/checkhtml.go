package render

import (
	"io"
	"strings"

	"github.com/hone/hone/internal/app/check"
)

const coverageStyle = `:root{color-scheme:light dark}body{font:15px/1.5 system-ui,sans-serif;margin:2em auto;max-width:72em;padding:0 1em}
pre,.source{font:13px/1.5 ui-monospace,monospace;overflow-x:auto}.source div{white-space:pre;tab-size:4;border-left:4px solid transparent}
.source a{display:inline-block;width:4em;margin-right:1em;text-align:right;color:GrayText;text-decoration:none;user-select:none}
.source .reached{background:#2a92;border-color:#2a9}.source .missed{background:#e442;border-color:#e44;border-left-style:dotted}
.source .hot{background:#e445;font-weight:bold}.source :target{outline:2px solid Highlight}mark{margin-left:2em;padding:0 .5em;font-weight:normal}
summary{cursor:pointer;padding:.3em 0}summary b{display:inline-block;width:4.5em}`

// CheckHTML writes a check and the source of each file, with the lines that tests reach, as one page.
func CheckHTML(w io.Writer, r *check.Report) error {
	var text strings.Builder
	p := &Printer{Out: &text, Width: 100}
	p.Check(r)
	for _, warning := range r.Warnings {
		p.Warn(warning)
	}
	var m markup
	m.add(`<!DOCTYPE html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>%s</title>`, checkVerdict(r))
	m.WriteString("<style>" + coverageStyle + "</style>\n")
	m.add("<h1>%s</h1>\n<pre>", checkVerdict(r))
	for line := range strings.Lines(text.String()) {
		m.add("%s\n", strings.TrimSuffix(line, "\n"))
	}
	m.add("</pre>\n<h2>Coverage</h2><p>A solid green edge marks a line that a test reaches, and a dotted red one a line that none does.</p>\n")
	const fewFiles = 3
	for i, file := range r.Files {
		hot, open := map[int]string{}, ""
		for _, line := range r.HotUntested {
			if line.File == file.File {
				hot[line.Line] = hotText(line)
			}
		}
		if len(hot) > 0 || len(r.Files) <= fewFiles {
			open = " open"
		}
		m.add(`<details%s><summary><b>%.1f%%</b>%s</summary><div class="source">`, open, 100*file.Coverage, file.File)
		for n, line := range file.Lines {
			class := ""
			switch {
			case hot[n+1] != "":
				class = "missed hot"
			case line.Reached:
				class = "reached"
			case line.Counted:
				class = "missed"
			}
			m.add(`<div id="f%d-%d" class="%s"><a href="#f%[1]d-%[2]d">%[2]d</a>%[4]s`, i, n+1, class, line.Text)
			if hot[n+1] != "" {
				m.add("<mark>hot and untested: %s</mark>", hot[n+1])
			}
			m.add("</div>\n")
		}
		m.add("</div></details>\n")
	}
	_, err := m.WriteTo(w)
	return err
}
