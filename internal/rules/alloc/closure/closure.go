// Package closure explains closures, method values and captured variables that escape.
package closure

import (
	"fmt"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/rules/alloc"
)

// Rule is the kind closure.
var Rule = engine.Rule{Kind: finding.Closure, Needs: alloc.Making, Run: run}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	o := alloc.Made(cost)
	if o.Kind != finding.Closure {
		return claim, false
	}
	because, holds := alloc.Because(o.Chain), "the variables that it captures"
	if captured := (program.Func{Node: o.Expr}).Captures(); len(captured) > 0 {
		holds = units.List(captured, "and")
	}
	cause := fmt.Sprintf("A closure is allocated to hold %s, because %s.", holds, because)
	advice := "Pass what it needs as arguments to a function that captures nothing, or make the closure once, if it captures the same variables each time."
	if o.Shape == program.ShapeVariable {
		cause = fmt.Sprintf("The variable %s moves to the heap because a closure shares it. The closure escapes because %s.", o, because)
		advice = fmt.Sprintf("Keep %s in a struct that already exists, or pass it to the function as an argument if the closure only reads it.", o)
	} else if o.Expr.IsMethod() {
		cause = fmt.Sprintf("The method value %s is a closure over its receiver. It is allocated because %s.", o.Expr, because)
		advice = "Take the method value once and keep it, or pass the receiver itself."
	}
	if o.Chain.End == program.EndGoroutine || o.Chain.End == program.EndIterator || o.Chain.End == program.EndDeferred {
		advice = alloc.Remedy(o.Chain)
	}
	return o.Claim(pass, cost, cause, advice), true
}
