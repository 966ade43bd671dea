package testing

import "syscall"

func honeCPUTime() int64 {
	var created, exited, kernel, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess()
	if syscall.GetProcessTimes(process, &created, &exited, &kernel, &user) != nil {
		return 0
	}
	ticks := func(t syscall.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	return (ticks(kernel) + ticks(user)) * 100
}

func honeKeepFromChildren(handle uintptr) { syscall.CloseOnExec(syscall.Handle(handle)) }
