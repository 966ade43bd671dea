// fixture: bench --bench=Harness -benchtime=200x

package fixture

import "strconv"

var (
	sinkInt   int
	sinkAny   any
	sinkBytes []byte
	sink      int
)

//go:noinline
func lookup(key string) { sinkInt = len(key) }

//go:noinline
func keepAny(v any) { sinkAny = v }

func double(x int) int { return x + x }

func work() { sink += len(strconv.Itoa(sink)) }
