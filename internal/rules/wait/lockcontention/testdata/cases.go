package fixture

import (
	"sync"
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
