package presize

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"math"
	"math/bits"
	"strings"

	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// count is a size for all of a loop's passes, as code that can stand just before it.
type count struct {
	program.Count
	// prelude, if not empty, is a statement that the rest needs. condition holds if there is a pass at all, and the size is safe to ask for.
	prelude, size, condition                 string
	isPositive, needsCondition, isAffordable bool
}

func countOf(p *patch.Patch, loop program.Loop, target program.Node, each int) (c count, err error) {
	passes, known := loop.Passes()
	c = count{Count: passes, size: passes.String()}
	high, isConstant := c.High.Int()
	switch {
	case !known.IsYes():
		return c, known.Err()
	case high > math.MaxInt32/int64(each):
		return c, errors.New("the count is too large for a 32-bit system to compile")
	case c.Over.Exists():
		collection := c.Over.Text()
		// The expression may be costly or have effects, so it must still be evaluated just once. An array without calls may not be evaluated at all.
		parts := c.Over.All()
		if len(parts.Calls()) > 0 || !c.Over.IsInert() || !program.IsArray(c.Over.Type()) && (parts.Any(program.Is[*ast.CallExpr]) || parts.Any(program.Is[*ast.CompositeLit])) {
			collection = p.Local("items")
			c.prelude = collection + " := " + c.Over.Text()
			p.Replace(c.Over, collection)
		}
		if c.size = "len(" + collection + ")"; program.IsString(c.Over.Type()) && !program.IsKind(c.Over.Type(), types.String) {
			return c, errors.New("it ranges over a string of a named type")
		}
		c.condition = c.size + " > 0"
	case !c.Parts().Every(program.Node.IsInert) || each > 1 && !program.IsKind(c.High.Type(), types.Int):
		return c, errors.New("the count has effects, or might overflow its type")
	case c.Low.Exists() || c.IsInclusive:
		c.condition, c.needsCondition = cmp.Or(c.Low.Text(), "0")+map[bool]string{true: " <= ", false: " < "}[c.IsInclusive]+c.High.Text(), true
	default:
		c.condition, c.isPositive = c.size+" > 0", isConstant && high > 0 && c.High.IsPortable().IsYes()
		c.needsCondition = !c.isPositive && !c.High.Call().Is("len")
	}
	// A loop that stops early never needed the room, nor did a map whose keys repeat.
	// Asking for too much ends the process where a panic could have been recovered.
	bytes := int64(each) * p.Model.ElemSize(target.Type())
	if c.isAffordable = c.IsAffordable(bytes); !c.isAffordable && (program.IsMap(target.Type()) || !loop.RunsToItsEnd().IsYes()) {
		const little, word = 1 << 20, 8
		limit, size := 1<<bits.Len64(uint64(max(little, 2*p.Claim.Largest)/max(bytes, word)-1)), c.size
		if c.Low.Exists() || c.IsInclusive {
			size = "uint(" + size + ")" // it may have overflowed
		}
		c.condition, c.needsCondition = fmt.Sprintf("%s && %s <= %d", c.condition, size, limit), true
	}
	if program.IsString(c.Over.Type()) {
		c.size = p.Import("unicode/utf8") + ".RuneCountInString" + strings.TrimPrefix(c.size, "len")
	}
	if each > 1 && (c.Low.Exists() || c.IsInclusive || c.High.Operand() != c.High.Text()) {
		c.size = fmt.Sprintf("%d*(%s)", each, c.size)
	} else if each > 1 {
		c.size = fmt.Sprintf("%d*%s", each, c.size)
	}
	return c, nil
}
