package hotspot

import (
	"fmt"
	"go/ast"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
)

const copying = "copying memory"

type routine struct{ prefixes, activity, advice string }

// routines says in words what the runtime functions that the compiler calls are for.
var routines = []routine{
	{"mapaccess1_faststr mapaccess2_faststr", "hashing and looking up strings in a map",
		"Look up less often: keep a value that is needed again, or pass it along with its key. For a few fixed keys a switch is quicker."},
	{"mapaccess", "looking up keys in a map", "Look up less often: keep a value that is needed again, or pass it along with its key."},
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

func routineOf(p attribute.Part) routine {
	for _, known := range routines {
		if attribute.HasAnyPrefix(strings.TrimPrefix(p.Routine, "runtime."), strings.Fields(known.prefixes)...) {
			return known
		}
	}
	return routine{activity: "inside " + symbol.Brief(p.Routine)}
}

func isOwnWork(p attribute.Part) bool {
	return p.Callee == "" && (p.Routine == "" || p.Routine == "runtime.asyncPreempt")
}

// activity names what a part of a hot line does.
func activity(p attribute.Part) (text, advice string) {
	if p.Callee != "" {
		return "inside " + symbol.Brief(p.Callee), ""
	} else if isOwnWork(p) {
		return ownInstructions, ""
	}
	return routineOf(p).activity, routineOf(p).advice
}

// copyAdvice is for copying that a pointer cannot save.
func copyAdvice(nodes program.Nodes) string {
	isWithinOne := func(call program.Call) bool {
		return call.Args().Every(program.Is[*ast.SliceExpr]) && call.Arg(0).X().IsSame(call.Arg(1).X())
	}
	switch copied, appended := nodes.CallOf("copy"), nodes.CallOf("append"); {
	case isWithinOne(copied):
		return fmt.Sprintf("This shifts the elements of %s. If it is done for each insertion or removal, gather the changes and make them in one pass.", copied.Arg(0).X())
	case isWithinOne(appended) && appended.Arg(0).Child(edge.SliceExpr_High).Exists():
		return "Removing from the middle of a slice moves all that follows. Remove many in one pass, with slices.DeleteFunc or by appending what stays to another slice."
	case appended.IsSpread() && appended.Arg(1).Variable().Uses().Any(func(use program.Node) bool { return use.Statement().Grown().Arg(0) == use.Whole() }),
		appended.IsSpread() && appended.Arg(1).Call().Target().IsOwn():
		return fmt.Sprintf("Build %s in place at the end of %s, if nothing else needs it apart.", appended.Arg(1), appended.Arg(0))
	case appended.IsSpread():
		return fmt.Sprintf("The copying is the work of this line. Only less data will help, or keeping the pieces apart instead of joining them in %s.", appended.Arg(0))
	}
	return ""
}

// insideLibrary names the function that does most of a library call's work, or else gives the few that do much of it.
func insideLibrary(cost *attribute.Cost, callee string, claim *engine.Claim) {
	const fewestSamples, mostFunctions = 10, 3
	inner := cost.By(func(p attribute.Part) string {
		if p.Callee != callee {
			return ""
		}
		return p.Inner.Function
	})
	switch name, isMost := inner[0].Name, inner[0].CPU >= cost.CPU/2; {
	case isMost && (name == "" || symbol.Brief(name) == symbol.Brief(callee)) || cost.Samples < fewestSamples:
	case isMost && attribute.IsSystemCall(name):
		claim.Cause += " Most of that is in the operating system."
	case isMost:
		claim.Cause += fmt.Sprintf(" Most of that is in %s.", symbol.Brief(name))
	default:
		for _, function := range inner[:min(len(inner), mostFunctions)] {
			if share, at := function.CPU/cost.CPU, function.Main.Inner; function.Name != "" && at.File != "" && share*cost.Samples >= fewestSamples {
				claim.Evidence = append(claim.Evidence, attribute.SiteOf(at).Step("%s itself: %s of that", symbol.Brief(function.Name), units.Percent(share)))
			}
		}
	}
}

const addApart = "If several goroutines write this value, let each keep its own and add them up at the end."

func isAtomicAdd(function string) bool {
	return library.Matches(function, "sync/atomic.Add*", "sync/atomic.(*Int32).Add", "sync/atomic.(*Int64).Add", "sync/atomic.(*Uint32).Add", "sync/atomic.(*Uint64).Add")
}

func callAdvice(pass *engine.Pass, callee string, cost *attribute.Cost) string {
	is := func(patterns ...string) bool { return library.Matches(callee, patterns...) }
	share := func(test func(attribute.Part) bool) float64 { return cost.Where(test).CPU / cost.CPU }
	system := share(func(p attribute.Part) bool { return attribute.IsSystemCall(p.Inner.Function) })
	switch name := symbol.Brief(callee); {
	case system > 0.5 && share(func(p attribute.Part) bool { return p.Traits.Buffered }) > 0.5:
		return "This is buffered already. The system calls get fewer only if the buffer is flushed less often, is larger, or finds more data waiting."
	case system > 0.5:
		return "Make fewer system calls: call it less often, or move more data with each, where the data allows."
	case is("io.ReadFull", "io.ReadAtLeast") && program.IsNamed(cost.Nodes().CallOf(callee).Arg(0).Type(), "bytes.Reader", "bytes.Buffer", "strings.Reader") &&
		share(func(p attribute.Part) bool { return symbol.Package(p.Inner.Function) == "io" }) >= worthNaming:
		return "The data is in memory already. Call Read on the concrete type, or slice the data, instead of going through " + name + "; then check for a short read yourself."
	case is("sort.Slice", "sort.SliceStable", "sort.Sort", "sort.Stable"):
		return "Use slices.SortFunc or slices.SortStableFunc, which avoid interface calls and reflection, or sort less often."
	// What replaces these saves their time too.
	case is("encoding/binary.Read", "encoding/binary.Write", "image.**") && library.Alternative(callee) != "":
		return library.Alternative(callee)
	case is("regexp.**"):
		return "For a simple pattern, the functions of package strings or a short loop are many times quicker."
	case is("sync.(*RWMutex).RLock", "sync.(*RWMutex).RUnlock") && pass.BesideShare() > 0.5:
		return "Each reader writes to the lock's counter, which cores have to pass between them. If writes are rare, keep the data behind an atomic.Pointer, and let each writer store a changed copy."
	case is("sync.(*Mutex).*", "sync.(*RWMutex).*"):
		return "Take the lock less often, for more work each time."
	case strings.Contains(name, "._Cfunc_"):
		return "This is a call into C. Cross less often, with more work for each call."
	case is("runtime.GC"):
		return "Remove the call, and let the collector choose its own time."
	case share(func(p attribute.Part) bool { return p.Inner.Function == "bytes.growSlice" }) > 0.5:
		return "This is the clearing and copying of the buffer's new array, so it falls with what the buffer allocates."
	case library.Of(callee).Has(library.Builds) || is("bufio.(*Writer).Write*"):
		return "Write fewer, larger pieces."
	case isAtomicAdd(callee):
		return addApart
	case is("time.Now", "time.Since"):
		return "If an approximate time will do, read the clock once for each batch of work."
	case share(func(p attribute.Part) bool { return p.Callee == callee && p.Inner.Function != callee }) < worthNaming:
		return fmt.Sprintf("Call %s less often, or on less data.", name)
	}
	return "Call it less often, or see where its time goes: " + topCommand(pass, callee)
}
