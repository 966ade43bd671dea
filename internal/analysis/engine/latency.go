package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/wall"
	"github.com/hone/hone/internal/program"
)

// shares are those of a delay. There is no slowest hundredth of one program, nor of operations that cannot be told apart.
func (s *session) shares(d attribute.Delay) (mean, slow *float64) {
	ofMean, ofSlow := s.pass.Trace.Shares(d)
	if t := s.pass.Trace; t.Total.Slow == 0 || t.Unit.IsRequest() && t.SlowCount == 0 {
		return &ofMean, nil
	}
	return &ofMean, &ofSlow
}

// addDelay gives the finding of a cost its part of the elapsed time.
func (s *session) addDelay(f *finding.Finding, g *attribute.Cost) {
	if g.Delay.NS == 0 {
		return
	}
	if f.LatencyShare, f.SlowShare = s.shares(g.Delay); g.Op != attribute.OpRunning && g.Op != attribute.OpTestSetup {
		f.WaitNS = new(s.pass.Trace.PerUnit(g.Delay))
	}
	if !g.IsSampled() {
		f.CPUShareError = nil
	}
}

// isPart is false for a line that has next to none of a delay, or all of one that is told on its caller.
func isPart(line, whole attribute.Delay) bool {
	return line.NS > 0.01*whole.NS && line.NS < 0.99*whole.NS
}

// shareOutRunning gives the time that requests ran on a line to the findings about that line's CPU.
func (s *session) shareOutRunning() {
	running, cpu := map[program.Place]attribute.Delay{}, map[program.Place]float64{}
	for _, site := range slices.SortedFunc(maps.Keys(s.pass.Trace.Running), attribute.Site.Compare) {
		running[site.Place()] = running[site.Place()].Plus(s.pass.Trace.Running[site])
	}
	isWork := func(f finding.Finding) bool {
		return !f.Kind.IsWaiting() && f.Path != "" && finding.Value(f.CPUShare) > 0
	}
	for _, line := range finding.ByLine(s.Findings) {
		if isWork(line) {
			cpu[program.Place{File: line.Path, Line: line.Line}] += *line.CPUShare
		}
	}
	for i, f := range s.Findings {
		var sum attribute.Delay
		for _, line := range finding.ByLine(s.Findings[i : i+1]) {
			if at := (program.Place{File: line.Path, Line: line.Line}); isWork(line) {
				sum = sum.Plus(running[at].Times(*line.CPUShare / cpu[at]))
			}
		}
		if sum.NS > 0 && f.LatencyShare == nil {
			s.Findings[i].LatencyShare, s.Findings[i].SlowShare = s.shares(sum)
		}
	}
}

// accountForLatency comes after the findings are ranked. Where waiting dominates, it puts the waits first.
func (s *session) accountForLatency() {
	t := s.pass.Trace
	if t == nil || t.Total.NS == 0 {
		return
	}
	s.shareOutRunning()
	busy, _ := t.Shares(t.ByOp[attribute.OpRunning].Plus(t.ByOp[attribute.OpRunnable]).Plus(t.ByOp[attribute.OpCollector]))
	l := &finding.Latency{Unit: t.Unit, Count: t.Count, MeanNS: t.Each(t.Total), MostlyWaits: busy < 0.5, Histogram: t.Histogram}
	if s.Latency, l.Typical, l.Slow = l, s.timeline(t.Typical), s.timeline(t.Slowest); t.Unit.IsRequest() && t.SlowCount > 0 {
		l.SlowNS, l.P50NS, l.P99NS = new(t.Total.Slow/t.SlowCount), new(float64(t.P50)), new(float64(t.P99))
	}
	const muchMore = 1.2
	if t.ClientMean > 0 && t.Unit == wall.Request && !t.HasOtherTraffic() {
		if l.ClientNS = new(t.ClientMean); t.ClientMean > muchMore*l.MeanNS {
			l.OutsideNS = new(t.ClientMean - l.MeanNS)
		}
	}
	byShare := func(a, b finding.Finding) int {
		return cmp.Compare(finding.Value(b.LatencyShare), finding.Value(a.LatencyShare))
	}
	delays := slices.DeleteFunc(slices.Clone(s.Findings), func(f finding.Finding) bool { return !f.IsDelay() })
	slices.SortStableFunc(delays, byShare)
	rest := t.Total.Plus(t.ByOp[attribute.OpRunning].Times(-1))
	for _, f := range delays {
		l.Parts = append(l.Parts, finding.Part{Kind: f.Kind, Key: f.Key, File: f.File, Line: f.Line, Share: *f.LatencyShare, SlowShare: f.SlowShare})
		rest = attribute.Delay{NS: max(rest.NS-*f.LatencyShare*t.Total.NS, 0), Slow: max(rest.Slow-finding.Value(f.SlowShare)*t.Total.Slow, 0)}
	}
	for i, d := range []attribute.Delay{t.ByOp[attribute.OpRunning], rest} {
		mean, slow := s.shares(d)
		l.Parts = append(l.Parts, finding.Part{Kind: []finding.Kind{finding.Running, finding.OtherWaits}[i], Share: *mean, SlowShare: slow})
	}
	if s.pass.Total.CPU == 0 && s.pass.Heap == nil {
		slices.SortStableFunc(s.Findings, byShare)
	} else if l.MostlyWaits {
		s.Findings = append(delays, slices.DeleteFunc(s.Findings, finding.Finding.IsDelay)...)
	}
}

// timeline puts each span on the user's line.
func (s *session) timeline(from *wall.Timeline) *finding.Timeline {
	if from == nil {
		return nil
	}
	t := &finding.Timeline{Handler: symbol.Brief(from.Handler), ElapsedNS: from.Elapsed, Spans: []finding.Span{}}
	for _, lane := range from.Lanes {
		t.Lanes = append(t.Lanes, symbol.Brief(lane))
	}
	for _, span := range from.Spans {
		placed := finding.Span{Lane: span.Lane, StartNS: span.Start, EndNS: span.End, State: span.State, IsCritical: span.IsCritical}
		for _, i := range span.Stack {
			if i >= 0 && i < len(from.Frames) && s.pass.Owns(from.Frames[i].Function, from.Frames[i].File) {
				placed.Function, placed.File, placed.Line = from.Frames[i].Function, s.shorten(from.Frames[i].File), from.Frames[i].Line
				break
			}
		}
		t.Spans = append(t.Spans, placed)
	}
	return t
}
