package probe

import (
	"fmt"
	"go/token"
	"go/types"
	"iter"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
)

// positions numbers a receiver, if there is one, and the operands after it.
func positions(receiver program.Node, rest program.Nodes) iter.Seq2[int, program.Node] {
	return func(yield func(int, program.Node) bool) {
		for i, n := range append(program.Nodes{receiver}, rest...) {
			if n.Exists() && !yield(count.Receiver+i, n) {
				return
			}
		}
	}
}

func (s *Set) operand(of *site, position int) (id int) {
	of.operands = append(of.operands, operand{position, s.take(1)})
	return s.used - 1
}

// isWatchable leaves out what may be an address in disguise, and what is no single value.
func isWatchable(t types.Type) bool {
	return !program.IsFunc(t) && !program.IsTuple(t) && !program.IsNamed(t, "testing.B", "testing.PB") &&
		!program.IsKind(t.Underlying(), types.Uintptr) && !program.IsKind(t.Underlying(), types.UnsafePointer) && !program.IsKind(t, types.Invalid)
}

// mayWrap reports whether an expression keeps its type and its value if it passes through a call. That reads it
// before the calls that follow within a region, which Go would otherwise have made first.
func mayWrap(n, region program.Node) bool {
	takesItsType := func(part program.Node) bool { return part.HasOp(token.SHL, token.SHR) && part.X().IsConstant() }
	isNamedTruth := program.Has(n.Type(), types.IsBoolean) && !program.IsKind(n.Type(), types.Bool)
	if n.IsConstant() || n.IsNil() || !isWatchable(n.Type()) || isNamedTruth || program.IsBasic(n.Type()) && n.All().Any(takesItsType) {
		return false
	}
	acts := func(part program.Node) bool {
		return part.Op() == token.ARROW || part.Call().Exists() && !part.Call().Is("len", "cap", "min", "max", "make", "new")
	}
	mayChange := func(later program.Node) bool {
		call := later.Call()
		isHarmless := call.Callee != nil && !call.Receiver().Exists() && (call.Has(library.Pure) || call.Is("math/big.NewInt")) &&
			call.Args().Every(func(arg program.Node) bool { return program.IsBasic(arg.Type()) }) && !call.Has(library.Prints)
		return later.Pos() >= n.End() && acts(later) && !isHarmless
	}
	return acts(n) || !region.All().Any(mayChange) || !n.Call().Exists() && n.IsSettled()
}

// call watches the operands and the result of a call or a conversion on a hot line.
func (f *frame) call(n program.Node) {
	call, region := n.Call(), n
	// What makes a copy costly is often the line that makes room for it.
	if !f.hotLines[n.Place()] && !call.Is("copy") || n.IsConstant() || call.IsDelayed() {
		return
	}
	if !call.Exists() || call.IsBuiltin() {
		if !n.IsCopy() && !call.Is("copy", "make") && (!call.Is("append") || !call.IsSpread()) {
			return
		}
		region = n.Statement()
	}
	added := &site{Site: count.Site{Place: n.Probe(count.Call), LastLine: n.LastLine()}, isPartial: call.IsDynamic() && call.Callee == nil}
	var watched []int
	operands := map[int]program.Node{}
	for position, operand := range positions(call.Receiver(), n.Children(edge.CallExpr_Args)) {
		// A method of an embedded field does not read the rest of the struct, which another goroutine may be writing.
		isPart := position == count.Receiver && call.Fun().IsPromoted() && program.IsStruct(operand.Type())
		if call.Is("make") && position == 0 || operand.IsConstant() || operand.IsNil() {
			continue
		} else if isPart || !mayWrap(operand, region) {
			added.isPartial = true
			continue
		}
		watched, operands[position] = append(watched, position), operand
	}
	if len(watched) == 0 {
		return
	}
	added.id, f.sites = f.take(2), append(f.sites, added)
	state := f.declare("Call", added.id)
	if region == n && isWatchable(n.Type()) && !n.IsIn(edge.ExprStmt_X) {
		f.wrap(n, fmt.Sprintf("Out(&%s, %d, ", state, added.id))
	}
	for i, position := range watched {
		operand, id := operands[position], f.operand(added, position)
		if i == len(watched)-1 {
			f.wrap(operand, fmt.Sprintf("Last(&%s, %d, ", state, added.id))
		}
		watcher, address := "In", ""
		if position == count.Receiver && operand.IsAddressed() {
			address = "&"
		} else if position != count.Receiver && program.IsPointer(operand.Type()) && program.IsNamed(operand.Type(), "math/big.Int") && isArithmetic(call) {
			watcher = "Big"
		}
		f.wrap(operand, fmt.Sprintf("%s(&%s, %d, %s", watcher, state, id, address))
		if position == 0 && call.Has(library.Searches|library.Sorts) && program.IsSlice(operand.Type()) {
			f.wrap(operand, fmt.Sprintf("Sorted(%d, ", added.id))
		}
	}
}

// isArithmetic reports whether a call is one that reads its big numbers at once, so that a probe may too.
func isArithmetic(call program.Call) bool { return library.Matches(call.Name, "math/big.(*Int).*") }
