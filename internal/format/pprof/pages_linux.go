package pprof

import (
	"os"
	"syscall"
	"unsafe"
)

// preferHugePages asks for a large array to be backed in 2 MiB steps. Taking a fault
// for every 4 KiB can cost as much as decoding does. A refusal changes nothing.
func preferHugePages(items []uint32) {
	const worthIt = 8 << 20
	memory := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), 4*cap(items))
	if len(memory) >= worthIt {
		_ = syscall.Madvise(memory[-uintptr(unsafe.Pointer(&memory[0]))%uintptr(os.Getpagesize()):], syscall.MADV_HUGEPAGE)
	}
}
