package program

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/program/library"
)

// intoCall handles a flow that ends at a call. The rest of the way is the callee's record of its parameter.
func (c *chainer) intoCall(flow reason.Flow, steps []reason.Step, asInterface bool) *reason.Diagnostic {
	final := steps[len(steps)-1]
	at := final.At.Innermost()
	n := c.model.At(at)
	call, nearest := n.Call(), Nodes{n, n.Parent()}
	switch loop := nearest.First(Is[*ast.RangeStmt]); {
	case nearest.Any(Is[*ast.GoStmt]):
		c.end(at, EndGoroutine, "", "handed to a new goroutine")
	case loop.Exists() && strings.Contains(final.Expr, "#yield"):
		c.end(at, EndIterator, loop.X(), "the loop's body is given to the iterator %s", loop.X())
	case !call.Exists():
		c.note(at, "passed to %s", final.Expr)
	case call.IsBuiltin():
		c.intoBuiltin(at, call)
	case call.Name == "" && call.Fun().Variable().Exists():
		c.end(at, EndFuncValue, call.Fun(), "passed to %s, a function value", call.Fun())
	case call.Name == "":
		c.end(at, EndOpaqueCall, call.Fun(), "passed to %s", call.Fun())
	case call.IsDynamic():
		c.end(at, EndInterfaceCall, call.Callee.Name(), "reaches %s, a call through an interface", call.Fun())
	default:
		if c.passed(at, call, asInterface); c.End == EndUnknown {
			return c.intoCallee(at, call, carrier(call, flow, steps))
		}
	}
	return nil
}

func (c *chainer) intoBuiltin(at reason.Position, call Call) {
	if call.Is("append") {
		c.end(at, EndAppended, call.Arg(0), "appended to %s", call.Arg(0))
	} else {
		c.end(at, EndOpaqueCall, call.Name, "passed to %s", call.Name)
	}
}

func (c *chainer) intoCallee(at reason.Position, call Call, operand Node) (leak *reason.Diagnostic) {
	pkg := symbol.Package(call.Name)
	switch isStored := call.Has(library.Stores) && operand == call.Args().Last(); {
	case isStored && pkg == "reflect":
		c.end(at, EndThroughPointer, "what "+call.Receiver().String()+" stands for", "")
	case isStored && pkg == "sync/atomic":
		c.end(at, EndThroughPointer, "an atomic variable", "")
	default:
		// The way through these leads to their rarest paths, which say nothing about the caller's value.
		if pkg != "reflect" && pkg != "runtime" {
			leak = c.leakOf(call.Target(), operand)
		}
		if leak == nil {
			c.end(at, EndOpaqueCall, symbol.Brief(call.Name), "")
		}
	}
	return leak
}

// carrier finds the argument, or the function with its receiver, that carries the value:
// the one in which an earlier step stands, or else the one that names the flow's source.
func carrier(call Call, flow reason.Flow, steps []reason.Step) Node {
	if strings.Contains(flow.From, "... argument") {
		return call.Args().Last()
	}
	operands, depth := call.Children(), len(steps[len(steps)-1].At)-1
	for _, step := range slices.Backward(steps[:len(steps)-1]) {
		if len(step.At) > depth {
			at := call.file.model.At(step.At[depth])
			if found := operands.First(func(operand Node) bool { return operand.Contains(at) }); found.Exists() {
				return found
			}
		}
	}
	source := unqualified(strings.TrimLeft(flow.From, "&*"))
	if found := operands.First(func(operand Node) bool { return operand.Unparen().Text() == source }); found.Exists() {
		return found
	}
	return operands.Where(func(operand Node) bool { return operand.HasName(source) }).Last()
}

func (f Func) results() Nodes { return f.fields(edge.FuncType_Results) }

// leakOf returns the callee's record of why it lets a parameter reach the heap, or nil.
func (c *chainer) leakOf(fn Func, operand Node) (best *reason.Diagnostic) {
	if !fn.Body().Exists() {
		return nil
	}
	params := fn.Params()
	switch {
	case operand.IsIn(edge.CallExpr_Fun):
		params = fn.fields(edge.FuncDecl_Recv)
	case operand.Exists() && len(params) > 0:
		params = params[min(operand.Index(), len(params)-1):][:1]
	default:
		params = append(params, fn.fields(edge.FuncDecl_Recv)...)
	}
	isAmong := func(names Nodes, name string) bool {
		return names.Any(func(n Node) bool { return n.Text() == unqualified(name) })
	}
	for line := fn.FirstLine(); line <= fn.Body().FirstLine(); line++ {
		diagnostics, _ := c.model.File(fn.file.Name).Reasons(line)
		for _, d := range diagnostics {
			parameter, to := d.Leak()
			if d.Code != reason.Leaks || !isAmong(params, parameter) || strings.HasPrefix(to, "~r") || isAmong(fn.results(), to) || slices.ContainsFunc(c.seen, d.Equal) {
				continue
			}
			if best != nil {
				if other, _ := best.Leak(); other != parameter {
					return nil // it could be either
				}
			}
			// The leak with the fewest dereferences is the one that callers are told of.
			if best == nil || dereferences(d) < dereferences(*best) {
				best = &d
			}
		}
	}
	return best
}

func dereferences(leak reason.Diagnostic) int {
	_, text, _ := strings.Cut(leak.Message, "derefs=")
	n, _ := strconv.Atoi(text)
	return n
}

// LetsEscape reports whether the code shows that a function keeps an argument, or hands it to what the compiler cannot see into.
func (f Func) LetsEscape() bool {
	return f.Params().Any(func(param Node) bool {
		if len(param.Uses()) == 0 || IsPlain(param.Type()) {
			return false
		}
		flow := param.Variable().Flow()
		_, isGiven := flow.First(Kept | Lent | Boxed)
		return isGiven || slices.ContainsFunc(flow.Uses, func(use Use) bool { return use.Event == Lost && use.At.Call().IsDynamic() })
	})
}
