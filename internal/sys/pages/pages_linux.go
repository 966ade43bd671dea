package pages

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// PreferHuge asks for a large array to be backed in 2 MiB steps, and with fill has another core
// fault in the part that is likely to be used. A refusal changes nothing.
func PreferHuge[T any](items []T, fill bool) {
	const worthIt, step = 8 << 20, 2 << 20
	memory := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), int(unsafe.Sizeof(items[0]))*cap(items))
	if len(memory) < worthIt {
		return
	}
	memory = memory[-uintptr(unsafe.Pointer(&memory[0]))%uintptr(os.Getpagesize()):]
	_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE)
	if fill && runtime.GOMAXPROCS(0) > 1 {
		go func() {
			// The size is only a hint from the file, so a false one must not cost much.
			for at := 0; at+step <= min(len(memory)*3/5, 128<<20); at += step {
				_ = syscall.Madvise(memory[at:at+step], unix.MADV_POPULATE_WRITE)
			}
		}()
	}
}
