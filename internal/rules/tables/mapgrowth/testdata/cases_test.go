package fixture

import (
	"slices"
	"testing"
)

func BenchmarkCases(b *testing.B) {
	words := slices.Repeat([]string{"word"}, 100)
	for b.Loop() {
		growMap(100)
		growLargeMap(3000)
		growMapByLaterCount(words)
		largeValues(words)
		largeKeys(words)
		sizedTooSmall(words)
		keysRepeat()
		literalThatVaries(1)
	}
}
