package explain

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/model/symbol"
)

// These keep their last argument, as an assignment through a pointer would.
var (
	reflectStores = strings.Fields("reflect.Value.SetString reflect.Value.SetBytes reflect.Value.SetPointer")
	atomicStores  = strings.Fields("sync/atomic.StorePointer sync/atomic.SwapPointer sync/atomic.CompareAndSwapPointer")
)

// intoCall handles a flow that ends at a call. The rest of the way is the callee's record of its parameter.
func (t *tracer) intoCall(flow reason.Flow, steps []reason.Step, asInterface bool) *reason.Diagnostic {
	final := steps[len(steps)-1]
	at := final.At.Innermost()
	file, expr := t.exprAt(at)
	call, isCall := expr.(*ast.CallExpr)
	nearest := firstTwo(file.Enclosing(file.Pos(at.Line, at.Column)))
	if _, isGo := first[*ast.GoStmt](nearest); isGo {
		t.note(at, "handed to a new goroutine")
		t.end = ending{kind: endGoroutine}
		return nil
	}
	if loop, ok := first[*ast.RangeStmt](nearest); ok && strings.Contains(final.Expr, "#yield") {
		t.note(at, "the loop's body is given to the iterator %s", file.Text(loop.X))
		t.end = ending{kind: endIterator, name: file.Text(loop.X)}
		return nil
	}
	if !isCall {
		t.note(at, "passed to %s", final.Expr)
		return nil
	}
	callee := file.Callee(call)
	switch callee.Object {
	case code.ObjectBuiltin:
		t.intoBuiltin(at, file, call, callee.Name)
	case code.ObjectInterfaceMethod:
		t.note(at, "reaches %s, a call through an interface", file.Text(call.Fun))
		t.end = ending{kind: endInterfaceCall, name: callee.Name[strings.LastIndexByte(callee.Name, '.')+1:]}
	case code.ObjectFunc, code.ObjectMethod:
		if t.passed(at, callee, asInterface); t.end.kind != endUnknown {
			return nil
		}
		if slices.Contains(reflectStores, callee.Name) && argumentIndex(file, call, flow, steps) == 0 {
			t.end = ending{kind: endThroughPointer, name: "what " + file.Text(receiverOf(call)) + " stands for"}
			return nil
		}
		if slices.Contains(atomicStores, callee.Name) && argumentIndex(file, call, flow, steps) == len(call.Args)-1 {
			t.end = ending{kind: endThroughPointer, name: "an atomic variable"}
			return nil
		}
		var leak *reason.Diagnostic
		// The way through these leads to their rarest paths, which say nothing about the caller's value.
		if pkg := symbol.Package(callee.Name); pkg != "reflect" && pkg != "runtime" {
			leak = t.leakOf(callee, argumentIndex(file, call, flow, steps))
		}
		if leak == nil {
			t.end = ending{kind: endOpaqueCall, name: symbol.Brief(callee.Name)}
		}
		return leak
	case code.ObjectLocal, code.ObjectParameter, code.ObjectField, code.ObjectGlobal:
		t.note(at, "passed to %s, a function value", file.Text(call.Fun))
		t.end = ending{kind: endFuncValue, name: file.Text(call.Fun)}
	default:
		t.note(at, "passed to %s", file.Text(call.Fun))
		t.end = ending{kind: endOpaqueCall, name: file.Text(call.Fun)}
	}
	return nil
}

func firstTwo(nodes []ast.Node) []ast.Node { return nodes[:min(len(nodes), 2)] }

func (t *tracer) intoBuiltin(at reason.Position, file *code.File, call *ast.CallExpr, name string) {
	if name == "append" && len(call.Args) > 0 {
		t.note(at, "appended to %s", file.Text(call.Args[0]))
		t.end = ending{kind: endAppended, name: file.Text(call.Args[0])}
		return
	}
	t.note(at, "passed to %s", name)
	t.end = ending{kind: endOpaqueCall, name: name}
}

// Positions in a call that are not an argument's.
const (
	receiverIndex = -1
	unknownIndex  = -2
)

// argumentIndex finds the argument that carries the value: the one that names the
// flow's source, or else the one in which an earlier step stands.
func argumentIndex(file *code.File, call *ast.CallExpr, flow reason.Flow, steps []reason.Step) int {
	operands := append([]ast.Expr{call.Fun}, call.Args...)
	depth := len(steps[len(steps)-1].At) - 1
	within := func(step reason.Step) int {
		if len(step.At) <= depth {
			return -1
		}
		pos := file.Pos(step.At[depth].Line, step.At[depth].Column)
		return slices.IndexFunc(operands, func(operand ast.Expr) bool { return operand.Pos() <= pos && pos < operand.End() })
	}
	for _, step := range slices.Backward(steps[:len(steps)-1]) {
		if i := within(step); i >= 0 {
			return i - 1
		}
	}
	source, index := unqualified(strings.TrimLeft(flow.From, "&*")), unknownIndex
	for i, operand := range operands {
		if name, ok := ast.Unparen(operand).(*ast.Ident); ok && name.Name == source {
			return i - 1
		}
		for node := range ast.Preorder(operand) {
			if name, ok := node.(*ast.Ident); ok && name.Name == source {
				index = i - 1
			}
		}
	}
	return index
}

// leakOf returns the callee's record of why it lets a parameter reach the heap, or nil.
func (t *tracer) leakOf(callee code.Fact, argument int) *reason.Diagnostic {
	file := t.Code.File(callee.DeclFile)
	function := file.FuncAt(callee.DeclLine)
	if function == nil || function.Body == nil {
		return nil
	}
	names := fieldNames(function.Type.Params)
	switch {
	case argument == receiverIndex:
		names = fieldNames(function.Recv)
	case argument >= 0 && len(names) > 0:
		names = names[min(argument, len(names)-1):][:1]
	default:
		names = append(names, fieldNames(function.Recv)...)
	}
	results := fieldNames(function.Type.Results)
	var best *reason.Diagnostic
	for line := file.LineOf(function.Pos()); line <= file.LineOf(function.Body.Pos()); line++ {
		diagnostics, _ := file.Reasons(line)
		for _, d := range diagnostics {
			parameter, to := d.Leak()
			if d.Code != reason.Leaks || !slices.Contains(names, unqualified(parameter)) || strings.HasPrefix(to, "~r") || slices.Contains(results, unqualified(to)) || t.hasSeen(d) {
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

// unqualified drops the package that the compiler puts before a variable from elsewhere.
func unqualified(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func dereferences(leak reason.Diagnostic) int {
	_, text, _ := strings.Cut(leak.Message, "derefs=")
	n, _ := strconv.Atoi(text)
	return n
}

func fieldNames(fields *ast.FieldList) (names []string) {
	if fields == nil {
		return nil
	}
	for _, field := range fields.List {
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	return names
}
