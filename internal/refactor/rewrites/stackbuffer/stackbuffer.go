// Package stackbuffer cuts a slice of variable size from one of constant size, with the same length and capacity.
// Nothing depends on where that is: if the slice does escape, the compiler puts it on the heap.
package stackbuffer

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"math/bits"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite stack-buffer.
var Rule = patch.Rule{
	Name: "stack-buffer", Apply: apply,
	Kinds: []finding.Kind{finding.VariableSize, finding.SliceGrowth, finding.Scratch, finding.HotSpot},
}

// The compiler itself keeps up to 32 bytes on the stack. Far above that, clearing the buffer costs small calls too much.
// The limit for a slice that grows is lower, since every call clears that one.
const smallest, largest, largestStart = 64, 8 << 10, 2 << 10

func apply(p *patch.Patch, n program.Node) error {
	m, ok := patch.MadeBy(n)
	if !ok {
		return startOnStack(p, n)
	} else if m.Capacity.IsConstant() || p.Claim.Escapes || p.Claim.Largest == 0 || p.Claim.Largest > largest || m.IsFallback() {
		return nil
	}
	name, limit := m.Variable.Name(), capacityFor(p, n)
	p.Propose("keep %s on the stack while it is small", name)
	switch {
	case limit == 0:
		return errors.New("the size of its elements is not known")
	case m.Length.Exists() && !m.Length.IsConstant():
		return errors.New("both its length and its capacity vary")
	}
	start, size := "", m.Capacity.Text()
	if !m.Capacity.Variable().IsStable() {
		size = p.Local("size")
		start = size + " := " + m.Capacity.Text() + "; "
	}
	length, sizes := size, size
	if m.Length.Exists() {
		length, sizes = m.Length.Text(), m.Length.Text()+", "+size
	}
	// Sizes that make refuses are left to it, so that it panics as before.
	if m.Length.Exists() && !m.Length.IsZero() {
		start += length + " <= " + size + " && "
	} else if !m.Capacity.Call().Is("len") && (!program.Has(m.Capacity.Type(), types.IsUnsigned) || !m.Capacity.IsPortable().IsYes()) {
		start += "0 <= " + size + " && "
	}
	text := fmt.Sprintf("if %s%s <= %d {\n%s = make(%s, %[3]d)[:%[6]s:%[2]s] // a constant size stays on the stack\n} else {\n%[4]s = make(%[5]s, %[7]s)\n}",
		start, size, limit, name, m.Arg(0).Text(), length, sizes)
	if m.Declares {
		text = fmt.Sprintf("var %s %s\n%s", name, m.Arg(0).Text(), text)
	}
	return cmp.Or(p.ReplaceMade(m, text), mayGrowFrame(n))
}

// capacityFor is the room for the largest size seen, rounded up to a power of two. It is 0 if the size of an element is not known.
func capacityFor(p *patch.Patch, slice program.Node) int64 {
	if size := p.Model.ElemSize(slice.Type()); size > 0 {
		return max(int64(1)<<bits.Len64(uint64(max(p.Claim.Largest, smallest)-1))/size, 1)
	}
	return 0
}

func mayGrowFrame(n program.Node) error {
	if err := n.Func().IsNotRecursive().Err(); err != nil {
		return fmt.Errorf("larger frames would overflow the stack sooner: %w", err)
	}
	return nil
}

// startOnStack gives a slice that grows by append, and that no other code sees, a constant capacity to begin with.
// Past that, append moves it to the heap as before.
func startOnStack(p *patch.Patch, statement program.Node) error {
	target := statement.Grown().Arg(0)
	v, limit := target.Variable(), capacityFor(p, target)
	d := v.Declaration()
	written, startsEmpty := v.StartsEmpty()
	if room, ok := d.Value.Call().Arg(2).Int(); ok && d.Value.Call().Is("make") {
		startsEmpty = d.Value.Call().Arg(1).IsZero() && room < limit
	}
	if !d.IsAlone || !v.IsPrivate() || !startsEmpty || limit == 0 || p.Claim.Largest == 0 || p.Claim.Largest > largestStart || !v.IsUnshared(v.Owner().Node).IsYes() {
		return nil
	}
	p.Propose("start %s with room on the stack", v.Name())
	p.Subject = v.Definition()
	p.Replace(d.Statement, fmt.Sprintf("%s := make(%s, 0, %d)", v.Name(), written.Text(), limit))
	return mayGrowFrame(statement)
}
