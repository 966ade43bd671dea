package fixture

import (
	"container/list"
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

func BenchmarkSections(b *testing.B) {
	s, q, v := &settings{byName: map[string]string{}}, &squares{known: map[int]int{}}, &visits{byPage: map[int]int{}}
	r, p, total := &recent{order: list.New(), byKey: map[int]*list.Element{}}, new(peak), new(summary)
	r.byKey[0] = r.order.PushBack(0)
	limit := new(quota)
	var users sync.WaitGroup
	values := make([]int, 10)
	for b.Loop() {
		for _, lock := range []sync.Locker{&s.mu, &q.mu, &v.mu, &r.mu, &p.mu, &total.mu, &limit.mu} {
			users.Go(func() { holdFor(lock, 2*time.Millisecond) })
		}
		time.Sleep(time.Millisecond)
		for _, use := range []func(int){
			func(int) { s.get("a") }, func(i int) { q.of(i % 8) }, v.add, func(int) { r.get(0) }, func(i int) { p.see(float64(i)) },
			func(int) { total.addAll(values) }, limit.take,
		} {
			users.Go(func() {
				for i := range 50_000 {
					use(i % 1000)
				}
			})
		}
		s.set("a", "b")
		v.merge(1, 2)
		users.Wait()
	}
}
