package attribute

import (
	"maps"
	"slices"

	"github.com/hone/hone/internal/program"
)

var newShapes = []program.Shape{program.ShapeVariable, program.ShapeObject, program.ShapeClosure, program.ShapeArguments}

// Objects returns the escapes that could be behind a cost of new objects, slices or maps, and whether the compiler's reasons are known.
func (g *Cost) Objects() (escapes []program.Escape, known bool) {
	switch {
	case g.objects != nil:
		return g.objects, true
	case g.Op == OpMakeSlice:
		return g.Escapes(program.ShapeMake)
	case g.Op == OpMakeMap:
		return g.Escapes(program.ShapeMake, program.ShapeMapLiteral)
	}
	if escapes, known = g.Escapes(newShapes...); len(escapes) > 0 {
		return escapes, known
	}
	// The compiler turns some of these into plain objects, where their size is constant.
	return g.Escapes(program.ShapeBox, program.ShapeMake, program.ShapeConversion, program.ShapeMapLiteral)
}

// Object tells the cost from others that were split from the same line. It is "" if there are none.
func (g *Cost) Object() string {
	if len(g.objects) == 0 {
		return ""
	}
	return g.objects[0].Subject()
}

// splitByObject divides a line that makes several objects by their sizes, so that each gets its own cause.
func (g *Cost) splitByObject() (parts []*Cost) {
	if g.Op != OpNew || g.Site == (Site{}) || g.Allocs == 0 || g.nominalBytes() == 0 {
		return []*Cost{g}
	}
	escapes, _ := g.Objects()
	if len(escapes) < 2 {
		return []*Cost{g}
	}
	for _, size := range slices.Sorted(maps.Keys(g.Sizes)) {
		objects := ofSize(escapes, size)
		i := slices.IndexFunc(parts, func(p *Cost) bool { return p.objects[0].Equal(objects[0].Diagnostic) })
		if i < 0 {
			part := *g
			part.Sizes, part.Allocs, part.objects = map[int64]float64{}, 0, objects
			i, parts = len(parts), append(parts, &part)
		}
		parts[i].Sizes[size], parts[i].Allocs = g.Sizes[size], parts[i].Allocs+g.Sizes[size]
	}
	for _, p := range parts {
		byCount, byBytes := p.Allocs/g.Allocs, p.nominalBytes()/g.nominalBytes()
		p.CPU, p.Samples, p.AllocsVariance = g.CPU*byCount, g.Samples*byCount, g.AllocsVariance*byCount
		p.Bytes, p.GC = g.Bytes*byBytes, g.GC*byBytes
	}
	return parts
}

func (g *Cost) nominalBytes() (bytes float64) {
	for _, size := range slices.Sorted(maps.Keys(g.Sizes)) {
		bytes += float64(size) * g.Sizes[size]
	}
	return bytes
}

// ofSize picks the escapes that fit an allocation's size: those whose type has that
// size, else those whose size is not known, else all.
func ofSize(escapes []program.Escape, allocated int64) []program.Escape {
	var fitting, unsized []program.Escape
	for _, e := range escapes {
		// The allocator rounds a size up, by an eighth at most, or to the next 8 or 16 bytes.
		switch size := e.Size(); {
		case size == 0:
			unsized = append(unsized, e)
		case size <= allocated && (allocated-size < 8 || size > 32 && allocated-size < max(16, size/5)):
			fitting = append(fitting, e)
		}
	}
	switch {
	case fitting != nil:
		return fitting
	case unsized != nil:
		return unsized
	}
	return escapes
}
