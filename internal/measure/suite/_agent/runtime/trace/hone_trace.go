package trace

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	_ "unsafe" // for go:linkname
)

// honeMostTrace is capture.MostTrace.
const honeMostTrace = 64 << 20

var hone struct {
	sync.Mutex
	file  *os.File
	done  chan struct{}
	tell  func(note string)
	isCut atomic.Bool
}

// HoneStart traces into a file, unseen by IsEnabled. tell hears why the trace ended early.
func HoneStart(file *os.File, tell func(note string)) {
	if runtime.StartTrace() == nil {
		hone.file, hone.done, hone.tell = file, make(chan struct{}), tell
		go honeCopy()
	}
}

// Under the runtime's name a goroutine is a system one, which tests that look for leaks do not see.
//
//go:linkname honeCopy runtime.honeCopyTrace
func honeCopy() {
	size := 0
	for data := runtime.ReadTrace(); data != nil; data = runtime.ReadTrace() {
		hone.file.Write(data)
		if size += len(data); size >= honeMostTrace && !hone.isCut.Swap(true) {
			go honeCut() // stopping waits for this reader
		}
	}
	close(hone.done)
}

//go:linkname honeCut runtime.honeCutTrace
func honeCut() { HoneStop("trace-cut") }

// HoneStop returns once all of hone's trace is in its file.
func HoneStop(note string) {
	hone.Lock()
	defer hone.Unlock()
	if hone.file == nil {
		return
	}
	runtime.StopTrace()
	<-hone.done
	hone.file.Close()
	if hone.file = nil; note != "" {
		hone.tell(note)
	}
}

// honeYield gives the runtime's one tracer to a test that wants it.
func honeYield() error {
	HoneStop("trace-yielded")
	return runtime.StartTrace()
}
