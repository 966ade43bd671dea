package run

import "testing"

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
