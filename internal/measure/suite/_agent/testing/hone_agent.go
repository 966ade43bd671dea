package testing

import (
	"fmt"
	"internal/runtime/exithook"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strings"
	"sync"
	"time"
	_ "unsafe" // for go:linkname
)

var hone struct {
	// dir is this process's own folder. It is empty if hone did not start the process.
	dir   string
	ended sync.Once

	sync.Mutex
	records *os.File
	pending []byte
	active  []*honeTest
}

// honeProbes is nil unless the tests were built with probes.
//
//go:linkname honeProbes honeprobe.control
var honeProbes func(verb string) []byte

func init() {
	// A test that runs its own binary again, or go test, must find the environment as it would be without hone.
	orders := strings.SplitN(os.Getenv("HONE_TESTS"), "\n", 3)
	if os.Unsetenv("HONE_TESTS"); len(orders) < 3 {
		return
	}
	if os.Unsetenv("GOTMPDIR"); orders[2] != "" {
		os.Setenv("GOTMPDIR", orders[2])
	}
	dir, err := os.MkdirTemp(orders[0], "")
	if err != nil {
		return
	}
	hone.dir = dir
	hone.records = honeCreate("records")
	pkg, _ := os.Getwd()
	honeNote(fmt.Sprintf("dir %q", pkg))
	// go test removes the binary as soon as it has run.
	if binary, err := os.Executable(); err == nil {
		os.Link(binary, filepath.Join(dir, "binary"))
	}
	exithook.Add(exithook.Hook{F: honeEnd, RunOnFailure: true})
	if strings.Contains(orders[1], "cpu") {
		pprof.HoneStart(honeCreate("cpu"), honeNote)
	}
	if strings.Contains(orders[1], "trace") {
		trace.HoneStart(honeCreate("trace"), honeNote)
	}
}

func honeCreate(name string) *os.File {
	file, _ := os.Create(filepath.Join(hone.dir, name))
	return file
}

// honeNote writes a record, after those that are pending.
func honeNote(line string) {
	hone.Lock()
	defer hone.Unlock()
	hone.records.Write(append(append(hone.pending, line...), '\n'))
	hone.pending = hone.pending[:0]
}

// honeEnd runs as the process exits, times out, or dies of a test's panic.
func honeEnd() {
	if hone.dir == "" {
		return
	}
	hone.ended.Do(func() {
		began, used := time.Now(), honeUsage()
		hone.Lock()
		for _, test := range hone.active {
			test.record(began, used)
		}
		hone.active = nil
		hone.Unlock()
		trace.HoneStop("")
		pprof.HoneStop("")
		if honeProbes != nil {
			honeProbes("off")
			os.WriteFile(filepath.Join(hone.dir, "counts.json"), honeProbes("report"), 0o600)
		}
		// The heap profile has only what a collection has passed over.
		runtime.GC()
		pprof.Lookup("allocs").WriteTo(honeCreate("heap"), 0)
		atOnce := 0
		if parallel != nil {
			atOnce = *parallel
		}
		honeNote(fmt.Sprint("end ", used.user, used.system, used.children, int64(time.Since(began)), atOnce))
	})
}
