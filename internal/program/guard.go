package program

import (
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
)

// ErrEndless is the fault of code that Guard had to stop.
var ErrEndless = errors.New("it did not come to an end")

// Patience is how long Guard waits, apart from the time in which the model loads code.
var Patience = 15 * time.Second

// guard stops code that asks the model questions without end.
type guard struct {
	steps   int
	expired atomic.Bool
	// loads counts the starts and ends of loading, and active what is loading now.
	loads, active atomic.Int32
}

// step is called by the model's commonest questions. A stack that overflows ends the process, so it cannot wait for the clock.
func (g *guard) step() {
	const often, deepest = 1 << 12, 20_000
	if g.steps++; g.expired.Load() || g.steps%often == 0 && runtime.Callers(deepest, make([]uintptr, 1)) > 0 {
		panic(ErrEndless)
	}
}

func (g *guard) loading() (done func()) {
	g.active.Add(1)
	return func() {
		g.loads.Add(1)
		g.active.Add(-1)
	}
}

// Guard runs code that uses the model, and turns a panic, endless recursion or an endless loop in it into an error.
func (m *Model) Guard(run func()) error {
	ended := make(chan error, 1)
	go func() {
		defer func() {
			fault := recover()
			err, isError := fault.(error)
			if fault != nil && !isError {
				err = fmt.Errorf("%v", fault)
			}
			ended <- err
		}()
		run()
	}()
	g := &m.guard
	defer g.expired.Store(false)
	for loads := g.loads.Load(); ; loads = g.loads.Load() {
		select {
		case err := <-ended:
			return err
		case <-time.After(Patience):
		}
		// A loop that outlasts being told to stop asks the model nothing, so it can be left to spin.
		if g.active.Load() == 0 && g.loads.Load() == loads && g.expired.Swap(true) {
			return ErrEndless
		}
	}
}
