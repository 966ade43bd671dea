package fixture

import (
	"sync"
	"testing"
	"time"
)

func BenchmarkLocks(b *testing.B) {
	t, a := new(tally), new(account)
	var holders sync.WaitGroup
	for b.Loop() {
		for _, lock := range []sync.Locker{&ticketLock, &t.mu, a} {
			holders.Go(func() { holdFor(lock, 4*time.Millisecond) })
		}
		time.Sleep(time.Millisecond)
		for _, use := range []func(){takeTicket, func() { t.next() }, a.deposit, restock, restock, restock, save, save, save, uncontended} {
			holders.Go(use)
		}
		holders.Wait()
	}
}
