package fix

import (
	"maps"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/refactor"
	"github.com/hone/hone/internal/refactor/edit"
)

// attempt is a Fix, and the code around it.
type attempt struct {
	Fix
	proposal refactor.Proposal
	// path and line are where its claim stands in the code before it.
	path          string
	line          int
	before, after map[string]string
	// targets are those in which the line has a cost, and cost is the finding's line.
	targets []*target
	cost    place
	// share is what the line cost at the time. gainless is set if the fix did no harm, and no good.
	share    float64
	gainless bool
	// isDraft is set if it is one, builds on one, or was measured with one.
	isDraft bool
}

// gather puts into the workspace what the rules propose for the latest findings, costliest first, on top of a batch.
// With alone, it takes one of the proposals that have to be measured by themselves, and otherwise all of the rest.
func (j *job) gather(batch []*attempt, alone bool) (gathered []*attempt) {
	start := j.workspace.Edited()
	for _, c := range j.candidates() {
		for {
			claim := c.claim
			// A line that a fix has changed waits for the next profile.
			if claim.Line = edit.Follow(j.content(start, claim.Path), j.workspace.Current(claim.Path), claim.Line); claim.Line == 0 {
				break
			}
			proposal, found := j.nextProposal(c, claim, slices.Concat(batch, gathered), alone)
			if !found {
				break
			}
			a := j.newAttempt(c, claim, proposal)
			if proposal.Refusal != "" {
				j.settle(a)
				continue
			}
			j.workspace.SetEdited(a.after)
			if gathered = append(gathered, a); alone {
				return gathered
			}
		}
	}
	return gathered
}

func (j *job) nextProposal(c *candidate, claim finding.Claim, batch []*attempt, alone bool) (refactor.Proposal, bool) {
	for proposal := range j.propose(j.workspace, claim) {
		earlier := j.attempts[proposal.Key]
		isOwnCode := edit.Follow(j.workspace.Current(claim.Path), j.workspace.Original(claim.Path), claim.Line) == 0
		switch {
		case proposal.OnlyAllocation && !c.allocates, proposal.Refusal != "" && (earlier != nil || isOwnCode):
		case proposal.IsDraft && !j.isDrafting:
			j.HasUntriedDrafts = j.HasUntriedDrafts || proposal.Refusal == "" && !j.WithDrafts
		case slices.ContainsFunc(batch, func(a *attempt) bool { return a.proposal.Key == proposal.Key }):
		case proposal.Refusal == "" && j.doubted[proposal.Key] != alone:
			// The rules after it are the more intrusive, and wait for its verdict.
			if earlier == nil && !alone {
				return refactor.Proposal{}, false
			}
		// A gain that was lost among larger costs may show once those are gone. And of
		// two equal lines in a function, the second takes the first one's key when that is fixed.
		case earlier == nil || earlier.gainless && c.share > 2*earlier.share || earlier.Verdict != Rejected:
			return proposal, true
		}
	}
	return refactor.Proposal{}, false
}

func (j *job) newAttempt(c *candidate, claim finding.Claim, proposal refactor.Proposal) *attempt {
	a := &attempt{proposal: proposal, path: claim.Path, line: claim.Line, before: j.workspace.Edited(), cost: c.cost, share: c.share, isDraft: proposal.IsDraft, Fix: Fix{
		Kind: claim.Kind, File: c.File, Function: c.Function, Rule: proposal.Rule, Summary: proposal.Summary, Verdict: Rejected, Reason: proposal.Refusal,
		Rows: noRows(), Assumes: append([]string{}, proposal.Assumes...),
	}}
	if a.Line = j.originalLine(a.before, claim.Path, claim.Line); claim.Path != c.Path {
		a.File = relative(strings.TrimSuffix(c.Path, c.File), claim.Path)
	}
	if proposal.Refusal == "" {
		a.after = map[string]string{}
		maps.Copy(a.after, a.before)
		maps.Copy(a.after, proposal.Files)
		a.Patch, a.targets = j.diff(a.before, a.after), costliest(j.newest, func(t *target) float64 { return c.shares[t] })
	}
	return a
}

// settle notes an attempt's verdict, in place of an earlier rejection of the same.
func (j *job) settle(a *attempt) {
	j.all = append(slices.DeleteFunc(j.all, func(other *attempt) bool {
		isRepeated := other.File == a.File && other.Line == a.Line && other.Rule == a.Rule && other.Reason == a.Reason
		return other.Verdict == Rejected && (isRepeated || other == j.attempts[a.proposal.Key])
	}), a)
	if j.attempts[a.proposal.Key] = a; a.Verdict != Rejected {
		j.standing = append(j.standing, a)
	}
	j.Concluded(a.Fix)
}
