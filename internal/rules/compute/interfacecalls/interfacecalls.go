// Package interfacecalls finds heaps and sorts whose time goes into reaching each element through an interface.
package interfacecalls

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
)

// Rule is the kind interface-calls.
var Rule = engine.Rule{Kind: finding.InterfaceCalls, Above: above, Join: join}

func isHeap(function string) bool { return symbol.Package(function) == "container/heap" }

func isSortSlice(function string) bool { return library.Matches(function, "sort.Slice*") }

func isDriver(function string) bool {
	return isHeap(function) || isSortSlice(function) || library.Matches(function, "sort.Sort", "sort.Stable", "sort.IsSorted")
}

func above(_ *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	i := slices.IndexFunc(line.Callees, func(c attribute.Callee) bool { return isDriver(c.Name) })
	if i < 0 {
		return claim, false
	}
	driver := line.Callees[i].Name
	call := line.Nodes().CallOf(driver)
	claim = engine.Claim{At: call.Node, Through: func(callee string) bool { return callee == "" || isDriver(callee) }, Removes: isPart}
	if isHeap(driver) {
		claim.Subject = "heap of " + strings.TrimPrefix(call.Arg(0).TypeName(), "*") + " in " + symbol.Package(line.Function)
	}
	return claim, true
}

// isPart leaves out what code written for the type would have to do too: loops, library calls and other allocations in the methods.
func isPart(cost *attribute.Cost) bool {
	switch {
	case cost.Op == attribute.OpBox, isDriver(cost.MainCallee()):
		return true
	case cost.Op != attribute.OpCompute:
		return false
	}
	return cost.MainCallee() == "" && !cost.Code().FuncOn(cost.Line).HasLoop()
}

func join(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	// Where the library's own part is less, the comparisons are what takes the time.
	const leastInLibrary, leastOfAll, leastShare = 0.25, 0.5, 0.03
	head, sum := story[0], pass.Sum(story)
	claim, driver := head.Claim, ""
	inLibrary, beneath := 0.0, 0.0
	for _, callee := range sum.By(func(p attribute.Part) string { return p.Callee }) {
		if isDriver(callee.Name) {
			inLibrary += callee.CPU / pass.Total.CPU
		}
	}
	counted := map[attribute.Site]bool{}
	for _, c := range story {
		if callee := c.MainCallee(); isDriver(callee) && !counted[c.Site] {
			scope := attribute.ScopeAt(c.Place())
			scope.Through, counted[c.Site] = isDriver, true
			if beneath += pass.ShareBeneath(scope); driver == "" || c.Site == head.Site {
				driver = callee
			}
		}
	}
	boxes := pass.Sum(story.Only(attribute.OpBox))
	boxing, share := (boxes.CPU+boxes.GC)/pass.Total.CPU, pass.Share(story)
	if driver == "" || share < leastShare || share < leastOfAll*beneath || inLibrary+boxing < leastInLibrary*beneath {
		return claim, false
	}
	claim.Evidence = append([]program.Step{head.Step("package %s itself: %s of CPU", symbol.Package(driver), units.Percent(inLibrary))}, methods(pass, story)...)
	data := claim.At.Call().Arg(0)
	switch {
	case isHeap(driver):
		claim.Cause = "container/heap reaches the elements through an interface, so each comparison and each swap is a call that cannot be inlined."
		claim.Advice = "Write the heap's two short loops, up and down, for the element type, or use a generic heap. It then compares in place, and boxes nothing."
	case isSortSlice(driver):
		claim.Cause = symbol.Brief(driver) + " calls a function for each comparison, and swaps through reflection."
	default:
		claim.Cause = symbol.Brief(driver) + " reaches the elements through an interface, so each comparison and each swap is a call that cannot be inlined."
		if t := data.Type(); !program.IsSlice(t) && !program.IsSlice(program.Elem(t)) {
			claim.Assumes = []string{"Swap only exchanges two elements of one slice"}
		}
	}
	if !isHeap(driver) && swapsMore(story) {
		claim.Advice, claim.Assumes = "Swap does more than exchange two elements, which slices.SortFunc cannot. Put what moves together into one slice of structs, or sort indexes, with that.", nil
	} else if !isHeap(driver) {
		claim.Advice = sortAdvice(pass, driver, data)
	}
	claim.Cause += " A part of this time is the ordering itself, which would stay."
	if boxed := story.Only(attribute.OpBox); boxing >= share/20 || boxes.Allocs > 0 && isHeap(driver) {
		claim.Cause += " Values are also boxed on their way in or out."
		claim.Evidence = append(claim.Evidence, boxed[0].Step("boxing, here and on any lines like it: %s of CPU", units.Percent(boxing)))
	}
	return claim, true
}

// swapsMore reports whether the Swap of a sort.Interface was seen to assign to more than two elements.
func swapsMore(story engine.Story) bool {
	return slices.ContainsFunc(story, func(c engine.Claimed) bool {
		isStored := func(n program.Node) bool { return n.IsIn(edge.AssignStmt_Lhs) && !n.Variable().IsLocal() }
		return strings.HasSuffix(c.Function, ".Swap") && len(c.Code().FuncOn(c.Line).All().Where(isStored)) > 2
	})
}

// methods gives the costliest of the user's functions that the library calls.
func methods(pass *engine.Pass, story engine.Story) (steps []program.Step) {
	const most, leastShare = 3, 0.01
	parts, told := story.Only(attribute.OpCompute), map[string]bool{story[0].Function: true}
	for _, c := range parts {
		share := pass.Share(slices.DeleteFunc(slices.Clone(parts), func(other engine.Claimed) bool { return other.Function != c.Function }))
		if !told[c.Function] && c.MainCallee() == "" && share >= leastShare && len(steps) < most {
			told[c.Function], steps = true, append(steps, c.Step("%s: %s of CPU", symbol.Brief(c.Function), units.Percent(share)))
		}
	}
	return steps
}

func sortAdvice(pass *engine.Pass, driver string, data program.Node) string {
	// slices.SortFunc passes elements by value, which for a large one costs more than it saves.
	const largeElement = 64
	instead := "slices.SortFunc"
	if strings.Contains(driver, "Stable") {
		instead = "slices.SortStableFunc"
	} else if strings.Contains(driver, "IsSorted") {
		instead = "slices.IsSortedFunc"
	}
	switch t := data.Type(); {
	case program.IsSlice(t) && program.IsBasic(program.Elem(t)) && instead == "slices.SortFunc":
		return "For the natural order use slices.Sort, which compares in place. For another, slices.SortFunc gains less."
	case program.IsSlice(t) && pass.Model.ElemSize(t) > largeElement:
		return fmt.Sprintf("Each element has %s, so sort their keys with their indexes, or pointers to them, with %s. Or sort less often.", units.Bytes(float64(pass.Model.ElemSize(t))), instead)
	}
	return fmt.Sprintf("Use %s, which swaps in place but still calls a function to compare, so expect a modest gain. Sorting plain keys with slices.Sort, or less often, gains more.", instead)
}
