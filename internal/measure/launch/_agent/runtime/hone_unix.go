//go:build unix

package runtime

import "unsafe"

// honeEvents is the pipe to hone, or 0 while there is no agent to finish the profiles.
//
//go:linkname honeEvents
var honeEvents uintptr

// honeTell writes "VERB NN" with a signal's number. It runs in a signal handler.
//
//go:nowritebarrierrec
func honeTell(verb byte, sig uint32) bool {
	line := [...]byte{verb, ' ', '0' + byte(sig/10), '0' + byte(sig%10), '\n'}
	return honeEvents != 0 && write(honeEvents, noescape(unsafe.Pointer(&line)), int32(len(line))) > 0
}

// honeSawSignal lets hone know that it need not pass a signal on.
//
//go:nowritebarrierrec
func honeSawSignal(sig uint32) {
	if sig != _SIGURG && sig < uint32(len(sigtable)) && sigtable[sig].flags&(_SigNotify|_SigIgn) == _SigNotify {
		honeTell('S', sig)
	}
}

// honeDefersDeath puts off a signal that the program does not handle, until hone has had
// the profiles written. A second such signal kills at once.
//
//go:nowritebarrierrec
func honeDefersDeath(sig uint32) bool {
	deferred := honeTell('K', sig)
	honeEvents = 0
	return deferred
}

//go:linkname honeDie
func honeDie(sig uint32) { dieFromSignal(sig) }
