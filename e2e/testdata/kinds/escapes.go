// Package kinds has a case for each kind of finding, and look-alikes. A comment gives
// the kind that its line must have, figures per operation, and phrases of the finding.
// A line without one must not allocate.
package kinds

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"sync/atomic"

	"example.com/kinds/dep"
	"example.com/kinds/other"
)

var (
	sinkInt   int
	sinkAny   any
	sinkPtr   *int64
	sinkPoint *point
	sinkFunc  func() int
	sinkErr   error
	sinkStr   string
	sinkBytes []byte
)

type point struct{ x, y, z int }

type node struct {
	at   *point
	rest [6]int
}

func throughTwoCalls(i int) {
	n := i // want escape allocs=1 bytes=8 "Kept, at package level" "passed to dep.Keep" "passed to dep.keepDeeper" "dep/dep.go:11"
	dep.Keep("label", &n)
}

func twoTinyObjects(i int) {
	sinkPtr = new(int64) // want escape allocs=1 bytes=8
	lookup("")
	sinkPtr = new(int64) // want escape allocs=1 bytes=8
	lookup("")
	a := int64(i) // want escape allocs=1 bytes=16 "into one allocation"
	sinkPtr = &a
	b := int64(i)
	sinkPtr = &b
}

func everySecond(i int) {
	if i%2 == 0 {
		sinkPoint = &point{x: i} // want escape allocs=0.5 bytes=12 "sinkPoint"
	}
}

func inlinedConstructor(page []byte) {
	var head [4]byte             // want escape allocs=1 "Read through an interface"
	buf := bytes.NewBuffer(page) // want escape allocs=1 "bytes.NewBuffer" "bytes/buffer.go" "passed to io.ReadFull" "r.Read" "Call Read on the concrete type"
	_, _ = io.ReadFull(buf, head[:])
}

func inlinedConstructorThatStays(page []byte) {
	var head [4]byte
	buf := bytes.NewBuffer(page)
	sinkInt, _ = buf.Read(head[:])
}

func newPoint(i int) *point {
	return &point{x: i} // want escape allocs=1 "newPoint is inlined here" "sinkPoint"
}

func escapesAtOneCallSite(i int) {
	sinkInt = newPoint(i).x
	sinkPoint = newPoint(i)
}

//go:noinline
func returned(i int) *point {
	p := point{y: i} // want escape allocs=1 "returned returns it" "cannot be inlined"
	return &p
}

func nested(i int) {
	sinkAny = &node{at: &point{x: i}} // want escape allocs=1 bytes=64 "&node{...} moves" // want escape allocs=1 bytes=24 "&point{...} moves" "put in"
}

func generic(i int) { sinkPoint = other.Box(point{x: i}) }

func coldBranch(i int) {
	p := point{x: i} // want escape allocs=1 "fmt.Errorf" "in a branch"
	if i < 0 {
		sinkErr = fmt.Errorf("bad point %v", &p)
	}
}

//go:noinline
func alsoReturned(i int) *point {
	p := &point{x: i} // want escape allocs=1 "alsoReturned returns it" "also"
	if i < 0 {
		fmt.Println(p)
	}
	return p
}

//go:noinline
func alsoSliced(r io.Reader, size int) []byte {
	data := make([]byte, size) // want escape allocs=1 "alsoSliced returns it"
	n, _ := r.Read(data)
	return data[:n]
}

//go:noinline
func onlyInNamedResults(i int) (p *point, seen map[int]bool) {
	seen = make(map[int]bool) // want escape allocs=1 "onlyInNamedResults returns it"
	made := &point{x: i}      // want escape allocs=1 "onlyInNamedResults returns it"
	p = made
	return p, seen
}

var literalWithNamedResult = func(i int) (p *point) {
	p = &point{x: i} // want escape allocs=1 "returns it"
	return
}

//go:noinline
func drain(into *bytes.Buffer, from io.Reader) { _, _ = io.Copy(into, from) }

func interfaceAtSecondCall(from io.Reader) {
	var into bytes.Buffer // want escape allocs=1 "instead of going through io.Copy"
	drain(&into, from)
}

var newBuffer = func() any {
	b := make([]byte, 0, 64) // want escape allocs=1 bytes=64 "returns it" // want escape allocs=1 bytes=24
	return &b
}

//go:noinline
func rangesOver(numbers iter.Seq[int]) {
	sum := 0                 // want closure allocs=1 "handed to the iterator numbers" "Range over the data itself"
	for n := range numbers { // want closure "handed to the iterator numbers"
		sum += n
	}
	sinkInt = sum
}

func rangesOverInlined(numbers []int) {
	sum := 0
	for n := range slices.Values(numbers) {
		sum += n
	}
	sinkInt = sum
}

//go:noinline
func recurses(p *point, depth int) {
	for j := range depth {
		inner := point{x: p.x + j} // want escape allocs=1 "recursive call" "before the loop"
		recurses(&inner, depth-1)
	}
}

//go:noinline
func copiedInto(list []*point, i int) {
	one := [...]*point{{x: i}} // want escape allocs=1 "ends up in another slice"
	copy(list, one[:])
}

func madeOnceInALoop(i int) {
	var seen map[int]bool
	for j := range 2 {
		if seen == nil {
			seen = make(map[int]bool) // want escape allocs=1 "kept in seen" "make it before the loop"
		}
		sinkInt = len(seen) + j
	}
	for key := range seen {
		sinkInt = key + i
	}
}

//go:noinline
func filledInABranch(r io.Reader, i int) {
	var head [8]byte // want escape allocs=1 "Call Read on the concrete type"
	if i >= 0 {
		_, _ = r.Read(head[:])
	}
	sinkInt = int(head[0])
}

var published atomic.Pointer[point]

func publishes(i int) {
	published.Store(&point{x: i}) // want escape allocs=1 "ends up in an atomic variable" "If it has to stay there"
}

//go:noinline
func namedResult(i int) (p *point) {
	p = &point{x: i} // want escape allocs=1 "namedResult returns it"
	if i < 0 {
		fmt.Println(p)
	}
	return
}

//go:noinline
func (h *holder) publish() { h.publishNow() }

//go:noinline
func (h *holder) publishNow() { sinkPoint = h.p }

func onlyContentEscapes(i int) {
	h := holder{p: &point{x: i}} // want escape allocs=1 "sinkPoint, at package level" "publishNow"
	h.publish()
}

func sent(c chan *point, i int) {
	c <- &point{x: i} // want escape allocs=1 "sent on a channel"
	<-c
}

func intoMap(m map[int]*point, i int) {
	m[0] = &point{x: i} // want escape allocs=1 "whatever a map points to"
}

type holder struct{ p *point }

//go:noinline
func (h *holder) set(i int) {
	h.p = &point{x: i} // want escape allocs=1 "h.p" "through a pointer"
}

func appended(list []*point, i int) {
	list = append(list[:0], &point{x: i}) // want escape allocs=1 "appended to"
	sinkInt = len(list)
}

func outlivesLoop(i int) {
	var last *point
	for j := range 2 {
		p := point{x: i + j} // want escape allocs=2 "kept in last"
		last = &p
	}
	sinkInt = last.x
}

//go:noinline
func callback(f func(*point), i int) {
	p := point{x: i} // want escape allocs=1 "function value f"
	f(&p)
}

func freshError() {
	sinkErr = errors.New("again") // want escape allocs=1 "make the error once"
}

func boxed(i int) {
	sinkAny = i + 1000 // want boxing allocs=1 bytes=8 "i + 1000 (int)" "sinkAny"
}

func boxedSmall(i int) { sinkAny = i & 127 }

func boxedStruct(i int) {
	sinkAny = point{x: i} // want boxing allocs=1 bytes=24 "(point)"
}

//go:noinline
func boxedForFmt(w io.Writer, name string, i int) {
	fmt.Fprintf(w, "%s %s %d", // want formatting?
		"constant",
		name, i+1000) // want boxing allocs=2 "name (string) and i+1000 (int)" "fmt.Fprintf"
}

func closures(i int) {
	count := i              // want closure allocs=1 "The variable count"
	sinkFunc = func() int { // want closure allocs=1 "to hold count" "sinkFunc"
		count++
		return count
	}
}

func closureThatStays(i int) {
	count := i
	apply(func() { count++ })
	sinkInt = count
}

//go:noinline
func apply(f func()) { f() }

func (p *point) sum() int { return p.x + p.y }

func methodValue(p *point) {
	sinkFunc = p.sum // want closure allocs=1 "method value p.sum"
}
