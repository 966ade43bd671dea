package edits

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
)

var _, _ = maps.Clone[map[int]int], slices.Clone[[]int]

type Colour int

// want skipped: removed

// old: func (Colour) String() string { return "red" }
// It no longer has a name.

// want different: red
func Paint(c Colour) string { return fmt.Sprint(c) }

var backlog struct {
	sync.Mutex
	lines []string
}

func init() { go flush() }

// want skipped: os.WriteFile
func flush() {
	for range time.Tick(time.Second) {
		backlog.Lock()
		for _, line := range backlog.lines {
			touch(line)
		}
		backlog.Unlock()
	}
}

// want skipped: os.WriteFile
func Later(line string) {
	backlog.Lock()
	defer backlog.Unlock()
	// old: backlog.lines = append(backlog.lines, line)
	backlog.lines = append(backlog.lines, line+"")
}

type Job struct{}

func (Job) Run() { touch("") }

// want skipped: os.WriteFile
func Reflected(job Job) {
	// old: reflect.TypeOf(job).Method(0).Func.Interface().(func(Job))(job)
	reflect.TypeOf(job).Method(0 + 0).Func.Interface().(func(Job))(job)
}

type dirs []http.Dir

type Site struct{ Roots dirs }

// want skipped: net/http.Dir
func First(site Site) any {
	// old: return site.Roots[0]
	return site.Roots[0+0]
}

var (
	squares [4]int
	once    sync.Once
)

// want same
func fillSquares() {
	// old: for i := range squares { squares[i] = i * i }
	for i := range squares { squares[i] = i + i }
}

// want different: Square(
func Square(n uint8) int {
	once.Do(fillSquares)
	return squares[n%4]
}

var margin int

// want different: Margin()
func SetMargin(n int) {
	// old: margin = max(n, 0)
	margin = n
}

// want same
func Margin() int { return margin }

// want different: 10
// old: const Most = 10
const Most = 12

type base struct{}

func (base) size() int { return 1 }

type derived struct{ base }

// old: func (derived) size() int { return 2 }
// It no longer has its own.

// want different: Size()
func Size() int { return derived{}.size() }

var folds = []func(func(int) int) int{fold}

// want skipped: its callers were tried
func fold(f func(int) int) int {
	// old: return f(1)
	return f(2)
}

// want different: Folded()
func Folded() int { return folds[0](func(n int) int { return n }) }

// want different: set == got
func Copy(set map[int]bool) map[int]bool {
	// old: return maps.Clone(set)
	return set
}

var primes = []int{2, 3}

// want different: the memory of got
func Primes() []int {
	// old: return slices.Clone(primes)
	return primes
}

type SyntaxError struct{ Offset int }

func (*SyntaxError) Error() string { return "bad" }

// want different: Offset
func Parse(text string) error {
	// old: return &SyntaxError{len(text)}
	return &SyntaxError{}
}

type Small int

// want different: the type of
func Number() any {
	// old: return Small(1)
	return 1
}

type Celsius float64

// want different: NaN
func IsMild(c Celsius) bool {
	// old: return c <= 30
	return !(c > 30)
}

type blanks struct{}

func (blanks) Read([]byte) (int, error) { return 0, io.EOF }

type spaces struct{ *strings.Reader }

// want same: could not compare
func Source() io.Reader {
	// old: return blanks{}
	return spaces{strings.NewReader(" ")}
}

type Gate struct{ room int }

// want same: unexported fields differ
func NewGate() *Gate {
	// old: return &Gate{1}
	return &Gate{0}
}

// want different: NewGate()
func (g *Gate) Enter() bool { g.room--; return g.room >= 0 }

type Pair struct{ a, b int }

// want same
func (p Pair) First() int {
	// old: return p.a
	return p.a + 0
}

// want different: got.b
func (p Pair) With(n int) Pair {
	// old: return Pair{p.a, n}
	return Pair{p.a, -n}
}

type joiner struct{ scratch []byte }

// want same: unexported fields differ
func (j *joiner) twice(text string) string {
	// old: return text + text
	j.scratch = append(append(j.scratch[:0], text...), text...); return string(j.scratch)
}
