package layout

import (
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/hone/hone/internal/testenv/randomprofile" // for its seed
)

func overlap(a, b Box) bool {
	const rounding = 1e-6
	return math.Abs(a.Centre.X-b.Centre.X) < (a.Width+b.Width)/2-rounding && math.Abs(a.Centre.Y-b.Centre.Y) < (a.Height+b.Height)/2-rounding
}

func TestNothingOverlapsAndEveryEdgeJoinsItsBoxes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := func(label string) float64 { return float64(rapid.IntRange(10, 300).Draw(t, label)) }
		boxes := make([]Box, rapid.IntRange(1, 25).Draw(t, "boxes"))
		for i := range boxes {
			boxes[i] = Box{Width: size("width"), Height: size("height")}
		}
		var edges []Edge
		for range rapid.IntRange(0, 60).Draw(t, "edges") {
			if ends := rapid.SliceOfN(rapid.IntRange(0, len(boxes)-1), 2, 2).Draw(t, "ends"); ends[0] != ends[1] {
				edges = append(edges, Edge{From: ends[0], To: ends[1], Weight: size("weight"), Label: Box{Width: size("label"), Height: 12}})
			}
		}
		width, height, err := Arrange(boxes, edges)
		if err != nil {
			t.Fatal(err)
		}
		solids := boxes
		for _, e := range edges {
			solids = append(solids, e.Label)
		}
		for i, solid := range solids {
			if c := solid.Centre; !(c.X-solid.Width/2 > -0.01 && c.X+solid.Width/2 < width+0.01 && c.Y-solid.Height/2 > -0.01 && c.Y+solid.Height/2 < height+0.01) {
				t.Fatalf("%v is outside %v × %v", solid, width, height)
			}
			for _, other := range solids[:i] {
				if overlap(solid, other) {
					t.Fatalf("%v overlaps %v", solid, other)
				}
			}
		}
		for _, e := range edges {
			if !overlap(Box{Centre: e.Route[0], Width: 1, Height: 1}, boxes[e.From]) || !overlap(Box{Centre: e.Route[len(e.Route)-1], Width: 1, Height: 1}, boxes[e.To]) {
				t.Fatalf("%v does not join its boxes", e)
			}
			for i, to := range e.Route[1:] {
				from := e.Route[i]
				stretch := Box{Centre: Point{(from.X + to.X) / 2, (from.Y + to.Y) / 2}, Width: math.Abs(to.X - from.X), Height: math.Abs(to.Y - from.Y)}
				for _, solid := range solids {
					if overlap(stretch, solid) {
						t.Fatalf("%v passes through %v", e, solid)
					}
				}
			}
		}
	})
}

func TestHeavyPathIsUpright(t *testing.T) {
	boxes := []Box{{Width: 80, Height: 40}, {Width: 60, Height: 40}, {Width: 300, Height: 40}, {Width: 90, Height: 40}, {Width: 200, Height: 40}}
	edges := []Edge{{From: 0, To: 2, Weight: 1}, {From: 0, To: 1, Weight: 50}, {From: 1, To: 4, Weight: 1}, {From: 1, To: 3, Weight: 50}, {From: 3, To: 0, Weight: 1}}
	if _, _, err := Arrange(boxes, edges); err != nil {
		t.Fatal(err)
	}
	if a, b, c := boxes[0].Centre, boxes[1].Centre, boxes[3].Centre; a.Y >= b.Y || b.Y >= c.Y || math.Abs(a.X-b.X)+math.Abs(b.X-c.X) > 2 {
		t.Errorf("the path runs through %v, %v and %v", a, b, c)
	}
	if _, _, err := Arrange(make([]Box, mostBoxes+1), nil); !errors.Is(err, ErrTooLarge) {
		t.Errorf("err = %v", err)
	}
}
