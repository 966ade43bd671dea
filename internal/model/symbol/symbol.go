// Package symbol takes apart the names that the Go linker gives to functions.
package symbol

import (
	"strings"
)

// Package returns the import path in a function's name, or "" if it has none.
func Package(name string) string {
	// A slash inside a receiver or type arguments is not part of the path.
	head := name
	if i := strings.IndexAny(name, "[( "); i >= 0 {
		head = name[:i]
	}
	slash := strings.LastIndexByte(head, '/') + 1
	dot := strings.IndexByte(head[slash:], '.')
	if dot < 0 {
		return ""
	}
	// The linker escapes dots in the last element: gopkg.in/yaml%2ev3.
	return strings.ReplaceAll(head[:slash+dot], "%2e", ".")
}

// Short replaces type arguments with "[...]". They can run to kilobytes.
func Short(name string) string {
	open := strings.IndexByte(name, '[')
	if open <= 0 || Package(name) == "" {
		return name
	}
	depth, quoted := 0, false
	for i := open; i < len(name); i++ {
		switch c := name[i]; {
		case quoted && c == '\\':
			i++
		case c == '"': // a struct tag may hold any bracket
			quoted = !quoted
		case quoted:
		case c == '[':
			depth++
		case c == ']':
			if depth--; depth > 0 {
				continue
			}
			if i == open+1 {
				return name
			}
			return name[:open] + "[...]" + strings.TrimPrefix(Short("p.f"+name[i+1:]), "p.f")
		}
	}
	return name
}

// Brief is the name as Go source spells it: "json.Marshal", "bytes.(*Buffer).Write".
func Brief(name string) string {
	name = strings.ReplaceAll(Short(name), "[...]", "")
	pkg := Package(name)
	if pkg == "" {
		return name
	}
	name = strings.ReplaceAll(name, "%2e", ".")
	dir, last, nested := cutLast(pkg)
	if nested && isMajorVersion(last) {
		_, last, _ = cutLast(dir)
	}
	return last + strings.TrimPrefix(name, pkg)
}

// Spellings are the ways in which hone shows a name, and so those that a user may paste.
func Spellings(name string) [3]string { return [3]string{name, Short(name), Brief(name)} }

func cutLast(path string) (dir, last string, found bool) {
	i := strings.LastIndexByte(path, '/')
	return path[:max(i, 0)], path[i+1:], i >= 0
}

func isMajorVersion(element string) bool {
	return len(element) > 1 && element[0] == 'v' && strings.Trim(element[1:], "0123456789") == ""
}

// IsRuntime reports whether the function belongs to the Go runtime, assembly
// routines without a package included.
func IsRuntime(name string) bool {
	return strings.HasPrefix(name, "runtime.") || strings.HasPrefix(name, "internal/runtime/") ||
		strings.HasPrefix(name, "gcWriteBarrier") || assemblyRoutines[name]
}

var assemblyRoutines = set("aeshashbody memeqbody cmpbody indexbytebody indexbody countbody gogo callRet")

// IsStandard reports whether an import path is in the standard library. A
// missing dot is not enough: many programs live in a module named "app".
func IsStandard(pkg string) bool {
	top, _, _ := strings.Cut(pkg, "/")
	return standardRoots[top]
}

var standardRoots = set(`archive bufio bytes cmp compress container context crypto database debug embed
	encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime net os
	path plugin reflect regexp runtime simd slices sort strconv strings structs sync syscall testing text
	time unicode unique unsafe uuid vendor weak`)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

// ShellWord quotes a name for pasting into a shell, if it needs that.
func ShellWord(name string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._/=%-"
	if name != "" && strings.Trim(name, safe) == "" {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

// IsCollector reports whether a function is the garbage collector at work, in the
// background or on the back of an allocation or a pointer write.
func IsCollector(function string) bool {
	name, isRuntime := strings.CutPrefix(function, "runtime.")
	if !isRuntime {
		return strings.HasPrefix(function, "gcWriteBarrier")
	}
	switch name {
	case "gcBgMarkWorker", "gcAssistAlloc", "gcStart", "gcMarkDone", "gcMarkTermination", "gcDrain", "_GC",
		"bgsweep", "bgscavenge", "sweepone", "deductSweepCredit", "(*sweepLocked).sweep", "(*mheap).reclaim",
		"wbBufFlush", "wbBufFlush1":
		return true
	}
	return strings.HasPrefix(name, "gcWriteBarrier") || strings.HasPrefix(name, "gcBgMarkWorker.")
}
