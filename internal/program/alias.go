package program

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ssa"
)

// CopyInto returns the copy that gives a local variable its value, if a name declares one so.
func (n Node) CopyInto() (c Copy, ok bool) {
	if v := n.Variable(); v.Is(types.LocalVar) && v.Definition() == n {
		for _, c := range v.origins() {
			if c.Size = n.file.model.SizeOf(c.Typed.Type()); c.To == n {
				return c, true
			}
		}
	}
	return c, false
}

// MayBeAPointer asks whether the variable of a RangeVariable or an Element could point to the original, and each use of it give the same.
func (c Copy) MayBeAPointer() Answer {
	v, loop := c.To.Variable(), c.To.Parent().Loop()
	answer := Each(v.Uses(), func(use Node) Answer {
		address := use.Address()
		switch call := address.Parent().Call(); {
		case use.IsWritten():
			return use.no("%s is changed", use)
		case use.Func() != v.Owner():
			return use.no("a closure uses %s", use)
		case address.Exists() && (!call.Exists() || call.IsDelayed() || !givesNoReference(call.Type())):
			return use.no("a pointer to %s may last", use)
		}
		return yes
	})
	if v.Uses().Any(Node.IsAddressed) {
		// Making the copy is no change.
		flow := v.AddressFlow().where(func(use Use) bool { return use.Event != Changed || use.At != c.To })
		answer = answer.And(flow.IsOnlyRead())
		if holder := flow.Aliases().First(func(name Node) bool { return name.Top() == c.To.Top() && name.Variable() != v }); holder.Exists() {
			answer = answer.And(holder.no("a pointer to %s may last in %s", c.To, holder))
		}
	}
	// SSA keeps an array that is only used whole out of memory, so no footprint has it.
	if write := c.From.Variable().UsesIn(loop.Body()).First(func(use Node) bool { return use.IsWritten() && use.widest() == use }); write.Exists() && IsArray(c.From.Type()) {
		return write.no("%s is replaced", write)
	}
	if v.Owner().HasGoto() {
		return c.To.no("the function uses goto")
	}
	// The copy matters up to its last use. An array is copied before the first pass, so there all passes count.
	region := c.To.Declaration().Statement.Parent().Statements()
	if loop.Exists() {
		region = loop.Body().Statements()
	}
	region = region.Where(func(statement Node) bool {
		return statement.Pos() > c.From.End() && (statement.Pos() <= v.Uses().Last().Pos() || loop.Exists() && !IsSlice(c.From.Type()))
	})
	return answer.And(c.From.IsPortable()).And(footprintOf(region).spares(c.partsInUse(), c.To))
}

// partsInUse returns the cells of the original whose copies are used.
func (c Copy) partsInUse() (cells []cell) {
	whole := cell{types: []types.Type{c.Typed.Type()}}
	if ref := c.From.reference(); c.Role == RangeVariable {
		if whole.steps = []string{elementStep}; ref != nil && !ref.IsAddr && IsSlice(c.From.Type()) {
			whole.roots = rootsOf(ref.X)
		}
	} else if ref != nil && ref.IsAddr {
		whole = cellAt(ref.X)
	} else if ref != nil {
		if load, ok := ref.X.(*ssa.UnOp); ok {
			whole = cellAt(load.X)
		}
	}
	for _, use := range c.To.Uses() {
		part := whole
		if field := use.Parent(); use.IsIn(edge.SelectorExpr_X) && field.IsField() && !field.IsPromoted() && whole.types != nil {
			part.types, part.steps = slices.Concat([]types.Type{field.Type()}, whole.types), slices.Concat([]string{As[*ast.Ident](field.Y()).Name}, whole.steps)
		}
		cells = append(cells, part)
	}
	return cells
}
