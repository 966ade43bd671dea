package fixture

import (
	"slices"
	"testing"
)

func BenchmarkCases(b *testing.B) {
	p, numbers := new(point), []int{1, 2}
	sequence := slices.Values(numbers)
	b.ResetTimer()
	for i := range b.N {
		closures(i)
		closureThatStays(i)
		methodValue(p)
		rangesOver(sequence)
		rangesOverInlined(numbers)
		defersInALoop(numbers)
	}
}
