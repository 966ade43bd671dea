package fixture

import "testing"

func BenchmarkCases(b *testing.B) {
	for b.Loop() {
		spin()
		rest()
	}
}
