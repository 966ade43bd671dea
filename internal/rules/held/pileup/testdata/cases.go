// fixture: run

package main

import "time"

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

func main() {
	jobs := make(chan int, 500)
	for range cap(jobs) {
		go worker(jobs)
	}
	abandon()
	time.Sleep(200 * time.Millisecond)
}
