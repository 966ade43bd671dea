package repeatedwork

import (
	"fmt"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/compute"
)

// overlap finds recursion whose branches meet the same arguments.
func overlap(pass *engine.Pass, line attribute.Line) (claim engine.Claim, ok bool) {
	fn := pass.Model.File(line.File).FuncOn(line.Line)
	site := pass.Counts.Of(fn.Node)
	if site.Inputs.Each() < often || pass.Counts.MixesOperations || pass.ShareBeneath(attribute.ScopeOf(fn.Node)) < compute.Worth {
		return claim, false
	}
	own := fn.Body().All().Where(func(n program.Node) bool {
		return n.Call().Target() == fn || n.Call().Exists() && fn.Assignee().Variable().Exists() && n.Call().Fun().Variable() == fn.Assignee().Variable()
	})
	fromOutside := site.Times
	for _, n := range own {
		fromOutside -= pass.Counts.Of(n).Times
	}
	// A repeat may come from another call from outside.
	if len(own) == 0 || site.Inputs.Each() < often*max(pass.Counts.PerOperation(fromOutside), 1) || site.Contradicted > 0 || site.Confirmed == 0 {
		return claim, false
	}
	if own[0].Call().Callee != nil && !isReusable(pass, own[0], nil, &claim) || own[0].Call().Callee == nil && fn.Body().Avoids(program.Writes).IsNo() {
		return claim, false
	}
	claim.Subject, claim.At, claim.IsMoved, claim.Region, claim.Removes = "overlap in "+line.Function, own[0], true, fn.Node, engine.Everything
	claim.Cause = fmt.Sprintf("The branches of this recursion meet the same arguments: %s of its %s repeat an earlier one.", units.Percent(site.Inputs.Share()), compute.Times(pass, site.Times, "call"))
	claim.Remedy, claim.Advice = finding.Cache, "Keep each result in a map or a table by its arguments, or fill such a table from the smallest case up."
	return claim, true
}
