package fixture

import (
	"context"
	"time"
)

func poll() {
	for range 3 {
		time.Sleep(time.Millisecond) // want sleep "3 times for each operation" "If it polls"
	}
}

func timer() {
	<-time.After(3 * time.Millisecond) // want sleep "once for each operation"
}

func deadline() {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Millisecond)
	defer cancel()
	<-ctx.Done() // want sleep "deadline"
}

func givesUp() {
	select { // want sleep "does not come in time"
	case <-make(chan int):
	case <-time.After(3 * time.Millisecond):
	}
}

func elsewhere() {
	done := make(chan bool, 2)
	go func() {
		time.Sleep(5 * time.Millisecond) // want sleep
		done <- true
	}()
	go func() { done <- true }()
	go func() {
		time.Sleep(4 * time.Millisecond) // not sleep
	}()
	<-done
	<-done
}
