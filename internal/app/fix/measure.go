package fix

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/experiment"
	"github.com/hone/hone/internal/app/results"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/sys/toolchain"
)

const (
	// Rounds are short, since a handful of comparisons must fit into a couple of minutes: roundTime for each target, and longestRound for all.
	roundTime    = 200 * time.Millisecond
	longestRound = 500 * time.Millisecond
	mostRounds   = 24
)

// comparison is one measurement to be made.
type comparison struct {
	name    string
	sides   []experiment.Side
	targets []*target
	store   *store.Store
	// onlyAllocation is set if the change can save time only by saving allocation.
	onlyAllocation bool
	sameBinary     bool
	// mayTrade lets time be bought with allocation, as an index or a cache does.
	mayTrade bool
}

// measurement is its outcome. harm and gain are in words, and empty if there is none.
type measurement struct {
	stored        *store.Run
	rows          []compare.Row
	harm, gain    string
	outputsDiffer bool
}

const noDifference = "it made no difference that could be measured"

func noRows() []compare.Row { return []compare.Row{} }

// narrow chooses the benchmarks that are the targets.
func narrow(options *experiment.Options, targets []*target) {
	if len(options.Programs) > 0 {
		return
	}
	var names, packages []string
	for _, t := range targets {
		levels := strings.Split(t.Name, "/")
		for i, level := range levels {
			levels[i] = "^" + regexp.QuoteMeta(level) + "$"
		}
		names, packages = append(names, strings.Join(levels, "/")), append(packages, t.Package)
	}
	options.Bench = strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), "|")
	if !slices.Contains(packages, toolchain.LooseFiles) {
		options.Packages = slices.Compact(slices.Sorted(slices.Values(packages)))
	}
}

func (j *job) measure(ctx context.Context, c comparison) (*measurement, error) {
	began, options := time.Now(), j.Options.Options
	deadline, _ := ctx.Deadline()
	narrow(&options, c.targets)
	options.Sides, options.Store, options.Name, options.Tests = c.sides, c.store, "", ""
	count := time.Duration(max(len(c.targets), 1))
	options.Round, options.Budget, options.SameBinary = min(roundTime, longestRound/count), time.Until(deadline), c.sameBinary
	options.Enough = func(rows []compare.Row, rounds int) bool { return j.isSettled(rows, rounds, c) }
	options.Progress = func(stage string, _ time.Duration) { j.Progress(c.name+": "+stage, 0) }
	options.Count = cmp.Or(options.Count, j.allowance.rounds)
	outcome, err := experiment.Run(ctx, options)
	// Rounds that were cut short cannot show that nothing is worse.
	if ctx.Err() != nil || !time.Now().Before(deadline) {
		return nil, cmp.Or(ctx.Err(), context.DeadlineExceeded)
	}
	j.slowest = max(j.slowest, time.Since(began)/count)
	m := &measurement{rows: noRows()}
	if err == nil && len(outcome.Failures) > 0 {
		err = outcome.Failures[0]
	}
	if err != nil {
		m.harm = "it could not be measured: " + strings.Join(strings.Fields(err.Error()), " ")
		return m, nil
	}
	set := results.NewSet()
	set.AddRun(outcome.Stored, "")
	in, err := set.Arrange(results.Layout{})
	if err != nil {
		return nil, err
	}
	if j.allowance.isTight && options.Count < in.FewestRounds()+2 {
		in.Interleaved = false
		j.warn("There was time for only %s, so the sides were compared as two samples, as by benchstat. That is wrong more often than hone ab is, and no edit was measured by itself.",
			units.Count(float64(options.Count), "round"))
	}
	m.stored, m.rows = outcome.Stored, compare.New(in, j.Threshold).Rows
	m.harm, m.gain = j.judge(m.rows, c.mayTrade)
	if m.outputsDiffer = outcome.OutputsDiffer; m.outputsDiffer {
		m.harm = "the program's output changed"
	} else if outcome.OutputVaries {
		j.warn("The program's output changes from run to run, so hone could not check that the fixes keep it.")
	}
	return m, nil
}

func isAllocation(row compare.Row) bool {
	return row.Unit == run.UnitAllocs || row.Unit == run.UnitBytes
}

func isTime(row compare.Row) bool {
	return row.Unit == run.UnitTime || row.Unit == run.UnitReal || row.Unit == run.UnitRate
}

// isSettled reports whether more rounds of one target could change the outcome. The first row is its time.
func (j *job) isSettled(rows []compare.Row, rounds int, c comparison) bool {
	if len(rows) == 0 || rounds >= mostRounds {
		return true
	}
	has := func(verdict string, keep func(compare.Row) bool) bool {
		return slices.ContainsFunc(rows, func(row compare.Row) bool { return row.Verdict == verdict && keep(row) })
	}
	allocatesAlike := has(compare.Same, isAllocation) && !slices.ContainsFunc(rows, func(row compare.Row) bool { return isAllocation(row) && row.Verdict != compare.Same })
	switch elapsed := rows[0]; {
	case has(compare.Worse, isAllocation) && !c.mayTrade, c.onlyAllocation && allocatesAlike, elapsed.Verdict != compare.Inconclusive:
		return true
	case elapsed.ChangeLow == nil:
		// Until there is an interval, a slowdown could not have shown.
		return false
	case math.Abs(slowdown(elapsed)) <= j.Threshold:
		return true
	default:
		// A fix that its allocations have proved gets a few more rounds, to put a verdict on its time too.
		return has(compare.Better, isAllocation) && slowdown(elapsed) < 0 && rounds >= mostRounds*2/3
	}
}

// slowdown is the row's change, with harm as positive.
func slowdown(row compare.Row) float64 {
	if row.HigherIsBetter {
		return -finding.Value(row.Change)
	}
	return finding.Value(row.Change)
}

// judge words the worst harm and the gains of the target that gains most.
func (j *job) judge(rows []compare.Row, mayTrade bool) (harm, gain string) {
	// A time that is merely inconclusive can still look bad enough to keep a patch back.
	const doubtful = 3
	var gains, prices []string
	gainer := ""
	for _, row := range rows {
		isQuicker := slices.ContainsFunc(rows, func(other compare.Row) bool {
			return other.Name == row.Name && isTime(other) && other.Verdict == compare.Better
		})
		switch {
		case row.Verdict == compare.Worse && mayTrade && isQuicker && (isAllocation(row) || row.Unit == run.UnitPeakMemory):
			prices = append(prices, movement(row))
		case row.Verdict == compare.Worse:
			return fmt.Sprintf("%s got worse: %s", row.Name, movement(row)), ""
		case isTime(row) && row.ChangeLow != nil && slowdown(row) > doubtful*j.Threshold:
			harm = fmt.Sprintf("%s may have got slower: %s", row.Name, movement(row))
		case row.Verdict == compare.Better && (gainer == "" || gainer == row.Name) &&
			(isTime(row) || isAllocation(row) || row.Unit == run.UnitCPUTime || row.Unit == run.UnitPeakMemory):
			gains, gainer = append(gains, movement(row)), row.Name
		}
	}
	if gains == nil {
		return harm, ""
	}
	if gain = fmt.Sprintf("%s got better: %s", gainer, units.List(gains, "and")); prices != nil {
		gain += ", at the price of " + units.List(prices, "and")
	}
	return harm, gain
}

func movement(row compare.Row) string {
	if row.Change == nil {
		return row.Unit + " rose from 0"
	}
	return fmt.Sprintf("%s %+.0f%%", row.Unit, 100**row.Change)
}
