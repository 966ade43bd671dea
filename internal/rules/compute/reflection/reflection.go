// Package reflection finds time spent in package reflect.
package reflection

import (
	"fmt"
	"strings"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program/library"
)

// Rule is the kind reflection.
var Rule = engine.Rule{Kind: finding.Reflection, Needs: []attribute.Op{attribute.OpReflect, attribute.OpCompute}, Run: run, Join: join}

// instead holds what to do in place of the functions that cost most.
var instead = []struct{ functions, advice string }{
	{"reflect.DeepEqual", "Compare with ==, slices.Equal, maps.Equal or an Equal method of your own. Mind that DeepEqual follows pointers, and tells nil from empty."},
	{"reflect.Value.FieldByName reflect.Value.MethodByName reflect.StructTag.* reflect.(*rtype).Field reflect.(*rtype).FieldByName reflect.(*rtype).Method reflect.(*rtype).MethodByName",
		"Look fields, tags and methods up once for each type, and keep their indexes in a map keyed by reflect.Type."},
	{"reflect.Value.Call", "Convert the function to its real type once, and call that; or call it through an interface."},
	{"reflect.funcLayout reflect.methodReceiver reflect.callMethod reflect.callReflect reflect.methodValueCall reflect.makeFuncStub",
		"The function that is called here was made by package reflect. Take the method from the value's own type, or from an interface that has it."},
	{"reflect.Value.MapKeys", "Range with MapRange, and SetIterKey and SetIterValue on values that are reused; or handle the commonest map types in a type switch first."},
	{"encoding/binary.**", "Read or write each field with the methods of binary.LittleEndian or BigEndian, on a byte slice."},
	{"sort.**", "Use slices.SortFunc or slices.SortStableFunc, which need no reflection."},
	{"text/template.** html/template.**", "Give the template plain values that are worked out beforehand, or write the output in Go."},
}

func adviceOn(function, otherwise string) string {
	for _, known := range instead {
		if library.Matches(function, strings.Fields(known.functions)...) {
			return known.advice
		}
	}
	return otherwise
}

func run(_ *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	const leastShare, fewestSamples = 0.3, 15
	if cost.Op == attribute.OpReflect {
		return engine.Claim{Subject: "reflection in " + cost.Function}, true
	} else if cost.Samples < fewestSamples || cost.Function == "" {
		return claim, false
	}
	callee := cost.MainCallee()
	share := cost.Where(func(p attribute.Part) bool { return p.Callee == callee && p.Traits.Reflection }).CPU / cost.CPU
	claim.Cause = fmt.Sprintf("%s works through reflection: %s of this line's time is in package reflect itself.", symbol.Brief(callee), units.Percent(share))
	claim.Advice = adviceOn(callee, "Give it fewer or simpler values, or use code that is written or generated for the type.")
	return claim, share >= leastShare
}

func join(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	const large = 256
	lead := story[0]
	if lead.Op != attribute.OpReflect {
		return lead.Claim, true
	}
	names, _ := story.Names(func(c engine.Claimed) []string {
		return []string{strings.Replace(symbol.Brief(c.Callee), "(*rtype)", "Type", 1)}
	})
	claim.Cause = fmt.Sprintf("%s works through reflection, which finds and checks types at run time on every call: %s.", symbol.Brief(lead.Function), names)
	claim.Advice = adviceOn(lead.Callee, "Handle the commonest types with a type switch or generic code, and keep reflection for the rest. Work out what depends only on a type once for each type.")
	if lead.Allocs > 0 && library.Matches(lead.Callee, "reflect.MakeSlice", "reflect.MakeMap*") {
		claim.Cause += fmt.Sprintf(" The costliest part is the new values that %s puts on the heap.", symbol.Brief(lead.Callee))
		claim.Advice = "Code without reflection would have to allocate most of these too. Make fewer, or fill values that the caller provides." + engine.WhenReusing
	} else if each := lead.Bytes / lead.Allocs; lead.Allocs > 0 && each >= large && lead.Callee == "reflect.Value.Interface" {
		claim.Cause = fmt.Sprintf("reflect.Value.Interface copies the whole value to the heap, %s each time.", units.Bytes(each))
		claim.Advice = "Go on with the reflect.Value itself. Or take Addr().Interface(), which gives a pointer to the original and copies nothing."
		claim.Assumes = []string{"the original does not change while the result is in use, and what gets the result can take a pointer"}
	} else if pass.Sum(story).Allocs > 0 {
		claim.Cause += " It also puts results on the heap."
	}
	return claim, true
}
