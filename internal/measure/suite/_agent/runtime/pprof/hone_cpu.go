package pprof

import (
	"io"
	"os"
	"sync"
	_ "unsafe" // for go:linkname
)

var hone struct {
	sync.Mutex
	file *os.File
	isOn bool
	tell func(note string)
}

// HoneStart profiles into a file. tell hears why the profile ended early.
func HoneStart(file *os.File, tell func(note string)) {
	hone.file, hone.tell = file, tell
	hone.isOn = StartCPUProfile(file) == nil
}

// HoneStop ends hone's profile, and leaves a test's own alone.
func HoneStop(note string) {
	hone.Lock()
	defer hone.Unlock()
	if !hone.isOn {
		return
	}
	StopCPUProfile()
	if hone.isOn = false; note != "" {
		hone.tell(note)
	}
}

func honeOwns(w io.Writer) bool {
	file, _ := w.(*os.File)
	return file != nil && file == hone.file
}

// honeYield gives the runtime's one profiler to a test that wants it.
func honeYield(w io.Writer) {
	if !honeOwns(w) {
		HoneStop("cpu-yielded")
	}
}

// Under the runtime's name a goroutine is a system one, which tests that look for leaks do not see.
//
//go:linkname honeWrite runtime.honeWriteProfile
func honeWrite() { profileWriter(hone.file) }
