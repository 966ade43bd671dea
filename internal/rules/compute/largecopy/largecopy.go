// Package largecopy finds large values that are copied where a pointer would do.
package largecopy

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
)

// Rule is the kind large-copy.
var Rule = engine.Rule{Kind: finding.LargeCopy, Needs: []attribute.Op{attribute.OpCompute}, Run: run, Join: join}

// mostly is the least part of a line's time that must be in instructions which could be the copy.
const mostly = 0.7

func mayBeCopying(p attribute.Part) bool {
	return p.Callee == "" && (p.Routine == "" || attribute.HasAnyPrefix(p.Routine, "runtime.duffcopy", "runtime.memmove", "runtime.typedmemmove", "runtime.wbMove", "runtime.asyncPreempt"))
}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	// A profile has thousands of small costs, and asking about each would load all of their packages.
	const leastShare = 0.002
	if cost.File == "" || cost.CPU < leastShare*pass.Total.CPU || cost.Where(mayBeCopying).CPU < mostly*cost.CPU || cost.Nodes().Any(costsMore) {
		return claim, false
	}
	copies := append(pass.Model.Copies(cost.Frame()[cost.LibraryDepth():]), throughInterface(pass, cost)...)
	for _, c := range copies {
		switch needless := c.IsNeedless(); {
		case needless.IsNo() || !ok && c.Size < copies[0].Size:
		case !ok:
			claim, ok = about(c), true
			claim.Assume(needless, fmt.Sprintf("nothing changes %s through a pointer, or keeps one", c.To))
		case c.Role == program.Argument && needless.IsYes():
			claim.Evidence = append(claim.Evidence, c.To.Step("%s, of %s, is copied too, and only read", c.To, units.Bytes(float64(c.Size))))
		}
	}
	return claim, ok
}

// costsMore reports whether a node moves memory or divides. That may cost far more than the copy, and the profile cannot tell them apart.
func costsMore(n program.Node) bool {
	return n.Call().Is("copy") || n.Call().Is("append") && n.Call().IsSpread() || n.HasOp(token.QUO, token.REM) && !n.Y().IsConstant()
}

// throughInterface is for the function that the compiler puts between an interface and a value receiver. That does
// nothing but copy, and the profile leaves it out, so its time reads as the calling line's own.
func throughInterface(pass *engine.Pass, cost *attribute.Cost) (copies []program.Copy) {
	const large = 128
	for _, call := range cost.Nodes().Calls() {
		if !call.IsDynamic() {
			continue
		}
		methods := call.Implementations()
		if ran := slices.DeleteFunc(slices.Clone(methods), func(method program.Func) bool {
			return !slices.ContainsFunc(pass.Costs, func(c *attribute.Cost) bool { return c.Callers[cost.Site] != nil && c.Code().FuncOn(c.Line) == method })
		}); len(ran) > 0 {
			methods = ran
		}
		var found []program.Copy
		for _, method := range methods {
			if c, isValue := method.ValueReceiver(); isValue && c.Size >= large {
				c.From = call.Receiver()
				found = append(found, c)
			}
		}
		if len(found) == len(methods) {
			copies = append(copies, found...)
		}
	}
	return copies
}

func about(c program.Copy) (claim engine.Claim) {
	size, name := units.Bytes(float64(c.Size)), c.Typed.TypeName()
	claim.At, claim.Subject = c.From, engine.About("copies into", c.To)
	unchanged := fmt.Sprintf("nothing changes the original while %s is in use", c.To)
	switch fn := c.To.Func(); c.Role {
	case program.RangeVariable:
		claim.Cause = fmt.Sprintf("Each pass copies a whole %s, of %s, into %s.", name, size, c.To)
		claim.Advice, claim.Assumes = fmt.Sprintf("Range over the indexes, and take a pointer: %s := &%s[i].", c.To, c.From.Operand()), []string{unchanged}
	case program.RangedArray:
		claim.Cause = fmt.Sprintf("The loop copies all of the array %s, %s, before its first pass.", c.From, size)
		claim.Advice, claim.Assumes = fmt.Sprintf("Range over %s[:] instead.", c.From.Operand()), []string{"no pass needs an element as it was before the loop"}
	case program.Element:
		claim.Cause = fmt.Sprintf("This copies a whole %s, of %s, into %s.", name, size, c.To)
		claim.Advice, claim.Assumes = fmt.Sprintf("Take a pointer: %s := &%s.", c.To, c.From), []string{unchanged}
	case program.Argument:
		claim.Cause = fmt.Sprintf("%s takes %s by value, so each call copies a whole %s, of %s.", fn.Name(), c.To, name, size)
		claim.Advice, claim.Assumes = fmt.Sprintf("Make %s a *%s.", c.To, name), []string{unchanged}
		claim.Evidence = []program.Step{c.To.Step("%s is declared here, and only read", c.To)}
	case program.Receiver:
		fn = c.Typed.Func()
		claim.Subject, claim.Cause = "receivers of "+name, fmt.Sprintf("%s has a value receiver, so each call copies a whole %s, of %s.", fn.Name(), name, size)
		claim.Advice = fmt.Sprintf("Give it a pointer receiver, *%s. An interface that needs the method must then hold a pointer.", name)
		claim.Evidence, claim.Assumes = []program.Step{c.Typed.Step("%s only reads its receiver", fn.Name())}, []string{"nothing changes the original during the call"}
	case program.MapValue:
		claim.Subject = engine.About("values of", c.From)
		claim.Cause = fmt.Sprintf("%s holds each %s by value, so reading or storing one copies all of its %s.", c.From, name, size)
		claim.Advice = fmt.Sprintf("Store a *%s, or an index into a slice of them, and work on the value where it is.", name)
		claim.Assumes = []string{"no code relies on having a copy of its own, or the zero value for a missing key"}
	}
	if back := c.StoredBack(); back.Exists() {
		claim.Evidence, claim.Assumes = []program.Step{back.Step("it is copied back here, which a pointer makes needless")}, []string{"nothing reads the original in between"}
	}
	return claim
}

func join(pass *engine.Pass, story engine.Story) (engine.Claim, bool) {
	const leastShare = 0.02
	claim := story[0].Claim
	for _, c := range story[1:] {
		for _, step := range c.Claim.Evidence {
			if !slices.Contains(claim.Evidence, step) {
				claim.Evidence = append(slices.Clip(claim.Evidence), step)
			}
		}
	}
	return claim, pass.Share(story) >= leastShare
}
