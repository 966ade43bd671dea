package explain

import (
	"fmt"
	"slices"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/units"
)

// inferOperation works out what allocated on a line when the heap profile does not say:
// from the code if only one thing there can, else from what the CPU profile saw.
func (a *attribution) inferOperation(at site, calls []profile.Call) op {
	key := frameKey{calls[0], calls[len(calls)-1], len(calls)}
	if _, done := a.inferred[key]; !done {
		possible := a.possibleOperations(calls)
		if len(possible) != 1 {
			possible = nil
			for _, allocator := range allocators {
				if a.groups[groupKey{site: at, op: allocator.op}] != nil && !slices.Contains(possible, allocator.op) {
					possible = append(possible, allocator.op)
				}
			}
		}
		a.inferred[key] = opUnknownAlloc
		if len(possible) == 1 {
			a.inferred[key] = possible[0]
		}
	}
	return a.inferred[key]
}

// possibleOperations lists what could allocate on the innermost line of a frame.
func (e *explainer) possibleOperations(calls []profile.Call) (possible []op) {
	file, line := e.Code.File(calls[0].File), calls[0].Line
	objects, known := e.escapesIn(calls, newShapes...)
	if !known {
		return nil
	}
	made := ""
	if call := builtinOn(file, line, "make"); call != nil {
		made = file.Fact(call).Kind
	}
	literals, _ := e.escapesIn(calls, shapeMapLiteral)
	for operation, present := range map[op]bool{
		opNew:          len(objects) > 0,
		opBox:          len(e.boxedIn(calls)) > 0,
		opGrowSlice:    builtinOn(file, line, "append") != nil,
		opGrowMap:      mapWriteOn(file, line) != nil,
		opConcat:       concatenationOn(file, line) != nil,
		opConvert:      conversionsOn(file, line) != nil,
		opMakeSlice:    made == code.KindSlice,
		opMakeMap:      made == code.KindMap || len(literals) > 0,
		opRuntimeAlloc: made == code.KindChan,
	} {
		if present {
			possible = append(possible, operation)
		}
	}
	slices.Sort(possible)
	return possible
}

// doing says what an operation does, to follow "it".
var doing = map[op]string{
	opNew: "makes an object", opBox: "boxes a value", opGrowSlice: "grows a slice", opMoveSlice: "moves a slice to the heap",
	opGrowMap: "grows a map", opConcat: "joins strings", opConvert: "copies a string",
	opMakeSlice: "makes a slice", opMakeMap: "makes a map", opRuntimeAlloc: "allocates",
}

func (e *explainer) unknownAllocation(g *group) verdict {
	v := verdict{
		kind:   finding.HotSpot,
		cause:  "This line allocates. A heap profile alone does not say what for.",
		advice: "Run hone why in the program's checkout, with a CPU profile too if you have one.",
	}
	if e.Code.File(g.file).HasSource() {
		v.advice = "hone bench or hone run would record which operation it is."
	}
	var options []string
	for _, operation := range e.possibleOperations(g.mainFrame()) {
		options = append(options, doing[operation])
	}
	if len(options) > 1 {
		v.cause = fmt.Sprintf("This line %s. The heap profile does not say how the cost divides.", units.List(options, "and"))
	}
	return v
}
