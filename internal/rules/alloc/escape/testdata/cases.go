// fixture: bench -benchtime=200x
// fixture: every allocation is marked

package fixture

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/hone/hone/internal/rules/alloc/escape/testdata/dep"
	"github.com/hone/hone/internal/rules/alloc/escape/testdata/other"
)

var (
	sinkInt   int
	sinkAny   any
	sinkPtr   *int64
	sinkPoint *point
	sinkErr   error
	sinkBytes []byte
)

type point struct{ x, y, z int }

type node struct {
	at   *point
	rest [6]int
}

func throughTwoCalls(i int) {
	n := i // want escape allocs=1 bytes=9 "Kept, at package level" "passed to dep.Keep" "passed to dep.keepDeeper" "dep/dep.go:11"
	dep.Keep("label", &n)
}

//go:noinline
func lookup(key string) { sinkInt = len(key) }

func twoTinyObjects(i int) {
	sinkPtr = new(int64) // want escape allocs=1 bytes=9
	lookup("")
	sinkPtr = new(int64) // want escape allocs=1 bytes=9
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
	p := point{x: i} // want escape allocs=1 "fmt.Errorf" "in a branch" "Copy it there"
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

type holder struct{ p *point }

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

//go:noinline
func escapingSlice(n int) {
	sinkBytes = make([]byte, n) // want escape allocs=1 "sinkBytes"
}

//go:noinline
func changedInABranch(i int) {
	n := i // want escape allocs=1 "fmt.Sscan" // not escape "Copy it there"
	if i < 0 {
		fmt.Sscan("5", &n)
	}
	sinkInt = n
}

type shape interface{ fit(*point) }

type square struct{}

func (square) fit(p *point) { p.x = p.y }

type line struct{}

func (line) fit(p *point) { p.y = 0 }

var shapes = []shape{square{}, line{}}

//go:noinline
func throughSeveralKinds(s shape, i int) {
	p := point{x: i} // want escape allocs=1 "through an interface" // not escape "concrete type"
	s.fit(&p)
}

//go:noinline
func throughALibrary(r io.Reader) {
	var one [1]byte // want escape allocs=1 "through an interface"
	_, _ = io.ReadAtLeast(r, one[:], 1)
}

//go:noinline
func twoWays(r io.Reader, w io.Writer) {
	var head [16]byte // want escape allocs=1 "not enough" // not escape "concrete type"
	_, _ = r.Read(head[:])
	_, _ = w.Write(head[:])
}

type forwarder struct{ to io.Writer }

func (f *forwarder) put(data []byte) { _, _ = f.to.Write(data) }

//go:noinline
func passedOnByTheOnlyKind(to interface{ put([]byte) }) {
	var head [16]byte // want escape allocs=1 // not escape "concrete type"
	to.put(head[:])
}

//go:noinline
func throughBuffers(r *bufio.Reader, w *bufio.Writer) {
	var in [16]byte // want escape allocs=1 // not escape "concrete type"
	_, _ = io.ReadFull(r, in[:])
	var out [16]byte // want escape allocs=1 // not escape "concrete type"
	_, _ = w.Write(out[:])
}

//go:noinline
func onlyItsBytesAreReturned(page *bytes.Buffer) []byte {
	if page == nil {
		page = &bytes.Buffer{} // want escape allocs=1 "passed to fmt.Fprint" // not escape "returns it"
	}
	fmt.Fprint(page)
	return page.Bytes()
}

//go:noinline
func takesStorageAlready(into []byte, n int) []byte {
	if cap(into) < n {
		into = make([]byte, n) // want escape allocs=1 "existing buffer" // not escape "pass in"
	}
	return into[:n]
}

//go:noinline
func labelled(names ...string) *point {
	if len(names) > 9 {
		panic(fmt.Sprint("too many: ", names))
	}
	return sinkPoint
}

// What is returned is the call's result, and not its arguments.
//
//go:noinline
func returnsAVariadicCall() *point {
	return labelled("a", "b") // want escape allocs=1 "variadic" "fmt.Sprint" // not escape "returns it"
}
