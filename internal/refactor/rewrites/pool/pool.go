// Package pool takes a scratch slice or bytes.Buffer from a sync.Pool, if no reference to it is left when the call returns.
package pool

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"math/bits"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/refactor/patch"
)

// Rule is the rewrite pool.
var Rule = patch.Rule{
	Name: "pool", Apply: apply,
	Kinds: []finding.Kind{finding.Scratch, finding.Escape, finding.VariableSize, finding.TooLarge, finding.SliceGrowth, finding.LibraryAlloc, finding.Formatting, finding.Boxing, finding.Conversion, finding.HotSpot},
}

const (
	// smallestPooled is about where a pool begins to beat the allocator.
	smallestPooled = 256
	// largestOnStack is the compiler's limit for a make of constant size.
	largestOnStack = 64 << 10
)

// apply looks at any line that names a buffer, since that allocates where it grows.
func apply(p *patch.Patch, n program.Node) error {
	if m, ok := patch.MadeBy(n); ok && !n.Func().All().CallOf("sync.(*Pool).Get").Exists() {
		return slice(p, m)
	} else if v := n.Variable(); program.Is[*ast.Ident](n) && v.IsEmptyBuffer() && v.Declaration().IsAlone {
		return buffer(p, v)
	}
	return nil
}

func names(p *patch.Patch, v program.Variable) (pool, get, put string) {
	pool = p.Global(v.Name() + "Pool")
	stem := patch.Capitalized(strings.Replace(pool, "Pool", "", 1))
	return pool, p.GlobalNamed("get" + stem), p.GlobalNamed("put" + stem)
}

// keptAtMost keeps one huge call from holding on to its memory for as long as the pool is busy.
func keptAtMost(p *patch.Patch) int64 {
	const headroom, largestInt32 = 4, 1 << 30
	return min(max(largestOnStack, int64(headroom)<<bits.Len64(uint64(max(p.Claim.Largest, 1)-1))), largestInt32)
}

// mayPool checks that a deferred Put is the last that happens to the storage.
func mayPool(v program.Variable, statement program.Node, stays program.Answer) error {
	switch {
	case len(statement.Loops()) > 0 || statement.Func().HasGoto():
		return errors.New("it is made in a loop, where deferred calls would pile up")
	case v.Is(types.ResultVar) || v.Owner() != statement.Func():
		return errors.New("it outlives the call")
	case !stays.IsYes():
		return fmt.Errorf("it may outlive the call: %w", stays.Err())
	}
	return nil
}

func slice(p *patch.Patch, m patch.Made) error {
	v, size := m.Variable, p.Model.ElemSize(m.Type())
	if n, isConstant := m.Capacity.Int(); p.Claim.Largest < smallestPooled || size == 0 || m.IsFallback() || isConstant && !p.Claim.Escapes && n <= largestOnStack/size {
		return nil
	}
	p.Propose("take %s from a sync.Pool", v.Name())
	clearing, element := "clear(items)", m.Arg(0).Child(edge.ArrayType_Elt)
	if !p.Since("go1.21") {
		clearing = "var zero " + element.Text() + "\nfor i := range items {\nitems[i] = zero\n}"
	}
	switch err := mayPool(v, m.Statement, v.Flow().Stays()); {
	case !m.Arg(0).MeansTheSameAt(p.PackageLevel()) || !p.Since("go1.21") && !element.Exists():
		return errors.New("its type has no name outside the function")
	case m.Length.Exists() && !m.Length.IsZero() || !program.IsKind(m.Capacity.Type(), types.Int) || !m.Capacity.IsConstant() && !m.Capacity.IsPortable().IsYes():
		return errors.New("its length and capacity are not one int")
	case err != nil:
		return err
	}
	// A size out of range must panic with the same words.
	length, made := "", "make("+m.Arg(0).Text()+", n)"
	if m.Length.Exists() {
		length, made = "0", "make("+m.Arg(0).Text()+", 0, n)[:n]"
	}
	pool, get, put := names(p, v)
	p.Declare(`var %[1]s %[2]s.Pool

// %[3]s returns n zero values, as make does. They were cleared when they were put back.
func %[3]s(n int) *%[5]s {
	if kept, ok := %[1]s.Get().(*%[5]s); ok && 0 <= n && n <= cap(*kept) {
		*kept = (*kept)[:n]
		return kept
	}
	made := %[8]s
	return &made
}

func %[4]s(used *%[5]s) {
	if items := *used; cap(items) <= %[7]d {
		%[6]s
		%[1]s.Put(used)
	}
}`, pool, p.Import("sync"), get, put, m.Arg(0).Text(), clearing, keptAtMost(p)/size, made)
	pooled, assign := p.Local("pooled"+patch.Capitalized(v.Name())), "="
	if m.Declares {
		assign = ":="
	}
	return p.ReplaceMade(m, fmt.Sprintf("%s := %s(%s)\ndefer %s(%[1]s)\n%[5]s %[6]s (*%[1]s)[:%[7]s:len(*%[1]s)]", pooled, get, m.Capacity.Text(), put, v.Name(), assign, cmp.Or(length, "len(*"+pooled+")")))
}

func buffer(p *patch.Patch, v program.Variable) error {
	p.Propose("take %s from a sync.Pool", v.Name())
	p.Subject = v.Definition()
	statement, flow := v.Declaration().Statement, v.DeepFlow()
	if err := cmp.Or(mayPool(v, statement, flow.Stays()), v.Definition().IsPortable().Err()); err != nil {
		return err
	}
	// A new buffer's bytes are nil, and the room past their length is zero. A used one has more room, with the last call's data in it.
	if err := flow.Avoids(program.Compared | program.Tested | program.Measured | program.Appended).Err(); err != nil {
		return fmt.Errorf("code could tell a used buffer from a new one: %w", err)
	}
	for _, use := range v.Uses() {
		if use.IsWritten() || !program.IsPointer(v.Type()) && !use.IsAddressed() {
			return fmt.Errorf("line %d copies or replaces it", use.FirstLine())
		} else if use.Address().Op() == token.AND && !program.IsPointer(v.Type()) {
			p.Replace(use.Address(), v.Name())
		}
	}
	pool, get, put := names(p, v)
	p.Declare(`var %[1]s %[2]s.Pool

func %[3]s() *%[5]s.Buffer {
	if kept, ok := %[1]s.Get().(*%[5]s.Buffer); ok {
		return kept
	}
	return new(%[5]s.Buffer)
}

func %[4]s(used *%[5]s.Buffer) {
	if used.Cap() <= %[6]d {
		used.Reset()
		%[1]s.Put(used)
	}
}`, pool, p.Import("sync"), get, put, p.Import("bytes"), keptAtMost(p))
	p.Replace(statement, fmt.Sprintf("%s := %s()\ndefer %s(%[1]s)", v.Name(), get, put))
	return nil
}
