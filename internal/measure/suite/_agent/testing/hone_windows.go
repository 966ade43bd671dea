package testing

import "syscall"

func honeUsage() honeUsed {
	var created, exited, kernel, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess()
	syscall.GetProcessTimes(process, &created, &exited, &kernel, &user)
	ns := func(t syscall.Filetime) int64 { return (int64(t.HighDateTime)<<32 | int64(t.LowDateTime)) * 100 }
	return honeUsed{ns(user), ns(kernel), -1}
}
