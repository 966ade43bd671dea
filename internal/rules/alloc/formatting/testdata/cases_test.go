package fixture

import "testing"

func BenchmarkCases(b *testing.B) {
	for i := range b.N {
		formatting("name", i)
		formatsAnything("constant")
		keepsSpaces("name", i)
		sinkStr, _ = changedLater(&last)
	}
}
