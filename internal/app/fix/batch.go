package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hone/hone/internal/app/experiment"
	"github.com/hone/hone/internal/model/units"
)

// A fix is measured on the few benchmarks in which its line costs most, and the whole set on all that it may affect.
const mostCompared, mostConfirmed = 2, 12

// snapshot is the code with some edits, and its targets as they were last profiled.
type snapshot struct {
	edited  map[string]string
	targets []*target
}

func (j *job) snapshot() snapshot { return snapshot{j.workspace.Edited(), j.newest} }

func (j *job) restore(s snapshot) {
	j.workspace.SetEdited(s.edited)
	j.newest = s.targets
}

// improve tries batches of fixes until the rules have no more to propose. It leaves only what stands in the workspace.
func (j *job) improve(ctx context.Context) error {
	for !j.allowance.isSpent {
		base := j.snapshot()
		limited, cancel := j.beforeConfirming(ctx)
		isDone, isKept, err := j.tryBatch(limited)
		if cancel(); !isKept {
			j.restore(base)
		}
		if err != nil || isDone {
			return err
		}
	}
	j.Incomplete = j.Incomplete || len(j.standing) == 0
	return nil
}

func (j *job) tryBatch(ctx context.Context) (isDone, isKept bool, err error) {
	batch, err := j.assemble(ctx)
	if err != nil {
		return false, false, err
	}
	isProfiled := len(batch) > 0 || j.allowance.isTight
	if len(batch) == 0 {
		if batch = j.gather(nil, true); len(batch) == 0 {
			return true, false, nil
		}
	}
	if isKept, err = j.prove(ctx, batch); errors.Is(err, context.DeadlineExceeded) {
		for _, a := range batch {
			a.Reason = cmp.Or(a.Reason, "the budget ended while its tests ran; -short or --run can make them quicker")
			j.settle(a)
		}
	} else if isKept && !isProfiled {
		// One cost can hide another.
		_, err = j.profileAgain(ctx, batch)
	}
	return false, isKept, err
}

// assemble makes fixes one on top of another, and profiles after each round of them, which is far quicker than to prove one.
// That finds the costs which they were hiding. It also shows which of them save nothing, and must not ride on the others' gain.
func (j *job) assemble(ctx context.Context) (batch []*attempt, err error) {
	for {
		before := j.snapshot()
		gathered := j.gather(batch, false)
		if len(gathered) == 0 || j.allowance.isTight {
			return append(batch, gathered...), nil
		}
		ran, err := j.profileAgain(ctx, gathered)
		if err != nil {
			return nil, err
		}
		isWhole := true
		for _, a := range gathered {
			if !ran || !j.isCredited(a) {
				j.doubted[a.proposal.Key], isWhole = true, false
			}
		}
		if isWhole {
			batch = append(batch, gathered...)
		} else {
			j.restore(before)
		}
	}
}

func nameOf(batch []*attempt) string {
	if len(batch) == 1 {
		return fmt.Sprintf("%s:%d, %s", batch[0].File, batch[0].Line, batch[0].Summary)
	}
	return units.Count(float64(len(batch)), "edit") + " together"
}

// prove tests and measures a batch. If that fails, it rejects the fix that is to blame, or has each tried by itself.
func (j *job) prove(ctx context.Context, batch []*attempt) (isKept bool, err error) {
	isDraft := slices.ContainsFunc(slices.Concat(j.standing, batch), func(a *attempt) bool { return a.isDraft })
	for _, a := range batch {
		a.isDraft = isDraft
	}
	if culprit, err := j.vet(ctx, batch); err != nil || culprit != nil {
		if culprit != nil {
			j.settle(culprit)
		}
		return false, err
	}
	after := batch[len(batch)-1].after
	c := comparison{name: nameOf(batch), store: j.scratch, onlyAllocation: true, mayTrade: isDraft, sides: []experiment.Side{
		{Label: "before", Files: j.overlay(batch[0].before, after)}, {Label: "after", Files: j.overlay(after, after)},
	}}
	for _, a := range batch {
		c.targets, c.onlyAllocation = distinct(c.targets, a.targets[:min(len(a.targets), mostCompared)]), c.onlyAllocation && a.proposal.OnlyAllocation
	}
	// Where the batch is the whole set, on all the targets that matter, it need not be measured twice.
	affected := j.affected(batch, after)
	isWhole := len(batch[0].before) == 0 && (len(distinct(c.targets, affected)) == len(c.targets) || j.allowance.isTight)
	if isWhole {
		c.store, c.sides[1].Label = j.Store, "fixed"
	}
	m, err := j.measure(ctx, c)
	j.allowance.isSpent = j.allowance.isTight
	if err != nil {
		for _, a := range batch {
			a.Reason = "the budget ended before it had been measured"
		}
		return false, err
	}
	if isKept = m.harm == "" && m.gain != ""; isKept && isWhole {
		j.noteWhole(m, batch[len(batch)-1])
	} else if isWhole && m.stored != nil {
		err = j.Store.Remove(m.stored.Number)
	}
	j.conclude(batch, m, isKept)
	return isKept, err
}

// conclude gives each fix of a batch its verdict, unless there is time to tell them apart.
func (j *job) conclude(batch []*attempt, m *measurement, isKept bool) {
	j.batches++
	for _, a := range batch {
		if !isKept && len(batch) > 1 && !j.allowance.isTight {
			j.doubted[a.proposal.Key] = true
			continue
		}
		a.Batch, a.Rows, a.Reason, a.gainless = j.batches, slices.Clone(m.rows), cmp.Or(m.harm, m.gain, noDifference), m.harm+m.gain == ""
		for i := range a.Rows {
			a.Rows[i].Label = "after"
		}
		if len(batch) > 1 {
			a.Reason = fmt.Sprintf("with %s, %s", units.Count(float64(len(batch)-1), "other edit"), a.Reason)
		}
		if isKept {
			a.Verdict = map[bool]string{false: Proved, true: Tested}[a.isDraft]
		}
		j.settle(a)
	}
}

// noteWhole keeps the measurement of all that stands against the code as it was.
func (j *job) noteWhole(m *measurement, last *attempt) {
	if j.confirmed = last.after; last.isDraft {
		j.DraftRows, j.DraftComparison = m.rows, new(m.stored.Ref())
	} else {
		j.Rows, j.Comparison = m.rows, new(m.stored.Ref())
	}
}

// confirm measures the whole set against the code as it was. While that does harm, it withdraws the latest fix.
func (j *job) confirm(ctx context.Context) error {
	for len(j.standing) > 0 {
		last := j.standing[len(j.standing)-1]
		targets := j.affected(j.standing, last.after)
		if len(targets) > mostConfirmed {
			j.warn("The whole set was measured on the %d benchmarks that spend most in the edited files, of %d. After the edit, hone ab measures them all.", mostConfirmed, len(targets))
			targets = targets[:mostConfirmed]
		}
		harm, err := j.testUntested(ctx, last.after)
		if err != nil || harm == "" && maps.Equal(j.confirmed, last.after) {
			return err
		}
		if harm == "" {
			m, err := j.measure(ctx, comparison{
				name: "all fixes together", store: j.Store, targets: targets, mayTrade: last.isDraft,
				sides: []experiment.Side{{Label: "before", Files: j.overlay(nil, last.after)}, {Label: "fixed", Files: j.overlay(last.after, last.after)}},
			})
			if err != nil {
				return err
			}
			if harm = m.harm; harm == "" {
				j.noteWhole(m, last)
				return nil
			}
		}
		last.Verdict, last.Reason = Rejected, "with all fixes up to this one, "+harm
		j.standing, j.withdrawnFor = j.standing[:len(j.standing)-1], harm
		j.workspace.SetEdited(last.before)
		j.Concluded(last.Fix)
	}
	return nil
}
