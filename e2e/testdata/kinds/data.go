package kinds

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"text/template"
)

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
func escapingSlice(n int) {
	sinkBytes = make([]byte, n) // want escape allocs=1 "sinkBytes"
}

func tooLargeSlice(i int) {
	table := make([]byte, 100<<10) // want too-large allocs=1 "64 KiB" "Make it smaller"
	table[i%len(table)] = 1
	sinkInt = int(table[7])
}

//go:noinline
func tooLargeAndReturned() ([]byte, *[100 << 10]byte) {
	table := make([]byte, 100<<10)         // want too-large allocs=1 "also returns it"
	return table[1:], new([100 << 10]byte) // want too-large allocs=1 "also returns it"
}

func setByReflection(text []byte) {
	reflect.ValueOf(&sinkStr).Elem().SetString(string(text)) // want conversion allocs=1 "needs bytes of its own"
}

//go:noinline
func formatsAnything(value any) {
	sinkStr = fmt.Sprintf("%5v", value) // want formatting "commonest types of value"
}

func tooLargeVariable(i int) {
	var table [200 << 10]byte // want too-large allocs=1 "128 KiB"
	table[i%len(table)] = 1
	sinkInt = int(table[7])
}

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

//go:noinline
func conversions(w io.Writer, s string, b []byte) {
	sinkStr = string(b)          // want conversion allocs=1 "string(b) copies" "sinkStr"
	_, _ = w.Write([]byte(s))    // want conversion allocs=1 "io.WriteString"
	sinkInt = len([]rune(s)[1:]) // want conversion allocs=1 "for its size"
}

func growSlice(words []string) {
	var lengths []int
	for _, word := range words {
		lengths = append(lengths, len(word)) // want slice-growth "room for 128 elements" "len(words)"
	}
	sinkInt = len(lengths)
}

func growBuilder(words []string) {
	var text strings.Builder
	for _, word := range words {
		text.WriteString(word) // want slice-growth "Grow"
	}
	sinkStr = text.String()
}

func growMap(n int) {
	seen := map[int]int{}
	for i := 0; i < n; i++ {
		seen[i] = i // want map-growth "about 112 entries" "make(map[int]int, n)"
	}
	sinkInt = len(seen)
}

func growMapByLaterCount(words []string) {
	seen := map[int]int{}
	later := words[1:]
	for i := range later {
		seen[i] = i // want map-growth "just before the loop" "len(later)"
	}
	sinkInt = len(seen)
}

func runesToString(runes []rune) {
	sinkStr = string(runes) // want conversion "keep their offsets"
}

func growLargeMap(n int) {
	seen := map[int]struct{}{}
	for i := range n {
		seen[i] = struct{}{} // want map-growth "about 3,584 entries"
	}
	sinkInt = len(seen)
}

type level int

func (level) String() string { return "level" }

//go:noinline
func formatting(name string, i int) {
	sinkStr = fmt.Sprintf("%s:%d", name, i&127) // want formatting "name + \":\" + strconv.Itoa(i&127)" // want boxing allocs=1 "name (string) is"
	sinkStr = fmt.Sprintf("%v", level(i&127))   // want formatting "Use strconv and +"
}

func library(line string, i int) {
	sinkInt = len(strings.Split(line, ",")) // want library-alloc allocs=1 "strings.Split" "SplitSeq"
	sinkStr = strconv.Itoa(i + 1000)        // want library-alloc allocs=1 "strconv.Append"
	sinkInt = cap(make(chan int, i&1))      // want library-alloc allocs=1 "channel"
}

const greeting = "Hello, {{.}}"

func constantSetup(name string) {
	sinkAny = regexp.MustCompile(`^[a-z]+$`)       // want repeated-setup "pattern is constant"
	t := template.New("greeting")                  // want library-alloc "template.New allocates inside"
	sinkAny, _ = t.Parse(greeting)                 // want repeated-setup "template is constant"
	sinkAny, _ = regexp.MatchString(`^\w+$`, name) // want repeated-setup "pattern is constant" // want library-alloc?
}

//go:noinline
func variableSetup(pattern string) {
	sinkAny = regexp.MustCompile(pattern) // want library-alloc "not a constant"
}

var compileOnce = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^a+$`) }) // not repeated-setup // want library-alloc?

func setupOnce() { sinkAny = compileOnce() }

//go:noinline
func lookup(key string) { sinkInt = len(key) }

//go:noinline
func keepAny(v any) { sinkAny = v }
