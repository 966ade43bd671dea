package attribute

import (
	"slices"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/program"
)

// inferOperation works out what allocated on a line when the heap profile does not say:
// from the code if only one thing there can, else from what the CPU profile saw.
func (a *attribution) inferOperation(at Site, frame []profile.Call) Op {
	key := keyOf(frame)
	if _, done := a.inferred[key]; !done {
		var possible []Op
		if a.ask(func() { possible = a.Possible(frame) }); len(possible) != 1 {
			possible = nil
			for _, allocator := range allocators {
				if a.byKey[Key{Site: at, Op: allocator.op}] != nil && !slices.Contains(possible, allocator.op) {
					possible = append(possible, allocator.op)
				}
			}
		}
		if a.inferred[key] = OpUnknownAlloc; len(possible) == 1 {
			a.inferred[key] = possible[0]
		}
	}
	return a.inferred[key]
}

// Boxed returns the values in a frame that cost an allocation to put in an interface.
// Constants and single bytes do not, though the compiler reports them too.
func (l *Ledger) Boxed(frame []profile.Call) []program.Escape {
	escapes, _ := l.Model.Escapes(frame, program.ShapeBox)
	return slices.DeleteFunc(escapes, func(e program.Escape) bool { return e.Expr.IsConstant() || l.Model.SizeOf(e.Expr.Type()) == 1 })
}

// Possible lists what could allocate on the innermost line of a frame.
func (l *Ledger) Possible(frame []profile.Call) (possible []Op) {
	objects, known := l.Model.Escapes(frame, newShapes...)
	if !known {
		return nil
	}
	nodes := l.Model.File(frame[0].File).On(frame[0].Line)
	made := nodes.CallOf("make").Type()
	literals, _ := l.Model.Escapes(frame, program.ShapeMapLiteral)
	for operation, present := range map[Op]bool{
		OpNew:          len(objects) > 0,
		OpBox:          len(l.Boxed(frame)) > 0,
		OpGrowSlice:    nodes.CallOf("append").Exists(),
		OpGrowMap:      nodes.Any(program.Node.IsMapWrite),
		OpConcat:       nodes.Any(program.Node.IsConcatenation),
		OpConvert:      nodes.Any(program.Node.IsCopy),
		OpMakeSlice:    program.IsSlice(made),
		OpMakeMap:      program.IsMap(made) || len(literals) > 0,
		OpRuntimeAlloc: program.IsChan(made),
	} {
		if present {
			possible = append(possible, operation)
		}
	}
	slices.Sort(possible)
	return possible
}
