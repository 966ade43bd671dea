package proc

import (
	"os"
	"os/exec"
	"syscall"
	"time"
)

func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Kill ends a child that Command started.
func Kill(cmd *exec.Cmd) error { return cmd.Process.Kill() }

// DumpStacks ends the child: Windows has no signal that makes Go print its goroutines.
func DumpStacks(cmd *exec.Cmd) error { return Kill(cmd) }

// inherit passes a file to the child, and returns the number by which the child knows it.
func inherit(cmd *exec.Cmd, file *os.File) (uintptr, error) {
	handle := syscall.Handle(file.Fd())
	cmd.SysProcAttr.AdditionalInheritedHandles = append(cmd.SysProcAttr.AdditionalInheritedHandles, handle)
	return file.Fd(), syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT)
}

// OwnCPUTime is the CPU time that hone has used.
func OwnCPUTime() time.Duration {
	var created, exited, system, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess()
	_ = syscall.GetProcessTimes(process, &created, &exited, &system, &user)
	ticks := int64(system.HighDateTime+user.HighDateTime)<<32 + int64(system.LowDateTime) + int64(user.LowDateTime)
	return time.Duration(ticks * 100)
}

// Foreground returns a command that shares hone's console, and so gets its Ctrl-C.
func Foreground(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	return cmd
}

// Terminate ends a child: Windows has no way to ask.
func Terminate(cmd *exec.Cmd) error { return Kill(cmd) }

// ExitStatus is a child's exit code.
func ExitStatus(state *os.ProcessState) int { return state.ExitCode() }

// Relayed lists the signals that a wrapper must outlive. The console sends them to the child itself.
var Relayed = []os.Signal{os.Interrupt}

// PeakMemoryAtExit is 0: Windows does not report it with the exit.
func PeakMemoryAtExit(*os.ProcessState) int64 { return 0 }

// CanWrite is always true here: only trying would tell.
func CanWrite(string) bool { return true }
