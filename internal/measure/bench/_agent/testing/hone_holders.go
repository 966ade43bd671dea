package testing

import (
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"
)

// honeDumpPath is set in a process that is started for heap dumps. Their numbers are added to it.
var honeDumpPath = os.Getenv("HONE_DUMP")

const honeDumpRate = 128 << 10

// This runs after the agent's own init. A dump has the stacks of the objects that were sampled, those of the setup too.
func init() {
	if honeDumpPath != "" {
		os.Unsetenv("HONE_DUMP")
		runtime.MemProfileRate = honeDumpRate
	}
}

// honeDumpHeap runs before a round. Its result runs after.
func honeDumpHeap(order honeOrder) func(*honeObject) {
	runtime.MemProfileRate = honeDumpRate
	return func(event *honeObject) {
		// A loop that is held has just been collected, and twice would empty every sync.Pool.
		if !honeCurrent.held {
			runtime.GC()
		}
		var heap runtime.MemStats
		runtime.ReadMemStats(&heap)
		began := time.Now()
		// If this fails, hone finds no file and says so.
		if file, err := os.OpenFile(honeDumpPath+strconv.Itoa(order.rate), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			debug.WriteHeapDump(file.Fd())
			file.Close()
		}
		event.unsigned("dumped", heap.HeapAlloc).number("pause", int64(time.Since(began)))
	}
}
