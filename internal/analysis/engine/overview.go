package engine

import (
	"cmp"
	"slices"

	"github.com/hone/hone/internal/model/finding"
)

// overview adds up the findings if even the largest few leave most of the time unexplained, and is nil otherwise.
func (s *session) overview() *finding.Overview {
	const few, little, leastShare, most = 10, 1.0 / 3, 0.01, 6
	if len(s.Findings) <= few || s.pass.Total.CPU == 0 || finding.Value(finding.Sum(s.Findings[:few]).CPUShare) >= little {
		return nil
	}
	o := &finding.Overview{Calls: []finding.Portion{}, GCShare: s.pass.Collection / s.pass.Total.CPU}
	for _, f := range s.Findings {
		i := slices.IndexFunc(o.Kinds, func(p finding.Portion) bool { return p.Name == string(f.Kind) })
		if i < 0 {
			i, o.Kinds = len(o.Kinds), append(o.Kinds, finding.Portion{Name: string(f.Kind)})
		}
		o.Kinds[i].CPUShare += finding.Value(f.CPUShare)
		o.Kinds[i].Findings++
	}
	o.Kinds = slices.DeleteFunc(o.Kinds, func(p finding.Portion) bool { return p.CPUShare < leastShare })
	slices.SortStableFunc(o.Kinds, func(a, b finding.Portion) int { return cmp.Compare(b.CPUShare, a.CPUShare) })
	for _, call := range s.pass.Branches(most) {
		o.Calls = append(o.Calls, finding.Portion{Name: call.Name, CPUShare: call.Share})
	}
	return o
}
