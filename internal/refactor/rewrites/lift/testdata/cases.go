package cases

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

func Matches(words []string, query string) (n int) {
	for _, word := range words {
		if strings.Contains(word, strings.ToLower(query)) { // fix
			n++
		}
	}
	return n
}

func Labels(rows [][]int, id int) (all []string) {
	for _, row := range rows {
		for _, cell := range row {
			// The prefix names the table.
			prefix := fmt.Sprintf("table %d: ", id) // fix
			all = append(all, prefix+strconv.Itoa(cell))
		}
	}
	return all
}

func mean(list []int) (sum int) {
	for _, n := range list {
		sum += n
	}
	return sum / len(list)
}

// With no passes there is no division by zero.
func Above(list, sample []int) (out []int) {
	for _, n := range list {
		if n > mean(sample) { // fix
			out = append(out, n)
		}
	}
	return out
}

// Nor with no pass that gets as far.
func Guarded(list, sample []int) (total int) {
	for _, n := range list {
		if n%7 != 3 {
			continue
		}
		limit := mean(sample) // fix
		total += n * limit
	}
	return total
}

func Condition(sample []int) (n int) {
	for i := 0; i < mean(sample); i++ { // fix
		n += i
	}
	return n
}

func Padded(n int, width int) (out []string) {
	for range n {
		out = append(out, strings.Repeat("-", width)) // fix
	}
	return out
}

func Shared(lines [][]byte, text string) (n int) {
	for _, line := range lines {
		if bytes.HasPrefix(line, []byte(text)) { // fix
			n++
		}
	}
	return n
}

type stats struct {
	mu      sync.Mutex
	samples []int
	hits    int
}

func (s *stats) mean() int { return mean(s.samples) }

func OtherField(list, sample []int) int {
	s := &stats{samples: sample}
	for range list {
		s.hits += s.mean() // fix
	}
	return s.hits
}

func Varies(words []string) (n int) {
	for _, word := range words {
		n += len(strings.ToLower(word)) // leave
	}
	return n
}

func Aliased(list, sample []int) {
	for i := range list {
		list[i] -= mean(sample) // refuse: may change what
	}
}

func Grows(list, sample []int) (n int) {
	s := &stats{samples: sample}
	add := func(v int) { s.samples = append(s.samples, v) }
	for _, v := range list {
		n += s.mean() // refuse: may change what
		add(v)
	}
	return n
}

func Captured(words []string, query string) (n int) {
	next := func() { query += "x" }
	for range words {
		n += len(strings.ToUpper(query)) // refuse: may change what
		next()
	}
	return n
}

func Pointed(words []string, query string) (n int) {
	p := &query
	for _, word := range words {
		n += len(strings.ToUpper(query)) // refuse: may change what
		*p = word
	}
	return n
}

func (s *stats) locked(list []int) (n int) {
	for range list {
		s.mu.Lock()
		n += s.mean() // refuse: may change what
		s.mu.Unlock()
	}
	return n
}

func (s *stats) woken(ticks chan int) (n int) {
	for range ticks {
		n += s.mean() // refuse: may change what
	}
	return n
}

var scale = 1

func scaled(n int) string { return strconv.Itoa(n * scale) }

func Global(list []int) (out string) {
	for _, scale = range list {
		out += scaled(3) // refuse: may change what
	}
	return out
}

func random(list []int) (n int) {
	for range list {
		n += rand.IntN(10) // refuse: cannot see what
	}
	return n
}

func anyKey(m map[string]int) string {
	for key := range m {
		return key
	}
	return ""
}

func picks(list []int, m map[string]int) (n int) {
	for range list {
		n += len(anyKey(m)) // refuse: order varies
	}
	return n
}

func Rows(n int, row []int) (rows [][]int) {
	for range n {
		own := slices.Clone(row) // refuse: cannot share
		rows = append(rows, own)
	}
	return rows
}

func Short(list, sample []int) (n int) {
	for _, v := range list {
		if len(sample) > 0 && v > mean(sample) { // refuse: no statement can stand
			n++
		}
	}
	return n
}

func Ordered(list, sample []int, log []byte) (n int) {
	mark := func() int { clear(log); return 1 }
	for range list {
		n += mark() + mean(sample) // refuse: may have to come first
	}
	return n
}

func Jumps(list []int, query string) (n int) {
again:
	for range list {
		n += len(strings.ToLower(query)) // refuse: goto
	}
	if query += "a"; len(query) < 3 {
		goto again
	}
	return n
}

func Switched(list []int, text string) (n int) {
	for i := range list {
		switch v := []any{text, text + "a"}[i%2].(type) {
		case string:
			n += len(strings.ToUpper(v)) // leave
		}
	}
	return n
}

func sum[T int | int64](list []T) (total T) {
	for _, n := range list {
		total += n
	}
	return total
}

func generic[T int | int64](list []T, out []int) {
	for i := range out {
		out[i] = int(sum(list)) // refuse: may change what
	}
}

func widest(words []string) (most int) {
	for _, word := range words {
		most = max(most, len(word)) // fix
	}
	return most
}

// The cost is in the function, and the edit in its caller.
func Longest(words []string) (n int) {
	for _, word := range words {
		if len(word) == widest(words) {
			n++
		}
	}
	return n
}

func Twice(words []string, query string) (n int) {
	for _, word := range words {
		n += strings.Count(word, strings.ToUpper(query)) // fix
		n += strings.Index(word, strings.ToUpper(query))
		if query := word; n > 3 {
			n += len(strings.ToUpper(query))
		}
	}
	return n
}

func OnTheWayOut(words []string, query string) string {
	for _, word := range words {
		if word == "a" {
			return strings.ToUpper(query) // leave
		}
	}
	return ""
}

var letter = regexp.MustCompile("a")

func Consumed(n int, text string) (found int) {
	for range n {
		input := strings.NewReader(text) // refuse: cannot share
		if letter.MatchReader(input) {
			found++
		}
	}
	return found
}

func triangle(n uint64) (sum uint64) {
	for i := range n {
		sum += i
	}
	return sum
}

// Without its guard the call could take years.
func bounded(list []uint64, n uint64) (found int) {
	for _, v := range list {
		if n < 1000 && v > triangle(n) { // refuse: no statement can stand
			found++
		}
	}
	return found
}

// The call comes before the panic.
func Noted(words []string, log []byte) (out []string) {
	note := func() string { clear(log); return "" }
	for range 2 {
		out = append(out, words[1]+"!", note()) // refuse: may have to come first
	}
	return out
}

// Without the call, the index would not be checked.
func Unevaluated(text string) (n int) {
	grid := make([][2]int, 3)
	for range 2 {
		n += len(grid[strings.Count(text, "a")]) // leave
	}
	return n
}

func Chained(words []string, space string) (out []string) {
	for _, word := range words {
		out = append(out, space+"."+word) // leave
	}
	return out
}
