package fixture

import (
	"io"
	"testing"
)

func BenchmarkCases(b *testing.B) {
	for i := range b.N {
		boxed(i)
		boxedSmall(i)
		boxedStruct(i)
		sinkAny = oneOfSeveralTypes(i)
		boxedForFmt(io.Discard, "name", i)
	}
}
