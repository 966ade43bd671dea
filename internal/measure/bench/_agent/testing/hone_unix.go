//go:build unix

package testing

import "syscall"

func honeCPUTime() int64 {
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) != nil {
		return 0
	}
	return usage.Utime.Nano() + usage.Stime.Nano()
}

func honeKeepFromChildren(fd uintptr) { syscall.CloseOnExec(int(fd)) }
