package program

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program/library"
)

// Chain is the way of a value to the heap.
type Chain struct {
	Steps []Step
	// Files are those that it runs through, with those of the functions that it is passed to.
	Files []string
	End   End
	// Name is the variable, function or method at the end, and Last the node there.
	Name string
	Last Node
	// Via is the call, inlined or not, that first takes the value as an interface; or else the first that takes it at all.
	Via         Call
	IsInterface bool
	// Branch is the first step that runs only sometimes.
	Branch Node
	// Ways are all the calls that would each put it on the heap, though it may not outlive them. The compiler reports only one.
	Ways []Use
	// InStruct is set if the value is put in a struct, and goes on as a part of that.
	InStruct bool
	// Depth is the least depth of inlining on the way: 1 if it reaches the function that was compiled.
	Depth int
}

// End is the last step of a chain: the real reason why a value is on the heap.
type End int

// The ends.
const (
	EndUnknown End = iota
	EndTooLarge
	EndReturned
	EndGlobal
	EndThroughPointer
	EndMap
	EndAppended
	EndChannel
	EndGoroutine
	EndOuterVariable
	EndRecursiveCall
	EndDeferred
	EndInterfaceCall
	EndFuncValue
	EndIterator
	EndFormatted
	EndOpaqueCall
)

// IsAssumed reports whether the value may in truth not outlive the call, so that a rewrite could keep it on the stack.
func (e End) IsAssumed() bool { return e >= EndInterfaceCall || e == EndUnknown }

// OutlivesCall reports whether the value is known to be in use after its function has returned.
func (e End) OutlivesCall() bool { return e != EndUnknown && e < EndOuterVariable }

// IsStore reports whether the value is put in a variable, a field, a map or a slice.
func (e End) IsStore() bool { return EndGlobal <= e && e <= EndAppended }

type chainer struct {
	Chain
	model *Model
	seen  []reason.Diagnostic
}

// Chain follows an escape through inlined calls, other objects and callees, to where it ends.
func (e Escape) Chain() Chain {
	c := e.trace()
	last := e.model.escapeOf(c.seen[len(c.seen)-1]).Expr.Statement()
	if c.End == EndUnknown && Is[*ast.DeferStmt](last) && len(last.Loops()) > 0 {
		c.end(last.position(), EndDeferred, "", "deferred in a loop")
	}
	// What holds the value may have a second way too.
	for _, d := range c.seen {
		if c.End.IsAssumed() && d.Code == reason.Escapes {
			c.addCertainWay(e.model.escapeOf(d), !slices.Equal(d.At, e.At))
		}
	}
	if c.End.IsAssumed() {
		c.Ways = e.Flow().where(func(use Use) bool {
			return use.Event&(Lent|Boxed) != 0 || use.Event == Lost && use.At.Call().IsDynamic()
		}).Uses
	}
	return c.Chain
}

// OtherWay returns a call that would still put the value on the heap if the one in the chain did not.
func (c Chain) OtherWay() Call {
	for _, way := range c.Ways {
		if call := way.At.Call(); call.Exists() && !call.Fun().IsSame(c.Last.Call().Fun()) && !call.Fun().IsSame(c.Via.Fun()) {
			return call
		}
	}
	return Call{}
}

func (e Escape) trace() *chainer {
	// It can loop through recursive functions.
	const mostHops = 16
	c := &chainer{model: e.model}
	for next := &e.Diagnostic; next != nil && len(c.seen) < mostHops; {
		c.seen = append(c.seen, *next)
		next = c.follow(*next)
	}
	return c
}

func (c *chainer) note(at reason.Position, format string, args ...any) {
	if step := (Step{Place{at.File, at.Line}, fmt.Sprintf(format, args...)}); !slices.Contains(c.Steps, step) {
		c.Steps, c.Files = append(c.Steps, step), append(c.Files, at.File)
	}
}

func (c *chainer) end(at reason.Position, end End, name any, format string, args ...any) {
	c.End, c.Name, c.Last = end, fmt.Sprint(name), c.model.At(at)
	if format != "" {
		c.note(at, format, args...)
	}
}

// follow tells one diagnostic's flows, and returns the diagnostic in which the way goes on, or nil.
func (c *chainer) follow(d reason.Diagnostic) *reason.Diagnostic {
	var steps []reason.Step
	var last reason.Flow
	for _, flow := range d.Flows {
		if len(flow.Steps) > 0 {
			steps, last = append(steps, flow.Steps...), flow
		}
		// A call that lets out only what its argument points to ends in a flow with no steps.
		if flow.To != "{temp}" {
			last.To = flow.To
		}
	}
	if len(steps) == 0 {
		return nil
	}
	if len(c.seen) == 1 {
		c.Depth = len(d.At)
		for _, step := range steps {
			if c.Depth = min(c.Depth, len(step.At)); len(step.At) >= len(d.At) && !c.Branch.Exists() {
				made := c.model.At(d.At.Innermost())
				c.Branch = c.model.At(step.At[len(d.At)-1]).Branches(Node{}).First(func(branch Node) bool { return branch.Func() == made.Func() && !branch.Contains(made) })
			}
		}
	}
	final, asInterface := steps[len(steps)-1], false
	for _, step := range steps[:len(steps)-1] {
		// Functions that call each other are analysed together, so a flow can go on past a return.
		if home := c.model.At(d.At[0]).Func(); step.Why == whyReturn && len(step.At) == 1 && d.Code == reason.Escapes && home.Exists() && home == c.model.At(step.At[0]).Func() {
			c.returned(step.At[0])
			return nil
		}
		if asInterface = asInterface || step.Why == whyInterface; c.tell(step, asInterface) {
			asInterface = false
		}
		if c.End != EndUnknown {
			return nil
		}
	}
	switch {
	case final.Why == whyTooLarge:
		c.End = EndTooLarge
	case final.Why == whyCall && last.To == reason.Heap:
		return c.intoCall(last, steps, asInterface)
	case final.Why == whyReturn && len(final.At) == 1:
		c.returned(final.At[0])
	case last.To == reason.Heap:
		c.stored(final)
	default:
		c.tell(final, asInterface)
		return c.intoHolder(last.To, final)
	}
	return nil
}

// tell adds a step on the way, and reports whether it was worth a line.
func (c *chainer) tell(step reason.Step, asInterface bool) bool {
	at := step.At.Innermost()
	switch n, assigns := c.model.At(at), strings.HasPrefix(step.Why, "assign"); {
	case step.Why == whyCaptured:
		c.note(at, "%s is captured by a closure", unqualified(step.Expr))
	case assigns && strings.HasPrefix(step.Expr, "~r"):
		return false
	case (assigns || step.Why == whyCall) && n.Call().Name != "" && !n.Call().IsBuiltin():
		c.passed(at, n.Call(), asInterface)
	case assigns && (len(step.At) == 1 || n.IsOwn()):
		target := n.assigned(at.Line)
		if !target.Exists() || slices.ContainsFunc(c.seen[len(c.seen)-1].At, func(p reason.Position) bool { return p.File == at.File && p.Line == at.Line }) {
			return false
		}
		c.note(at, "assigned to %s", target)
	case step.Why == "struct literal element":
		c.InStruct = c.InStruct || !c.Via.Exists()
		c.note(at, "put in %s", strings.ReplaceAll(step.Expr, "go.shape.", ""))
	default:
		return false
	}
	return true
}

// assigned returns the left side of the assignment on a line that the node is in.
func (n Node) assigned(line int) Node {
	if assignment := n.Around().First(Is[*ast.AssignStmt]); assignment.Place().Line == line && len(assignment.Targets()) == 1 {
		return assignment.Targets()[0]
	}
	return Node{}
}

func (c *chainer) passed(at reason.Position, call Call, asInterface bool) {
	name := symbol.Brief(call.Name)
	c.Files = append(c.Files, call.Fun().Definition().Place().File)
	if !c.Via.Exists() || asInterface && !c.IsInterface {
		c.Via, c.IsInterface = call, asInterface
	}
	if asInterface {
		c.note(at, "becomes an interface value, passed to %s", name)
	} else {
		c.note(at, "passed to %s", name)
	}
	if symbol.Package(call.Name) == "fmt" {
		c.end(at, EndFormatted, name, "")
	}
}

// intoHolder goes on with the object or variable that the value was put in.
func (c *chainer) intoHolder(holder string, step reason.Step) *reason.Diagnostic {
	name, isObject := strings.CutPrefix(holder, "{storage for ")
	if isObject {
		name = strings.TrimSuffix(name, "}")
	}
	at := step.At.Outermost()
	n := c.model.At(at)
	top := n.Top()
	if !top.Exists() {
		return nil
	}
	// The nearest, since a function can make several objects that are spelled alike.
	for distance := range top.LastLine() - top.FirstLine() + 1 {
		for _, line := range []int{at.Line - distance, at.Line + distance} {
			diagnostics, _ := top.file.Reasons(line)
			for _, d := range diagnostics {
				if top.FirstLine() <= line && line <= top.LastLine() && d.Code == reason.Escapes && d.Subject() == name && !slices.ContainsFunc(c.seen, d.Equal) {
					if c.model.escapeOf(d).Shape == ShapeVariable {
						c.note(d.At.Innermost(), "%s is itself on the heap", unqualified(name))
					}
					return &d
				}
			}
		}
	}
	switch result := n.Func().results().First(func(result Node) bool { return result.Text() == unqualified(name) }); {
	case isObject:
	case result.Exists():
		// The compiler ends a flow at a named result, with no step for the return.
		returns, _ := n.Func().Body().Jumps()
		if exit := returns.First(func(r Node) bool { return r.Pos() > n.Pos() && (len(r.Values()) == 0 || result.Variable().IsIn(r)) }); exit.Exists() {
			at = exit.position()
		}
		c.returned(at)
	case step.Why == whyCall && len(step.At) == 1:
		// Only among functions that call each other does a flow end at a callee's parameter.
		c.end(at, EndRecursiveCall, "", "")
	case !strings.ContainsAny(name[:min(len(name), 1)], "~.{"):
		c.end(at, EndOuterVariable, unqualified(name), "")
	}
	return nil
}

func (n Node) position() reason.Position {
	return reason.Position{File: n.file.Name, Line: n.Place().Line, Column: n.Column()}
}

func (c *chainer) returned(at reason.Position) {
	fn, name, why := c.model.At(at).Func(), "the function", ""
	if decl := As[*ast.FuncDecl](fn.Node); decl != nil {
		name = decl.Name.Name
		why, _ = fn.NotInlined()
	} else if fn.Exists() {
		name += " literal"
	}
	if why != "" {
		why = ", which cannot be inlined (" + why + ")"
	}
	c.end(at, EndReturned, name, "returned from %s%s", name, why)
}

// stored handles a flow that goes straight to the heap without a call.
func (c *chainer) stored(step reason.Step) {
	at := step.At.Innermost()
	n, assigns := c.model.At(at), strings.HasPrefix(step.Why, "assign")
	root := n.assigned(at.Line).Base()
	for root.IsField() {
		root = root.X().Base()
	}
	switch target := n.assigned(at.Line); {
	case step.Why == "send":
		c.end(at, EndChannel, "", "sent on a channel")
	case strings.Contains(step.Why, "map"):
		c.end(at, EndMap, "a map", "stored in a map")
	case assigns && target.IsMapUse():
		c.end(at, EndMap, target, "stored in %s", target)
	case assigns && root.Variable().Is(types.PackageVar):
		c.end(at, EndGlobal, target, "stored in %s, at package level", target)
	case assigns && target.Exists():
		c.end(at, EndThroughPointer, target, "stored in %s", target)
	case assigns:
		c.end(at, EndThroughPointer, "another object", "stored by %s", step.Expr)
	case step.Why == "copied slice":
		c.end(at, EndThroughPointer, "another slice", "copied into another slice")
	case strings.HasPrefix(step.Why, "append"):
		c.end(at, EndAppended, "a slice", "appended to a slice")
	case n.Around().Any(Is[*ast.GoStmt]):
		c.end(at, EndGoroutine, "", "handed to a new goroutine")
	default:
		c.note(at, "%s (%s)", step.Expr, step.Why)
	}
}

// addCertainWay looks for a second way to the heap. The compiler reports only the first
// that it finds, and advice to close that one is false if the value is also returned or stored.
func (c *chainer) addCertainWay(e Escape, isHolder bool) {
	for depth := len(e.At) - 1; depth >= 0; depth-- {
		flow := e.Flow()
		if depth < len(e.At)-1 {
			// What an inlined function returns is the value of its call.
			flow = Escape{Expr: c.model.At(e.At[depth])}.Flow()
		}
		use, found := flow.where(func(use Use) bool {
			// What a library derives from a struct need not point at the struct itself.
			isGuess := use.isLoose && !IsSlice(e.Expr.Type()) && !IsArray(e.Expr.Type())
			return !isGuess && (use.Event == Stored || use.Event == Returned && depth == 0)
		}).First(Kept)
		if _, isReturned := flow.First(Returned); !found && (isReturned || !c.model.At(e.At[depth]).IsOwn()) {
			continue
		} else if !found {
			return
		}
		before, at := c.Chain, use.At.position()
		switch c.Chain = (Chain{Depth: depth + 1}); {
		case use.Event == Returned:
			c.returned(at)
		case use.At.Call().Is("append"):
			c.intoBuiltin(at, use.At.Call())
		case use.At.Call().Has(library.Stores):
			c.end(at, EndThroughPointer, "another object", "stored by %s", use.At.Call().Fun())
		case Is[*ast.SendStmt](use.At):
			c.stored(reason.Step{Why: "send", At: reason.Place{at}})
		case Is[*ast.GoStmt](use.At):
			c.stored(reason.Step{At: reason.Place{at}})
		default:
			c.stored(reason.Step{Why: "assign", Expr: use.At.Statement().String(), At: reason.Place{use.At.Statement().position()}})
		}
		if made := e.At[depth]; isHolder {
			c.Depth, c.Steps = before.Depth, slices.Insert(c.Steps, 0, Step{Place{made.File, made.Line}, "held by " + e.String()})
		} else if len(before.Steps) > 0 {
			c.Steps = append(c.Steps, Step{before.Steps[0].Place, "also " + before.Steps[0].Text + ", which alone would put it on the heap"})
		}
		c.Files = append(c.Files, before.Files...)
		return
	}
}

// IsOwn reports whether the node is in the user's code.
func (n Node) IsOwn() bool { return n.Exists() && n.file.model.Owns(n.file.Name) }
