package fixture

import "testing"

func BenchmarkChannels(b *testing.B) {
	slow, answering, stop := &pipeline{jobs: make(chan int)}, &pipeline{make(chan int, 1), make(chan string)}, make(chan struct{})
	spare := make(chan int, 100)
	go slow.work()
	go answering.work()
	for range 4 {
		go idle(spare, stop)
	}
	for b.Loop() {
		for range 3 {
			slow.submit()
		}
		answering.ask()
		spare <- 1
		join()
	}
	close(stop)
	close(slow.jobs)
	close(answering.jobs)
}
