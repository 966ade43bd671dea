package render

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/model/units"
)

// drawing is how a call graph looks, whether hone or Graphviz lays it out.
type drawing struct {
	Caption
	boxes  []box
	arrows []arrow
}

type box struct {
	lines     []boxLine
	tooltip   string
	heat      float64
	onHotPath bool
}

type boxLine struct {
	text string
	size float64
	bold bool
}

type arrow struct {
	from, to       int
	label, tooltip string
	// share is of the whole picture's cost, from 0 to 1.
	share               float64
	heat                float64
	indirect, onHotPath bool
}

func (a arrow) thickness() float64 { return 1 + 7*math.Sqrt(a.share)*math.Sqrt(math.Sqrt(a.share)) }

// A heat is from -1, for the greatest saving, to 1, for the greatest cost.
func boxFill(strength float64) colour    { return heat(paper, 0.55*strength) }
func lineColour(strength float64) colour { return heat(slate, 1.5*strength) }

func newDrawing(caption Caption, g *view.Graph, figures Figures) *drawing {
	figure := func(a view.Amount) string { return figures.amount(a, g.Total) }
	d := &drawing{Caption: caption}
	d.Notes = append(slices.Clip(d.Notes), trimmingNote(g))
	// Scales come from the nodes shown, so that a focused graph or a small change is as plain as any.
	mostFlat, mostCum := math.SmallestNonzeroFloat64, math.SmallestNonzeroFloat64
	for _, node := range g.Nodes {
		mostFlat, mostCum = max(mostFlat, math.Abs(node.Self().Change())), max(mostCum, math.Abs(node.Whole().Change()))
	}
	strength := func(a view.Amount) float64 {
		return math.Copysign(math.Pow(math.Abs(a.Change())/mostCum, 0.7), a.Change())
	}
	hot := g.HotPath()
	for i, node := range g.Nodes {
		step := slices.Index(hot, i)
		d.boxes = append(d.boxes, box{
			lines:   boxLines(node, figure, 13+11*math.Sqrt(math.Abs(node.Self().Change())/mostFlat)),
			tooltip: fmt.Sprintf("%s: flat %s, cum %s", placeName(node.Place), figure(node.Self()), figure(node.Whole())),
			heat:    strength(node.Whole()), onHotPath: step >= 0,
		})
		for _, call := range node.Callees {
			if call.Node == view.NoNode {
				continue
			}
			a := arrow{
				from: i, to: call.Node, label: pictureText(figures(call.Change())), indirect: call.Indirect,
				tooltip: fmt.Sprintf("%s → %s: %s", placeName(node.Place), placeName(call.Place), figure(call.Amount)),
				share:   min(math.Abs(call.Change())/mostCum, 1), heat: strength(call.Amount),
				onHotPath: step >= 0 && step+1 < len(hot) && hot[step+1] == call.Node,
			}
			if call.Base != nil && call.Change() > 0 {
				a.label = "+" + a.label
			}
			if call.Inlined {
				a.label += " inline"
			}
			d.arrows = append(d.arrows, a)
		}
	}
	return d
}

func trimmingNote(g *view.Graph) string {
	all := len(g.Nodes) + g.Omitted + g.DroppedNodes
	if all == 0 {
		return "There are no samples."
	}
	note := fmt.Sprintf("Showing %s of %s", units.Number(float64(len(g.Nodes))), units.Count(float64(all), "node"))
	if g.DroppedEdges > 0 {
		note += ", less " + units.Count(float64(g.DroppedEdges), "light edge")
	}
	return note + "."
}

func boxLines(node view.Node, figure func(view.Amount) string, size float64) []boxLine {
	const small, longest, mostLines = 10, 24, 6
	var lines []boxLine
	name := BriefName(node.Place)
	if pkg, rest, ok := strings.Cut(name, "."); ok && pkg != "" && rest != "" && !strings.ContainsAny(pkg, " (<[/") && !strings.Contains(shortName(node.Name), ":") && !strings.HasSuffix(name, ".go") {
		lines, name = append(lines, boxLine{fit(pkg, longest), small, false}), rest
	}
	for n := 1; name != ""; n++ {
		line := fit(name, longest)
		if line != name && n < mostLines {
			// Break after a separator, or else before a capital.
			line = strings.TrimSuffix(line, "…")
			if i := strings.LastIndexAny(line, ". :/,"); i > 0 {
				line = line[:i+1]
			} else if i := strings.LastIndexFunc(line, unicode.IsUpper); i > 0 {
				line = line[:i]
			}
			name = name[len(line):]
		} else {
			name = ""
		}
		lines = append(lines, boxLine{line, size, true})
	}
	if node.Self().Size() != 0 {
		lines = append(lines, boxLine{pictureText("flat " + figure(node.Self())), small, false})
	}
	if node.Self().Size() != node.Whole().Size() || node.Self().Change() != node.Whole().Change() {
		lines = append(lines, boxLine{pictureText("cum " + figure(node.Whole())), small, false})
	}
	return lines
}

// GraphDOT writes a call graph for Graphviz.
func GraphDOT(w io.Writer, caption Caption, g *view.Graph, figures Figures) error {
	d := newDrawing(caption, g, figures)
	// Graphviz reads entities in any string.
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	quote := func(lineEnd string, lines ...string) string {
		for i, line := range lines {
			lines[i] = escaper.Replace(pictureText(line))
		}
		return `"` + strings.Join(lines, lineEnd) + `"`
	}
	var dot strings.Builder
	fmt.Fprintf(&dot, "digraph hone {\ngraph [label=%s labelloc=t labeljust=l fontname=Helvetica]\n", quote(`\l`, slices.Concat([]string{d.Title}, d.Notes, []string{""})...))
	dot.WriteString("node [shape=box style=\"filled,rounded\" fontname=Helvetica]\nedge [fontname=Helvetica fontsize=10]\n")
	for i, b := range d.boxes {
		var lines []string
		size, pen := 0.0, 1
		for _, line := range b.lines {
			lines, size = append(lines, line.text), max(size, line.size)
		}
		if b.onHotPath {
			pen = 3
		}
		fmt.Fprintf(&dot, "N%d [label=%s tooltip=%s fontsize=%.0f penwidth=%d color=\"%v\" fillcolor=\"%v\"]\n",
			i+1, quote(`\n`, lines...), quote("", b.tooltip), size, pen, lineColour(b.heat), boxFill(b.heat))
	}
	for _, a := range d.arrows {
		style := "solid"
		if a.indirect {
			style = "dotted"
		}
		fmt.Fprintf(&dot, "N%d -> N%d [label=%s tooltip=%s weight=%d penwidth=%.1f color=\"%v\" style=%s]\n",
			a.from+1, a.to+1, quote("", " "+a.label), quote("", a.tooltip), 1+int(100*a.share), a.thickness(), lineColour(a.heat), style)
	}
	_, err := io.WriteString(w, dot.String()+"}\n")
	return err
}
