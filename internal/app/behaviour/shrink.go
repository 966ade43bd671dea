package behaviour

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/hone/hone/internal/measure/calls"
	"github.com/hone/hone/internal/measure/calls/honecall"
)

// shrinker makes an input smaller for as long as the two versions still differ on it.
type shrinker struct {
	*trial
	ctx      context.Context
	patience time.Duration
	deadline time.Time
	best     *finding
	err      error
}

// confirm shrinks a finding, and makes sure that the old code has one answer to it, and that the new code keeps giving another.
func (t *trial) confirm(ctx context.Context, found *finding, patience time.Duration) (*Difference, error) {
	// A map of two entries is walked in its less usual order only once in eight.
	const longest, fewReruns, manyReruns = 10 * time.Second, 2, 50
	s := &shrinker{trial: t, ctx: ctx, patience: patience, best: found}
	if err := s.agreesWithItself(fewReruns); err != nil {
		return nil, err
	}
	s.deadline = time.Now().Add(longest)
	s.shrink()
	if err := s.agreesWithItself(manyReruns); err != nil {
		return nil, err
	}
	// The new code may be the one that leaves something to chance.
	for began := time.Now(); s.err == nil && time.Since(began) < longest; {
		if s.gapAgainst(t.after, s.best.sequences) != nil {
			return t.describe(s.best), nil
		} else if s.best.after.Stopped != "" || time.Since(began) > longest/5 {
			break
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	return nil, skipf("the versions differed once, and not again on the same input, so it may depend on the clock or on chance")
}

func (s *shrinker) gapAgainst(second *calls.Driver, all sequences) *finding {
	p, err := s.runBoth(s.ctx, all, s.patience, second)
	if err != nil {
		s.err = err
		return nil
	}
	return s.firstGap(p, func(honecall.Call, honecall.Outcome, honecall.Outcome) {})
}

func (s *shrinker) agreesWithItself(reruns int) error {
	const enough = 5 * time.Second
	for i, began := 0, time.Now(); i < reruns && s.err == nil && time.Since(began) < enough; i++ {
		if found := s.gapAgainst(s.before, s.best.sequences); found != nil {
			return skipf("the old version disagrees with itself, as code does that uses the clock, chance or the order of a map")
		}
	}
	return s.err
}

// keeps takes a smaller input, if that still shows a difference.
func (s *shrinker) keeps(all sequences) bool {
	if s.err != nil || len(all) == 0 || time.Now().After(s.deadline) {
		return false
	}
	found := s.gapAgainst(s.after, all)
	if found != nil {
		s.best = found
	}
	return found != nil
}

// cut takes ever shorter stretches out of a list, in whole steps, and returns what has to stay.
func cut[T any](list []T, step int, keeps func([]T) bool) []T {
	const mostPieces = 32
	for size := len(list) / step; size > 0 && len(list)/step <= size*mostPieces; size /= 2 {
		for from := 0; from < len(list); {
			if shorter := slices.Concat(list[:from], list[min(from+size*step, len(list)):]); keeps(shorter) {
				list = shorter
			} else {
				from += size * step
			}
		}
	}
	return list
}

func (s *shrinker) shrink() {
	if all := s.best.sequences; len(all) > 1 && !s.keeps(all[len(all)-1:]) {
		cut(all, 1, s.keeps)
	}
	for n := 0; n < len(s.best.sequences); n++ {
		all, first := slices.Clone(s.best.sequences), s.best.sequences[n][0]
		cut(all[n], 1, func(sequence []honecall.Call) bool {
			if all[n] = sequence; len(sequence) > 0 && s.receiver != nil {
				sequence[0].Args = append(first.Args[:1:1], sequence[0].Args[1:]...)
			}
			return len(sequence) > 0 && s.keeps(slices.Clone(all))
		})
	}
	all := cloneAll(s.best.sequences)
	// One argument may get smaller only once another has.
	for range 2 {
		for _, sequence := range all {
			for _, call := range sequence {
				for i := range call.Args {
					simplify(&call.Args[i], func() bool { return s.keeps(cloneAll(all)) })
				}
			}
		}
	}
}

func cloneAll(all sequences) (copied sequences) {
	for _, sequence := range all {
		sequence = slices.Clone(sequence)
		for i, call := range sequence {
			sequence[i].Args = clone(value{Items: call.Args}).Items
		}
		copied = append(copied, sequence)
	}
	return copied
}

// simplify changes a value in place, and undoes each change of which keeps says no.
func simplify(v *value, keeps func() bool) {
	const mostParts = 64
	try := func(change func()) bool {
		before := *v
		if change(); keeps() {
			return true
		}
		*v = before
		return false
	}
	if *v = v.Unpacked(); v.Spare > 0 {
		try(func() { v.Spare = 0 })
	}
	switch v.Kind {
	case honecall.Int, honecall.Uint, honecall.Float:
		if v.Text == "0" || try(func() { v.Text = "0" }) || v.Text == "1" || try(func() { v.Text = "1" }) {
			return
		}
		// It closes in on the smallest that will do, for a few steps.
		n, err := strconv.ParseInt(v.Text, 10, 64)
		for step, tries := n/2, 0; err == nil && step != 0 && tries < 12; tries++ {
			if try(func() { v.Text = strconv.FormatInt(n-step, 10) }) {
				n -= step
			}
			step /= 2
		}
	case honecall.String, honecall.Bytes, honecall.Stream:
		cut(v.Data, 1, func(data []byte) bool { return try(func() { v.Data = data }) })
	case honecall.Slice:
		cut(v.Items, 1, func(items []value) bool { return try(func() { v.Items = items }) })
	case honecall.Map:
		cut(v.Items, 2, func(items []value) bool { return try(func() { v.Items = items }) })
	}
	if parts := openParts(v); len(parts) <= mostParts {
		for _, part := range parts {
			simplify(part, keeps)
		}
	}
}
