package alloc

import (
	"fmt"
	"slices"

	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
)

// Because completes "… is on the heap because".
func Because(c program.Chain) string {
	switch c.End {
	case program.EndTooLarge:
		return "it is held by something too large for the stack"
	case program.EndReturned:
		return "it outlives the call: " + c.Name + " returns it"
	case program.EndGlobal:
		return "it ends up in " + c.Name + ", at package level"
	case program.EndThroughPointer:
		return "it ends up in " + c.Name + ", and whatever is stored through a pointer may outlive the call"
	case program.EndMap:
		return "it ends up in " + c.Name + ", and whatever a map points to is on the heap"
	case program.EndAppended:
		return "it is appended to " + c.Name + ", whose array may be on the heap"
	case program.EndChannel:
		return "it is sent on a channel"
	case program.EndGoroutine:
		return "a new goroutine uses it"
	case program.EndOuterVariable:
		return "it is kept in " + c.Name + ", which is declared outside the loop or closure that makes it"
	case program.EndRecursiveCall:
		return "it is made in a loop and passed to a recursive call, and the compiler cannot tell that call's variables from this one's"
	case program.EndDeferred:
		return "a call that is deferred in a loop holds it until the function returns"
	case program.EndIterator:
		return "a loop's body is handed to the iterator " + c.Name + ", which the compiler must assume keeps it"
	case program.EndInterfaceCall:
		return "it reaches a call of " + c.Name + " through an interface, and the compiler cannot see what that does with it"
	case program.EndFuncValue:
		return "it is passed to the function value " + c.Name + ", and the compiler cannot see what that does with it"
	case program.EndFormatted:
		return "it is passed to " + c.Name + ", and fmt lets every argument escape"
	case program.EndOpaqueCall:
		return "it is passed to " + c.Name + ", which the compiler must assume keeps it"
	default:
		return "the compiler cannot show that it stays within the call"
	}
}

// Remedy is advice that follows from how a chain ends.
func Remedy(c program.Chain) string {
	const reuse = "if nothing keeps it, make it once and reuse it, in a field or a sync.Pool"
	if other := c.OtherWay(); other.Exists() && (c.End == program.EndInterfaceCall || c.End == program.EndFuncValue || c.End == program.EndFormatted) {
		return fmt.Sprintf("It is also passed to %s, at line %d, so closing one way is not enough. I%s.", other.Fun(), other.FirstLine(), reuse[1:])
	}
	switch c.End {
	case program.EndReturned:
		return fmt.Sprintf("If callers need it only briefly, let the caller of %s pass in the storage to fill, or return it by value if nothing else points to it. "+
			"If they keep many, take them from a slice that is allocated in batches.", c.Name)
	case program.EndGlobal, program.EndThroughPointer, program.EndMap, program.EndAppended:
		return "If it has to stay there, store it by value, reuse one that is no longer in use, or take it from a slice that is allocated in batches."
	case program.EndChannel:
		return "Send a value instead of a reference, or have the receiver hand it back for reuse."
	case program.EndGoroutine:
		return "Start fewer goroutines: give the work to long-lived ones, or to each a batch."
	case program.EndOuterVariable:
		return fmt.Sprintf("If %s is not needed beyond one pass, declare it where the value is made. If it keeps the last pass's value, make two once, and swap them. "+
			"If only one is ever made, make it before the loop.", c.Name)
	case program.EndRecursiveCall:
		return "If the call does not keep it, declare its storage before the loop, and fill that in each pass."
	case program.EndDeferred:
		return "If the call can be made at the end of each pass, move the loop's body into a function of its own. Otherwise defer once, before the loop."
	case program.EndIterator:
		return "Range over the data itself, or call the iterator's function in the range clause, where the compiler can inline it if it is short."
	case program.EndFuncValue:
		return fmt.Sprintf("Call the function directly, if there is only one; or, %s.", reuse)
	case program.EndInterfaceCall:
		if direct := directCall(c); direct != "" {
			return direct + "; or, " + reuse + "."
		}
		return "I" + reuse[1:] + "."
	case program.EndFormatted:
		// A writer, or a variable to scan into, cannot be replaced by a copy.
		if call := c.Last.Call(); library.Matches(call.Name, "fmt.Fprint*") || call.Has(library.Scans) {
			return "Do without fmt here, with strconv; or, " + reuse + "."
		}
		return "Give fmt a copy, or format without it."
	}
	return "Keep it from going that way; or, " + reuse + "."
}

// directCall advises going round the interface, unless the code shows that this cannot be done or would remove nothing.
func directCall(c program.Chain) string {
	call := c.Last.Call()
	switch methods := call.Implementations(); {
	case call.IsOwn() && (len(methods) > 1 && !c.IsInterface || slices.ContainsFunc(methods, program.Func.LetsEscape)):
		return ""
	case !call.IsOwn() && (!c.Via.Has(library.Lends) || c.Via.Receiver().Exists()):
		return "" // the call is a part of what the library does
	case !c.IsInterface && c.Via.Args().Any(func(stream program.Node) bool { return program.IsNamed(stream.Type(), "bufio.Reader", "bufio.Writer") }):
		return "" // these pass a large piece straight on
	case !c.Via.Exists():
		return fmt.Sprintf("Call %s on the concrete type, if %s always has the same", c.Name, call.Receiver())
	case !c.IsInterface:
		return fmt.Sprintf("Call %s on the concrete type instead of going through %s, if that is always the same", c.Name, symbol.Brief(c.Via.Name))
	}
	return fmt.Sprintf("Call %s on the concrete type instead of going through %s", c.Name, symbol.Brief(c.Via.Name))
}
