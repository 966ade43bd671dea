package bisect

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hone/hone/internal/analysis/compare"
)

// mostEffort is the last try at a question. After mostUndecided commits that even that does not place, narrowing stops.
const mostEffort, mostUndecided = 2, 2

// search finds the slowdowns between two commits. All that it knows of the code comes from measure.
type search struct {
	history
	measure   measurer
	threshold float64

	// ends compares the good commit with the bad one, and keys are the figures that got worse there.
	ends *compare.Comparison
	keys []compare.Key

	found   []slowdown
	skipped []Skipped
	// unsure are the stretches beside a slowdown that may hide another.
	unsure []*compare.Comparison
	// open is the stretch that is being narrowed, for a search that is cut short.
	open span
}

// span is the commits after from, up to to.
type span struct{ from, to string }

// slowdown is the narrowest span that was shown to be worse.
type slowdown struct {
	span
	comparison *compare.Comparison
	// doubt is why it has several candidates, or is a merge.
	doubt      string
	candidates []string
}

// errBroken is for a commit that cannot be measured. It has then been noted as skipped.
var errBroken = errors.New("it cannot be measured")

// run returns nil, with nothing found, if the ends cannot be shown to differ.
func (s *search) run(good, bad string) error {
	for effort := range mostEffort {
		a, err := s.measure(question{from: good, to: bad, effort: effort})
		if err != nil {
			return err
		} else if a.Comparison == nil {
			return &endError{a}
		}
		s.ends = a.Comparison
		for _, row := range worse(a.Rows) {
			s.keys = append(s.keys, keyOf(row))
		}
		if s.keys != nil {
			return s.locate(span{good, bad}, a.Comparison)
		} else if !anyLooksWorse(a.Rows, s.threshold) {
			break
		}
	}
	return nil
}

// endError is an end of the search that cannot be measured.
type endError struct{ answer }

func (e *endError) Error() string { return e.reason }

func worse(rows []compare.Row) []compare.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row compare.Row) bool { return row.Verdict != compare.Worse })
}

// ask puts a question again with more effort while its answer is open. If it does not say which commit is broken, that is suspect.
func (s *search) ask(q question, suspect string, isOpen func([]compare.Row) bool) (*compare.Comparison, []compare.Row, error) {
	for q.left = len(s.added(s.open.from, s.open.to)); ; q.effort++ {
		a, err := s.measure(q)
		if err != nil {
			return nil, nil, err
		}
		var rows []compare.Row
		if a.Comparison != nil {
			rows = q.rowsFor(a.Rows)
		}
		if len(rows) == 0 {
			if commit := cmp.Or(a.broken, suspect); !s.isSkipped(commit) {
				s.skipped = append(s.skipped, Skipped{commit, cmp.Or(a.reason, "it lacks the benchmark")})
			}
			return nil, nil, errBroken
		} else if q.effort == mostEffort || !isOpen(rows) {
			return a.Comparison, rows, nil
		}
	}
}

func (s *search) isSkipped(commit string) bool {
	return slices.ContainsFunc(s.skipped, func(skipped Skipped) bool { return skipped.Commit == commit })
}

// judge compares the ends of a span. It returns the rows that are worse, and whether more rounds might have shown others to be.
func (s *search) judge(within span, explains bool) (c *compare.Comparison, worseRows []compare.Row, isOpen bool, err error) {
	// A single commit that is worse would be compared again, for its explanation.
	explains = explains || slices.Contains(s.parents[within.to], within.from)
	c, rows, err := s.ask(question{from: within.from, to: within.to, keys: s.keys, explains: explains}, within.to, func(rows []compare.Row) bool {
		return len(worse(rows)) == 0 && anyLooksWorse(rows, s.threshold)
	})
	if errors.Is(err, errBroken) {
		return nil, nil, true, nil
	}
	return c, worse(rows), slices.ContainsFunc(rows, func(row compare.Row) bool { return row.Verdict == compare.Inconclusive }), err
}

// lead picks the figure to follow: a count, which is quick and sure, or else the largest change.
func (s *search) lead(c *compare.Comparison) compare.Row {
	rank := func(row compare.Row) []float64 {
		exact, change := 0.0, math.Inf(1)
		if isExact(row) {
			exact = 1
		}
		if row.Change != nil {
			change = math.Abs(*row.Change)
		}
		return []float64{exact, change}
	}
	return slices.MaxFunc(worse(question{keys: s.keys}.rowsFor(c.Rows)), func(a, b compare.Row) int { return slices.Compare(rank(a), rank(b)) })
}

// locate finds the slowdowns in a span that a comparison has shown to be worse: one of them, and then those on either side of it.
func (s *search) locate(whole span, shown *compare.Comparison) error {
	one, err := s.findOne(whole, shown)
	if err != nil {
		return err
	}
	if err := s.enter(one); err != nil {
		return err
	}
	for _, rest := range []span{{whole.from, one.from}, {one.to, whole.to}} {
		if rest.from == rest.to {
			continue
		}
		s.open = span{}
		c, rows, isOpen, err := s.judge(rest, false)
		if len(rows) > 0 {
			err = s.locate(rest, c)
		} else if isOpen && c != nil {
			s.unsure = append(s.unsure, c)
		}
		if err != nil {
			return err
		}
	}
	s.open = span{}
	return nil
}

// findOne narrows a span, and trusts the outcome only once a comparison of its own ends bears it out.
func (s *search) findOne(whole span, shown *compare.Comparison) (slowdown, error) {
	steps, doubt, err := s.narrow(whole, s.lead(shown))
	if err != nil {
		return slowdown{}, err
	}
	for i := len(steps) - 1; ; i-- {
		step := steps[i]
		s.open = step
		c, rows, _, err := s.judge(step, true)
		if err != nil {
			return slowdown{}, err
		} else if len(rows) == 0 && i > 0 {
			continue
		} else if len(rows) == 0 {
			c = shown
		}
		if i == len(steps)-1 {
			return slowdown{span: step, comparison: c, doubt: doubt}, nil
		}
		// The half that was taken is not worse by itself. Either that was a wrong turn, or the halves share the slowdown.
		other := span{step.from, steps[i+1].from}
		if other.from == other.to {
			other = span{steps[i+1].to, step.to}
		}
		if half, rows, _, err := s.judge(other, false); err != nil {
			return slowdown{}, err
		} else if len(rows) > 0 {
			return s.findOne(other, half)
		}
		return slowdown{span: step, comparison: c, doubt: "neither half of them could be shown to be worse by itself, so it may be the sum of small changes"}, nil
	}
}

// narrow halves a span again and again. It returns each stage, and why the last still has commits that could be measured, if it has.
func (s *search) narrow(whole span, lead compare.Row) (steps []span, doubt string, err error) {
	path, steps := s.path(whole.from, whole.to), []span{whole}
	left, _, _ := size(lead)
	const noisy = "the measurements were too noisy to tell them apart"
	var unplaced []string
	for {
		s.open = steps[len(steps)-1]
		if path = slices.DeleteFunc(path, func(c string) bool { return c != s.open.from && c != s.open.to && s.isSkipped(c) }); len(path) == 2 {
			if within := s.path(s.open.from, s.open.to); slices.ContainsFunc(unplaced, func(c string) bool { return slices.Contains(within, c) }) {
				doubt = noisy
			}
			return steps, doubt, nil
		} else if !isCounted(lead.Unit) && left <= math.Log1p(s.threshold) {
			return steps, "the change across them is hardly more than the threshold", nil
		}
		i := len(path) / 2
		q := question{from: path[0], to: path[i], keys: []compare.Key{keyOf(lead)}, whole: left}
		_, rows, err := s.ask(q, path[i], func(rows []compare.Row) bool { return sideOf(rows[0], left) == undecided })
		if errors.Is(err, errBroken) && s.isSkipped(path[i]) {
			continue
		} else if errors.Is(err, errBroken) {
			return steps, fmt.Sprintf("%s stopped working during the search", short(path[0])), nil
		} else if err != nil {
			return nil, "", err
		}
		switch estimate, _, _ := size(rows[0]); sideOf(rows[0], left) {
		case earlier:
			path, left = path[:i+1], estimate
		case later:
			path, left = path[i:], left-estimate
		default:
			if unplaced = append(unplaced, path[i]); len(unplaced) == mostUndecided {
				return steps, noisy, nil
			}
			path = slices.Delete(path, i, i+1)
			continue
		}
		steps = append(steps, span{path[0], path[len(path)-1]})
	}
}

func short(commit string) string { return commit[:min(len(commit), 10)] }
