package explain

import (
	"fmt"
	"slices"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/reason"
	"github.com/hone/hone/internal/model/units"
)

// boxedIn returns the values on a line that cost an allocation to put in an interface.
// Constants and single bytes do not, though the compiler reports them too.
func (e *explainer) boxedIn(calls []profile.Call) []reason.Diagnostic {
	escapes, _ := e.escapesIn(calls, shapeBox)
	return slices.DeleteFunc(escapes, func(d reason.Diagnostic) bool {
		file, expr := e.exprAt(d.At.Innermost())
		return expr != nil && (file.Fact(expr).Value != "" || file.Fact(expr).Size == 1)
	})
}

// mayHaveAllocated checks a value against the runtime functions that were seen to
// allocate. An integer under 256, for one, is boxed for free.
func (e *explainer) mayHaveAllocated(g *group, d reason.Diagnostic) bool {
	file, expr := e.exprAt(d.At.Innermost())
	if expr == nil {
		return true
	}
	routine := ""
	switch fact := file.Fact(expr); fact.Kind {
	case code.KindString, code.KindSlice:
		routine = "runtime.convT" + fact.Kind
	case code.KindInteger, code.KindFloat:
		routine = fmt.Sprint("runtime.convT", 8*fact.Size)
	default:
		return true
	}
	for p, w := range g.parts {
		if p.routine == routine && w.allocs > 0 {
			return true
		}
	}
	return false
}

func (e *explainer) boxing(g *group) verdict {
	v := verdict{
		kind:   finding.Boxing,
		cause:  "A value is converted to an interface, which copies it to the heap.",
		advice: "Use the concrete type or a type parameter instead of the interface, or pass a pointer that already exists.",
	}
	boxed := e.boxedIn(g.mainFrame())
	if len(boxed) == 0 {
		// A joined string, a slice or a literal that is then boxed has one record for both.
		boxed, _ = e.escapesIn(g.mainFrame(), shapeConcat, shapeConversion, shapeMake, shapeObject, shapeAppend)
		boxed = slices.DeleteFunc(boxed, func(d reason.Diagnostic) bool { return d.Subject()[0] == '&' })
	}
	if len(boxed) == 0 {
		return v
	}
	if seen := slices.DeleteFunc(slices.Clone(boxed), func(d reason.Diagnostic) bool { return !e.mayHaveAllocated(g, d) }); len(seen) > 0 {
		boxed = seen
	}
	var names []string
	isSlice := false
	for _, d := range boxed {
		name := e.nameOf(d)
		if file, expr := e.exprAt(d.At.Innermost()); expr != nil && file.Fact(expr).Type != "" {
			isSlice = file.Fact(expr).Kind == code.KindSlice
			name = fmt.Sprintf("%s (%s)", file.Text(expr), file.Fact(expr).Type)
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	way := e.trace(boxed[0])
	v.evidence, v.files, v.column = append(e.inliningEvidence(g, way), way.steps...), way.files, boxed[0].At.Innermost().Column
	v.cause = fmt.Sprintf("%s is converted to an interface. That needs a copy on the heap, because %s.", names[0], way.because())
	if len(names) > 1 {
		v.cause = fmt.Sprintf("%s are converted to interfaces. Each needs a copy on the heap, because %s.", units.List(names, "and"), way.because())
	}
	switch {
	case way.end.kind == endFormatted:
		v.advice = "Build the text with strconv and append, or a strings.Builder, which take concrete types."
	case way.via == "sync.(*Pool).Put" && isSlice:
		v.advice = "Pool a pointer to the slice, and put back the same pointer that Get returned."
	case way.via == "sort.Slice" || way.via == "sort.SliceStable" || way.via == "sort.Sort":
		v.advice = "Use slices.SortFunc or slices.SortStableFunc, which are generic."
	case way.via == "heap.Push":
		v.advice = "Push pointers that already exist, or use a heap written for the concrete type."
	case slices.Contains([]string{"slog.Info", "slog.Debug", "slog.Warn", "slog.Error"}, way.via):
		v.advice = "Use slog.LogAttrs with typed attributes such as slog.Int and slog.String."
	case way.end.kind == endReturned:
		v.advice = fmt.Sprintf("Have %s return the concrete type, if its callers allow; or, for the commonest values, return ones that were converted once.", way.end.name)
	}
	return v
}
