package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hone/hone/internal/analysis/compare"
)

// busyNeighbour takes up to so many cores for a while, rests, and starts again.
func busyNeighbour(ctx context.Context, cores int) {
	spell := func() time.Duration { return 200*time.Millisecond + rand.N(2*time.Second) }
	for ; ctx.Err() == nil; time.Sleep(spell()) {
		var group sync.WaitGroup
		until := time.Now().Add(spell())
		for range 1 + rand.IntN(cores) {
			group.Go(func() {
				for memory := make([]byte, 8<<20); time.Now().Before(until); {
					clear(memory)
				}
			})
		}
		group.Wait()
	}
}

// workload counts words in so many passes. padding is code that is linked but never run, and moves what follows it.
func workload(passes, padding int) string {
	return fmt.Sprintf(`package m
var Hook func(int) int
func init() { Hook = func(x int) int { %s return x } }
//go:noinline
func count(text []byte, lengths *[32]int) {
	length := 0
	for _, c := range text {
		if c == ' ' { lengths[length&31]++; length = 0 } else { length++ }
	}
}
func Work(text []byte) (lengths [32]int) {
	for range %d { count(text, &lengths) }
	return lengths
}`, strings.Repeat("x = x*x + 3; ", padding), passes)
}

const workloadBenchmark = `package m
import ("bytes"; "testing")
func BenchmarkWork(b *testing.B) {
	text := bytes.Repeat([]byte("some words of unequal length "), 8)
	for b.Loop() { Work(text) }
}`

// BenchmarkCalibration is one comparison for each iteration, beside a busy neighbour.
// The usual way is ten samples of one side and then ten of the other, with benchstat's test.
func BenchmarkCalibration(b *testing.B) {
	for name, passes := range map[string]int{"harmless": 20, "slower": 21} {
		b.Run(name, func(b *testing.B) {
			u := inRepository(b, "m.go", workload(20, 0), "m_test.go", workloadBenchmark)
			u.tool("go", "test", "-c", "-o", "old.test")
			u.hone("ab", "--count=1")
			go busyNeighbour(b.Context(), runtime.NumCPU())
			counts := map[string]float64{"false-alarms": 0, "usual-way-differs": 0}
			for b.Loop() {
				u.write("m.go", workload(passes, 1+rand.IntN(40)))
				began := time.Now()
				row := u.comparison("ab", "--all", "--explain=false").Rows[0]
				counts["s/trial"] += time.Since(began).Seconds()
				switch verdict := row.Verdict; {
				case verdict == compare.Better || verdict == compare.Worse && passes == 20:
					counts["false-alarms"]++
				case row.ChangeLow == nil:
					counts["too-few-rounds"]++
				default:
					counts[verdict]++
				}
				u.tool("go", "test", "-c", "-o", "new.test")
				for _, side := range []string{"old", "new"} {
					u.write(side+".txt", u.tool("./"+side+".test", "-test.bench=.", "-test.count=10", "-test.benchtime=50ms"))
				}
				if *u.comparison("compare", "old.txt", "new.txt").Rows[0].P < 0.05 {
					counts["usual-way-differs"]++
				}
			}
			counts["s/trial"] /= float64(b.N)
			for unit, count := range counts {
				b.ReportMetric(count, unit)
			}
		})
	}
}
