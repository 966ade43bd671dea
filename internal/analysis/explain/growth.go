package explain

import (
	"fmt"
	"go/ast"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// growsCallersBuffer reports whether a library allocates only because the buffer that it was given is full.
func growsCallersBuffer(callee string, library []profile.Call, operation op) bool {
	switch name := symbol.Brief(callee); {
	case strings.HasPrefix(name, "strings.(*Builder).Write"), strings.HasPrefix(name, "bytes.(*Buffer).Write"):
		return symbol.Package(library[0].Function) == symbol.Package(callee) || strings.HasPrefix(library[0].Function, "unicode/utf8.")
	default:
		return operation == opGrowSlice && symbol.IsStandard(symbol.Package(callee)) && strings.Contains(name, ".Append")
	}
}

func (e *explainer) sliceGrowth(g *group) verdict {
	v := verdict{kind: finding.SliceGrowth}
	file := e.Code.File(g.file)
	if g.op == opMoveSlice {
		v.kind = finding.Escape
		v.cause = "A slice that append built on the stack is copied to the heap here, as it leaves the function."
		v.advice = "Let the caller pass in a slice to append to, and reuse that between calls." + whenReusing
		return v
	}
	if g.callee != "" {
		v.cause = fmt.Sprintf("%s runs out of room, and copies its buffer into a larger one%s.", symbol.Brief(g.callee), finalSize(g, 0))
		v.advice = "Call Grow with the expected size before writing."
		write := callOn(file, g.line, g.callee)
		if strings.Contains(g.callee, ".Append") {
			v.advice = "Give the slice enough capacity where it is made."
		} else if strings.HasPrefix(g.callee, "bytes.") {
			v.advice = "Call Grow with the expected size before writing" + orReuse(file, receiverOf(write), "Reset it")
		}
		if buffer := receiverOf(write); buffer != nil && !strings.Contains(g.callee, ".Append") {
			v.story = storyOf("growth of", file, buffer)
		}
		if grow := earlierGrow(file, write); grow != nil {
			v.evidence = []finding.Evidence{e.evidenceAt(g.file, file.LineOf(grow.Pos()), "%s reserves less than is written", file.Text(grow))}
			v.advice = "Reserve more: leave room for what is written beyond that estimate."
		}
		return v
	}
	call := builtinOn(file, g.line, "append")
	if call == nil {
		v.cause = "A slice runs out of room, and append copies it into a larger one" + finalSize(g, 0) + "."
		v.advice = "Give it its capacity where it is made, with make([]T, 0, n)."
		return v
	}
	target := ast.Unparen(call.Args[0])
	name, fact := file.Text(target), file.Fact(target)
	v.column = file.ColumnOf(call.Lparen)
	if !isVariable(target) {
		v.cause = fmt.Sprintf("%s has no room, so append copies it into a new slice%s.", name, finalSize(g, fact.ElemSize))
		v.advice = "Append to a slice that already has the capacity."
		return v
	}
	v.story = storyOf("growth of", file, target)
	v.cause = fmt.Sprintf("%s runs out of room, and append copies it into a larger array%s.", name, finalSize(g, fact.ElemSize))
	v.advice = fmt.Sprintf("Give %s its capacity where it is made%s", name, orReuse(file, target, "empty it with [:0]"))
	if fact.Object == code.ObjectParameter {
		v.advice = fmt.Sprintf("Have the caller pass %s with enough capacity.", name)
	}
	if fact.Object == code.ObjectLocal {
		v.evidence = []finding.Evidence{e.evidenceAt(g.file, fact.DeclLine, "%s starts here", name)}
		if made := builtinOn(file, fact.DeclLine, "make"); made != nil && len(made.Args) == 3 {
			v.evidence[0].Text = fmt.Sprintf("%s starts here, with room for %s", name, file.Text(made.Args[2]))
			v.advice = fmt.Sprintf("Make %s with more capacity%s", name, orReuse(file, target, "empty it with [:0]"))
		} else if count, bound := expectedCount(file, call, fact); count != "" && len(call.Args) == 2 && !call.Ellipsis.IsValid() {
			v.advice = fmt.Sprintf("Reserve room before the loop: %s = slices.Grow(%[1]s, %s), or make it with that capacity.%s", name, count, bound)
		}
	}
	return v
}

// earlierGrow finds a call of Grow on the receiver of write, further up in its function.
func earlierGrow(file *code.File, write *ast.CallExpr) *ast.CallExpr {
	if write == nil {
		return nil
	}
	method, isMethod := write.Fun.(*ast.SelectorExpr)
	body := bodyAround(file.Parents(write))
	if !isMethod || body == nil {
		return nil
	}
	for node := range ast.Preorder(body) {
		if call, ok := node.(*ast.CallExpr); ok && call.Pos() < write.Pos() && file.Text(call.Fun) == file.Text(method.X)+".Grow" {
			return call
		}
	}
	return nil
}

func isVariable(expr ast.Expr) bool {
	switch expr.(type) {
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.StarExpr:
		return true
	}
	return false
}

// expectedCount returns how often node runs after a variable is declared, where one
// loop decides that. The remark says if that is only an upper bound.
func expectedCount(file *code.File, node ast.Node, variable code.Fact) (count, remark string) {
	loops := loopsSince(file, node, variable)
	if len(loops) != 1 {
		return "", ""
	}
	if isConditional(file, node, loops[0]) {
		remark = " That is an upper bound, and worth it only if most passes add one."
	}
	return tripCount(file, loops[0]), remark
}

// isKnownBy reports whether what decides a loop's passes is declared before a line, and is not assigned from there to the loop.
func isKnownBy(file *code.File, loop ast.Stmt, line int) bool {
	var bound ast.Node
	switch loop := loop.(type) {
	case *ast.RangeStmt:
		bound = loop.X
	case *ast.ForStmt:
		bound = loop.Cond.(*ast.BinaryExpr).Y
	}
	for node := range ast.Preorder(bound) {
		if name, ok := node.(*ast.Ident); ok && file.Fact(name).Object == code.ObjectLocal && file.Fact(name).DeclLine > line {
			return false
		}
	}
	for node := range ast.Preorder(bodyAround(file.Parents(loop))) {
		if assignment, ok := node.(*ast.AssignStmt); ok && file.LineOf(node.Pos()) > line && node.Pos() < loop.Pos() &&
			slices.ContainsFunc(assignment.Lhs, func(target ast.Expr) bool { return file.Text(target) == file.Text(bound) }) {
			return false
		}
	}
	return true
}

func finalSize(g *group, elemSize int64) string {
	largest := g.largest()
	switch {
	case largest == 0:
		return ""
	case elemSize <= 1:
		return ". It reached " + units.Bytes(float64(largest))
	}
	return fmt.Sprintf(". It reached room for %s (%s)", units.Count(float64(largest/elemSize), "element"), units.Bytes(float64(largest)))
}

func (e *explainer) mapGrowth(g *group) verdict {
	v := verdict{
		kind:   finding.MapGrowth,
		cause:  "A map outgrows its table, and moves its entries to a larger one.",
		advice: "Give make the expected number of entries.",
	}
	file := e.Code.File(g.file)
	index := mapWriteOn(file, g.line)
	if index == nil {
		if g.largest() > 0 {
			v.cause += " The largest table took " + units.Bytes(float64(g.largest())) + "."
		}
		if _, isLiteral := first[*ast.KeyValueExpr](slices.Collect(file.On(g.line))); isLiteral {
			v.cause = "Filling in the map literal allocates its table."
			v.advice = "If the entries never change, build the map once, at package level."
		}
		return v
	}
	name, fact := file.Text(index.X), file.Fact(index.X)
	v.column, v.story = file.ColumnOf(index.Lbrack), storyOf("growth of", file, index.X)
	v.cause = name + " outgrows its table, and moves its entries to a larger one."
	v.advice = "Give make the expected number of entries" + orReuse(file, index.X, "clear it")
	entries := mapCapacity(g, fact.ElemSize)
	switch {
	case entries == smallMap:
		v.cause = fmt.Sprintf("%s allocates its table on the first insertion. It never holds more than %d entries.", name, smallMap)
		v.advice = "If nothing needs it to be a map, a short slice is cheaper for so few entries" + orReuse(file, index.X, "clear it")
		return v
	case e.HeapRate == 1 && g.allocs < 0.01:
		v.cause = name + " has its table rebuilt now and then: as it grows, or to clear out what was deleted."
	case entries >= largestTable*7/8 && e.HeapRate > 1:
		// The number of tables comes from a ratio of counts, which samples give too roughly.
		v.cause += " It grew to many hundreds of entries or more."
	case entries > 0:
		v.cause += fmt.Sprintf(" It reached room for about %s entries.", units.Number(entries))
	}
	if field := file.Fact(index).Index; field != "" {
		// The slice that makes look-ups quick does away with this too.
		v.story, v.retell = indexedStory(file, index), e.indexedMaps
	}
	if fact.Object == code.ObjectLocal {
		v.evidence = []finding.Evidence{e.evidenceAt(g.file, fact.DeclLine, "%s starts here", name)}
		if count, _ := expectedCount(file, index, fact); count != "" {
			v.advice = fmt.Sprintf("Size it where it is made: make(%s, %s), or less if many keys repeat or are left out.", fact.Type, count)
			if !isKnownBy(file, loopsSince(file, index, fact)[0], fact.DeclLine) {
				v.advice = fmt.Sprintf("Size it once the count is known: if it is still empty just before the loop, make it there, as make(%s, %s).", fact.Type, count)
			}
		}
	}
	return v
}

const (
	smallMap = 8
	// A map's table has a power of two of slots, up to largestTable, and is at most 7/8 full. Then it splits in two.
	largestTable = 1024
	// largestInlineSlot is the size above which keys and values are allocated one by one.
	largestInlineSlot = 128
)

// slotsOf returns how many slots a table of this many bytes has. Each has a control byte.
func slotsOf(size, slotSize int64) float64 {
	return math.Exp2(math.Round(math.Log2(float64(size) / float64(slotSize+1))))
}

// mapCapacity estimates from the sizes of a map's tables how many entries it came to have room for, or returns 0.
func mapCapacity(g *group, slotSize int64) float64 {
	if slotSize == 0 || slotSize > largestInlineSlot {
		return 0
	}
	tables, most := map[float64]float64{}, 0.0
	for _, size := range slices.Sorted(maps.Keys(g.sizes)) {
		slots := slotsOf(size, slotSize)
		tables[slots] += g.sizes[size]
		most = max(most, slots)
	}
	switch {
	case most < smallMap || most > largestTable:
		return 0
	case most == smallMap:
		return smallMap
	case most == largestTable && tables[largestTable/2] == 0:
		return 0
	case most == largestTable:
		// Each map has had one table of half the size, and ends with one more than it has split.
		most *= math.Round((tables[largestTable]/tables[largestTable/2] + 1) / 2)
	}
	return most * 7 / 8
}
