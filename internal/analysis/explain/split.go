package explain

import (
	"maps"
	"slices"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/reason"
)

// splitByObject divides a line that makes several objects by their sizes, so that each gets its own cause.
func (e *explainer) splitByObject(g *group) []*group {
	if g.op != opNew || g.site == (site{}) || len(g.sizes) == 0 {
		return []*group{g}
	}
	escapes, _ := e.objectsOf(g)
	if len(escapes) < 2 {
		return []*group{g}
	}
	var parts []*group
	for _, size := range slices.Sorted(maps.Keys(g.sizes)) {
		objects := e.ofSize(escapes, size)
		i := slices.IndexFunc(parts, func(p *group) bool {
			return slices.Equal(p.objects[0].At, objects[0].At) && p.subject() == objects[0].Subject()
		})
		if i < 0 {
			i = len(parts)
			parts = append(parts, &group{groupKey: g.groupKey, sizes: map[int64]float64{}, parts: g.parts, partOrder: g.partOrder, frames: g.frames, callers: g.callers, objects: objects})
		}
		parts[i].sizes[size] = g.sizes[size]
	}
	nominal := func(of *group) (bytes float64) {
		for _, size := range slices.Sorted(maps.Keys(of.sizes)) {
			bytes += float64(size) * of.sizes[size]
		}
		return bytes
	}
	if g.allocs == 0 || nominal(g) == 0 {
		return []*group{g}
	}
	for _, p := range parts {
		for _, size := range slices.Sorted(maps.Keys(p.sizes)) {
			p.allocs += p.sizes[size]
		}
		byCount, byBytes := p.allocs/g.allocs, nominal(p)/nominal(g)
		p.cpu, p.samples, p.allocsVariance = g.cpu*byCount, g.samples*byCount, g.allocsVariance*byCount
		p.bytes, p.gc = g.bytes*byBytes, g.gc*byBytes
	}
	return parts
}

// ofSize picks the escapes that fit an allocation's size: those whose type has that
// size, else those whose size is not known, else all.
func (e *explainer) ofSize(escapes []reason.Diagnostic, allocated int64) []reason.Diagnostic {
	var fitting, unsized []reason.Diagnostic
	for _, d := range escapes {
		// The allocator rounds a size up, by an eighth at most, or to the next 8 or 16 bytes.
		switch size := e.sizeOf(d); {
		case size == 0:
			unsized = append(unsized, d)
		case size <= allocated && (allocated-size < 8 || size > 32 && allocated-size < max(16, size/5)):
			fitting = append(fitting, d)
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

func (e *explainer) sizeOf(d reason.Diagnostic) int64 {
	file, expr := e.exprAt(d.At.Innermost())
	if expr == nil {
		return 0
	}
	switch fact, shape := file.Fact(expr), e.shapeOf(d); {
	case shape == shapeVariable && fact.Object != "":
		return fact.Size
	case shape == shapeObject && fact.Kind == code.KindPointer:
		return fact.ElemSize
	}
	return 0
}
