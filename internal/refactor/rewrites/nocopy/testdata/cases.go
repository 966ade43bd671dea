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

// EveryTwin gets short texts too, for which the two packages have different shortcuts.
func EveryTwin(s, t string, r rune, n uint8) (results []any) {
	s, t = s[:min(len(s), int(n%12))], t[:min(len(t), int(n%3))]
	add := func(values ...any) { results = append(results, values...) }

	add(bytes.Compare([]byte(s), []byte(t))) // fix

	add(bytes.Count([]byte(s), []byte(t))) // fix

	add(bytes.EqualFold([]byte(s), []byte(t))) // fix

	add(bytes.HasPrefix([]byte(s), []byte(t))) // fix

	add(bytes.HasSuffix([]byte(s), []byte(t))) // fix

	add(bytes.Index([]byte(s), []byte(t))) // fix

	add(bytes.LastIndex([]byte(s), []byte(t))) // fix

	add(bytes.ContainsAny([]byte(s), t)) // fix

	add(bytes.IndexAny([]byte(s), t)) // fix

	add(bytes.LastIndexAny([]byte(s), t)) // fix

	add(bytes.IndexRune([]byte(s), r)) // fix

	add(bytes.ContainsRune([]byte(s), utf8.RuneError)) // fix

	add(bytes.LastIndexByte([]byte(s), n)) // fix

	add(utf8.Valid([]byte(s))) // fix

	add(utf8.DecodeRune([]byte(s))) // fix

	add(utf8.DecodeLastRune([]byte(s))) // fix

	return results
}

func AlsoPrintedTo(data []byte) string {
	var buffer bytes.Buffer
	io.WriteString(&buffer, "<")
	buffer.WriteString(string(data)) // fix
	return buffer.String()
}

func OverItsOwnInput(data []byte) string {
	buffer := new(bytes.Buffer)
	*buffer = *bytes.NewBuffer(data)
	buffer.Next(len(data) - 1)
	buffer.WriteString(string(data[:len(data)/3])) // refuse: the buffer's own
	return buffer.String()
}
