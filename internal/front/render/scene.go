package render

import (
	"fmt"
	"math"
	"strings"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/front/layout"
)

const (
	boxPadding  = 6
	lineSpacing = 1.2
	labelSize   = 11
	loopReach   = 22
)

// Scene is a call graph laid out, for the SVG file and for the browser to colour.
type Scene struct {
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	// Note says what was left out.
	Note string `json:"note"`
	// Boxes are in the order of the graph's nodes.
	Boxes  []SceneBox   `json:"boxes"`
	Arrows []SceneArrow `json:"arrows"`
}

// SceneBox is a node, placed by its top left corner.
type SceneBox struct {
	X       float64     `json:"x"`
	Y       float64     `json:"y"`
	Width   float64     `json:"width"`
	Height  float64     `json:"height"`
	Lines   []SceneLine `json:"lines"`
	Tooltip string      `json:"tooltip"`
	Heat    float64     `json:"heat"`
	Hot     bool        `json:"hot"`
}

// SceneLine is text that is centred in a box, on the baseline Y.
type SceneLine struct {
	Text string  `json:"text"`
	Y    float64 `json:"y"`
	Size float64 `json:"size"`
	Bold bool    `json:"bold"`
}

// SceneArrow is an edge. Path, Head and Dashes are in SVG's notation.
type SceneArrow struct {
	From      int     `json:"from"`
	To        int     `json:"to"`
	Path      string  `json:"path"`
	Head      string  `json:"head"`
	Dashes    string  `json:"dashes"`
	Thickness float64 `json:"thickness"`
	Heat      float64 `json:"heat"`
	Tooltip   string  `json:"tooltip"`
	Label     string  `json:"label"`
	LabelX    float64 `json:"label_x"`
	LabelY    float64 `json:"label_y"`
}

// NewScene lays out a call graph.
func NewScene(g *view.Graph, figures Figures) (*Scene, error) {
	scene, err := newDrawing(Caption{}, g, figures).arrange()
	if err == nil {
		scene.Note = trimmingNote(g)
	}
	return scene, err
}

func (d *drawing) arrange() (*Scene, error) {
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
		return nil, fmt.Errorf("%w, with %d nodes and %d edges; show fewer, or write DOT for Graphviz", err, len(boxes), len(edges))
	}
	scene := &Scene{Width: width, Height: height, Boxes: []SceneBox{}, Arrows: []SceneArrow{}}
	for i, b := range d.boxes {
		scene.Boxes = append(scene.Boxes, b.in(boxes[i]))
	}
	for i, a := range routed {
		scene.Arrows = append(scene.Arrows, a.along(edges[i].Route, edges[i].Label.Centre))
	}
	for _, a := range loops {
		scene.Arrows = append(scene.Arrows, a.loop(boxes[a.from]))
	}
	return scene, nil
}

// tenths keeps a scene's JSON short.
func tenths(value float64) float64 { return math.Round(value*10) / 10 }

func (b box) size() (width, height float64) {
	for _, line := range b.lines {
		width, height = max(width, textWidth(line.text, line.size)), height+line.size*lineSpacing
	}
	return width + 2*boxPadding, height + 2*boxPadding
}

func (b box) in(room layout.Box) SceneBox {
	top := room.Centre.Y - room.Height/2
	placed := SceneBox{
		X: tenths(room.Centre.X - room.Width/2), Y: tenths(top), Width: tenths(room.Width), Height: tenths(room.Height),
		Lines: []SceneLine{}, Tooltip: b.tooltip, Heat: b.heat, Hot: b.onHotPath,
	}
	y := top + boxPadding
	for _, line := range b.lines {
		placed.Lines = append(placed.Lines, SceneLine{line.text, tenths(y + line.size*0.95), tenths(line.size), line.bold})
		y += line.size * lineSpacing
	}
	return placed
}

// along draws a smooth line through a route. Each stretch leaves and arrives upright.
func (a arrow) along(route []layout.Point, label layout.Point) SceneArrow {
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
	return a.drawn(path.String(), fmt.Sprintf("M%.1f %.1fl%.1f %.1fh%.1fz", tip.X, tip.Y, -head/2, -direction*head, head), label)
}

func (a arrow) loop(room layout.Box) SceneArrow {
	x, y := room.Centre.X+room.Width/2, room.Centre.Y
	return a.drawn(fmt.Sprintf("M%.1f %.1fh6c%d 0 %[3]d 20 2 20", x, y-10, loopReach-6), fmt.Sprintf("M%.1f %.1fl9 -6v12z", x, y+10),
		layout.Point{X: x + (room.Aside+loopReach)/2, Y: y})
}

func (a arrow) drawn(path, head string, label layout.Point) SceneArrow {
	dashes := "none"
	if a.indirect {
		dashes = fmt.Sprintf("%.1f %.1f", 1+a.thickness()/2, 2+a.thickness()/2)
	}
	return SceneArrow{a.from, a.to, path, head, dashes, tenths(a.thickness()), a.heat, a.tooltip, a.label, tenths(label.X), tenths(label.Y + 4)}
}
