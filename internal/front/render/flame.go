package render

import (
	_ "embed" // for the script
	"encoding/json"
	"hash/fnv"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/analysis/view"
)

//go:embed flame.js
var flameScript string

// sharedScript writes figures and matches names as the page does. go generate ./internal/front/web builds it.
//
//go:embed shared.js
var sharedScript string

const (
	flameWidth  = 1200
	flameMargin = 10
	flameRow    = 17
	flameFont   = 11
	// narrowestBox is in pixels. The script has the narrower frames, and draws them on zooming in.
	narrowestBox = 1
)

var ownerColours = map[view.Owner]colour{
	view.OwnerUser: {250, 164, 80}, view.OwnerLibrary: {140, 204, 134}, view.OwnerStandard: {142, 188, 236}, view.OwnerRuntime: {196, 192, 204},
}

// flamePicture is a flame graph, and what its script needs to know of it.
type flamePicture struct {
	flame *view.Flame

	Unit     string  `json:"unit"`
	Total    float64 `json:"total"`
	Top      int     `json:"top"`
	Inverted bool    `json:"inverted"`
	Pruned   bool    `json:"pruned"`
	Signed   bool    `json:"signed"`
	// MostChange is the change that gets the strongest colour; it is 0 if there is no base.
	MostChange float64  `json:"mostChange"`
	Compared   bool     `json:"compared"`
	Names      []string `json:"names"`
	Labels     []string `json:"labels"`
	Fills      []string `json:"fills"`
	// Totals has the cost of each place, if frames were left out.
	Totals []placeTotal `json:"totals"`
}

type placeTotal struct {
	Cum  float64  `json:"cum"`
	Base *float64 `json:"base_cum,omitempty"`
}

// FlameSVG draws a flame graph. The file is a plain picture, and its script makes it interactive.
func FlameSVG(w io.Writer, caption Caption, flame *view.Flame, inverted bool) error {
	packed := make(chan string, 1)
	go func() { packed <- packFrames(flame) }()
	f := newFlamePicture(flame, inverted)
	f.Top = 68 + 16*len(caption.Notes)
	root, depth := flame.Frames[0], 0
	scale := (flameWidth - 2*flameMargin) / max(root.Width, math.SmallestNonzeroFloat32)
	for _, frame := range flame.Frames {
		if frame.Width*scale >= narrowestBox {
			depth = max(depth, int(frame.Depth))
		}
	}
	height := f.Top + (depth+1)*flameRow + flameMargin

	var m markup
	m.Grow(1<<20 + 16*len(flame.Frames))
	m.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="%s" font-size="%d">`+"\n", flameWidth, height, pictureFont, flameFont)
	m.add("<title>%s</title>\n", caption.Title)
	m.WriteString(`<style>text{fill:#1c1e21;white-space:pre}.note{font-size:12px;fill:#555}#frames text{pointer-events:none}</style>` + "\n")
	m.add(`<rect width="100%%" height="100%%" fill="#fff"/><g id="frames">` + "\n")
	// lefts has where the next frame of each depth starts.
	lefts := []float64{flameMargin}
	for _, frame := range flame.Frames {
		left, width := lefts[frame.Depth], frame.Width*scale
		lefts = append(lefts[:frame.Depth], left+width, left)
		if width < narrowestBox {
			continue
		}
		row := depth - int(frame.Depth)
		if inverted {
			row = int(frame.Depth)
		}
		f.box(&m, frame, left, f.Top+row*flameRow, width)
	}
	m.add(`</g><g id="caption"><rect width="100%%" height="%d" fill="#fff"/><text x="%d" y="22" font-size="16" font-weight="bold">%s</text>`,
		f.Top-2, flameMargin, fit(pictureText(caption.Title), 120))
	for i, note := range caption.Notes {
		m.add(`<text x="%d" y="%d" class="note">%s</text>`, flameMargin, 40+16*i, note)
	}
	m.legend(flameMargin, float64(f.Top-27), f.legend())
	status := ""
	if root.Width == 0 {
		status = "There are no samples."
	}
	m.add(`<text id="status" x="%d" y="%d" font-size="12">%s</text></g>`+"\n", flameMargin, f.Top-8, status)

	// Marshal escapes < and >, so no name can end the script.
	data, err := json.Marshal(f)
	if err != nil {
		return err
	}
	m.script("\"use strict\";\n(() => {\nconst data = ", string(data), ";\nconst packed = [", <-packed, "];\n", sharedScript, flameScript, "})();\n")
	m.add("</svg>\n")
	_, err = m.WriteTo(w)
	return err
}

func newFlamePicture(flame *view.Flame, inverted bool) *flamePicture {
	f := &flamePicture{
		flame: flame, Unit: pictureText(flame.Unit), Total: flame.Total, Inverted: inverted, Pruned: flame.Pruned,
		Signed: flame.Signed && flame.BaseTotal == nil, Compared: flame.Compared(),
	}
	for _, place := range flame.Places {
		// Neighbours of one owner differ a little, and a function looks the same wherever it is.
		hash := fnv.New32a()
		_, _ = io.WriteString(hash, place.Name)
		fill, ok := ownerColours[place.Owner]
		if !ok {
			fill = paper.towards(slate, 0.3)
		}
		f.Fills = append(f.Fills, fill.towards(paper, float64(hash.Sum32()%8)/22).String())
		f.Names, f.Labels = append(f.Names, pictureText(placeName(place.Place))), append(f.Labels, fit(BriefName(place.Place), 200))
		if flame.Pruned {
			f.Totals = append(f.Totals, placeTotal{place.Cum, place.Cost.BaseCum})
		}
	}
	if f.Compared {
		for _, frame := range flame.Frames {
			f.MostChange = max(f.MostChange, math.Abs(frame.Change()))
		}
	}
	return f
}

func (f *flamePicture) legend() []legendEntry {
	if f.Compared {
		return []legendEntry{{heat(paper, 0.7), "more"}, {heat(paper, -0.7), "less"}, {paper, "the same; width is the larger of before and after"}}
	}
	return []legendEntry{
		{ownerColours[view.OwnerUser], "your code"}, {ownerColours[view.OwnerLibrary], "libraries"},
		{ownerColours[view.OwnerStandard], "standard library"}, {ownerColours[view.OwnerRuntime], "runtime and kernel"},
	}
}

func (f *flamePicture) box(m *markup, frame view.FlameFrame, left float64, top int, width float64) {
	fill, amount := f.Fills[frame.Place], view.Amount{Value: frame.Value}
	if f.Compared {
		amount.Base = &frame.Base
		// The frame's own relative change counts as much as its part in the whole.
		strength := math.Sqrt(math.Abs(frame.Change()) / math.Sqrt(frame.Width*max(f.MostChange, math.SmallestNonzeroFloat32)))
		fill = heat(paper, math.Copysign(0.7*strength, frame.Change())).String()
	}
	if f.Signed {
		amount = view.Amount{Value: frame.Change()}
	}
	m.add(`<g><title>%s: %s</title><rect x="%.1f" y="%d" width="%.1f" height="%d" fill="%s"/>`,
		f.Names[frame.Place], figure(amount, f.flame.Summary), left, top, max(width-0.5, 0.7), flameRow-1, fill)
	if letters := int((width - 6) / (flameFont * letterWidth)); letters >= 3 {
		m.add(`<text x="%.1f" y="%d">%s</text>`, left+3, top+12, flameLabel(f.Labels[frame.Place], letters))
	}
	m.WriteString("</g>\n")
}

// flameLabel gives up the package and the receiver before any of the function's own name.
func flameLabel(label string, letters int) string {
	if _, rest, ok := strings.Cut(label, "."); ok && columns(label) > letters && rest != "" && !strings.Contains(label, " ") {
		label = rest
	}
	if _, method, ok := strings.Cut(label, ")."); ok && columns(label) > letters && label[0] == '(' {
		label = method
	}
	return fit(label, letters)
}

// packFrames lists each frame's place, depth and width, and in a comparison its value and base.
// An only child as wide as its parent, which most frames are, is just its place, negated.
func packFrames(flame *view.Flame) string {
	list := make([]byte, 0, 32*len(flame.Frames))
	add := func(value float64) {
		if whole := int64(value); float64(whole) == value {
			list = strconv.AppendInt(list, whole, 10)
		} else {
			list = strconv.AppendFloat(list, value, 'g', -1, 64)
		}
		list = append(list, ',')
	}
	var previous view.FlameFrame
	for i, frame := range flame.Frames {
		if previous.Place, previous.Depth = frame.Place, previous.Depth+1; i > 0 && frame == previous {
			add(-float64(frame.Place))
			continue
		}
		previous, list = frame, append(list, '\n')
		add(float64(frame.Place))
		add(float64(frame.Depth))
		add(frame.Width)
		if flame.Compared() {
			add(frame.Value)
			add(frame.Base)
		}
	}
	return string(list)
}
