package fixture

import "testing"

func BenchmarkCases(b *testing.B) {
	for b.Loop() {
		variableSize(100)
		variableSizeThatFits(32)
		hasABufferAlready(100)
		choosesInASwitch(100)
		sinkInt = returnsEarlyIfSmall(100)
		hasABufferForSomethingElse(100)
	}
}
