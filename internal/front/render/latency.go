package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/model/wall"
)

// addLatency leads with the elapsed time that the waits are parts of.
func (w *Worded) addLatency(t finding.Target) {
	l := t.Latency
	if l == nil {
		return
	}
	w.Leads = slices.DeleteFunc(w.Leads, func(lead string) bool { return lead == t.Waiting })
	subject := map[wall.Unit]string{
		wall.Request: "A request takes %s in the server", wall.Task: "A task takes %s", wall.Operation: "An operation takes %s",
		wall.Program: "The program takes %s", wall.Goroutines: "Goroutines that are not idle take %s in all",
	}[l.Unit]
	if subject == "" {
		subject = "It takes %s"
	}
	lead := fmt.Sprintf(subject+", and runs for %s of that.", units.Duration(l.MeanNS), units.Duration(l.RunningShare()*l.MeanNS))
	if l.Unit == wall.Goroutines {
		lead = strings.Replace(lead, "runs", "run", 1)
	}
	if l.P99NS != nil {
		lead += fmt.Sprintf(" That is the mean of %s that were traced; p99 is %s.", units.Number(l.Count), units.Duration(*l.P99NS))
	}
	if l.OutsideNS != nil {
		lead += fmt.Sprintf(" The client saw %s, so %s is outside the handler: in the network, waiting to be read, or in the client.",
			units.Duration(*l.ClientNS), units.Duration(*l.OutsideNS))
	}
	w.Leads = append(w.Leads, lead)
}

// costOfRest words the cost of the findings that are not shown, with the elapsed time of those that are waits.
func costOfRest(rest []finding.Finding, t finding.Target) string {
	sum, share := finding.Sum(rest), 0.0
	for _, f := range rest {
		if f.IsDelay() {
			share += finding.Value(f.LatencyShare)
		}
	}
	if share < 0.005 {
		return cost(sum, t.Per)
	} else if sum.CPUShare == nil && sum.Bytes == nil {
		return units.Percent(share) + " of the elapsed time"
	}
	return units.Percent(share) + " of the elapsed time · " + cost(sum, t.Per)
}

// withDelay words a finding's cost, with its part of the elapsed time first if that is what it is about.
func withDelay(f finding.Finding, t finding.Target) string {
	if t.Latency == nil || f.LatencyShare == nil || !f.IsDelay() && f.CPUShare != nil {
		return cost(f, t.Per)
	}
	l, of, per := t.Latency, "the time", ""
	if l.Unit.IsRequest() {
		of, per = "latency", " per "+string(l.Unit)
	} else if l.Unit == wall.Operation {
		per = " per op"
	}
	parts := []string{units.Percent(*f.LatencyShare) + " of " + of, units.Duration(*f.LatencyShare*l.MeanNS) + per}
	if slow := finding.Value(f.SlowShare); slow >= 0.005 {
		parts = append(parts, units.Percent(slow)+" of the slowest")
	}
	if cpu := finding.Value(f.CPUShare); cpu >= 0.005 {
		parts = append(parts, units.Percent(cpu)+" of CPU")
	}
	return strings.Join(parts, " · ")
}
