// Package wrong has what each rewrite would make of code that its conditions refuse.
package wrong

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// want different: Quote
func Quote(buf *bytes.Buffer) {
	old := unsafe.String(&buf.Bytes()[0], buf.Len())
	buf.Reset()
	// old: fmt.Fprintf(buf, "<<%s>>", old)
	buf.WriteString("<<"); buf.WriteString(old); buf.WriteString(">>")
}

func who() string {
	pc, _, _, _ := runtime.Caller(1)
	return runtime.FuncForPC(pc).Name()
}

// want different: Scan("?")
//
//go:noinline
func Scan(text string) (origin string) {
	// old: for _, field := range strings.Split(text, ",") {
	for field := range strings.SplitSeq(text, ",") {
		if field == "?" {
			origin = who()
		}
	}
	return origin
}

// want different: Totals(2
func Totals(passes int, row []int) (sizes []int) {
	for all, pass := []int(nil), 0; pass < passes; pass++ {
		// old:
		all = make([]int, 0, len(row))
		for _, v := range row {
			all = append(all, v)
		}
		sizes = append(sizes, len(all))
	}
	return sizes
}

// want different: Lengths(2
func Lengths(passes int, words []string) (sizes []int) {
	for line := ""; passes > 0; passes-- {
		// old: for _, word := range words { line += word }
		var built strings.Builder; for _, word := range words { built.WriteString(word) }; line = built.String()
		sizes = append(sizes, len(line))
	}
	return sizes
}

// want different: Decode
func Decode(count int, data []byte) []int {
	var values []int
	// old:
	if count > 0 { values = make([]int, 0, count) }
	for i := 0; i < count; i++ {
		values = append(values, int(data[i]))
	}
	return values
}

// want different: the memory of raw
func Name(prefix string, raw []byte) string {
	view := unsafe.String(&raw[0], len(raw))
	// old: return fmt.Sprintf("%s%s", prefix, view)
	return prefix + view
}

type Cursor struct{ File, Part string }

func (c *Cursor) advance() int {
	c.File, c.Part = c.Part, c.File
	return len(c.File)
}

// want different: Cursor
func Next(c *Cursor) (string, int) {
	// old: return fmt.Sprintf("%s/%s", c.File, c.Part), c.advance()
	return c.File + "/" + c.Part, c.advance()
}

var blocks = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// want different: ; got := Pad(
func Pad(secret string, size int) string {
	// old: var block bytes.Buffer
	block := blocks.Get().(*bytes.Buffer); block.Reset(); defer blocks.Put(block)
	block.Grow(size)
	block.WriteString(secret)
	raw := block.Bytes()
	return base64.StdEncoding.EncodeToString(raw[:size])
}

type Level int

const Warn Level = 2

// want different: "level warn"
var Banner = fmt.Sprint("level ", Warn)

// old:
var levelNames = map[Level]string{0: "debug", 1: "info", 2: "warn"}

// want same
func (l Level) String() string {
	// old: return map[Level]string{0: "debug", 1: "info", 2: "warn"}[l]
	return levelNames[l]
}
