package finding

import (
	"cmp"
	"slices"
)

// Lists is the findings of a target, as a report shows them.
type Lists struct {
	// Ranked holds the costs in CPU and allocation. A wait that also costs much CPU is here, and not in Waiting.
	Ranked, Waiting, Held []Finding
	// Delays holds what a trace shows of the elapsed time, the largest part first.
	Delays []Finding
	// Elsewhere holds the costs that no line of the user's is behind.
	Elsewhere []Finding
	// Rest is what is past the limit, or too small to act on.
	Rest []Finding
}

// Arrange sorts ranked findings into their lists. A limit of 0 shows them all.
func Arrange(findings []Finding, limit int) (lists Lists) {
	const leastShare, shortList = 0.01, 5
	total, largest := Sum(findings), 0.0
	for _, f := range findings {
		if f.File != "" {
			largest = max(largest, Value(f.CPUShare))
		}
	}
	for _, f := range findings {
		// Where all findings are small, the largest of them still matter.
		list, most, least := &lists.Ranked, limit, min(leastShare, cmp.Or(largest/5, leastShare))
		if f.Kind == HotSpot || f.File == "" {
			least = min(3*leastShare, cmp.Or(2*largest/5, 1)) // with no cause to remove, a small one is not worth reading
		}
		switch {
		case f.Holder != "":
			list = &lists.Held
		case f.Kind.IsHeld():
			list, most = &lists.Held, min(limit, shortList)
		case f.IsDelay() && Value(f.CPUShare) < 10*leastShare, f.LatencyShare != nil && f.CPUShare == nil:
			list = &lists.Delays
		case f.Kind.IsWaiting() && Value(f.CPUShare) < 10*leastShare:
			list, most = &lists.Waiting, min(limit, shortList)
		case f.File == "" && f.Function == "":
			list, most = &lists.Elsewhere, min(limit, shortList)
		}
		matters := list == &lists.Delays || f.Scales || f.Kind.IsHeld() || f.Kind.IsWaiting() || Value(f.CPUShare) >= least && Value(f.CPUShare) > Value(f.CPUShareError) ||
			Value(f.Bytes) >= max(leastShare*Value(total.Bytes), 0.05) || Value(f.Allocs) >= max(leastShare*Value(total.Allocs), 0.0005)
		if limit != 0 && (!matters || len(*list) >= most) {
			list = &lists.Rest
		}
		*list = append(*list, f)
	}
	slices.SortStableFunc(lists.Waiting, func(a, b Finding) int { return cmp.Compare(Value(b.WaitNS), Value(a.WaitNS)) })
	slices.SortStableFunc(lists.Delays, func(a, b Finding) int { return cmp.Compare(Value(b.LatencyShare), Value(a.LatencyShare)) })
	return lists
}

// Sum adds up the CPU shares and allocations of findings.
func Sum(findings []Finding) Finding {
	total := Finding{AllocsExact: true}
	add := func(to **float64, figure *float64) {
		if figure != nil {
			*to = new(Value(*to) + *figure)
		}
	}
	for _, f := range findings {
		add(&total.CPUShare, f.CPUShare)
		add(&total.Bytes, f.Bytes)
		add(&total.Allocs, f.Allocs)
		total.AllocsExact = total.AllocsExact && (f.AllocsExact || Value(f.Allocs) == 0)
	}
	return total
}
