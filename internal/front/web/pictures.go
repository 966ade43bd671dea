package web

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/symbol"
)

// visibleFraction is under a pixel of a wide window. The page asks again as it zooms in.
const visibleFraction = 1.0 / 2500

type flameAnswer struct {
	summary
	Compared bool         `json:"compared"`
	Signed   bool         `json:"signed"`
	Pruned   bool         `json:"pruned"`
	Places   []flamePlace `json:"places"`
	// Width is the root's, which is more than its value where recursion counts a stack twice.
	Width float64 `json:"width"`
	// Frames has, for each frame in preorder, its place, depth and value; and if compared its base and width.
	Frames []float64 `json:"frames"`
}

type flamePlace struct {
	ID    string     `json:"id"`
	Label string     `json:"label"`
	Owner view.Owner `json:"owner"`
	view.Place
	view.Cost
}

func (s *Site) flamesOf(params url.Values) (*view.Flames, error) {
	sub, q, err := s.selected(params)
	if err != nil {
		return nil, err
	}
	return s.flames.get(queryKey(params), func() (*view.Flames, error) { return view.NewFlames(sub.profile, sub.base, q) })
}

func (s *Site) flame(params url.Values) (any, error) { return s.flameBy(params, (*view.Flames).Tree) }

// flameBy takes as its mode "inverted", or "callers" or "callees" of the function fn.
func (s *Site) flameBy(params url.Values, grow func(*view.Flames, view.FlameShape) *view.Flame) (*flameAnswer, error) {
	sub, _, err := s.selected(params)
	if err != nil {
		return nil, err
	}
	flames, err := s.flamesOf(params)
	if err != nil {
		return nil, err
	}
	mode := params.Get("mode")
	flame := grow(flames, view.FlameShape{
		Reversed: mode == "inverted" || mode == "callers", Pivot: params.Get("fn"), Fraction: visibleFraction,
		Zoom: strings.FieldsFunc(params.Get("zoom"), func(r rune) bool { return r == '.' }),
	})
	answer := &flameAnswer{
		summary: sub.summary(flame.Summary), Compared: flame.Compared(), Signed: flame.Signed && flame.BaseTotal == nil, Pruned: flame.Pruned, Width: flame.Frames[0].Width,
	}
	for _, place := range flame.Places {
		answer.Places = append(answer.Places, flamePlace{place.ID(), render.BriefName(place.Place), place.Owner, place.Place, place.Cost})
	}
	for _, frame := range flame.Frames {
		if answer.Frames = append(answer.Frames, float64(frame.Place), float64(frame.Depth), frame.Value); answer.Compared {
			answer.Frames = append(answer.Frames, frame.Base, frame.Width)
		}
	}
	return answer, nil
}

// matcher is the page's search: plain text or a regular expression, in any case unless it has a capital.
// It is given a full name, and what the page shows for it. ui/src/search.ts follows the same rule.
func matcher(text string) func(name string, shown ...string) bool {
	fold, flags := func(name string) string { return name }, ""
	if text == strings.ToLower(text) {
		fold, flags = strings.ToLower, "(?i)"
	}
	regex, err := regexp.Compile(flags + text)
	// Go and JavaScript do not read these alike.
	plain := err != nil || regexp.MustCompile(`\(\?[^:]|\[:|\\[0-9ACEPQackpuz]`).MatchString(text)
	return func(name string, shown ...string) bool {
		return slices.ContainsFunc(append([]string{name, symbol.Short(name)}, shown...), func(spelling string) bool {
			return strings.Contains(fold(spelling), text) || !plain && regex.MatchString(spelling)
		})
	}
}

// search gives the exact cost of what matches, where the page has only the frames that it can show.
func (s *Site) search(params url.Values) (any, error) {
	flames, err := s.flamesOf(params)
	if err != nil {
		return nil, err
	}
	matches := matcher(params.Get("q"))
	return flames.Matching(func(place view.Place) bool { return matches(place.Name, render.BriefName(place)) }), nil
}

type graphAnswer struct {
	summary
	*render.Scene
	// Places are in the order of the boxes.
	Places []graphPlace `json:"places"`
}

type graphPlace struct {
	Label string `json:"label"`
	view.Place
	view.Cost
}

func (s *Site) graph(params url.Values) (any, error) {
	sub, q, err := s.selected(params)
	if err != nil {
		return nil, err
	}
	q.Limit, q.NodeFraction, q.EdgeFraction = s.Query.Limit, s.Query.NodeFraction, s.Query.EdgeFraction
	g, err := view.NewPicture(sub.profile, sub.base, q)
	if err != nil {
		return nil, err
	}
	answer := graphAnswer{summary: sub.summary(g.Summary), Places: []graphPlace{}}
	for _, node := range g.Nodes {
		answer.Places = append(answer.Places, graphPlace{render.BriefName(node.Place), view.Place{Name: node.Name, Line: node.Line}, node.Cost})
	}
	answer.Scene, err = render.NewScene(g, render.FiguresIn(g.Unit))
	return answer, err
}

// isByFunction reports whether the places of a grouping are named after functions.
func isByFunction(by string) bool {
	by = cmp.Or(by, "function")
	return by != "file" && by != "filepart" && by != "package"
}
