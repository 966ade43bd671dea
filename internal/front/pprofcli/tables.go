package pprofcli

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/profile"
)

const usualGraphNodes = 80

func (r *report) graph(usualLimit int) (*view.Graph, error) {
	if r.Limit == usualCount {
		r.Limit = usualLimit
	}
	g, err := view.NewGraph(r.p, nil, r.Query)
	if err != nil {
		return nil, err
	}
	r.accept(g.Summary)
	// pprof's tables leave out recursion.
	for i := range g.Nodes {
		node, isLoop := &g.Nodes[i], func(c view.Call) bool { return c.Node == i }
		node.Callers, node.Callees = slices.DeleteFunc(node.Callers, isLoop), slices.DeleteFunc(node.Callees, isLoop)
	}
	return g, nil
}

// legend is the heading of a table, and what was left out of it.
func (r *report) legend(g *view.Graph) {
	r.settleUnit(g.Nodes, 100)
	if !r.compact {
		r.heading()
	}
	for _, line := range r.activeFilters() {
		r.line("%s", line)
	}
	var shown float64
	for _, node := range g.Nodes {
		shown += node.Flat
	}
	r.line("Showing nodes accounting for %s, %s of %s total", r.value(shown), strings.TrimSpace(r.share(shown)), r.value(g.Total))
	if g.DroppedNodes > 0 {
		noun, cutoff := "nodes", g.Total*r.NodeFraction
		if g.DroppedNodes == 1 {
			noun = "node"
		}
		if r.whole {
			cutoff = math.Trunc(cutoff)
		}
		r.line("Dropped %d %s (cum <= %s)", g.DroppedNodes, noun, r.value(cutoff))
	}
	if g.Omitted > 0 {
		r.line("Showing top %d nodes out of %d", len(g.Nodes), len(g.Nodes)+g.Omitted)
	}
}

func (r *report) costs(node view.Node, sum float64) string {
	return fmt.Sprintf("%10s %s %s %10s %s", r.value(node.Flat), r.share(node.Flat), r.share(sum), r.value(node.Cum), r.share(node.Cum))
}

func inlineMark(inlined bool) string {
	if inlined {
		return " (inline)"
	}
	return ""
}

func (r *report) top() error {
	g, err := r.graph(0)
	if err != nil {
		return err
	}
	r.legend(g)
	r.line("      flat  flat%%   sum%%        cum   cum%%")
	var sum float64
	for _, node := range g.Nodes {
		mark := inlineMark(slices.ContainsFunc(node.Callers, func(c view.Call) bool { return c.Inlined }))
		if mark != "" && slices.ContainsFunc(node.Callers, func(c view.Call) bool { return !c.Inlined }) {
			mark = " (partial-inline)"
		}
		sum += node.Flat
		r.line("%s  %s%s", r.costs(node, sum), r.name(node.Place), mark)
	}
	return nil
}

// matcher matches the command's pattern as a regular expression, and as text so that (*T).M can be pasted.
func (r *report) matcher() func(string) bool {
	regex, err := regexp.Compile(r.pattern)
	return func(name string) bool {
		return err == nil && regex.MatchString(name) || strings.Contains(name, r.pattern)
	}
}

func (r *report) noMatch() error { return fmt.Errorf("no matches found for regexp: %s", r.pattern) }

func (r *report) peek() error {
	r.showAll()
	return r.tree()
}

func (r *report) tree() error {
	g, err := r.graph(usualGraphNodes)
	if err != nil {
		return err
	}
	rule := strings.Repeat("-", 58) + "+" + strings.Repeat("-", 13)
	r.legend(g)
	r.line("%s", rule)
	r.line("      flat  flat%%   sum%%        cum   cum%%   calls calls%% + context \t \t ")
	matches, found, sum := r.matcher(), false, 0.0
	for _, node := range g.Nodes {
		if !matches(r.name(node.Place)) {
			continue
		}
		calls := func(calls []view.Call) {
			for _, call := range calls {
				r.line("%50s %s |   %s%s", r.value(call.Value), percent(call.Value, node.Cum), r.name(call.Place), inlineMark(call.Inlined))
			}
		}
		found, sum = true, sum+node.Flat
		r.line("%s", rule)
		calls(node.Callers)
		r.line("%s                | %s", r.costs(node, sum), r.name(node.Place))
		calls(node.Callees)
	}
	if found {
		r.line("%s", rule)
	} else if r.pattern != "" {
		return r.noMatch()
	}
	return nil
}

func (r *report) traces() error {
	summary, samples, err := view.EachSample(r.p, r.Query)
	if err != nil {
		return err
	}
	r.accept(summary)
	if r.heading(); r.out.Len() == 0 {
		r.line("")
	}
	rule := strings.Repeat("-", 11) + "+" + strings.Repeat("-", 55)
	for trace := range samples {
		r.line("%s", rule)
		r.traceLabels(trace.Labels, false)
		r.traceLabels(trace.Labels, true)
		value := r.value(trace.Value)
		for _, frame := range trace.Frames {
			r.line("%10s   %s%s", value, r.name(frame.Place), inlineMark(frame.Inlined))
			value = ""
		}
	}
	r.line("%s", rule)
	return nil
}

func (r *report) traceLabels(tags []profile.Tag, numeric bool) {
	values := map[string][]string{}
	for _, tag := range tags {
		if (tag.Text == "") == numeric {
			key := fmt.Sprintf("%10s:", tag.Key)
			values[key] = append(values[key], tagText(tag, "auto"))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		r.line("%s  %s", key, strings.Join(values[key], " "))
	}
}

func (r *report) tags() error {
	r.showAll()
	tags, err := view.NewTags(r.p, nil, r.Query)
	if err != nil {
		return err
	}
	r.accept(tags.Summary)
	share := func(value float64) string {
		if tags.Total == 0 {
			return ""
		}
		return " (" + r.share(value) + ")"
	}
	var table strings.Builder
	cell := strings.NewReplacer("\t", " ")
	for _, key := range tags.Keys {
		// Numbers that print alike share a row.
		sums := map[string]float64{}
		for _, value := range key.Values {
			sums[tagText(value.Tag, r.unit)] += value.Value
		}
		fmt.Fprintf(&table, "%s:\t Total %s of %s%s\n", cell.Replace(render.Clean(key.Key)), r.value(key.Value), r.value(tags.Total), share(key.Value))
		for _, text := range slices.SortedFunc(maps.Keys(sums), func(a, b string) int {
			return cmp.Or(cmp.Compare(math.Abs(sums[b]), math.Abs(sums[a])), cmp.Compare(a, b))
		}) {
			fmt.Fprintf(&table, " \t%s%s:\t %s\n", render.Clean(r.value(sums[text])), share(sums[text]), cell.Replace(render.Clean(text)))
		}
		table.WriteString("\n")
	}
	aligned := tabwriter.NewWriter(&r.out, 0, 0, 1, ' ', tabwriter.AlignRight)
	_, err = aligned.Write([]byte(table.String()))
	return cmp.Or(err, aligned.Flush())
}

func (r *report) comments() error {
	for _, comment := range r.p.Comments {
		r.line("%s", comment)
	}
	return nil
}
