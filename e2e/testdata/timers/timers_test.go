package timers

import (
	"context"
	"runtime/pprof"
	"testing"
	"time"
)

var (
	sink     *[4]int
	sinkTiny *int32
	sinkInt  int
	junk     [][]byte
)

func untimed(n int) {
	junk = nil
	for range n {
		junk = append(junk, make([]byte, 100))
	}
}

func BenchmarkSetupBeforeReset(b *testing.B) {
	untimed(50_000)
	b.ResetTimer()
	for range b.N {
		sink = new([4]int) // timed
	}
}

func BenchmarkSetupBeforeLoop(b *testing.B) {
	untimed(50_000)
	for b.Loop() {
		sink = new([4]int) // timed
	}
	untimed(50_000)
}

func BenchmarkSetupThatGrowsWithN(b *testing.B) {
	b.ResetTimer()
	untimed(b.N / 10)
	b.ResetTimer()
	for range b.N {
		sink = new([4]int) // timed
	}
}

func BenchmarkPaused(b *testing.B) {
	for range b.N {
		b.StopTimer()
		untimed(100)
		b.StartTimer()
		sink = new([4]int) // timed
		descend(0)
	}
}

func BenchmarkParallel(b *testing.B) {
	untimed(1000)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			sink = new([4]int) // timed
		}
	})
}

func BenchmarkSleep(b *testing.B) {
	for b.Loop() {
		time.Sleep(5 * time.Millisecond)
	}
}

func descend(depth int) {
	if depth > 0 {
		descend(depth - 1)
		return
	}
	for i := range 50_000 {
		sinkInt += i
	}
}

func BenchmarkRecursion(b *testing.B) {
	pprof.Do(context.Background(), pprof.Labels("phase", "deep"), func(context.Context) {
		for range b.N {
			descend(200)
		}
	})
}

func BenchmarkFixedCost(b *testing.B) {
	junk = make([][]byte, 1<<20)
	for range b.N {
		sink = new([4]int) // timed
	}
}

func BenchmarkHugeOperation(b *testing.B) {
	for b.Loop() {
		for range 4_000_000 {
			sink = new([4]int)
		}
	}
}

func BenchmarkTiny(b *testing.B) {
	for b.Loop() {
		sinkTiny = new(int32)
	}
}
