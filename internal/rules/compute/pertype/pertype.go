// Package pertype finds what reflection works out about a type again for each value.
package pertype

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
)

// Rule is the part of the kind repeated-work that is about types.
var Rule = engine.Rule{Kind: finding.RepeatedWork, Above: above, Join: join}

// leastDescribing is the least part of some work that must be such calls. A function that has its answer in a cache makes none.
const leastDescribing = 0.05

// describes reports whether a cost is in the functions that take a type apart. Those such as Kind cost less than a look-up would.
func describes(cost *attribute.Cost) bool {
	return cost.Op == attribute.OpReflect && library.Matches(cost.Callee, "reflect.StructTag.*", "reflect.VisibleFields",
		"reflect.(*rtype).Field*", "reflect.(*rtype).Method*", "reflect.(*rtype).Implements", "reflect.PointerTo", "reflect.PtrTo")
}

func above(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	if !slices.ContainsFunc(pass.Of(attribute.OpReflect), describes) {
		return claim, false
	}
	var callees []string
	claim.Subject, claim.Removes = "types in "+line.Function, engine.Everything
	for _, callee := range line.Callees {
		call := line.Nodes().CallOf(callee.Name)
		settings, isPerType := call.IsPerType()
		if callee.Name == "" {
			call = line.Nodes().First(program.Node.GathersPerType).Grown()
			isPerType = call.Exists()
		}
		if !isPerType || takesType(call) && !rebuilds(pass, line, callee) {
			continue
		}
		if callees = append(callees, callee.Name); !claim.At.Exists() {
			// The lines inside the function have the same subject.
			if claim.At = call.Node; takesType(call) {
				claim.Subject = "types in " + callee.Name
			}
		}
		for _, setting := range settings {
			claim.Assumes = append(claim.Assumes, setting.String()+" is always the same, or is made a part of the key")
		}
	}
	claim.Through = func(callee string) bool { return slices.Contains(callees, callee) }
	return claim, callees != nil
}

// takesType reports whether a call is of a function of the user's that gets a whole type or value, as against a tag or a name.
func takesType(call program.Call) bool {
	return call.Target().IsOwn() && !call.Args().Every(func(arg program.Node) bool {
		return program.IsBasic(arg.Type()) || program.IsNamed(arg.Type(), "reflect.StructField")
	})
}

func rebuilds(pass *engine.Pass, line attribute.Line, callee attribute.Callee) bool {
	scope := attribute.ScopeAt(line.Place())
	scope.Through, scope.Only = func(name string) bool { return name == callee.Name }, describes
	describing := pass.ShareBeneath(scope)
	return describing > 0 && describing >= leastDescribing*callee.Share
}

func join(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	const leastShare = 0.03
	head, claim := story[0], story[0].Claim
	describing := slices.DeleteFunc(slices.Clone(story), func(c engine.Claimed) bool { return !describes(c.Cost) })
	if share := pass.Share(story); share < leastShare || pass.Share(describing) < leastDescribing*share {
		return claim, false
	}
	name := func(c engine.Claimed) string {
		return strings.Replace(symbol.Brief(c.MainCallee()), "(*rtype)", "Type", 1)
	}
	names, _ := story.Names(func(c engine.Claimed) []string { return []string{name(c)} })
	call, fn := claim.At.Call(), claim.At.Func()
	if takesType(call) {
		fn = call.Target()
		claim.Cause = fmt.Sprintf("What %s returns depends only on a type, but it is worked out again on each call, with %s.", call.Fun(), names)
		claim.Advice = fmt.Sprintf("Keep the result of %s in a sync.Map keyed by reflect.Type, and look there first.", call.Fun())
		claim.Assumes = append(claim.Assumes, "no caller changes the result")
	} else {
		claim.Cause = fmt.Sprintf("%s takes the type apart again for each value, with %s. What those give depends only on the type.", symbol.Brief(head.Function), names)
		claim.Advice = "Work it out once for each type, as a list with each field's index, name and options. Keep that in a sync.Map keyed by reflect.Type, and loop over it."
	}
	claim.Evidence = parts(pass, story, name)
	if cache := cmp.Or(fn.CacheByType(), call.Func().CacheByType()); cache.Exists() {
		claim.Evidence = append(claim.Evidence, cache.Step("it is kept here, but was not found again"))
		claim.Advice = "Let the cache live longer: share one between all users, in a package-level sync.Map; or make what holds it once, and keep that."
		claim.Assumes = append(claim.Assumes, "the benchmark does not empty the cache on purpose")
	}
	if !pass.PerUnit {
		claim.Assumes = append(claim.Assumes, "the same types come again and again")
	}
	return claim, true
}

// parts gives the costliest things that the work is made of.
func parts(pass *engine.Pass, story engine.Story, name func(engine.Claimed) string) (steps []program.Step) {
	const most, leastShare = 4, 0.01
	what := func(c engine.Claimed) string {
		if name(c) == "" && c.Op.Doing() != "" {
			return "it " + c.Op.Doing()
		}
		return name(c)
	}
	shares := map[string]float64{}
	var firsts engine.Story
	for _, c := range story {
		if _, isKnown := shares[what(c)]; !isKnown && what(c) != "" {
			firsts = append(firsts, c)
		}
		shares[what(c)] += pass.Share(engine.Story{c})
	}
	slices.SortStableFunc(firsts, func(a, b engine.Claimed) int { return cmp.Compare(shares[what(b)], shares[what(a)]) })
	for _, c := range firsts[:min(len(firsts), most)] {
		if share := shares[what(c)]; share >= leastShare {
			steps = append(steps, c.Step("%s: %s of CPU", what(c), units.Percent(share)))
		}
	}
	return steps
}
