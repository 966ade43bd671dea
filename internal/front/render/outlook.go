package render

import (
	"fmt"
	"strings"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
)

// addOutlook words what holds for the target as a whole.
func (w *Worded) addOutlook(t finding.Target) {
	if t.Scaling != nil {
		w.Leads = append(w.Leads, t.Scaling.Text)
	}
	o := t.Overview
	if o == nil {
		return
	}
	advice := "A build with a profile (hone export -o default.pgo) helps such code without an edit."
	if o.GCShare >= 0.1 {
		advice += fmt.Sprintf(" Collecting garbage takes %s in all, which a higher GOGC trades for memory.", units.Percent(o.GCShare))
	}
	w.Leads = append(w.Leads, "The time is spread thin, so no one line will change much. "+advice)
	var kinds, calls []string
	for _, p := range o.Kinds {
		kinds = append(kinds, fmt.Sprintf("%s %s in %s", p.Name, units.Percent(p.CPUShare), units.Count(float64(p.Findings), "place")))
	}
	for _, p := range o.Calls {
		calls = append(calls, symbol.Brief(p.Name)+" "+units.Percent(p.CPUShare))
	}
	if calls != nil {
		w.Leads = append(w.Leads, "By call, with all that runs beneath it: "+strings.Join(calls, ", ")+". hone why --focus NAME explains one of them alone.")
	}
	w.Leads = append(w.Leads, "By kind: "+strings.Join(kinds, ", ")+".")
}

// outlookOf words the most that a finding could bring. total is the sum of its target's findings.
func outlookOf(f, total finding.Finding) string {
	const leastSpeedup = 1.005
	switch g := f.Gain; {
	case f.RetainedBytes != nil:
		return "Removing this would free up to " + units.Bytes(*f.RetainedBytes) + "."
	case f.Goroutines != nil:
		return "Removing this would end up to " + units.Count(*f.Goroutines, "goroutine") + "."
	case g != nil && g.IsOpen && g.Of == finding.OfCPU:
		return "Removing this would get many times as much done: it is nearly all of the CPU time."
	case g != nil && g.IsOpen:
		return "Removing this would make it many times as fast: it is nearly all of the time."
	case g != nil && g.Speedup >= leastSpeedup && g.Of == finding.OfCPU:
		return "Removing this would get up to " + units.Ratio(g.Speedup) + " times as much done in the same CPU time."
	case g != nil && g.Speedup >= leastSpeedup:
		return "Removing this would make it up to " + units.Ratio(g.Speedup) + " times as fast."
	case g == nil && f.IsDelay():
		return "Removing this would save its own time, and more if that shortens a queue."
	case g == nil && f.WaitNS != nil:
		return "Removing this would save at most the wait, and less where goroutines wait at the same time."
	case finding.Value(f.Bytes) >= 0.005*finding.Value(total.Bytes) && finding.Value(f.Bytes) > 0:
		return "Removing this would save up to " + units.Percent(*f.Bytes / *total.Bytes) + " of the bytes allocated."
	case g != nil:
		return "Removing this would gain less than 1%."
	case f.IsWithinError():
		return "Removing this would gain too little to measure."
	}
	return ""
}
