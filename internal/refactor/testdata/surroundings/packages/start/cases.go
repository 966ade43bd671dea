package start

import (
	"fmt"

	"example.com/m/lib"
)

type (
	called int
	valued int
	boxed  int
	late   int
)

var (
	first  = lib.Zero[called]()
	zero   = lib.Zero[valued]
	second = zero()
	third  = fmt.Sprint(lib.Box[boxed]{})
)

func (n called) String() string {
	return map[called]string{0: "a", 1: "b"}[n] // hoist: sync.Once
}

func (n valued) String() string {
	return map[valued]string{0: "a", 1: "b"}[n] // hoist: sync.Once
}

func (n boxed) String() string {
	return map[boxed]string{0: "a", 1: "b"}[n] // hoist: sync.Once
}

func (n late) String() string {
	return map[late]string{0: "a", 1: "b"}[n] // hoist: var stringTable = map
}
