package render

import (
	_ "embed" // for the script
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/hone/hone/internal/layout"
	"github.com/hone/hone/internal/view"
)

//go:embed graph.js
var graphScript string

const (
	graphMargin = 16
	boxPadding  = 6
	lineSpacing = 1.2
	labelSize   = 11
	loopReach   = 22
)

// GraphSVG lays out and draws a call graph, which pans and zooms in a browser.
func GraphSVG(w io.Writer, caption Caption, g *view.Graph, figures Figures) error {
	d := newDrawing(caption, g, figures)
	boxes := make([]layout.Box, len(d.boxes))
	for i, b := range d.boxes {
		boxes[i].Width, boxes[i].Height = b.size()
	}
	var edges []layout.Edge
	var routed, loops []arrow
	for _, a := range d.arrows {
		label := layout.Box{Width: textWidth(a.label, labelSize) + 4, Height: labelSize + 3}
		if a.from == a.to {
			boxes[a.from].Aside = loopReach + label.Width
			loops = append(loops, a)
			continue
		}
		weight := 1 + 30*math.Sqrt(a.share)
		if a.onHotPath {
			weight += 40
		}
		edges, routed = append(edges, layout.Edge{From: a.from, To: a.to, Weight: weight, Label: label}), append(routed, a)
	}
	width, height, err := layout.Arrange(boxes, edges)
	if err != nil {
		return fmt.Errorf("%w, with %d nodes and %d edges; show fewer, or write DOT for Graphviz", err, len(boxes), len(edges))
	}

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
	for i := len(routed) - 1; i >= 0; i-- {
		m.arrow(routed[i], edges[i].Route)
	}
	for i, a := range routed {
		m.arrowLabel(a, edges[i].Label.Centre)
	}
	for _, a := range loops {
		m.loop(a, boxes[a.from])
	}
	for i, b := range d.boxes {
		m.box(i, b, boxes[i])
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

func (b box) size() (width, height float64) {
	for _, line := range b.lines {
		width, height = max(width, textWidth(line.text, line.size)), height+line.size*lineSpacing
	}
	return width + 2*boxPadding, height + 2*boxPadding
}

func (m *markup) box(index int, b box, room layout.Box) {
	width, height := room.Width, room.Height
	left, y := room.Centre.X-room.Width/2, room.Centre.Y-height/2
	class, pen := "node", 1.0
	if b.onHotPath {
		class, pen = "node hot", 3.5
	}
	m.add(`<g class="%s" data-node="%d"><title>%s</title><rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="5" fill="%v" stroke="%v" stroke-width="%.1f"/>`,
		class, index, b.tooltip, left, y, width, height, b.fill, b.border, pen)
	y += boxPadding
	for _, line := range b.lines {
		weight := "normal"
		if line.bold {
			weight = "bold"
		}
		m.add(`<text x="%.1f" y="%.1f" font-size="%.1f" font-weight="%s">%s</text>`, left+width/2, y+line.size*0.95, line.size, weight, line.text)
		y += line.size * lineSpacing
	}
	m.add("</g>\n")
}

// arrow draws a smooth line through a route. Each stretch leaves and arrives upright.
func (m *markup) arrow(a arrow, route []layout.Point) {
	tip := route[len(route)-1]
	direction, head := math.Copysign(1, tip.Y-route[0].Y), 6+a.thickness()
	var path strings.Builder
	fmt.Fprintf(&path, "M%.1f %.1f", route[0].X, route[0].Y)
	from := route[0]
	for _, to := range route[1:] {
		// The line stops where the head starts.
		to.Y = direction * min(direction*to.Y, direction*tip.Y-head+1)
		if middle := (from.Y + to.Y) / 2; math.Abs(to.X-from.X) >= 0.1 {
			fmt.Fprintf(&path, "C%.1f %.1f %.1f %.1f %.1f %.1f", from.X, middle, to.X, middle, to.X, to.Y)
		} else if to.Y != from.Y {
			fmt.Fprintf(&path, "V%.1f", to.Y)
		}
		from = to
	}
	m.line(a, path.String(), fmt.Sprintf("M%.1f %.1fl%.1f %.1fh%.1fz", tip.X, tip.Y, -head/2, -direction*head, head))
}

func (m *markup) loop(a arrow, room layout.Box) {
	x, y := room.Centre.X+room.Width/2, room.Centre.Y
	m.line(a, fmt.Sprintf("M%.1f %.1fh6c%d 0 %[3]d 20 2 20", x, y-10, loopReach-6), fmt.Sprintf("M%.1f %.1fl9 -6v12z", x, y+10))
	m.arrowLabel(a, layout.Point{X: x + (room.Aside+loopReach)/2, Y: y})
}

func (m *markup) line(a arrow, path, head string) {
	dashes := "none"
	if a.indirect {
		dashes = fmt.Sprintf("%.1f %.1f", 1+a.thickness()/2, 2+a.thickness()/2)
	}
	m.add(`<g class="edge" data-from="%d" data-to="%d"><title>%s</title><path d="%s" fill="none" stroke="%v" stroke-width="%.1f" stroke-dasharray="%s"/><path d="%s" fill="%[5]v"/></g>`+"\n",
		a.from, a.to, a.tooltip, path, a.colour, a.thickness(), dashes, head)
}

func (m *markup) arrowLabel(a arrow, centre layout.Point) {
	m.add(`<text class="label" data-from="%d" data-to="%d" x="%.1f" y="%.1f">%s</text>`+"\n", a.from, a.to, centre.X, centre.Y+4, a.label)
}
