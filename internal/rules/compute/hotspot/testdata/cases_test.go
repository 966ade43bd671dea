package fixture

import "testing"

func BenchmarkComputing(b *testing.B) {
	numbers := make([]int, 4000)
	for b.Loop() {
		removesOneByOne(numbers)
		for range 2 {
			sink += dot(numbers, numbers) + dot(numbers, numbers) + dot(numbers, numbers)
			scrambleAll(numbers)
		}
		sink += dotWithoutChecks(numbers, numbers) + gather(numbers, numbers)
	}
}

func BenchmarkCopying(b *testing.B) {
	numbers := make([]int, 4000)
	for b.Loop() {
		insertsOneByOne(numbers)
		copiesWhatOneCallReturns(numbers)
	}
}
