package fixture

import "testing"

func BenchmarkCases(b *testing.B) {
	for i := range b.N {
		tooLargeSlice(i)
		tooLargeVariable(i)
		sinkBytes, _ = tooLargeAndReturned()
	}
}
