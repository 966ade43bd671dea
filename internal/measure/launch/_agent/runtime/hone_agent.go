// This file joins package runtime through an overlay. It gives the agent in runtime/pprof
// what only the runtime can: a hook on every way of ending, the heap at its peak, and
// a goroutine that the program does not see.

package runtime

import "unsafe"

// honeHertz is twice the rate of runtime/pprof, so that a program's own samples convert exactly.
const honeHertz = 200

// honeStartEarly starts the CPU profiler before any package is initialised.
// The samples wait in the runtime's buffer for the agent.
func honeStartEarly() {
	if gogetenv("HONE_EARLY_CPU") != "" {
		SetCPUProfileRate(honeHertz)
	}
}

// honeOnEnd is called as the program exits or dies of a panic.
//
//go:linkname honeOnEnd
var honeOnEnd func()

func honeEnding() {
	if honeOnEnd != nil {
		honeOnEnd()
	}
}

// honeGo starts a goroutine that counts as the runtime's, so that it is left out of
// NumGoroutine, goroutine profiles and stack dumps.
//
//go:linkname honeGo
func honeGo(f func()) {
	honeAgentMain = f
	go honeAgent()
}

var honeAgentMain func()

func honeAgent() { honeAgentMain() }

// honeReadCPU returns the samples so far without blocking. They are valid until the next call.
//
//go:linkname honeReadCPU
func honeReadCPU() ([]uint64, []unsafe.Pointer) {
	lock(&cpuprof.lock)
	log := cpuprof.log
	unlock(&cpuprof.lock)
	data, tags, eof := log.read(profBufNonBlocking)
	if len(data) == 0 && eof {
		lock(&cpuprof.lock)
		cpuprof.log = nil
		unlock(&cpuprof.lock)
	}
	return data, tags
}

// honeAllAsleep reports whether nothing could wake the program. The runtime's own check
// cannot tell while the agent waits in a system call. With cgo, C code still could.
//
//go:linkname honeAllAsleep
func honeAllAsleep() (asleep, certain bool) {
	asleep = timeSleepUntil() == maxWhen
	forEachG(func(gp *g) {
		status := readgstatus(gp) &^ _Gscan
		busy := status == _Grunnable || status == _Grunning || status == _Gsyscall || status == _Gpreempted || status == _Gcopystack
		if (busy || status == _Gwaiting && gp.waitreason == waitReasonIOWait) && !isSystemGoroutine(gp, false) {
			asleep = false
		}
	})
	return asleep, !iscgo
}

var (
	// honePeakBytes is the most that the heap profile has shown in use. Each record keeps its counts of that moment.
	honePeakBytes uint64
	// honePeakReader is the goroutine to which the heap profile shows its peak.
	honePeakReader guintptr
)

// honeNotePeak runs whenever a collection's results are published, with profMemActiveLock held.
func honeNotePeak() {
	var inUse uint64
	for b := (*bucket)(mbuckets.Load()); b != nil; b = b.allnext {
		// A sample of a small object stands for about MemProfileRate bytes.
		inUse += uint64(b.mp().active.allocs-b.mp().active.frees) * uint64(max(b.size, uintptr(MemProfileRate)))
	}
	if inUse > honePeakBytes {
		honePeakBytes = inUse
		for b := (*bucket)(mbuckets.Load()); b != nil; b = b.allnext {
			b.mp().honePeak = b.mp().active
		}
	}
}

func (r *memRecord) honeView() *memRecordCycle {
	if honePeakReader.ptr() == getg() && honePeakBytes > 0 {
		return &r.honePeak
	}
	return &r.active
}

//go:linkname honeShowPeak
func honeShowPeak(on bool) {
	honePeakReader = 0
	if on {
		honePeakReader.set(getg())
	}
}

// honePublishHeap publishes what has been allocated since the last collection as if it were all in use.
//
//go:linkname honePublishHeap
func honePublishHeap() {
	for range len(memRecord{}.future) {
		mProf_NextCycle()
		mProf_Flush()
	}
}
