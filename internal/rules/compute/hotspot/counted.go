package hotspot

import (
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/compute"
)

// withCounts adds how often the loop around a line ran, and what would do its work in larger steps.
func withCounts(pass *engine.Pass, site attribute.Site, claim engine.Claim) engine.Claim {
	loops := compute.LoopsAround(pass, attribute.Line{Site: site})
	if len(loops) == 0 || loops[0].IsBenchmark() || claim.IsArtefact {
		return claim
	}
	loop, seen := loops[0], pass.Counts.Of(loops[0].Node)
	claim.Evidence = append(claim.Evidence, loop.Step("this loop runs %s, with %s on average", compute.Times(pass, seen.Times, "time"), units.Count(seen.MeanPasses(), "pass")))
	const long = 32
	if advice := inBulk(loop); advice != "" && seen.MeanPasses() >= long {
		claim.Cause, claim.Advice, claim.Assumes = claim.Cause+" Each pass handles only one element.", advice, nil
	}
	return claim
}

// inBulk knows the loops whose one statement the library, or a wider word, does for many elements at once.
func inBulk(loop program.Loop) (advice string) {
	isElement := func(n program.Node) bool {
		return program.Is[*ast.IndexExpr](n) && !n.IsMapUse() && loop.Counter().Exists() &&
			(n.Y().Variable() == loop.Counter() || n.Y().Op() == token.ADD && (n.Y().X().Variable() == loop.Counter() || n.Y().Y().Variable() == loop.Counter()))
	}
	isByte := func(n program.Node) bool { return isElement(n) && program.IsKind(n.Type(), types.Byte) }
	statements := loop.Body().Statements().Where(func(n program.Node) bool { return !n.HasOp(token.INC) })
	target, value, test := statements.At(0).Targets().At(0), statements.At(0).Values().At(0), statements.At(0).Child(edge.IfStmt_Cond)
	switch only := statements.At(0); {
	case len(statements) != 1:
	case isByte(target) && (only.Op() == token.XOR_ASSIGN || only.Op() == token.ASSIGN && value.Op() == token.XOR):
		return "Work on eight bytes at a time, through binary.LittleEndian, or use subtle.XORBytes."
	case only.Op() == token.ASSIGN && len(only.Targets()) == 1 && isElement(target) && isElement(value) && !target.X().IsSame(value.X()) && types.Identical(target.Type(), value.Type()):
		return "Use copy, which moves many at once."
	case test.Op() == token.NEQ && isByte(test.X()) && isByte(test.Y()) && len(loop.Exits()) > 0:
		return "Compare eight bytes at a time, through binary.LittleEndian; or use == or bytes.Equal, if only equality matters."
	}
	return ""
}
