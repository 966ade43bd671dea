// fixture: bench -benchtime=200x
// fixture: every allocation is marked

package fixture

import "strings"

var (
	sinkInt int
	sinkStr string
)

//go:noinline
func longJoin(a, b string) {
	joined := a + b // want string-build allocs=1 "does not escape" "for its size"
	sinkInt = strings.IndexByte(joined, '!')
}

//go:noinline
func escapingJoin(a, b string) {
	sinkStr = a + "-" + b // want string-build allocs=1 "sinkStr"
}

func joinInLoop(words []string) {
	text := ""
	for _, word := range words {
		text += word // want string-build "copies all of text" "strings.Builder"
	}
	sinkStr = text
}

func putsInFront(words []string) {
	text := ""
	for _, word := range words {
		text = word + text // want string-build "in front" // not string-build "Builder"
	}
	sinkStr = text
}

func inAHeader(words []string) {
	for text, i := "", 0; i < len(words); i++ {
		text += words[i] // want string-build "Each pass"
		sinkStr = text
	}
}
