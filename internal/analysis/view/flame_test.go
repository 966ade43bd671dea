package view_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/testenv/randomprofile"
)

func TestFlameZoomsPivotsAndMatches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := randomprofile.Read(t, randomprofile.Draw(t))
		flames, err := view.NewFlames(p, nil, profile.Query{Metric: "cpu"})
		if err != nil {
			t.Fatal(err)
		}
		known := []string{"absent"}
		eachStack(p, func(names []string, _ float64) { known = append(known, names...) })
		name := rapid.SampledFrom(known)
		shape := view.FlameShape{Reversed: rapid.Bool().Draw(t, "reversed"), Pivot: rapid.OneOf(rapid.Just(""), name).Draw(t, "pivot")}

		differences, paths := map[string]float64{}, [][]string{nil}
		eachStack(p, func(names []string, value float64) {
			if shape.Reversed {
				slices.Reverse(names)
			}
			if at := slices.Index(names, shape.Pivot); at >= 0 {
				names = names[at+1:]
			} else if shape.Pivot != "" {
				return
			}
			for depth := range len(names) + 1 {
				differences[strings.Join(names[:depth], ";")] += value
				if value != 0 {
					paths = append(paths, names[:depth])
				}
			}
		})
		zoom := rapid.SampledFrom(paths).Draw(t, "zoom")
		for _, name := range slices.Concat(zoom, []string{"absent"})[:len(zoom)+rapid.IntRange(0, 1).Draw(t, "steps too far")] {
			shape.Zoom = append(shape.Zoom, view.Place{Name: name}.ID())
		}
		// What is beside the path is left out.
		for path := range differences {
			names := strings.FieldsFunc(path, func(r rune) bool { return r == ';' })
			if shared := min(len(names), len(zoom)); !slices.Equal(names[:shared], zoom[:shared]) {
				delete(differences, path)
			}
		}
		flame := flames.Tree(shape)
		var path []string
		for _, frame := range flame.Frames {
			if frame.Depth > 0 {
				path = append(path[:frame.Depth-1], flame.Places[frame.Place].Name)
			}
			differences[strings.Join(path, ";")] -= frame.Change()
		}

		wanted := []string{name.Draw(t, "one match"), name.Draw(t, "another")}
		differences["the matches"] = flames.Matching(func(place view.Place) bool { return slices.Contains(wanted, place.Name) }).Value
		eachStack(p, func(names []string, value float64) {
			if slices.Contains(names, wanted[0]) || slices.Contains(names, wanted[1]) {
				differences["the matches"] -= value
			}
		})
		requireZeros(t, "frames", differences)
	})
}
