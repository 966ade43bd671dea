package fixture

import "testing"

func BenchmarkCases(b *testing.B) {
	for i := range b.N {
		library("a,b,c", i)
	}
}
