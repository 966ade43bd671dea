package edits

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

var _, _, _, _, _ = bytes.Clone, math.Abs, slices.Clone[[]int], strconv.Itoa, utf8.RuneCount

// want same
func Join(words []string) string {
	// old: text := ""; for _, word := range words { text += word }; return text
	return strings.Join(words, "")
}

// want same: panicked on both sides
func Third(list []int) int {
	// old: return list[0] + list[2] - list[0]
	return list[2]
}

// want same: none reached
func Rare(n uint64) string {
	if n*0x9e3779b97f4a7c15 == 12345 {
		// old: return "rare"
		return "ra" + "re"
	}
	return "usual"
}

// want different: nil
func Evens(list []int) []int {
	// old: var evens []int
	evens := make([]int, 0, len(list))
	for _, n := range list {
		if n%2 == 0 {
			evens = append(evens, n)
		}
	}
	return evens
}

// want different: Width("
func Width(text string) int {
	// old: return utf8.RuneCountInString(text)
	return len(text)
}

// want different: \x
func Clean(text string) string {
	// old: return string([]rune(text))
	return text
}

// want different: -1
func Half(n int) int {
	// old: return n / 2
	return n >> 1
}

// want different: NaN
func Larger(a, b float64) float64 {
	// old: return math.Max(a, b)
	return map[bool]float64{true: a, false: b}[a > b || a == b && !math.Signbit(a)]
}

// want different: the memory of data
func Head(data []byte) []byte {
	// old: return bytes.Clone(data[:min(len(data), 2)])
	return data[:min(len(data), 2)]
}

// want different: list[0]
func Median(list []int) int {
	// old: list = slices.Clone(list)
	_ = list
	if slices.Sort(list); len(list) == 0 {
		return 0
	}
	return list[len(list)/2]
}

// want different: src[1:]
func Shift(src, dst []byte) {
	// old: copy(dst, src)
	for i := range min(len(src), len(dst)) { dst[i] = src[i] }
}

// want different: bytes.Buffer
func Greet(w io.Writer, name string) {
	// old: fmt.Fprintf(w, "%q", name)
	fmt.Fprint(w, `"`+name+`"`)
}

// want different: Code
func Serve(w http.ResponseWriter, code bool) {
	// old: w.WriteHeader(201)
	w.WriteHeader(202)
}

var ErrEmpty = errors.New("empty")

// want different: ErrEmpty
func Check(text string) error {
	if text == "" {
		// old: return ErrEmpty
		return errors.New("empty")
	}
	return nil
}

// want different: wraps
func Open(name string) error {
	// old: return fmt.Errorf("%s: %w", name, io.EOF)
	return fmt.Errorf("%s: %v", name, io.EOF)
}

// want different: a panic: negative
func Root(n int) int {
	// old: if n < 0 { panic("negative") }
	n = max(n, 0)
	return int(math.Sqrt(float64(n)))
}

// want different: "debug"
func Level(name string) int {
	// old: if name == "debug" { return 1 }
	_ = name
	return 0
}

// want different: real
func Checksum(text string) int {
	// old: if len(text) > 20 && strings.Count(text, "q") == 11 { return -1 }
	_ = text
	return len(text)
}

// old: const limit = 3
const limit = 4

// want different: Fits
func Fits(list []bool) bool { return len(list) <= limit }

// old: func pad(text string) string { return text + "  " }
func pad(text string, n int) string { return text + strings.Repeat(" ", n) }

// want same
func Padded(text string) string {
	// old: return pad(text)
	return pad(text, 2)
}

// want different: Last[[]int, int]
func Last[S ~[]E, E any](list S) (last E) {
	// old: for _, last = range list {}
	for _, last = range list[:min(len(list), 8)] {}
	return last
}

// want skipped: takes or gives a function
func each(list []int, visit func(int)) {
	// old: for _, n := range list { visit(n) }
	for _, n := range slices.Backward(list) { visit(n) }
}

// want different: Digits
func Digits(list []int) (text string) {
	each(list, func(n int) { text += strconv.Itoa(n) })
	return text
}

// want skipped: disagrees with itself
func Keys(set map[string]bool) (keys []string) {
	// old: for key := range set { keys = append(keys, key) }
	for key := range set { keys = append(keys, key+"") }
	return keys
}
