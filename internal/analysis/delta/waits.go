package delta

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/model/wall"
)

// waits gives those that moved by much of the elapsed time, or of that of the slowest requests.
func waits(before, after Side) (reasons []compare.Reason) {
	if before.Latency == nil || after.Latency == nil || before.Latency.Unit != after.Latency.Unit {
		return nil
	}
	delays := func(side Side) []finding.Finding {
		return slices.DeleteFunc(slices.Clone(side.Findings), func(f finding.Finding) bool { return !f.IsDelay() })
	}
	was, is := delays(before), delays(after)
	var pairs [][2]finding.Finding
	for _, isSame := range []func(old, now finding.Finding) bool{
		func(old, now finding.Finding) bool { return old.Key == now.Key },
		func(old, now finding.Finding) bool { return old.Kind == now.Kind && old.Source == now.Source },
		func(old, now finding.Finding) bool { return old.Kind == now.Kind && old.Function == now.Function },
		func(old, now finding.Finding) bool { return isSameCall(old, now) || isSameCall(now, old) },
	} {
		is = slices.DeleteFunc(is, func(now finding.Finding) bool {
			i := slices.IndexFunc(was, func(old finding.Finding) bool { return isSame(old, now) })
			if i >= 0 {
				pairs = append(pairs, [2]finding.Finding{was[i], now})
				was = slices.Delete(was, i, i+1)
			}
			return i >= 0
		})
	}
	for _, old := range was {
		pairs = append(pairs, [2]finding.Finding{old, {}})
	}
	for _, now := range is {
		pairs = append(pairs, [2]finding.Finding{{}, now})
	}
	for _, pair := range pairs {
		if reason, ok := moved(pair[0], pair[1], before.Latency, after.Latency); ok {
			reasons = append(reasons, reason)
		}
	}
	return byChange(reasons)
}

// isSameCall pairs calls in a row with what is left of them once they are made together.
func isSameCall(serial, single finding.Finding) bool {
	return serial.Kind == finding.SerialCalls && single.Kind == finding.IOWait &&
		(serial.File == single.File || slices.ContainsFunc(serial.Evidence, func(step finding.Evidence) bool { return step.File == single.File }))
}

// moved has no test of significance, as each side has one trace. So it asks for a large change.
func moved(old, now finding.Finding, before, after *finding.Latency) (compare.Reason, bool) {
	const ofWhole, ofItself, ofSlowest = 0.05, 0.15, 0.4
	at := now
	if now.Kind == "" {
		at = old
	}
	was, is := finding.Value(old.LatencyShare)*before.MeanNS, finding.Value(now.LatencyShare)*after.MeanNS
	from, to, per := was, is, cmp.Or(map[wall.Unit]string{wall.Request: "per request", wall.Task: "per task", wall.Operation: "per op"}[after.Unit], "in all")
	if math.Abs(is-was) < max(ofWhole*max(before.MeanNS, after.MeanNS), ofItself*max(was, is)) {
		slowBefore, slowAfter := finding.Value(before.SlowNS), finding.Value(after.SlowNS)
		from, to, per = finding.Value(old.SlowShare)*slowBefore, finding.Value(now.SlowShare)*slowAfter, "in the slowest hundredth"
		// A few requests meet a bad moment by chance, so the mean has to agree.
		if math.Abs(to-from) <= ofSlowest*max(slowBefore, slowAfter) || (to-from)*(is-was) <= 0 || math.Abs(is-was) < 2*ofItself*max(was, is) {
			return compare.Reason{}, false
		}
	}
	word := func(ns float64) string {
		if ns == 0 {
			return "next to nothing"
		}
		return units.Duration(ns)
	}
	kind := string(at.Kind)
	if old.Kind != "" && old.Kind != at.Kind {
		kind = fmt.Sprintf("%s, now %s", old.Kind, at.Kind)
	}
	text := fmt.Sprintf("%s: %s → %s %s.", kind, word(from), word(to), per)
	if at.Source != "" {
		text = fmt.Sprintf("`%s` %s", at.Source, text)
	}
	return compare.Reason{Kind: "wait", Function: at.Function, File: at.File, Line: at.Line, Base: &was, Value: &is, Text: text}, true
}
