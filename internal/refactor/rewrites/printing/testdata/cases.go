package cases

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

type id uint16

type colour int

func (c colour) String() string { return "red" }

type shouting string

func (s shouting) Format(f fmt.State, _ rune) { io.WriteString(f, "HEY") }

func Number(n int) string {
	return fmt.Sprint(n) // fix
}

func Key(user string, n int64, ok bool) string {
	return fmt.Sprintf("%s:%d/%t 100%%", user, n, ok) // fix
}

func Bases(a int8, b uint64, c uint16) string {
	return fmt.Sprintf("%x %o %b %v", a, b, a, id(c)) // fix
}

func Letters(r rune, b byte, s string, data []byte) string {
	return fmt.Sprintf("%c%c %q %s %x", r, b, s, data, data) // fix
}

func Fixed(x float64, y float32) string {
	return fmt.Sprintf("%.2f %f %.0f", x, y, x) // fix
}

func Spaces(a, b int, s string) string {
	return fmt.Sprint(a, b, s, a, true) + // fix
		fmt.Sprintln(s, s, a) // fix
}

func Sliced(n int, s string) string {
	return fmt.Sprintf("%d-%s", n, s)[1:] // fix
}

var calls int

func next() int {
	calls++
	return calls
}

func Calls(s string) string {
	calls = 0
	return fmt.Sprintf("%d%s%d", next(), s, next()) // fix
}

func Unordered() string {
	calls = 0
	return fmt.Sprintf("%d %d", calls, next()) // refuse: might change another
}

func Stringer(n int) string {
	return fmt.Sprint(colour(n)) // refuse: a method
}

func Formatter(s string) string {
	return fmt.Sprintf("%s!", shouting(s)) // refuse: a method
}

func Duration(n int64) string {
	return fmt.Sprintf("%v", time.Duration(n)) // refuse: a method
}

func Failure(s string) string {
	return fmt.Sprintf("failed: %s", errors.New(s)) // refuse: what it holds
}

func generic[T ~int](n T) string {
	return fmt.Sprint(n) // refuse: what it holds
}

func Shortest(x float64) string {
	return fmt.Sprint(x) // refuse: no cheaper code
}

func Padded(n int) string {
	return fmt.Sprintf("%04d", n) // refuse: no cheaper code
}

func WrongVerb(s string) string {
	return fmt.Sprintf("%d", s) // refuse: no cheaper code
}

func Listed(data []byte) string {
	return fmt.Sprintf("%v", data) // refuse: no cheaper code
}

func Missing(n int) string {
	return fmt.Sprintf("%d %d", n) // refuse: more verbs
}

func Extra(n int) string {
	return fmt.Sprintf("%d", n, n) // refuse: more arguments
}

func Indexed(a, b int) string {
	return fmt.Sprintf("%[2]d %[1]d", a, b) // refuse: no cheaper code
}

func Format(format string) string {
	return fmt.Sprintf(format, 1) // refuse: not a constant
}

func Commented(n int) string {
	return fmt.Sprintf("%d", // refuse: a comment
		n)
}

// recorder shows how many writes there were.
type recorder struct{ writes []string }

func (r *recorder) Write(p []byte) (int, error) {
	r.writes = append(r.writes, string(p))
	return len(p), nil
}

func Written(x float64, s string) ([]string, int) {
	r := &recorder{}
	n, _ := r.Write([]byte(fmt.Sprintf("%8.3g|%5s", x, s))) // fix
	return r.writes, n
}

func Buffered(numbers []int) string {
	var buffer bytes.Buffer
	var builder strings.Builder
	for _, n := range numbers {
		buffer.Write([]byte(fmt.Sprintln(colour(n)))) // fix
		builder.WriteString(fmt.Sprintf("%3d,", n+1)) // fix
	}
	return buffer.String() + builder.String()
}

func Deferred(n int) (out []string) {
	r := &recorder{}
	func() {
		list := []int{n}
		defer r.Write([]byte(fmt.Sprint(list))) // refuse: written later
		list[0]++
	}()
	return r.writes
}

type hoarder struct{ kept [][]byte }

func (h *hoarder) Write(p []byte) (int, error) {
	h.kept = append(h.kept, p)
	return len(p), nil
}

func Hoarded(n int) [][]byte {
	h := &hoarder{}
	var w io.Writer = h
	h.Write([]byte(fmt.Sprintf("%3d", n))) // refuse: reuses its buffer
	w.Write([]byte(fmt.Sprintf("%4d", n))) // refuse: reuses its buffer
	return h.kept
}

func Pieces(numbers []int, name string) string {
	var out strings.Builder
	for i := range numbers {
		fmt.Fprintf(&out, "%s[%d]=%d;", name, i, numbers[i]) // fix
	}
	_, _ = fmt.Fprintln(&out, name, len(numbers)) // fix
	return out.String()
}

func SeesItself(name string) string {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s at %d", name, out.Len()) // refuse: might see or interrupt
	return out.String()
}

func Interrupted(numbers []int) (text string) {
	out := new(strings.Builder)
	defer func() { _, text = recover(), out.String() }()
	fmt.Fprintf(out, "first: %d", numbers[0]) // refuse: might see or interrupt
	return ""
}

func OneWrite(n int) []string {
	r := &recorder{}
	fmt.Fprintf(r, "n=%d", n) // leave
	return r.writes
}
