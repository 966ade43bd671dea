package mapaccess

import (
	"fmt"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/tables"
)

// writes is what is known of one map from the lines that store in it and allocate.
type writes struct {
	// tables counts the tables that were made, and small those of the least size.
	tables, small float64
	keepsValues   bool
}

func writesTo(pass *engine.Pass, table program.Node) (w writes) {
	id := table.Base().Variable().ID()
	for _, cost := range pass.Of(attribute.OpGrowMap) {
		if id == "" {
			break
		}
		write := cost.Nodes().First(program.Node.IsMapWrite)
		if write.X().Base().Variable().ID() != id {
			continue
		}
		// A map that keeps a real bool for each key is no set.
		value := write.Parent().Values().At(0)
		w.keepsValues = w.keepsValues || !isSet(write.X()) || !program.IsStruct(value.Type()) && (!value.IsConstant() || value.Constant().String() != "true")
		for _, size := range slices.Sorted(maps.Keys(cost.Sizes)) {
			if w.tables += cost.Sizes[size]; tables.Slots(size, pass.Model.ElemSize(write.X().Type())) == tables.Smallest {
				w.small += cost.Sizes[size]
			}
		}
	}
	return w
}

// areSmallSets allows for a few that grow: a map that does makes one small table, and then larger ones.
func (w writes) areSmallSets() bool { return !w.keepsValues && w.small > 0 && w.small >= 0.9*w.tables }

func isSet(table program.Node) bool {
	value := program.Elem(table.Type())
	empty, isStruct := value.Underlying().(*types.Struct)
	return program.Has(value, types.IsBoolean) || isStruct && empty.NumFields() == 0
}

// smallSetSize says how small a set is, or is "" if the map is not known to be a small set.
func smallSetSize(pass *engine.Pass, table program.Node) string {
	if !isSet(table) {
		return ""
	}
	v, w := table.Variable(), writesTo(pass, table)
	members := len(table.Declaration().Value.Children(edge.CompositeLit_Elts))
	_, startsEmpty := v.StartsEmpty()
	switch {
	case w.areSmallSets() && w.small < w.tables:
		return fmt.Sprint("seldom seen to hold more than ", tables.Smallest)
	case w.tables > 0 && !w.areSmallSets():
		return ""
	case w.tables == 0 && 0 < members && members <= tables.Smallest && !v.Uses().Any(func(use program.Node) bool { return use.Whole().Parent().IsMapWrite() }):
		return fmt.Sprint("written out with ", members)
	case w.tables > 0, startsEmpty && pass.Heap != nil && pass.HeapRate == 1 && staysOnStack(v):
		return fmt.Sprint("never seen to hold more than ", tables.Smallest)
	}
	return ""
}

// staysOnStack reports whether a local map is filled only in its own function, and so would have been seen to allocate there.
func staysOnStack(v program.Variable) bool {
	// A benchmark may fill its map before the timer starts.
	return !v.Owner().All().Any(func(n program.Node) bool { return n.Loop().IsBenchmark() }) &&
		v.Uses().Every(func(use program.Node) bool {
			return use.IsIn(edge.IndexExpr_X, edge.RangeStmt_X) || use.Parent().Call().IsBuiltin()
		})
}

func ofSmallSet(pass *engine.Pass, story engine.Story, set program.Node) (engine.Claim, bool) {
	claim := engine.Claim{
		Cause:   fmt.Sprintf("%s is a map used as a set, and %s members.", set, smallSetSize(pass, set)),
		Advice:  "Use a short slice, and slices.Contains to look for a member or before adding one. Past a few dozen members the map wins again.",
		Assumes: []string{"it stays about that small"},
		Remedy:  finding.ShortSlice,
	}
	if pass.Sum(story).Allocs > 0 {
		claim.Cause += " Each one made costs a header and a table, however few it holds."
		return claim, true
	}
	if claim.Cause += " For so few, comparing is quicker than going through a map."; set.Declaration().Value.Child(edge.CompositeLit_Elts).Exists() {
		claim.Advice, claim.Assumes = "Use a switch on the value.", []string{"nothing else changes the set"}
	}
	return claim, pass.Share(story) >= hotMap
}
