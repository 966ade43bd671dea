package proc

import (
	"os"
	"os/exec"
	"syscall"
)

func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Kill ends a child that Command started.
func Kill(cmd *exec.Cmd) error { return cmd.Process.Kill() }

// DumpStacks ends the child: Windows has no signal that makes Go print its goroutines.
func DumpStacks(cmd *exec.Cmd) error { return Kill(cmd) }

// Inherit passes a file to the child, and returns the number by which the child knows it.
func Inherit(cmd *exec.Cmd, file *os.File) (uintptr, error) {
	handle := syscall.Handle(file.Fd())
	cmd.SysProcAttr.AdditionalInheritedHandles = append(cmd.SysProcAttr.AdditionalInheritedHandles, handle)
	return file.Fd(), syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT)
}
