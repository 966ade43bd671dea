package behaviour

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hone/hone/internal/measure/calls"
	"github.com/hone/hone/internal/measure/calls/honecall"
	"github.com/hone/hone/internal/program"
)

const (
	// The old code's limits only drop an input. The new code's are far wider, since to pass one is a difference.
	oldPatience, realPatience, newPatience = 500 * time.Millisecond, 10 * time.Second, 5 * time.Second
	oldBytes, newBytes                     = 256 << 20, 1 << 30
	// A batch runs in one process. fewestBatches may take five times as long as they should.
	batchCalls, fewestBatches, mostCalls = 250, 3, 5000
)

type sequences = [][]honecall.Call

// trial compares the two versions of one subject.
type trial struct {
	*maker
	job           *job
	before, after *calls.Driver
	same          Same
	hidden        map[string]bool
	// involved holds the functions that are called in the difference that was found.
	involved map[string]bool
	// unusable is why the last input that was dropped could not be used, and stops counts those that passed a limit.
	unusable string
	stops    int
}

func newTrial(j *job, s *subject, before, after *calls.Driver, recorded map[string][]honecall.Call) *trial {
	m := &maker{
		Rand: rand.New(rand.NewPCG(j.Seed, 1)), subject: s, model: j.after.model, reshaped: j.reshaped,
		recorded: map[string][]honecall.Call{}, seen: map[string][]value{},
	}
	t := &trial{maker: m, job: j, before: before, after: after, hidden: s.hiddenFields(), same: Same{Subject: Subject{s.name, j.placeOf(s.decl)}}}
	isUseless := func(v value) bool {
		if j.reshaped[bareName(v.Type)] {
			t.unusable = v.Type + " has changed"
		} else if v.Kind == honecall.Opaque {
			t.unusable = "hone cannot copy what the tests pass, since " + v.Text
		}
		return j.reshaped[bareName(v.Type)] || v.Kind == honecall.Opaque
	}
	for _, c := range s.callables() {
		for _, call := range recorded[c.name] {
			usable := 0
			for i, arg := range call.Args {
				if kind := spelling(c.signature.Params().At(i).Type()); !anyIn(arg, isUseless) {
					m.seen[kind], usable = append(m.seen[kind], arg), usable+1
				}
			}
			if usable == len(call.Args) {
				m.recorded[c.name] = append(m.recorded[c.name], call)
			}
		}
	}
	near := append(program.Nodes{s.decl}, j.mentioned(s.decl)...)
	for _, decl := range near {
		near = append(near, j.former(decl))
	}
	m.noteConstants(near)
	return t
}

// run returns nil if the versions agree. Its error may be skipped.
func (t *trial) run(ctx context.Context) (*Difference, error) {
	var asPassed sequences
	for _, call := range t.recorded[t.name] {
		asPassed = append(asPassed, []honecall.Call{call})
	}
	takesNothing := t.signature.Params().Len() == 0
	if call := (honecall.Call{Func: t.name}); takesNothing {
		asPassed = sequences{{call, call, call}}
	}
	if difference, err := t.try(ctx, asPassed, realPatience); err != nil || difference != nil {
		if difference != nil {
			difference.IsReal = !takesNothing
		}
		return difference, err
	}
	t.same.RealCalls = t.same.Calls
	began := time.Now()
	for batch := 0; !t.job.OnlyReal && (!takesNothing || len(t.peers) > 0) && batch < 2*mostCalls/batchCalls && t.same.Calls < mostCalls; batch++ {
		if spent := time.Since(began); batch >= fewestBatches && spent > t.job.Each || batch > 1 && spent > 5*t.job.Each && !t.job.isUnhurried {
			break
		}
		t.isWild = batch > 0 && t.stops < 2
		if difference, err := t.try(ctx, t.batch(), oldPatience); err != nil || difference != nil {
			return difference, err
		}
	}
	switch {
	case t.same.Calls == 0 && t.unusable == "":
		return nil, skipf("no test or benchmark calls it")
	case t.same.Calls == 0:
		return nil, skipf("there is no input for it: %s", t.unusable)
	case t.same.Calls == t.same.Panics:
		return nil, skipf("both versions panicked on every input that hone has")
	}
	return nil, nil
}

// batch keeps to a size that is quick to write and to read.
func (t *trial) batch() (all sequences) {
	const mostSize = 50_000
	for count, size := 0, 0; count < batchCalls && size < mostSize; {
		sequence, err := t.sequence()
		if count += max(len(sequence), 1); err != nil {
			t.unusable = err.Error()
			continue
		}
		all = append(all, sequence)
		for _, call := range sequence {
			anyIn(value{Items: call.Args}, func(v value) bool { size += 1 + len(v.Data)/64; return false })
		}
	}
	return all
}

func (t *trial) script(all sequences, patience time.Duration, bytes uint64) honecall.Script {
	return honecall.Script{Sequences: all, Methods: t.receiver != nil, Allowed: slices.Sorted(maps.Keys(t.allowed)), Patience: patience, MostBytes: bytes}
}

// pair is the outcomes of the same calls on two sides.
type pair struct {
	sequences
	before, after []honecall.Outcome
}

// runBoth leaves out the sequence in which the old code passes a limit, and those after it.
func (t *trial) runBoth(ctx context.Context, all sequences, patience time.Duration, second *calls.Driver) (p pair, err error) {
	if p.before, err = t.before.Run(ctx, t.script(all, patience, oldBytes)); errors.Is(err, calls.ErrDoesNotStart) {
		return p, skipf("in the old version %v", err)
	} else if err != nil {
		return p, err
	}
	done, slowest := 0, time.Duration(0)
	for _, sequence := range all {
		if done += len(sequence); done > len(p.before) || p.before[done-1].Stopped != "" {
			t.stops, t.unusable = t.stops+1, "the old version passed a limit of time or memory"
			break
		}
		p.sequences = append(p.sequences, sequence)
	}
	for _, outcome := range p.before {
		slowest = max(slowest, outcome.Took)
	}
	if p.after, err = second.Run(ctx, t.script(p.sequences, (newPatience+20*slowest).Round(time.Second), newBytes)); errors.Is(err, calls.ErrDoesNotStart) {
		p.after, err = []honecall.Outcome{{Stopped: err.Error()}}, nil
	}
	return p, err
}

// finding is where in some sequences two sides first differ. Those end with the one in which they do.
type finding struct {
	sequences
	*gap
	position      int
	before, after honecall.Outcome
}

// firstGap tells agreed of each call up to the first that differs.
func (t *trial) firstGap(p pair, agreed func(call honecall.Call, before, after honecall.Outcome)) *finding {
	start := 0
	for n, sequence := range p.sequences {
		for i := 0; i < len(sequence) && start+i < len(p.after); i++ {
			a, b := p.before[start+i], p.after[start+i]
			// What follows has another receiver on each side, or none.
			if a.Unusable+b.Unusable != "" && b.Stopped == "" {
				if t.unusable = cmp.Or(a.Unusable, b.Unusable); t.receiver != nil && i == 0 || a.Unusable != b.Unusable {
					break
				}
				continue
			}
			d := newDiffer(t.job.retyped, t.literal, a, b)
			if d.isExported, d.hidden = t.privacy() == 0, t.hidden; t.receiver != nil && len(a.Args) > 0 {
				d.receiver = a.Args[0].ID
			} else if t.isShown {
				d.made = bareName(nameOf(t.made()))
			}
			if g := d.outcomes(i, a, b); g != nil {
				return &finding{p.sequences[:n+1], g, i, a, b}
			}
			// After a fault, the two may have come differently far.
			if agreed(sequence[i], a, b); a.IsFault && t.receiver != nil {
				break
			}
		}
		start += len(sequence)
	}
	return nil
}

func (t *trial) try(ctx context.Context, all sequences, patience time.Duration) (*Difference, error) {
	if len(all) == 0 {
		return nil, nil
	}
	p, err := t.runBoth(ctx, all, patience, t.after)
	if err != nil {
		return nil, err
	}
	if found := t.firstGap(p, t.count); found != nil {
		return t.confirm(ctx, found, patience)
	}
	return nil, nil
}

func (t *trial) count(call honecall.Call, a, b honecall.Outcome) {
	for _, mark := range b.Reached {
		t.job.reached[mark] = true
	}
	if call.Func != t.name {
		return
	}
	if t.same.Calls++; a.Panic != nil {
		t.same.Panics++
	}
	if t.same.Note != "" {
		return
	}
	switch d := newDiffer(t.job.retyped, t.literal, a, b); {
	case d.outcomes(0, a, b) == nil:
		if d.isPartial {
			t.same.Note = "hone could not compare all of its results"
		}
	case t.isShown:
		t.same.Note = "its result's unexported fields differ, so the methods were compared on that"
	default:
		t.same.Note = "its receiver's unexported fields differ, but no method showed that"
	}
}
