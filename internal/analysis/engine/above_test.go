package engine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/program"
)

// stack is lines of p.go from the leaf outwards, each in a function of its own, with a number of samples or of objects.
type stack struct {
	lines []int
	n     int64
}

func profileOf(stacks []stack, metrics ...profile.Metric) *profile.Profile {
	p := &profile.Profile{Metrics: metrics, Values: make([][]int64, 2), Strings: []string{""}}
	for line := range 10 {
		p.Functions, p.Locations = append(p.Functions, profile.Function{Name: fmt.Sprint("p.f", line), File: "p.go"}), append(p.Locations, profile.Location{})
		p.Frames.Add(profile.Frame{Function: uint32(line), Line: int32(line)})
	}
	for _, s := range stacks {
		for _, line := range s.lines {
			p.Stacks.Items = append(p.Stacks.Items, uint32(line))
		}
		p.Stacks.Add()
		p.Labels.Add()
		p.Values[0], p.Values[1] = append(p.Values[0], s.n), append(p.Values[1], 32*s.n)
	}
	return p
}

func charged(cpu, heap []stack) *attribute.Ledger {
	return attribute.Charge(attribute.Subject{
		CPU:      profileOf(cpu, profile.Metric{Name: "samples", Unit: "count"}, profile.Metric{Name: "cpu", Unit: "nanoseconds"}),
		Heap:     profileOf(heap, profile.Metric{Name: "alloc_objects", Unit: "count"}, profile.Metric{Name: "alloc_space", Unit: "bytes"}),
		HeapRate: 1, Model: program.New(nil), Owns: func(string, string) bool { return true },
	})
}

var rest = engine.Rule{Kind: "rest", Needs: attribute.Spending, Run: last.Run}

func above(claim engine.Claim, lines ...int) engine.Rule {
	return engine.Rule{Kind: "whole", Above: func(_ *engine.Pass, line attribute.Line) (engine.Claim, bool) {
		return claim, slices.Contains(lines, line.Line)
	}}
}

func TestAClaimTakesWhatIsBeneathItsLine(t *testing.T) {
	cpu := []stack{{[]int{3, 2, 1}, 300}, {[]int{3, 2, 2, 2, 1}, 100}, {[]int{4, 2, 1}, 250}, {[]int{3, 5, 1}, 350}}
	heap := []stack{{[]int{4, 2, 1}, 7}, {[]int{4, 5, 1}, 3}}
	declining := above(engine.Claim{}, 2)
	declining.Join = func(*engine.Pass, engine.Story) (engine.Claim, bool) { return engine.Claim{}, false }
	for name, c := range map[string]struct {
		rule   engine.Rule
		want   string
		allocs float64
	}{
		"computation only": {above(engine.Claim{}, 2), "2 whole 65%, 3 rest 35%, 4 rest 0%", 0},
		"everything":       {above(engine.Claim{Removes: engine.Everything}, 2), "2 whole 65%, 3 rest 35%, 4 rest 0%", 7},
		"one callee":       {above(engine.Claim{Through: func(callee string) bool { return callee == "p.f3" }}, 2), "2 whole 40%, 3 rest 35%, 4 rest 25%", 0},
		"nested lines":     {above(engine.Claim{}, 2, 4), "2 whole 65%, 3 rest 35%, 4 rest 0%", 0},
		"one subject":      {above(engine.Claim{Subject: "s", Removes: engine.Everything}, 2, 5), "2 whole 100%", 10},
		"declined":         {declining, "3 rest 75%, 4 rest 25%", 0},
		"a fault":          {above(engine.Claim{Removes: func(*attribute.Cost) bool { panic("no") }}, 2), "3 rest 75%, 4 rest 25%", 0},
	} {
		result, got := run(charged(cpu, heap), c.rule, rest)
		first := result.Findings[0]
		if got != c.want || math.Abs(*first.Allocs-c.allocs) > 1e-9 {
			t.Errorf("%s: got %s with %v allocs, want %s with %v", name, got, *first.Allocs, c.want, c.allocs)
		}
		if strings.Contains(got, "whole") && (first.Related[0].Line != 3 || !slices.ContainsFunc(first.Claims, func(c finding.Claim) bool { return c.Kind == "rest" && c.Line == 3 })) {
			t.Errorf("%s: the largest part has lost its line or its own claim: %+v", name, first)
		}
	}
}

func TestClaimsOnLinesCountEachSampleOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	stacks := func() (all []stack, total float64) {
		for range 30 {
			s := stack{n: 1 + random.Int64N(50)}
			for range 1 + random.IntN(6) {
				s.lines = append(s.lines, 1+random.IntN(9))
			}
			all, total = append(all, s), total+float64(s.n)
		}
		return all, total
	}
	for range 100 {
		cpu, samples := stacks()
		heap, allocs := stacks()
		l, line, want := charged(cpu, heap), 1+random.IntN(9), 0.0
		for _, s := range cpu {
			if slices.Contains(s.lines, line) {
				want += float64(s.n) / samples
			}
		}
		result, _ := run(l, above(engine.Claim{Removes: engine.Everything}, line), above(engine.Claim{}, 1+random.IntN(9), 1+random.IntN(9)), rest)
		sum := finding.Sum(result.Findings)
		if got := l.ShareBeneath(attribute.ScopeAt(program.Place{File: "p.go", Line: line})); math.Abs(got-want) > 1e-9 {
			t.Fatalf("line %d has %v beneath it, want %v", line, got, want)
		} else if math.Abs(*sum.CPUShare-1) > 1e-9 || math.Abs(*sum.Allocs-allocs) > 1e-6 {
			t.Fatalf("the findings add up to %v of the CPU and %v of %v allocations", *sum.CPUShare, *sum.Allocs, allocs)
		}
	}
}
