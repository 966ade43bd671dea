package engine

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hone/hone/internal/analysis/attribute"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/program"
)

// Z95 is how many standard errors a 95% interval reaches.
const Z95 = 1.96

// add makes the finding of a story. It stands on the first cost's line.
func (s *session) add(story Story, claim Claim) {
	lead, whole := story[0], s.pass.Sum(story)
	if whole.Key = lead.Key; claim.IsMoved {
		whole.Site = s.pass.SiteAt(claim.At)
	}
	f := s.figures(whole)
	f.Kind, f.Cause, f.Advice, f.Assumes, f.Evidence = claim.Kind, claim.Cause, claim.Advice, append([]string{}, claim.Assumes...), []finding.Evidence{}
	if f.Holder = claim.Holder; len(f.Assumes) > 0 {
		f.Advice += " This assumes that " + strings.Join(f.Assumes, ", and that ") + "."
	}
	for _, step := range claim.Evidence {
		f.Evidence = append(f.Evidence, finding.Evidence{File: s.shorten(step.File), Line: step.Line, Text: step.Text, Directive: s.directive(step.Place)})
	}
	if claim.At.Place() == (program.Place{File: whole.File, Line: whole.Line}) {
		f.Column = claim.At.Column()
	}
	for figure, value := range map[**float64]float64{
		&f.WaitNS: claim.WaitNS, &f.RetainedBytes: claim.RetainedBytes, &f.RetainedError: claim.RetainedError, &f.Goroutines: claim.Goroutines, &f.Growth: claim.Growth,
	} {
		if value > 0 {
			*figure = &value
		}
	}
	// A block profile adds up all goroutines, and a trace only those that were waited for.
	s.addDelay(&f, whole)
	// Which line leads can change from run to run, so a gathered finding is known by its subject.
	switch text := cmp.Or(f.Source, fmt.Sprint(f.Line)); {
	case lead.Claim.Subject != "":
		f.Key = keyOf(f.Kind, withoutFolders().ReplaceAllString(lead.Claim.Subject, " $1"))
	case lead.Moments == nil:
		f.Key = keyOf(f.Kind, lead.Op, lead.Function, lead.Callee, lead.Object(), text)
	case lead.File == "":
		f.Key = keyOf(f.Kind, lead.Callee)
	default:
		f.Key = keyOf(f.Kind, attribute.Op(""), lead.Function, "", "", text)
	}
	if lead.Moments != nil {
		f.CPUShareError, f.LargestBytes = nil, 0
	}
	for i, c := range story {
		s.claimed[c.Cost] = true
		if !claim.IsArtefact {
			f.Claims = append(f.Claims, claimOf(c, claim))
		}
		if c.Place() == whole.Place() || slices.ContainsFunc(story[:i], func(earlier Claimed) bool { return earlier.Place() == c.Place() }) {
			continue
		}
		line := s.pass.Sum(slices.DeleteFunc(slices.Clone(story[i:]), func(other Claimed) bool { return other.Place() != c.Place() }))
		if line.Key = c.Key; line.CPU+line.GC+line.Allocs > 0 || isPart(line.Delay, whole.Delay) && line.File != "" {
			own := s.figures(line)
			s.addDelay(&own, line)
			f.Related = append(f.Related, finding.Site{
				File: own.File, Line: own.Line, Function: own.Function, Path: own.Path, Source: own.Source, CPUShare: own.CPUShare, Bytes: own.Bytes, Allocs: own.Allocs,
				Directive: own.Directive, LatencyShare: own.LatencyShare,
			})
		}
	}
	if claim.IsMoved {
		f.Claims = append(f.Claims, finding.Claim{Kind: f.Kind, Path: f.Path, Line: f.Line, Remedy: claim.Remedy})
	}
	s.Findings = append(s.Findings, f)
}

func claimOf(c Claimed, joined Claim) finding.Claim {
	chain := c.Claim.Chain
	claim := finding.Claim{Kind: joined.Kind, Path: c.File, Line: c.Line, Largest: c.Largest(), Escapes: chain.Depth > 0, Remedy: joined.Remedy, Callee: joined.At.Call().Name}
	for _, step := range chain.Steps {
		claim.Trail = append(claim.Trail, finding.Evidence{File: step.File, Line: step.Line})
	}
	return claim
}

// withoutFolders matches a place in a subject, and keeps only the file.
var withoutFolders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` \S*?([^/ ]+\.go):\d+`) })

func keyOf(parts ...any) string { return fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, parts...))) }

// figures returns a finding with a cost's place and figures.
func (s *session) figures(g *attribute.Cost) finding.Finding {
	p, f := s.pass, finding.Finding{Line: g.Line, Function: g.Function, Path: g.File}
	if g.File != "" {
		f.File, f.Source = s.shorten(g.File), g.Code().Text(g.Line)
		f.Directive = s.directive(program.Place{File: g.File, Line: g.Line})
	}
	if total := p.Total.CPU; total > 0 {
		f.CPUShare, f.GCShare, f.CPUShareError = new((g.CPU+g.GC)/total), new(g.GC/total), s.errorOf((g.CPU+g.GC)/total)
	}
	if p.Heap != nil {
		f.Allocs, f.Bytes, f.LargestBytes = &g.Allocs, &g.Bytes, g.Largest()
		f.AllocsExact = p.HeapRate == 1 && (p.CountsTiny || g.Sizes[attribute.TinyBlock] == 0)
		if p.HeapRate > 1 && g.AllocsVariance > 0 {
			f.AllocsError = new(Z95 * math.Sqrt(g.AllocsVariance) / g.Allocs)
		}
	}
	return f
}

// errorOf is half the width of Wilson's interval for a share of the CPU samples, or nil if their number is unknown.
func (s *session) errorOf(share float64) *float64 {
	n := float64(s.pass.CPUSamples)
	if n == 0 {
		return nil
	}
	return new(Z95 * math.Sqrt(max(share*(1-share), 0)/n+Z95*Z95/(4*n*n)) / (1 + Z95*Z95/n))
}

// conclude merges, ranks and names the findings.
func (s *session) conclude() {
	s.merge()
	if s.pass.Uncounted > 0 {
		s.Findings = append(s.Findings, finding.Finding{
			Kind: finding.HotSpot, Key: "uncounted", Allocs: &s.pass.Uncounted, Bytes: new(0.0), Evidence: []finding.Evidence{}, Assumes: []string{},
			Cause: fmt.Sprintf("%s under 16 bytes could not be placed on a line. Such objects share a block, and this runtime records only the one that opens it.",
				units.Count(s.pass.Uncounted, "allocation")),
			Advice: "They belong to the lines whose figures are marked as estimates, or to lines like them.",
		})
	}
	// Twins are numbered in the order of the source, which does not change from run to run as their costs do.
	slices.SortStableFunc(s.Findings, func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	twins := map[string]int{}
	for i, f := range s.Findings {
		if twins[f.Key]++; twins[f.Key] > 1 {
			s.Findings[i].Key = keyOf(f.Key, twins[f.Key])
		}
	}
	slices.SortStableFunc(s.Findings, func(a, b finding.Finding) int { return slices.Compare(s.rankOf(b), s.rankOf(a)) })
}

// rankOf puts cost that is beyond doubt before cost that is within its error.
func (s *session) rankOf(f finding.Finding) []float64 {
	value := finding.Value
	switch {
	case f.Kind.IsHeld():
		growth := value(f.Growth)
		// All that a program keeps has grown, and by how much depends on when its earlier dump fell.
		if s.pass.IsProgram && !s.pass.PerUnit {
			growth = 0
		}
		return []float64{-1, min(value(f.RetainedBytes), 1), growth, value(f.RetainedBytes) + value(f.Goroutines)}
	case !f.IsWithinError():
		return []float64{value(f.CPUShare), value(f.Bytes), value(f.WaitNS)}
	case value(f.AllocsError) >= 1:
		return []float64{0, 0, value(f.WaitNS), value(f.CPUShare), value(f.Bytes)}
	}
	return []float64{0, value(f.Bytes), value(f.WaitNS), value(f.CPUShare)}
}

// merge makes one finding of those on a line that a reader could not tell apart, and of all that the benchmark itself does there.
func (s *session) merge() {
	merged, index := s.Findings[:0], map[[3]string]int{}
	for _, f := range s.Findings {
		key := [3]string{fmt.Sprint(f.Path, ":", f.Line), string(f.Kind), f.Cause}
		if f.Kind == finding.Harness {
			key[2] = ""
		}
		i, isRepeated := index[key]
		if !isRepeated || f.WaitNS != nil || f.LatencyShare != nil || f.Kind.IsHeld() {
			index[key], merged = len(merged), append(merged, f)
			continue
		}
		other := merged[i]
		// The words are those of the costlier. A difference of a few samples should not decide that.
		lead := finding.Value(other.CPUShare) - finding.Value(f.CPUShare)
		// The benchmark's own work has one remedy, and what allocates on each pass says more about it.
		if f.Kind == finding.Harness && max(finding.Value(f.Allocs), finding.Value(other.Allocs)) >= 0.5 {
			lead = 0
		}
		if lead > 0.03 || lead > -0.03 && finding.Value(other.Bytes) > finding.Value(f.Bytes) {
			f, other = other, f
		}
		if f.Bytes != nil {
			f.Bytes, f.Allocs, f.AllocsExact = new(*f.Bytes+*other.Bytes), new(*f.Allocs+*other.Allocs), f.AllocsExact && other.AllocsExact
		}
		f.Related, f.Claims, f.LargestBytes = append(f.Related, other.Related...), append(f.Claims, other.Claims...), max(f.LargestBytes, other.LargestBytes)
		if f.CPUShare != nil {
			f.CPUShare, f.GCShare = new(*f.CPUShare+*other.CPUShare), new(*f.GCShare+*other.GCShare)
			f.CPUShareError = s.errorOf(*f.CPUShare)
		}
		merged[i] = f
	}
	s.Findings = merged
}
