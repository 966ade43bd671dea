//go:build unix && !linux

package proc

import "syscall"

// dieWithParent has no equivalent here. The agents exit when their pipe to hone closes.
func dieWithParent(*syscall.SysProcAttr) {}
