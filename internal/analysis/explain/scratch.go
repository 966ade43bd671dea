package explain

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// leastScratch is the size from which keeping a buffer is a better cure than closing its way to the heap.
const leastScratch = 1 << 10

// resettable holds the constructors whose results have a Reset method, so that their buffers can serve again.
var resettable = strings.Fields("bufio.NewReader bufio.NewReaderSize bufio.NewWriter bufio.NewWriterSize")

// asScratch recognises working storage that a function makes, uses and drops, call after call.
func (e *explainer) asScratch(g *group, v verdict) (verdict, bool) {
	const fewCalls = 10
	if g.allocs < fewCalls && !(e.PerUnit && g.allocs >= 0.5) || e.scratchOn(g, v) == nil {
		return v, false
	}
	v.story, v.retell = "scratch in "+g.function, e.scratch
	return v, true
}

// scratchOn returns the expression that makes or names a group's scratch storage, or nil.
func (e *explainer) scratchOn(g *group, v verdict) ast.Expr {
	file := e.Code.File(g.file)
	switch call := callOn(file, g.line, g.callee); {
	case g.op == opGrowSlice && strings.HasPrefix(g.callee, "bytes.(*Buffer)."), g.callee == "bytes.(*Buffer).Grow":
		return e.droppedBuffer(file, receiverOf(call))
	case g.op == opLibraryAlloc && symbol.Package(g.callee) == "fmt" && call != nil && len(call.Args) > 0 && onlyIn(g, "bytes."):
		return e.droppedBuffer(file, variableOf(call.Args[0]))
	case slices.Contains(resettable, g.callee) && call != nil && isDropped(file, call, lendsTo(file)):
		return call
	case g.callee != "":
		return nil
	}
	made := builtinOn(file, g.line, "make")
	switch {
	case made == nil:
	case v.kind == finding.VariableSize && (g.op == opMakeMap || g.largest() > largestAdvisedBuffer):
		return made
	case v.kind == finding.Escape && g.largest() >= leastScratch && e.onlySeemsToEscape(g, file, made) && isDropped(file, made, nil):
		return made
	}
	return nil
}

// onlyIn reports whether all of a group's cost was met in functions with a prefix.
func onlyIn(g *group, prefix string) bool {
	for p := range g.parts {
		if !strings.HasPrefix(p.inner.Function, prefix) {
			return false
		}
	}
	return true
}

// droppedBuffer returns a local bytes.Buffer that starts empty, and whose bytes go no further than its function.
func (e *explainer) droppedBuffer(file *code.File, buffer ast.Expr) ast.Expr {
	if _, isName := buffer.(*ast.Ident); !isName || !strings.HasSuffix(file.Fact(buffer).Type, "bytes.Buffer") || !isDropped(file, buffer, lendsTo(file)) {
		return nil
	}
	_, value := e.definitionOf(file, buffer)
	if value == nil && file.Fact(buffer).Kind == code.KindStruct {
		return buffer
	}
	_, isNew := file.Builtin(value, "new")
	if _, isLiteral := variableOf(value).(*ast.CompositeLit); isNew || isLiteral {
		return buffer
	}
	return nil
}

// lendsTo accepts the calls that are known to keep nothing: Read and Write, which io forbids to, and the standard library's own.
func lendsTo(file *code.File) func(*ast.CallExpr) bool {
	return func(call *ast.CallExpr) bool {
		callee := file.Callee(call).Name
		pkg := symbol.Package(callee)
		return isIOMethod(callee) || slices.Contains(strings.Fields("fmt io bytes slices strconv os"), pkg) ||
			hasAnyPrefix(pkg, "encoding/", "hash", "crypto/", "unicode", "text/template", "html/template") && symbol.IsStandard(pkg)
	}
}

func isIOMethod(name string) bool {
	return slices.Contains(strings.Fields("Read ReadAt Write WriteAt WriteTo ReadFrom"), name[strings.LastIndexByte(name, '.')+1:])
}

// onlySeemsToEscape reports whether the compiler's reason is one of those that keep nothing.
func (e *explainer) onlySeemsToEscape(g *group, file *code.File, made ast.Expr) bool {
	escapes, _ := e.objectsOf(g)
	if len(escapes) == 0 {
		return false
	}
	switch way := e.trace(escapes[0]); way.end.kind {
	case endInterfaceCall:
		return isIOMethod(way.end.name)
	case endFormatted, endTooLarge:
		return true
	case endAppended, endThroughPointer:
		// To the compiler, growing one field of a struct lets out what all of its fields point to.
		last := len(way.steps) - 1
		return growsItself(e.Code.File(way.files[last]), way.steps[last].Line, file.Fact(made).Type)
	}
	return false
}

// growsItself reports whether a line is s.list = append(s.list, x), where x is not of the given type.
func growsItself(file *code.File, line int, other string) bool {
	call := builtinOn(file, line, "append")
	if call == nil || holderOf(file, call) == nil || file.Text(holderOf(file, call)) != file.Text(call.Args[0]) {
		return false
	}
	_, isField := call.Args[0].(*ast.SelectorExpr)
	return isField && !slices.ContainsFunc(call.Args[1:], func(arg ast.Expr) bool { return file.Fact(arg).Type == other })
}

func (e *explainer) scratch(s story) (verdict, bool) {
	reset, largest := "", int64(0)
	verdicts := map[*group]verdict{}
	for _, j := range s {
		verdicts[j.group], largest = j.verdict, max(largest, j.largest())
	}
	names, count := s.names(func(g *group) (names []string) {
		file := e.Code.File(g.file)
		storage := e.scratchOn(g, verdicts[g])
		if _, isMake := file.Builtin(storage, "make"); !isMake {
			reset = " or Reset"
			return []string{nameOfStorage(file, storage)}
		}
		for node := range file.On(g.line) {
			if made, ok := file.Builtin(node, "make"); ok {
				names = append(names, nameOfStorage(file, made))
			}
		}
		return names
	})
	it := agree(count, "it", "them")
	v := verdict{kind: finding.Scratch, column: s[0].column}
	v.cause = fmt.Sprintf("%s %s working storage, made on every call of %s and dropped by its end. The largest allocation took %s.",
		names, agree(count, "is", "are"), symbol.Brief(s[0].function), units.Bytes(float64(largest)))
	v.advice = fmt.Sprintf("Keep %s between calls, in a struct that the caller reuses or in a sync.Pool, and clear%s %[1]s before each use.", it, reset)
	if collection := s.sum(func(g *group) float64 { return g.gc }); e.cpu > 0 && collection/e.cpu >= 0.005 {
		v.advice += fmt.Sprintf(" That would also spare the collection that %s, %s of CPU.", agree(count, "it causes", "they cause"), units.Percent(collection/e.cpu))
	}
	v.advice += " Concurrent or recursive calls must not share one: give each its own, as a sync.Pool does."
	if slices.ContainsFunc(s, func(j judged) bool { return j.kind == finding.Escape && j.callee == "" }) {
		v.advice += fmt.Sprintf(" This assumes that no callee keeps %s, which the compiler cannot confirm.", it)
	}
	return v, true
}

func nameOfStorage(file *code.File, storage ast.Expr) string {
	if _, isName := storage.(*ast.Ident); !isName && holderOf(file, storage) != nil {
		storage = holderOf(file, storage)
	}
	return file.Text(storage)
}
