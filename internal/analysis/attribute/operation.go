package attribute

import (
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/profile"
)

// Op is what a line asked for.
type Op string

// The operations. OpHeld is memory in use, and OpPile goroutines that stand still.
const (
	OpHeld         Op = "held"
	OpPile         Op = "pile"
	OpCompute      Op = "compute"
	OpNew          Op = "new"
	OpMakeSlice    Op = "make-slice"
	OpMakeMap      Op = "make-map"
	OpBox          Op = "box"
	OpGrowSlice    Op = "grow-slice"
	OpMoveSlice    Op = "move-slice"
	OpGrowMap      Op = "grow-map"
	OpConcat       Op = "concat"
	OpConvert      Op = "convert"
	OpRuntimeAlloc Op = "runtime-alloc"
	OpUnknownAlloc Op = "unknown-alloc"
	OpLibraryAlloc Op = "library-alloc"
	OpFormat       Op = "format"
	OpSetup        Op = "setup"
	OpBeforeLoop   Op = "before-loop"
	OpMapAccess    Op = "map-access"
	OpChannel      Op = "channel"
	OpLock         Op = "lock"
	OpRawIO        Op = "raw-io"
	OpLog          Op = "log"
	OpReflect      Op = "reflect"
)

// IsWork reports whether the operation's time is mostly something other than allocating.
func (o Op) IsWork() bool {
	return slices.Contains([]Op{OpCompute, OpMapAccess, OpChannel, OpLock, OpRawIO, OpLog, OpReflect}, o)
}

// workOp tells what a line's own computation is, from the runtime function that it calls.
func workOp(routine string) Op {
	switch name := strings.TrimPrefix(routine, "runtime."); {
	case HasAnyPrefix(name, "mapaccess", "mapassign", "mapdelete"):
		return OpMapAccess
	case HasAnyPrefix(name, "chansend", "chanrecv", "selectgo"):
		return OpChannel
	}
	return OpCompute
}

// HasAnyPrefix is for the runtime's functions, which come in variants.
func HasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// allocators maps the start of a runtime function's name to the operation that calls it.
// Go adds variants by suffix: concatstring3, mallocgcSmallNoScanSC2, growsliceBuf.
var allocators = []struct {
	prefix string
	op     Op
}{
	{"newobject", OpNew}, {"mallocgc", OpNew}, {"newarray", OpNew},
	{"makeslice", OpMakeSlice}, {"makemap", OpMakeMap},
	{"convT", OpBox},
	{"growslice", OpGrowSlice}, {"moveSlice", OpMoveSlice},
	{"mapassign", OpGrowMap},
	{"concatstring", OpConcat}, {"concatbyte", OpConcat},
	{"slicebytetostring", OpConvert}, {"stringtoslice", OpConvert}, {"slicerunetostring", OpConvert}, {"intstring", OpConvert},
	{"makechan", OpRuntimeAlloc},
}

// AllocatorOp returns the operation behind a runtime function, if it is one that allocates.
func AllocatorOp(routine string) (Op, bool) {
	name, isRuntime := strings.CutPrefix(routine, "runtime.")
	for _, allocator := range allocators {
		if isRuntime && strings.HasPrefix(name, allocator.prefix) {
			return allocator.op, true
		}
	}
	return OpRuntimeAlloc, false
}

// cpuOp tells from the runtime's frames at the leaf of a CPU sample what was asked for.
func cpuOp(runtimeCalls []profile.Call) Op {
	if len(runtimeCalls) == 0 {
		return OpCompute
	}
	operation, allocates := AllocatorOp(runtimeCalls[len(runtimeCalls)-1].Function)
	if allocates && operation != OpGrowMap {
		return operation
	}
	// Most of a map assignment is hashing and probing, which a size hint would not save.
	for _, call := range runtimeCalls {
		name := call.Function
		if strings.HasPrefix(name, "runtime.mallocgc") || operation == OpGrowMap && isMapGrowth(name) {
			return operation
		}
	}
	return OpCompute
}

func isMapGrowth(function string) bool {
	return strings.Contains(function, ".grow") || strings.Contains(function, ".rehash") ||
		strings.Contains(function, "evacuate") || strings.Contains(function, "hashGrow")
}

// Doing says what an operation that allocates does, to follow "it".
func (o Op) Doing() string {
	return map[Op]string{
		OpNew: "makes an object", OpBox: "boxes a value", OpGrowSlice: "grows a slice", OpMoveSlice: "moves a slice to the heap",
		OpGrowMap: "grows a map", OpConcat: "joins strings", OpConvert: "copies a string",
		OpMakeSlice: "makes a slice", OpMakeMap: "makes a map", OpRuntimeAlloc: "allocates",
	}[o]
}

// Spending lists the operations whose costs are time or allocation.
var Spending = []Op{
	OpCompute, OpNew, OpMakeSlice, OpMakeMap, OpBox, OpGrowSlice, OpMoveSlice, OpGrowMap, OpConcat, OpConvert, OpRuntimeAlloc, OpUnknownAlloc,
	OpLibraryAlloc, OpFormat, OpSetup, OpBeforeLoop, OpMapAccess, OpChannel, OpLock, OpRawIO, OpLog, OpReflect,
}
