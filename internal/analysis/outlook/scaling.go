package outlook

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

const (
	// leastSpan is the least ratio of sizes over which growth can be told from noise.
	leastSpan = 4
	// A sort reaches an exponent of about 1.15, and data that outgrows a cache a little more.
	steepExponent = 1.5
	leastExponent = 0.7
)

// Fit is how the time grows towards the largest of some benchmarks.
type Fit struct {
	finding.Scaling
	Small, Large *run.Target
}

// Fit returns the steepest growth that a benchmark is a part of. Growth that is not steep is told only with the largest.
func (f Families) Fit(t *run.Target) (best Fit, ok bool) {
	for _, s := range sizesIn(t.Name) {
		members := f.byPattern[keyOf(t, s)]
		// The numbers in the names of functions are often not sizes, so it takes more to trust them.
		isSub := strings.Contains(s.pattern[:strings.IndexByte(s.pattern, 0)], "/")
		if len(members) < 2 || !isSub && len(members) < 3 || !slices.ContainsFunc(members, func(m member) bool { return m.Name == t.Name }) {
			continue
		}
		if fit, fits := fitOf(members); fits && (fit.IsSteep || fit.Large.Name == t.Name) && fit.Exponent > best.Exponent {
			best, ok = fit, true
		}
	}
	return best, ok
}

// fitOf looks at the largest sizes only, since fixed costs hide the growth among the smallest.
func fitOf(members []member) (fit Fit, ok bool) {
	large := members[len(members)-1]
	first := slices.IndexFunc(members, func(m member) bool { return m.size*leastSpan > large.size }) - 1
	if first < 0 {
		return fit, false
	}
	members = members[first:]
	small := members[0]
	fit = Fit{Small: small.Target, Large: large.Target, Scaling: finding.Scaling{
		From: small.Name, To: large.Name, SizeRatio: large.size / small.size,
		TimeRatio: large.Measured[run.UnitTime] / small.Measured[run.UnitTime], Exponent: slope(members),
	}}
	// Other work on the machine lengthens some samples, and the elapsed time more than the CPU time.
	sure := min(fit.TimeRatio, quickest(large.Target, run.UnitTime)/quickest(small.Target, run.UnitTime))
	if cpu := quickest(large.Target, run.UnitCPU) / quickest(small.Target, run.UnitCPU); cpu > 0 && !math.IsInf(cpu, 0) && finding.Value(large.WaitShare) < 0.5 {
		sure = min(sure, cpu)
	}
	least := min(fit.Exponent, math.Log(sure)/math.Log(fit.SizeRatio))
	fit.IsSteep = least >= steepExponent
	return fit, least >= leastExponent
}

func quickest(t *run.Target, unit string) float64 {
	return slices.Min(append(t.Values(unit), t.Measured[unit]))
}

// slope is that of the least-squares line through the logarithms of size and time.
func slope(members []member) float64 {
	var x, y, xx, xy float64
	for _, m := range members {
		size, time := math.Log(m.size), math.Log(m.Measured[run.UnitTime])
		x, y, xx, xy = x+size, y+time, xx+size*size, xy+size*time
	}
	n := float64(len(members))
	return (n*xy - x*y) / (n*xx - x*x)
}

// Tell adds the growth to a target, given the findings of the fit's two benchmarks. Where it is steep, the finding behind it goes first.
func (fit Fit) Tell(t *finding.Target, small, large []finding.Finding) {
	s := fit.Scaling
	ratios := fmt.Sprintf("%s times the input takes %s times as long", units.Ratio(s.SizeRatio), units.Ratio(s.TimeRatio))
	s.Text = fmt.Sprintf("From %s to %s, %s%s.", differing(s.From, s.To), differing(s.To, s.From), ratios, fit.shape())
	if t.Scaling = &s; !s.IsSteep {
		return
	}
	cause, ok := fit.causeIn(small, large)
	if !ok {
		s.Text += " No one finding has most of that growth."
		return
	}
	s.File, s.Line = cause.File, cause.Line
	s.Text += fmt.Sprintf(" Most of that growth is at %s:%d.", s.File, s.Line)
	i := slices.IndexFunc(t.Findings, func(f finding.Finding) bool { return f.Key == cause.Key })
	if i < 0 {
		i = slices.IndexFunc(t.Findings, func(f finding.Finding) bool { return f.File == cause.File && f.Line == cause.Line })
	}
	if i >= 0 && !t.Findings[i].IsWithinError() {
		f := t.Findings[i]
		f.Cause, f.Scales = ratios+", and this line is why. "+f.Cause, true
		t.Findings = slices.Insert(slices.Delete(t.Findings, i, i+1), 0, f)
	}
}

func (fit Fit) shape() string {
	switch e := fit.Exponent; {
	case !fit.IsSteep:
		return ""
	case math.Abs(e-2) <= 0.3:
		return ": the time grows with the square of the size"
	case math.Abs(e-3) <= 0.3:
		return ": the time grows with the cube of the size"
	case e > 3:
		return ": either the work is exponential, or the benchmark's iterations do not all do the same"
	default:
		return fmt.Sprintf(": the time grows as the size to the power of %.1f", e)
	}
}

// differing is the first part of a benchmark's name that is not the same in another.
func differing(name, other string) string {
	others := strings.Split(other, "/")
	for i, part := range strings.Split(name, "/") {
		if i >= len(others) || part != others[i] {
			return part
		}
	}
	return name
}

// causeIn returns the finding that has most of the time that the large benchmark takes beyond its proportion.
func (fit Fit) causeIn(small, large []finding.Finding) (cause finding.Finding, ok bool) {
	type place struct {
		file string
		line int
	}
	// A line may be of another kind, or a part of another finding, at another size.
	before, after := map[place]float64{}, map[place]float64{}
	for _, line := range finding.ByLine(small) {
		before[place{line.File, line.Line}] += finding.Value(line.CPUShare)
	}
	for _, line := range finding.ByLine(large) {
		after[place{line.File, line.Line}] += finding.Value(line.CPUShare)
	}
	proportional := fit.SizeRatio / fit.TimeRatio
	most := (1 - proportional) / 2
	for _, f := range large {
		excess := 0.0
		for _, line := range finding.ByLine([]finding.Finding{f}) {
			if at, share := (place{line.File, line.Line}), finding.Value(line.CPUShare); share > 0 {
				excess += share * (1 - proportional*before[at]/after[at])
			}
		}
		if excess *= 1 - finding.Value(fit.Large.WaitShare); excess > most && f.File != "" {
			cause, most, ok = f, excess, true
		}
	}
	return cause, ok
}
