// This file and its neighbours join package runtime/pprof through an overlay. They write
// profiles into a folder when hone says so, and as the program ends.

package pprof

import (
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	_ "unsafe" // for go:linkname
)

//go:linkname honeOnEnd runtime.honeOnEnd
var honeOnEnd func()

//go:linkname honeGo runtime.honeGo
func honeGo(func())

//go:linkname honeAllAsleep runtime.honeAllAsleep
func honeAllAsleep() (asleep, certain bool)

var hone struct {
	// The mutex is held while profiles are written.
	sync.Mutex
	orders, events *os.File
	dir, kinds     string
	stopped        bool
	exiting        atomic.Bool
	// quiet counts the ticks in a row at which the program was asleep.
	quiet int
}

func init() {
	var orders, events uintptr
	var heapRate int
	var mode string
	if _, err := fmt.Sscanf(os.Getenv("HONE_AGENT"), "%d %d %d %q %q %q", &orders, &events, &heapRate, &mode, &hone.kinds, &hone.dir); err != nil {
		return
	}
	// The program may start itself again.
	os.Unsetenv("HONE_AGENT")
	honeCPU.on = os.Getenv("HONE_EARLY_CPU") != ""
	os.Unsetenv("HONE_EARLY_CPU")
	hone.orders, hone.events = os.NewFile(orders, "hone orders"), os.NewFile(events, "hone events")
	honeAdopt(orders, events)
	runtime.MemProfileRate = heapRate
	honeMemoryInit()
	if mode == "whole" {
		honeStart()
		if honeWants("wall") {
			honeStartTrace()
		}
	}
	honeOnEnd = honeEnd
	honeGo(honeServe)
}

func honeWants(kind string) bool { return strings.Contains(hone.kinds, kind) }

func honeSay(words ...any) { fmt.Fprintln(hone.events, words...) }

func honeServe() {
	for {
		var verb string
		var argument int
		if _, err := fmt.Fscanln(hone.orders, &verb, &argument); err != nil {
			os.Exit(2) // hone is gone
		}
		if verb == "die" {
			honeEnd()
			honeDieOf(argument)
		}
		hone.Lock()
		if !hone.stopped {
			honeObey(verb)
		}
		hone.Unlock()
		honeSay("done")
		if verb == "tick" && honeDeadlocked() {
			// With the agent gone, the runtime notices and reports it as it always does.
			honeEnd()
			return
		}
	}
}

func honeObey(verb string) {
	honeTellProbes(verb)
	honeMemoryBefore(verb)
	switch verb {
	case "tick":
		honeDrainCPU()
	case "save-cpu":
		honeSayUsage("usage")
		honeWriteCPU()
	case "snapshot":
		honeSayUsage("usage")
		honeWriteProfiles(false)
	case "start":
		// A window opens. What the cumulative profiles hold already is taken off later.
		runtime.GC()
		honeWrite("heap", "before")
		honeWriteGoroutines("before")
		honeStart()
		honeSayUsage("before")
	case "trace":
		// CPU samples in the trace say where a running goroutine is. They are no part of the CPU profile.
		honeResumeCPU()
		honeStartTrace()
	case "end-trace":
		honeStopTrace()
		honeDiscardCPU()
	case "stop":
		hone.stopped = true
		honeSayUsage("ending")
		honeSaySize(true)
		honeStopTrace()
		honeWriteProfiles(true)
		honeMemoryAtEnd()
		honeSay("ended")
	}
}

func honeStart() {
	if honeWants("cpu") {
		honeResumeCPU()
	}
	if honeWants("block") {
		runtime.SetBlockProfileRate(int(50 * time.Microsecond))
	}
	if honeWants("mutex") {
		runtime.SetMutexProfileFraction(1)
	}
}

func honeDeadlocked() bool {
	asleep, certain := honeAllAsleep()
	if hone.quiet++; !asleep {
		hone.quiet = 0
	}
	if hone.quiet == 3 {
		honeSay("asleep", certain)
	}
	return hone.quiet >= 3 && certain
}

// honeEnd writes the last profiles. Without that delay, the first goroutine to end the
// program would have decided its exit status, so any other gives way to it.
func honeEnd() {
	first := !hone.exiting.Swap(true)
	hone.Lock()
	if !hone.stopped {
		honeObey("stop")
	}
	hone.Unlock()
	if !first {
		time.Sleep(time.Second)
	}
}

func honeSayUsage(verb string) {
	samples := []metrics.Sample{
		{Name: "/gc/cycles/total:gc-cycles"}, {Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/allocs:objects"}, {Name: "/gc/heap/tiny/allocs:objects"},
	}
	now := time.Now()
	self, children := honeCPUTimes()
	var peakKiB int64
	if status, err := os.ReadFile("/proc/self/status"); err == nil {
		_, rest, _ := strings.Cut(string(status), "VmHWM:")
		fmt.Sscan(rest, &peakKiB)
	}
	metrics.Read(samples)
	honeSay(verb, now.UnixNano(), self[0]+children[0], self[1]+children[1], self[0]+self[1], peakKiB<<10,
		samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()+samples[3].Value.Uint64())
}
