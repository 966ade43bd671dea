package objfile

import (
	"strings"

	"github.com/hone/hone/internal/model/symbol"
)

// routines gives the purpose of the runtime's functions by how their names start. The first match wins.
var routines = [][2]string{
	{"convT", "boxes a value in an interface, which may allocate"},
	{"panicBounds panicIndex panicSlice panicExtend goPanicIndex goPanicSlice", "bounds check failed"},
	{"panicdivide", "division check failed"},
	{"panicshift", "shift check failed"},
	{"panicdottype panicnildottype", "type assertion failed"},
	{"panicmakeslice panicunsafe", "length check failed"},
	{"gopanic panic", "panics"},
	{"newobject mallocgc newarray", "allocates on the heap"},
	{"makeslice", "allocates a slice"},
	{"growslice", "grows a slice: allocates and copies"},
	{"moveSlice", "moves a slice from the stack to the heap"},
	{"makemap", "makes a map"},
	{"mapaccess", "looks up a map key"},
	{"mapassign", "stores in a map, which may grow it"},
	{"mapdelete", "deletes a map key"},
	{"mapclear", "clears a map"},
	{"mapiter mapIter", "iterates over a map"},
	{"concatstring concatbyte", "joins strings: allocates and copies"},
	{"slicebytetostring", "copies bytes into a string"},
	{"stringtoslicebyte", "copies a string into bytes"},
	{"stringtoslicerune slicerunetostring intstring", "converts between runes and a string"},
	{"decoderune countrunes", "decodes UTF-8"},
	{"gcWriteBarrier wbMove wbZero", "write barrier: tells the garbage collector of a pointer"},
	{"morestack", "grows the stack"},
	{"memmove typedmemmove typedslicecopy duffcopy", "copies memory"},
	{"memclr typedmemclr duffzero", "zeroes memory"},
	{"memequal cmpstring strequal", "compares memory"},
	{"ifaceeq efaceeq", "compares interfaces"},
	{"memhash strhash", "hashes a key"},
	{"typeAssert assertE2I assertI2I getitab", "asserts an interface type"},
	{"interfaceSwitch", "switches on a type"},
	{"deferproc deferrangefunc", "defers a call"},
	{"deferreturn", "runs deferred calls"},
	{"newproc", "starts a goroutine"},
	{"makechan", "makes a channel"},
	{"chansend selectnbsend", "sends on a channel"},
	{"chanrecv selectnbrecv", "receives from a channel"},
	{"closechan", "closes a channel"},
	{"selectgo", "waits in a select"},
	{"cgocall", "calls C"},
	{"race", "race detector"},
}

// Purpose says in words why compiled code calls a function of the runtime. It is empty for any other function.
func Purpose(function string) string {
	if !symbol.IsRuntime(function) {
		return ""
	}
	name := strings.TrimPrefix(function, "runtime.")
	for _, routine := range routines {
		for prefix := range strings.FieldsSeq(routine[0]) {
			if strings.HasPrefix(name, prefix) {
				return routine[1]
			}
		}
	}
	return ""
}
