// Package alloc holds what the rules about allocation share. Each rule is in a folder below it.
package alloc

import (
	"cmp"
	"fmt"
	"go/types"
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

// StackBuffer is the room that the compiler keeps on the stack for a value whose size it does not know.
const StackBuffer = 32

// The compiler's limits for a variable, and for what new, make or &T{} makes.
const (
	LargestStackVariable = 128 << 10
	LargestStackObject   = 64 << 10
)

// LargestAdvisedBuffer keeps advice from making every call clear a huge array.
const LargestAdvisedBuffer = 4 << 10

// Making lists the operations that make an object, a slice or a map.
var Making = []attribute.Op{attribute.OpNew, attribute.OpMakeSlice, attribute.OpMakeMap}

// Object is what such an operation made.
type Object struct {
	program.Escape
	// Kind is the kind of finding that its cause is. It is HotSpot if the cause is not known.
	Kind  finding.Kind
	Chain program.Chain
	// Others are the escapes that may share its figures.
	Others []program.Escape
}

// Made says why what a cost makes is on the heap. Its kind is empty for a cost that makes nothing.
func Made(cost *attribute.Cost) (o Object) {
	if !slices.Contains(Making, cost.Op) {
		return o
	}
	escapes, known := cost.Objects()
	if len(escapes) == 0 {
		switch made := cost.Nodes().CallOf("make"); {
		case cost.Callee != "":
			o.Kind = finding.LibraryAlloc
		case cost.Op == attribute.OpNew:
			o.Kind = finding.Escape
		case known && len(made.Args()) > 1 && (cost.Op == attribute.OpMakeMap || !made.Args().Last().IsConstant()):
			o.Kind = finding.VariableSize
		default:
			o.Kind = finding.HotSpot
		}
		return o
	}
	o = Object{escapes[0], finding.Escape, escapes[0].Chain(), escapes[1:]}
	switch {
	case o.IsTooLarge():
		o.Kind, o.Chain.Depth = finding.TooLarge, len(o.At)
	case cost.Callee != "" && o.Chain.Depth > len(o.At)-cost.LibraryDepth() && o.Chain.End != program.EndUnknown:
		o.Kind = finding.LibraryAlloc // it escapes without ever leaving the library
	case o.Shape == program.ShapeBox:
		o.Kind = finding.Boxing
	case o.Shape == program.ShapeConversion:
		o.Kind = finding.Conversion
	case o.Shape == program.ShapeClosure || o.Shape == program.ShapeVariable && o.IsCaptured():
		o.Kind = finding.Closure
	}
	return o
}

// Claim adds what is said of any object to a cause and its advice.
func (o Object) Claim(pass *engine.Pass, cost *attribute.Cost, cause, advice string) engine.Claim {
	claim := engine.Claim{Cause: cause, Advice: advice, Chain: o.Chain, Evidence: Steps(cost, o.Chain), At: o.Expr}
	if size := o.Size(); pass.CountsTiny && 0 < size && size < cost.Largest() && cost.Largest() <= attribute.TinyBlock && len(o.Others) == 0 {
		claim.Cause += " The compiler has joined it with small values on the lines that follow, into one allocation."
	}
	var names []string
	for _, other := range o.Others {
		// What stands in the same place is another instance of generic code.
		if name := other.String(); name != o.String() && other.At.Innermost() != o.At.Innermost() && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names != nil {
		claim.Advice += fmt.Sprintf(" The figures may also include %s, on the same line.", units.List(names, "and"))
	}
	return claim
}

// Steps puts before a chain's own the inlined constructor that made the value, or the callers that its way leads out through.
func Steps(cost *attribute.Cost, chain program.Chain) (steps []program.Step) {
	frame := cost.Frame()
	if cost.Callee != "" {
		steps = append(steps, attribute.SiteOf(frame[0]).Step("made in %s, which is inlined here", symbol.Brief(frame[0].Function)))
	}
	for i := 1; cost.Callee == "" && i <= len(frame)-max(chain.Depth, 1); i++ {
		steps = append(steps, attribute.SiteOf(frame[i]).Step("%s is inlined here", symbol.Brief(frame[i-1].Function)))
	}
	return append(steps, chain.Steps...)
}

// WithoutReason says what is missing where the compiler's reason for an allocation is.
func WithoutReason(cost *attribute.Cost) string {
	if _, known := cost.Objects(); known {
		return "The compiler gives no reason for this line."
	} else if cost.Code().HasSource() {
		return "hone could not get the compiler's reasons for this file."
	}
	return "With the source, hone could give the compiler's reason."
}

// ExplainCopy adds why a string's copy is on the heap: it escapes, or it is too long for the stack.
func ExplainCopy(pass *engine.Pass, cost *attribute.Cost, claim *engine.Claim, copyName string, shape program.Shape) {
	switch escapes, known := cost.Escapes(shape); {
	case pass.Heap != nil && pass.HeapRate == 1 && cost.Allocs == 0:
		claim.Cause += " The copy stays on the stack, so the cost is only the copying."
	case len(escapes) > 0:
		claim.Chain = escapes[0].Chain()
		claim.Cause += fmt.Sprintf(" %s is on the heap because %s.", copyName, Because(claim.Chain))
		claim.Evidence = Steps(cost, claim.Chain)
	case known && cost.Largest() > StackBuffer:
		elements := "bytes"
		if cost.Routine() == "runtime.stringtoslicerune" {
			elements = "runes"
		}
		claim.Cause += fmt.Sprintf(" %s does not escape. It is on the heap for its size: it takes up to %s, and the stack keeps room for only %d %s.",
			copyName, units.Bytes(float64(cost.Largest())), StackBuffer, elements)
	}
}

// OrReuse ends advice with reuse as a second way, unless the code shows that a variable's contents are kept.
func OrReuse(variable program.Node, how string) string {
	var flow program.Flow
	switch v := variable.Variable(); {
	case program.IsNamed(variable.Type(), "strings.Builder"):
		return "." // its Reset drops the array
	case v.IsEmptyBuffer():
		flow = v.DeepFlow()
	case v.IsLocal():
		flow = v.Flow()
	case v.Exists():
		// A field or a package variable is stored by nature.
		flow = v.FlowIn(variable.Func()).Trusting(program.Stored | program.Lost)
	}
	if _, isKept := flow.PutAway(); isKept || variable.Variable().IsLocal() && variable.OutlivesItsPass() {
		return "."
	}
	return "; or keep it between uses, and " + how + "." + engine.WhenReusing
}

// Alternative is the advice on a library function that allocates.
func Alternative(cost *attribute.Cost) string {
	known, call := library.Alternative(cost.Callee), cost.Call()
	advice := strings.NewReplacer("{reuse}", engine.WhenReusing, "{brief}", "").Replace(known)
	if advice != known && call.Exists() && !call.Has(library.Resets) && call.IsOwn() {
		if use, isKept := call.DeepFlow().Trusting(program.Returned).PutAway(); isKept && use.Holder().Exists() {
			return fmt.Sprintf("The result is kept in %s, so it needs storage of its own. Only if that can change: %s", use.Holder(), advice)
		}
	}
	return cmp.Or(advice, fmt.Sprintf("Call %s less often, or look for a form of it that fills storage which you provide.", symbol.Brief(cost.Callee)))
}

// Filling returns the one loop that decides how often a node runs in a local variable's life, and its count. The loop must only add to the variable.
func Filling(v program.Variable, n program.Node) (loop program.Loop, count program.Count, ok bool) {
	if loops := v.LoopsAround(n); v.Is(types.LocalVar, types.ResultVar) && len(loops) == 1 &&
		!v.UsesIn(loops[0].Node).Any(func(use program.Node) bool { return use.IsWritten() && !use.Statement().Grown().Exists() }) {
		count, known := loops[0].Passes()
		return loops[0], count, known.IsYes() && !count.Over.Call().Exists() && (!count.High.Exists() || !count.High.Avoids(program.Writes).IsNo())
	}
	return loop, count, false
}
