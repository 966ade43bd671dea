//go:build unix

package testing

import "syscall"

func honeUsage() honeUsed {
	var own, children syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &own)
	syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children)
	return honeUsed{own.Utime.Nano(), own.Stime.Nano(), children.Utime.Nano() + children.Stime.Nano()}
}
