package fixture

import (
	"slices"
	"strings"
	"testing"
)

func BenchmarkCases(b *testing.B) {
	long := strings.Repeat("x", 33)
	words := slices.Repeat([]string{"word"}, 100)
	for b.Loop() {
		longJoin(long, long)
		escapingJoin("a", "b")
		joinInLoop(words)
		putsInFront(words)
		inAHeader(words)
		inFrontFromAnOuterLoop(words)
		alsoCut(words)
		anotherInEachPass(words)
		startsAnew(words)
	}
}
