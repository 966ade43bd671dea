package run

import (
	"slices"
	"testing"
)

func TestPatternSelectsAsGoTestDoes(t *testing.T) {
	target := &Target{Name: "BenchmarkEncode/size=(1+1)/json", Procs: 4}
	for text, want := range map[string]bool{
		"": true, "Enc": true, "Enc/size/json$": true, "Dec|Enc/size": true, "(Dec|Enc)ode": true, "[/E]nc": true, "//json-4": true,
		target.Name: true, "json": false, "Enc/xml": false, "Enc/size/json/deeper": false,
	} {
		pattern, err := ParsePattern(text)
		if got := pattern.Matches(target, text); err != nil || got != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestPatternForSelectsOneTarget(t *testing.T) {
	var all []*Target
	for _, pkg := range []string{"m", "example.com/m", "example.com/m/m"} {
		for _, name := range []string{"BenchmarkX/n=50", "BenchmarkX/n=500", "BenchmarkXY/n=50", "BenchmarkX/f(", "BenchmarkX/a|b", "BenchmarkX/a.b", "BenchmarkX/a/b"} {
			for _, procs := range []int{1, 2, 16} {
				all = append(all, &Target{Package: pkg, Name: name, Procs: procs})
			}
		}
	}
	for i, target := range all {
		text := PatternFor(target, slices.Delete(slices.Clone(all), i, i+1))
		pattern, _ := ParsePattern(text)
		for _, other := range all {
			if got := pattern.Matches(other, text); got != (other == target) {
				t.Errorf("%q, for %v: %v of %v", text, target, got, other)
			}
		}
	}
}
