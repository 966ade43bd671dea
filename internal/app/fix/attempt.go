package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hone/hone/internal/app/experiment"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/refactor"
	"github.com/hone/hone/internal/refactor/edit"
)

// A fix is measured on the few benchmarks in which its line costs most, and the whole set on all that it may affect.
const mostCompared, mostConfirmed = 2, 12

// attempt is a Fix, and the code around it.
type attempt struct {
	Fix
	before, after map[string]string
	// targets are those in which the line has a cost.
	targets []*target
	// share is what the line cost at the time. gainless is set if the fix did no harm, and no good.
	share    float64
	gainless bool
}

// tryAll tries each proposal for a line, until there is none left.
func (j *job) tryAll(ctx context.Context, c *candidate) error {
	for {
		claim, file := c.claim, c.claim.Path
		// A line that a fix has changed waits for the next profile.
		if claim.Line = edit.Follow(j.content(j.latest.edited, file), j.workspace.Current(file), claim.Line); claim.Line == 0 {
			return nil
		}
		proposal, found := j.nextProposal(c, claim)
		if !found {
			return nil
		}
		a := &attempt{before: j.workspace.Edited(), share: c.share, Fix: Fix{
			Kind: c.claim.Kind, File: c.File, Function: c.Function, Rule: proposal.Rule, Summary: proposal.Summary, Verdict: Rejected, Reason: proposal.Refusal, Rows: noRows(),
		}}
		if a.Line = j.originalLine(a.before, file, claim.Line); file != c.Path {
			a.File = relative(strings.TrimSuffix(c.Path, c.File), file)
		}
		if proposal.Refusal == "" {
			err := j.prove(ctx, a, c, proposal)
			if errors.Is(err, context.DeadlineExceeded) {
				a.Reason, j.all = cmp.Or(a.Reason, "the budget ended while its tests ran; -short or --run can make them quicker"), append(j.all, a)
			}
			if err != nil {
				return err
			}
		}
		j.all = append(slices.DeleteFunc(j.all, func(other *attempt) bool {
			isRepeated := other.File == a.File && other.Line == a.Line && other.Rule == a.Rule && other.Reason == a.Reason
			return other.Verdict == Rejected && (isRepeated || other == j.attempts[proposal.Key])
		}), a)
		j.attempts[proposal.Key] = a
		if a.Verdict == Proved {
			j.proved = append(j.proved, a)
			j.workspace.SetEdited(a.after)
		}
		j.Concluded(a.Fix)
	}
}

func (j *job) nextProposal(c *candidate, claim finding.Claim) (refactor.Proposal, bool) {
	for proposal := range j.propose(j.workspace, claim) {
		earlier := j.attempts[proposal.Key]
		isOwnCode := edit.Follow(j.workspace.Current(claim.Path), j.workspace.Original(claim.Path), claim.Line) == 0
		if proposal.Refusal != "" && (earlier != nil || isOwnCode) || proposal.OnlyAllocation && !c.allocates || proposal.IsDraft && !j.Drafts {
			continue
		}
		// A gain that was lost among larger costs may show once those are gone. And of
		// two equal lines in a function, the second takes the first one's key when that is fixed.
		if earlier == nil || earlier.gainless && c.share > 2*earlier.share || earlier.Verdict == Proved {
			return proposal, true
		}
	}
	return refactor.Proposal{}, false
}

// prove tests and measures a proposal, and gives the attempt its verdict.
func (j *job) prove(ctx context.Context, a *attempt, c *candidate, proposal refactor.Proposal) error {
	ctx, cancel := j.beforeConfirming(ctx)
	defer cancel()
	a.after = map[string]string{}
	maps.Copy(a.after, a.before)
	maps.Copy(a.after, proposal.Files)
	a.Patch = j.diff(a.before, a.after)
	name := fmt.Sprintf("%s:%d, %s", a.File, a.Line, a.Summary)
	j.Progress(name+": testing", 0)
	owner := j.graph.PackageOf(c.claim.Path).Path()
	targets := costliest(j.latest.targets, func(t *target) float64 { return c.shares[t] })
	a.targets = targets
	packages := []string{owner}
	for _, t := range targets {
		packages = append(packages, t.Package)
	}
	packages = slices.Compact(slices.Sorted(slices.Values(packages)))
	var err error
	if a.Reason, err = j.test(ctx, packages, a.after); err != nil || a.Reason != "" {
		return err
	}
	a.Tested = j.reaches(packages, c.claim.Path, a.Line)
	m, err := j.measure(ctx, comparison{
		name: name, store: j.scratch, targets: targets[:min(len(targets), mostCompared)], onlyAllocation: proposal.OnlyAllocation,
		sides: []experiment.Side{{Label: "before", Files: j.overlay(a.before, a.after)}, {Label: "after", Files: j.overlay(a.after, a.after)}},
	})
	if err != nil {
		a.Reason = "the budget ended before it had been measured"
		return err
	}
	a.Rows, a.Reason = m.rows, cmp.Or(m.harm, m.gain)
	switch {
	case m.harm != "":
	case m.gain == "":
		a.Reason, a.gainless = noDifference, true
	default:
		a.Verdict = Proved
	}
	return nil
}

// confirm measures the whole set against the code as it was. While that does harm, it withdraws the latest fix.
func (j *job) confirm(ctx context.Context) error {
	for len(j.proved) > 0 {
		last, targets := j.proved[len(j.proved)-1], j.affected()
		if len(targets) > mostConfirmed {
			j.warn("The whole set was measured on the %d benchmarks that spend most in the edited files, of %d. After the edit, hone ab measures them all.", mostConfirmed, len(targets))
			targets = targets[:mostConfirmed]
		}
		harm, err := j.testUntested(ctx, last.after)
		if err != nil {
			return err
		}
		if harm == "" {
			m, err := j.measure(ctx, comparison{
				name: "all fixes together", store: j.Store, targets: targets,
				sides: []experiment.Side{{Label: "before", Files: j.overlay(nil, last.after)}, {Label: "fixed", Files: j.overlay(last.after, last.after)}},
			})
			if err != nil {
				return err
			}
			if harm = m.harm; harm == "" {
				j.Rows, j.Comparison = m.rows, new(m.stored.Ref())
				return nil
			}
		}
		last.Verdict, last.Reason = Rejected, "with all fixes up to this one, "+harm
		j.proved, j.withdrawnFor = j.proved[:len(j.proved)-1], harm
		j.workspace.SetEdited(last.before)
		j.Concluded(last.Fix)
	}
	return nil
}
