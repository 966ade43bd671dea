// fixture: bench -benchtime=200x
// fixture: every allocation is marked

package fixture

import (
	"strconv"
	"strings"
)

var (
	sinkInt int
	sinkStr string
)

func library(line string, i int) {
	sinkStr = strings.Split(line, ",")[1] // want library-alloc allocs=1 "strings.Split" "SplitSeq" // not library-alloc "is kept"
	sinkStr = strconv.Itoa(i + 1000)      // want library-alloc allocs=1 "kept in sinkStr" "strconv.Append"
	sinkInt = cap(make(chan int, i&1))    // want library-alloc allocs=1 "channel"
}
