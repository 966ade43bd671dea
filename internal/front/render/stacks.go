package render

import (
	"strconv"
	"strings"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/units"
)

// amountColumns returns the headings and cells for an amount: its share of a whole, or its change from a base.
func amountColumns(s view.Summary) (headings []string, row func(a view.Amount, whole float64) []string) {
	if s.BaseTotal != nil {
		return []string{"before", "after", "change"}, func(a view.Amount, _ float64) []string {
			return []string{units.Value(*a.Base, s.Unit), units.Value(a.Value, s.Unit), change(*a.Base, a.Value)}
		}
	}
	return []string{"cost", "share"}, func(a view.Amount, whole float64) []string {
		return []string{units.Value(a.Value, s.Unit), share(a.Value, whole)}
	}
}

// Peek writes functions with their callers and callees.
func (p *Printer) Peek(origin input.Origin, g *view.Graph) {
	p.heading(origin, g.Summary)
	headings, amounts := amountColumns(g.Summary)
	for i, node := range g.Nodes {
		p.Line("\n%s", p.bold(placeName(node.Place)))
		p.Line("flat %s, cum %s", figure(node.Self(), g.Summary), figure(node.Whole(), g.Summary))
		var rows [][]styled
		add := func(title string, calls []view.Call) {
			if len(calls) > 0 {
				rows = append(rows, append(cells(p.dim, headings...), p.dim(title)))
			}
			for _, call := range calls {
				name := plain(placeName(call.Place))
				if call.Node == i {
					name += p.dim(" (recursion)")
				} else if call.Inlined {
					name += p.dim(" (inline)")
				}
				rows = append(rows, append(cells(plain, amounts(call.Amount, node.Cum)...), "  "+name))
			}
		}
		add("called by", node.Callers)
		add("calls", node.Callees)
		p.table("  ", strings.Repeat("r", len(headings))+"l", rows)
	}
	p.omitted(g.Omitted)
}

// Traces writes whole stacks, leaf first.
func (p *Printer) Traces(origin input.Origin, traces *view.Traces) {
	p.heading(origin, traces.Summary)
	if len(traces.Traces) == 0 {
		p.Line("\nThere are no samples.")
	}
	for _, trace := range traces.Traces {
		var labels []string
		for _, tag := range trace.Labels {
			labels = append(labels, tag.Key+"="+tagValue(tag))
		}
		p.Line("\n%s  %s", p.bold(figure(trace.Amount, traces.Summary)), p.place(strings.Join(labels, "  ")))
		for _, frame := range trace.Frames {
			var inlined styled
			if frame.Inlined {
				inlined = p.dim("(inline)")
			}
			p.Line("    %s %s", placeName(frame.Place), inlined)
		}
	}
	p.omitted(traces.Omitted)
}

func tagValue(tag profile.Tag) string {
	switch {
	case tag.Text != "":
		return tag.Text
	case tag.Unit == "":
		return strconv.FormatInt(tag.Number, 10)
	}
	return units.Value(float64(tag.Number), tag.Unit)
}

// Tags writes the cost of each label's values.
func (p *Printer) Tags(origin input.Origin, tags *view.Tags) {
	p.heading(origin, tags.Summary)
	if len(tags.Keys) == 0 {
		p.Line("\nThe samples have no labels; runtime/pprof.Do adds them to CPU and goroutine profiles.")
	}
	headings, amounts := amountColumns(tags.Summary)
	for _, key := range tags.Keys {
		p.Line("\n%s  %s", p.bold(key.Key), figure(key.Amount, tags.Summary))
		rows := [][]styled{cells(p.dim, headings...)}
		for _, value := range key.Values {
			rows = append(rows, cells(plain, append(amounts(value.Amount, tags.Total), tagValue(value.Tag))...))
		}
		p.table("  ", strings.Repeat("r", len(headings))+"l", rows)
		p.omitted(key.Omitted)
	}
}
