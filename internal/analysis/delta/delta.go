// Package delta says why two measurements differ, from their findings and their code.
package delta

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
)

// Side is one of the two measurements.
type Side struct {
	finding.Target
	Model *program.Model
	// Time is the nanoseconds that its CPU shares are shares of. It comes from the unprofiled
	// samples, since the machine may have changed speed between the two profiles.
	Time float64
}

const mostOfEach = 5

// Explain lists what moved.
func Explain(before, after Side) []compare.Reason {
	moved, kept := waits(before, after), holders(before, after)
	before.Findings, after.Findings = finding.ByLine(before.Findings), finding.ByLine(after.Findings)
	var reasons []compare.Reason
	for _, some := range [][]compare.Reason{moved, kept, times(before, after), allocations(before, after), inlining(before, after)} {
		reasons = append(reasons, some[:min(len(some), mostOfEach)]...)
	}
	return reasons
}

func byChange(reasons []compare.Reason) []compare.Reason {
	slices.SortFunc(reasons, func(a, b compare.Reason) int {
		return cmp.Or(cmp.Compare(math.Abs(finding.Value(b.Value)-finding.Value(b.Base)), math.Abs(finding.Value(a.Value)-finding.Value(a.Base))), cmp.Compare(a.Text, b.Text), cmp.Compare(a.Function, b.Function))
	})
	return reasons
}

// times gives the functions whose cost moved by more than sampling explains. The
// margin is three standard errors, since there are many functions to be unlucky with.
func times(before, after Side) (reasons []compare.Reason) {
	if before.CPUSamples == 0 || after.CPUSamples == 0 {
		return nil
	}
	shares := map[string][2]float64{}
	for i, side := range []Side{before, after} {
		for _, f := range side.Findings {
			name := symbol.Short(f.Function)
			share := shares[name]
			share[i] += finding.Value(f.CPUShare)
			shares[name] = share
		}
	}
	variance := func(share float64, side Side) float64 {
		n := float64(side.CPUSamples)
		return side.Time * side.Time * max(share*(1-share), 1/n) / n
	}
	sampledTime := func(ns float64) string {
		switch {
		case ns == 0:
			return "no samples"
		case after.Per == "total":
			return units.Duration(ns)
		}
		return units.Duration(ns) + " per " + after.Per
	}
	for function, share := range shares {
		was, is := share[0]*before.Time, share[1]*after.Time
		if math.Abs(is-was) <= max(3*math.Sqrt(variance(share[0], before)+variance(share[1], after)), 0.01*before.Time) {
			continue
		}
		name := cmp.Or(symbol.Brief(function), "The runtime's own work")
		text := fmt.Sprintf("%s: %s → %s", name, sampledTime(was), sampledTime(is))
		reasons = append(reasons, compare.Reason{Kind: "time", Function: function, Base: &was, Value: &is, Text: text})
	}
	return byChange(reasons)
}

// lineKey names a line wherever in its function it stands.
type lineKey struct{ function, text string }

func sortedKeys(lines map[lineKey]*line) []lineKey {
	return slices.SortedFunc(maps.Keys(lines), func(a, b lineKey) int {
		return cmp.Or(cmp.Compare(a.function, b.function), cmp.Compare(a.text, b.text))
	})
}

// line is what one line allocates.
type line struct {
	finding.Finding
	allocs, bytes, error float64
}

func linesOf(side Side) map[lineKey]*line {
	lines := map[lineKey]*line{}
	for _, f := range side.Findings {
		if f.File == "" || finding.Value(f.Allocs) == 0 {
			continue
		}
		key := lineKey{symbol.Short(f.Function), strings.Join(strings.Fields(cmp.Or(f.Source, fmt.Sprint(f.Function, f.Line))), " ")}
		if lines[key] == nil {
			lines[key] = &line{Finding: f}
		} else if finding.Value(f.Allocs) > finding.Value(lines[key].Allocs) {
			lines[key].Finding = f
		}
		l := lines[key]
		l.allocs, l.bytes, l.error = l.allocs+*f.Allocs, l.bytes+finding.Value(f.Bytes), l.error+*f.Allocs*finding.Value(f.AllocsError)
	}
	return lines
}

func (l *line) differs(other *line) bool {
	larger := max(l.allocs, other.allocs)
	noise := 0.05 + (l.error+other.error)/larger
	return math.Abs(l.allocs-other.allocs) > max(noise*larger, 0.01) || math.Abs(l.bytes-other.bytes) > max((noise+0.1)*max(l.bytes, other.bytes), 8)
}

// allocations gives the lines that began or stopped allocating, or allocate differently.
// Lines are matched by their text within their function. Of the rest, one that allocates
// the same is no news if it was only reworded, or only went to another function.
func allocations(before, after Side) (reasons []compare.Reason) {
	// A side with no heap profile has not stopped allocating.
	if slices.ContainsFunc(slices.Concat(before.Findings, after.Findings), func(f finding.Finding) bool { return f.Allocs == nil }) {
		return nil
	}
	was, is := linesOf(before), linesOf(after)
	pair := func(related func(old, now lineKey) bool) {
		oldKeys := sortedKeys(was)
		for _, key := range sortedKeys(is) {
			for _, oldKey := range oldKeys {
				if old := was[oldKey]; old != nil && was[key] == nil && is[oldKey] == nil && related(oldKey, key) && !old.differs(is[key]) {
					was[key] = old
					delete(was, oldKey)
				}
			}
		}
	}
	pair(func(old, now lineKey) bool { return old.function == now.function })
	pair(func(old, now lineKey) bool { return old.text == now.text && was[old].File == is[now].File })
	pair(func(old, now lineKey) bool { return old.text == now.text })
	for key := range was {
		if is[key] == nil {
			is[key] = &line{}
		}
	}
	for key, now := range is {
		old := cmp.Or(was[key], &line{})
		if !old.differs(now) {
			continue
		}
		at, text := now, ""
		figures := func(l *line) string { return units.Count(l.allocs, "alloc") + ", " + units.Bytes(l.bytes) }
		switch {
		case old.allocs == 0:
			text = fmt.Sprintf("began to allocate (%s). %s", figures(now), now.Cause)
		case now.allocs == 0:
			at, text = old, fmt.Sprintf("stopped allocating (was %s: %s).", figures(old), old.Kind)
		default:
			text = fmt.Sprintf("went from %s to %s.", figures(old), figures(now))
		}
		kind := "allocation"
		if slices.Contains([]finding.Kind{finding.Escape, finding.Boxing, finding.Closure}, at.Kind) && old.allocs*now.allocs == 0 {
			kind = "escape"
		}
		reasons = append(reasons, compare.Reason{
			Kind: kind, Function: at.Function, File: at.File, Line: at.Line, Base: &old.allocs, Value: &now.allocs, Text: fmt.Sprintf("`%s` %s", key.text, text),
		})
	}
	return byChange(reasons)
}

// inlining gives the functions of the costly files that the compiler could inline on only one side.
func inlining(before, after Side) (reasons []compare.Reason) {
	paths, costly := map[string][2]string{}, map[string]bool{}
	for i, side := range []Side{before, after} {
		for _, f := range side.Findings {
			pair := paths[f.File]
			pair[i] = f.Path
			paths[f.File] = pair
			_, name, _ := strings.Cut(strings.NewReplacer("(*", "", ")", "").Replace(symbol.Brief(f.Function)), ".")
			costly[f.File+" "+name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		pair := paths[name]
		was, is := decisions(before.Model.File(cmp.Or(pair[0], pair[1]))), decisions(after.Model.File(cmp.Or(pair[1], pair[0])))
		for _, function := range slices.Sorted(maps.Keys(is)) {
			old, existed := was[function]
			now := is[function]
			if !existed || !costly[name+" "+function] || (old.refusal == "") == (now.refusal == "") {
				continue
			}
			text := function + " can now be inlined."
			if now.refusal != "" {
				text = fmt.Sprintf("%s can no longer be inlined (%s).", function, now.refusal)
			}
			reasons = append(reasons, compare.Reason{Kind: "inlining", Function: function, File: name, Line: now.line, Text: text})
		}
	}
	return reasons
}

type decision struct {
	line    int
	refusal string
}

func decisions(file *program.File) map[string]decision {
	all := map[string]decision{}
	for _, function := range file.Funcs() {
		refusal, known := function.NotInlined()
		if !known {
			return nil
		}
		all[function.Name()] = decision{function.FirstLine(), refusal}
	}
	return all
}
