package explain

import (
	"cmp"
	"fmt"
	"go/ast"
	"regexp"
	"slices"
	"sync"

	"github.com/hone/hone/internal/analysis/code"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/units"
)

// judged is a group with its own verdict.
type judged struct {
	*group
	verdict
}

// story is the groups that share one cause, the costliest first.
type story []judged

// storyOf names the story of something that happens to a variable, or is "" if the expression is none.
func storyOf(what string, file *code.File, variable ast.Expr) string {
	if identity := identityOf(file, variable); identity != "" {
		return what + " " + identity
	}
	return ""
}

func (s story) sum(figure func(*group) float64) (total float64) {
	for _, j := range s {
		total += figure(j.group)
	}
	return total
}

// only returns the groups of one operation.
func (s story) only(operation op) story {
	return slices.DeleteFunc(slices.Clone(s), func(j judged) bool { return j.op != operation })
}

// share is the story's part of the CPU time, with collection.
func (e *explainer) share(s story) float64 {
	if e.cpu == 0 {
		return 0
	}
	return s.sum(func(g *group) float64 { return g.cpu + g.gc }) / e.cpu
}

// names lists what nameOf finds in the groups, each once, and no more than a reader can take in.
func (s story) names(nameOf func(*group) []string) (list string, count int) {
	const most = 4
	var names []string
	for _, j := range s {
		for _, name := range nameOf(j.group) {
			if name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if count = len(names); count > most {
		names = append(names[:most-1], fmt.Sprint(count-most+1, " more"))
	}
	return units.List(names, "and"), count
}

// agree picks the wording that fits a count.
func agree(count int, one, several string) string {
	if count > 1 {
		return several
	}
	return one
}

// tellStories makes one finding of each story, and one of each group that is in none.
func (e *explainer) tellStories(all []judged) (findings []finding.Finding) {
	var stories []story
	index := map[string]int{}
	for _, j := range all {
		// What the benchmark itself does is another matter, even to the same variable.
		key := fmt.Sprint(j.story, isTestFile(j.file))
		if i, known := index[key]; known && j.story != "" {
			stories[i] = append(stories[i], j)
		} else {
			index[key], stories = len(stories), append(stories, story{j})
		}
	}
	for _, s := range stories {
		lines := map[site]float64{}
		for _, j := range s {
			lines[j.site] += j.cpu + j.gc
		}
		slices.SortStableFunc(s, func(a, b judged) int {
			return cmp.Or(cmp.Compare(b.blocked, a.blocked), cmp.Compare(lines[b.site], lines[a.site]),
				cmp.Compare(b.cpu+b.gc, a.cpu+a.gc), cmp.Compare(b.bytes, a.bytes), a.compare(b.site))
		})
		if err := safely(func() { findings = append(findings, e.tell(s)...) }); err != nil {
			findings = append(findings, e.gather(s, failed(err)))
		}
	}
	return findings
}

func (e *explainer) tell(s story) (findings []finding.Finding) {
	v, together := s[0].verdict, true
	if teller := slices.IndexFunc(s, func(j judged) bool { return j.retell != nil }); teller >= 0 {
		v, together = s[teller].retell(s)
	}
	if together {
		return []finding.Finding{e.gather(s, e.asHarness(s[0].group, v))}
	}
	for _, j := range s {
		// A wait too short to matter may be all that a group has.
		if len(j.parts) > 0 || j.gc > 0 {
			findings = append(findings, e.finding(j.group, e.asHarness(j.group, j.verdict)))
		}
	}
	return findings
}

// gather makes the finding of a story. It stands on the first group's line.
func (e *explainer) gather(s story, v verdict) finding.Finding {
	var order []site
	lines, whole := map[site]*group{}, newGroup(s[0].groupKey)
	whole.objects = s[0].objects
	for _, j := range s {
		if lines[j.site] == nil {
			lines[j.site], order = newGroup(j.groupKey), append(order, j.site)
		}
		lines[j.site].absorb(j.group)
		whole.absorb(j.group)
	}
	whole.line = cmp.Or(v.moveTo, whole.line)
	f := e.finding(whole, v)
	for _, at := range order {
		if g := lines[at]; at != whole.site && g.cpu+g.gc+g.allocs > 0 {
			line := e.finding(g, verdict{})
			f.Related = append(f.Related, finding.Site{
				File: line.File, Line: line.Line, Function: line.Function, Path: line.Path, Source: line.Source,
				CPUShare: line.CPUShare, Bytes: line.Bytes, Allocs: line.Allocs,
			})
		}
	}
	// Which line leads can change from run to run, so a gathered finding is known by its story.
	if s[0].story != "" {
		f.Key = keyOf(v.kind, withoutFolders().ReplaceAllString(s[0].story, " $1"))
	}
	return f
}

// withoutFolders matches a place in a story's name, and keeps only the file.
var withoutFolders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` \S*?([^/ ]+\.go):\d+`) })

func (g *group) absorb(other *group) {
	g.cpu, g.gc, g.samples = g.cpu+other.cpu, g.gc+other.gc, g.samples+other.samples
	g.allocs, g.bytes, g.allocsVariance = g.allocs+other.allocs, g.bytes+other.bytes, g.allocsVariance+other.allocsVariance
	for size, count := range other.sizes {
		g.sizes[size] += count
	}
}
