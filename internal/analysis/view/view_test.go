package view_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/testenv/randomprofile"
)

// eachStack gives the names of each sample, root first, with its last metric.
func eachStack(p *profile.Profile, visit func(names []string, value float64)) {
	for s, value := range p.Values[len(p.Values)-1] {
		var names []string
		for _, call := range slices.Backward(p.AppendCalls(nil, s)) {
			names = append(names, call.Function)
		}
		visit(names, float64(value))
	}
}

func requireZeros(t rapid.TB, what string, differences map[string]float64) {
	maps.DeleteFunc(differences, func(_ string, difference float64) bool { return difference == 0 })
	if len(differences) > 0 {
		t.Fatalf("these %s are wrong: %.1000s", what, fmt.Sprint(differences))
	}
}

func checkFlame(t rapid.TB, p, base *profile.Profile, reversed bool) {
	flame, err := view.NewFlame(p, base, profile.Query{Metric: "cpu"}, reversed)
	if err != nil {
		t.Fatal(err)
	}
	differences := map[string]float64{}
	for side, sign := range map[*profile.Profile]float64{p: 1, base: -1} {
		if side == nil {
			continue
		}
		eachStack(side, func(names []string, value float64) {
			if reversed {
				slices.Reverse(names)
			}
			for depth := range len(names) + 1 {
				differences[strings.Join(names[:depth], ";")] += sign * value
			}
		})
	}
	var path []string
	var room []float64
	seen := map[string]bool{}
	for _, frame := range flame.Frames {
		if frame.Depth > 0 {
			path = append(path[:frame.Depth-1], flame.Places[frame.Place].Name)
			if room[frame.Depth-1] -= frame.Width; room[frame.Depth-1] < 0 {
				t.Fatalf("%v sticks out of its parent", path)
			}
		}
		key := strings.Join(path, ";")
		if seen[key] {
			t.Fatalf("%v is there twice", path)
		}
		seen[key], room = true, append(room[:frame.Depth], frame.Width)
		differences[key] -= frame.Change()
	}
	requireZeros(t, "frames", differences)
}

func TestFlameHasEveryPathOnceWithItsSum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var base *profile.Profile
		if rapid.Bool().Draw(t, "with a base") {
			base = randomprofile.Read(t, randomprofile.Draw(t))
		}
		checkFlame(t, randomprofile.Read(t, randomprofile.Draw(t)), base, rapid.Bool().Draw(t, "reversed"))
	})
}

func TestFlameLargeEnoughForSeveralCores(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	b := profile.NewBuilder(profile.Info{}, profile.Metric{Name: "cpu"})
	var locations []uint32
	for _, name := range []string{"a", "b"} {
		locations = append(locations, b.Stack(profile.Call{Function: name})...)
	}
	for s := range 80_000 {
		stack := make([]uint32, 2+random.IntN(6))
		for i := range stack {
			stack[i] = locations[random.IntN(2)]
		}
		b.Add(stack, []profile.Label{{Number: int64(s)}}, 1+random.Int64N(9))
	}
	p := b.Profile()
	checkFlame(t, p, nil, false)
	flame, err := view.NewFlame(p, nil, profile.Query{NodeFraction: 0.2}, false)
	if err != nil || !flame.Pruned || len(flame.Frames) != 1+2+4 {
		t.Errorf("pruned at a fifth, it has %d frames; err = %v", len(flame.Frames), err)
	}
}

func TestGraphCountsEachCallOnceASample(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := randomprofile.Read(t, randomprofile.Draw(t))
		g, err := view.NewGraph(p, nil, profile.Query{Metric: "cpu", Limit: rapid.IntRange(0, 5).Draw(t, "limit")})
		if err != nil {
			t.Fatal(err)
		}
		shown, differences := map[string]bool{}, map[string]float64{}
		for _, node := range g.Nodes {
			shown[node.Name] = true
			for _, call := range node.Callees {
				differences[node.Name+" → "+call.Name] -= call.Value
			}
		}
		eachStack(p, func(names []string, value float64) {
			names = slices.DeleteFunc(names, func(name string) bool { return g.Omitted > 0 && !shown[name] })
			seen := map[string]bool{}
			for i := 1; i < len(names); i++ {
				if call := names[i-1] + " → " + names[i]; shown[names[i-1]] && !seen[call] {
					seen[call] = true
					differences[call] += value
				}
			}
		})
		requireZeros(t, "calls", differences)
	})
}
