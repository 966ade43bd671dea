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

func inFrontFromAnOuterLoop(words []string) {
	text := ""
	for _, word := range words {
		for range 2 {
			text += "." // want string-build "puts text in front" // not string-build "Builder"
		}
		text = word + text // want string-build "goes in front"
	}
	sinkStr = text
}

func alsoCut(words []string) {
	text := ""
	for _, word := range words {
		text += word // want string-build "also rewrites" // not string-build "Builder"
		if len(text) > 200 {
			text = text[100:]
		}
	}
	sinkStr = text
}

func anotherInEachPass(words []string) {
	for i := range words {
		words[i] += "!" // want string-build "Adding to" // not string-build "after the loop"
		words[i] = words[i][:4]
	}
}

func startsAnew(words []string) {
	var text string
	for _, word := range words {
		text = word
		text += "!" // want string-build "Adding to" // not string-build "after the loop"
		sinkStr = text
	}
}
