package explain

import (
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/profile"
)

// op is what a line asked for.
type op string

const (
	opCompute      op = "compute"
	opNew          op = "new"
	opMakeSlice    op = "make-slice"
	opMakeMap      op = "make-map"
	opBox          op = "box"
	opGrowSlice    op = "grow-slice"
	opMoveSlice    op = "move-slice"
	opGrowMap      op = "grow-map"
	opConcat       op = "concat"
	opConvert      op = "convert"
	opRuntimeAlloc op = "runtime-alloc"
	opUnknownAlloc op = "unknown-alloc"
	opLibraryAlloc op = "library-alloc"
	opFormat       op = "format"
	opSetup        op = "setup"
	opBeforeLoop   op = "before-loop"
	opMapAccess    op = "map-access"
	opChannel      op = "channel"
	opLock         op = "lock"
	opRawIO        op = "raw-io"
	opLog          op = "log"
	opReflect      op = "reflect"
)

// isWork reports whether the operation's time is mostly something other than allocating.
func (o op) isWork() bool {
	return slices.Contains([]op{opCompute, opMapAccess, opChannel, opLock, opRawIO, opLog, opReflect}, o)
}

// workOp tells what a line's own computation is, from the runtime function that it calls.
func workOp(routine string) op {
	switch name := strings.TrimPrefix(routine, "runtime."); {
	case hasAnyPrefix(name, "mapaccess", "mapassign", "mapdelete"):
		return opMapAccess
	case hasAnyPrefix(name, "chansend", "chanrecv", "selectgo"):
		return opChannel
	}
	return opCompute
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// allocators maps the start of a runtime function's name to the operation that calls it.
// Go adds variants by suffix: concatstring3, mallocgcSmallNoScanSC2, growsliceBuf.
var allocators = []struct {
	prefix string
	op     op
}{
	{"newobject", opNew}, {"mallocgc", opNew}, {"newarray", opNew},
	{"makeslice", opMakeSlice}, {"makemap", opMakeMap},
	{"convT", opBox},
	{"growslice", opGrowSlice}, {"moveSlice", opMoveSlice},
	{"mapassign", opGrowMap},
	{"concatstring", opConcat}, {"concatbyte", opConcat},
	{"slicebytetostring", opConvert}, {"stringtoslice", opConvert}, {"slicerunetostring", opConvert}, {"intstring", opConvert},
	{"makechan", opRuntimeAlloc},
}

// allocatorOp returns the operation behind a runtime function, if it is one that allocates.
func allocatorOp(routine string) (op, bool) {
	name, isRuntime := strings.CutPrefix(routine, "runtime.")
	for _, allocator := range allocators {
		if isRuntime && strings.HasPrefix(name, allocator.prefix) {
			return allocator.op, true
		}
	}
	return opRuntimeAlloc, false
}

// cpuOp tells from the runtime's frames at the leaf of a CPU sample what was asked for.
func cpuOp(runtimeCalls []profile.Call) op {
	if len(runtimeCalls) == 0 {
		return opCompute
	}
	operation, allocates := allocatorOp(runtimeCalls[len(runtimeCalls)-1].Function)
	if allocates && operation != opGrowMap {
		return operation
	}
	// Most of a map assignment is hashing and probing, which a size hint would not save.
	for _, call := range runtimeCalls {
		name := call.Function
		if strings.HasPrefix(name, "runtime.mallocgc") || operation == opGrowMap && isMapGrowth(name) {
			return operation
		}
	}
	return opCompute
}

func isMapGrowth(function string) bool {
	return strings.Contains(function, ".grow") || strings.Contains(function, ".rehash") ||
		strings.Contains(function, "evacuate") || strings.Contains(function, "hashGrow")
}

// isCollector reports whether a function is the garbage collector at work, in the
// background or on the back of an allocation or a pointer write.
func isCollector(function string) bool {
	name, isRuntime := strings.CutPrefix(function, "runtime.")
	if !isRuntime {
		return strings.HasPrefix(function, "gcWriteBarrier")
	}
	switch name {
	case "gcBgMarkWorker", "gcAssistAlloc", "gcStart", "gcMarkDone", "gcMarkTermination", "gcDrain", "_GC",
		"bgsweep", "bgscavenge", "sweepone", "deductSweepCredit", "(*sweepLocked).sweep", "(*mheap).reclaim",
		"wbBufFlush", "wbBufFlush1":
		return true
	}
	return strings.HasPrefix(name, "gcWriteBarrier") || strings.HasPrefix(name, "gcBgMarkWorker.")
}
