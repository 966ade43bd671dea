package pprof

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"strconv"
	"time"
	_ "unsafe" // for go:linkname
)

//go:linkname honeReadCycles runtime.honeReadCycles
func honeReadCycles(forget bool) [6]uint64

//go:linkname honeWhoseMapping runtime.honeWhoseMapping
func honeWhoseMapping(from, to uintptr) (isHeap, isBinary bool)

//go:linkname honeWriteHeapDump runtime.honeWriteHeapDump
func honeWriteHeapDump(fd uintptr)

var honeMemory struct {
	wantsDumps bool
	dumps      int
	// buffer keeps the reading of mappings off the heap that is being measured.
	buffer [8 << 10]byte
}

func honeMemoryInit() {
	honeMemory.wantsDumps = os.Getenv("HONE_HOLDERS") != ""
	if os.Getenv("HONE_HOLDERS") == "watched" {
		honeSay("memory watch")
	}
	os.Unsetenv("HONE_HOLDERS")
}

// honeMemoryBefore runs before each order is carried out.
func honeMemoryBefore(verb string) {
	switch verb {
	case "size":
		honeSaySize(true)
	case "heap-size":
		honeSaySize(false)
	case "start", "dump":
		if !honeMemory.wantsDumps {
			return
		}
		// If main has returned meanwhile, what the collection found live no longer is.
		if runtime.GC(); !hone.exiting.Load() {
			honeDumpHeap("earlier")
		}
	}
}

// honeMemoryAtEnd runs once the last profiles are written. They have just collected, and to do so again would empty every sync.Pool.
func honeMemoryAtEnd() {
	if honeMemory.wantsDumps {
		honeDumpHeap("last")
	}
}

func honeDumpHeap(when string) {
	honeMemory.dumps++
	name, began := fmt.Sprint("dump-", honeMemory.dumps), time.Now()
	path, live := hone.dir+string(os.PathSeparator)+name, honeReadCycles(false)[1]
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		honeWriteHeapDump(file.Fd())
		// The runtime ignores errors. One more write tells whether the disk is full, which must not cost the profiles their room.
		var size int64
		if size, err = file.Seek(0, 2); err == nil {
			_, err = file.Write(honeMemory.buffer[:])
		}
		if err == nil {
			err = file.Truncate(size)
		}
		file.Close()
	}
	if err != nil {
		os.Remove(path)
		honeSay("memory failed", err)
		return
	}
	honeSay("memory dump", name, when, live, began.UnixNano(), int64(time.Since(began)))
}

// honeSaySize reports the figures of run.Memory, in its order.
func honeSaySize(whole bool) {
	const classes = "/memory/classes/"
	samples := []metrics.Sample{
		{Name: classes + "heap/objects:bytes"}, {Name: classes + "heap/unused:bytes"}, {Name: classes + "heap/free:bytes"}, {Name: classes + "heap/stacks:bytes"},
		{Name: classes + "heap/released:bytes"}, {Name: classes + "total:bytes"}, {Name: "/gc/gogc:percent"}, {Name: "/gc/gomemlimit:bytes"},
	}
	metrics.Read(samples)
	value := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	objects, idle, stacks := value(0), value(1)+value(2), value(3)
	var resident [4]int64
	kind := "heap"
	if whole {
		kind, resident = "size", honeReadMappings()
	}
	c := honeReadCycles(whole)
	honeSay("memory", kind, objects, idle, stacks, value(5)-value(4)-objects-idle-stacks, value(6), value(7),
		c[0], c[1], c[2], c[3], c[4], c[5], resident[0], resident[1], resident[2], resident[3])
}

// honeReadMappings adds up what is in memory: of the heap, the executable, other files, and the rest. Only Linux says.
func honeReadMappings() (resident [4]int64) {
	file, err := os.Open("/proc/self/smaps")
	if err != nil {
		return resident
	}
	defer file.Close()
	lines, kind := bufio.NewScanner(file), 0
	for lines.Buffer(honeMemory.buffer[:], len(honeMemory.buffer)); lines.Scan(); {
		first, rest, _ := bytes.Cut(lines.Bytes(), []byte(" "))
		if string(first) == "Rss:" {
			kibibytes, _ := strconv.ParseInt(string(bytes.Trim(rest, " kB")), 10, 64)
			resident[kind] += kibibytes << 10
		} else if low, high, isHeading := bytes.Cut(first, []byte("-")); isHeading {
			from, _ := strconv.ParseUint(string(low), 16, 64)
			to, _ := strconv.ParseUint(string(high), 16, 64)
			switch isHeap, isBinary := honeWhoseMapping(uintptr(from), uintptr(to)); {
			case isBinary:
				kind = 1
			case bytes.Contains(rest, []byte(" /")):
				kind = 2
			case isHeap:
				kind = 0
			default:
				kind = 3
			}
		}
	}
	return resident
}
