// This file joins package runtime through an overlay, so that tiny objects can be counted.
//
// Pointer-free objects under 16 bytes share a block, and the profiler sees only the
// one that opens it. With the patch it sees each. Real sizes are even, so a tiny
// object is recorded with an odd one: its own size << 2, plus 2 if it opened a block, plus 1.

package runtime

import "unsafe"

// honeCounting is set while hone counts allocations.
//
//go:linkname honeCounting
var honeCounting bool

// honeSharedBlock samples an object that joined a block as if it had one to itself.
func honeSharedBlock(mp *m, c *mcache, x unsafe.Pointer, size uintptr) {
	c.nextSample -= maxTinySize
	if c.nextSample < 0 || MemProfileRate != c.memProfRate {
		profilealloc(mp, x, size<<2|1)
	}
}

// honeOpenedBlock returns the size to record for an object that opened a block.
func honeOpenedBlock(size uintptr) uintptr {
	if honeCounting {
		return size<<2 | 3
	}
	return maxTinySize
}
