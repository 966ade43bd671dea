package fixture

import (
	"bufio"
	"os"
	"testing"
)

func open(b *testing.B, name string) *os.File {
	f, err := os.OpenFile(name, os.O_RDWR, 0)
	if err != nil {
		b.Skip(err)
	}
	b.Cleanup(func() { f.Close() })
	return f
}
func BenchmarkCases(b *testing.B) {
	null, zero := open(b, os.DevNull), open(b, "/dev/zero")
	buffered := bufio.NewWriter(&counted{file: null})
	for b.Loop() {
		writesLines(null)
		readsBytes(zero)
		writesThroughBuffer(buffered)
		writesBlocks(null, block)
		dribbles(null, block[:40])
		seeksBeforeEach(zero)
		opensForEach()
	}
}
