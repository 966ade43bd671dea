package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

const copying = "copying memory"

// routines says in words what the runtime functions that the compiler calls are for.
var routines = []struct{ prefixes, activity, advice string }{
	{"mapaccess1_faststr mapaccess2_faststr", "hashing and looking up strings in a map",
		"Look each key up once and keep the result. For a few fixed keys a switch is quicker."},
	{"mapaccess", "looking up keys in a map", "Look each key up once and keep the result."},
	{"mapassign", "storing keys in a map", "Write to the map less often. To change an entry many times, store a pointer and change what it points to."},
	{"mapdelete mapclear", "removing keys from a map", "Remove entries less often. If all of them go, clear does that at once."},
	{"mapIter mapiter", "iterating over a map", "If this is done often, keep the entries in a slice as well, and range over that."},
	{"memmove typedmemmove typedslicecopy duffcopy wbMove", copying, "Copy less: pass a pointer or a sub-slice instead of the data, where nothing changes it."},
	{"memclr typedmemclr duffzero wbZero", "zeroing memory", "Clear only the part that was used, or make the value smaller."},
	{"memequal memeqbody cmpstring cmpbody strequal", "comparing strings or memory", "Compare less often: look the value up in a map, or give the strings integer IDs."},
	{"ifaceeq efaceeq", "comparing interface values", "Compare concrete values instead."},
	{"typeAssert assertE2I interfaceSwitch getitab", "checking a value's type at run time", "Assert once, outside the loop, and keep the result."},
	{"decoderune countrunes", "decoding UTF-8", "If only ASCII characters matter, index the bytes instead of ranging over runes."},
	{"chansend chanrecv selectgo selectnb closechan", "on channel operations",
		"Send fewer, larger messages. If the channel only serves as a lock, or as a queue within one goroutine, a sync.Mutex or a slice is cheaper."},
	{"newproc", "starting goroutines", "Give the work to long-lived goroutines, or to each a batch."},
	{"morestack newstack", "growing the goroutine's stack", "Reuse goroutines whose stacks have already grown, or keep less on the stack."},
	{"deferproc deferreturn", "running deferred calls", "Keep defer out of loops, where the compiler cannot turn it into a plain call."},
	{"gopanic gorecover", "panicking and recovering", "Return an error on paths that are common."},
	{"cgocall", "calling C", "Cross into C less often, with more work for each call."},
}

// activity names what a part of a hot line does. It is empty for the line's own instructions.
func activity(p part) (text, advice string) {
	if p.callee != "" {
		return "inside " + symbol.Brief(p.callee), ""
	}
	name := strings.TrimPrefix(p.routine, "runtime.")
	if name == "" || name == "asyncPreempt" {
		return "", ""
	}
	for _, routine := range routines {
		if hasAnyPrefix(name, strings.Fields(routine.prefixes)...) {
			return routine.activity, routine.advice
		}
	}
	return "inside " + symbol.Brief(p.routine), ""
}

func (e *explainer) hotSpot(g *group) verdict {
	const ownInstructions = "on the line's own instructions"
	advice, callees := map[string]string{}, map[string]string{}
	activities, sums := ranked(g, func(p part) string {
		text, fix := activity(p)
		text = cmp.Or(text, ownInstructions)
		advice[text], callees[text] = fix, p.callee
		return text
	})
	main := activities[0]
	v := verdict{kind: finding.HotSpot, cause: "The time is spent " + main + ".", advice: advice[main]}
	if len(activities) > 1 && sums[activities[1]].cpu >= worthNaming*g.cpu {
		v.cause = fmt.Sprintf("The time is spent %s (%s) and %s (%s).",
			main, units.Percent(sums[main].cpu/g.cpu), activities[1], units.Percent(sums[activities[1]].cpu/g.cpu))
	}
	if callee := callees[main]; callee != "" {
		remark, evidence := e.insideLibrary(g, callee)
		v.cause, v.evidence, v.advice = v.cause+remark, evidence, callAdvice(callee, g)
	} else if main == ownInstructions {
		v.story, v.retell = "computation in "+g.function, e.computation
	} else if v.advice == "" {
		v.advice = noSpecificFix(g.function)
	} else if main == copying {
		v.advice = cmp.Or(copyAdvice(e.Code.File(g.file), g.line), v.advice)
	}
	return v
}

// copyAdvice is for copying that a pointer cannot save.
func copyAdvice(file *code.File, line int) string {
	if call := builtinOn(file, line, "copy"); call != nil && len(call.Args) == 2 {
		to, isToPart := call.Args[0].(*ast.SliceExpr)
		if from, isFromPart := call.Args[1].(*ast.SliceExpr); isToPart && isFromPart && file.Text(to.X) == file.Text(from.X) {
			return "This shifts the elements of " + file.Text(to.X) + ". If it is done for each insertion or removal, gather the changes and make them in one pass."
		}
	}
	call := builtinOn(file, line, "append")
	if call == nil || !call.Ellipsis.IsValid() {
		return ""
	}
	head, hasHead := call.Args[0].(*ast.SliceExpr)
	if tail, hasTail := call.Args[1].(*ast.SliceExpr); hasHead && hasTail && head.High != nil && file.Text(head.X) == file.Text(tail.X) {
		return "Removing from the middle of a slice moves all that follows. Remove many in one pass, with slices.DeleteFunc or by appending what stays to another slice."
	}
	return "Build " + file.Text(call.Args[1]) + " in place at the end of " + file.Text(call.Args[0]) + ", if nothing else needs it apart."
}

// insideLibrary names the function that does most of a library call's work, or else gives the few that do much of it.
func (e *explainer) insideLibrary(g *group, callee string) (remark string, evidence []finding.Evidence) {
	const fewestSamples, mostFunctions = 10, 3
	hottest := map[string]part{}
	inner, sums := ranked(g, func(p part) string {
		if p.callee != callee {
			return ""
		}
		if known, ok := hottest[p.inner.Function]; !ok || cmp.Or(g.parts[p].compare(g.parts[known]), p.inner.Line-known.inner.Line) < 0 {
			hottest[p.inner.Function] = p
		}
		return p.inner.Function
	})
	switch most := sums[inner[0]].cpu >= g.cpu/2; {
	case most && (inner[0] == "" || symbol.Brief(inner[0]) == symbol.Brief(callee)) || g.samples < fewestSamples:
		return "", nil
	case most && isSystemCall(inner[0]):
		return " Most of that is in the operating system.", nil
	case most:
		return fmt.Sprintf(" Most of that is in %s.", symbol.Brief(inner[0])), nil
	}
	for _, function := range inner[:min(len(inner), mostFunctions)] {
		if share, at := sums[function].cpu/g.cpu, hottest[function].inner; function != "" && at.File != "" && share*g.samples >= fewestSamples {
			evidence = append(evidence, e.evidenceAt(at.File, at.Line, "%s itself: %s of that", symbol.Brief(function), units.Percent(share)))
		}
	}
	return "", evidence
}

func isSystemCall(function string) bool {
	return strings.HasPrefix(function, "syscall.") || strings.HasPrefix(function, "golang.org/x/sys/")
}

func isReaderOfMemory(function string) bool {
	return hasAnyPrefix(function, "bytes.(*Reader).", "bytes.(*Buffer).", "strings.(*Reader).")
}

func callAdvice(callee string, g *group) string {
	system := g.cpuWhere(func(p part) bool { return isSystemCall(p.inner.Function) })
	nested := g.cpuWhere(func(p part) bool { return p.callee == callee && p.inner.Function != callee })
	switch name := symbol.Brief(callee); {
	case system > g.cpu/2 && g.cpuWhere(func(p part) bool { return p.traits.buffered }) > g.cpu/2:
		return "This is buffered already. The system calls get fewer only if the buffer is flushed less often, is larger, or finds more data waiting."
	case system > g.cpu/2:
		return "Make fewer system calls, by moving more data with each, where the data allows."
	case (name == "io.ReadFull" || name == "io.ReadAtLeast") && g.cpuWhere(func(p part) bool { return isReaderOfMemory(p.inner.Function) }) > g.cpu/4 && system == 0:
		return "The data is in memory already. If it always is, call Read on the concrete type, or slice the data, instead of going through " + name + "; then check for a short read yourself."
	case name == "sort.Slice" || name == "sort.SliceStable" || name == "sort.Sort" || name == "sort.Stable":
		return "Use slices.SortFunc or slices.SortStableFunc, which avoid interface calls and reflection, or sort less often."
	case strings.HasPrefix(name, "regexp."):
		return "For a simple pattern, the functions of package strings or a short loop are many times quicker."
	case strings.HasPrefix(name, "sync.(*Mutex)") || strings.HasPrefix(name, "sync.(*RWMutex)"):
		return "Take the lock less often, for more work each time."
	case strings.Contains(name, "._Cfunc_"):
		return "This is a call into C. Cross less often, with more work for each call."
	case isForcedCollection(callee):
		return "Remove the call, and let the collector choose its own time."
	case strings.HasPrefix(name, "strings.(*Builder).Write") || strings.HasPrefix(name, "bytes.(*Buffer).Write") || strings.HasPrefix(name, "bufio.(*Writer).Write"):
		return "Write fewer, larger pieces."
	case strings.HasPrefix(name, "atomic.") && strings.Contains(name, ".Add"):
		return "If several goroutines write this value, let each keep its own and add them up at the end."
	case strings.HasPrefix(name, "time.Now") || strings.HasPrefix(name, "time.Since"):
		return "If an approximate time will do, read the clock once for each batch of work."
	case nested < g.cpu/5:
		return fmt.Sprintf("Call %s less often, or on less data.", name)
	}
	return fmt.Sprintf("Call it less often, or see where its time goes: hone top --focus %s", symbol.ShellWord(strings.TrimSuffix(symbol.Short(callee), "[...]")))
}
