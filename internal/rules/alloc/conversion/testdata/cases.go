// fixture: bench -benchtime=200x
// fixture: every allocation is marked

package fixture

import (
	"fmt"
	"io"
	"reflect"
)

var (
	sinkInt int
	sinkStr string
)

//go:noinline
func conversions(w io.Writer, s string, b []byte) {
	sinkStr = string(b)          // want conversion allocs=1 "string(b) copies" "sinkStr"
	_, _ = w.Write([]byte(s))    // want conversion allocs=1 "io.WriteString"
	sinkInt = len([]rune(s)[1:]) // want conversion allocs=1 "for its size"
}

func setByReflection(text []byte) {
	reflect.ValueOf(&sinkStr).Elem().SetString(string(text)) // want conversion allocs=1 "needs bytes of its own"
}

func runesToString(runes []rune) {
	sinkStr = string(runes) // want conversion "keep their offsets"
}

var names []string

//go:noinline
func keptAfterACheck(raw []byte) {
	name := string(raw) // want conversion "appended to names" "needs bytes of its own"
	if name == "" {
		fmt.Println(name)
	}
	names = append(names[:0], name)
}

//go:noinline
func changesTheCopy(s string) {
	runes := []rune(s) // want conversion "changes the copy" // not conversion "in place"
	runes[0], runes[1] = runes[1], runes[0]
	sinkInt = int(runes[sinkInt&1])
}

var keptBytes []byte

//go:noinline
func keepsTheCopy(s string) {
	keptBytes = []byte(s) // want conversion "storage of their own" // not conversion "reused"
}
