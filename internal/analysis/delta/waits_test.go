package delta

import (
	"strings"
	"testing"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/wall"
)

func TestOnlyTheWaitsThatMovedAreTold(t *testing.T) {
	const ms = 1e6
	type delay struct {
		kind       finding.Kind
		source     string
		mean, slow float64
	}
	side := func(delays ...delay) (s Side) {
		s.Latency = &finding.Latency{Unit: wall.Request, SlowNS: new(0.0)}
		for _, d := range delays {
			s.Latency.MeanNS += d.mean * ms
			*s.Latency.SlowNS += d.slow * ms
		}
		for _, d := range delays {
			s.Findings = append(s.Findings, finding.Finding{
				Kind: d.kind, Key: string(d.kind) + d.source, File: "m.go", Function: "f" + d.source, Source: d.source,
				LatencyShare: new(d.mean * ms / s.Latency.MeanNS), SlowShare: new(d.slow * ms / *s.Latency.SlowNS),
			})
		}
		return s
	}
	before := side(delay{finding.PoolWait, "a", 100, 100}, delay{finding.SerialCalls, "b", 40, 40}, delay{finding.Sleep, "c", 3, 300}, delay{finding.LockContention, "d", 20, 20})
	after := side(delay{finding.IOWait, "e", 10, 10}, delay{finding.LockContention, "d", 22, 40})
	var got []string
	for _, reason := range waits(before, after) {
		got = append(got, reason.Text)
	}
	want := "`a` pool-wait: 100 ms → next to nothing per request.\n`e` serial-calls, now io-wait: 40 ms → 10 ms per request.\n" +
		"`c` sleep: 300 ms → next to nothing in the slowest hundredth."
	if strings.Join(got, "\n") != want || waits(before, before) != nil {
		t.Errorf("got %q", got)
	}
}
