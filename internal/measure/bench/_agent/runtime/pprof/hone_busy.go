package pprof

import _ "unsafe" // for go:linkname

// honeProfilerIsBusy is true if TestMain or a flag has started the one CPU profiler.
//
//go:linkname honeProfilerIsBusy
func honeProfilerIsBusy() bool {
	cpu.Lock()
	defer cpu.Unlock()
	return cpu.profiling
}
