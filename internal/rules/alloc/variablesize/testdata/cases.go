// fixture: bench -benchtime=200x
// fixture: every allocation is marked

package fixture

import "bytes"

var sinkInt int

//go:noinline
func variableSize(n int) {
	scratch := make([]byte, n) // want variable-size allocs=1 "does not escape" "make([]byte, 0, 128)"
	sinkInt = bytes.IndexByte(scratch, 1)
}

//go:noinline
func variableSizeThatFits(n int) {
	scratch := make([]byte, n)
	sinkInt = bytes.IndexByte(scratch, 1)
}

//go:noinline
func hasABufferAlready(n int) {
	var small [64]byte
	scratch := small[:]
	if n > len(small) {
		scratch = make([]byte, n) // want variable-size allocs=1 "existing buffer" // not variable-size "Start from"
	}
	sinkInt = bytes.IndexByte(scratch, 1)
}

//go:noinline
func choosesInASwitch(n int) {
	var small [64]byte
	var scratch []byte
	switch {
	case n <= len(small):
		scratch = small[:n]
	default:
		scratch = make([]byte, n) // want variable-size "existing buffer"
	}
	sinkInt = bytes.IndexByte(scratch, 1)
}

//go:noinline
func returnsEarlyIfSmall(n int) int {
	if n <= 64 {
		var small [64]byte
		return bytes.IndexByte(small[:n], 1)
	}
	scratch := make([]byte, n) // want variable-size "existing buffer"
	return bytes.IndexByte(scratch, 1)
}

//go:noinline
func hasABufferForSomethingElse(n int) {
	var head [8]byte
	scratch := make([]byte, n) // want variable-size "Start from"
	sinkInt = bytes.Index(scratch, head[:])
}
