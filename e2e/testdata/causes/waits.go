package causes

import (
	"sync"
	"time"
)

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
	shelfLock.Lock() // want lock-contention "shelfLock" "waiter: causes.restock" "holder: causes.restock" "sleeps" // not lock-contention "atomic"
	defer shelfLock.Unlock()
	shelved++
	time.Sleep(200 * time.Microsecond)
}

func uncontended() {
	ownLock.Lock() // not lock-contention
	sink++
	ownLock.Unlock()
}

type pipeline struct {
	jobs    chan int
	answers chan string
}

func (p *pipeline) work() {
	for range p.jobs { // not channel-wait
		time.Sleep(200 * time.Microsecond)
		if p.answers != nil {
			p.answers <- "done"
		}
	}
}

func (p *pipeline) submit() {
	p.jobs <- 1 // want channel-wait "send waits" "the receiver is in work"
}

func (p *pipeline) ask() string {
	p.jobs <- 1
	return <-p.answers // want channel-wait "receive waits" "the sender is in work"
}

func idle(jobs <-chan int, stop <-chan struct{}) {
	for {
		select { // not channel-wait
		case <-jobs:
		case <-stop:
			return
		}
	}
}

func join() {
	done := make(chan struct{})
	go func() {
		time.Sleep(100 * time.Microsecond)
		close(done)
	}()
	<-done // not channel-wait
}
