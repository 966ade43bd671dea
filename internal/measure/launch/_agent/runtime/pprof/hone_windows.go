package pprof

import "syscall"

func honeAdopt(orders, events uintptr) {
	syscall.CloseOnExec(syscall.Handle(orders))
	syscall.CloseOnExec(syscall.Handle(events))
}

func honeDieOf(signal int) { syscall.Exit(128 + signal) }

// honeCPUTimes returns user and system time. Windows does not add up a process's children.
func honeCPUTimes() (self, children [2]int64) {
	var created, exited, system, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess()
	syscall.GetProcessTimes(process, &created, &exited, &system, &user)
	for i, t := range []syscall.Filetime{user, system} {
		self[i] = (int64(t.HighDateTime)<<32 | int64(t.LowDateTime)) * 100
	}
	return self, children
}
