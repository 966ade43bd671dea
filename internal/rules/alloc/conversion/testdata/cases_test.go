package fixture

import (
	"io"
	"strings"
	"testing"
)

func BenchmarkCases(b *testing.B) {
	long := strings.Repeat("x", 33)
	longBytes, runes := []byte(long), []rune(long)
	for b.Loop() {
		conversions(io.Discard, long, longBytes)
		setByReflection(longBytes)
		runesToString(runes)
		keptAfterACheck(longBytes)
		changesTheCopy(long)
		keepsTheCopy(long)
	}
}
