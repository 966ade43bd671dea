package testing

import (
	"context"
	"os"
	"runtime/trace"
)

// honeMostTrace is capture.MostTrace.
const honeMostTrace = 64 << 20

// honeTraceFile drops what is past the limit. The round is short, and hone then asks for a shorter one.
type honeTraceFile struct {
	file *os.File
	size int
}

func (w *honeTraceFile) Write(data []byte) (int, error) {
	if w.size += len(data); w.size > honeMostTrace {
		return len(data), nil
	}
	return w.file.Write(data)
}

// honeTrace starts an execution trace, with CPU samples in it. The result stops it, and names its file.
func honeTrace(hertz int) func(*honeObject) {
	file, err := os.CreateTemp(os.Getenv("HONE_TRACES"), "trace")
	if err != nil {
		return func(event *honeObject) { event.text("untraced", err.Error()) }
	}
	w, stopSampling := &honeTraceFile{file: file}, honeProfileCPU(hertz)
	err = trace.Start(w)
	return func(event *honeObject) {
		if err == nil {
			trace.Stop()
		} else {
			event.text("untraced", err.Error())
		}
		stopSampling(event)
		file.Close()
		event.text("trace", file.Name()).flag("traceCut", w.size > honeMostTrace)
	}
}

// honeMarkTrace tells the trace's reader what the timer does.
func honeMarkTrace(what string) {
	if honeTimer.order.verb == "trace" {
		trace.Log(context.Background(), "hone", what)
	}
}
