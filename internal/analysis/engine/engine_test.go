package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/program"
)

// ledger has a cost of so many CPU samples on each line, from the first on.
func ledger(samples ...float64) *attribute.Ledger {
	l := &attribute.Ledger{Subject: attribute.Subject{Model: program.New(nil), Heap: &profile.Profile{}, HeapRate: 1}}
	for i, n := range samples {
		cost := l.NewCost(attribute.Key{Site: attribute.Site{Function: "p.f", File: "p.go", Line: i + 1}, Op: attribute.OpCompute})
		cost.CPU, cost.Samples = n, n
		l.Costs, l.Total.CPU, l.CPUSamples = append(l.Costs, cost), l.Total.CPU+n, l.CPUSamples+int64(n)
	}
	return l
}

func rule(kind finding.Kind, run func(*engine.Pass, *attribute.Cost) (engine.Claim, bool)) engine.Rule {
	return engine.Rule{Kind: kind, Needs: []attribute.Op{attribute.OpCompute}, Run: run}
}

var last = rule("last", func(*engine.Pass, *attribute.Cost) (engine.Claim, bool) { return engine.Claim{}, true })

func run(l *attribute.Ledger, rules ...engine.Rule) (engine.Result, string) {
	result := engine.Run(l, rules, strings.TrimSpace)
	var told []string
	for _, f := range result.Findings {
		told = append(told, fmt.Sprintf("%d %s %.0f%%", f.Line, f.Kind, 100**f.CPUShare))
	}
	return result, strings.Join(told, ", ")
}

func recurse(pass *engine.Pass) bool { return pass.Model.File("p.go") != nil && !recurse(pass) }

func TestARuleThatFailsCostsOnlyItsOwnFinding(t *testing.T) {
	defer func(usual time.Duration) { program.Patience = usual }(program.Patience)
	program.Patience = 500 * time.Millisecond
	stop := make(chan struct{})
	defer close(stop)
	for name, fail := range map[string]func(*engine.Pass){
		"a panic":   func(*engine.Pass) { panic("no") },
		"recursion": func(pass *engine.Pass) { recurse(pass) },
		"a loop that asks the model": func(pass *engine.Pass) {
			for {
				pass.Model.File("p.go")
			}
		},
		"a wait": func(*engine.Pass) { <-stop },
	} {
		result, got := run(ledger(500, 300, 200), rule("faulty", func(pass *engine.Pass, cost *attribute.Cost) (engine.Claim, bool) {
			if cost.Line == 2 {
				fail(pass)
			}
			return engine.Claim{}, false
		}), last)
		if want := "1 last 50%, 2 hot-spot 30%, 3 last 20%"; got != want || !strings.HasPrefix(result.Findings[1].Cause, engine.Fault) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
		if len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0], "rule for faulty") {
			t.Errorf("%s: the warnings are %q", name, result.Warnings)
		}
	}
}

func TestClaimsOnOneSubjectJoinUnlessDeclined(t *testing.T) {
	byParity := rule("parity", func(_ *engine.Pass, cost *attribute.Cost) (engine.Claim, bool) {
		return engine.Claim{Subject: fmt.Sprint(cost.Line % 2), Assumes: []string{"it is so"}}, true
	})
	byParity.Join = func(_ *engine.Pass, story engine.Story) (engine.Claim, bool) {
		return story[0].Claim, story[0].Line%2 == 1
	}
	result, got := run(ledger(200, 250, 400, 150), byParity, last)
	if first := result.Findings[0]; got != "3 parity 60%, 2 last 25%, 4 last 15%" || len(first.Related) != 1 || !strings.HasSuffix(first.Advice, "assumes that it is so.") {
		t.Errorf("got %s, led by %+v", got, first)
	}
}

func TestTwinsHaveKeysOfTheirOwnWhicheverCostsMore(t *testing.T) {
	keys := func(samples ...float64) (byLine [3]string) {
		l := ledger(samples...)
		for _, cost := range l.Costs {
			cost.File = []string{"", "a/p.go", "b/p.go"}[cost.Line]
		}
		result, _ := run(l, rule("twin", func(_ *engine.Pass, cost *attribute.Cost) (engine.Claim, bool) {
			return engine.Claim{Subject: "use of x " + cost.File + ":1"}, true
		}))
		for _, f := range result.Findings {
			byLine[f.Line] = f.Key
		}
		return byLine
	}
	if a, b := keys(300, 100), keys(100, 300); a != b || a[1] == a[2] {
		t.Errorf("the keys are %q, and then %q", a, b)
	}
}

func TestCostWithinItsErrorRanksBelowCostThatIsNot(t *testing.T) {
	l := ledger(1, 0, 19)
	l.Costs[1].Allocs, l.Costs[1].Bytes = 1, 64
	result, got := run(l, last)
	if got != "3 last 95%, 2 last 0%, 1 last 5%" || slices.IndexFunc(result.Findings, finding.Finding.IsWithinError) != 1 {
		t.Errorf("got %s", got)
	}
}
