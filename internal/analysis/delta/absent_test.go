package delta

import (
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
)

func TestAbsentNeedsEvidence(t *testing.T) {
	target := func(ns float64, findings ...finding.Finding) finding.Target {
		return finding.Target{CPUSamples: 200, Measured: map[string]*float64{run.UnitCPU: &ns, run.UnitAllocs: new(1.0)}, Findings: findings}
	}
	hot := finding.Finding{Kind: finding.HotSpot, Key: "a", Function: "m.f", Line: 3, Source: "x++", CPUShare: new(0.2)}
	allocating := finding.Finding{Kind: finding.Escape, Key: "b", Allocs: new(1.0)}
	story := finding.Finding{Kind: finding.HotSpot, Key: "c", Function: "m.f", Line: 9, Source: "y++", Related: []finding.Site{{Function: "m.f", Line: 7, Source: "x++"}}}
	for name, c := range map[string]struct {
		f     finding.Finding
		other finding.Target
		want  bool
	}{
		"gone":                              {hot, target(100), true},
		"still there":                       {hot, target(100, hot), false},
		"moved, and led by another line":    {hot, target(100, story), false},
		"too small to show in a slower run": {hot, target(5000), false},
		"counted, however slow the other":   {allocating, target(5000), true},
		"allocations were not recorded":     {allocating, finding.Target{CPUSamples: 200}, false},
	} {
		if got := Absent(c.f, target(100, c.f), c.other); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
