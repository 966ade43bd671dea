package cases

import (
	"fmt"
	"sync"
)

type counter struct {
	name string
	mu   sync.RWMutex
	// n is how many so far.
	n int
}

func (c *counter) add(by int) int {
	c.mu.Lock() // fix
	defer c.mu.Unlock()
	c.n += by
	return c.n
}

func (c *counter) down() {
	c.mu.Lock()
	c.n--
	c.mu.Unlock()
}

func (c *counter) ticket() string {
	c.mu.Lock()
	id := c.n
	c.n++
	c.mu.Unlock()
	return fmt.Sprint(c.name, id)
}

func (c *counter) reset(to int) (old int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old = c.n
	c.n = to
	return old
}

func (c *counter) value() int {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.n * 2
}

func Counting(a, b int) []any {
	c := &counter{name: "t"}
	c.down()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 50 {
				c.add(b)
			}
		})
	}
	group.Wait()
	return []any{c.add(a), c.ticket(), c.ticket(), c.reset(b), c.value()}
}

var visitors struct {
	sync.Mutex
	n uint32
}

func Visit(leaving uint32) uint32 {
	visitors.Lock() // fix
	visitors.n++
	number := visitors.n
	visitors.Unlock()

	visitors.Lock()
	visitors.n -= leaving
	visitors.Unlock()
	return number
}

var (
	totalMu sync.Mutex
	total   int64
)

func Total(a, b int64) int64 {
	totalMu.Lock() // fix
	defer totalMu.Unlock()
	before := total
	total -= a + b
	return before
}

type pair struct {
	mu   sync.Mutex
	n, m int
}

func (p *pair) both() {
	p.mu.Lock() // refuse: more than one atomic operation
	p.n++
	p.m++
	p.mu.Unlock()
}

type limited struct {
	mu sync.Mutex
	n  int
}

func (l *limited) take() bool {
	l.mu.Lock() // refuse: more than one atomic operation
	defer l.mu.Unlock()
	if l.n == 0 {
		return false
	}
	l.n--
	return true
}

type alsoMap struct {
	mu    sync.Mutex
	n     int
	items map[string]bool
}

func (a *alsoMap) hit() {
	a.mu.Lock() // refuse: more than one atomic operation
	a.n++
	a.mu.Unlock()
}

func (a *alsoMap) put(key string) {
	a.mu.Lock()
	a.items[key] = true
	a.mu.Unlock()
}

type doubling struct {
	mu sync.Mutex
	n  int
}

func (d *doubling) double() {
	d.mu.Lock() // refuse: more than one atomic operation
	d.n = d.n * 2
	d.mu.Unlock()
}

type Exported struct {
	mu sync.Mutex
	N  int
}

func (e *Exported) hit() {
	e.mu.Lock() // refuse: N is exported
	e.N++
	e.mu.Unlock()
}

type Embedded struct {
	sync.Mutex
	n int
}

func (e *Embedded) hit() {
	e.Lock() // refuse: embedded
	e.n++
	e.Unlock()
}

type peeked struct {
	mu sync.Mutex
	n  int
}

func newPeeked() *peeked { return &peeked{n: 3} }

func (p *peeked) hit() {
	p.mu.Lock() // refuse: without the lock
	p.n++
	p.mu.Unlock()
}

type waited struct {
	mu sync.Mutex
	n  int
}

func (w *waited) hit() *sync.Cond {
	w.mu.Lock() // refuse: other than to lock it
	w.n++
	w.mu.Unlock()
	return sync.NewCond(&w.mu)
}

type calling struct {
	mu sync.Mutex
	n  int
}

func (c *calling) hit(f func() int) {
	c.mu.Lock() // refuse: more than one atomic operation
	c.n += f()
	c.mu.Unlock()
}

type held struct {
	mu sync.Mutex
	n  int
}

func (h *held) begin() {
	h.mu.Lock() // refuse: same block
	h.n++
}

func (h *held) end() { h.mu.Unlock() }

type crossed struct {
	mu sync.Mutex
	n  int
}

func (c *crossed) hit(other *crossed) {
	c.mu.Lock() // refuse: one struct and change another
	other.n++
	c.mu.Unlock()
}

type elsewhere struct {
	guard sync.Mutex
	hits  int
}

func (e *elsewhere) hit() {
	e.guard.Lock() // refuse: another system
	e.hits++
	e.guard.Unlock()
}

type printed struct {
	mu sync.Mutex
	n  int
}

func Printed() string {
	p := &printed{}
	p.mu.Lock() // refuse: the struct has changed
	p.n++
	p.mu.Unlock()
	return fmt.Sprint(p)
}

func Local(numbers []int) int {
	var mu sync.Mutex
	var group sync.WaitGroup
	sum := 0
	for _, n := range numbers {
		group.Go(func() {
			mu.Lock() // fix
			sum += n
			mu.Unlock()
		})
	}
	group.Wait()
	return sum
}

type tally struct {
	sync.Mutex
	count int32
}

func Tally(n int32) int32 {
	var t tally
	t.Lock() // fix
	t.count = n
	t.Unlock()
	return t.count
}

type lent struct {
	sync.Mutex
	n int
}

type Lender struct{ Counter *lent }

func (l *lent) hit() {
	l.Lock() // refuse: embedded
	l.n++
	l.Unlock()
}

type shown struct {
	mu sync.Mutex
	n  int
}

func show[T any](value T) string { return fmt.Sprint(value) }

func PrintedInGenericCode() string {
	s := &shown{}
	s.mu.Lock() // refuse: the struct has changed
	s.n++
	s.mu.Unlock()
	return show(s)
}
