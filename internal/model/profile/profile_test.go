package profile_test

import (
	"math"
	"regexp"
	"slices"
	"testing"

	reference "github.com/google/pprof/profile"
	"pgregory.net/rapid"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/testenv/randomprofile"
)

func TestFiltersAgreeWithPprof(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := randomprofile.Draw(t)
		// Pprof drops empty stacks whenever focus or ignore is set, even if nothing is ignored.
		want.Sample = slices.DeleteFunc(want.Sample, func(s *reference.Sample) bool { return len(s.Location) == 0 })
		patterns := rapid.SampledFrom([]string{"", "", "^lib", "work|malloc", "file1", "app0", "nothing"})
		filter := profile.Filter{Focus: patterns.Draw(t, "focus"), Ignore: patterns.Draw(t, "ignore"), Hide: patterns.Draw(t, "hide"),
			Show: patterns.Draw(t, "show"), ShowFrom: patterns.Draw(t, "show from"), PruneFrom: patterns.Draw(t, "prune from")}
		got, _, err := filter.Apply(randomprofile.Read(t, want))
		if err != nil {
			t.Fatal(err)
		}
		compile := func(text string) *regexp.Regexp {
			if text == "" {
				return nil
			}
			return regexp.MustCompile(text)
		}
		want.FilterSamplesByName(compile(filter.Focus), compile(filter.Ignore), compile(filter.Hide), compile(filter.Show))
		want.ShowFrom(compile(filter.ShowFrom))
		if filter.PruneFrom != "" {
			want.PruneFrom(compile(filter.PruneFrom))
		}
		randomprofile.Equal(t, got, want)
	})
}

func TestLongMergesAndDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := randomprofile.Draw(t), randomprofile.Draw(t)
		sum, err := profile.Merge(slices.Repeat([]*profile.Profile{randomprofile.Read(t, a), randomprofile.Read(t, b)}, 9)...)
		if err != nil {
			t.Fatal(err)
		}
		b.Scale(9)
		difference, err := profile.Subtract(sum, randomprofile.Read(t, b), rapid.Bool().Draw(t, "marked"))
		if err != nil {
			t.Fatal(err)
		}
		a.Scale(9)
		randomprofile.Equal(t, difference.Compacted(), a)
	})
}

func TestMergeAddsSamples(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := randomprofile.Draw(t), randomprofile.Draw(t)
		got, err := profile.Merge(randomprofile.Read(t, a), randomprofile.Read(t, b), randomprofile.Read(t, a))
		if err != nil {
			t.Fatal(err)
		}
		a.Sample = slices.Concat(a.Sample, b.Sample, a.Sample)
		randomprofile.Equal(t, got, a)
	})
}

func single(metric profile.Metric, value int64) *profile.Profile {
	b := profile.NewBuilder(profile.Info{}, metric)
	b.Add(b.Stack(profile.Call{Function: "main.f"}), nil, value)
	return b.Profile()
}

func TestMergeConvertsUnitsAndDivisors(t *testing.T) {
	merged, err := profile.Merge(
		single(profile.Metric{Name: "cpu", Unit: "microseconds"}, 2).DividedBy(3),
		single(profile.Metric{Name: "cpu", Unit: "nanoseconds"}, 10).DividedBy(7))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := merged.Total(0)*merged.Metrics[0].Nanoseconds(), 2000.0/3+10.0/7; math.Abs(got-want) > 1e-6 {
		t.Errorf("total = %v ns, want %v", got, want)
	}
	if _, err := profile.Merge(merged, single(profile.Metric{Name: "alloc_space", Unit: "bytes"}, 1)); err == nil {
		t.Error("profiles with nothing in common were merged")
	}
}

func TestTags(t *testing.T) {
	b := profile.NewBuilder(profile.Info{}, profile.Metric{Name: "samples"})
	for i, route := range []string{"/cart", "/home", "/help"} {
		labels := []profile.Label{{Key: b.String("route"), Text: b.String(route)}, {Key: b.String("bytes"), Number: 64 << (5 * i)}}
		b.Add(b.Stack(profile.Call{Function: "main.f"}), labels, 1<<i)
	}
	for _, c := range []struct {
		tags []string
		want float64
	}{
		{[]string{"route=/cart"}, 1}, {[]string{"route=cart,help"}, 5}, {[]string{"^/h"}, 6}, {[]string{"other=cart"}, 0},
		{[]string{"bytes=64"}, 1}, {[]string{"bytes=2kb:"}, 6}, {[]string{"bytes=:2kb", "route=/h"}, 2},
	} {
		got, warnings, err := profile.Filter{Tags: c.tags}.Apply(b.Profile())
		if err != nil || got.Total(0) != c.want || (len(warnings) > 0) != (c.want == 0) {
			t.Errorf("%v: total %v, warnings %v, error %v; want %v", c.tags, got.Total(0), warnings, err, c.want)
		}
	}
}

func TestANameAsPrintedFindsItsFunction(t *testing.T) {
	names := []string{"a/cbor/v2.(*decoder).parse", "gopkg.in/yaml%2ev3.(*parser).parse", "a/set/v10.(*Set[go.shape.int]).Add", "main.parse"}
	b := profile.NewBuilder(profile.Info{}, profile.Metric{Name: "samples"})
	for _, name := range names {
		b.Stack(profile.Call{Function: name})
	}
	for i, name := range names {
		want := make([]bool, len(names))
		want[i] = true
		if got, err := b.Profile().MatchName(symbol.Brief(name)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s matches %v, %v; want %v", symbol.Brief(name), got, err, want)
		}
	}
}

func TestNameIsTriedInFullThenAsEndingThenAsPattern(t *testing.T) {
	b := profile.NewBuilder(profile.Info{}, profile.Metric{Name: "samples"})
	for _, name := range []string{"a/cache.(*Cache).Get", "a/cache.(*Cache).GetAll", "main.Get", "main.Map[go.shape.int].Put"} {
		b.Stack(profile.Call{Function: name})
	}
	for name, want := range map[string][]bool{
		"main.Get": {false, false, true, false}, "(*Cache).Get": {true, false, false, false}, "cache.(*Cache).Get": {true, false, false, false},
		"Get": {true, false, true, false}, "Get.": {false, true, false, false},
		"main.Map[...].Put": {false, false, false, true}, "Map.Put": {false, false, false, true},
	} {
		if got, err := b.Profile().MatchName(name); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s matches %v, %v; want %v", name, got, err, want)
		}
	}
}

func TestCutShareIgnoresStacksThatAreMerelyDeep(t *testing.T) {
	recursion := func(depth int) []profile.Call { return slices.Repeat([]profile.Call{{Function: "main.walk"}}, depth) }
	b := profile.NewBuilder(profile.Info{}, profile.Metric{Name: "samples"})
	b.Add(b.Stack(append(recursion(62), profile.Call{Function: "runtime.main"})...), nil, 3)
	if got := b.Profile().CutShare(0); got != 0 {
		t.Errorf("whole stacks: cut share = %v", got)
	}
	b.Add(b.Stack(recursion(64)...), nil, 1)
	if got := b.Profile().CutShare(0); got != 0.25 {
		t.Errorf("cut share = %v, want 0.25", got)
	}
}
