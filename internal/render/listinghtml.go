package render

import (
	"cmp"
	"io"
	"math"
	"strings"

	"github.com/hone/hone/internal/view"
)

// ListingHTML writes annotated source as one page. A line opens to show its instructions, if assembly has any.
func ListingHTML(w io.Writer, caption Caption, listing *view.Listing, assembly *view.Assembly, figures Figures) error {
	instructions := map[view.Place][]view.Instruction{}
	for _, function := range assembly.Functions {
		for _, block := range function.Blocks {
			place := view.Place{Name: shortName(block.Name), Line: block.Line}
			instructions[place] = append(instructions[place], block.Instructions...)
		}
	}
	var m markup
	m.add(`<!DOCTYPE html><meta charset="utf-8"><title>%s</title>`, caption.Title)
	m.WriteString("<style>body{font:13px " + pictureFont + ";margin:16px}h1{font-size:16px}h2{font-size:14px;margin:24px 0 0}" +
		"div,summary{white-space:pre;tab-size:4}summary{display:block;cursor:pointer}summary:hover{text-decoration:underline}details div{color:#456;background:#eef2f6}</style>\n")
	m.add("<h1>%s</h1>\n", caption.Title)
	for _, note := range caption.Notes {
		m.add("<p>%s</p>\n", note)
	}
	for _, function := range listing.Functions {
		m.add("<h2>%s</h2><p>%s · flat %s, cum %s (%s)</p>\n", shortName(function.Name), function.File,
			figures(function.Flat), figures(function.Cum), share(function.Cum, listing.Total))
		for _, line := range function.Lines {
			code, tag := instructions[view.Place{Name: shortName(function.Name), Line: line.Line}], "div"
			if len(code) > 0 {
				tag = "summary"
				m.add("<details>")
			}
			m.add(`<%s style="background:%v">%10s %10s %6d  %s</%[1]s>`, tag, heat(colour{255, 255, 255}, 0.5*line.Cum/cmp.Or(math.Abs(function.Cum), 1)),
				figures(line.Flat), figures(line.Cum), line.Line, strings.ReplaceAll(line.Text, "\t", "    "))
			for _, in := range code {
				m.add("<div>%10s %10s %10x  %-44s %s</div>", figures(in.Flat), figures(in.Cum), in.Address, in.Text, in.Note)
			}
			if len(code) > 0 {
				m.add("</details>")
			}
			m.add("\n")
		}
	}
	_, err := m.WriteTo(w)
	return err
}
