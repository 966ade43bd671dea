package pprof

import (
	"io"
	"os"
	"runtime"
	"runtime/metrics"
	_ "unsafe" // for go:linkname
)

//go:linkname honeShowPeak runtime.honeShowPeak
func honeShowPeak(on bool)

//go:linkname honePublishHeap runtime.honePublishHeap
func honePublishHeap()

// honeFile marks a writer as hone's, for which heap profiles keep the runtime's frames.
type honeFile struct{ *os.File }

func honeOwns(w io.Writer) bool {
	_, owns := w.(honeFile)
	return owns
}

type honeUnzipped struct{ io.Writer }

func (honeUnzipped) Close() error { return nil }

// honeOut skips gzip for hone's files. Its megabyte of tables for each would make the program collect garbage.
func (b *profileBuilder) honeOut() io.WriteCloser {
	if honeOwns(b.w) {
		return honeUnzipped{b.w}
	}
	return b.zw
}

// honeWriteFile replaces a file in one step, so that a kill leaves the one before.
func honeWriteFile(name string, write func(io.Writer) error) {
	path := hone.dir + string(os.PathSeparator) + name
	file, err := os.Create(path + ".part")
	if err == nil {
		err = write(honeFile{file})
		if closeErr := file.Close(); err == nil {
			err = closeErr
		}
	}
	if err == nil {
		err = os.Rename(path+".part", path)
	}
	if err != nil {
		honeSay("trouble", err)
	}
}

func honeWrite(kind, role string) {
	if honeWants(kind) {
		honeWriteFile(kind+"-"+role, func(w io.Writer) error { return Lookup(kind).WriteTo(w, 0) })
	}
}

// honeWriteGoroutines uses an ordinary goroutine. The profile has room only for those, and one is always its writer.
func honeWriteGoroutines(role string) {
	done := make(chan bool)
	go func() {
		defer close(done)
		honeWrite("goroutine", role)
	}()
	<-done
}

var honeMostGoroutines int

func honeWriteProfiles(final bool) {
	if final {
		honePauseCPU()
	}
	honeWriteCPU()
	if count := runtime.NumGoroutine(); count > honeMostGoroutines+honeMostGoroutines/5 && !final {
		honeMostGoroutines = count
		honeWriteGoroutines("peak")
	}
	if final {
		honeWriteGoroutines("end")
	}
	honeWrite("block", "end")
	honeWrite("mutex", "end")
	if final && honeWants("heap") {
		if honeKeepsMost() {
			honePublishHeap()
		}
		runtime.GC()
	}
	honeWrite("heap", "end")
	honeShowPeak(true)
	honeWrite("heap", "peak")
	honeShowPeak(false)
}

// honeKeepsMost reports whether the program keeps most of what it allocates. Then what it
// has allocated since the last collection belongs to its peak, even if main has just let go of it.
func honeKeepsMost() bool {
	samples := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}, {Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/frees:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() == 0 || samples[2].Value.Uint64() < samples[1].Value.Uint64()/4
}
