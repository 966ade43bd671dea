package pprof

import (
	"os"
	"runtime/trace"
	"sync/atomic"
)

// honeMostTrace is capture.MostTrace.
const honeMostTrace = 64 << 20

// honeTracing is set while the trace is hone's. One of the program's own is left alone.
var honeTracing atomic.Bool

// honeTraceDone is closed once all of the trace is in its file.
var honeTraceDone chan struct{}

type honeTraceFile struct {
	file *os.File
	size int
}

func (w *honeTraceFile) Write(data []byte) (int, error) {
	before := w.size
	if w.size += len(data); before < honeMostTrace && w.size >= honeMostTrace {
		honeSay("trace-cut")
		go honeStopTrace() // stopping waits for this writer
	}
	return w.file.Write(data)
}

func honeStartTrace() {
	file, err := os.Create(hone.dir + string(os.PathSeparator) + "trace")
	if err == nil {
		honeTraceDone = make(chan struct{})
		err = trace.Start(&honeTraceFile{file: file})
	}
	if honeTracing.Store(err == nil); err != nil {
		honeTraceDone = nil
		honeSay("untraced", err)
	}
}

func honeStopTrace() {
	if honeTracing.Swap(false) {
		trace.Stop()
		close(honeTraceDone)
	} else if honeTraceDone != nil {
		<-honeTraceDone
	}
}

func honeDiscardCPU() {
	honePauseCPU()
	honeCPU.Lock()
	defer honeCPU.Unlock()
	honeCPU.data, honeCPU.tags = nil, nil
}
