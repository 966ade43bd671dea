package render

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

// Load writes the outcome of sending traffic.
func (p *Printer) Load(l *run.Load) {
	pace := "as fast as it answers"
	if l.Rate != nil {
		pace = units.Number(*l.Rate) + " a second"
	}
	p.Line("%s   %s, %s, for %s", p.bold(l.Method+" "+l.URL), units.Count(float64(l.Connections), "connection"), pace, units.Duration(float64(l.DurationNS)))
	p.Line("\n    %s   %s/s   %s", p.bold(units.Number(l.RPS)+" requests/s"), units.Bytes(l.BytesPerSecond), units.Count(float64(l.Requests), "request"))
	p.loadSummary(l)
	if l.OwnCPUNS > 0 {
		p.Line("    hone     %s of CPU per request", units.Duration(l.OwnCPUNS))
	}
	if len(l.Histogram) == 0 {
		return
	}
	const longestBar = 40
	tallest := slices.MaxFunc(l.Histogram, func(a, b run.Bucket) int { return int(a.Count - b.Count) }).Count
	var rows [][]styled
	for _, bucket := range l.Histogram {
		bar := strings.Repeat("█", int((bucket.Count*longestBar+tallest-1)/tallest))
		rows = append(rows, []styled{plain("≤ " + units.Duration(float64(bucket.UpToNS))), plain(units.Number(float64(bucket.Count))), p.place(bar)})
	}
	p.Line("")
	p.table("    ", "rrl", rows)
}

// loadSummary writes the latencies, statuses and errors.
func (p *Printer) loadSummary(l *run.Load) {
	if t := l.Latency; t.Mean != nil {
		at := func(figure *float64) string { return units.Duration(finding.Value(figure)) }
		p.Line("    latency  p50 %s   p90 %s   p99 %s   p99.9 %s   max %s", at(t.P50), at(t.P90), at(t.P99), at(t.P999), at(t.Max))
		p.Line("             mean %s   deviation %s", at(t.Mean), at(t.Stddev))
	}
	if statuses := counts(l.Status); statuses != "" {
		p.Line("    status   %s", statuses)
	}
	if errors := counts(l.Errors); errors != "" {
		p.Line("    errors   %s", p.bad(errors))
	}
}

func counts(byName map[string]int64) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if byName[name] > 0 {
			parts = append(parts, fmt.Sprintf("%s: %s", name, units.Number(float64(byName[name]))))
		}
	}
	return strings.Join(parts, "   ")
}
