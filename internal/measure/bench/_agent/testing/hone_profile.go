package testing

import (
	"internal/profilerecord"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"time"
	"unsafe"
)

// The public profiling API has no timestamps, and cuts heap stacks at 32 frames.

//go:linkname honeNow runtime.nanotime
func honeNow() int64

//go:linkname honeReadCPUProfile runtime/pprof.readProfile
func honeReadCPUProfile() (data []uint64, tags []unsafe.Pointer, eof bool)

//go:linkname honeReadHeapProfile runtime.pprof_memProfileInternal
func honeReadHeapProfile(records []profilerecord.MemProfileRecord, inuseZero bool) (n int, ok bool)

//go:linkname honeSymbolName runtime/pprof.runtime_FrameSymbolName
func honeSymbolName(frame *runtime.Frame) string

//go:linkname honeStartLine runtime/pprof.runtime_FrameStartLine
func honeStartLine(frame *runtime.Frame) int

//go:linkname honeExpandFinalFrame runtime/pprof.runtime_expandFinalInlineFrame
func honeExpandFinalFrame(stack []uintptr) []uintptr

//go:linkname honeProfilerIsBusy runtime/pprof.honeProfilerIsBusy
func honeProfilerIsBusy() bool

type honeStack struct {
	count, size int64
	pcs         []uintptr
	labels      []string
}

// honeProfileCPU starts the profiler. The result stops it, and adds the samples that fell in timed windows.
func honeProfileCPU(hertz int) func(*honeObject) {
	if honeProfilerIsBusy() {
		return func(event *honeObject) { event.flag("profilerBusy", true) }
	}
	runtime.SetCPUProfileRate(hertz)
	var data []uint64
	var tags []unsafe.Pointer
	drained := make(chan bool)
	go func() {
		defer close(drained)
		for {
			if runtime.GOOS == "darwin" || runtime.GOOS == "ios" {
				time.Sleep(10 * time.Millisecond) // the read does not block there
			}
			moreData, moreTags, eof := honeReadCPUProfile()
			data, tags = append(data, moreData...), append(tags, moreTags...)
			if eof {
				return
			}
		}
	}()
	return func(event *honeObject) {
		runtime.SetCPUProfileRate(0)
		<-drained
		var stacks []honeStack
		// A record is its length, time, count and stack. The first has only the rate.
		for i := 0; len(data) >= 3; i, data = i+1, data[data[0]:] {
			if i == 0 || data[2] == 0 || !honeWasTimed(int64(data[1])) {
				continue
			}
			stack := honeStack{count: int64(data[2]), labels: honeLabels(tags[i])}
			for _, pc := range data[3:data[0]] {
				stack.pcs = append(stack.pcs, uintptr(pc))
			}
			stacks = append(stacks, stack)
		}
		honeAddStacks(event, stacks)
	}
}

func honeWasTimed(when int64) bool {
	_, found := slices.BinarySearchFunc(honeTimer.windows, when, func(window [2]int64, when int64) int {
		switch {
		case window[1] < when:
			return -1
		case window[0] > when:
			return 1
		}
		return 0
	})
	return found
}

// honeLabels reads the labels of pprof.Do as keys and values in turn.
func honeLabels(tag unsafe.Pointer) (labels []string) {
	if tag != nil && honeLabelLayoutKnown {
		for _, pair := range *(*[][2]string)(tag) {
			labels = append(labels, pair[0], pair[1])
		}
	}
	return labels
}

var honeSink *[32]byte

func honeSetAllocationRate(rate int) {
	if runtime.MemProfileRate == rate {
		return
	}
	runtime.MemProfileRate = rate
	// The runtime records the first allocation after any change of rate. Let it be this one.
	if rate != 1 {
		honeSink = new([32]byte)
	}
}

// honeProfileAllocations notes the counts so far. The result adds what was allocated since.
func honeProfileAllocations() func(*honeObject) {
	before := honeHeapRecords()
	honeCountAllocations(true)
	return func(event *honeObject) {
		honeCountAllocations(false)
		runtime.GC() // publishes the counts
		var stacks []honeStack
		for i, record := range honeHeapRecords() {
			count := record.AllocObjects
			if i < len(before) {
				count -= before[i].AllocObjects
			}
			if count > 0 {
				stacks = append(stacks, honeStack{count: count, size: honeObjectSize(record), pcs: record.Stack})
			}
		}
		honeAddStacks(event, stacks)
	}
}

// honeHeapRecords returns the runtime's records, oldest first. None is ever removed.
func honeHeapRecords() []profilerecord.MemProfileRecord {
	var records []profilerecord.MemProfileRecord
	for {
		n, ok := honeReadHeapProfile(records, true)
		if ok {
			slices.Reverse(records[:n])
			return records[:n]
		}
		records = make([]profilerecord.MemProfileRecord, n+64)
	}
}

// honeObjectSize uses reflection because Go 1.27 changed the record's fields.
func honeObjectSize(record profilerecord.MemProfileRecord) int64 {
	fields := reflect.ValueOf(record)
	if size := fields.FieldByName("ObjectSize"); size.IsValid() {
		return size.Int()
	}
	return fields.FieldByName("AllocBytes").Int() / record.AllocObjects
}

// honeSymbolized holds the addresses that hone has already been told about.
var honeSymbolized = map[uintptr]bool{}

func honeAddStacks(event *honeObject, stacks []honeStack) {
	var fresh []uintptr
	event.list("stacks", len(stacks), func(i int) {
		stack := stacks[i]
		pcs := honeExpandFinalFrame(slices.Clip(stack.pcs))
		event.open().number("count", stack.count).number("size", stack.size).texts("labels", stack.labels)
		event.list("pcs", len(pcs), func(j int) {
			event.bytes = strconv.AppendUint(event.bytes, uint64(pcs[j]), 10)
			if !honeSymbolized[pcs[j]] {
				honeSymbolized[pcs[j]] = true
				fresh = append(fresh, pcs[j])
			}
		}).close()
	})
	event.list("frames", len(fresh), func(i int) {
		frame, _ := runtime.CallersFrames(fresh[i : i+1]).Next()
		event.open().unsigned("pc", uint64(fresh[i])).unsigned("entry", uint64(frame.Entry)).
			text("function", honeSymbolName(&frame)).text("file", frame.File).
			number("line", int64(frame.Line)).number("startLine", int64(honeStartLine(&frame))).
			flag("inlined", frame.Func == nil && frame.Entry != 0).close()
	})
}
