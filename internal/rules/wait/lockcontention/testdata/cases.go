package fixture

import (
	"container/list"
	"sync"
	"sync/atomic"
	"time"
)

var sink int

type tally struct {
	mu   sync.Mutex
	seen int
}

func (t *tally) next() int {
	t.mu.Lock() // want lock-contention "only the integer t.seen" "atomic"
	defer t.mu.Unlock()
	t.seen++
	return t.seen
}

type account struct {
	sync.Mutex
	balance, changes int
}

func (a *account) deposit() {
	a.Lock() // want lock-contention // not lock-contention "atomic"
	a.balance += 10
	a.changes++
	a.Unlock()
}

var (
	ticketLock, shelfLock, ownLock sync.Mutex
	tickets, shelved               int
)

func takeTicket() {
	ticketLock.Lock() // want lock-contention "only the integer tickets" "atomic" "holder"
	tickets++
	ticketLock.Unlock()
}

// holdFor makes others wait however few cores there are.
func holdFor(lock sync.Locker, pause time.Duration) {
	lock.Lock()
	time.Sleep(pause)
	lock.Unlock()
}

func restock() {
	shelfLock.Lock() // want lock-contention "shelfLock" "waiter: testdata.restock" "holder: testdata.restock" "sleeps" // not lock-contention "atomic"
	defer shelfLock.Unlock()
	shelved++
	time.Sleep(200 * time.Microsecond)
}

func uncontended() {
	ownLock.Lock() // not lock-contention
	sink++
	ownLock.Unlock()
}

var fileLock sync.Mutex

func flush() { time.Sleep(200 * time.Microsecond) }

func save() {
	fileLock.Lock() // want lock-contention "calls flush, which waits"
	sink++
	flush()
	fileLock.Unlock()
}

type settings struct {
	mu     sync.Mutex
	byName map[string]string
}

func (s *settings) get(name string) (value string, ok bool) {
	s.mu.Lock() // want lock-contention "only read" "sync.RWMutex" "atomic.Pointer"
	defer s.mu.Unlock()
	value, ok = s.byName[name]
	return value, ok
}

func (s *settings) set(name, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byName[name] = value
}

type squares struct {
	mu    sync.Mutex
	known map[int]int
}

func (s *squares) of(n int) int {
	s.mu.Lock() // want lock-contention "only read" "seldom runs"
	defer s.mu.Unlock()
	square, ok := s.known[n]
	if !ok {
		square = n * n
		s.known[n] = square
	}
	return square
}

// recent changes its order on each look-up, and has one order for all keys.
type recent struct {
	mu    sync.Mutex
	order *list.List
	byKey map[int]*list.Element
}

func (r *recent) get(key int) any {
	r.mu.Lock() // want lock-contention // not lock-contention "only read" // not lock-contention "hash of"
	defer r.mu.Unlock()
	element := r.byKey[key]
	r.order.MoveToFront(element)
	return element.Value
}

type visits struct {
	mu     sync.Mutex
	byPage map[int]int
}

func (v *visits) add(page int) {
	v.mu.Lock() // want lock-contention "one entry of v.byPage" "hash of page" "all its shards" // not lock-contention "only read" // not lock-contention "in each pass"
	v.byPage[page]++
	v.mu.Unlock()
}

type peak struct {
	mu      sync.Mutex
	highest float64
}

func (p *peak) see(value float64) {
	p.mu.Lock() // want lock-contention "one word, p.highest" "CompareAndSwap"
	if value > p.highest {
		p.highest = value
	}
	p.mu.Unlock()
}

type summary struct {
	mu         sync.Mutex
	sum, count int
}

func (s *summary) add(value int) {
	s.mu.Lock() // want lock-contention "in each pass" "Batch" // not lock-contention "atomic"
	s.sum += value
	s.count++
	s.mu.Unlock()
}

func (s *summary) addAll(values []int) {
	for _, value := range values {
		s.add(value)
	}
}

// quota tests and adds in one step, which a read lock would not keep together.
type quota struct {
	mu   sync.Mutex
	used atomic.Int64
}

func (q *quota) take(int) {
	q.mu.Lock() // want lock-contention // not lock-contention "only read"
	if q.used.Load() < 1<<60 {
		q.used.Add(1)
	}
	q.mu.Unlock()
}

func (v *visits) merge(from, to int) {
	v.mu.Lock()
	v.byPage[to] += v.byPage[from]
	v.mu.Unlock()
}
