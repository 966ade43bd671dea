package render

import (
	_ "embed" // for the script
	"io"
	"slices"

	"github.com/hone/hone/internal/analysis/view"
)

//go:embed graph.js
var graphScript string

const graphMargin = 16

// GraphSVG lays out and draws a call graph, which pans and zooms in a browser.
func GraphSVG(w io.Writer, caption Caption, g *view.Graph, figures Figures) error {
	d := newDrawing(caption, g, figures)
	scene, err := d.arrange()
	if err != nil {
		return err
	}
	width, height := scene.Width, scene.Height

	key := "Larger text: more flat cost. Redder: more cum. Thick border: the hot path. Dotted: through nodes left out."
	if g.BaseTotal != nil || slices.ContainsFunc(g.Nodes, func(node view.Node) bool { return node.Cum < 0 }) {
		key = "Red: more than the base. Blue: less. Thick border: the path of greatest change. Dotted: through nodes left out."
	}
	notes := append(d.Notes, key)
	top := 34 + 16*float64(len(notes))
	pageWidth := max(width, textWidth(d.Title, 16))
	for _, note := range notes {
		pageWidth = max(pageWidth, textWidth(note, 12))
	}
	pageWidth += 2 * graphMargin
	pageHeight := top + height + 2*graphMargin

	var m markup
	m.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" font-family="%[3]s">`+"\n", pageWidth, pageHeight, pictureFont)
	m.add("<title>%s</title>\n", d.Title)
	m.WriteString(`<style>text{fill:#1c1e21;white-space:pre}.note{font-size:12px;fill:#555}#graph text{text-anchor:middle}` +
		`.label{font-size:11px;paint-order:stroke;stroke:#fff;stroke-width:4px;stroke-linejoin:round}.faded{opacity:.15}</style>` + "\n")
	m.add(`<rect width="100%%" height="100%%" fill="#fff"/><g id="graph" data-width="%.0f" data-height="%.0f" data-top="%.0f" transform="translate(%.0f %.0f)">`+"\n",
		width, height, top, (pageWidth-width)/2, top+graphMargin)
	for _, a := range slices.Backward(scene.Arrows) {
		m.arrow(a)
	}
	for _, a := range scene.Arrows {
		m.add(`<text class="label" data-from="%d" data-to="%d" x="%.1f" y="%.1f">%s</text>`+"\n", a.From, a.To, a.LabelX, a.LabelY, a.Label)
	}
	for i, b := range scene.Boxes {
		m.box(i, b)
	}
	m.add(`</g><g id="caption"><rect width="100%%" height="%.0f" fill="#fff" opacity=".94"/><text x="%d" y="22" font-size="16" font-weight="bold">%s</text>`, top, graphMargin, d.Title)
	for i, note := range notes {
		m.add(`<text x="%d" y="%d" class="note">%s</text>`, graphMargin, 40+16*i, note)
	}
	m.add("</g>\n")
	m.script(graphScript)
	m.add("</svg>\n")
	_, err = m.WriteTo(w)
	return err
}

func (m *markup) box(index int, b SceneBox) {
	class, pen := "node", 1.0
	if b.Hot {
		class, pen = "node hot", 3.5
	}
	m.add(`<g class="%s" data-node="%d"><title>%s</title><rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="5" fill="%v" stroke="%v" stroke-width="%.1f"/>`,
		class, index, b.Tooltip, b.X, b.Y, b.Width, b.Height, boxFill(b.Heat), lineColour(b.Heat), pen)
	for _, line := range b.Lines {
		weight := "normal"
		if line.Bold {
			weight = "bold"
		}
		m.add(`<text x="%.1f" y="%.1f" font-size="%.1f" font-weight="%s">%s</text>`, b.X+b.Width/2, line.Y, line.Size, weight, line.Text)
	}
	m.add("</g>\n")
}

func (m *markup) arrow(a SceneArrow) {
	m.add(`<g class="edge" data-from="%d" data-to="%d"><title>%s</title><path d="%s" fill="none" stroke="%v" stroke-width="%.1f" stroke-dasharray="%s"/><path d="%s" fill="%[5]v"/></g>`+"\n",
		a.From, a.To, a.Tooltip, a.Path, lineColour(a.Heat), a.Thickness, a.Dashes, a.Head)
}
