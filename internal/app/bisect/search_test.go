package bisect

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/model/run"
)

// world is a made-up history, whose measurements go through the real statistics.
type world struct {
	history
	random *rand.Rand
	// factors multiply the time of a commit and of all that descend from it.
	factors map[string]float64
	broken  map[string]bool
	// noise is the usual spread of a sample. One sample in ten is also slowed by up to ten times that.
	noise     float64
	questions int
}

func newWorld(seed uint64) *world {
	return &world{history: history{parents: map[string][]string{}}, random: rand.New(rand.NewPCG(seed, 1)), factors: map[string]float64{}, broken: map[string]bool{}, noise: 0.01}
}

func (w *world) commit(parents ...string) string {
	name := fmt.Sprint("c", len(w.order))
	w.order, w.parents[name] = slices.Insert(w.order, 0, name), parents
	return name
}

// line adds commits after one, or from nothing, and returns them.
func (w *world) line(count int, after ...string) (commits []string) {
	for range count {
		after = []string{w.commit(after...)}
		commits = append(commits, after[0])
	}
	return commits
}

func (w *world) time(commit string) float64 {
	time := 1000.0
	for c, factor := range w.factors {
		if w.ancestors(commit)[c] {
			time *= factor
		}
	}
	return time
}

func (w *world) measure(q question) (answer, error) {
	const roundsAtFirst, roundsBetweenLooks = 24, 6
	w.questions++
	for _, commit := range []string{q.to, q.from} {
		if w.broken[commit] {
			return answer{broken: commit, reason: "it does not build"}, nil
		}
	}
	m := &compare.Measurement{Key: compare.Key{Name: "Work", Unit: run.UnitTime}, Sides: map[string]*compare.Series{}}
	in := &compare.Input{Labels: []string{q.from, q.to}, Interleaved: true, Measurements: []*compare.Measurement{m}}
	times := []float64{w.time(q.from), w.time(q.to)}
	for round := 1; ; round++ {
		drift := math.Exp(0.2 * w.random.NormFloat64())
		for i, label := range in.Labels {
			value := times[i] * drift * math.Exp(w.noise*w.random.NormFloat64())
			if w.random.IntN(10) == 0 {
				value *= 1 + 10*w.noise*w.random.Float64()
			}
			m.Add(label, value, round, nil)
		}
		if round%(roundsBetweenLooks<<q.effort) != 0 {
			continue
		}
		if c := compare.New(in, compare.DefaultThreshold); q.isSettled(c.Rows, round, c.Threshold) || round >= roundsAtFirst*int(math.Pow(3, float64(q.effort))) {
			return answer{Comparison: c}, nil
		}
	}
}

func (w *world) search(t *testing.T, good, bad string) *Report {
	t.Helper()
	s, report := &search{history: w.history, measure: w.measure, threshold: compare.DefaultThreshold}, &Report{}
	if err := s.run(good, bad); err != nil {
		t.Fatal(err)
	}
	report.conclude(s)
	return report
}

func expect(t *testing.T, r *Report, slowdowns ...[]string) {
	t.Helper()
	var got [][]string
	for _, s := range r.Slowdowns {
		if got = append(got, s.Candidates); (s.Commit != nil) != (len(s.Candidates) == 1) || s.Commit == nil && s.Note == "" {
			t.Errorf("%+v", s)
		}
	}
	if !slices.EqualFunc(got, slowdowns, slices.Equal) || (r.Commit != nil) != (len(r.Candidates) == 1) {
		t.Errorf("found %v and the commit %v, want %v", got, r.Commit, slowdowns)
	}
}

// tangle returns the ends of a history with branches, in which one commit in twelve does not build.
func (w *world) tangle() (good, bad string) {
	main := w.line(3)
	for range 2 + w.random.IntN(8) {
		main = append(main, w.line(1+w.random.IntN(8), main[len(main)-1])...)
		if w.random.IntN(2) == 0 {
			branch := w.line(1+w.random.IntN(6), main[w.random.IntN(len(main))])
			main = append(main, w.commit(main[len(main)-1], branch[len(branch)-1]))
		}
	}
	for _, c := range w.order[1 : len(w.order)-1] {
		w.broken[c] = w.random.IntN(12) == 0
	}
	return main[0], main[len(main)-1]
}

func TestIsRightInANoisySimulation(t *testing.T) {
	const trials = 300
	wrong, vague, questions := 0, 0, 0
	for seed := range uint64(trials) {
		w := newWorld(seed)
		good, bad := w.tangle()
		w.noise = 0.01 + 0.04*w.random.Float64()
		// One search in four has two slowdowns. Each is of 10% to 100%, in a commit that can be told from its parent.
		for len(w.factors) < 1+int(seed%4/3) {
			if c := w.order[w.random.IntN(len(w.order)-1)]; len(w.parents[c]) == 1 && !w.broken[c] && !w.broken[w.parents[c][0]] {
				w.factors[c] = 1.1 * math.Pow(2/1.1, w.random.Float64())
			}
		}
		r := w.search(t, good, bad)
		isRight := len(r.Slowdowns) > 0
		for c := range w.factors {
			isRight = isRight && slices.Contains(r.Candidates, c)
		}
		for _, s := range r.Slowdowns {
			isRight = isRight && slices.ContainsFunc(s.Candidates, func(c string) bool { return w.factors[c] > 0 })
		}
		if questions += w.questions; !isRight {
			wrong++
			t.Logf("seed %d: found %v, planted %v, noise %.3f", seed, r.Candidates, w.factors, w.noise)
		} else if len(r.Candidates) > len(w.factors) {
			vague++
			t.Logf("seed %d: %d candidates for %v, noise %.3f, %+v", seed, len(r.Candidates), w.factors, w.noise, r.Slowdowns)
		}
	}
	t.Logf("of %d searches, %d were wrong and %d gave more candidates; %.1f comparisons each", trials, wrong, vague, float64(questions)/trials)
	if wrong+vague > trials/100 {
		t.Fail()
	}
}

func TestEqualEndsAreNotSearched(t *testing.T) {
	w := newWorld(1)
	c := w.line(20)
	w.factors[c[5]], w.factors[c[9]] = 2, 0.5
	if expect(t, w.search(t, c[0], c[19])); w.questions != 1 {
		t.Errorf("%d comparisons", w.questions)
	}
}

func TestBrokenNeighboursStayCandidates(t *testing.T) {
	w := newWorld(1)
	c := w.line(20)
	w.factors[c[8]], w.broken[c[7]], w.broken[c[8]] = 2, true, true
	r := w.search(t, c[0], c[19])
	if expect(t, r, c[7:10]); len(r.Skipped) != 2 {
		t.Errorf("skipped %v", r.Skipped)
	}
	w.broken[c[0]] = true
	s := &search{history: w.history, measure: w.measure}
	if end, ok := errors.AsType[*endError](s.run(c[0], c[19])); !ok || end.broken != c[0] {
		t.Errorf("a broken end gave %v", end)
	}
}

func TestCreepIsPutOnNoOneCommit(t *testing.T) {
	w := newWorld(1)
	w.noise = 0.002
	c := w.line(17)
	for _, commit := range c[1:] {
		w.factors[commit] = 1.01
	}
	r := w.search(t, c[0], c[16])
	if len(r.Slowdowns) == 0 || slices.ContainsFunc(r.Slowdowns, func(s Slowdown) bool { return s.Commit != nil }) {
		t.Errorf("%+v", r.Slowdowns)
	}
}

func TestFollowsMerges(t *testing.T) {
	w := newWorld(1)
	main := w.line(8)
	early := w.line(3, main[1])
	// The branch takes in main's later commits, and goes on.
	late := w.line(3, w.commit(early[2], main[5]))
	merge := w.commit(main[7], late[2])
	bad := w.line(4, merge)[3]
	for _, culprit := range []string{early[1], late[0], merge, main[4]} {
		w.factors = map[string]float64{culprit: 1.5}
		expect(t, w.search(t, main[0], bad), []string{culprit})
	}
	w.factors = map[string]float64{main[6]: 1.5}
	expect(t, w.search(t, early[0], bad), main[6:7])
}

func TestRecoversFromAWrongTurn(t *testing.T) {
	w := newWorld(1)
	c := w.line(33)
	w.factors[c[25]] = 1.5
	s, report := &search{history: w.history, threshold: compare.DefaultThreshold}, &Report{}
	s.measure = func(q question) (answer, error) {
		if q.whole > 0 && w.questions == 1 {
			q.to = c[32]
		}
		return w.measure(q)
	}
	if err := s.run(c[0], c[32]); err != nil {
		t.Fatal(err)
	}
	report.conclude(s)
	expect(t, report, c[25:26])
}

func TestGivesCandidatesRatherThanGuess(t *testing.T) {
	w := newWorld(1)
	c := w.line(9)
	w.factors[c[3]] = 1.1
	efforts := map[int]bool{}
	s, report := &search{history: w.history, threshold: compare.DefaultThreshold}, &Report{}
	s.measure = func(q question) (answer, error) {
		if w.noise, efforts[q.effort] = 0.01, true; q.whole > 0 {
			w.noise = 3
		}
		return w.measure(q)
	}
	if err := s.run(c[0], c[8]); err != nil || !efforts[mostEffort] {
		t.Fatal(err, efforts)
	}
	report.conclude(s)
	expect(t, report, c[1:])
}
