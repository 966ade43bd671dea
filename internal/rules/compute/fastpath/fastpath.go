// Package fastpath finds general code that nearly always gets a simple case.
package fastpath

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/compute"
)

// Rule is the kind fast-path.
var Rule = engine.Rule{Kind: finding.FastPath, Above: compute.First(eachCall, oneByOne, atTheEnd), Join: compute.IfWorthIt}

// nearlyAll is the share of the values that have to be simple.
const nearlyAll = 0.9

func eachCall(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	for _, n := range compute.Watched(pass, line) {
		for _, check := range []func(*engine.Pass, program.Node, *count.Site) (engine.Claim, bool){plainPattern, identity, ascii, bigPower, smallBig, smallPower, smallDomain} {
			if claim, ok = check(pass, n, pass.Counts.Of(n)); ok {
				claim.At, claim.Through, claim.Removes = cmp.Or(claim.At, n), compute.Through(n), engine.Everything
				return claim, true
			}
		}
	}
	return claim, false
}

// onTheseInputs makes a claim that only the values seen speak for.
func onTheseInputs(pass *engine.Pass, subject, cause, advice string) (engine.Claim, bool) {
	assumes := compute.LikeTheseInputs
	if pass.PerUnit && pass.Connections == 0 {
		assumes = "real inputs are like the benchmark's"
	}
	return engine.Claim{Subject: subject, Cause: cause, Advice: advice, Assumes: []string{assumes}}, true
}

func in(n program.Node) string {
	return fmt.Sprint(" in ", n.Func().Name(), " ", n.File().Name, ":", n.Func().FirstLine())
}

func isASCII(v count.Value) bool {
	return v.Measure == count.Text && v.Examined > 0 && float64(v.ASCII) >= nearlyAll*float64(v.Examined) && v.Size.Max > 0
}

func isASCIIRune(v count.Value, operand program.Node) bool {
	return v.Measure == count.Number && v.Size.Min >= 0 && v.Size.Max >= ' ' && float64(v.ASCII) >= nearlyAll*float64(v.Size.N) && operand.TypeName() == "rune"
}

func isRunes(t types.Type) bool {
	return program.IsSlice(t) && program.IsKind(program.Elem(t), types.Int32)
}

// ascii finds work on runes where the text has only ASCII.
func ascii(pass *engine.Pass, n program.Node, site *count.Site) (claim engine.Claim, ok bool) {
	call, subject := n.Call(), "runes"+in(n)
	// A call of fewer nanoseconds has such a test already, in line.
	const inlined = 1.5
	const advice = "Test for bytes below utf8.RuneSelf first and handle those directly, with comparisons or a table. Keep this code for the rest."
	for _, v := range site.Operands {
		isRune := isASCIIRune(v, compute.Operand(n, v.Position))
		share := units.Percent(float64(v.ASCII) / float64(max(v.Examined, 1)))
		switch {
		case isASCII(v) && n.IsCopy() && isRunes(n.Type()) && !n.Parent().Call().Is("len") && !n.IsIn(edge.RangeStmt_X):
			return onTheseInputs(pass, subject, fmt.Sprintf("%s decodes text into runes, but %s of the texts were all ASCII, where each byte is a rune already.", n, share),
				"Look for a byte of utf8.RuneSelf or more first. If there is none, work on the bytes.")
		case isASCII(v) && call.Has(library.Decodes):
			return onTheseInputs(pass, subject, fmt.Sprintf("%s works rune by rune, but %s of the texts were all ASCII.", compute.Name(n), share), advice)
		case isRune && call.Has(library.Decodes) && compute.CostOf(pass, n).Nanoseconds >= inlined:
			return onTheseInputs(pass, subject, fmt.Sprintf("%s is ready for any rune, but got ASCII in %s of %s.", compute.Name(n), share, compute.Times(pass, site.Times, "call")), advice)
		}
	}
	// The way back belongs to the same change.
	from := n.Converted().Base().Declaration().Value
	if n.IsCopy() && from.IsCopy() && isRunes(from.Type()) && from.Func() == n.Func() {
		claim, ok = ascii(pass, from, pass.Counts.Of(from))
		claim.At, claim.IsMoved = from, true
	}
	return claim, ok
}

// identity finds a call that takes trouble to give back the text that it got.
func identity(pass *engine.Pass, n program.Node, site *count.Site) (claim engine.Claim, ok bool) {
	call := n.Call()
	i := slices.IndexFunc(site.Operands, func(v count.Value) bool {
		return v.Measure == count.Text && v.Size.Mean() >= 1 && v.Examined > 0 && float64(v.Returned) >= nearlyAll*float64(v.Examined)
	})
	// One that can only give a copy is there to make one.
	mayDiffer := library.Matches(call.Name, "regexp.(*Regexp).Replace*", "strings.(*Replacer).Replace") || call.Target().IsOwn() && call.Target().Reach(2).Any(func(fn program.Node) bool {
		return fn.HasLoop() || slices.ContainsFunc(fn.All().Calls(), func(inner program.Call) bool {
			return inner.Callee != nil && !inner.Has(library.Copies) && !inner.Is("strings.Clone")
		})
	})
	if i < 0 || !mayDiffer || call.Target().Contains(n) || compute.CostOf(pass, n).Allocs < 0.5 || n.LeavesNoTrace().IsNo() {
		return claim, false
	}
	v := site.Operands[i]
	claim, ok = onTheseInputs(pass, "unchanged by "+call.Name,
		fmt.Sprintf("In %s of %s, %s built a new text that was equal to the one that it got.", units.Percent(float64(v.Returned)/float64(v.Examined)), compute.Times(pass, site.Times, "call"), compute.Name(n)),
		"Scan for the first byte that needs a change, and if there is none return the text as it is.")
	if !program.IsString(n.Type()) {
		claim.Assumes = append(claim.Assumes, "callers do not need a copy of their own")
	}
	return claim, ok
}
