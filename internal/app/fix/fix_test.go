package fix

import (
	"iter"
	"strings"
	"testing"
	"time"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/refactor"
	"github.com/hone/hone/internal/testenv"
)

// withRewrites runs the job with rules that each replace one text with another, whatever the line.
func withRewrites(t *testing.T, options Options, files []string, rewrites ...[3]string) map[string]Fix {
	options.Dir = testenv.WriteFiles(t, t.TempDir(), append([]string{"go.mod", "module example.com/m\n\ngo 1.26\n"}, files...)...)
	options.Store, options.Packages, options.Bench = store.At(t.TempDir()), []string{"."}, "."
	// Counts of allocations do not vary, so one short round settles them.
	options.Count, options.Iterations, options.Threshold, options.Budget = 1, 100, compare.DefaultThreshold, 10*time.Minute
	options.Progress, options.Announce, options.Concluded, options.Plan = func(string, time.Duration) {}, func(string) {}, func(Fix) {}, func(string) {}
	options.propose = func(w *refactor.Workspace, claim finding.Claim) iter.Seq[refactor.Proposal] {
		return func(yield func(refactor.Proposal) bool) {
			for _, r := range rewrites {
				content := w.Current(claim.Path)
				if strings.Contains(content, r[1]) && !yield(refactor.Proposal{Rule: r[0], Key: r[0], Files: map[string]string{claim.Path: strings.Replace(content, r[1], r[2], 1)}}) {
					return
				}
			}
		}
	}
	result, err := Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	fixes := map[string]Fix{}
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
		[3]string{"racy", "return make([]byte, n+100)", "calls++\n\treturn make([]byte, n+100, 4000)"},
		[3]string{"wasteful", "n+100", "n+100, 4000"})
	wantRejected(t, fixes, map[string]string{
		"wrong": "TestPad fails: m_test.go:13: got 0 bytes", "unbuildable": "undefined: m", "racy": "data race in example.com/m.Pad", "wasteful": "Pad got worse",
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
	fixes := withRewrites(t, Options{}, []string{"m.go", source, "m_test.go", tests}, [3]string{"partial", "1000+n", "100*n"})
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
		if harm, gain := j.judge(rows); harm != want && (harm != "" || gain != want) || want == "" && gain != "" {
			t.Errorf("got harm %q and gain %q, want %q", harm, gain, want)
		}
	}
	early := row("ns/op", compare.Inconclusive, 0)
	early.ChangeLow = nil
	if j.isSettled([]compare.Row{early, fewer}, 3, true) {
		t.Error("fewer allocations end a comparison before a slowdown could have shown")
	}
}
