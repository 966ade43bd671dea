package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// withoutReflection holds what to do in place of the reflect functions that cost most, by the ending of their names.
var withoutReflection = []struct{ endings, advice string }{
	{"DeepEqual", "Compare with ==, slices.Equal, maps.Equal or an Equal method of your own. Mind that DeepEqual follows pointers, and tells nil from empty."},
	{"FieldByName MethodByName Tag.Get Tag.Lookup rtype).Field rtype).Method", "Look fields, tags and methods up once for each type, and keep their indexes in a map keyed by reflect.Type."},
	{"Value.Call", "Convert the function to its real type once, and call that; or call it through an interface."},
	{"reflect.funcLayout reflect.methodReceiver reflect.callMethod reflect.callReflect reflect.methodValueCall reflect.makeFuncStub",
		"The function that is called here was made by package reflect. Take the method from the value's own type, or from an interface that has it."},
	{"MapKeys", "Range with MapRange, and SetIterKey and SetIterValue on values that are reused; or handle the commonest map types in a type switch first."},
}

func (e *explainer) reflection(g *group) verdict {
	return verdict{story: "reflection in " + g.function, retell: e.reflectiveFunction}
}

func (e *explainer) reflectiveFunction(s story) (verdict, bool) {
	names, _ := s.names(func(g *group) []string {
		return []string{strings.Replace(symbol.Brief(g.callee), "(*rtype)", "Type", 1)}
	})
	v := verdict{
		kind:   finding.Reflection,
		cause:  fmt.Sprintf("%s works through reflection, which finds and checks types at run time on every call: %s.", symbol.Brief(s[0].function), names),
		advice: "Handle the commonest types with a type switch or generic code, and keep reflection for the rest. Work out what depends only on a type once for each type.",
	}
	if s[0].allocs > 0 && hasAnyPrefix(s[0].callee, "reflect.MakeSlice", "reflect.MakeMap") {
		v.cause += fmt.Sprintf(" The costliest part is the new values that %s puts on the heap.", symbol.Brief(s[0].callee))
		v.advice = "Code without reflection would have to allocate most of these too. Make fewer, or fill values that the caller provides." + whenReusing
	} else if s.sum(func(g *group) float64 { return g.allocs }) > 0 {
		v.cause += " It also puts results on the heap."
	}
	for _, known := range withoutReflection {
		if slices.ContainsFunc(strings.Fields(known.endings), func(ending string) bool { return strings.HasSuffix(s[0].callee, ending) }) {
			v.advice = known.advice
		}
	}
	return v, true
}

// asReflective recognises a library call that spends much of its time in reflection.
func (e *explainer) asReflective(g *group, v verdict) (verdict, bool) {
	const leastShare, fewestSamples = 0.3, 15
	if g.op != opCompute || g.samples < fewestSamples {
		return v, false
	}
	callees, _ := ranked(g, func(p part) string { return p.callee })
	share := g.cpuWhere(func(p part) bool { return p.callee == callees[0] && p.traits.reflection }) / g.cpu
	if share < leastShare {
		return v, false
	}
	name := symbol.Brief(callees[0])
	v = verdict{
		kind: finding.Reflection, evidence: v.evidence,
		cause:  fmt.Sprintf("%s works through reflection: %s of this line's time is in package reflect itself.", name, units.Percent(share)),
		advice: "Give it fewer or simpler values, or use code that is written or generated for the type.",
	}
	switch symbol.Package(callees[0]) {
	case "encoding/binary":
		v.advice = "Read or write each field with the methods of binary.LittleEndian or BigEndian, on a byte slice."
	case "sort":
		v.advice = "Use slices.SortFunc or slices.SortStableFunc, which need no reflection."
	case "text/template", "html/template":
		v.advice = "Give the template plain values that are worked out beforehand, or write the output in Go."
	}
	return v, true
}
