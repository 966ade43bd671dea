package explain

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/reason"
)

// ending is the last step of a chain: the real reason why a value is on the heap.
type ending struct {
	kind endKind
	// name is the variable, function or method at the end.
	name string
	// notInlined is why a function that returns the value was not inlined, if the compiler says.
	notInlined string
}

type endKind int

const (
	endUnknown endKind = iota
	endTooLarge
	endReturned
	endGlobal
	endThroughPointer
	endMap
	endAppended
	endChannel
	endGoroutine
	endOuterVariable
	endRecursiveCall
	endInterfaceCall
	endFuncValue
	endIterator
	endFormatted
	endOpaqueCall
)

// isAssumed reports whether the value may in truth not outlive the call, so that a rewrite could keep it on the stack.
func (k endKind) isAssumed() bool { return k >= endInterfaceCall || k == endUnknown }

// outlivesCall reports whether the value is known to be in use after its function has returned.
func (k endKind) outlivesCall() bool { return k != endUnknown && k < endOuterVariable }

// fills reports whether the last call is one that writes to its argument, so that a copy would not do.
func (e ending) fills() bool {
	return slices.ContainsFunc([]string{"Read", "Scan", "scan", "Decode", "Unmarshal"}, func(word string) bool { return strings.Contains(e.name, word) })
}

func (t *tracer) returned(step reason.Step) {
	at := step.At.Innermost()
	file := t.Code.File(at.File)
	t.end = ending{kind: endReturned, name: "the function"}
	for _, node := range file.Enclosing(file.Pos(at.Line, at.Column)) {
		if _, ok := node.(*ast.FuncLit); ok {
			t.end.name = "the function literal"
			break
		}
		if function, ok := node.(*ast.FuncDecl); ok {
			t.end.name = function.Name.Name
			diagnostics, _ := file.Reasons(file.LineOf(function.Pos()))
			for _, d := range diagnostics {
				if d.Code == reason.CannotInline {
					t.end.notInlined = strings.TrimPrefix(d.Message, "function too complex: ")
				}
			}
		}
	}
	if t.end.notInlined != "" {
		t.note(at, "returned from %s, which cannot be inlined (%s)", t.end.name, t.end.notInlined)
	} else {
		t.note(at, "returned from %s", t.end.name)
	}
}

// stored handles a flow that goes straight to the heap without a call.
func (t *tracer) stored(step reason.Step) {
	at := step.At.Innermost()
	file := t.Code.File(at.File)
	nodes := file.Enclosing(file.Pos(at.Line, at.Column))
	_, isGo := first[*ast.GoStmt](nodes)
	switch target := assignedAt(file, at); {
	case step.Why == "send":
		t.note(at, "sent on a channel")
		t.end = ending{kind: endChannel}
	case strings.Contains(step.Why, "map"):
		t.note(at, "stored in a map")
		t.end = ending{kind: endMap, name: "a map"}
	case strings.HasPrefix(step.Why, "assign") && target != nil:
		t.end = ending{kind: storeKind(file, target), name: file.Text(target)}
		if t.end.kind == endGlobal {
			t.note(at, "stored in %s, at package level", t.end.name)
		} else {
			t.note(at, "stored in %s", t.end.name)
		}
	case strings.HasPrefix(step.Why, "assign"):
		t.note(at, "stored by %s", step.Expr)
		t.end = ending{kind: endThroughPointer, name: "another object"}
	case step.Why == "copied slice":
		t.note(at, "copied into another slice")
		t.end = ending{kind: endThroughPointer, name: "another slice"}
	case strings.HasPrefix(step.Why, "append"):
		t.note(at, "appended to a slice")
		t.end = ending{kind: endAppended, name: "a slice"}
	case isGo:
		t.note(at, "handed to a new goroutine")
		t.end = ending{kind: endGoroutine}
	default:
		t.note(at, "%s (%s)", step.Expr, step.Why)
	}
}

func storeKind(file *code.File, target ast.Expr) endKind {
	if index, ok := target.(*ast.IndexExpr); ok && file.Fact(index.X).Kind == code.KindMap {
		return endMap
	}
	for {
		if file.Fact(target).Object == code.ObjectGlobal {
			return endGlobal
		}
		switch outer := target.(type) {
		case *ast.SelectorExpr:
			target = outer.X
		case *ast.IndexExpr:
			target = outer.X
		default:
			return endThroughPointer
		}
	}
}

// because completes "… is on the heap because".
func (c chain) because() string {
	switch end := c.end; end.kind {
	case endTooLarge:
		return "it is held by something too large for the stack"
	case endReturned:
		return "it outlives the call: " + end.name + " returns it"
	case endGlobal:
		return "it ends up in " + end.name + ", at package level"
	case endThroughPointer:
		return "it ends up in " + end.name + ", and whatever is stored through a pointer may outlive the call"
	case endMap:
		return "it ends up in " + end.name + ", and whatever a map points to is on the heap"
	case endAppended:
		return "it is appended to " + end.name + ", whose array may be on the heap"
	case endChannel:
		return "it is sent on a channel"
	case endGoroutine:
		return "a new goroutine uses it"
	case endOuterVariable:
		return "it is kept in " + end.name + ", which is declared outside the loop or closure that makes it"
	case endRecursiveCall:
		return "it is made in a loop and passed to a recursive call, and the compiler cannot tell that call's variables from this one's"
	case endIterator:
		return "a loop's body is handed to the iterator " + end.name + ", which the compiler must assume keeps it"
	case endInterfaceCall:
		return "it reaches a call of " + end.name + " through an interface, and the compiler cannot see what that does with it"
	case endFuncValue:
		return "it is passed to the function value " + end.name + ", and the compiler cannot see what that does with it"
	case endFormatted:
		return "it is passed to " + end.name + ", and fmt lets every argument escape"
	case endOpaqueCall:
		return "it is passed to " + end.name + ", which the compiler must assume keeps it"
	default:
		return "the compiler cannot show that it stays within the call"
	}
}

// remedy is advice that follows from how a chain ends.
func (c chain) remedy() string {
	const reuse = "if nothing keeps it, make it once and reuse it, in a field or a sync.Pool"
	switch end := c.end; end.kind {
	case endReturned:
		return fmt.Sprintf("If callers need it only briefly, let the caller of %s pass in the storage to fill, or return it by value if nothing else points to it. "+
			"If they keep many, take them from a slice that is allocated in batches.", end.name)
	case endGlobal, endThroughPointer, endMap, endAppended:
		return "If it has to stay there, store it by value, reuse one that is no longer in use, or take it from a slice that is allocated in batches."
	case endChannel:
		return "Send a value instead of a reference, or have the receiver hand it back for reuse."
	case endGoroutine:
		return "Start fewer goroutines: give the work to long-lived ones, or to each a batch."
	case endOuterVariable:
		return fmt.Sprintf("If %s is not needed beyond one pass, declare it where the value is made. If it keeps the last pass's value, make two once, and swap them. "+
			"If only one is ever made, make it before the loop.", end.name)
	case endRecursiveCall:
		return "If the call does not keep it, declare its storage before the loop, and fill that in each pass."
	case endIterator:
		return "Range over the data itself, or call the iterator's function in the range clause, where the compiler can inline it if it is short."
	case endInterfaceCall:
		if c.via != "" {
			return fmt.Sprintf("Call %s on the concrete type instead of going through %s; or, %s.", end.name, c.via, reuse)
		}
		return fmt.Sprintf("Call %s on the concrete type, if there is only one; or, %s.", end.name, reuse)
	case endFuncValue:
		return fmt.Sprintf("Call the function directly, if there is only one; or, %s.", reuse)
	case endFormatted:
		// A writer, or a variable to scan into, cannot be replaced by a copy.
		if strings.HasPrefix(end.name, "fmt.F") || strings.Contains(end.name, "can") {
			return "Do without fmt here, with strconv; or, " + reuse + "."
		}
		return "Give fmt a copy, or format without it."
	default:
		return "Keep it from going that way; or, " + reuse + "."
	}
}
