package fixture

import (
	"strconv"
	"testing"
)

func BenchmarkHarness(b *testing.B) {
	sinkBytes = make([]byte, 1<<20) // want harness "before the benchmark's loop" "ResetTimer"
	for i := 0; i < b.N; i++ {
		lookup(strconv.Itoa(i + 1000)) // want harness allocs=1 "benchmark's own work" "safe only if"
		keepAny(i + 1000)              // want boxing allocs=1 "passed to testdata.keepAny"
	}
}

func BenchmarkHollowIgnoresN(b *testing.B) {
	b.ReportAllocs()
	for range 100 {
		work()
	}
}

func BenchmarkHollowInside(b *testing.B) {
	b.Run("ignores", func(*testing.B) { work() })
}

func BenchmarkHollowResultUnused(b *testing.B) {
	for i := 0; i < b.N; i++ {
		double(i)
	}
}

func BenchmarkHollowResultDiscarded(b *testing.B) {
	var result int
	for i := range b.N {
		result = double(i)
	}
	_ = result
}

func BenchmarkHollowConstantInput(b *testing.B) {
	for range b.N {
		sink = double(21)
	}
}

func BenchmarkSoundButQuick(b *testing.B) {
	total := 0
	for i := range b.N {
		total += double(i)
	}
	sink = total
}

func BenchmarkSoundLoop(b *testing.B) {
	for b.Loop() {
		double(21)
	}
}

func repeat(b *testing.B, work func()) {
	for range b.N {
		work()
	}
}

func BenchmarkSoundThroughHelper(b *testing.B) { repeat(b, func() { sink++ }) }
