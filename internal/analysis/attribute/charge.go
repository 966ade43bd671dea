package attribute

import (
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
)

// Callees of the costs that have no stack worth naming.
const (
	CollectorWork = "(collector)"
	RuntimeWork   = "(runtime)"
	CutStack      = "(cut)"
	TestingWork   = "testing"
)

const benchmarkRunner = "testing.(*B).runN"

// deepStack is the fewest frames, above the runtime's own, at which a stack may have been cut.
const deepStack = 26

// charge finds the cost for a stack that starts just above the runtime's frames.
// Of the frames beyond the user's line and its caller, it may count only on those that shorten keeps.
func (a *attribution) charge(calls []profile.Call, routine string, operation Op) charge {
	c := charge{Key: Key{Op: operation}, Part: Part{Routine: routine}}
	// Some of the runtime's functions go by the name of the package that they serve.
	if i := slices.IndexFunc(calls, func(c profile.Call) bool { return !isRuntimeFile(c.File) }); len(calls) > 0 {
		c.Inner = calls[max(i, 0)]
	}
	if setup, ok := a.setupCall(calls); ok {
		c.Site, c.Op = SiteOf(setup), OpBeforeLoop
		return c
	}
	if setup := a.testSetupIn(calls); setup != nil {
		c.Key = setup.Key
		return c
	}
	owner := slices.IndexFunc(calls, a.owns)
	if owner < 0 {
		return ownerlessCharge(c, calls)
	}
	c.Site, c.frame = SiteOf(calls[owner]), profile.PhysicalFrame(calls, owner)
	if function, ok := a.functions[Site{File: c.File, Line: c.Line}]; ok {
		c.Function = function.Name
	}
	a.HasSubject = a.HasSubject || slices.ContainsFunc(calls[owner:], func(c profile.Call) bool { return !program.IsTest(c.File) && a.owns(c) })
	if owner+1 < len(calls) && a.owns(calls[owner+1]) {
		c.caller = SiteOf(calls[owner+1])
	}
	inside, isInlined := calls[:owner], &c.frame[0] == &calls[0]
	if operation == OpUnknownAlloc && isInlined {
		c.Op = a.inferOperation(c.Site, c.frame)
	}
	if owner > 0 {
		if isRuntimeFile(inside[owner-1].File) {
			c.Inner = inside[owner-1]
		}
		c.Part.Callee, c.Traits = inside[owner-1].Function, traitsOf(inside)
		c.Traits.Buffered = profile.AnyCall(calls, isBuffer)
		if c.Op = libraryOp(inside, calls[owner:], c.Op, isInlined); c.Op != OpCompute {
			c.Key.Callee = c.Part.Callee
		}
	} else if c.Op == OpCompute {
		c.Op = workOp(routine)
	}
	return c
}

// SiteOf returns the line of a call.
func SiteOf(call profile.Call) Site { return Site{call.Function, call.File, call.Line} }

// ownerlessCharge groups a stack with none of the user's frames by the goroutine that it ran on.
func ownerlessCharge(c charge, calls []profile.Call) charge {
	if c.Op != OpCompute {
		c.Op = OpLibraryAlloc
	}
	root := RuntimeWork
	for _, call := range calls {
		if !IsRuntimeInternal(call.Function) {
			root = call.Function
		}
	}
	c.Key.Callee = root
	// A goroutine's first function is not called again further in.
	if len(calls) > deepStack && profile.AnyCall(calls[:len(calls)-1], func(f string) bool { return f == root }) {
		c.Key.Callee = CutStack
	}
	if symbol.Package(root) == "testing" {
		c.Key.Callee = TestingWork
	}
	return c
}

// libraryOp names a cost that was met inside a library. isInlined is true if all of its frames were inlined into the user's.
func libraryOp(inside, callers []profile.Call, operation Op, isInlined bool) Op {
	callee := inside[len(inside)-1].Function
	switch traits := library.Of(callee); {
	case isSetup(inside, callers):
		return OpSetup
	case traits.Has(library.Logs):
		return OpLog
	case symbol.Package(callee) == "reflect":
		return OpReflect
	case isFormatting(inside):
		return OpFormat
	case operation == OpCompute && isRawIO(inside) && !profile.AnyCall(callers, isBuffer):
		return OpRawIO
	case operation == OpCompute && traits.Has(library.Locks|library.Unlocks):
		return OpLock
	case operation == OpCompute:
		return OpCompute
	// The library allocates only because the buffer that it was given is full.
	case traits.Has(library.Builds) && slices.Contains([]string{symbol.Package(callee), "unicode/utf8"}, symbol.Package(inside[0].Function)),
		traits.Has(library.Appends) && operation == OpGrowSlice:
		return OpGrowSlice
	case isInlined && (operation == OpNew || operation == OpMakeSlice || operation == OpMakeMap):
		return operation
	}
	return OpLibraryAlloc
}

func isSetup(inside, callers []profile.Call) bool {
	setup, ok := library.SetupOf(inside[len(inside)-1].Function)
	return ok && !profile.AnyCall(callers, runsOnce) && (setup.Within == "" || profile.AnyCall(inside, func(function string) bool { return function == setup.Within }))
}

func runsOnce(function string) bool {
	return library.Matches(function, "sync.(*Once).doSlow", "runtime.doInit*")
}

// isFormatting reports whether library frames are fmt's own work, and not that of the writer or reader it was given.
func isFormatting(inside []profile.Call) bool {
	for i, call := range slices.Backward(inside) {
		if symbol.Package(call.Function) != "fmt" {
			return i < len(inside)-1 && library.Contracts[call.Function[strings.LastIndexByte(call.Function, '.')+1:]] == 0
		}
	}
	return true
}

// isBuffer also serves for a stack's outer frames: a Read or Write of the user's may be what a buffer wraps.
func isBuffer(function string) bool { return library.Of(function).Has(library.Buffers) }

// isRawIO reports whether library frames lead to a read or write of a file or connection, with no buffer on the way.
func isRawIO(inside []profile.Call) bool {
	for _, call := range slices.Backward(inside) {
		if traits := library.Of(call.Function); !traits.Has(library.Passes) {
			return false
		} else if traits.Has(library.Reads|library.Writes) && traits.Has(library.Waits) {
			return true
		}
	}
	return false
}

// setupCall returns the benchmark function's frame, if it stands before the function's b.N loop.
func (a *attribution) setupCall(calls []profile.Call) (profile.Call, bool) {
	for i := len(calls) - 1; i > 0 && i > len(calls)-4; i-- {
		if calls[i].Function != benchmarkRunner {
			continue
		}
		call := calls[i-1]
		if _, known := a.beforeLoop[call]; !known {
			a.beforeLoop[call] = false
			a.ask(func() { a.beforeLoop[call] = a.owns(call) && isBeforeLoop(a.Model.File(call.File), call.Line) })
		}
		return call, a.beforeLoop[call]
	}
	return profile.Call{}, false
}

// isBeforeLoop takes the first statement that uses b.N for where the measured work may begin.
func isBeforeLoop(file *program.File, line int) bool {
	first := file.FuncOn(line).Body().Statements().First(func(statement program.Node) bool {
		return statement.All().Any(func(n program.Node) bool { return n.Y().Text() == "N" && program.IsNamed(n.X().Type(), "testing.B") })
	})
	return first.Exists() && line < first.FirstLine()
}
