//go:build unix

package pprof

import (
	"syscall"
	_ "unsafe" // for go:linkname
)

//go:linkname honeEvents runtime.honeEvents
var honeEvents uintptr

//go:linkname honeDie runtime.honeDie
func honeDie(sig uint32)

func honeAdopt(orders, events uintptr) {
	syscall.CloseOnExec(int(orders))
	syscall.CloseOnExec(int(events))
	honeEvents = events
}

func honeDieOf(signal int) { honeDie(uint32(signal)) }

// honeCPUTimes returns user and system time.
func honeCPUTimes() (self, children [2]int64) {
	read := func(who int) [2]int64 {
		var usage syscall.Rusage
		syscall.Getrusage(who, &usage)
		return [2]int64{usage.Utime.Nano(), usage.Stime.Nano()}
	}
	return read(syscall.RUSAGE_SELF), read(syscall.RUSAGE_CHILDREN)
}
