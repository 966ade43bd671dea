package fixture

import "testing"

func BenchmarkMaps(b *testing.B) {
	for b.Loop() {
		indexedKeys()
		keysWithNoIndex()
		denseKeys()
		hashedKeys()
		stringKeys()
		fixedSet()
		fixedTable()
		smallSets()
		largeSet()
	}
}
