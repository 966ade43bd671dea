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

// pathsOf gives the ways in which a stack leaves the root of a tree: with a pivot, from the outermost of each of its calls.
func pathsOf(names []string, shape view.FlameShape) (paths [][]string) {
	outwards := func(names []string) []string {
		reversed := slices.Clone(names)
		slices.Reverse(reversed)
		return reversed
	}
	if shape.Pivot == "" && shape.Reversed {
		return [][]string{outwards(names)}
	} else if shape.Pivot == "" {
		return [][]string{names}
	}
	for i, name := range names {
		path := names[i+1:]
		if shape.Reversed {
			path = outwards(names[:i])
		}
		if name == shape.Pivot && len(path) > 0 && !slices.ContainsFunc(paths, func(other []string) bool { return other[0] == path[0] }) {
			paths = append(paths, path)
		}
	}
	return paths
}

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
			if shape.Pivot == "" || slices.Contains(names, shape.Pivot) {
				differences[""] += value
			}
			for _, path := range pathsOf(names, shape) {
				for depth := range len(path) {
					differences[strings.Join(path[:depth+1], ";")] += value
					if value != 0 {
						paths = append(paths, path[:depth+1])
					}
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
