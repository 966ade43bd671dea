package explain

import (
	"slices"

	"github.com/hone/hone/internal/model/finding"
)

// join makes one finding of those on a line that have the same cause, and of all that the benchmark itself does there.
func (e *explainer) join(findings []finding.Finding) []finding.Finding {
	joined := findings[:0]
	for _, f := range findings {
		i := slices.IndexFunc(joined, func(other finding.Finding) bool {
			return other.Line == f.Line && other.Path == f.Path && other.Kind == f.Kind && f.WaitNS == nil && (f.Kind == finding.Harness || other.Cause == f.Cause)
		})
		if i < 0 {
			joined = append(joined, f)
			continue
		}
		other := joined[i]
		// The words are those of the costlier. A difference of a few samples should not decide that.
		lead := finding.Value(other.CPUShare) - finding.Value(f.CPUShare)
		if lead > 0.03 || lead > -0.03 && finding.Value(other.Bytes) > finding.Value(f.Bytes) {
			f, other = other, f
		}
		if f.Bytes != nil {
			f.Bytes, f.Allocs, f.AllocsExact = new(*f.Bytes+*other.Bytes), new(*f.Allocs+*other.Allocs), f.AllocsExact && other.AllocsExact
		}
		f.Related = append(f.Related, other.Related...)
		f.LargestBytes = max(f.LargestBytes, other.LargestBytes)
		if f.CPUShare != nil {
			f.CPUShare, f.GCShare = new(*f.CPUShare+*other.CPUShare), new(*f.GCShare+*other.GCShare)
			f.CPUShareError = e.errorOf(*f.CPUShare)
		}
		joined[i] = f
	}
	return joined
}

// foldInlinedConstructors gives an object the time of the inlined constructor that fills it in.
func (e *explainer) foldInlinedConstructors() {
	for _, g := range e.ordered {
		compute := e.groups[groupKey{site: g.site, op: opCompute}]
		if g.op != opNew || g.callee == "" || compute == nil {
			continue
		}
		for p, w := range compute.eachPart {
			if p.callee == g.callee && p.inner.Inlined {
				g.cpu, compute.cpu = g.cpu+w.cpu, compute.cpu-w.cpu
				delete(compute.parts, p)
			}
		}
	}
}
