package perfscript

import (
	"path"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/model/profile"
)

const unknown = "[unknown]"

// frame is a line such as "414297 runtime.mapassign+0x277 (/usr/bin/app)".
type frame struct {
	address        uint64
	symbol, module string
}

func parseFrame(text string) (frame, bool) {
	hex, rest, _ := strings.Cut(strings.TrimSpace(text), " ")
	address, err := strconv.ParseUint(hex, 16, 64)
	if err != nil || rest == "" {
		return frame{}, false
	}
	f := frame{address: address, symbol: rest, module: unknown}
	rest = " " + strings.Replace(rest, " (deleted))", ")", 1)
	if open := strings.LastIndex(rest, " ("); open >= 0 && strings.HasSuffix(rest, ")") {
		f.symbol, f.module = strings.TrimSpace(rest[:open]), rest[open+2:len(rest)-1]
	}
	if i := strings.LastIndex(f.symbol, "+0x"); i > 0 {
		f.symbol = f.symbol[:i]
	}
	return f, true
}

// names returns the frame's function, and then those that a Java agent lists as inlined in it.
// They follow the convention of folded stacks, so that the two formats can be merged and
// compared: no arguments, and a suffix for kernel, JIT-compiled and inlined code.
func (f frame) names(java bool) []string {
	names := []string{f.symbol}
	if !strings.Contains(f.symbol, "operator->") {
		names = strings.Split(f.symbol, "->")
	}
	for i, name := range names {
		if name == "" || name == unknown {
			name = "[" + strings.Trim(path.Base(f.module), "[]") + "]"
		}
		name = withoutArguments(strings.NewReplacer(";", ":", `"`, "", "'", "").Replace(name))
		if java && strings.Contains(name, "/") {
			name = strings.TrimPrefix(name, "L")
		}
		switch {
		case i > 0:
			name += profile.InlinedMark
		case f.module != unknown && (strings.HasPrefix(f.module, "[") || strings.HasSuffix(f.module, "vmlinux")):
			name += profile.KernelMark
		case strings.HasPrefix(path.Base(f.module), "perf-") && strings.HasSuffix(f.module, ".map"):
			name += profile.JITMark
		}
		names[i] = name
	}
	return names
}

// withoutArguments cuts at the first bracket that is neither a Go receiver nor an anonymous namespace.
func withoutArguments(name string) string {
	for i := 1; i < len(name); i++ {
		if name[i] == '(' && name[i-1] != '.' && !strings.HasPrefix(name[i:], "(anonymous namespace)") {
			return name[:i]
		}
	}
	return name
}
