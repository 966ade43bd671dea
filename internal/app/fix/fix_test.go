package fix

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/refactor"
	"github.com/hone/hone/internal/testenv"
)

// resultOf runs the job with rules that each replace one text with another, on the line that has it. A rule called "draft" is one.
func resultOf(t *testing.T, options Options, files []string, rewrites ...[3]string) *Result {
	options.Dir = testenv.WriteFiles(t, t.TempDir(), append([]string{"go.mod", "module example.com/m\n\ngo 1.26\n"}, files...)...)
	options.Store, options.Packages, options.Bench = store.At(t.TempDir()), []string{"."}, "."
	// Counts of allocations do not vary, so one short round settles them.
	options.Count, options.Iterations, options.Threshold, options.Budget = 1, 100, compare.DefaultThreshold, 10*time.Minute
	options.Progress, options.Announce, options.Concluded, options.Plan = func(string, time.Duration) {}, func(string) {}, func(Fix) {}, func(string) {}
	options.propose = func(w *refactor.Workspace, claim finding.Claim) iter.Seq[refactor.Proposal] {
		return func(yield func(refactor.Proposal) bool) {
			for _, r := range rewrites {
				content := w.Current(claim.Path)
				proposal := refactor.Proposal{Rule: r[0], Key: r[0], IsDraft: r[0] == "draft", Files: map[string]string{claim.Path: strings.Replace(content, r[1], r[2], 1)}}
				if strings.Contains(strings.Split(content, "\n")[claim.Line-1], r[1]) && !yield(proposal) {
					return
				}
			}
		}
	}
	result, err := Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// withRewrites expects all of them to be rejected.
func withRewrites(t *testing.T, options Options, files []string, rewrites ...[3]string) map[string]Fix {
	result, fixes := resultOf(t, options, files, rewrites...), map[string]Fix{}
	for _, f := range result.Fixes {
		fixes[f.Rule] = f
	}
	if result.Patch != "" {
		t.Errorf("a patch is offered:\n%s", result.Patch)
	}
	if !result.Tests.Race {
		delete(fixes, "racy")
	}
	return fixes
}

func wantRejected(t *testing.T, fixes map[string]Fix, reasons map[string]string) {
	for rule, reason := range reasons {
		if f, tried := fixes[rule]; !tried && rule != "racy" || tried && (f.Verdict != Rejected || !strings.Contains(f.Reason, reason)) {
			t.Errorf("%s is %s because %q, want it rejected for %q", rule, f.Verdict, f.Reason, reason)
		}
	}
}

func TestBrokenRewritesAreRejected(t *testing.T) {
	t.Parallel()
	const source = `package m

var (
	sink  []byte
	calls int
)

func Pad(n int) []byte {
	return make([]byte, n+100)
}
`
	const tests = `package m

import (
	"sync"
	"testing"
)

func TestPad(t *testing.T) {
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			if got := len(Pad(1)); got != 101 {
				t.Errorf("got %d bytes", got)
			}
		})
	}
	group.Wait()
}

func BenchmarkPad(b *testing.B) {
	for b.Loop() {
		sink = Pad(1)
	}
}
`
	// The first is quicker and allocates less, and with -cover the tests would not see it.
	fixes := withRewrites(t, Options{}, []string{"m.go", source, "m_test.go", tests},
		[3]string{"wrong", "make([]byte, n+100)", "nil"},
		[3]string{"unbuildable", "n+100", "m+100"},
		[3]string{"racy", "return make([]byte, n+100)", "calls++\n\treturn make([]byte, n+100, n+4000)"},
		[3]string{"subtle", "make([]byte, n+100)", "make([]byte, max(n, 0)+100)"},
		[3]string{"wasteful", "n+100", "n+100, n+4000"})
	wantRejected(t, fixes, map[string]string{
		"wrong": "TestPad fails: m_test.go:13: got 0 bytes", "unbuildable": "undefined: m", "racy": "data race in example.com/m.Pad", "wasteful": "Pad got worse",
		"subtle": "m.Pad gives other results: after got := Pad(-1)",
	})
}

func TestAFixThatHarmsALesserBenchmarkIsWithdrawn(t *testing.T) {
	t.Parallel()
	const source = `package m

var sink, other []byte

func Pad(n int) []byte {
	return make([]byte, n, 1000+n)
}
`
	const tests = `package m

import "testing"

func BenchmarkOne(b *testing.B) {
	for b.Loop() {
		sink = Pad(1)
	}
}

func BenchmarkTwo(b *testing.B) {
	for b.Loop() {
		sink = Pad(2)
	}
}

func BenchmarkLarge(b *testing.B) {
	for b.Loop() {
		sink = Pad(100)
		for range 4 {
			other = make([]byte, 2000)
		}
	}
}
`
	fixes := withRewrites(t, Options{}, []string{"m.go", source, "m_test.go", tests}, [3]string{"partial", "1000+n", "max(100*min(n, 1000), n)"})
	wantRejected(t, fixes, map[string]string{"partial": "with all fixes up to this one, Large got worse"})
}

func TestARewriteThatChangesAProgramsOutputIsRejected(t *testing.T) {
	t.Parallel()
	const source = `package main

import "fmt"

var sink []byte

func main() {
	for range 3000 {
		sink = make([]byte, 10_000)
	}
	fmt.Println(len(sink))
}
`
	var options Options
	options.Programs = []string{"."}
	fixes := withRewrites(t, options, []string{"main.go", source}, [3]string{"wrong", "10_000", "1"})
	wantRejected(t, fixes, map[string]string{"wrong": "the program's output changed"})
}

const threeCosts = `package m

var sink []byte

func One() { sink = make([]byte, 1, 1000) }

func Two() { sink = make([]byte, 2, 2000) }

func Idle() { sink = make([]byte, 3, 3000) }

func Nth(n int) byte { return make([]byte, max(n, 0)+4000)[n] }
`

const allCosts = `package m

import "testing"

func BenchmarkAll(b *testing.B) {
	for b.Loop() {
		One()
		Two()
		Idle()
		Nth(5)
	}
}
`

func TestFixesAreMeasuredTogetherAndNoneRidesOnAnothersGain(t *testing.T) {
	t.Parallel()
	r := resultOf(t, Options{WithDrafts: true}, []string{"m.go", threeCosts, "m_test.go", allCosts},
		[3]string{"one", "1, 1000", "1"}, [3]string{"two", "2, 2000", "2"}, [3]string{"idle", "3, 3000", "3, 2999+1"}, [3]string{"draft", "max(n, 0)+4000", "10"})
	got := map[string]string{}
	for _, f := range slices.Concat(r.Fixes, r.Drafts) {
		got[f.Rule] = fmt.Sprint(f.Verdict, f.Batch)
	}
	// The idle one is tried again once the draft has made its line the costliest.
	if want := "map[draft:tested3 idle:rejected4 one:proved1 two:proved1]"; fmt.Sprint(got) != want || r.Drafts[0].Rule != "draft" {
		t.Errorf("got %v, want %s", got, want)
	}
	if strings.Contains(r.Patch, "10)[n]") || !strings.Contains(r.PatchWithDrafts, "10)[n]") || strings.Contains(r.PatchWithDrafts, "2999") || *r.Comparison != "@2" {
		t.Errorf("the comparison is %s, and the patches are\n%s\n%s", *r.Comparison, r.Patch, r.PatchWithDrafts)
	}
}

func TestTheBudgetIsPlannedForALongProgram(t *testing.T) {
	for _, c := range []struct {
		run, budget time.Duration
		isDefault   bool
		rounds      int
		says        string
	}{
		{time.Second, DefaultBudget, true, 0, ""},
		{30 * time.Second, DefaultBudget, true, 4, "a budget of 5m0s allows one comparison, of 4 rounds"},
		{60 * time.Second, DefaultBudget, true, 4, "a budget of 9m18s"},
		{30 * time.Second, 10 * time.Minute, false, 9, "of 9 rounds"},
		{30 * time.Second, 2 * time.Minute, false, 4, "only if the edits save much. About 4m36s is safe"},
	} {
		said := ""
		j := &job{isDefaultBudget: c.isDefault, deadline: time.Now().Add(c.budget), first: &survey{targets: []*target{{}}}}
		j.Budget, j.Plan, j.first.targets[0].Measured = c.budget, func(news string) { said = news }, map[string]*float64{"real_ns": new(float64(c.run))}
		if j.plan(); j.allowance.rounds != c.rounds || !strings.Contains(said, c.says) || (said == "") != (c.says == "") {
			t.Errorf("%+v: %d rounds, and %q", c, j.allowance.rounds, said)
		}
	}
}

func TestAFixNeedsAGainAndNoHarm(t *testing.T) {
	row := func(unit, verdict string, change float64) compare.Row {
		return compare.Row{Key: compare.Key{Name: "Parse", Unit: unit}, Verdict: verdict, Change: &change, ChangeLow: new(change - 0.2)}
	}
	fewer := row("allocs/op", compare.Better, -0.5)
	j := &job{}
	j.Threshold = compare.DefaultThreshold
	for want, rows := range map[string][]compare.Row{
		"Parse got better: allocs/op -50%":                {row("ns/op", compare.Inconclusive, 0.02), fewer},
		"Parse got better: ns/op -20% and allocs/op -50%": {row("ns/op", compare.Better, -0.2), fewer},
		"Parse got worse: B/op +30%":                      {row("ns/op", compare.Better, -0.2), row("B/op", compare.Worse, 0.3), fewer},
		"Parse may have got slower: ns/op +15%":           {row("ns/op", compare.Inconclusive, 0.15), fewer},
		"":                                                {row("ns/op", compare.Inconclusive, -0.1), row("items/s", compare.Better, 0.1)},
	} {
		if harm, gain := j.judge(rows, false); harm != want && (harm != "" || gain != want) || want == "" && gain != "" {
			t.Errorf("got harm %q and gain %q, want %q", harm, gain, want)
		}
	}
	more := row("B/op", compare.Worse, 0.3)
	if harm, gain := j.judge([]compare.Row{row("ns/op", compare.Better, -0.9), more}, true); harm != "" || !strings.HasSuffix(gain, "at the price of B/op +30%") {
		t.Errorf("a draft that buys time has harm %q and gain %q", harm, gain)
	}
	if harm, _ := j.judge([]compare.Row{row("ns/op", compare.Same, 0), more, fewer}, true); harm == "" {
		t.Error("a draft may allocate more and be no quicker")
	}
	early := row("ns/op", compare.Inconclusive, 0)
	early.ChangeLow = nil
	if j.isSettled([]compare.Row{early, fewer}, 3, comparison{onlyAllocation: true}) {
		t.Error("fewer allocations end a comparison before a slowdown could have shown")
	}
}
