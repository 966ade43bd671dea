// Package engine offers the costs of a ledger to the rules, and makes findings of their claims.
package engine

import (
	"fmt"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
)

// Rule is one kind of finding.
type Rule struct {
	Kind finding.Kind
	// Needs are the operations whose costs the rule is offered.
	Needs []attribute.Op
	// Run looks at one cost, and may claim it. A cost goes to the first rule that does.
	Run func(*Pass, *attribute.Cost) (Claim, bool)
	// Above, if set, is offered each line with much beneath it, before any cost goes to a Run. Its claim takes what runs beneath the line.
	// Join then gets an empty cost on that line, followed by the parts.
	Above func(*Pass, attribute.Line) (Claim, bool)
	// Join, if set, speaks for all the claims on one subject. If it declines, their costs go on to later rules,
	// each by itself. Without it, the claim on the costliest speaks for the rest.
	Join func(*Pass, Story) (Claim, bool)
	// Revise, if set, may take over the claim that any rule has made for a story.
	Revise func(*Pass, Story, Claim) (Claim, bool)
}

// Claim is what a rule says of a cost.
type Claim struct {
	// Subject is what the cost is about. A rule's claims on one subject join into one finding.
	Subject string
	// Kind is set only where it is not the rule's own.
	Kind          finding.Kind
	Cause, Advice string
	// Assumes lists what the advice takes on trust, each to follow "This assumes that".
	Assumes  []string
	Evidence []program.Step
	// At gives the finding its column. With IsMoved, it gives the file and the line too.
	At      program.Node
	IsMoved bool
	// IsArtefact is set for a cost that only the toolchain's way of running a benchmark causes. No rewrite starts from it.
	IsArtefact bool
	// Remedy tells a rewrite which advice was given.
	Remedy finding.Remedy
	// Chain is the way to the heap of what the cost allocates.
	Chain program.Chain

	// These say what a claim from Above takes: the lines of Region, or else its own; of their calls, those that Through picks, or
	// else all; and of the costs beneath, those that its advice Removes, or else only computation.
	Region  program.Node
	Through func(callee string) bool
	Removes func(*attribute.Cost) bool

	// These are figures that only some kinds have.
	WaitNS, RetainedBytes, RetainedError, Goroutines, Growth float64
	// Holder is the path of references that keeps RetainedBytes alive.
	Holder string
}

// About names the subject of something that happens to a variable or field, and is "" if the expression is none.
func About(what string, variable program.Node) string {
	if id := variable.Base().Variable().ID(); id != "" {
		return what + " " + id
	}
	return ""
}

// Assume adds the witness of an answer that is not Yes to what the claim assumes.
func (c *Claim) Assume(answer program.Answer, that string) {
	if !answer.IsYes() {
		c.Assumes = append(c.Assumes, that)
		if answer.Witness.File != "" {
			c.Evidence = append(c.Evidence, answer.Witness)
		}
	}
}

// Pass is what a rule may know besides its cost: the other costs, the totals and the model.
type Pass struct {
	*attribute.Ledger
	byOp map[attribute.Op][]*attribute.Cost
}

func (p *Pass) sortByOp() {
	p.byOp = map[attribute.Op][]*attribute.Cost{}
	for _, cost := range p.Costs {
		p.byOp[cost.Op] = append(p.byOp[cost.Op], cost)
	}
}

// Of returns all costs of one operation, claimed or not.
func (p *Pass) Of(op attribute.Op) []*attribute.Cost { return p.byOp[op] }

// Share is a story's part of the CPU time, with collection.
func (p *Pass) Share(s Story) float64 {
	sum := p.Sum(s)
	return (sum.CPU + sum.GC) / max(p.Total.CPU, 1e-9)
}

// Sum adds up the costs of a story.
func (p *Pass) Sum(s Story) *attribute.Cost {
	sum := p.NewCost(attribute.Key{})
	for _, c := range s {
		sum.Absorb(c.Cost)
	}
	return sum
}

// Claimed is a cost with the claim on it.
type Claimed struct {
	*attribute.Cost
	Claim Claim
}

// Story is the claims on one subject, the costliest first.
type Story []Claimed

// Only returns the costs of one operation.
func (s Story) Only(op attribute.Op) Story {
	return slices.DeleteFunc(slices.Clone(s), func(c Claimed) bool { return c.Op != op })
}

// Names lists what nameOf finds in the costs, each once, and no more than a reader can take in.
func (s Story) Names(nameOf func(Claimed) []string) (list string, count int) {
	const most = 4
	var names []string
	for _, c := range s {
		for _, name := range nameOf(c) {
			if name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if count = len(names); count > most {
		names = append(names[:most-1], fmt.Sprint(count-most+1, " more"))
	}
	return units.List(names, "and"), count
}

// Agree picks the wording that fits a count.
func Agree(count int, one, several string) string {
	if count > 1 {
		return several
	}
	return one
}

// WhenReusing goes with advice to reuse storage, wherever hone has not shown that to be safe.
const WhenReusing = " Reuse is safe only if nothing keeps the earlier contents, and no two uses overlap."
