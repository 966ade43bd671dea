package fastpath

import (
	"fmt"
	"go/constant"
	"go/types"
	"slices"

	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/compute"
)

// bigPower finds small powers of one number, worked out with math/big.
func bigPower(pass *engine.Pass, n program.Node, site *count.Site) (claim engine.Claim, ok bool) {
	const baseBits, exponentBits = 8, 8
	base, exponent := site.Operand(0), site.Operand(1)
	if !n.Call().Is("math/big.(*Int).Exp") || !n.Call().Arg(2).IsNil() || base.Measure != count.Bits || exponent.Measure != count.Bits ||
		base.Size.Min != base.Size.Max || base.Size.Max > baseBits || exponent.Size.Max > exponentBits ||
		!n.Call().Arg(0).Variable().Is(types.PackageVar) && !n.Call().Arg(0).Call().Arg(0).IsConstant() {
		return claim, false
	}
	return onTheseInputs(pass, "powers of "+n.Call().Arg(0).String(),
		fmt.Sprintf("This raises %s to a power in %s, and the exponent was always below %d.", n.Call().Arg(0), compute.Times(pass, site.Times, "call"), 1<<exponent.Size.Max),
		"Work out those powers once, into a table whose entries nothing changes, and keep Exp for larger ones.")
}

// smallBig finds math/big in a function where every number would fit a machine word.
func smallBig(pass *engine.Pass, n program.Node, _ *count.Site) (claim engine.Claim, ok bool) {
	const word = 63
	if !library.Matches(n.Call().Name, "math/big.(*Int).*", "math/big.NewInt") {
		return claim, false
	}
	var widest, product int64
	for _, call := range n.Func().All().Calls() {
		var bits []int64
		for _, v := range pass.Counts.Of(call.Node).Operands {
			if v.Measure == count.Bits {
				bits = append(bits, v.Size.Max)
			}
		}
		switch reached, _ := pass.Counts.Reached(call.Node); {
		case reached == 0 || !library.Matches(call.Name, "math/big.(*Int).*", "-math/big.(*Int).SetInt64", "-math/big.(*Int).SetUint64") || len(call.Args()) == 0:
			continue
		case len(bits) == 0 || call.Is("math/big.(*Int).Lsh") || call.Is("math/big.(*Int).Exp") && len(bits) < 3:
			return claim, false
		case call.Is("math/big.(*Int).Mul"):
			product = max(product, bits[0]+bits[len(bits)-1])
		case call.Is("math/big.(*Int).Exp"):
			product = max(product, 2*bits[2])
		}
		// What divides a product may be as wide as that.
		if operand := slices.Max(bits); operand > product {
			widest = max(widest, operand)
		}
		widest = max(widest, slices.Min(bits))
	}
	switch {
	case widest == 0 || widest > word+1 || product > 2*(word+1):
		return claim, false
	case max(widest, product) > word:
		return onTheseInputs(pass, "big numbers"+in(n), fmt.Sprintf("This function computes with math/big, but its numbers fitted 64 bits, and their products %d.", max(widest, product)),
			"Where the operands fit a uint64, use bits.Mul64 and bits.Div64, and keep math/big for the rest.")
	}
	return onTheseInputs(pass, "big numbers"+in(n), fmt.Sprintf("This function computes with math/big, but its numbers never needed more than %d bits.", max(widest, product)),
		"Use int64 where the operands are small enough not to overflow, and keep math/big for the rest.")
}

// wholeRange returns the range of an operand that was always a whole number.
func wholeRange(call program.Call, site *count.Site, position int) (low, high int64, ok bool) {
	if arg := call.Arg(position); arg.IsConstant() {
		value, isExact := constant.Int64Val(constant.ToInt(arg.Constant()))
		return value, value, isExact
	}
	v := site.Operand(position)
	return v.Size.Min, v.Size.Max, v.Measure == count.Number && v.Fractions == 0
}

// smallPower finds general floating-point routines that get small whole numbers.
func smallPower(pass *engine.Pass, n program.Node, site *count.Site) (claim engine.Claim, ok bool) {
	const fewFactors, shortTable, exact = 8, 64, 1 << 53
	call := n.Call()
	if call.Is("math.Min", "math.Max") {
		return engine.Claim{
			Subject: "extremes" + in(n), Cause: "math.Min and math.Max are calls that look for NaN, infinities and signed zeros before they compare.",
			Advice: "Compare with < and >, or use the built-in min and max.", Assumes: []string{"no operand is NaN"},
		}, true
	} else if !call.Is("math.Pow", "math.Mod") {
		return claim, false
	}
	least, most, isWhole := wholeRange(call, site, 0)
	low, high, ok := wholeRange(call, site, 1)
	switch {
	case !ok:
	case call.Is("math.Mod") && isWhole && max(most, -least, high, -low) < exact:
		return onTheseInputs(pass, "", "math.Mod is ready for any fraction, but it got only whole numbers.", "Use integers and the operator %.")
	case call.Is("math.Mod"):
	case call.Arg(1).IsConstant() && low >= 2 && high <= fewFactors:
		return engine.Claim{Subject: "powers" + in(n), Cause: fmt.Sprintf("math.Pow is ready for any exponent, but this one is always %d.", low), Advice: "Multiply instead. The last digit may round differently."}, true
	case isWhole && least == most && high-low <= shortTable:
		return onTheseInputs(pass, "", fmt.Sprintf("math.Pow only ever raised %d to whole powers from %d to %d.", least, low, high), "Look them up in a table, as math.Pow10 does, or keep a running product.")
	case low >= 0 && high <= fewFactors:
		return onTheseInputs(pass, "", fmt.Sprintf("math.Pow is ready for any exponent, but it got only whole ones from %d to %d.", low, high), "Multiply in a short loop, or keep a running product.")
	}
	return claim, false
}
