// Held keeps some memory and goroutines, lets go of others, and contends for a lock.
package main

import (
	"sync"
	"time"
)

var (
	archive = map[int][]byte{}
	passing []byte
)

func keep() {
	for i := range 300 {
		page := make([]byte, 100<<10) // want retained "archive" "still held"
		archive[i] = page
	}
}

func churn() {
	for range 5000 {
		passing = make([]byte, 32<<10) // not retained
	}
}

func abandon() {
	for i := range 300 {
		answer := make(chan int)
		go func() {
			answer <- i // want goroutine-pileup "300 goroutines" "sending on a channel" "when the program ended"
		}()
	}
}

func worker(jobs chan int) {
	for range jobs { // not goroutine-pileup // not channel-wait
	}
}

var door sync.Mutex

func enter() {
	door.Lock() // want lock-contention "door" "holder"
	time.Sleep(10 * time.Millisecond)
	door.Unlock()
}

func main() {
	jobs := make(chan int, 500)
	for range cap(jobs) {
		go worker(jobs)
	}
	churn()
	keep()
	abandon()
	var visitors sync.WaitGroup
	for i := range 20 {
		jobs <- i
		visitors.Go(enter)
	}
	visitors.Wait() // not channel-wait // not lock-contention
}
