// fixture: bench -benchtime=200x
// fixture: every allocation is marked

package fixture

import (
	"fmt"
	"io"
)

var sinkAny any

type point struct{ x, y, z int }

func boxed(i int) {
	sinkAny = i + 1000 // want boxing allocs=1 bytes=8 "i + 1000 (int)" "sinkAny"
}

func boxedSmall(i int) { sinkAny = i & 127 }

func boxedStruct(i int) {
	sinkAny = point{x: i} // want boxing allocs=1 bytes=24 "(point)"
}

//go:noinline
func boxedForFmt(w io.Writer, name string, i int) {
	fmt.Fprintf(w, "%s %s %d", // not boxing
		"constant",
		name, i+1000) // want boxing allocs=2 "name (string) and i+1000 (int)" "fmt.Fprintf"
}

//go:noinline
func oneOfSeveralTypes(i int) any {
	if i < 0 {
		return "negative"
	}
	return point{x: i} // want boxing allocs=1 "several types" // not boxing "the concrete type"
}
