package pprof

import (
	"fmt"
	"io"
	"runtime"
	"sync"
	"unsafe"
)

//go:linkname honeReadCPU runtime.honeReadCPU
func honeReadCPU() ([]uint64, []unsafe.Pointer)

// honeHertz is also set in package runtime.
const honeHertz = 200

// honeCPU holds the samples that are not yet in a file.
//
// The runtime has one CPU profiler. When the program starts its own, hone lends it the
// profiler and copies the samples that it reads, so that both get all of them.
var honeCPU struct {
	sync.Mutex
	// on is true while hone wants samples, and lent while the program has the profiler.
	on, lent bool
	data     []uint64
	tags     []unsafe.Pointer
	files    int
}

// honeKeepSamples copies records, each a length, a time, a count and a stack.
func honeKeepSamples(data []uint64, tags []unsafe.Pointer, weight uint64) {
	for i := 0; len(data) >= 3 && data[0] >= 3; i, data = i+1, data[data[0]:] {
		// A record with no stack only states the rate.
		if data[0] > 3 {
			honeCPU.data = append(append(honeCPU.data, data[0], data[1], data[2]*weight), data[3:data[0]]...)
			honeCPU.tags = append(honeCPU.tags, tags[i])
		}
	}
}

func honeReadAll() {
	for data, tags := honeReadCPU(); len(data) > 0; data, tags = honeReadCPU() {
		honeKeepSamples(data, tags, 1)
	}
}

// honeSwitchCPU changes the state, and starts or stops the runtime's profiler to match.
func honeSwitchCPU(change func()) {
	honeCPU.Lock()
	defer honeCPU.Unlock()
	was := honeCPU.on && !honeCPU.lent
	change()
	switch is := honeCPU.on && !honeCPU.lent; {
	case is && !was:
		runtime.SetCPUProfileRate(honeHertz)
	case was && !is:
		runtime.SetCPUProfileRate(0)
		honeReadAll()
	case is:
		honeReadAll()
	}
}

func honeResumeCPU()  { honeSwitchCPU(func() { honeCPU.on = true }) }
func honePauseCPU()   { honeSwitchCPU(func() { honeCPU.on = false }) }
func honeDrainCPU()   { honeSwitchCPU(func() {}) }
func honeReclaimCPU() { honeSwitchCPU(func() { honeCPU.lent = false }) }

func honeLendCPU() {
	honeSwitchCPU(func() {
		honeCPU.lent = true
		if honeCPU.on {
			honeSay("shared")
		}
	})
}

func honeCopyCPU(data []uint64, tags []unsafe.Pointer) {
	honeCPU.Lock()
	defer honeCPU.Unlock()
	if honeCPU.on {
		honeKeepSamples(data, tags, honeHertz/100)
	}
}

// honeWriteCPU moves the samples so far into a file of their own.
func honeWriteCPU() {
	honeDrainCPU()
	honeCPU.Lock()
	data, tags := honeCPU.data, honeCPU.tags
	honeCPU.data, honeCPU.tags = nil, nil
	honeCPU.Unlock()
	if len(data) == 0 && honeCPU.files > 0 || !honeWants("cpu") {
		return
	}
	honeCPU.files++
	honeWriteFile(fmt.Sprint("cpu-", honeCPU.files), func(w io.Writer) error {
		b := newProfileBuilder(w)
		err := b.addCPUData(append([]uint64{3, 0, honeHertz}, data...), append([]unsafe.Pointer{nil}, tags...))
		if err == nil {
			b.build()
		}
		return err
	})
}
