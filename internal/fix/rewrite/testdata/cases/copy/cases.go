package cases

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
)

var digits = regexp.MustCompile(`\d+`)

func Contains(data []byte) bool {
	return strings.Contains(string(data), "key") // fix
}

func Both(a, b []byte) bool {
	return strings.EqualFold(string(a), string(b)) // fix
}

func Index(s string, b byte) int {
	return bytes.IndexByte([]byte(s), b) // fix
}

func Matches(data []byte, s string) (bool, []int) {
	return digits.MatchString(string(data)), // fix
		digits.FindIndex([]byte(s)) // fix
}

func Count(data []byte) int {
	return utf8.RuneCountInString(string(data)) // fix
}

func Built(data []byte, s string) string {
	var builder strings.Builder
	var buffer bytes.Buffer
	builder.WriteString(string(data)) // fix

	buffer.Write([]byte(s)) // fix

	buffer.WriteString(string(data)) // fix
	return builder.String() + buffer.String()
}

func Echo(s string) string {
	buffer := bytes.NewBufferString(s)
	buffer.WriteString(string(buffer.Next(len(s)))) // refuse: the buffer's own
	return buffer.String()
}

func Later(data []byte) (s string) {
	var builder strings.Builder
	defer func() { s = builder.String() }()
	defer builder.WriteString(string(data)) // refuse: used later
	clear(data)
	return ""
}

func wipe(data []byte) byte {
	clear(data)
	return 0
}

func Wiped(data []byte) int {
	return strings.IndexByte(string(data), wipe(data)) // refuse: might change the bytes
}

func Trimmed(data []byte) string {
	return strings.TrimSpace(string(data)) // leave
}

func Other(data []byte, s string) bool {
	return strings.Contains(string(data), s) // refuse: copied instead
}

type counting struct {
	bytes.Buffer
	calls int
}

func (c *counting) WriteString(s string) (int, error) {
	c.calls++
	return c.Buffer.WriteString(s)
}

func Promoted(s string) int {
	var c counting
	c.Write([]byte(s)) // refuse: promoted
	var w io.Writer = &c
	w.Write([]byte(s)) // refuse: need not do
	return c.calls
}
