//go:build unix

package proc

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
}

// Kill ends a child that Command started, and everything in its group.
func Kill(cmd *exec.Cmd) error {
	if err := syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL); err != nil {
		return os.ErrProcessDone
	}
	return nil
}

// DumpStacks makes a Go program print its goroutines and exit.
func DumpStacks(cmd *exec.Cmd) error { return cmd.Process.Signal(syscall.SIGQUIT) }

// inherit passes a file to the child, and returns the number by which the child knows it.
func inherit(cmd *exec.Cmd, file *os.File) (uintptr, error) {
	cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	return uintptr(2 + len(cmd.ExtraFiles)), nil
}

// OwnCPUTime is the CPU time that hone has used.
func OwnCPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// Foreground returns a command that stays in hone's own process group, so that the
// terminal treats it as the program that the user started.
func Foreground(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	dieWithParent(cmd.SysProcAttr)
	return cmd
}

// Terminate asks a child to end.
func Terminate(cmd *exec.Cmd) error { return cmd.Process.Signal(syscall.SIGTERM) }

// ExitStatus is a child's status as a shell gives it: 128+N after signal N.
func ExitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// Relayed lists the signals that a wrapper passes on to its child.
var Relayed = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}

// PeakMemoryAtExit is a child's peak resident memory, or 0 where that cannot be trusted:
// on Linux the figure starts from its parent's, so it is the child's own only above that.
func PeakMemoryAtExit(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	peak := int64(usage.Maxrss) //nolint:unconvert // It has 32 bits on some systems.
	if runtime.GOOS != "darwin" {
		peak <<= 10
	}
	// The kernel's counts of resident pages lag by a little.
	if own := PeakMemory(os.Getpid()); peak <= own+own/10 {
		return 0
	}
	return peak
}

// CanWrite reports whether this process may add files to a folder.
func CanWrite(dir string) bool {
	const writing = 2
	return syscall.Access(dir, writing) == nil
}
