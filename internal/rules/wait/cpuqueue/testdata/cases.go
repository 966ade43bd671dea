// fixture: run --wall
package main

import (
	"context"
	"runtime"
	"runtime/trace"
	"sync"
)

func spin() (sum int) { // want cpu-queue "GOMAXPROCS is 1" "keeps the cores busiest"
	for i := range 60_000_000 {
		sum += i * i % 7
	}
	return sum
}

func main() {
	runtime.GOMAXPROCS(1)
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() {
			_, task := trace.NewTask(context.Background(), "spin")
			defer task.End()
			spin()
		})
	}
	group.Wait()
}
