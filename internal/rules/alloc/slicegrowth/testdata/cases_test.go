package fixture

import (
	"slices"
	"testing"
)

func BenchmarkCases(b *testing.B) {
	words := slices.Repeat([]string{"word"}, 100)
	full, long := make([]int, 50), []string{string(make([]byte, 100))}
	for b.Loop() {
		growSlice(words)
		growBuilder(words)
		growsOnSeveralLines()
		sinkInt = len(returnedList(words))
		allocatedOnce(words)
		outgrowsItsArray(words)
		toldHowMany(100, words)
		branchesOff(full)
		putsInFront(full)
		inBatches()
		between(0, 100, 100)
		oneWrite(long)
	}
}
