// Package cpuqueue explains the time in which goroutines are ready to run, and have no core.
package cpuqueue

import (
	"fmt"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/analysis/engine"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/rules/wait"
)

// Rule is the kind cpu-queue.
var Rule = engine.Rule{Kind: finding.CPUQueue, Needs: []attribute.Op{attribute.OpRunnable}, Run: run}

func run(pass *engine.Pass, cost *attribute.Cost) (claim engine.Claim, ok bool) {
	// Every wake-up takes some microseconds, and a few requests always meet a bad moment.
	const leastShare, leastSlowShare, mostlyBusy = 0.1, 0.3, 0.5
	t := pass.Trace
	mean, slow := t.Shares(cost.Delay)
	claim.Subject, claim.Cause = "the cores", wait.Waiters(pass)+" are ready to run, and wait for a core."
	if t.Procs > 0 {
		claim.Cause += fmt.Sprintf(" GOMAXPROCS is %d%s, and on average %.1f goroutines run.", t.Procs, limits(t), t.Busy)
	}
	isFull := t.Busy >= mostlyBusy*float64(t.Procs)
	if isFull && cost.Function != "" {
		claim.Cause += " Of your code, this keeps the cores busiest."
	}
	switch claim.Advice = "Use less CPU, add cores, or let fewer in at a time."; {
	case t.CPULimit > 0 && t.CPULimit < float64(t.Procs) && t.Busy > mostlyBusy*t.CPULimit:
		claim.Advice = "Use less CPU, or raise the container's limit. Once that is used up the kernel stops the whole process, which a trace shows as running or as this wait."
	case !isFull:
		claim.Advice = "The cores are mostly free, so the work comes in bursts, or other processes have the machine. Hand work between goroutines less often."
		if t.Unit.IsRequest() {
			claim.Advice += " Keep a load generator on another machine."
		}
	case t.Procs < t.Cores && (t.CPULimit == 0 || t.CPULimit > float64(t.Procs)):
		claim.Advice = "Raise GOMAXPROCS, since there are more cores to be had, or use less CPU."
	}
	return claim, wait.Matters(pass, cost.Delay) && (mean >= leastShare || slow >= leastSlowShare && isFull)
}

func limits(t *attribute.Trace) string {
	switch {
	case t.Cores == 0:
		return " (a trace does not show a container's limit)"
	case t.CPULimit > 0:
		return ", the container's limit is " + units.Count(t.CPULimit, "CPU")
	}
	return fmt.Sprintf(", the machine has %s with no container limit", units.Count(float64(t.Cores), "core"))
}
