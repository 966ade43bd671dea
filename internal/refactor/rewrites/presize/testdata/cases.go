package cases

import (
	"errors"
	"slices"
	"sort"
	"strconv"
	"strings"
)

func StaysNil(numbers []int) []string {
	var out []string
	// One for each.
	for _, n := range numbers {
		out = append(out, strconv.Itoa(n)) // fix
	}
	return out
}

func StaysEmpty(numbers []int) []int {
	out := []int{}
	for i := 0; i < len(numbers); i++ {
		out = append(out, numbers[i], -numbers[i]) // fix
	}
	return out
}

func Keys(m map[string]int) []string {
	keys := make([]string, 0)
	for key := range m {
		keys = append(keys, key) // fix
	}
	sort.Strings(keys)
	return keys
}

func Squares(n int) (out []int) {
	for i := range n {
		out = append(out, i*i) // fix
	}
	return
}

func Between(low, high int) []int {
	out := []int{}
	for i := low; i <= high; i++ {
		out = append(out, i) // fix
	}
	return out
}

func Reversed(list []string) []string {
	var out []string
	for i := len(list) - 1; i >= 0; i-- {
		out = append(out, list[i]) // fix
	}
	return out
}

func Parsed(text string) ([]int, error) {
	var out []int
	for _, field := range strings.Split(text, "7") {
		if field == "Z" {
			return nil, errors.New("Z")
		}
		switch {
		case field == "":
			out = append(out, -1) // fix
		default:
			out = append(out, len(field))
		}
	}
	return out, nil
}

func EitherWay(text string) []rune {
	var out []rune
	if text == "a" {
		return out
	}
	for _, r := range text {
		if r > 127 {
			out = append(out, '?') // fix
		} else {
			out = append(out, r)
		}
	}
	return out
}

func Index(words []string) map[string]int {
	index := map[string]int{}
	for i, word := range words {
		index[word] = i // fix
	}
	return index
}

func Distinct(words []string) (n int) {
	seen := make(map[string]bool)
	n = -1
	for _, word := range words {
		if !seen[word] {
			seen[word] = true // fix
		}
	}
	return n + len(seen)
}

func mapped[T, U any](list []T, f func(T) U) []U {
	var out []U
	for _, item := range list {
		out = append(out, f(item)) // fix
	}
	return out
}

func Generic(numbers []int) []string { return mapped(numbers, strconv.Itoa) }

func Filtered(numbers []int) []int {
	var out []int
	for _, n := range numbers {
		if n > 1000 {
			out = append(out, n) // refuse: not every pass
		}
	}
	return out
}

func Skipping(numbers []int) []int {
	var out []int
	for _, n := range numbers {
		if n < 1000 {
			continue
		}
		out = append(out, n) // refuse: not every pass
	}
	return out
}

func Partial(numbers []int) ([]int, error) {
	var out []int
	for _, n := range numbers {
		if n < 0 {
			return out, errors.New("negative")
		}
		out = append(out, n) // refuse: return it early
	}
	return out, nil
}

func Decoded(count uint64, data []byte) ([]byte, error) {
	var out []byte
	for i := uint64(0); i < count; i++ {
		if i >= uint64(len(data)) {
			return nil, errors.New("short")
		}
		out = append(out, data[i]) // fix
	}
	return out, nil
}

func Indexed(count uint64, data []byte) []byte {
	var out []byte
	for i := uint64(0); i < count; i++ {
		out = append(out, data[i]) // fix
	}
	return out
}

func Prefixes(numbers []int) (all [][]int) {
	var out []int
	for _, n := range numbers[:min(len(numbers), 9)] {
		out = append(out, n) // refuse: see it while
		out[0]++
		all = slices.Insert(all, 0, out)
	}
	return all
}

func Pointers(numbers []int) int {
	var out []int
	var first *int
	for _, n := range numbers {
		out = append(out, n) // refuse: depends on its capacity
		if first == nil {
			first = &out[0]
		}
		*first++
	}
	return slices.Max(out)
}

func Capacity(numbers []int) int {
	var out []int
	for _, n := range numbers {
		out = append(out, n) // refuse: depends on its capacity
	}
	return cap(out)
}

func Forked(numbers []int) ([]int, []int) {
	var out []int
	for _, n := range numbers {
		out = append(out, n) // refuse: depends on its capacity
	}
	a, b := append(out, 1), append(out, 2)
	return a, b
}

func Callers(out, numbers []int) []int {
	for _, n := range numbers {
		out = append(out, n) // refuse: starts empty
	}
	return out
}

func Header(numbers []int) []int {
	var out []int
	out = append(out, 7)
	for _, n := range numbers {
		out = append(out, n) // refuse: before the loop
	}
	return out
}

func Nested(rows [][]int) []int {
	var out []int
	for _, row := range rows {
		for _, n := range row {
			out = append(out, n) // refuse: nested loops
		}
	}
	return out
}

func Striding(numbers []int) []int {
	var out []int
	for i := 0; i < len(numbers); i++ {
		out = append(out, numbers[i]) // refuse: how many passes
		i += 2
	}
	return out
}

func Counted(words []string) map[string]int {
	counts := map[string]int{}
	for _, word := range words {
		counts[word]++ // refuse: outlives the call
	}
	return counts
}

func NilMap(words []string) map[string]int {
	var index map[string]int
	for i, word := range words {
		index[word] = i // leave
	}
	return index
}

func OwnLen(numbers []int) []int {
	len := func([]int) int { return -1 }
	var out []int
	for _, n := range numbers {
		out = append(out, n+len(nil)) // refuse: Go's own len
	}
	return out
}

type report struct {
	title string
	lines []string
}

func (r *report) isStarted() bool { return r.lines != nil }

func Field(words []string) ([]string, error) {
	r := report{title: "words"}
	for _, word := range words {
		if word == "Z" {
			return nil, errors.New(r.title)
		}
		r.lines = append(r.lines, word) // refuse: return it early
	}
	return r.lines, nil
}

func FieldOfPointer(words, first []string) []string {
	r := &report{}
	r.lines = first
	for _, word := range words {
		r.title = word
		r.lines = append(r.lines, word) // fix
	}
	return r.lines
}

func FieldSeen(words []string) (started []bool) {
	var r report
	for _, word := range words {
		started = slices.Insert(started, 0, r.isStarted())
		r.lines = append(r.lines, word) // refuse: other code may see
	}
	return started
}

func (r *report) add(words []string, note func()) {
	for _, word := range words {
		note()
		r.lines = append(r.lines, word) // refuse: other code may see
	}
}

func Upper(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r == ' ' {
			r = '_'
		}
		out.WriteRune(r) // fix
	}
	return out.String()
}

func Room(text string) int {
	var out strings.Builder
	for _, r := range text {
		out.WriteRune(r) // refuse: capacity
	}
	return out.Cap()
}
