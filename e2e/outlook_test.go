package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/testenv"
)

const closePairs = `package m

func Close(points []int) (pairs int) {
	var kept []int
	for _, p := range points {
		kept = append(kept, p*p)
	}
	for _, a := range kept {
		for _, b := range kept {
			pairs += (a ^ b) & 1
		}
	}
	return pairs
}
`

const closePairsTest = `package m

import (
	"fmt"
	"testing"
)

func BenchmarkClose(b *testing.B) {
	for _, n := range []int{20, 2000} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			points := make([]int, n)
			for b.Loop() {
				Close(points)
			}
		})
	}
}
`

func TestGrowthWithTheInputComesFirst(t *testing.T) {
	u := inModule(t, "close.go", closePairs, "close_test.go", closePairsTest)
	for _, target := range u.hone("bench", "-benchtime=50ms", "-count=3", "--json").report().Targets {
		first, s := target.Findings[0], target.Scaling
		if s == nil || !s.IsSteep || s.SizeRatio != 100 || s.Line < 8 || first.Line < 8 || !strings.Contains(first.Cause, "and this line is why") {
			t.Errorf("%s has the growth %+v, and leads with %+v", target.Name, s, first)
		}
		if first.Gain == nil || first.Gain.Of != finding.OfElapsed || first.Gain.Speedup <= 1 {
			t.Errorf("%s: the gain is %+v", target.Name, first.Gain)
		}
	}
	u.hone("why", "--bench", "Close/n=20$").says("From n=20 to n=2000, 100 times the input takes", "Gain: Removing this would make it")
	u.hone("why", "--focus", "Close").lacks("times as fast", "times the input")
}

func TestAFlatProfileIsAddedUp(t *testing.T) {
	t.Parallel()
	in(t, t.TempDir()).hone("why", testenv.Data(t, "large", "compiler-cpu.pb.gz")).says("spread thin", "By call", "ssa.regalloc", "By kind: hot-spot", "ssa.applyRewrite", "string-build")
}

// With one thread, as on a busy machine, a goroutine waits only when the holder is interrupted.
func TestContentionShowsWhereGoroutinesSeldomRunAtOnce(t *testing.T) {
	u := inModule(t, "hits.go", `package m

import "sync"

type Hits struct {
	mu     sync.Mutex
	byPage map[int]int
}

func (h *Hits) Add(page int) {
	h.mu.Lock()
	h.byPage[page]++
	h.mu.Unlock()
}
`, "hits_test.go", `package m

import "testing"

func count(b *testing.B, hits func() *Hits) {
	b.SetParallelism(2)
	b.RunParallel(func(pb *testing.PB) {
		for h, page := hits(), 0; pb.Next(); page++ {
			h.Add(page & 255)
		}
	})
}

func fresh() *Hits { return &Hits{byPage: map[int]int{}} }

func BenchmarkShared(b *testing.B) { h := fresh(); count(b, func() *Hits { return h }) }

func BenchmarkApart(b *testing.B) { count(b, fresh) }
`)
	for _, target := range u.hone("bench", "-benchtime=200ms", "-count=1", "-cpu=1", "--json").report().Targets {
		i := slices.IndexFunc(target.Findings, func(f finding.Finding) bool { return f.Kind == finding.LockContention })
		if i >= 0 != (target.Name == "BenchmarkShared") || i >= 0 && !strings.Contains(target.Findings[i].Advice, "hash of page") {
			t.Errorf("%s has %+v", target.Name, target.Findings)
		}
	}
}

// removable has benchmarks whose cost on the marked line goes when the variable FIXED is set.
const removable = `package m

import (
	"os"
	"time"
)

var (
	fixed = os.Getenv("FIXED") != ""
	Sink  []*[8]int
)

func mix(x, n int) int {
	for range n {
		x = x*x + 1
	}
	return x
}

func waste(x, n int) int {
	for i := 0; i < n && !fixed; i++ {
		x = x*x + 3 // removed
	}
	return x
}

func Compute() int { return mix(1, 1000) + waste(1, 1000) }

func Waiting() int {
	time.Sleep(2 * time.Millisecond)
	return mix(1, 1e6) + waste(1, 4e6)
}

func Garbage() int {
	for i := 0; i < len(Sink) && !fixed; i++ {
		Sink[i] = new([8]int) // removed
	}
	return mix(1, 3000)
}
`

const removableTest = `package m

import "testing"

var sum int

func BenchmarkCompute(b *testing.B) { for b.Loop() { sum += Compute() } }
func BenchmarkWaiting(b *testing.B) { for b.Loop() { sum += Waiting() } }
func BenchmarkGarbage(b *testing.B) { Sink = make([]*[8]int, 100); for b.Loop() { sum += Garbage() } }
`

// BenchmarkGainBesideRemoval reports the speed-up that hone gives as the most, and the one measured with the cost gone.
func BenchmarkGainBesideRemoval(b *testing.B) {
	for _, name := range []string{"Compute", "Waiting", "Garbage"} {
		b.Run(name, func(b *testing.B) {
			u := inModule(b, "m.go", removable, "m_test.go", removableTest)
			for b.Loop() {
				before := u.hone("bench", "--bench", name, "--json").target("Benchmark" + name)
				after := u.with("FIXED=1").hone("bench", "--bench", name, "--json").target("Benchmark" + name)
				i := slices.IndexFunc(before.Findings, func(f finding.Finding) bool {
					return strings.HasSuffix(f.Function, ".waste") || strings.HasSuffix(f.Source, "// removed")
				})
				b.ReportMetric(before.Findings[i].Gain.Speedup, "said")
				b.ReportMetric(*before.Measured["ns/op"] / *after.Measured["ns/op"], "measured")
			}
		})
	}
}
