package profile

import (
	"slices"
	"strings"
)

// Marks end a name in folded stacks, to say what kind of code the frame was.
const (
	KernelMark  = "_[k]"
	JITMark     = "_[j]"
	InlinedMark = "_[i]"
)

// The others are for a waker's stack, and for async-profiler's interpreted and C1-compiled code.
var marks = []string{KernelMark, JITMark, InlinedMark, "_[w]", "_[0]", "_[1]"}

// MarkedFunction makes a function that is the same with or without a mark. Only its system name keeps that.
func MarkedFunction(name string) Function {
	if at := len(name) - len(KernelMark); at > 0 && slices.Contains(marks, name[at:]) {
		return Function{Name: name[:at], SystemName: name}
	}
	return Function{Name: name, SystemName: name}
}

// Mark returns the mark that the function's name came with, if any.
func (f *Function) Mark() string {
	if mark, ok := strings.CutPrefix(f.SystemName, f.Name); ok && slices.Contains(marks, mark) {
		return mark
	}
	return ""
}
