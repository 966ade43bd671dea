// Package mapaccess finds hot maps where something simpler would do.
package mapaccess

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/tables"
)

// Rule is the kind map-access.
var Rule = engine.Rule{Kind: finding.MapAccess, Needs: []attribute.Op{attribute.OpMapAccess, attribute.OpGrowMap, attribute.OpMakeMap, attribute.OpNew}, Run: run, Join: join}

// hotMap is the least share of CPU for which changing a data structure is worth the work.
const hotMap = 0.03

const missingKey = " Where a missing key matters, set aside one value to mean it."

// simpler is what could stand in a map's place.
type simpler int

const (
	nothing simpler = iota
	shortSlice
	sliceByField
	sliceByKey
	switchByKey
)

func usesOn(cost *attribute.Cost) program.Nodes { return cost.Nodes().Where(program.Node.IsMapUse) }

// simplerFor answers for a line that uses several maps only if the answer is the same for all, since the profile does not tell them apart.
func simplerFor(pass *engine.Pass, uses program.Nodes) simpler {
	switch {
	case len(uses) == 0:
		return nothing
	case uses.Every(func(use program.Node) bool { return smallSetSize(pass, use.X()) != "" }):
		return shortSlice
	case uses.Every(func(use program.Node) bool { return use.Y().Numbering() != "" }):
		return sliceByField
	case uses.Every(func(use program.Node) bool { return mayBeDense(pass, use.Y()) }):
		return sliceByKey
	case uses.Every(func(use program.Node) bool { return fixedEntries(use.X()) > 0 }):
		return switchByKey
	}
	return nothing
}

// fixedEntries counts those of a small package-level map that is written out with constant keys and only looked up, and is 0 for any other.
func fixedEntries(table program.Node) int {
	const most = 64
	v := table.Variable()
	entries := v.Declaration().Value.Children(edge.CompositeLit_Elts)
	isConstant := func(entry program.Node) bool {
		key := entry.Child(edge.KeyValueExpr_Key)
		return key.IsConstant() || program.Is[*ast.CompositeLit](key) && key.Children(edge.CompositeLit_Elts).Every(program.Node.IsConstant)
	}
	isLookup := func(use program.Node) bool { return use.IsIn(edge.IndexExpr_X) && !use.Parent().IsWritten() }
	if !v.Is(types.PackageVar) || v.Exported() || len(entries) > most || !entries.Every(isConstant) || !v.Uses().Every(isLookup) {
		return 0
	}
	return len(entries)
}

// mayBeDense takes a 64-bit type, or one that the code shows to be a hash, as a sign that the keys are not.
func mayBeDense(pass *engine.Pass, key program.Node) bool {
	t := key.Type()
	isWide := pass.Model.SizeOf(t) == 8 && !program.IsKind(t, types.Int) && !program.IsKind(t, types.Uint)
	return program.IsInteger(t) && key.Spread() != program.Sparse && (!isWide || key.Spread() != program.Unseen)
}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	if cost.Op == attribute.OpMakeMap || cost.Op == attribute.OpNew {
		made := cost.Nodes().Where(program.Node.IsMade)
		set := made.First(func(n program.Node) bool { return program.IsMap(n.Type()) })
		set = cmp.Or(set.Assignee(), set.Parent().Child(edge.KeyValueExpr_Key))
		return engine.Claim{Subject: engine.About("set", set)}, (cost.Op == attribute.OpMakeMap || len(cost.Sizes) == 1 && len(made) == 1) && writesTo(pass, set).areSmallSets()
	}
	uses, isGrowth := usesOn(cost), cost.Op == attribute.OpGrowMap
	if isGrowth {
		uses = uses.Where(program.Node.IsMapWrite)
		uses = uses[:min(len(uses), 1)]
	}
	switch use, instead := uses.At(0), simplerFor(pass, uses); {
	case instead == shortSlice:
		claim.Subject = engine.About("set", use.X())
	// The slice that makes look-ups quick does away with growth too, unless the map is so small that it has none.
	case instead == sliceByField && (!isGrowth || tables.Slots(cost.Largest(), pass.Model.ElemSize(use.X().Type())) != tables.Smallest):
		claim.Subject = "keyed by " + use.Y().TypeName() + " " + use.Y().Numbering()
	case isGrowth:
		return claim, false
	case instead == switchByKey:
		claim.Subject = engine.About("fixed", use.X())
	case instead == sliceByKey:
		claim.Subject = engine.About("dense", use.X())
	case len(uses) == 0 && isUntyped(cost) && (strings.Contains(cost.Routine(), "_fast32") || strings.Contains(cost.Routine(), "_fast64")):
		claim.Subject = "maps in " + cost.Function
	default:
		return claim, false
	}
	claim.At = uses.At(0)
	return claim, true
}

func isUntyped(cost *attribute.Cost) bool {
	return !cost.Code().HasSource() || cost.Nodes().Any(func(n program.Node) bool { return program.Is[*ast.IndexExpr](n) && n.X().TypeName() == "" })
}

func join(pass *engine.Pass, story engine.Story) (claim engine.Claim, ok bool) {
	var uses program.Nodes
	names, count := story.Names(func(c engine.Claimed) (names []string) {
		for _, use := range usesOn(c.Cost) {
			names = append(names, use.X().String())
		}
		if uses == nil && c.Claim.At.Exists() {
			uses = usesOn(c.Cost).Where(func(use program.Node) bool { return c.Op != attribute.OpGrowMap || use == c.Claim.At })
		}
		return names
	})
	key, isHot := uses.At(0).Y(), pass.Share(story.Only(attribute.OpMapAccess)) >= hotMap
	switch simplerFor(pass, uses) {
	case shortSlice:
		return ofSmallSet(pass, story, uses[0].X())
	case sliceByField:
		cost := "Every use hashes the pointer and probes a table"
		if len(story.Only(attribute.OpGrowMap)) > 0 {
			cost += ", and the table is rebuilt as it grows"
		}
		claim.Cause = fmt.Sprintf("%s %s keyed by %s, which already carries a number, in its field %s. %s.", names, engine.Agree(count, "is a map", "are maps"), key.TypeName(), key.Numbering(), cost)
		claim.Advice = fmt.Sprintf("Use %s indexed by %s.%s, or keep the value in a field of the struct.", engine.Agree(count, "a slice", "slices"), key, key.Numbering()) + missingKey
		claim.Remedy, claim.Assumes = finding.DenseSlice, []string{"no key is nil", "each has its own " + key.Numbering(), "those run from 0 with few gaps"}
	case sliceByKey:
		claim = ofDenseKeys(pass, key)
		if pass.Model.SizeOf(key.Type()) > 1 && uses[0].X().Variable().Uses().Any(func(use program.Node) bool { return use.Whole().Parent().Call().Is("delete") }) {
			claim.Assumes = append(claim.Assumes, "new keys do not keep climbing as old ones are deleted")
		}
		claim.Cause = fmt.Sprintf("%s %s keyed by %s, so every use hashes the key and probes a table.", names, engine.Agree(count, "is a map", "are maps"), key.TypeName()) + claim.Cause
	case switchByKey:
		claim.Cause = fmt.Sprintf("%s is a table of %d entries that never changes, yet every use hashes the key and probes it.", uses[0].X(), fixedEntries(uses[0].X()))
		claim.Advice = "Write it as a switch, which the compiler turns into a few comparisons; or as an array, where the keys are small numbers."
	default:
		claim.Cause = "The time goes to a map whose keys are integers or pointers. Without the code's types, hone cannot tell more."
		claim.Advice, claim.Assumes = "Index a slice instead.", []string{"the keys are small, dense integers, or point at structs that carry one"}
	}
	return claim, isHot
}

func ofDenseKeys(pass *engine.Pass, key program.Node) engine.Claim {
	claim := engine.Claim{Remedy: finding.DenseSlice, Advice: "Index a slice by the key instead.", Assumes: []string{"the keys are never negative", "they run from 0 with few gaps"}}
	switch spread := key.Spread(); {
	case pass.Model.SizeOf(key.Type()) == 1:
		claim.Advice, claim.Assumes = "Index an array of 256 by byte(key) instead, which fits every key.", []string{"nothing needs len or range of the map"}
	case key.Type() == types.Universe.Lookup("rune").Type():
		claim.Advice, claim.Assumes = "Index an array by the rune where it is under 128, and keep the map for the rest.", []string{"most of the text is ASCII"}
	case spread == program.Serial:
		claim.Cause = " The keys come from a counter or a position in a list."
	case spread == program.Bounded:
		claim.Cause = " The code keeps the keys within a range."
	default:
		claim.Advice += " hone cannot see the keys: if they are hashes or scattered IDs, the map is right."
	}
	claim.Advice += missingKey
	return claim
}
