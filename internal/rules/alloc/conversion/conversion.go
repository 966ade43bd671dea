// Package conversion explains copies between strings and slices.
package conversion

import (
	"strings"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/library"
	"github.com/hone/hone/internal/rules/alloc"
)

// Rule is the kind conversion.
var Rule = engine.Rule{Kind: finding.Conversion, Needs: append([]attribute.Op{attribute.OpConvert}, alloc.Making...), Run: run}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	if cost.Op != attribute.OpConvert && alloc.Made(cost).Kind != finding.Conversion {
		return claim, false
	}
	routine := cost.Routine()
	operation, _ := attribute.AllocatorOp(routine)
	toString, ofRunes := strings.HasSuffix(routine, "string"), strings.Contains(routine, "rune")
	copied := cost.Nodes().First(func(n program.Node) bool {
		return n.IsCopy() && (program.IsString(n.Type()) == toString || operation != attribute.OpConvert)
	})
	what := "A conversion between string and " + map[bool]string{true: "[]rune", false: "[]byte"}[ofRunes]
	if copied.Exists() {
		what, claim.At, toString = copied.String(), copied, program.IsString(copied.Type())
	}
	claim.Cause = what + " copies the bytes."
	switch {
	case copied.Exists() && !toString && copied.Flow().Avoids(program.Changed).IsNo():
		claim.Cause += " The code then changes the copy, so it needs one."
		claim.Advice = "Copy less often" + alloc.OrReuse(copied.Assignee(), "fill it again from [:0]")
	case ofRunes:
		claim.Cause, claim.Advice = what+" converts every character into a new copy.", "Range over the string, or use package utf8, to work on it in place."
		if toString {
			claim.Advice = "If the runes came from a string, keep their offsets in it, and slice that instead."
		}
	case routine == "runtime.intstring":
		claim.Cause = "Converting one character to a string makes a new string."
		claim.Advice = "Use WriteRune, WriteByte or utf8.AppendRune to add the character to a buffer."
	case copied.Converted().IsConstant() && !copied.Flow().Avoids(program.Changed|program.Appended).IsNo():
		claim.Advice, claim.Assumes = "The string is constant: convert it once, into a package-level variable.", []string{"nothing changes the bytes"}
	case copied.Parent().Call().Has(library.Writes) && len(copied.Parent().Call().Args()) == 1:
		claim.Advice = "Use io.WriteString or the writer's WriteString method, which most writers do without a copy."
	case toString:
		claim.Advice = "Keep working on the []byte: package bytes mirrors strings, and m[string(b)] and string(b) == s make no copy."
	default:
		claim.Advice = "Keep working on the string, or append it to a buffer that is reused." + engine.WhenReusing
		if _, isKept := copied.Flow().Trusting(program.Returned).PutAway(); isKept {
			claim.Advice = "The bytes are kept, so they need storage of their own. Keep the string itself, if nothing changes them."
		}
	}
	if alloc.ExplainCopy(pass, cost, &claim, "The copy", program.ShapeConversion); routine == "runtime.slicebytetostring" && !claim.Chain.End.IsAssumed() {
		claim.Advice = "A string that is kept needs bytes of its own. If the same ones repeat, look them up in a map of those already made. If many come from one input, convert that once and slice it."
	}
	return claim, true
}
