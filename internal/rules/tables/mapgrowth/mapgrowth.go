// Package mapgrowth explains maps that outgrow their tables.
package mapgrowth

import (
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"math"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/alloc"
	"github.com/hone/hone/internal/rules/tables"
)

// Rule is the kind map-growth.
var Rule = engine.Rule{Kind: finding.MapGrowth, Needs: []attribute.Op{attribute.OpGrowMap}, Run: run}

// largestInline is the size above which keys and values are allocated one by one.
const largestInline = 128

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	claim.Cause, claim.Advice = "A map outgrows its table, and moves its entries to a larger one.", "Give make the expected number of entries."
	write := cost.Nodes().First(program.Node.IsMapWrite)
	if !write.Exists() {
		if cost.Largest() > 0 {
			claim.Cause += " The largest table took " + units.Bytes(float64(cost.Largest())) + "."
		}
		if entry := cost.Nodes().First(func(n program.Node) bool { return program.Is[*ast.KeyValueExpr](n) && program.IsMap(n.Parent().Type()) }); entry.Exists() {
			claim.Cause, claim.Advice = "Filling in the map literal allocates its table.", "If the entries never change, build the map once, at package level."
			if literal := entry.Parent(); literal.IsInvariant().IsNo() || literal.Flow().Avoids(program.Changed).IsNo() {
				claim.Advice = "Its entries differ from call to call. If its keys are fixed, a struct needs no table."
			}
		}
		return claim, true
	}
	table := write.X()
	claim.At, claim.Subject = write, engine.About("growth of", table)
	claim.Cause = table.String() + " outgrows its table, and moves its entries to a larger one."
	claim.Advice = "Give make the expected number of entries" + alloc.OrReuse(table, "clear it")
	entries, value, key := capacity(cost, pass.Model.ElemSize(table.Type())), pass.Model.SizeOf(program.Elem(table.Type())), pass.Model.SizeOf(write.Y().Type())
	switch {
	case key > largestInline && float64(key)*cost.Allocs > cost.Bytes/2:
		claim.Cause = fmt.Sprintf("Each key of %s takes %s. Above %d bytes a map allocates every key by itself, whatever its size up front.", table, units.Bytes(float64(key)), largestInline)
		claim.Advice = "Use a smaller key, such as an ID or the part that tells the entries apart."
		return claim, true
	case value > largestInline && float64(value)*cost.Allocs > cost.Bytes/2:
		claim.Cause = fmt.Sprintf("Each value of %s takes %s. Above %d bytes a map allocates every value by itself, whatever its size up front.", table, units.Bytes(float64(value)), largestInline)
		claim.Advice = "Keep the values in a slice, and their indexes in the map."
		return claim, true
	case entries == tables.Smallest:
		claim.Cause = fmt.Sprintf("%s allocates its table on the first insertion. It never holds more than %d entries.", table, tables.Smallest)
		claim.Advice = "If nothing needs it to be a map, a short slice is cheaper for so few entries" + alloc.OrReuse(table, "clear it")
		return claim, true
	case pass.Heap != nil && pass.HeapRate == 1 && cost.Allocs < 0.01:
		claim.Cause = table.String() + " has its table rebuilt now and then: as it grows, or to clear out what was deleted."
		claim.Advice = "If it only grows, give make the number of entries that it will reach. If entries come and go, a size up front will not help."
		return claim, true
	case entries >= tables.Largest*7/8 && pass.HeapRate > 1:
		// The number of tables comes from a ratio of counts, which samples give too roughly.
		claim.Cause += " It grew to many hundreds of entries or more."
	case entries > 0:
		claim.Cause += fmt.Sprintf(" It reached room for about %s entries.", units.Number(entries))
	}
	v := table.Variable()
	if v.Is(types.LocalVar) {
		claim.Evidence = []program.Step{v.Definition().Step("%s starts here", table)}
	}
	_, count, ok := alloc.Filling(v, write)
	passes, isConstant := count.High.Int()
	if made := v.Declaration().Value.Call(); made.Is("make") && made.Arg(1).Exists() && !made.Arg(1).IsZero() {
		claim.Advice = fmt.Sprintf("It is made for %s entries, and gets more. Give make a larger number.", made.Arg(1))
	} else if isConstant && entries > 0 && float64(passes) > 2*entries {
		claim.Advice = "Give make about that number of entries. The loop's count would be far too many."
	} else if ok && count.IsKnownAt(v.Definition()) {
		claim.Advice = fmt.Sprintf("Size it where it is made: make(%s, %s), or less if many keys repeat or are left out.", table.TypeName(), count)
	} else if ok {
		claim.Advice = fmt.Sprintf("Size it once the count is known: if it is still empty just before the loop, make it there, as make(%s, %s).", table.TypeName(), count)
	}
	return claim, true
}

// capacity estimates from the sizes of a map's tables how many entries it came to have room for, or returns 0.
func capacity(cost *attribute.Cost, slotSize int64) float64 {
	if slotSize == 0 || slotSize > largestInline {
		return 0
	}
	made, most := map[float64]float64{}, 0.0
	for _, size := range slices.Sorted(maps.Keys(cost.Sizes)) {
		slots := tables.Slots(size, slotSize)
		made[slots], most = made[slots]+cost.Sizes[size], max(most, slots)
	}
	switch {
	case most < tables.Smallest || most > tables.Largest, most == tables.Largest && made[tables.Largest/2] == 0:
		return 0
	case most == tables.Smallest:
		return tables.Smallest
	case most == tables.Largest:
		// Each map has had one table of half the size, and ends with one more than it has split.
		most *= math.Round((made[tables.Largest]/made[tables.Largest/2] + 1) / 2)
	}
	return most * 7 / 8
}
